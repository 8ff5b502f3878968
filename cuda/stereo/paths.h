/* Scanline paths. A path's cost at a disparity is the pixel's own, plus the cheapest way to get
 * there from the pixel before. A sweep walks both ways along every line of an axis. Unlike in
 * semi-global matching, each sweep starts from the result of the last, so that a pixel hears from
 * the whole image and not from a cross. */
#pragma once

#include "stereo/job.h"

/* The cost of a disparity outside the range: above any real sum, and safe to add to in 16 bits. */
#define STEREO_NO_COST 0x1000
#define STEREO_STRONG_EDGE 36

typedef struct {
    StereoAxis axis;
    bool picks_winners; /* the last sweep does, and leaves the volume alone */
} StereoSweep;

CVIS_INLINE StereoPenalties stereo_penalties(const StereoJob *job, StereoAxis axis, int edge)
{
    const StereoPenalties flat = job->penalties[axis][0];
    const StereoPenalties least = job->penalties[axis][1];
    const int strength = cvis_min(edge, STEREO_STRONG_EDGE) * 256 / STEREO_STRONG_EDGE;
    const StereoPenalties penalties = {flat.step - (((flat.step - least.step) * strength) >> 8),
                                       flat.jump - (((flat.jump - least.jump) * strength) >> 8)};
    return penalties;
}

/* What a sweep leaves in the volume is the sum of its two paths, shifted by this and clamped. */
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
