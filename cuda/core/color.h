/* Colour conversion by an image's colorimetry, as affine maps between its stored samples (Y, U, V;
 * R, G, B; or grey) and R, G, B from 0 to 1. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

/* Each row has three weights and then a constant. */
typedef struct {
    float rows[3][4];
} CvisColorTransform;

/* Colours outside the gamut come out below 0 or above 1. Grey is read from the first sample. */
CVIS_INTERNAL CvisColorTransform cvis_color_to_rgb(CvisFormat format, CvisColorimetry colorimetry);

/* Gives samples that are not yet rounded or clamped. Grey is BT.601 luma, in every row. */
CVIS_INTERNAL CvisColorTransform cvis_color_from_rgb(CvisFormat format,
                                                     CvisColorimetry colorimetry);

CVIS_INLINE float cvis_color_apply(const CvisColorTransform *transform, int row, float first,
                                   float second, float third)
{
    const float *weights = transform->rows[row];
    return weights[3] + weights[0] * first + weights[1] * second + weights[2] * third;
}
