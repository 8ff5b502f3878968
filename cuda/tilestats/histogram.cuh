/* A block counts its tiles' histograms in shared memory. */
#pragma once

#include "tilestats/sum-samples.cuh"
#include "tilestats/team.cuh"

/* Counter c of the block's tile t is at c * tiles + t. */
struct BlockCounts {
    uint32_t *counts;
    int tiles;

    __device__ __forceinline__ void clear(const TileJob &job) const
    {
        for (int index = int(threadIdx.x); index < tile_counters(&job.layout) * tiles;
             index += THREADS)
            counts[index] = 0;
    }

    template <int ROWS, typename Sample>
    __device__ __forceinline__ void add(const TileJob &job, int tile, int channel,
                                        const Quad<Sample> *rows, const Strip &strip) const
    {
        const auto count_from = [&](int first) {
            for_each_sample<ROWS>(job, rows, strip, [&](auto value, bool valid, int, int) {
                const int bin = tile_bin(&job, float(value), std::is_same_v<Sample, float>);
                if (valid)
                    atomicAdd(&counts[(first + bin) * tiles + tile], 1U);
            });
        };
        /* Into the pooled histogram, the channel's own, or both. */
#pragma unroll 1
        for (int own = channel >= job.pooled; own <= (job.layout.channels > 1); own++)
            count_from(own * (1 + channel) * job.layout.bins);
    }

    /* To the results, or to the counters of a tile with parts and of the frame. */
    __device__ __forceinline__ void write(const TileJob &job, int first_column, int row) const
    {
        const int counters = tile_counters(&job.layout);
        const int used = cvis_min(tiles, job.layout.x.count - first_column);
        for (int index = int(threadIdx.x); index < counters * used; index += THREADS) {
            const int counter = index / used;
            const int column = first_column + index % used;
            const uint32_t count = counts[counter * tiles + index % used];
            const int tile = row * job.layout.x.count + column;
            if (job.teams.parts == 1)
                tile_write_count(&job, tile_target(&job, column, row), counter, count);
            else if (count)
                atomicAdd(&job.partial_counts[(1 + tile) * counters + counter], count);
        }
        for (int counter = int(threadIdx.x); job.layout.whole_frame && counter < counters;
             counter += THREADS) {
            uint32_t count = 0;
            for (int tile = 0; tile < used; tile++)
                count += counts[counter * tiles + tile];
            if (count)
                atomicAdd(&job.partial_counts[counter], count);
        }
    }
};
