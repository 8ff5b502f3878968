/* The cross of like colour around each left pixel, and the mean of costs within it. */
#pragma once

#include "stereo/colour.h"
#include "stereo/job.h"

/* One pass with arms up to this keeps its sums in 16 bits, and counts all rows alike. */
#define STEREO_SHORT_ARM 15
#define STEREO_NEAR_LENGTH 2
#define STEREO_NEAR_THRESHOLD 8
#define STEREO_FAR_THRESHOLD 4
/* On a slope, a lopsided window's mean belongs to another disparity than its centre's. */
#define STEREO_ARM_IMBALANCE 2

CVIS_INLINE bool stereo_has_wide_support(const CvisStereoParams *params)
{
    return params->arm_length > STEREO_SHORT_ARM || params->aggregation_passes > 1;
}

CVIS_INLINE int stereo_arm(const uint32_t *colour, int step, int limit)
{
    const uint32_t centre = *colour;
    int length = 0;
    bool close = true;
    CVIS_UNROLL
    for (int index = 0; index < STEREO_NEAR_LENGTH; index++) {
        colour += step;
        close &= stereo_colours_close(centre, *colour, STEREO_NEAR_THRESHOLD);
        length += close;
    }
    /* Four loads at a time, which may end in the margin. */
    while (close && length < limit) {
        CVIS_UNROLL
        for (int index = 0; index < 4; index++) {
            colour += step;
            close &= stereo_colours_close(centre, *colour, STEREO_FAR_THRESHOLD);
            length += close;
        }
    }
    return cvis_min(length, limit);
}

CVIS_INLINE void stereo_find_axis(const StereoJob *job, StereoAxis axis, int x, int y)
{
    const bool across = axis == STEREO_ROWS;
    const int position = across ? x : y;
    const int room_after = (across ? job->width : job->height) - 1 - position;
    const int step = across ? 1 : job->pitch * job->params.row_step;
    const int longest =
        across ? job->params.arm_length : job->params.arm_length / job->params.row_step;
    const uint32_t *colour = job->colours + stereo_image_index(job, x, y);

    const int before = stereo_arm(colour, -step, cvis_min(longest, position));
    const int after = stereo_arm(
        colour, step, cvis_min(cvis_min(longest, room_after), before + STEREO_ARM_IMBALANCE));
    const StereoArms arms = {(uint8_t)cvis_min(before, after + STEREO_ARM_IMBALANCE),
                             (uint8_t)after};
    const int edge = stereo_colour_distance(*colour, colour[-step]);
    job->arms[axis][stereo_index(job, x, y)] = arms;
    job->edges[axis][stereo_index(job, x, y)] = (uint8_t)edge;
}

CVIS_INLINE void stereo_find_support(const StereoJob *job, int x, int y)
{
    stereo_find_axis(job, STEREO_ROWS, x, y);
    stereo_find_axis(job, STEREO_COLUMNS, x, y);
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
    bool from_features; /* the costs are not in the volume yet */
    bool wide;
    bool
        weighted; /* costs are means across the axis, and count by how many pixels they stand for */
} StereoAveraging;

CVIS_INLINE uint32_t stereo_weight(const StereoJob *job, StereoAveraging how, int index)
{
    return how.weighted ? stereo_span(job->arms[stereo_other_axis(how.axis)][index]) : 1;
}

CVIS_INLINE int stereo_mean_shift(bool wide)
{
    return wide ? 24 : 8;
}

/* The 8-bit reciprocal is up to 5 % off, but alike for all of a pixel's disparities. */
CVIS_INLINE uint32_t stereo_reciprocal(uint32_t count, bool wide)
{
    return ((1U << stereo_mean_shift(wide)) + count / 2) / count;
}

CVIS_INLINE uint32_t stereo_total_weight(const StereoJob *job, StereoAveraging how, int index)
{
    return how.weighted ? job->areas[how.axis][index]
                        : (uint32_t)stereo_span(job->arms[how.axis][index]);
}

CVIS_INLINE uint32_t stereo_mean(uint32_t sum, uint32_t reciprocal, bool wide)
{
    return (sum * reciprocal + (1U << (stereo_mean_shift(wide) - 1))) >> stereo_mean_shift(wide);
}
