#include "normalize/surface.h"

#include "core/error.h"
#include "core/image.h"

static Surface surface_of_type(CvisSampleType type, CvisMemory memory, int width, int height)
{
    const float integer_span = type == CVIS_SAMPLE_UINT16 ? UINT16_MAX : UINT8_MAX;
    return (Surface){
        .type = type,
        .memory = memory,
        .width = width,
        .height = height,
        .lowest = type == CVIS_SAMPLE_INT8 ? INT8_MIN : 0,
        .span = is_float(type) ? 1 : integer_span,
        .level_step = 1,
    };
}

static CvisStatus from_image(const char *name, const CvisImage *image, Surface *surface)
{
    CVIS_TRY(cvis_check_image(name, image));
    const CvisFormatInfo *info = cvis_format_info(image->format);
    const int bytes = info->sample_bytes;
    const CvisSampleType types[] = {CVIS_SAMPLE_UINT8, CVIS_SAMPLE_UINT16, CVIS_SAMPLE_FLOAT32};
    *surface = surface_of_type(types[bytes / 2], image->memory, image->width, image->height);
    surface->model = info->model;
    surface->format = image->format;
    surface->colorimetry = image->colorimetry;
    if (image->format == CVIS_FORMAT_P010) {
        surface->span = 1023;
        surface->level_step = 64;
    }
    surface->planes = info->planes;
    for (int index = 0; index < info->planes; index++)
        surface->plane[index] =
            (SurfacePlane){image->planes[index].data, image->planes[index].pitch,
                           (int)cvis_plane_row_bytes(image->format, index, image->width),
                           cvis_plane_rows(image->format, index, image->height)};
    for (int index = 0; index < info->components; index++) {
        const CvisComponent part = info->component[index];
        surface->channel[index] = (Channel){part.plane, part.offset * bytes, part.step * bytes,
                                            part.shift_x, part.shift_y};
    }
    surface->has_alpha = info->components == 4;
    surface->has_filler = info->components == 3 && info->component[0].step == 4;
    if (surface->has_filler)
        surface->channel[ALPHA] = (Channel){.offset = ALPHA, .step = 4};
    return CVIS_OK;
}

static CvisStatus check_tensor(const char *name, const CvisTensor *tensor)
{
    if ((unsigned)tensor->type > CVIS_SAMPLE_UINT16 || (unsigned)tensor->memory > CVIS_MEMORY_CUDA)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has an unknown type (%d) or memory (%d)", name,
                         tensor->type, tensor->memory);
    if (tensor->channels != 1 && tensor->channels != 3 && tensor->channels != 4)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has %d channels, but an image has 1, 3 or 4",
                         name, tensor->channels);
    if (!tensor->data)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has no data", name);
    if (((uintptr_t)tensor->data | tensor->pitch) % SAMPLE_BYTES(tensor->type) != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has rows that are not aligned to its samples",
                         name);
    return cvis_check_size(name, tensor->width, tensor->height);
}

static CvisStatus from_tensor(const char *name, const CvisTensor *tensor, Surface *surface)
{
    CVIS_TRY(check_tensor(name, tensor));
    const int bytes = SAMPLE_BYTES(tensor->type);
    const int step = tensor->planar ? bytes : bytes * tensor->channels;
    const int row_bytes = step * tensor->width;
    const size_t pitch = tensor->pitch ? tensor->pitch : (size_t)row_bytes;
    if (pitch < (size_t)row_bytes)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has a pitch of %zu bytes, but a row takes %d",
                         name, pitch, row_bytes);

    *surface = surface_of_type(tensor->type, tensor->memory, tensor->width, tensor->height);
    surface->model = tensor->channels == 1 ? CVIS_MODEL_GRAY : CVIS_MODEL_RGB;
    surface->has_alpha = tensor->channels == 4;
    surface->planes = tensor->planar ? tensor->channels : 1;
    for (int index = 0; index < tensor->channels; index++) {
        const int place = tensor->bgr && tensor->channels > 1 && index != ALPHA ? 2 - index : index;
        const size_t start = tensor->planar ? pitch * tensor->height * place : 0;
        surface->plane[index] =
            (SurfacePlane){(char *)tensor->data + start, pitch, row_bytes, tensor->height};
        surface->channel[index] = tensor->planar ? (Channel){.plane = index, .step = step}
                                                 : (Channel){.offset = place * bytes, .step = step};
    }
    return CVIS_OK;
}

CvisStatus surface_from_pixels(const char *name, CvisPixels pixels, Surface *surface)
{
    if (!pixels.image == !pixels.tensor)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s must be either an image or a tensor", name);
    return pixels.image ? from_image(name, pixels.image, surface)
                        : from_tensor(name, pixels.tensor, surface);
}
