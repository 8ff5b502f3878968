/* The calls that make pictures: they check their images once, and hand a job to the CPU or GPU. */
#include <glib.h>

#include "core/error.h"
#include "core/format.h"
#include "core/memory.h"
#include "distort/settings.h"

CvisStatus cvis_distort_new(const CvisDistortParams *params, CvisDistort **distort)
{
    *distort = g_new0(CvisDistort, 1);
    const CvisStatus status = cvis_distort_update(*distort, params);
    if (status != CVIS_OK)
        g_clear_pointer(distort, g_free);
    return status;
}

void cvis_distort_free(CvisDistort *distort)
{
    if (!distort)
        return;
    cvis_free(CVIS_MEMORY_CUDA, distort->device_images);
    g_free(distort->images);
    g_free(distort);
}

CvisStatus cvis_distort_update(CvisDistort *distort, const CvisDistortParams *params)
{
    DistortSettings settings;
    CVIS_TRY(distort_settle(params, &distort->settings, &settings));
    distort->settings = settings;
    return CVIS_OK;
}

static CvisStatus check_output(const DistortSettings *settings, const char *name,
                               const CvisImage *image, CvisFormat format, CvisMemory memory)
{
    const CvisDistortParams *params = &settings->params;
    CVIS_TRY(cvis_check_image_is(name, image, params->output_width, params->output_height, memory));
    CVIS_TRY(cvis_check_format(name, image, format));
    if (settings->geometry.map_width == 0)
        return CVIS_OK;
    return cvis_check_image_is("the map", &params->map_x, params->map_x.width, params->map_x.height,
                               memory);
}

/* `first` is the first input of the batch, which has been checked. */
static CvisStatus check_images(const DistortSettings *settings, const CvisImage *first,
                               const CvisImage *input, const CvisImage *output)
{
    CVIS_TRY(cvis_check_image_is("the input", input, settings->params.input_width,
                                 settings->params.input_height, first->memory));
    CVIS_TRY(cvis_check_format("the input", input, first->format));
    CVIS_TRY(check_output(settings, "the output", output, first->format, first->memory));
    return cvis_check_apart(input, output);
}

static Point chroma_site(const CvisImage *image, const CvisLayer *layer)
{
    return point(layer->shift_x && !image->colorimetry.chroma_cosited_x ? 0.5F : 0,
                 layer->shift_y && !image->colorimetry.chroma_cosited_y ? 0.5F : 0);
}

static void border_samples(const DistortJob *job, const CvisDistortParams *params,
                           const CvisImage *image, int layer, float samples[CVIS_MAX_CHANNELS])
{
    /* Where `ignore` finds nothing it gives 0, which for chroma is the middle of the range. */
    if (job->border != CVIS_BORDER_IGNORE)
        cvis_layer_color(image, layer, params->border_color, samples);
    else if (layer > 0)
        cvis_layer_color(image, layer, (CvisColor){0}, samples);
    if (params->border_is_nan && job->layers[layer].shape.sample_bytes == sizeof(float))
        samples[0] = samples[1] = samples[2] = samples[3] = NAN;
}

/* A patch's probes lie a fifth of a tile apart, and could miss a small pinch. */
static bool is_smooth(const Geometry *geometry, const Placement *placement)
{
    const float *matrix = placement->from_output;
    const float step =
        fmaxf(point_square(point(matrix[0], matrix[3])), point_square(point(matrix[1], matrix[4])));
    const bool wide_pinch = matrix[6] == 0 && matrix[7] == 0 &&
                            step * geometry->pinch_falloff * TILE_WIDTH * TILE_WIDTH < 1;
    return geometry->map_width == 0 && (geometry->pinch == 0 || wide_pinch);
}

