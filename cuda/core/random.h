/* Seeded random numbers with no state: a draw depends on its arguments alone, on any device. */
#pragma once

#include "core/portable.h"

/* Each bit of `value` changes about half of the result's (the SplitMix64 step). */
CVIS_INLINE uint64_t cvis_scramble(uint64_t value)
{
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

/* `draw` tells apart the numbers that one frame needs. */
CVIS_INLINE uint64_t cvis_random_bits(uint64_t seed, uint64_t frame, uint64_t draw)
{
    return cvis_scramble(cvis_scramble(cvis_scramble(seed) + frame) + draw);
}

/* Uniform in [low, high). */
CVIS_INLINE double cvis_random_uniform(uint64_t seed, uint64_t frame, uint64_t draw, double low,
                                       double high)
{
    return low + (high - low) * ((double)(cvis_random_bits(seed, frame, draw) >> 11) * 0x1p-53);
}
