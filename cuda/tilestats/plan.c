/* The plan depends on the job alone, not on the GPU, so that floats are summed in one order. */
#include "tilestats/plan.h"

enum {
    MAX_SHARED_COUNTERS = 3072, /* with the sums, under 48 KB */
    /* From so many strips on, threads are plenty, and each does better to take two light ones. */
    MANY_STRIPS = 100000,
    /* Parts pay only for a tile of more strips a thread than this, and up to one wave of blocks. */
    MAX_SERIAL_STRIPS = 4,
    MAX_ATOMIC_PARTS = 1056,
    MAX_STORED_PARTS = 528,
};

static int strips_along(CvisTileAxis axis, int subsampling, int strip)
{
    const int longest = axis.tile ? axis.tile : cvis_div_up(axis.pixels, axis.count);
    return cvis_div_up(longest, strip << subsampling);
}

/* A team is at most a warp, or else the whole block. */
static int team_shift(int threads_wanted, int counters)
{
    int shift = 0;
    while (shift < BLOCK_SHIFT &&
           (1 << shift < threads_wanted || (THREADS >> shift) * counters > MAX_SHARED_COUNTERS))
        shift++;
    return shift < BLOCK_SHIFT ? cvis_min(shift, WARP_SHIFT) : shift;
}

void tile_plan_cuda(TileJob *job)
{
    const CvisTileLayout *layout = &job->layout;
    const unsigned kept = tile_kept_stats(job->sample_bytes, layout->stats);
    const int rows = tile_strip_rows(job->sample_bytes, kept);
    for (TileChannel *channel = job->channel; channel < job->channel + job->channels; channel++) {
        channel->strips_across = strips_along(layout->x, channel->shift_x, QUAD);
        channel->per_strips_across = tile_ratio(1, channel->strips_across);
        const int own_rows =
            tile_has_short_strips(job->sample_bytes, kept) ? rows >> channel->shift_y : rows;
        channel->strips =
            channel->strips_across * strips_along(layout->y, channel->shift_y, own_rows);
    }

    const int strips = job->channel[0].strips;
    const int tiles = layout->x.count * layout->y.count;
    const bool light = job->sample_bytes == 1 ? job->pooled == 1 : rows == 4;
    const int strips_each = light && strips * tiles > MANY_STRIPS ? 2 : 1;
    const bool by_atomics = tile_merges_by_atomics(job->sample_bytes == sizeof(float), kept);
    TileTeams *teams = &job->teams;
    *teams = (TileTeams){.team_shift =
                             team_shift(cvis_div_up(strips, strips_each), tile_counters(layout)),
                         .parts = 1};
    if (strips > THREADS * MAX_SERIAL_STRIPS) {
        const int most = cvis_max((by_atomics ? MAX_ATOMIC_PARTS : MAX_STORED_PARTS) / tiles, 1);
        teams->parts = cvis_div_up(strips, THREADS * cvis_div_up(strips, THREADS * most));
    }
    teams->blocks_across = cvis_div_up(layout->x.count, THREADS >> teams->team_shift);
    if ((teams->parts > 1 || layout->whole_frame) && !by_atomics)
        teams->partial_sums =
            2 * cvis_div_up(teams->blocks_across * layout->y.count * teams->parts, 2);
}
