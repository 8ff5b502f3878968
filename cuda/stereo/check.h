/* Which winners can be trusted. */
#pragma once

#include "stereo/job.h"

#define STEREO_CLAIM_BITS 10

CVIS_INLINE int stereo_right_column(const StereoJob *job, int x, StereoWinner winner)
{
    return x - job->params.min_disparity - winner.disparity;
}

CVIS_INLINE void stereo_clear_claim(const StereoJob *job, int x, int y)
{
    job->claims[stereo_index(job, x, y)] = UINT32_MAX;
}

/* The left-right check needs no second match: of the left pixels that want one right pixel, the
 * cheapest has it, and those that disagree with it are occluded or wrong. */
CVIS_INLINE void stereo_claim(const StereoJob *job, int x, int y)
{
    const StereoWinner winner = job->winners[stereo_index(job, x, y)];
    const int column = stereo_right_column(job, x, winner);
    if (stereo_in_view(job, column))
        cvis_row_atomic_min(&job->claims[stereo_index(job, column, y)],
                            (uint32_t)winner.cost << STEREO_CLAIM_BITS | winner.disparity);
}

typedef enum {
    STEREO_TRUSTED,
    STEREO_OUT_OF_VIEW,
    STEREO_OCCLUDED,
    STEREO_AMBIGUOUS,
} StereoVerdict;

CVIS_INLINE StereoVerdict stereo_verdict(const StereoJob *job, int x, int y, StereoWinner winner)
{
    const int column = stereo_right_column(job, x, winner);
    if (!stereo_in_view(job, column))
        return STEREO_OUT_OF_VIEW;
    const int holder = job->claims[stereo_index(job, column, y)] & ((1 << STEREO_CLAIM_BITS) - 1);
    if (cvis_abs(holder - winner.disparity) > 1)
        return STEREO_OCCLUDED;
    return winner.rival_cost * 100 > winner.cost * (100 + job->params.uniqueness)
               ? STEREO_TRUSTED
               : STEREO_AMBIGUOUS;
}

CVIS_INLINE int stereo_confidence_of(StereoWinner winner)
{
    return 1 + 254 * (winner.rival_cost - winner.cost) / cvis_max(winner.rival_cost, 1);
}