static bool only_resizes(const DistortSettings *settings)
{
    const CvisDistortParams *params = &settings->params;
    const CvisAffine *affine = &params->affine;
    const CvisDistortRanges *random = &params->random;
    const double moves = fabs(affine->rotate) + fabs(affine->scale_x - 1) +
                         fabs(affine->scale_y - 1) + fabs(affine->shear_x) + fabs(affine->shear_y) +
                         fabs(affine->shift_x) + fabs(affine->shift_y) + fabs(params->pinch) +
                         params->elastic + random->rotate + random->scale + random->shear +
                         random->shift + random->elastic;
    return moves == 0 && params->stretch && settings->geometry.map_width == 0 &&
           settings->geometry.projection == CVIS_PROJECTION_NONE && !params->has_matrix;
}

static CvisBorder choose_border(const DistortSettings *settings, bool has_matrices)
{
    const CvisDistortParams *params = &settings->params;
    if (params->projection == CVIS_PROJECTION_EQUIRECTANGULAR)
        return CVIS_BORDER_WRAP_X;
    /* A resized picture has no outside, and a constant would only darken its edge. */
    if (params->border == CVIS_BORDER_CONSTANT && !has_matrices && only_resizes(settings))
        return CVIS_BORDER_EXTEND;
    return params->border;
}

/* Whether the map alone comes before the matrix, covers the output, and takes offsets of 32 bits.
 */
static bool is_only_a_map(const DistortSettings *settings)
{
    const Geometry *map = &settings->geometry;
    return map->map_width >= settings->params.output_width &&
           map->map_height >= settings->params.output_height && map->pinch == 0 &&
           map->projection == CVIS_PROJECTION_NONE &&
           (map->map_x.pitch | map->map_y.pitch) * map->map_height <= UINT32_MAX;
}

static int shape_index(CvisPixelShape shape)
{
#define FIND_SHAPE(index, bytes, count, pixel_step, channel_step)                                  \
    if (shape.sample_bytes == (bytes) && shape.channels == (count) && shape.step == (pixel_step))  \
        return index;
    FOR_EACH_SHAPE(FIND_SHAPE)
    g_return_val_if_reached(0);
}

static DistortJob describe_job(const DistortSettings *settings, CvisBorder border,
                               const CvisImage *input, const CvisImage *output)
{
    const CvisDistortParams *params = &settings->params;
    DistortJob job = {
        .geometry = settings->geometry,
        .taps = 1 << params->interpolation,
        .border = border,
        .antialias = params->antialias && params->interpolation != CVIS_INTERPOLATION_NEAREST,
        .smooth = true,
        .only_map = is_only_a_map(settings),
    };
    CvisLayer from[CVIS_MAX_LAYERS];
    CvisLayer to[CVIS_MAX_LAYERS];
    job.layer_count = cvis_image_layers(input, from);
    cvis_image_layers(output, to);
    const bool one_plane = cvis_format_planes(input->format) == 1;
    for (int index = 0; index < job.layer_count; index++) {
        const CvisLayer *layer = &from[index];
        const Point subsampling = point((float)(1 << layer->shift_x), (float)(1 << layer->shift_y));
        /* An odd row of YUY2 or UYVY ends with a spare sample, which must not stay stale. */
        const bool packed_luma = index == 0 && one_plane && job.layer_count > 1;
        job.layers[index] = (LayerJob){
            .shape = cvis_pixel_shape(layer),
            .kind = LAYER_KIND(shape_index(cvis_pixel_shape(layer)), job.taps),
            .pixel_bytes = layer->step * layer->sample_bytes,
            .input_width = layer->width,
            .input_height = layer->height,
            .output_width = to[index].width + (packed_luma ? to[index].width % 2 : 0),
            .output_height = to[index].height,
            .input_middle =
                point(0.5F * (float)(layer->width - 1), 0.5F * (float)(layer->height - 1)),
            .subsampling = subsampling,
            .inverse_subsampling = point(1 / subsampling.x, 1 / subsampling.y),
            .input_site = chroma_site(input, layer),
            .output_site = chroma_site(output, layer),
            .first_byte =
                one_plane ? (int)((char *)layer->plane.data - (char *)input->planes[0].data) : 0,
            .spare_bits = layer->spare_bits,
        };
        border_samples(&job, params, output, index, job.layers[index].color);
    }
    return job;
}

