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
        CVIS_TRY(cvis_check_apart(&batch->inputs[index], &batch->outputs[index]));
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
        .rows = layer->height,
        .sample_bytes = layer->sample_bytes,
        .spare_bits = layer->spare_bits,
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

/* The two chroma planes of one I420 image can share their launches, as two images would. */
static bool join(CvisPass *pass, CvisPass other)
{
    if (pass->count > 1 || memcmp(&pass->image, &other.image, sizeof pass->image) != 0 ||
        pass->source.first.pitch != other.source.first.pitch ||
        pass->target.first.pitch != other.target.first.pitch)
        return false;
    pass->count = 2;
    pass->source.spacing = (intptr_t)other.source.first.data - (intptr_t)pass->source.first.data;
    pass->target.spacing = (intptr_t)other.target.first.data - (intptr_t)pass->target.first.data;
    return true;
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
            if (index == 2 && join(&pass, pass_over(batch, first, count, &layers[1], 1)))
                index--;
            CVIS_TRY(filter(params, batch, first, &pass));
        }
    }
    return CVIS_OK;
}

int cvis_draw_size(int size, int range, int least, uint64_t seed, uint64_t frame)
{
    const int down = cvis_min(range, size - least) / 2;
    const int choices = down + 1 + range / 2;
    return size + 2 * ((int)(cvis_random_bits(seed, frame, 0) % choices) - down);
}
