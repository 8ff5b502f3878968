/* A layer's value between its pixels. Interpolation is separable: each axis gives taps, and a blend
 * sums over both. Pass constants for `count` and the shape, and the loops and branches fold. */
#pragma once

#include <math.h>

#include "core/border.h"
#include "core/layer.h"
#include "core/sample.h"

#define CVIS_MAX_TAPS 4

/* 1 for nearest, 2 for linear or 4 for cubic. One with no pixel has index 0 and no weight. */
typedef struct {
    int index[CVIS_MAX_TAPS];
    float weight[CVIS_MAX_TAPS];
    float total; /* of the weights: exactly 1 if no tap was lost */
} CvisTaps;

/* The fields of CvisLayer that say how to read a pixel. */
typedef struct {
    int sample_bytes, channels, step, channel_step;
} CvisPixelShape;

CVIS_INLINE CvisPixelShape cvis_pixel_shape(const CvisLayer *layer)
{
    const CvisPixelShape shape = {layer->sample_bytes, layer->channels, layer->step,
                                  layer->channel_step};
    return shape;
}

/* The first tap of a position is floor(position + lead). */
CVIS_INLINE float cvis_taps_lead(int count)
{
    return 1 - 0.5F * (float)count;
}

/* Taps 0, 1, ..., for the part of position + lead that lies past the first. */
CVIS_INLINE CvisTaps cvis_taps(int count, float fraction)
{
    const float rest = 1 - fraction;
    CvisTaps taps = {{0, 1, 2, 3}, {count == 1 ? 1 : rest, fraction, 0, 0}, 1};
    if (count == 4) {
        const float bend = -0.5F * fraction * rest;
        taps.weight[0] = bend * rest;
        taps.weight[1] = rest + bend * (3 * fraction - 2);
        taps.weight[2] = fraction + bend * (3 * rest - 2);
        taps.weight[3] = bend * fraction;
    }
    return taps;
}

/* The taps of any position along an axis of `size` pixels. For rows, wrap-x is extend. */
CVIS_INLINE CvisTaps cvis_taps_at(int count, float position, CvisBorder border, int size)
{
    const float far = 1e9F;
    position += cvis_taps_lead(count);
    position = position > -far ? position : -far;
    position = position < far ? position : far;
    const float whole = floorf(position);
    const int first = (int)whole;
    CvisTaps taps = cvis_taps(count, position - whole);
    CVIS_UNROLL
    for (int tap = 0; tap < CVIS_MAX_TAPS; tap++)
        taps.index[tap] += first;
    if (first >= 0 && first + count <= size)
        return taps;

    float kept = 0;
    CVIS_UNROLL
    for (int tap = 0; tap < CVIS_MAX_TAPS; tap++) {
        if (tap >= count)
            break;
        const int index = cvis_border_x(border, first + tap, size);
        taps.index[tap] = cvis_max(index, 0);
        taps.weight[tap] = index == CVIS_OUTSIDE ? 0 : taps.weight[tap];
        kept += taps.weight[tap];
    }
    if (border == CVIS_BORDER_CONSTANT || border == CVIS_BORDER_IGNORE)
        taps.total = kept;
    return taps;
}

/* Integers are clamped, and rounded to a multiple of 2^`spare_bits`. */
CVIS_INLINE void cvis_store_sample(char *pixel, int index, int sample_bytes, int spare_bits,
                                   float value)
{
    if (sample_bytes == 4) {
        ((float *)pixel)[index] = value;
        return;
    }
    const int rounded = (int)(value + 0.5F * (float)(1 << spare_bits));
    if (sample_bytes == 1)
        ((uint8_t *)pixel)[index] = cvis_clamp(rounded, 0, UINT8_MAX);
    else
        ((uint16_t *)pixel)[index] = cvis_clamp(rounded, 0, UINT16_MAX) & -(1 << spare_bits);
}

/* Adds a pixel times `weight` to `sum`. A float that has no weight adds nothing, even if NaN. */
CVIS_INLINE void cvis_add_pixel(CvisPixelShape shape, const char *pixel, float weight, float *sum)
{
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++) {
        if (channel >= shape.channels)
            break;
        const int index = channel * shape.channel_step;
        if (shape.sample_bytes == 4) {
            const float value = ((const float *)pixel)[index];
            sum[channel] = weight == 0 ? sum[channel] : sum[channel] + weight * value;
            continue;
        }
#ifdef __CUDA_ARCH__
        /* Conversion is slow, but an integer's bits read as a float are that integer times 2^-149.
         * cvis_add_line() makes up the rest. */
        const uint32_t level = shape.sample_bytes == 1 ? ((const uint8_t *)pixel)[index]
                                                       : ((const uint16_t *)pixel)[index];
        sum[channel] += weight * 0x1p126F * __uint_as_float(level);
#else
        sum[channel] += weight * cvis_load_sample(pixel, index, shape.sample_bytes);
#endif
    }
}

/* Adds a sum of cvis_add_pixel() times `weight` to `values`. */
CVIS_INLINE void cvis_add_line(CvisPixelShape shape, const float *line, float weight, float *values)
{
#ifdef __CUDA_ARCH__
    weight *= shape.sample_bytes == 4 ? 1 : 0x1p23F;
#endif
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        if (channel < shape.channels && (shape.sample_bytes != 4 || weight != 0))
            values[channel] += weight * line[channel];
}

/* Adds the weighted pixels to `values`, one number a channel. */
CVIS_INLINE void cvis_blend(CvisPixelShape shape, CvisPlane plane, int count,
                            const CvisTaps *across, const CvisTaps *down, float *values)
{
    const size_t pixel_bytes = (size_t)shape.step * shape.sample_bytes;
    CVIS_UNROLL
    for (int row = 0; row < CVIS_MAX_TAPS; row++) {
        if (row >= count)
            break;
        const char *start = (const char *)cvis_row(plane, down->index[row]);
        float line[CVIS_MAX_CHANNELS] = {0};
        CVIS_UNROLL
        for (int column = 0; column < CVIS_MAX_TAPS; column++)
            if (column < count)
                cvis_add_pixel(shape, start + across->index[column] * pixel_bytes,
                               across->weight[column], line);
        cvis_add_line(shape, line, down->weight[row], values);
    }
}

/* The same where every tap lies inside the plane, the first at (x, y). */
CVIS_INLINE void cvis_blend_inside(CvisPixelShape shape, CvisPlane plane, int count, unsigned x,
                                   unsigned y, float fraction_x, float fraction_y, float *values)
{
    const CvisTaps across = cvis_taps(count, fraction_x);
    const CvisTaps down = cvis_taps(count, fraction_y);
    const size_t pixel_bytes = (size_t)shape.step * shape.sample_bytes;
    const char *pixel = (const char *)plane.data + y * plane.pitch + x * pixel_bytes;
    CVIS_UNROLL
    for (int row = 0; row < count; row++, pixel += plane.pitch) {
        float line[CVIS_MAX_CHANNELS] = {0};
        CVIS_UNROLL
        for (int column = 0; column < count; column++)
            cvis_add_pixel(shape, pixel + column * pixel_bytes, across.weight[column], line);
        cvis_add_line(shape, line, down.weight[row], values);
    }
}
