/* What the blurs' CPU loops and kernels share. */
#pragma once

#include <math.h>
#include <string.h>

#include <cudavision/blur.h>

#include "core/sample.h"
#include "neighbourhood/pass.h"

/* One direction of a Gaussian or a box. */
typedef struct {
    int taps;
    int before; /* how many of them precede the output pixel */
    bool is_box;
    float scale;                               /* 1 over the sum of the weights */
    float weights[CVIS_MAX_BLUR_SIZE / 2 + 2]; /* by distance; one more to read ahead */
} CvisAxis;

/* A weighted mean, first down and then across. */
typedef struct {
    CvisAxis down, across;
    CvisBlurInvalid invalid;
} CvisAverage;

CVIS_INTERNAL void cvis_average_cpu(const CvisPass *pass, const CvisAverage *average);
CVIS_INTERNAL CvisStatus cvis_average_cuda(const CvisPass *pass, const CvisAverage *average,
                                           CvisScratch *scratch, CvisStream stream);

/* The GPU's quicker way for 8-bit pictures and small windows. */
CVIS_INTERNAL bool cvis_suits_matrices(const CvisPass *pass, const CvisAverage *average);
CVIS_INTERNAL CvisStatus cvis_average_by_matrices(const CvisPass *pass, const CvisAverage *average,
                                                  CvisStream stream);

/* Its way for large windows. */
CVIS_INTERNAL CvisStatus cvis_average_by_strips(const CvisPass *pass, const CvisAverage *average,
                                                CvisScratch *scratch, CvisStream stream);

CVIS_INTERNAL void cvis_median_cpu(const CvisPass *pass, int size, CvisBlurInvalid invalid);
CVIS_INTERNAL CvisStatus cvis_median_cuda(const CvisPass *pass, int size, CvisBlurInvalid invalid,
                                          CvisStream stream);

CVIS_INLINE float cvis_sample_value(uint32_t bits, int sample_bytes)
{
    float value = (float)(int32_t)bits;
    if (sample_bytes == sizeof(float))
        memcpy(&value, &bits, sizeof value);
    return value;
}

/* The bits of the nearest sample to a mean of samples. */
CVIS_INLINE uint32_t cvis_sample_bits(float mean, int sample_bytes, int spare_bits)
{
    /* Adding a number whose last bit is worth one level rounds to levels. */
    const int shift = sample_bytes == 2 ? spare_bits : 0;
    if (sample_bytes != sizeof(float))
        mean += (float)(1 << 23 << shift);
    uint32_t bits = 0;
    memcpy(&bits, &mean, sizeof bits);
    if (sample_bytes == 2)
        return cvis_min((int)(bits & 0x1ffff), 0xffff >> shift) << shift;
    return bits;
}

CVIS_INLINE bool cvis_is_valid(float value, CvisBlurInvalid invalid)
{
    return invalid == CVIS_BLUR_ALL_VALID ||
           (fabsf(value) < INFINITY && (value != 0 || invalid == CVIS_BLUR_NAN_INVALID));
}

CVIS_INLINE uint32_t cvis_invalid_bits(CvisBlurInvalid invalid)
{
    return invalid == CVIS_BLUR_ZERO_INVALID ? 0 : 0x7fc00000;
}

/* What makes up for the taps around `position` that lie outside a line of `length` pixels. */
CVIS_INLINE float cvis_renormalizer(const CvisAxis *axis, int position, int length)
{
    const int first = cvis_max(-axis->before, -position);
    const int end = cvis_min(axis->taps - axis->before, length - position);
    if (end - first == axis->taps)
        return 1;
    float inside = axis->is_box ? (float)(end - first) : 0;
    for (int tap = first; tap < end && !axis->is_box; tap++)
        inside += axis->weights[cvis_abs(tap)];
    return 1 / (inside * axis->scale);
}
