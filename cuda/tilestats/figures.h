/* From the sums of a tile, or of the frame, to its figures in the results. */
#pragma once

#include "tilestats/job.h"

/* The figure of plane p is at first[p * stride]. */
typedef struct {
    float *first;
    size_t stride;
} TileTarget;

CVIS_INLINE TileTarget tile_target(const TileJob *job, int column, int row)
{
    const TileTarget target = {job->results + (size_t)row * job->layout.x.count + column,
                               cvis_tile_plane_start(&job->layout, 1)};
    return target;
}

CVIS_INLINE TileTarget tile_frame_target(const TileJob *job)
{
    const TileTarget target = {job->results + cvis_tile_plane_start(&job->layout, job->planes), 1};
    return target;
}

/* Histograms are the last planes. */
CVIS_INLINE void tile_write_count(const TileJob *job, TileTarget target, int counter,
                                  uint32_t count)
{
    target.first[(job->planes - tile_counters(&job->layout) + counter) * target.stride] =
        (float)count;
}

CVIS_INLINE float tile_nearest(const TileJob *job, const TileSums *sums)
{
    const float stored = fabsf(sums->nearest[TILE_NEAREST_RANK - 1]);
    const double value = fma((double)stored, job->units.scale, job->units.offset);
    if (stored == INFINITY)
        return NAN;
    if (job->input != CVIS_TILE_DISPARITY || job->units.focal_baseline == 0)
        return (float)value;
    const double disparity = value + job->units.doffs;
    return disparity > 0 ? (float)(job->units.focal_baseline / disparity) : INFINITY;
}

/* The mean of some channels' variances. Those with no samples take no part. */
typedef struct {
    float total, channels;
} TileVariances;

CVIS_INLINE void tile_add_variance(TileVariances *variances, TileMoments moments, bool floats)
{
    variances->total += moments.count ? tile_variance(moments, floats) : 0;
    variances->channels += moments.count ? 1 : 0;
}

CVIS_INLINE void tile_put(TileTarget *target, float figure)
{
    *target->first = figure;
    target->first += target->stride;
}

/* The figures of the first `pooled` of `sums` together, but the deviation of `channels` of them. */
CVIS_INLINE void tile_write_pooled(const TileJob *job, unsigned kept, const TileSums *sums,
                                   int channels, int pooled, TileTarget target, bool floats)
{
    const unsigned stats = job->layout.stats & kept;
    TileSums all = sums[0];
    TileVariances values = {0, 0};
    TileVariances laplacians = {0, 0};
    for (int index = 0; index < TILE_MAX_CHANNELS && index < channels; index++) {
        if (stats & CVIS_TILE_DEVIATION)
            tile_add_variance(&values, sums[index].values, floats);
        if (stats & CVIS_TILE_SHARPNESS && index < pooled)
            tile_add_variance(&laplacians, sums[index].laplacians, floats);
        if (stats & ~CVIS_TILE_DEVIATION && index > 0 && index < pooled)
            tile_merge(&all, &sums[index], kept & ~(CVIS_TILE_SHARPNESS | CVIS_TILE_NEAREST),
                       floats);
    }

    const float valid = (float)all.values.count;
    const float nan_if_empty = all.values.count ? 0 : NAN;
    if (stats & CVIS_TILE_DEVIATION)
        tile_put(&target, sqrtf(tile_divide(values.total, values.channels)));
    if (stats & CVIS_TILE_MEAN)
        tile_put(&target, (float)tile_mean(all.values, floats));
    if (stats & CVIS_TILE_MINIMUM)
        tile_put(&target, all.minimum + nan_if_empty);
    if (stats & CVIS_TILE_MAXIMUM)
        tile_put(&target, all.maximum + nan_if_empty);
    if (stats & CVIS_TILE_SHARPNESS)
        tile_put(&target, tile_divide(laplacians.total, laplacians.channels));
    if (stats & CVIS_TILE_CHANGE)
        tile_put(&target, tile_divide(floats ? (float)all.change.real : (float)all.change.exact,
                                      all.compared ? (float)all.compared : valid));
    if (stats & CVIS_TILE_CLIPPED)
        tile_put(&target, tile_divide((float)all.clipped, valid));
    if (stats & CVIS_TILE_VALID)
        tile_put(&target, tile_divide(valid, (float)all.samples));
    if (stats & CVIS_TILE_NEAREST)
        tile_put(&target, tile_nearest(job, &all));
}

/* All but the histograms. `sums` has an entry for each channel that is read, which holds the sums
 * for `kept`: a constant that covers the layout's statistics. */
CVIS_INLINE void tile_write_figures(const TileJob *job, unsigned kept, const TileSums *sums,
                                    TileTarget target, bool floats)
{
    CVIS_NO_UNROLL
    for (int channel = 0; channel < job->layout.channels; channel++) {
        const TileTarget planes = {target.first + channel * target.stride,
                                   job->layout.channels * target.stride};
        tile_write_pooled(job, kept, sums + cvis_max(channel - 1, 0), channel ? 1 : job->channels,
                          channel ? 1 : job->pooled, planes, floats);
    }
}
