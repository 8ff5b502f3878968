/* Where each pixel format keeps its samples. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

typedef enum {
    CVIS_MODEL_GRAY,
    CVIS_MODEL_RGB,
    CVIS_MODEL_YUV,
} CvisColorModel;

/* Sample (x, y) of a component is sample `offset + (x >> shift_x) * step` of row `y >> shift_y`. */
typedef struct {
    uint8_t plane, offset, step, shift_x, shift_y;
} CvisComponent;

typedef struct {
    const char *name;
    CvisColorModel model;
    int sample_bytes; /* 1, 2, or 4 for float */
    int planes;
    int components;             /* alpha counts, padding does not */
    CvisComponent component[4]; /* Y; R, G, B, A; or Y, U, V */
} CvisFormatInfo;

/* NULL for a format that does not exist. */
CVIS_INTERNAL const CvisFormatInfo *cvis_format_info(CvisFormat format);
