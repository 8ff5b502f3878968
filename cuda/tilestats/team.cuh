/* Merging the sums of threads, always in the same order. KEPT says which sums are in use. */
#pragma once

#include "core/warp.cuh"
#include "tilestats/figures.h"
#include "tilestats/plan.h"

#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ uint32_t warp_total(uint32_t value)
{
    return warp_sum(value);
}

__device__ __forceinline__ uint64_t warp_total(uint64_t value)
{
    constexpr uint32_t PIECE = 0xffffff;
    return warp_total(uint32_t(value) & PIECE) +
           (uint64_t{warp_total(uint32_t(value >> 24) & PIECE)} << 24) +
           (uint64_t{warp_total(uint32_t(value >> 48))} << 48);
}
#endif

template <bool FLOATS, unsigned KEPT>
struct Merger {
    /* Sets each sum of `to` that is in use to get(the same sum of `from`), in a fixed order. */
    template <typename Get>
    static __device__ __forceinline__ void transfer(const TileSums &from, TileSums &to, Get get)
    {
        const auto total = [&](const TileTotal &source, TileTotal &target) {
            if constexpr (FLOATS)
                target.real = get(source.real);
            else
                target.exact = get(source.exact);
        };
        const auto moments = [&](const TileMoments &source, TileMoments &target) {
            total(source.sum, target.sum);
            total(source.squares, target.squares);
            target.count = get(source.count);
            if constexpr (FLOATS)
                target.pivot = get(source.pivot);
        };
        moments(from.values, to.values);
        to.samples = get(from.samples);
        if constexpr (KEPT != TILE_MOMENT_STATS) {
            moments(from.laplacians, to.laplacians);
            total(from.change, to.change);
            to.compared = get(from.compared);
            to.clipped = get(from.clipped);
            to.minimum = get(from.minimum);
            to.maximum = get(from.maximum);
        }
        if constexpr ((KEPT & CVIS_TILE_NEAREST) != 0)
            for (int rank = 0; rank < TILE_NEAREST_RANK; rank++)
                to.nearest[rank] = get(from.nearest[rank]);
    }

    static __device__ __forceinline__ void store(const TileSums &from, TileSums &to)
    {
        transfer(from, to, [](auto value) { return value; });
    }

    /* Whole warps call this. Every `lanes` lanes get the sums of them all. */
    template <int CHANNELS>
    static __device__ __forceinline__ void merge_lanes(TileSums (&sums)[CHANNELS], int lanes)
    {
#if __CUDA_ARCH__ >= 800
        if constexpr (!FLOATS && KEPT == TILE_MOMENT_STATS)
            if (lanes == WARP) {
#pragma unroll
                for (TileSums &channel : sums)
                    transfer(channel, channel, [](auto value) { return warp_total(value); });
                return;
            }
#endif
#pragma unroll 1
        for (int distance = 1; distance < lanes; distance *= 2)
#pragma unroll
            for (TileSums &channel : sums) {
                TileSums other = tile_no_sums();
                transfer(channel, other,
                         [&](auto value) { return __shfl_xor_sync(ALL_LANES, value, distance); });
                tile_merge(&channel, &other, KEPT, FLOATS);
            }
    }

    /* The block's last warps, one for each channel, merge `count` entries of shared memory, a power
     * of two. All their threads then call take(channel, sums), with
     * the result in the first `lanes` lanes. */
    template <typename Take>
    static __device__ __forceinline__ void merge_entries(const TileSums *entries, int channels,
                                                         int count, int lanes, Take take)
    {
        const int channel = int(THREADS - 1 - threadIdx.x) / WARP;
        const int lane = int(threadIdx.x) % WARP;
        if (channel >= channels)
            return;
        TileSums sums[] = {tile_no_sums()};
#pragma unroll 1
        for (int index = lane; index < count; index += WARP)
            tile_merge(sums, &entries[index * channels + channel], KEPT, FLOATS);
        merge_lanes(sums, lanes);
        take(channel, sums[0]);
    }

    /* Into the first entry. Ends with a barrier. */
    static __device__ __forceinline__ void merge_entries(TileSums *entries, int channels, int count)
    {
        merge_entries(entries, channels, count, count, [&](int channel, const TileSums &sums) {
            if (threadIdx.x % WARP == 0)
                store(sums, entries[channel]);
        });
        __syncthreads();
    }
};