/* NV12's U and V move as one word. At odd addresses they become a layer each. */
static void split_odd_chroma(DistortJob *job, const CvisImage *inputs, const CvisImage *outputs,
                             int count)
{
    uintptr_t bits = 0;
    for (int index = 0; index < count && inputs->format == CVIS_FORMAT_NV12; index++) {
        const CvisPlane from = inputs[index].planes[1];
        const CvisPlane to = outputs[index].planes[1];
        bits |= (uintptr_t)from.data | from.pitch | (uintptr_t)to.data | to.pitch;
    }
    if (bits % 2 == 0)
        return;
    LayerJob *u = &job->layers[1];
    LayerJob *v = &job->layers[job->layer_count++];
    u->shape.channels = 1;
    u->kind = LAYER_KIND(shape_index(u->shape), job->taps);
    *v = *u;
    v->first_byte = 1;
    v->color[0] = u->color[1];
}

static void describe_planes(const DistortJob *job, const CvisImage *image,
                            CvisPlane planes[CVIS_MAX_LAYERS])
{
    CvisLayer layers[CVIS_MAX_LAYERS];
    const int count = cvis_image_layers(image, layers);
    for (int index = 0; index < count; index++)
        planes[index] = layers[index].plane;
    if (job->layer_count > count)
        planes[2] = (CvisPlane){(char *)planes[1].data + 1, planes[1].pitch};
}

static bool has_fast_planes(const LayerJob *layer, int taps, CvisPlane input, CvisPlane output)
{
    const CvisPixelShape shape = layer->shape;
    const unsigned alignment = PIXEL_ALIGNMENT(shape.sample_bytes, shape.channels, shape.step);
    const uintptr_t bits =
        (uintptr_t)input.data | input.pitch | (uintptr_t)output.data | output.pitch;
    return bits % alignment == 0 && cvis_min(layer->input_width, layer->input_height) >= taps &&
           input.pitch * layer->input_height <= (size_t)1 << 32 && output.pitch < 1 << 24;
}

static void add_image(DistortJob *job, const CvisImage *input, const CvisImage *output,
                      ImageJob *image)
{
    describe_planes(job, input, image->input);
    describe_planes(job, output, image->output);
    for (int index = 0; index < job->layer_count; index++)
        image->fast_planes[index] = has_fast_planes(&job->layers[index], job->taps,
                                                    image->input[index], image->output[index]);
    job->smooth &= is_smooth(&job->geometry, &image->placement);
    for (int index = 0; index < 9; index++)
        job->only_map &= image->placement.from_output[index] == (float)(index % 4 == 0);
}

CvisStatus cvis_distort(const CvisDistort *distort, const CvisImage *input, const CvisImage *output,
                        CvisStream stream)
{
    CVIS_TRY(cvis_check_image("the input", input));
    CVIS_TRY(check_images(&distort->settings, input, input, output));
    DistortJob job =
        describe_job(&distort->settings, choose_border(&distort->settings, false), input, output);
    split_odd_chroma(&job, input, output, 1);
    ImageJob image = {.placement = distort->settings.placement};
    add_image(&job, input, output, &image);
    if (input->memory == CVIS_MEMORY_CUDA)
        return distort_cuda(&job, &image, NULL, 1, stream);
    distort_cpu(&job, &image, 1);
    return CVIS_OK;
}

