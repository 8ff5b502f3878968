/* Paths make smooth surfaces out of mere noise, and carry an object's disparity far into the sky.
 * So a pixel needs evidence: around it, the two eyes' slopes must agree more than chance has them.
 * A blank pixel is kept only between evidence on one surface, along its row or its column. */
#pragma once

#include "stereo/speckles.h"

#define STEREO_EVIDENCE_RADIUS 6
#define STEREO_LEAST_EVIDENCE 45

/* Capped, so that one strong edge does not vouch for all around it. Paths favour chance agreement,
 * so a disagreement counts three times. */
CVIS_INLINE int stereo_agreement(int left_slope, int right_slope)
{
    const int strength = cvis_min(cvis_min(cvis_abs(left_slope), cvis_abs(right_slope)), 8);
    return (left_slope ^ right_slope) < 0 ? -3 * strength : strength;
}

CVIS_INLINE void stereo_sum_agreement(const StereoJob *job, int index)
{
    int sum = 0;
    CVIS_UNROLL
    for (int offset = -STEREO_EVIDENCE_RADIUS; offset <= STEREO_EVIDENCE_RADIUS; offset++)
        sum += job->agreement[0][index + offset];
    job->agreement[1][index] = (int16_t)sum;
}

/* Slopes span three rows, so every other row of the image is enough. */
CVIS_INLINE bool stereo_is_evidence(const StereoJob *job, int index)
{
    const int step = job->params.row_interval == 1 ? 2 * job->pitch : job->pitch;
    int sum = 0;
    CVIS_UNROLL
    for (int row = -STEREO_EVIDENCE_RADIUS / 2; row <= STEREO_EVIDENCE_RADIUS / 2; row++)
        sum += job->agreement[1][index + row * step];
    return sum > STEREO_LEAST_EVIDENCE;
}

CVIS_INLINE int stereo_run_words(const StereoJob *job, StereoAxis axis)
{
    return cvis_div_up(stereo_line_length(job, axis), 32);
}

CVIS_INLINE int stereo_run_index(const StereoJob *job, StereoAxis axis, int line, int position)
{
    return position / 32 * stereo_line_count(job, axis) + line;
}

/* Bit 0: linked to the left; 1: linked upwards; 2: evidence. */
CVIS_INLINE uint32_t stereo_run_bits(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    const uint16_t *disparity = job->disparities + index;
    return stereo_linked(*disparity, disparity[-1]) | stereo_linked(*disparity, disparity[-job->pitch]) << 1 | stereo_is_evidence(job, index) << 2;
}

/* Spreads `seeds` to higher or to lower bits. A bit of `open` can be reached from its neighbour. */
CVIS_INLINE uint32_t stereo_spread(uint32_t seeds, uint32_t open, bool higher)
{
    CVIS_UNROLL
    for (int distance = 1; distance < 32; distance *= 2) {
        seeds |= open & (higher ? seeds << distance : seeds >> distance);
        open &= higher ? open << distance : open >> distance;
    }
    return seeds;
}

/* Does one line. It is run as a pixel stage whose two rows are the axes. */
CVIS_INLINE void stereo_enclose(const StereoJob *job, int line, int axis)
{
    const int lines = stereo_line_count(job, (StereoAxis)axis);
    const int end = line < lines ? stereo_run_words(job, (StereoAxis)axis) * lines : 0;
    const StereoRun *__restrict runs = job->runs[axis] + line;
    uint32_t *__restrict enclosed = job->enclosed[axis] + line;

    uint32_t carry = 0;
    CVIS_UNROLL_BY_8
    for (int word = 0; word < end; word += lines) {
        const uint32_t after_evidence = stereo_spread(runs[word].evidence | (carry & runs[word].links), runs[word].links, true);
        enclosed[word] = after_evidence;
        carry = after_evidence >> 31;
    }
    carry = 0;
    CVIS_UNROLL_BY_8
    for (int word = end - lines; word >= 0; word -= lines) {
        const uint32_t before_evidence = stereo_spread(runs[word].evidence | carry, runs[word].links >> 1, false);
        enclosed[word] &= before_evidence;
        carry = (before_evidence & runs[word].links) << 31;
    }
}

CVIS_INLINE bool stereo_is_blank(const StereoJob *job, int x, int y)
{
    const uint32_t in_row = job->enclosed[STEREO_ROWS][stereo_run_index(job, STEREO_ROWS, y, x)] >> x % 32;
    const uint32_t in_column = job->enclosed[STEREO_COLUMNS][stereo_run_index(job, STEREO_COLUMNS, x, y)] >> y % 32;
    return !((in_row | in_column) & 1);
}
