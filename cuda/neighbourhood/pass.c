#include "neighbourhood/pass.h"

#include <limits.h>
#include <string.h>

#include "core/error.h"
#include "core/format.h"
#include "core/layer.h"
#include "core/random.h"

enum {
    GROUP_PIXELS = 3840 * 2160,
    GROUP_IMAGES = 4096,
};

/* Views that lie side by side in one frame do not overlap. */
static bool first_planes_overlap(const CvisImage *a, const CvisImage *b)
{
    const bool a_first = (uintptr_t)a->planes[0].data < (uintptr_t)b->planes[0].data;
    const CvisPlane low = (a_first ? a : b)->planes[0];
    const CvisPlane high = (a_first ? b : a)->planes[0];
    const size_t distance = (uintptr_t)high.data - (uintptr_t)low.data;
    const size_t row_bytes = cvis_plane_row_bytes(a->format, 0, a->width);
    if (distance >= low.pitch * (a->height - 1) + row_bytes)
        return false;
    const size_t column = distance % low.pitch;
    return low.pitch != high.pitch || column < row_bytes || column + row_bytes > low.pitch;
}

static CvisStatus check_like(const char *name, const CvisImage *image, const CvisImage *first)
{
    CVIS_TRY(cvis_check_image_is(name, image, first->width, first->height, first->memory));
    return cvis_check_format(name, image, first->format);
}

static CvisStatus check_batch(const CvisBatch *batch)
{
    if (!batch->scratch)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the scratch is NULL");
    CVIS_TRY(cvis_check_range("count", batch->count, 1, INT_MAX));
    CVIS_TRY(cvis_check_border(batch->border, batch->border_color));
    CVIS_TRY(cvis_check_image("the input", batch->inputs));
    for (int index = 0; index < batch->count; index++) {
        CVIS_TRY(check_like("the input", &batch->inputs[index], batch->inputs));
        CVIS_TRY(check_like("the output", &batch->outputs[index], batch->inputs));
        if (first_planes_overlap(&batch->inputs[index], &batch->outputs[index]))
            return cvis_fail(CVIS_ERROR_ARGUMENT, "the output overlaps the input");
    }
    return CVIS_OK;
}

static ptrdiff_t spacing(const CvisImage *images, int plane)
{
    return (intptr_t)images[1].planes[plane].data - (intptr_t)images[0].planes[plane].data;
}

/* How many of up to `most` images, from the first on, are evenly spaced. */
static int count_evenly_spaced(const CvisImage *images, int most)
{
    for (int count = 1; count < most; count++)
        for (int plane = 0; plane < cvis_format_planes(images->format); plane++)
            if (images[count].planes[plane].pitch != images->planes[plane].pitch ||
                spacing(&images[count - 1], plane) != spacing(images, plane))
                return count;
    return most;
}

static CvisPlanes planes_of(const CvisImage *images, int count, int plane)
{
    return (CvisPlanes){images->planes[plane], count > 1 ? spacing(images, plane) : 0};
}

/* The two layers of YUY2 or UYVY share a plane. Each pass reads all of it, as pixels of 2 or 4
 * channels, and the later one leaves the earlier one's bytes alone. */
static CvisPass pass_over(const CvisBatch *batch, int first, int count, const CvisLayer *layer,
                          int index)
{
    const CvisImage *image = &batch->inputs[first];
    const CvisComponent component = cvis_format_info(image->format)->component[index];
    CvisPass pass = {
        .memory = image->memory,
        .image = {layer->width, layer->height, layer->step, batch->border, {0}},
        .sample_bytes = layer->sample_bytes,
        .spare_bits = image->format == CVIS_FORMAT_P010 ? 6 : 0,
        .shift_x = layer->shift_x,
        .shift_y = layer->shift_y,
        .count = count,
        .source = planes_of(image, count, component.plane),
        .target = planes_of(&batch->outputs[first], count, component.plane),
    };
    const bool shares_plane = layer->step > layer->channels;
    const int offset = shares_plane ? component.offset : 0;
    if (shares_plane && index == 0)
        pass.kept_bits = offset == 0 ? 0xff00ff00 : 0x00ff00ff;

    if (batch->border == CVIS_BORDER_CONSTANT) {
        float color[CVIS_MAX_CHANNELS];
        cvis_layer_color(image, index, batch->border_color, color);
        for (int channel = 0; channel < layer->channels; channel++) {
            uint32_t *fill = &pass.image.fill[offset + channel * layer->channel_step];
            if (layer->sample_bytes == sizeof(float))
                memcpy(fill, &color[channel], sizeof *fill);
            else
                *fill = (uint32_t)color[channel];
        }
    }
    return pass;
}

CvisStatus cvis_filter_batch(const CvisBatch *batch, CvisPassFilter filter, const void *params)
{
    CVIS_TRY(check_batch(batch));
    CvisLayer layers[CVIS_MAX_LAYERS];
    const int layer_count = cvis_image_layers(batch->inputs, layers);
    /* This bounds the scratch, and the grid. */
    const int group = cvis_clamp(GROUP_PIXELS / (layers->width * layers->height), 1, GROUP_IMAGES);
    for (int first = 0, count = 0; first < batch->count; first += count) {
        count = batch->each_alone ? 1 : cvis_min(group, batch->count - first);
        count = count_evenly_spaced(&batch->inputs[first], count);
        count = count_evenly_spaced(&batch->outputs[first], count);
        for (int index = layer_count - 1; index >= 0; index--) {
            CvisPass pass = pass_over(batch, first, count, &layers[index], index);
            pass.beside_previous = index < layer_count - 1 && pass.kept_bits == 0;
            CVIS_TRY(filter(params, batch, first, &pass));
        }
    }
    return CVIS_OK;
}

CVIS_VECTORIZED static void subtract(int sample_bytes, const void *from, const void *what,
                                     int bytes, void *result)
{
    if (sample_bytes == 1)
        for (int x = 0; x < bytes; x++)
            ((uint8_t *)result)[x] = cvis_max(((uint8_t *)from)[x] - ((uint8_t *)what)[x], 0);
    else if (sample_bytes == 2)
        for (int x = 0; x < bytes / 2; x++)
            ((uint16_t *)result)[x] = cvis_max(((uint16_t *)from)[x] - ((uint16_t *)what)[x], 0);
    else
        for (int x = 0; x < bytes / 4; x++)
            ((float *)result)[x] = ((float *)from)[x] - ((float *)what)[x];
}

void cvis_store_row(const CvisPass *pass, int image, int x, int y, int bytes, void *values)
{
    if (pass->store != CVIS_STORE_VALUE) {
        const void *reference = (char *)cvis_row(cvis_plane_of(pass->reference, image), y) + x;
        const bool value_first = pass->store == CVIS_STORE_VALUE_MINUS_REFERENCE;
        subtract(pass->sample_bytes, value_first ? values : reference,
                 value_first ? reference : values, bytes, values);
    }
    uint8_t *target = (uint8_t *)cvis_row(cvis_plane_of(pass->target, image), y) + x;
    if (pass->kept_bits == 0)
        memcpy(target, values, bytes);
    else
        for (int byte = (int)pass->kept_bits & 1; byte < bytes; byte += 2)
            target[byte] = ((uint8_t *)values)[byte];
}

int cvis_draw_size(int size, int range, int least, uint64_t seed, uint64_t frame)
{
    const int down = cvis_min(range, size - least) / 2;
    const int choices = down + 1 + range / 2;
    return size + 2 * ((int)(cvis_random_bits(seed, frame, 0) % choices) - down);
}
