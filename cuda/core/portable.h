/* What lets one header of per-pixel maths compile both as C and as CUDA. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CVIS_INLINE static __host__ __device__ __forceinline__
#else
#define CVIS_INLINE static inline __attribute__((always_inline))
#endif

/* Marks a function of the library that is called across the C and CUDA files. */
#ifdef __cplusplus
#define CVIS_INTERNAL extern "C"
#else
#define CVIS_INTERNAL extern
#endif

/* Before a loop that a kernel unrolls, or must not. */
#ifdef __CUDA_ARCH__
#define CVIS_GPU_UNROLL _Pragma("unroll")
#define CVIS_NO_UNROLL _Pragma("unroll 1")
#else
#define CVIS_GPU_UNROLL
#define CVIS_NO_UNROLL
#endif

/* Before a short loop that the CPU unrolls too. */
#ifdef __CUDACC__
#define CVIS_UNROLL CVIS_GPU_UNROLL
#else
#define CVIS_UNROLL _Pragma("GCC unroll 32")
#endif

/* Compiles a CPU loop once for each vector width; the loader picks the widest that runs. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CVIS_VECTORIZED                                                                            \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define CVIS_VECTORIZED
#endif

CVIS_INLINE int cvis_min(int a, int b)
{
    return a < b ? a : b;
}

CVIS_INLINE int cvis_max(int a, int b)
{
    return a > b ? a : b;
}

CVIS_INLINE int cvis_abs(int value)
{
    return value < 0 ? -value : value;
}

CVIS_INLINE int cvis_clamp(int value, int low, int high)
{
    return cvis_min(cvis_max(value, low), high);
}

CVIS_INLINE int cvis_div_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

CVIS_INLINE size_t cvis_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}
