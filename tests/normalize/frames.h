/* Every form of frame that cvis_normalize() takes, for its tests and its benchmark. */
#pragma once

#include "normalize/surface.h"
#include "support/images.h"

/* An image if `channels` is 0, and else a tensor. */
typedef struct {
    CvisImage image;
    CvisTensor tensor;
} Frame;

#define IMAGE_FORMS (CVIS_FORMAT_BGRX + 1)
#define TENSOR_LAYOUTS 5
#define FORMS (IMAGE_FORMS + TENSOR_LAYOUTS * (CVIS_SAMPLE_UINT16 + 1))

/* These three give frames with no size and no pixels yet. */
static inline Frame image_form(CvisFormat format)
{
    return (Frame){.image = {.format = format}};
}

static inline Frame tensor_form(CvisSampleType type, int channels, bool planar)
{
    return (Frame){.tensor = {.type = type, .channels = channels, .planar = planar}};
}

static inline Frame form_at(int index)
{
    const int layout = (index - IMAGE_FORMS) % TENSOR_LAYOUTS;
    return index < IMAGE_FORMS ? image_form(index)
                               : tensor_form((index - IMAGE_FORMS) / TENSOR_LAYOUTS,
                                             layout ? 3 + (layout > 2) : 1, layout % 2);
}

static inline CvisPixels pixels_of(const Frame *frame)
{
    return frame->tensor.channels ? (CvisPixels){.tensor = &frame->tensor}
                                  : (CvisPixels){.image = &frame->image};
}

static inline char *form_name(const Frame *frame)
{
    const char *const types[] = {"f32", "f16", "u8", "i8", "u16"};
    const CvisTensor *tensor = &frame->tensor;
    if (!tensor->channels)
        return g_strdup(cvis_format_name(frame->image.format));
    return g_strdup_printf("%s×%d%s", types[tensor->type], tensor->channels,
                           tensor->planar ? "p" : "");
}

/* Lays the frame out from `data`, with `slack` samples between rows. Returns the bytes from there
 * to the end of the last pixel. */
static inline size_t lay_out(Frame *frame, int width, int height, int slack, CvisMemory memory,
                             void *data)
{
    CvisTensor *tensor = &frame->tensor;
    CvisImage *image = &frame->image;
    tensor->width = image->width = width;
    tensor->height = image->height = height;
    tensor->memory = image->memory = memory;
    if (tensor->channels) {
        const size_t bytes = SAMPLE_BYTES(tensor->type);
        const int planes = tensor->planar ? tensor->channels : 1;
        tensor->data = data;
        tensor->pitch = bytes * (width * tensor->channels / planes + slack);
        return tensor->pitch * height * planes - bytes * slack;
    }
    const size_t gap = (size_t)slack * cvis_format_info(image->format)->sample_bytes;
    size_t used = 0;
    for (int plane = 0; plane < cvis_format_planes(image->format); plane++) {
        const size_t pitch = cvis_plane_row_bytes(image->format, plane, width) + gap;
        image->planes[plane] = (CvisPlane){(void *)((uintptr_t)data + used), pitch};
        used += pitch * cvis_plane_rows(image->format, plane, height);
    }
    return used - gap;
}
