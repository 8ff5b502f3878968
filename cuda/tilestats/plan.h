/* How the kernels share out a frame: what the planner and they must agree on. */
#pragma once

#include "core/warp.h"
#include "tilestats/job.h"

enum {
    QUAD = 4, /* the samples across a strip */
    BLOCK_SHIFT = 7,
    THREADS = 1 << BLOCK_SHIFT,
};

#ifdef __CUDACC__
#define TILE_CONSTANT constexpr __host__ __device__
#else
#define TILE_CONSTANT CVIS_INLINE
#endif

/* The statistics whose sums are kept by the kernel that serves `stats`. */
TILE_CONSTANT unsigned tile_kept_stats(int sample_bytes, unsigned stats)
{
    if ((stats & ~TILE_MOMENT_STATS) == 0)
        return TILE_MOMENT_STATS;
    return CVIS_TILE_ALL & ~(sample_bytes == 1 ? CVIS_TILE_NEAREST : 0);
}

TILE_CONSTANT int tile_strip_rows(int sample_bytes, unsigned kept)
{
    return sample_bytes == 1 || (sample_bytes == 2 && kept == TILE_MOMENT_STATS) ? 8 : 4;
}

/* Chroma with half the rows has strips half as tall, where the kernel is light enough to tell. */
TILE_CONSTANT bool tile_has_short_strips(int sample_bytes, unsigned kept)
{
    return sample_bytes < 4 && kept == TILE_MOMENT_STATS;
}

/* Integer sums of blocks are added up by atomics. Others are stored, and merged in a fixed order.
 */
TILE_CONSTANT bool tile_merges_by_atomics(bool floats, unsigned kept)
{
    return !floats && !(kept & CVIS_TILE_NEAREST);
}

/* Sets the teams, and each channel's strips. */
CVIS_INTERNAL void tile_plan_cuda(TileJob *job);
