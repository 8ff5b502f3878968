/* The plain path: a thread takes a row of tiles, and each channel of a tile sample by sample. */
#include <string.h>

#include "tilestats/figures.h"

enum {
    MAX_COUNTERS = (1 + TILE_MAX_CHANNELS) * CVIS_TILE_MAX_BINS
};

CVIS_INLINE void add_moment(TileMoments *moments, float value, bool floats)
{
    if (floats) {
        moments->pivot = moments->count ? moments->pivot : value;
        const double distance = (double)value - moments->pivot;
        moments->sum.real += distance;
        moments->squares.real += distance * distance;
    } else {
        const int64_t whole = (int64_t)value;
        moments->sum.exact += whole;
        moments->squares.exact += whole * whole;
    }
    moments->count++;
}

CVIS_INLINE void add_laplacian(const TileChannel *channel, int x, int y, float above, int bytes,
                               TileSums *sums)
{
    const float left = tile_sample(channel, tile_reflect(x - 1, channel->width), y, bytes);
    const float right = tile_sample(channel, tile_reflect(x + 1, channel->width), y, bytes);
    const float up = tile_sample(channel, x, tile_reflect(y - 1, channel->height), bytes);
    const float down = tile_sample(channel, x, tile_reflect(y + 1, channel->height), bytes);
    if (tile_is_valid(left, above) && tile_is_valid(right, above) && tile_is_valid(up, above) &&
        tile_is_valid(down, above))
        add_moment(&sums->laplacians,
                   tile_laplacian(tile_sample(channel, x, y, bytes), left, right, up, down),
                   bytes == sizeof(float));
}

/* Also keeps the sample for the next frame. */
CVIS_INLINE void add_change(const TileJob *job, const TileChannel *channel, int x, int y, int bytes,
                            TileSums *sums)
{
    char *kept = (char *)cvis_row(channel->previous, y) + (size_t)x * bytes;
    const char *sample = (const char *)cvis_row(channel->plane, y) +
                         (size_t)(channel->offset + x * channel->step) * bytes;
    const float now = cvis_load_sample(sample, 0, bytes);
    const float before = job->has_previous ? cvis_load_sample(kept, 0, bytes) : now;
    memcpy(kept, sample, bytes);
    if (!tile_is_valid(now, tile_valid_above(job)) || !tile_is_valid(before, tile_valid_above(job)))
        return;
    if (bytes == sizeof(float))
        sums->change.real += fabsf(now - before);
    else
        sums->change.exact += (int)fabsf(now - before);
    sums->compared++;
}

CVIS_INLINE void add_sample(const TileJob *job, int index, int x, int y, unsigned stats, int bytes,
                            TileSums *sums, uint32_t *counts)
{
    const TileChannel *channel = &job->channel[index];
    const bool floats = bytes == sizeof(float);
    const float value = tile_sample(channel, x, y, bytes);
    if (stats & CVIS_TILE_CHANGE)
        add_change(job, channel, x, y, bytes, sums);
    if (bytes > 1 && !tile_is_valid(value, tile_valid_above(job)))
        return;
    add_moment(&sums->values, value, floats);
    if (stats & TILE_EXTREME_STATS) {
        sums->minimum = value < sums->minimum ? value : sums->minimum;
        sums->maximum = value > sums->maximum ? value : sums->maximum;
    }
    if (stats & CVIS_TILE_SHARPNESS)
        add_laplacian(channel, x, y, tile_valid_above(job), bytes, sums);
    if (stats & CVIS_TILE_CLIPPED)
        sums->clipped += tile_is_clipped(channel, value);
    if (stats & CVIS_TILE_NEAREST)
        tile_add_nearest(sums, tile_distance_order(job, value));
    if (stats & CVIS_TILE_HISTOGRAM) {
        const int bin = tile_bin(job, value, floats);
        counts[bin] += index < job->pooled;
        counts[(1 + index) * job->layout.bins + bin]++;
    }
}

CVIS_INLINE TileSums sum_channel(const TileJob *job, int index, TileRect rect, unsigned stats,
                                 int bytes, uint32_t *counts)
{
    TileSums sums = tile_no_sums();
    sums.samples = (rect.right - rect.left) * (rect.bottom - rect.top);
    for (int y = rect.top; y < rect.bottom; y++)
        for (int x = rect.left; x < rect.right; x++)
            add_sample(job, index, x, y, stats, bytes, &sums, counts);
    return sums;
}

CVIS_INLINE void measure_tile(const TileJob *job, int column, int row, int bytes,
                              TileSums *row_sums, uint32_t *row_counts)
{
    const bool floats = bytes == sizeof(float);
    const int counters = tile_counters(&job->layout);
    TileSums sums[TILE_MAX_CHANNELS];
    uint32_t counts[MAX_COUNTERS];
    memset(counts, 0, counters * sizeof *counts);
    for (int index = 0; index < job->channels; index++) {
        const unsigned stats = job->channel[index].stats;
        const TileRect rect = tile_rect(job, &job->channel[index], column, row);
        /* The common case gets a loop with no branches. */
        sums[index] = stats & ~TILE_MOMENT_STATS
                          ? sum_channel(job, index, rect, stats, bytes, counts)
                          : sum_channel(job, index, rect, 0, bytes, counts);
        if (job->layout.whole_frame)
            tile_merge(&row_sums[index], &sums[index], stats, floats);
    }
    const TileTarget target = tile_target(job, column, row);
    tile_write_figures(job, CVIS_TILE_ALL, sums, target, floats);
    for (int counter = 0; counter < counters; counter++) {
        tile_write_count(job, target, counter, counts[counter]);
        row_counts[counter] += counts[counter];
    }
}

static void measure_row(const TileJob *job, int row)
{
    TileSums sums[TILE_MAX_CHANNELS] = {tile_no_sums(), tile_no_sums(), tile_no_sums()};
    uint32_t counts[MAX_COUNTERS] = {0};
    for (int column = 0; column < job->layout.x.count; column++) {
        if (job->sample_bytes == 1)
            measure_tile(job, column, row, 1, sums, counts);
        else if (job->sample_bytes == 2)
            measure_tile(job, column, row, 2, sums, counts);
        else
            measure_tile(job, column, row, sizeof(float), sums, counts);
    }
    if (!job->layout.whole_frame)
        return;
    memcpy(job->partial_sums + (size_t)row * job->channels, sums, job->channels * sizeof *sums);
    for (int counter = 0; counter < tile_counters(&job->layout); counter++)
#pragma omp atomic
        job->partial_counts[counter] += counts[counter];
}

void tile_measure_cpu(const TileJob *job)
{
    const int counters = job->layout.whole_frame ? tile_counters(&job->layout) : 0;
    for (int counter = 0; counter < counters; counter++)
        job->partial_counts[counter] = 0;
#pragma omp parallel for
    for (int row = 0; row < job->layout.y.count; row++)
        measure_row(job, row);
    if (!job->layout.whole_frame)
        return;

    const bool floats = job->sample_bytes == sizeof(float);
    TileSums sums[TILE_MAX_CHANNELS] = {tile_no_sums(), tile_no_sums(), tile_no_sums()};
    for (int index = 0; index < job->layout.y.count * job->channels; index++)
        tile_merge(&sums[index % job->channels], &job->partial_sums[index], job->layout.stats,
                   floats);
    tile_write_figures(job, CVIS_TILE_ALL, sums, tile_frame_target(job), floats);
    for (int counter = 0; counter < counters; counter++)
        tile_write_count(job, tile_frame_target(job), counter, job->partial_counts[counter]);
}
