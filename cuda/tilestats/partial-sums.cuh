/* Figures that need several blocks: those of a tile with parts, and the frame's. Each block leaves
 * its sums in global memory, and the last to arrive finishes, so that one launch does it all. */
#pragma once

#include "tilestats/team.cuh"

/* A lane has one sum. The minimum is turned over, so that it too rises from 0. */
template <unsigned KEPT>
struct Totals {
    static constexpr float LARGEST = UINT16_MAX;
    unsigned long long *total;

    __device__ __forceinline__ Totals(const TileJob &job, int merge, int channel)
        : total(&job.totals[(merge * job.channels + channel) * TILE_TOTALS + threadIdx.x % WARP])
    {
    }

    __device__ __forceinline__ void add(TileSums sums) const
    {
        sums.minimum = LARGEST - sums.minimum;
        unsigned index = 0;
        uint64_t addend = 0;
        Merger<false, KEPT>::transfer(sums, sums, [&](auto sum) {
            const bool mine = index++ == threadIdx.x % WARP;
            if constexpr (!std::is_same_v<decltype(sum), float>)
                addend = mine ? sum : addend;
            else if (mine && sum > 0)
                atomicMax(total, static_cast<unsigned long long>(sum));
            return sum;
        });
        if (addend)
            atomicAdd(total, static_cast<unsigned long long>(addend));
    }

    __device__ __forceinline__ TileSums take() const
    {
        const unsigned long long mine =
            threadIdx.x % WARP < TILE_TOTALS ? atomicExch(total, 0ULL) : 0;
        int index = 0;
        TileSums sums = tile_no_sums();
        Merger<false, KEPT>::transfer(sums, sums, [&](auto sum) {
            return decltype(sum)(__shfl_sync(ALL_LANES, mine, index++));
        });
        sums.minimum = LARGEST - sums.minimum;
        return sums;
    }
};

/* Walks over a block's sums of one channel. Each sum is an array over the blocks, so that the one
 * block that reads them all does so in few requests. */
struct PartialSums {
    char *next;
    unsigned blocks, block;

    __device__ __forceinline__ PartialSums(const TileJob &job, int channel, unsigned index)
        : next(reinterpret_cast<char *>(job.partial_sums +
                                        ptrdiff_t{channel} * job.teams.partial_sums)),
          blocks(job.teams.partial_sums), block(index)
    {
    }

    template <typename Sum>
    __device__ __forceinline__ Sum &take()
    {
        Sum *array = reinterpret_cast<Sum *>(next);
        next += sizeof(Sum) * blocks;
        return array[block];
    }
};

/* Counts this block as arrived, with all that it wrote, and tells whether it is the last. */
__device__ __forceinline__ bool is_last_of(const TileJob &job, int merge, unsigned blocks)
{
    uint32_t *arrivals = job.arrivals + merge;
    bool last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
#ifdef __CUDA_ARCH__
        unsigned earlier = 0; /* lighter than __threadfence(), which orders all fences of the GPU */
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(arrivals), "r"(blocks - 1)
                     : "memory");
#else
        const unsigned earlier = atomicInc(arrivals, blocks - 1);
#endif
        last = earlier == blocks - 1;
    }
    return __syncthreads_or(last);
}

