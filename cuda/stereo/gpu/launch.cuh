/* A match is a chain of kernels, and the short ones are launched while the one before ends. Those
 * on the volume are not: their few long blocks would crowd onto the multiprocessors that are free
 * first. */
#pragma once

#include "core/overlap.cuh"
#include "stereo/gpu/pairs.cuh"
#include "stereo/stages.h"

#define STEREO_JOB const __grid_constant__ StereoJob

/* The linter cannot see what the assembly does with these pointers.
 * NOLINTBEGIN(readability-non-const-parameter) */

/* costs + position * step in one instruction, where the compiler takes five. */
__device__ __forceinline__ uint8_t *costs_along(uint8_t *costs, int position, int step)
{
#ifdef __CUDA_ARCH__
    uint8_t *moved;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(moved) : "r"(position), "r"(step), "l"(costs));
    __builtin_assume(__isGlobal(moved));
    return moved;
#else
    return costs + ptrdiff_t(position) * step;
#endif
}

__device__ __forceinline__ void prefetch_into_l2(const void *address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/* An `if` would become a branch, around which the compiler does not overlap work. */
__device__ __forceinline__ void store_if(bool wanted, uint8_t *target, uint32_t word)
{
#ifdef __CUDA_ARCH__
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.b32 [%1], %2; }" ::"r"(int(wanted)),
        "l"(target), "r"(word));
#else
    if (wanted)
        *reinterpret_cast<uint32_t *>(target) = word;
#endif
}

/* NOLINTEND(readability-non-const-parameter) */
