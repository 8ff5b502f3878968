/* Checking the images that callers pass, and addressing their rows. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

CVIS_INTERNAL CvisStatus cvis_check_size(const char *name, int width, int height);

/* Fails, calling the image `name`, unless its format, size, pointers and pitches make sense. */
CVIS_INTERNAL CvisStatus cvis_check_image(const char *name, const CvisImage *image);

/* As cvis_check_image(), and the image must have this size and memory. */
CVIS_INTERNAL CvisStatus cvis_check_image_is(const char *name, const CvisImage *image, int width,
                                             int height, CvisMemory memory);

CVIS_INTERNAL CvisStatus cvis_check_format(const char *name, const CvisImage *image,
                                           CvisFormat format);

/* Fails if the first planes of two checked images overlap. Views side by side do not. */
CVIS_INTERNAL CvisStatus cvis_check_apart(const CvisImage *input, const CvisImage *output);

CVIS_INLINE void *cvis_row(CvisPlane plane, int y)
{
    return (char *)plane.data + (size_t)y * plane.pitch;
}
