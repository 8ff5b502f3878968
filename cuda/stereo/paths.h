/* Scanline paths. A path's cost at a disparity is the pixel's own, plus the cheapest way to get
 * there from the pixel before. A sweep walks both ways along every line of an axis. Unlike in
 * semi-global matching, the column sweep starts from the result of the row sweep, so that a pixel
 * hears from the whole image and not from a cross. The column sweep picks the winners. */
#pragma once

#include "stereo/align.h"
#include "stereo/colour.h"

/* The cost of a disparity outside the range: above any real sum, and safe to add to in 16 bits. */
#define STEREO_NO_COST 0x1000
#define STEREO_STRONG_EDGE 28

/* For a disparity that is one more or one less than at the position before, or further off. These
 * are halves: they count twice unless the right eye has an edge there too. */
typedef struct {
    int rise, fall, jump;
} StereoPenalties;

CVIS_INLINE int stereo_eased(int penalty, int sixteenths_at_edge, int edge)
{
    const int strength = cvis_min(edge, STEREO_STRONG_EDGE) * 256 / STEREO_STRONG_EDGE;
    return (penalty * (16 * 256 - (16 - sixteenths_at_edge) * strength)) >> 13;
}

/* Depth edges are mostly colour edges, but not those of a pattern. Floors and tables come nearer
 * down the picture, and few things do the opposite. */
CVIS_INLINE StereoPenalties stereo_penalties(const CvisStereoParams *params, StereoAxis axis,
                                             int edge)
{
    const bool across = axis == STEREO_ROWS;
    const bool repeats = edge == STEREO_NO_EDGE;
    edge = repeats ? 0 : edge;
    const int step = across ? stereo_eased(params->step_penalty_x, 8, edge)
                            : stereo_eased(params->step_penalty_y, 2, edge);
    const int jump = across ? stereo_eased(params->jump_penalty_x, 2, edge)
                            : stereo_eased(params->jump_penalty_y, 3, edge);
    const int bias = across ? 0 : step / 2;
    const StereoPenalties penalties = {step - bias, step + bias,
                                       repeats ? params->repeat_penalty >> 1 : jump};
    return penalties;
}

/* The same, for a path that walks towards the start of its line. */
CVIS_INLINE StereoPenalties stereo_reversed(StereoPenalties penalties)
{
    const StereoPenalties reversed = {penalties.fall, penalties.rise, penalties.jump};
    return reversed;
}

/* Bit 4 * axis + k of an entry tells of an edge before the entry k to its left. Covers the margin
 * too, so `x` starts at that. */
CVIS_INLINE void stereo_find_right_edges(const StereoJob *job, int x, int y)
{
    const int entry = x - job->depth;
    const int row_step = job->pitch * job->params.row_interval;
    const int threshold = job->params.right_edge_threshold - 1;
    int bits = 0;
    for (int back = 0; back < 4; back++) {
        const int column = entry - back - job->params.min_disparity;
        if (!stereo_in_view(job, column))
            continue;
        const int row = stereo_unaligned_row(job, column, y * job->params.row_interval);
        const uint32_t *colour = job->colours[STEREO_RIGHT] + stereo_index(job, column, row);
        bits |= !stereo_colours_close(*colour, colour[-1], threshold) << back;
        bits |= !stereo_colours_close(*colour, colour[-row_step], threshold) << (4 + back);
    }
    job->right_edges[stereo_right_index(job, entry, y)] = (uint8_t)bits;
}

/* What the row sweep leaves in the volume is the sum of its two paths, shifted by this and clamped.
 */
#define STEREO_SWEEP_SHIFT 2
#define STEREO_SWEEP_CAP ((256 << STEREO_SWEEP_SHIFT) - 1)

/* `before` and `after` are the costs beside the winner's. A V with equal slopes is fitted. */
CVIS_INLINE StereoWinner stereo_winner(int disparity, int cost, int before, int after, int rival)
{
    const int higher = cvis_max(before, after);
    const int offset = higher < STEREO_NO_COST && higher > cost
                           ? (before - after) * (CVIS_DISPARITY_SCALE / 2) / (higher - cost)
                           : 0;
    const StereoWinner winner = {(uint16_t)disparity, (uint16_t)cost,
                                 (uint16_t)cvis_min(rival, STEREO_NO_COST), (int16_t)offset};
    return winner;
}
