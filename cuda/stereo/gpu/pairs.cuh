/* Two 15-bit costs in one register. Hopper has instructions for them; Ampere's minimum of two half
 * floats orders such bit patterns just as well; Turing takes the long way. */
#pragma once

#include <cstdint>

#include "core/warp.h"

constexpr uint32_t BOTH_HALVES = 0x10001U;

/* __byte_perm() would spend an instruction on masking a selector that is no constant. */
__device__ __forceinline__ uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector)
{
#ifdef __CUDA_ARCH__
    uint32_t bytes;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selector));
    return bytes;
#else
    return __byte_perm(low, high, selector);
#endif
}

__device__ __forceinline__ uint32_t pair_min(uint32_t a, uint32_t b)
{
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
    uint32_t least;
    asm("min.f16x2 %0, %1, %2;" : "=r"(least) : "r"(a), "r"(b));
    return least;
#elif __CUDA_ARCH__ >= 750 && __CUDA_ARCH__ < 800
    /* These selectors spread the top bit of each half over it. */
    const uint32_t b_is_least = permute_bytes(a + 0x80008000U - b, 0, 0xbb99);
    return (b & b_is_least) | (a & ~b_is_least);
#else
    return __vminu2(a, b);
#endif
}

__device__ __forceinline__ uint32_t pair_min(uint32_t a, uint32_t b, uint32_t c)
{
#if __CUDA_ARCH__ >= 900
    return __vimin3_u16x2(a, b, c);
#else
    return pair_min(pair_min(a, b), c);
#endif
}

/* The minimum with a `cap` below 2048. Such bit patterns add up as half floats just as they do as
 * integers, which gives Turing two instructions of an otherwise idle unit. */
__device__ __forceinline__ uint32_t pair_capped(uint32_t a, uint32_t cap)
{
#if __CUDA_ARCH__ >= 750 && __CUDA_ARCH__ < 800
    asm("{ .reg .b32 excess; sub.sat.f16x2 excess, %0, %1; sub.f16x2 %0, %0, excess; }"
        : "+r"(cap)
        : "r"(a));
    return cap;
#else
    return pair_min(a, cap);
#endif
}

__device__ __forceinline__ uint32_t pair_min_capped(uint32_t a, uint32_t b, uint32_t c,
                                                    uint32_t cap)
{
#if __CUDA_ARCH__ >= 800
    return pair_min(pair_min(a, b, c), cap);
#else
    return pair_capped(c, pair_capped(b, pair_capped(a, cap)));
#endif
}

/* The least of the two, in both halves. */
__device__ __forceinline__ uint32_t pair_fold(uint32_t pair)
{
    return pair_min(pair, __byte_perm(pair, 0, 0x1032));
}

/* The least of all the warp's costs, in both halves. */
__device__ __forceinline__ uint32_t warp_pair_min(uint32_t pair)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, pair_fold(pair));
#else
    uint32_t least = min(pair, pair << 16);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        least = min(least, __shfl_xor_sync(ALL_LANES, least, distance));
    return __byte_perm(least, 0, 0x3232);
#endif
}

/* Four consecutive disparities, the even ones in x and the odd ones in y: each cost's neighbours
 * are then in the other register. */
__device__ __forceinline__ uint2 split_costs(uint32_t bytes)
{
    return make_uint2(__byte_perm(bytes, 0, 0x4240), __byte_perm(bytes, 0, 0x4341));
}

/* The reverse, from the high byte of each half. */
__device__ __forceinline__ uint32_t join_high_bytes(uint32_t even, uint32_t odd)
{
    return __byte_perm(even, odd, 0x7351);
}
