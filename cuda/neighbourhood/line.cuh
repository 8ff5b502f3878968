/* A thread's share of a Gaussian or box: a run of neighbouring sums along one line, in registers.
 */
#pragma once

#include "neighbourhood/blur.h"

/* A sum over the valid samples, with their weight. That is negative, or -0, if the sample in the
 * middle is invalid. */
struct __align__(8) Partial {
    float sum, weight;
};

__device__ __forceinline__ float add(float total, float value, float weight = 1)
{
    return fmaf(value, weight, total);
}

__device__ __forceinline__ int add(int total, int value)
{
    return total + value;
}

__device__ __forceinline__ Partial add(Partial total, Partial value, float weight = 1)
{
    return {fmaf(value.sum, weight, total.sum), fmaf(fabsf(value.weight), weight, total.weight)};
}

/* Any weights. Each cell is read once, into a ring of registers. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void sum_weighted(const CvisAxis &axis, Read read, Cell (&sums)[RUN])
{
    Cell ring[RUN];
#pragma unroll
    for (int index = 0; index < RUN; index++) {
        sums[index] = {};
        if (index < RUN - 1)
            ring[index] = read(index);
    }
    float next_weight = axis.weights[axis.before];
#pragma unroll 1
    for (int first = 0;; first += RUN) {
#pragma unroll
        for (int turn = 0; turn < RUN; turn++) {
            const int tap = first + turn;
            ring[(turn + RUN - 1) % RUN] = read(tap + RUN - 1);
            const float weight = next_weight;
            next_weight = axis.weights[abs(tap + 1 - axis.before)];
#pragma unroll
            for (int index = 0; index < RUN; index++)
                sums[index] = add(sums[index], ring[(turn + index) % RUN], weight);
            if (tap + 1 == axis.taps)
                return;
        }
    }
}

/* Equal weights, on at least RUN - 1 taps. The windows share their middle, and add to it a suffix
 * of the cells before and a prefix of those after. Nothing is subtracted, so floats stay exact to
 * rounding, and a NaN stays in its windows. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void sum_box(int taps, Read read, Cell (&sums)[RUN])
{
    Cell middle = {};
#pragma unroll 8
    for (int index = RUN - 1; index < taps; index++)
        middle = add(middle, read(index));
    sums[RUN - 1] = middle;
#pragma unroll
    for (int index = RUN - 2; index >= 0; index--)
        sums[index] = add(sums[index + 1], read(index));
    Cell prefix = {};
#pragma unroll
    for (int index = 1; index < RUN; index++) {
        prefix = add(prefix, read(taps + index - 1));
        sums[index] = add(sums[index], prefix);
    }
}

/* What a run needs to know about its line. */
struct Line {
    CvisAxis axis;
    bool shares_sums;  /* sum_box() may be used */
    bool renormalizes; /* for a picture whose border is ignored */
    int length;        /* pixels */
};

__device__ __noinline__ inline float renormalizer(const Line &line, int position)
{
    return cvis_renormalizer(&line.axis, position, line.length);
}

/* The unscaled sums for the pixels from `position` on. read(0) is the first tap of the first. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void finish_run(const Line &line, int position, Read read,
                                           Cell (&sums)[RUN])
{
    if constexpr (sizeof(Cell) == sizeof(Partial)) {
#pragma unroll
        for (int index = 0; index < RUN; index++)
            sums[index].weight =
                copysignf(sums[index].weight, read(index + line.axis.before).weight);
    } else if (line.renormalizes &&
               (position < line.axis.before || position + RUN + line.axis.before > line.length)) {
#pragma unroll
        for (int index = 0; index < RUN; index++)
            sums[index] *= renormalizer(line, position + index);
    }
}
