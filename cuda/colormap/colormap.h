/* The colour of one value. */
#pragma once

#include <math.h>

#include "core/image.h"

#define COLORMAP_SEGMENTS 16
#define COLORMAP_STEPS 256 /* within a segment */

typedef struct {
    CvisPlane values, picture;
    int width, height;
    float dark, steps_per_value;
    uint32_t stops[COLORMAP_SEGMENTS + 1]; /* 0xRRGGBB */
} ColormapJob;

CVIS_INLINE void colormap_pixel(const ColormapJob *job, int x, int y)
{
    const int value = ((const uint16_t *)cvis_row(job->values, y))[x];
    const float last = COLORMAP_SEGMENTS * COLORMAP_STEPS - 1;
    const int step = (int)fminf(fmaxf(((float)value - job->dark) * job->steps_per_value, 0), last);
    const uint32_t from = job->stops[step / COLORMAP_STEPS];
    const uint32_t to = job->stops[step / COLORMAP_STEPS + 1];
    const uint32_t weight = step % COLORMAP_STEPS;

    uint8_t *pixel = (uint8_t *)cvis_row(job->picture, y) + (size_t)x * 4;
    for (int channel = 0; channel < 3; channel++) {
        const int shift = 16 - 8 * channel;
        const uint32_t mixed =
            (from >> shift & 255) * (COLORMAP_STEPS - weight) + (to >> shift & 255) * weight;
        pixel[channel] = value ? (mixed + COLORMAP_STEPS / 2) / COLORMAP_STEPS : 0;
    }
    pixel[3] = 255;
}

CVIS_INTERNAL CvisStatus colormap_cuda(const ColormapJob *job, CvisStream stream);
