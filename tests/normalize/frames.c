#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "normalize/reference.h"

Surface surface_of(const Frame *frame)
{
    Surface surface;
    assert_ok(surface_from_pixels("the frame", pixels_of(frame), &surface));
    return surface;
}

Frame frame_new(Frame form, int width, int height, int slack, CvisMemory memory)
{
    void *data = NULL;
    assert_ok(
        cvis_alloc(memory, lay_out(&form, width, height, slack, memory, NULL), "a frame", &data));
    lay_out(&form, width, height, slack, memory, data);
    return form;
}

void frame_free(Frame *frame)
{
    cvis_free(frame->image.memory,
              frame->tensor.channels ? frame->tensor.data : frame->image.planes[0].data);
}

static void copy_pixels(const Frame *source, const Frame *target)
{
    const Surface from = surface_of(source);
    const Surface to = surface_of(target);
    for (int index = 0; index < from.planes; index++) {
        const SurfacePlane *in = &from.plane[index];
        const SurfacePlane *out = &to.plane[index];
        CvisImage bytes[2];
        for (int side = 0; side < 2; side++)
            bytes[side] =
                (CvisImage){.format = CVIS_FORMAT_GRAY8,
                            .memory = side ? to.memory : from.memory,
                            .width = in->row_bytes,
                            .height = in->rows,
                            .planes = {{(side ? out : in)->data, (side ? out : in)->pitch}}};
        assert_ok(cvis_image_copy(&bytes[0], &bytes[1], NULL));
    }
    if (from.memory != to.memory)
        assert_ok(cvis_cuda_status(cudaDeviceSynchronize(), "copy a frame"));
}

Frame frame_copy(const Frame *frame, int slack, CvisMemory memory)
{
    const Frame copy = frame_new(*frame, frame->image.width, frame->image.height, slack, memory);
    copy_pixels(frame, &copy);
    return copy;
}

static char *sample_at(const Surface *surface, int channel, int x, int y)
{
    return channel_row(surface, channel, y) + (size_t)x * surface->channel[channel].step;
}

double surface_level(const Surface *surface, int channel, int x, int y)
{
    return (double)load_sample(surface->type, sample_at(surface, channel, x, y)) /
           surface->level_step;
}

double level_at(const Frame *frame, int channel, int x, int y)
{
    const Surface surface = surface_of(frame);
    return surface_level(&surface, channel, x, y);
}

static void set_surface_level(const Surface *surface, int channel, int x, int y, double level)
{
    store_sample(surface->type, surface, sample_at(surface, channel, x, y),
                 (float)(level - surface->lowest));
}

void set_level(const Frame *frame, int channel, int x, int y, double level)
{
    const Surface surface = surface_of(frame);
    set_surface_level(&surface, channel, x, y, level);
}

void fill_with_noise(const Frame *frame, GRand *random)
{
    const Surface surface = surface_of(frame);
    for (int index = 0; index < surface.planes; index++) {
        const SurfacePlane *plane = &surface.plane[index];
        for (int y = 0; y < plane->rows; y++) {
            for (int byte = 0; byte < plane->row_bytes; byte += SAMPLE_BYTES(surface.type)) {
                const double noise = g_rand_double(random);
                store_sample(
                    surface.type, &surface, plane->data + y * plane->pitch + byte,
                    (float)(is_float(surface.type) ? 1.5 * noise - 0.25 : noise * surface.span));
            }
        }
    }
}

CvisLevels normalize_in(CvisMemory memory, CvisNormalizer *normalizer,
                        const CvisNormalizeParams *params, const Frame *input, const Frame *output,
                        int slack)
{
    g_auto(Frame) from = frame_copy(input, slack, memory);
    g_auto(Frame) to = frame_copy(output, slack, memory);
    const CvisMemory levels_memory = cvis_normalize_measures(params) ? memory : CVIS_MEMORY_HOST;
    const Frame floats = tensor_form(CVIS_SAMPLE_FLOAT32, 1, false);
    g_auto(Frame) levels =
        frame_new(floats, sizeof(CvisLevels) / sizeof(float), 1, 0, levels_memory);
    assert_ok(cvis_normalize(normalizer, params, pixels_of(&from), pixels_of(&to),
                             levels.tensor.data, NULL));
    copy_pixels(&to, output);
    g_auto(Frame) host_levels = frame_copy(&levels, 0, CVIS_MEMORY_HOST);
    return *(CvisLevels *)host_levels.tensor.data;
}

CvisNormalizer *normalizer_new(CvisMemory memory)
{
    CvisNormalizer *normalizer = NULL;
    assert_ok(cvis_normalizer_new(memory, &normalizer));
    return normalizer;
}
