/* The median of 9 or 25 values, by comparisons that do not depend on them. */
#pragma once

#include "neighbourhood/blur.h"

/* Leaves the median of `count` values last, where order(a, b) puts the smaller of two at index a.
 * Of any count / 2 + 2 values, neither the smallest nor the largest is the median. So each round
 * moves those two to the front, forgets them, and takes one more value in. */
#define CVIS_SELECT_MEDIAN(count, order)                                                           \
    CVIS_GPU_UNROLL for (int round = 0; round < (count) / 2; round++)                              \
    {                                                                                              \
        const int first = 2 * round;                                                               \
        const int end = (count) / 2 + 2 + round;                                                   \
        order(first, first + 1);                                                                   \
        CVIS_GPU_UNROLL for (int next = 2; next < (count) / 2 + 2; next += 2)                      \
        {                                                                                          \
            const int low = first + next;                                                          \
            const int high = low + 1 < end ? low + 1 : low;                                        \
            if (low < end) {                                                                       \
                if (low != high)                                                                   \
                    order(low, high);                                                              \
                order(first, low);                                                                 \
                order(high, first + 1);                                                            \
            }                                                                                      \
        }                                                                                          \
    }

/* Keys sort as their samples do. */
CVIS_INLINE uint32_t cvis_key_of(uint32_t bits, int sample_bytes)
{
    if (sample_bytes != sizeof(float))
        return bits;
    return bits >> 31 ? ~bits : bits | 0x80000000;
}

CVIS_INLINE uint32_t cvis_bits_of_key(uint32_t key, int sample_bytes)
{
    if (sample_bytes != sizeof(float))
        return key;
    return key >> 31 ? key & 0x7fffffff : ~key;
}

/* Samples that take no part, which NaN never does, become the lowest and the highest key in turn.
 * That leaves the median of the others in the middle. `gap_key` starts as 0. */
CVIS_INLINE uint32_t cvis_median_key(uint32_t bits, int sample_bytes, CvisBlurInvalid invalid,
                                     bool ignored, uint32_t *gap_key)
{
    const float value = cvis_sample_value(bits, sample_bytes);
    const bool gap = ignored || isnan(value) || !cvis_is_valid(value, invalid);
    const uint32_t key = gap ? *gap_key : cvis_key_of(bits, sample_bytes);
    *gap_key = gap ? ~*gap_key : *gap_key;
    return key;
}

CVIS_INLINE uint32_t cvis_median_bits(uint32_t key, uint32_t centre, int sample_bytes,
                                      CvisBlurInvalid invalid)
{
    return cvis_is_valid(cvis_sample_value(centre, sample_bytes), invalid)
               ? cvis_bits_of_key(key, sample_bytes)
               : cvis_invalid_bits(invalid);
}

/* Whether the border leaves out sample `x` of row `y`. */
CVIS_INLINE bool cvis_is_ignored(const CvisTileImage *image, int x, int y)
{
    return image->border == CVIS_BORDER_IGNORE &&
           ((unsigned)x >= (unsigned)(image->width * image->channels) ||
            (unsigned)y >= (unsigned)image->height);
}
