/* The samples of a row: of 1 or 2 bytes, or floats of 4. Pass a constant size, and it folds. */
#pragma once

#include <math.h>

#include "core/portable.h"

CVIS_INLINE float cvis_load_sample(const void *row, int index, int sample_bytes)
{
    if (sample_bytes == 4)
        return ((const float *)row)[index];
    return (float)(sample_bytes == 1 ? ((const uint8_t *)row)[index]
                                     : ((const uint16_t *)row)[index]);
}

/* These two move the bits as they are. */
CVIS_INLINE uint32_t cvis_sample_at(const void *row, int x, int sample_bytes)
{
    if (sample_bytes == 1)
        return ((const uint8_t *)row)[x];
    return sample_bytes == 2 ? ((const uint16_t *)row)[x] : ((const uint32_t *)row)[x];
}

CVIS_INLINE void cvis_set_sample(void *row, int x, int sample_bytes, uint32_t bits)
{
    if (sample_bytes == 1)
        ((uint8_t *)row)[x] = (uint8_t)bits;
    else if (sample_bytes == 2)
        ((uint16_t *)row)[x] = (uint16_t)bits;
    else
        ((uint32_t *)row)[x] = bits;
}

/* NaN gives `low`. */
CVIS_INLINE float clamp_float(float value, float low, float high)
{
#ifdef __CUDA_ARCH__
    return fminf(fmaxf(value, low), high);
#else
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
#endif
}

CVIS_INLINE float saturate_unit(float value)
{
#ifdef __CUDA_ARCH__
    return __saturatef(value);
#else
    return clamp_float(value, 0, 1);
#endif
}
