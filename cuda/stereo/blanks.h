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

CVIS_INLINE int16_t stereo_row_agreement(const StereoJob *job, int index)
{
    int sum = 0;
    CVIS_UNROLL
    for (int offset = -STEREO_EVIDENCE_RADIUS; offset <= STEREO_EVIDENCE_RADIUS; offset++)
        sum += job->agreement[0][index + offset];
    return (int16_t)sum;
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
    return stereo_linked(*disparity, disparity[-1]) |
           stereo_linked(*disparity, disparity[-job->pitch]) << 1 |
           stereo_is_evidence(job, index) << 2;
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

#define STEREO_WORDS_AT_ONCE 16

/* Finds the pixels of a line that have evidence before them, and then keeps those that have it
 * after them too. The loads of several words go out together, and only `reached` waits for the word
 * before. */
CVIS_INLINE void stereo_enclose_from(const StereoJob *job, StereoAxis axis, int line, bool start)
{
    const int words = stereo_run_words(job, axis);
    bool reached = false;
    for (int done = 0; done < words; done += STEREO_WORDS_AT_ONCE) {
        int indices[STEREO_WORDS_AT_ONCE];
        StereoRun runs[STEREO_WORDS_AT_ONCE];
        uint32_t kept[STEREO_WORDS_AT_ONCE];
        CVIS_UNROLL
        for (int word = 0; word < STEREO_WORDS_AT_ONCE; word++) {
            const int order = cvis_min(done + word, words - 1);
            indices[word] =
                (start ? order : words - 1 - order) * stereo_line_count(job, axis) + line;
            runs[word] = job->runs[axis][indices[word]];
            kept[word] = start ? UINT32_MAX : job->enclosed[axis][indices[word]];
        }
        CVIS_UNROLL
        for (int word = 0; word < STEREO_WORDS_AT_ONCE; word++) {
            const uint32_t links = runs[word].links;
            const uint32_t open = start ? links : links >> 1;
            const uint32_t entered = stereo_spread(start ? links & 1 : 1U << 31, open, start);
            const uint32_t bits =
                stereo_spread(runs[word].evidence, open, start) | (reached ? entered : 0);
            reached = start ? bits >> 31 : bits & links & 1;
            if (done + word < words)
                job->enclosed[axis][indices[word]] = kept[word] & bits;
        }
    }
}

/* Is run as a pixel stage whose two rows are the axes. */
CVIS_INLINE void stereo_enclose(const StereoJob *job, int line, int axis)
{
    if (line >= stereo_line_count(job, (StereoAxis)axis))
        return;
    stereo_enclose_from(job, (StereoAxis)axis, line, true);
    stereo_enclose_from(job, (StereoAxis)axis, line, false);
}

CVIS_INLINE bool stereo_is_blank(const StereoJob *job, int x, int y)
{
    const uint32_t in_row =
        job->enclosed[STEREO_ROWS][stereo_run_index(job, STEREO_ROWS, y, x)] >> x % 32;
    const uint32_t in_column =
        job->enclosed[STEREO_COLUMNS][stereo_run_index(job, STEREO_COLUMNS, x, y)] >> y % 32;
    return !((in_row | in_column) & 1);
}
