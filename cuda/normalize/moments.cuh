/* Adding the moments of a block's threads to the frame's. */
#pragma once

#include "core/launch.cuh"
#include "normalize/recipe.h"

/* Few blocks, which stride down the frame, since each ends with a long sum. */
inline LaunchShape for_measuring(LaunchShape shape)
{
    constexpr int BLOCKS = 1024;
    shape.grid.y = cvis_min(int(shape.grid.y), cvis_div_up(BLOCKS, int(shape.grid.x)));
    return shape;
}

template <int WARPS>
__device__ __forceinline__ void add_block_moments(const Moments own[3], Moments *moments)
{
    constexpr int SUMS = 3 * sizeof(Moments) / sizeof(double);
    __shared__ double of_warps[WARPS][SUMS];
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    FOR_EACH (index, SUMS) {
        const Moments &of_channel = own[index / 3];
        const double parts[] = {of_channel.count, of_channel.sum, of_channel.squares};
        const double sum = warp_sum(parts[index % 3]);
        if (thread % WARP == 0)
            of_warps[thread / WARP][index] = sum;
    }
    __syncthreads();
    if (thread >= SUMS)
        return;
    double sum = 0;
    for (const double *of_warp : of_warps)
        sum += of_warp[thread];
    atomicAdd(reinterpret_cast<double *>(moments) + thread, sum);
}
