/* Small operations that C and CUDA spell differently. */
#pragma once

#include "core/portable.h"

/* On the CPU these shifts vectorise, and the builtin does not. */
CVIS_INLINE int cvis_count_bits(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0fU;
    bits += bits >> 8;
    return (int)((bits + (bits >> 16)) & 63);
#endif
}

/* `bits` is not 0. */
CVIS_INLINE int cvis_bit_width(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return 32 - __clz((int)bits);
#else
    return 32 - __builtin_clz(bits);
#endif
}

CVIS_INLINE int cvis_divide_rounded(uint32_t value, uint32_t divisor)
{
    return (int)((value + divisor / 2) / divisor);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it. */
CVIS_INLINE void cvis_atomic_or(uint32_t *target, uint32_t bits)
{
#ifdef __CUDA_ARCH__
    if (bits & ~*target)
        atomicOr(target, bits);
#else
    if (bits & ~__atomic_load_n(target, __ATOMIC_RELAXED))
        __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

/* For a target that only one row's pixels change: on the CPU they are one thread. */
CVIS_INLINE void cvis_row_atomic_min(uint32_t *target, uint32_t value)
{
#ifdef __CUDA_ARCH__
    atomicMin(target, value);
#else
    *target = value < *target ? value : *target;
#endif
}
