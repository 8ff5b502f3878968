/* Fractions of a pixel. A fit to path costs clings to whole disparities, so each pixel also takes
 * one Lucas-Kanade step on the slopes, and neighbours on one surface pool what they found. */
#pragma once

#include "stereo/blanks.h"
#include "stereo/check.h"
#include "stereo/repeats.h"

#define STEREO_POOL_RADIUS 3
#define STEREO_FIT_WEIGHT 80
#define STEREO_MOST_SLOPE_WEIGHT 500
/* A dearer match is mostly at a depth edge, where the two slopes are not of one surface. */
#define STEREO_MOST_COST_FOR_SLOPES 56

/* From the top: 11 bits of whole disparity plus 2, 11 of weight, and 10 of offset plus
 * STEREO_OFFSET_BIAS. 0 is invalid, and is over one disparity from all else. */
#define STEREO_OFFSET_BIAS 128

CVIS_INLINE uint32_t stereo_estimate(int whole, int weight, int biased_offset)
{
    return (uint32_t)whole << 21 | weight << 10 | biased_offset;
}

CVIS_INLINE int stereo_estimate_whole(uint32_t estimate)
{
    return (int)(estimate >> 21);
}

CVIS_INLINE int stereo_estimate_weight(uint32_t estimate)
{
    return (int)(estimate >> 10 & 2047);
}

CVIS_INLINE int stereo_estimate_offset(uint32_t estimate)
{
    return (int)(estimate & 1023);
}

CVIS_INLINE void stereo_estimate_pixel(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    const StereoWinner winner = job->winners[index];
    const int column = cvis_clamp(stereo_right_column(job, x, winner), 0, job->width - 1);
    const int8_t *left = job->slopes[STEREO_LEFT] + index;
    const int8_t *right = job->slopes[STEREO_RIGHT] + stereo_index(job, column, y);
    const int agreement = stereo_agreement(*left, *right);
    const int gradient = left[1] - left[-1] + right[1] - right[-1]; /* four times it */
    const int step = gradient ? 4 * CVIS_DISPARITY_SCALE * (*right - *left) / gradient : 0;
    const int weight = winner.cost > STEREO_MOST_COST_FOR_SLOPES
                           ? 0
                           : cvis_min(gradient * gradient / 16, STEREO_MOST_SLOPE_WEIGHT);
    const int sum = weight * (cvis_clamp(step, -CVIS_DISPARITY_SCALE, CVIS_DISPARITY_SCALE) +
                              STEREO_OFFSET_BIAS) +
                    STEREO_FIT_WEIGHT * (winner.offset + STEREO_OFFSET_BIAS);
    const int total = weight + STEREO_FIT_WEIGHT;
    const uint32_t estimate =
        stereo_estimate(winner.disparity + 2, total, cvis_divide_rounded(sum, total));
    const bool trusted = stereo_verdict(job, x, y, winner) == STEREO_TRUSTED;
    job->estimates[0][index] = trusted ? estimate : 0;
    const bool vouches = trusted && !stereo_has_twin(job, x, y, winner.disparity);
    job->agreement[0][index] = (int16_t)(vouches ? agreement : 0);
}

/* The weighted mean of a valid estimate and those within one disparity of it along an axis. */
CVIS_INLINE uint32_t stereo_pool(const uint32_t *centre, int step)
{
    const int whole = stereo_estimate_whole(*centre);
    int sum = 0;
    int total = 0;
    CVIS_UNROLL
    for (int offset = -STEREO_POOL_RADIUS; offset <= STEREO_POOL_RADIUS; offset++) {
        const uint32_t other = centre[(ptrdiff_t)offset * step];
        const int apart = stereo_estimate_whole(other) - whole;
        const int weight = cvis_abs(apart) <= 1 ? stereo_estimate_weight(other) : 0;
        sum += weight * (apart * CVIS_DISPARITY_SCALE + stereo_estimate_offset(other));
        total += weight;
    }
    const int offset =
        cvis_clamp(cvis_divide_rounded(sum, total), STEREO_OFFSET_BIAS - CVIS_DISPARITY_SCALE,
                   STEREO_OFFSET_BIAS + CVIS_DISPARITY_SCALE);
    return stereo_estimate(whole, total >> 3, offset);
}

CVIS_INLINE void stereo_pool_across(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    const int16_t agreement = stereo_row_agreement(job, index);
    const uint32_t *estimate = job->estimates[0] + index;
    job->estimates[1][index] = *estimate ? stereo_pool(estimate, 1) : 0;
    job->agreement[1][index] = agreement;
}

CVIS_INLINE void stereo_pool_down(const StereoJob *job, int x, int y)
{
    const uint32_t *estimate = job->estimates[1] + stereo_index(job, x, y);
    int disparity = 0;
    if (*estimate) {
        const uint32_t pooled = stereo_pool(estimate, job->pitch);
        const int offset = cvis_clamp(stereo_estimate_offset(pooled) - STEREO_OFFSET_BIAS,
                                      -CVIS_DISPARITY_SCALE / 2, CVIS_DISPARITY_SCALE / 2);
        disparity = cvis_max((stereo_estimate_whole(pooled) - 2) * CVIS_DISPARITY_SCALE +
                                 offset * job->params.subpixel,
                             1);
    }
    job->filtered[stereo_index(job, x, y)] = (uint16_t)disparity;
}
