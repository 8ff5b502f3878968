/* The cross of like colour around each left pixel, and the mean of costs within it. */
#pragma once

#include "stereo/colour.h"
#include "stereo/repeats.h"

/* Colours may be further apart near the centre. Where that lets two neighbours differ by more, the
 * arm ends there too. */
CVIS_INLINE int stereo_arm(const CvisStereoParams *params, const uint32_t *colour, int step,
                           int limit)
{
    const uint32_t centre = *colour;
    uint32_t previous = centre;
    int length = 0;
    for (; length < cvis_min(params->arm_near_length, limit); length++, previous = *colour) {
        colour += step;
        if (!stereo_colours_close(centre, *colour, params->arm_near_threshold) ||
            !stereo_colours_close(previous, *colour, params->arm_near_threshold))
            return length;
    }
    /* Four loads at a time, which may end in the margin. */
    for (bool close = true; close && length < limit;) {
        CVIS_UNROLL
        for (int index = 0; index < 4; index++) {
            colour += step;
            close &= stereo_colours_close(centre, *colour, params->arm_far_threshold);
            length += close;
        }
    }
    return cvis_min(length, limit);
}

/* With no aggregation passes, costs are only averaged along the columns, as they are computed. */
#define STEREO_SHORT_ARM 15

CVIS_INLINE int stereo_longest_arm(const CvisStereoParams *params, StereoAxis axis)
{
    const int longest = params->arm_length / (axis == STEREO_ROWS ? 1 : params->row_interval);
    return params->aggregation_passes ? longest : cvis_min(longest, STEREO_SHORT_ARM);
}

CVIS_INLINE int stereo_short_arm(const CvisStereoParams *params)
{
    return params->aggregation_passes ? 0 : stereo_longest_arm(params, STEREO_COLUMNS);
}

CVIS_INLINE void stereo_find_axis(const StereoJob *job, StereoAxis axis, int x, int y)
{
    const CvisStereoParams *params = &job->params;
    const int step = axis == STEREO_ROWS ? 1 : job->pitch * params->row_interval;
    const uint32_t *colour = job->colours[STEREO_LEFT] + stereo_image_index(job, x, y);
    const int edge = cvis_min(stereo_colour_distance(*colour, colour[-step]), STEREO_NO_EDGE - 1);
    job->edges[axis][stereo_index(job, x, y)] =
        (uint8_t)(stereo_repeat_at(job, x, y).period ? STEREO_NO_EDGE : edge);
    if (!job->arms[axis])
        return;

    /* On a slope, a lopsided window's mean belongs to another disparity than its centre's. */
    const int position = axis == STEREO_ROWS ? x : y;
    const int longest = stereo_longest_arm(params, axis);
    const int room_after = cvis_min(longest, stereo_line_length(job, axis) - 1 - position);
    const int before = stereo_arm(params, colour, -step, cvis_min(longest, position));
    const int after =
        stereo_arm(params, colour, step, cvis_min(room_after, before + params->arm_imbalance));
    const StereoArms arms = {(uint8_t)cvis_min(before, after + params->arm_imbalance),
                             (uint8_t)after};
    job->arms[axis][stereo_index(job, x, y)] = arms;
}

CVIS_INLINE int stereo_span(StereoArms arms)
{
    return arms.before + 1 + arms.after;
}

CVIS_INLINE void stereo_find_areas(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    CVIS_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const int step = axis == STEREO_ROWS ? 1 : job->pitch;
        const StereoArms arms = job->arms[axis][index];
        uint32_t area = 0;
        for (int offset = -arms.before; offset <= arms.after; offset++)
            area += stereo_span(job->arms[1 - axis][index + offset * step]);
        job->areas[axis][index] = area;
    }
}

/* Half of an aggregation pass: each cost becomes the mean along its pixel's arms on one axis. */
typedef struct {
    StereoAxis axis;
    bool second; /* costs are means across the axis, and count by the pixels that they stand for */
} StereoAveraging;

CVIS_INLINE uint32_t stereo_weight(const StereoJob *job, StereoAveraging how, int index)
{
    return how.second ? stereo_span(job->arms[stereo_other_axis(how.axis)][index]) : 1;
}

CVIS_INLINE uint32_t stereo_total_weight(const StereoJob *job, StereoAveraging how, int index)
{
    return how.second ? job->areas[how.axis][index]
                      : (uint32_t)stereo_span(job->arms[how.axis][index]);
}

/* A mean is a sum times a reciprocal with this many fractional bits. The short one fits two sums in
 * a word; it is up to 5 % off, but alike for all of a pixel's disparities. */
#define STEREO_SHORT_MEAN 8
#define STEREO_EXACT_MEAN 24

CVIS_INLINE uint32_t stereo_reciprocal(uint32_t count, int bits)
{
    return cvis_divide_rounded(1U << bits, count);
}

CVIS_INLINE uint32_t stereo_mean(uint32_t sum, uint32_t reciprocal, int bits)
{
    return (sum * reciprocal + (1U << (bits - 1))) >> bits;
}