static CvisStatus upload_images(CvisDistort *distort, const ImageJob *images, int count,
                                CvisStream stream)
{
    const size_t bytes = sizeof *images * count;
    if (count > distort->device_capacity) {
        void *larger = NULL;
        CVIS_TRY(cvis_alloc(CVIS_MEMORY_CUDA, bytes, "the batch", &larger));
        cvis_free(CVIS_MEMORY_CUDA, distort->device_images);
        distort->device_images = larger;
        distort->device_capacity = count;
    }
    /* CUDA has read pageable memory by the time that this returns. */
    return cvis_cuda_status(
        cudaMemcpyAsync(distort->device_images, images, bytes, cudaMemcpyHostToDevice, stream),
        "copy a batch's matrices");
}

static bool same_colorimetry(CvisColorimetry a, CvisColorimetry b)
{
    return a.matrix == b.matrix && a.full_range == b.full_range &&
           a.chroma_cosited_x == b.chroma_cosited_x && a.chroma_cosited_y == b.chroma_cosited_y;
}

static CvisStatus place_image(const DistortSettings *settings, const CvisImage *inputs,
                              const CvisImage *outputs, const double *matrices, int index,
                              Placement *placement)
{
    CVIS_TRY(check_images(settings, inputs, &inputs[index], &outputs[index]));
    if (cvis_format_info(inputs->format)->model == CVIS_MODEL_YUV &&
        !(same_colorimetry(inputs[index].colorimetry, inputs->colorimetry) &&
          same_colorimetry(outputs[index].colorimetry, outputs->colorimetry)))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "its colorimetry differs from the first image's");
    const double *shared = settings->params.has_matrix ? settings->params.matrix : NULL;
    double to_output[9];
    return distort_place(settings, matrices ? &matrices[(size_t)9 * index] : shared,
                         settings->params.frame + index, to_output, placement);
}

CvisStatus cvis_distort_batch(CvisDistort *distort, const CvisImage *inputs,
                              const CvisImage *outputs, const double *matrices, int count,
                              CvisStream stream)
{
    CVIS_TRY(cvis_check_range("the batch's size", count, 1, CVIS_MAX_DISTORT_BATCH));
    CVIS_TRY(cvis_check_image("the input", inputs));
    CVIS_TRY(check_images(&distort->settings, inputs, inputs, outputs));
    DistortJob job = describe_job(
        &distort->settings, choose_border(&distort->settings, matrices != NULL), inputs, outputs);
    split_odd_chroma(&job, inputs, outputs, count);
    ImageJob *images = distort->images = g_renew(ImageJob, distort->images, count);
    for (int index = 0; index < count; index++) {
        const CvisStatus status = place_image(&distort->settings, inputs, outputs, matrices, index,
                                              &images[index].placement);
        if (status != CVIS_OK)
            return cvis_fail(status, "image %d of the batch: %s", index, cvis_error_message());
        add_image(&job, &inputs[index], &outputs[index], &images[index]);
    }
    if (inputs->memory == CVIS_MEMORY_HOST) {
        distort_cpu(&job, images, count);
        return CVIS_OK;
    }
    CVIS_TRY(upload_images(distort, images, count, stream));
    return distort_cuda(&job, images, distort->device_images, count, stream);
}

CvisStatus cvis_distort_mask(const CvisDistort *distort, const CvisImage *mask, CvisStream stream)
{
    const DistortSettings *settings = &distort->settings;
    CVIS_TRY(cvis_check_image("the mask", mask));
    CVIS_TRY(check_output(settings, "the mask", mask, CVIS_FORMAT_GRAY8, mask->memory));
    const MaskJob job = {
        .geometry = settings->geometry,
        .placement = settings->placement,
        .input_width = settings->params.input_width,
        .input_height = settings->params.input_height,
        .width = mask->width,
        .height = mask->height,
        .mask = mask->planes[0],
    };
    if (mask->memory == CVIS_MEMORY_CUDA)
        return distort_mask_cuda(&job, stream);
#pragma omp parallel for
    for (int y = 0; y < job.height; y++)
        for (int x = 0; x < job.width; x++)
            mask_pixel(&job, x, y);
    return CVIS_OK;
}