/* Leaves the sums of `count` blocks from `first` in the first of `entries`. */
template <bool FLOATS, unsigned KEPT, int CHANNELS>
__device__ __forceinline__ void merge_blocks(const TileJob &job, int channels, int first, int count,
                                             TileSums *entries)
{
    using Sums = Merger<FLOATS, KEPT>;
    constexpr int IN_FLIGHT = CHANNELS == 1 && KEPT == TILE_MOMENT_STATS ? 4 : 2;
    const int thread = int(threadIdx.x);
#pragma unroll 1
    for (int lowest = 0; lowest < channels; lowest += CHANNELS) {
        TileSums sums[CHANNELS];
        for (TileSums &channel : sums)
            channel = tile_no_sums();
#pragma unroll 1
        for (int start = thread; start < count; start += IN_FLIGHT * THREADS) {
            TileSums more[IN_FLIGHT * CHANNELS];
#pragma unroll
            for (int index = 0; index < IN_FLIGHT * CHANNELS; index++) {
                const int block = start + index / CHANNELS * THREADS;
                PartialSums stored(job, lowest + index % CHANNELS, first + block);
                more[index] = tile_no_sums();
                Sums::transfer(more[index], more[index], [&](auto none) {
                    const auto &sum = stored.take<decltype(none)>();
                    return block < count ? sum : none;
                });
            }
#pragma unroll
            for (int index = 0; index < IN_FLIGHT * CHANNELS; index++)
                tile_merge(&sums[index % CHANNELS], &more[index], KEPT, FLOATS);
        }
        Sums::merge_lanes(sums, WARP);
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++)
            if (thread % WARP == 0)
                Sums::store(sums[channel], entries[thread / WARP * channels + lowest + channel]);
    }
    __syncthreads();
    Sums::merge_entries(entries, channels, THREADS / WARP);
}

/* The same from the totals of `merge`. */
template <unsigned KEPT>
__device__ __forceinline__ void take_totals(const TileJob &job, int channels, int merge,
                                            TileSums *entries)
{
    const int channel = int(threadIdx.x) / WARP;
    if (channel < channels) {
        const TileSums sums = Totals<KEPT>(job, merge, channel).take();
        if (threadIdx.x % WARP == 0)
            Merger<false, KEPT>::store(sums, entries[channel]);
    }
    __syncthreads();
}

/* A warp calls this with the block's sums of one channel. */
template <bool FLOATS, unsigned KEPT>
__device__ __forceinline__ void leave_sums(const TileJob &job, int tile, int channel, TileSums sums)
{
    if constexpr (tile_merges_by_atomics(FLOATS, KEPT)) {
        if (job.teams.parts > 1)
            Totals<KEPT>(job, 1 + tile, channel).add(sums);
        if (job.layout.whole_frame)
            Totals<KEPT>(job, 0, channel).add(sums);
    } else if (threadIdx.x % WARP == 0) {
        PartialSums stored(job, channel, tile * gridDim.z + blockIdx.z);
        Merger<FLOATS, KEPT>::transfer(
            sums, sums, [&](auto sum) { return stored.take<decltype(sum)>() = sum; });
    }
}

/* The block's sums are in `count` of `entries`. */
template <bool FLOATS, unsigned KEPT, int CHANNELS>
__device__ __forceinline__ void finish_across_blocks(const TileJob &job, TileSums *entries,
                                                     int channels, int count)
{
    const int tile = int(blockIdx.y * gridDim.x + blockIdx.x);
    const int counters = KEPT & CVIS_TILE_HISTOGRAM ? tile_counters(&job.layout) : 0;
    Merger<FLOATS, KEPT>::merge_entries(entries, channels, count, WARP,
                                        [&](int channel, const TileSums &sums) {
                                            leave_sums<FLOATS, KEPT>(job, tile, channel, sums);
                                        });
#pragma unroll 1
    for (int frame = job.teams.parts == 1; frame <= job.layout.whole_frame; frame++) {
        const int merge = frame ? 0 : 1 + tile;
        const int first = frame ? 0 : tile * job.teams.parts;
        const int blocks = job.teams.parts * (frame ? int(gridDim.x * gridDim.y) : 1);
        if (!is_last_of(job, merge, blocks))
            continue;
        if constexpr (tile_merges_by_atomics(FLOATS, KEPT))
            take_totals<KEPT>(job, channels, merge, entries);
        else
            merge_blocks<FLOATS, KEPT, CHANNELS>(job, channels, first, blocks, entries);
        const TileTarget target = frame ? tile_frame_target(&job) : tile_target(&job, tile, 0);
        if (threadIdx.x == 0)
            tile_write_figures(&job, KEPT, entries, target, FLOATS);
        for (int counter = int(threadIdx.x); counter < counters; counter += THREADS)
            tile_write_count(&job, target, counter,
                             atomicExch(&job.partial_counts[merge * counters + counter], 0U));
    }
}
