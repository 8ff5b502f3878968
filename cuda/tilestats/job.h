/* One frame's work as the CPU path and the kernels see it, and what they do to each sample. */
#pragma once

#include "core/image.h"
#include "core/sample.h"
#include "tilestats/sums.h"

#define TILE_MAX_CHANNELS 3
#define TILE_TOTALS 16 /* at least as many as a TileSums has sums */

/* A fraction with so many bits that scaling by it rounds down exactly as dividing would. */
typedef uint64_t TileRatio;
#define TILE_RATIO_BITS 40

CVIS_INLINE TileRatio tile_ratio(int numerator, int denominator)
{
    return ((uint64_t)numerator << TILE_RATIO_BITS) / denominator + 1;
}

CVIS_INLINE int tile_scale(unsigned value, TileRatio ratio)
{
    return (int)(value * ratio >> TILE_RATIO_BITS);
}

/* Sample x of a row is at `offset + x * step`. Chroma has its own, smaller, size. */
typedef struct {
    CvisPlane plane;
    CvisPlane previous; /* the last frame's samples, with a step of 1 */
    int offset, step;
    int width, height, shift_x, shift_y;
    unsigned stats; /* those that need this channel */
    float clip_low, clip_high;
    int strips, strips_across; /* of the largest tile, in the kernels */
    TileRatio per_strips_across;
} TileChannel;

typedef struct {
    float low, high;
    float per_unit;     /* bins for each unit of a float */
    TileRatio per_code; /* or of an integer */
} TileBins;

/* How the kernels share out the work. A tile has `parts` blocks, or shares one with others. */
typedef struct {
    int team_shift; /* log2 of a tile's threads in a block */
    int parts;
    int blocks_across; /* for one part of a row of tiles */
    int partial_sums;  /* room for so many blocks; a multiple of 2 */
} TileTeams;

typedef struct {
    CvisTileLayout layout;
    TileRatio tile_width, tile_height;
    TileChannel channel[TILE_MAX_CHANNELS];
    int channels; /* that are read */
    int pooled;   /* of those, how many stand for the pixel, other than in the deviation */
    int sample_bytes;
    CvisTileInput input;
    CvisTileUnits units;
    TileBins bins;
    bool has_previous;
    int planes;
    float *results;

    TileTeams teams;
    TileSums *partial_sums; /* `channels` for each block or, on the CPU, each row of tiles */
    /* For the frame, and then for each tile that has parts: TILE_TOTALS for each channel, the
     * blocks that have arrived, and the histograms' counters. All are 0 between frames. */
    unsigned long long *totals;
    uint32_t *arrivals, *partial_counts;
} TileJob;

typedef struct {
    int left, top, right, bottom;
} TileRect;

/* A chroma sample belongs to the tile that holds its top left pixel. */
CVIS_INLINE TileRect tile_rect(const TileJob *job, const TileChannel *channel, int column, int row)
{
    const int x = channel->shift_x;
    const int y = channel->shift_y;
    const TileRect rect = {
        (tile_scale(column, job->tile_width) + x) >> x,
        (tile_scale(row, job->tile_height) + y) >> y,
        cvis_min((tile_scale(column + 1, job->tile_width) + x) >> x, channel->width),
        cvis_min((tile_scale(row + 1, job->tile_height) + y) >> y, channel->height)};
    return rect;
}

CVIS_INLINE float tile_sample(const TileChannel *channel, int x, int y, int bytes)
{
    return cvis_load_sample(cvis_row(channel->plane, y), channel->offset + x * channel->step,
                            bytes);
}

/* Reflects a neighbour at the frame's edge. Any position further out gives the same one. */
CVIS_INLINE int tile_reflect(int position, int size)
{
    if (position < 0)
        return cvis_min(1, size - 1);
    return position < size ? position : cvis_max(size - 2, 0);
}

/* Valid values are finite, and above this. */
CVIS_INLINE float tile_valid_above(const TileJob *job)
{
    return job->input == CVIS_TILE_PICTURE ? -INFINITY : 0;
}

CVIS_INLINE bool tile_is_valid(float value, float above)
{
    return (value > above) & (value < INFINITY);
}

/* Exact for integer samples. */
CVIS_INLINE float tile_laplacian(float centre, float left, float right, float up, float down)
{
    return ((left - centre) + (right - centre)) + ((up - centre) + (down - centre));
}

CVIS_INLINE bool tile_is_clipped(const TileChannel *channel, float value)
{
    return (value <= channel->clip_low) | (value >= channel->clip_high);
}

CVIS_INLINE float tile_distance_order(const TileJob *job, float value)
{
    return job->input == CVIS_TILE_DISPARITY ? -value : value;
}

CVIS_INLINE bool tile_nearest_in_metres(const TileJob *job)
{
    return job->input == CVIS_TILE_DEPTH || job->units.focal_baseline != 0;
}

CVIS_INLINE int tile_bin(const TileJob *job, float value, bool floats)
{
    const float above = fminf(fmaxf(value, job->bins.low), job->bins.high) - job->bins.low;
    return floats ? cvis_min((int)(above * job->bins.per_unit), job->layout.bins - 1)
                  : tile_scale((unsigned)above, job->bins.per_code);
}

/* The counters of one tile's histograms. */
CVIS_INLINE int tile_counters(const CvisTileLayout *layout)
{
    return layout->stats & CVIS_TILE_HISTOGRAM ? layout->channels * layout->bins : 0;
}

CVIS_INTERNAL CvisStatus tile_measure_cuda(const TileJob *job, CvisStream stream);
CVIS_INTERNAL void tile_measure_cpu(const TileJob *job);
