#include "core/image.h"

#include <string.h>

#include "core/error.h"
#include "core/format.h"
#include "core/memory.h"

static const char *memory_name(CvisMemory memory)
{
    return memory == CVIS_MEMORY_CUDA ? "GPU" : "host";
}

CvisStatus cvis_check_size(const char *name, int width, int height)
{
    if (width >= 1 && height >= 1 && width <= CVIS_MAX_SIDE && height <= CVIS_MAX_SIDE)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %dx%d, but each side must be from 1 to %d", name,
                     width, height, CVIS_MAX_SIDE);
}

static CvisStatus check_description(const char *name, const CvisImage *image)
{
    if (!cvis_format_info(image->format))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has an unknown format (%d)", name, image->format);
    if (image->memory != CVIS_MEMORY_HOST && image->memory != CVIS_MEMORY_CUDA)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has an unknown memory (%d)", name, image->memory);
    if ((unsigned)image->colorimetry.matrix > CVIS_MATRIX_BT2020)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has an unknown colour matrix (%d)", name,
                         image->colorimetry.matrix);
    return cvis_check_size(name, image->width, image->height);
}

CvisStatus cvis_check_image(const char *name, const CvisImage *image)
{
    if (!image)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is NULL", name);
    CVIS_TRY(check_description(name, image));

    const CvisFormatInfo *info = cvis_format_info(image->format);
    for (int index = 0; index < info->planes; index++) {
        const CvisPlane plane = image->planes[index];
        const size_t row_bytes = cvis_plane_row_bytes(image->format, index, image->width);
        if (!plane.data)
            return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has no data for plane %d", name, index);
        if (plane.pitch < row_bytes)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "%s has a pitch of %zu bytes in plane %d, but a row takes %zu", name,
                             plane.pitch, index, row_bytes);
        if (((uintptr_t)plane.data | plane.pitch) % info->sample_bytes != 0)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "%s has rows in plane %d that are not aligned to its %d-byte samples",
                             name, index, info->sample_bytes);
    }
    return CVIS_OK;
}

CvisStatus cvis_check_image_is(const char *name, const CvisImage *image, int width, int height,
                               CvisMemory memory)
{
    CVIS_TRY(cvis_check_image(name, image));
    if (image->width != width || image->height != height)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %dx%d, but must be %dx%d", name, image->width,
                         image->height, width, height);
    if (image->memory != memory)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is in %s memory, but must be in %s memory", name,
                         memory_name(image->memory), memory_name(memory));
    return CVIS_OK;
}

CvisStatus cvis_check_format(const char *name, const CvisImage *image, CvisFormat format)
{
    if (image->format == format)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %s, but must be %s", name,
                     cvis_format_name(image->format), cvis_format_name(format));
}

static size_t first_row_bytes(const CvisImage *image)
{
    return cvis_plane_row_bytes(image->format, 0, image->width);
}

CvisStatus cvis_check_apart(const CvisImage *input, const CvisImage *output)
{
    const bool input_first = (uintptr_t)input->planes[0].data < (uintptr_t)output->planes[0].data;
    const CvisImage *low = input_first ? input : output;
    const CvisImage *high = input_first ? output : input;
    const size_t pitch = low->planes[0].pitch;
    const size_t distance = (uintptr_t)high->planes[0].data - (uintptr_t)low->planes[0].data;
    const bool after = distance >= pitch * (low->height - 1) + first_row_bytes(low);
    const bool beside = pitch == high->planes[0].pitch &&
                        distance % pitch >= first_row_bytes(low) &&
                        distance % pitch + first_row_bytes(high) <= pitch;
    if (after || beside)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT,
                     "the output overlaps the input, but the filter does not work in place");
}

CvisStatus cvis_image_view(const CvisImage *image, int x, int y, int width, int height,
                           CvisImage *view)
{
    CVIS_TRY(cvis_check_image("the image", image));
    CVIS_TRY(cvis_check_size("the view", width, height));
    if (x < 0 || y < 0 || x > image->width - width || y > image->height - height)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a view of %dx%d at %d,%d leaves the %dx%d image",
                         width, height, x, y, image->width, image->height);
    const CvisFormatInfo *info = cvis_format_info(image->format);
    const CvisComponent chroma = info->component[info->components - 1];
    if (x % (1 << chroma.shift_x) != 0 || y % (1 << chroma.shift_y) != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "%s cannot be cut at %d,%d, which is inside a chroma sample", info->name,
                         x, y);

    *view = *image;
    view->width = width;
    view->height = height;
    for (int index = 0; index < info->planes; index++) {
        char *row = cvis_row(view->planes[index], cvis_plane_rows(view->format, index, y));
        view->planes[index].data = row + cvis_plane_row_bytes(view->format, index, x);
    }
    return CVIS_OK;
}

CvisStatus cvis_image_alloc(CvisFormat format, int width, int height, CvisMemory memory,
                            CvisImage *image)
{
    *image = (CvisImage){.format = format, .memory = memory, .width = width, .height = height};
    CVIS_TRY(check_description("the image", image));

    const int planes = cvis_format_planes(format);
    size_t offsets[CVIS_MAX_PLANES + 1] = {0};
    for (int index = 0; index < planes; index++) {
        const size_t pitch = cvis_round_up(cvis_plane_row_bytes(format, index, width), 128);
        image->planes[index].pitch = pitch;
        offsets[index + 1] = offsets[index] + pitch * cvis_plane_rows(format, index, height);
    }
    void *pixels = NULL;
    CVIS_TRY(cvis_alloc(memory, offsets[planes], "the image", &pixels));
    for (int index = 0; index < planes; index++)
        image->planes[index].data = (char *)pixels + offsets[index];
    return CVIS_OK;
}

void cvis_image_free(CvisImage *image)
{
    cvis_free(image->memory, image->planes[0].data);
    *image = (CvisImage){0};
}

CvisStatus cvis_image_copy(const CvisImage *source, const CvisImage *target, CvisStream stream)
{
    CVIS_TRY(cvis_check_image("the source", source));
    CVIS_TRY(cvis_check_image("the target", target));
    CVIS_TRY(
        cvis_check_image_is("the target", target, source->width, source->height, target->memory));
    CVIS_TRY(cvis_check_format("the target", target, source->format));

    for (int index = 0; index < cvis_format_planes(source->format); index++) {
        const CvisPlane from = source->planes[index];
        const CvisPlane to = target->planes[index];
        const size_t row_bytes = cvis_plane_row_bytes(source->format, index, source->width);
        const int rows = cvis_plane_rows(source->format, index, source->height);
        if (source->memory == CVIS_MEMORY_HOST && target->memory == CVIS_MEMORY_HOST) {
            for (int y = 0; y < rows; y++)
                memcpy(cvis_row(to, y), cvis_row(from, y), row_bytes);
        } else {
            CVIS_TRY(cvis_cuda_status(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch,
                                                        row_bytes, rows, cudaMemcpyDefault, stream),
                                      "copy an image"));
        }
    }
    return CVIS_OK;
}
