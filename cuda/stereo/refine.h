/* The optional filters on the disparity. Each reads job->disparities and writes job->filtered. */
#pragma once

#include "stereo/check.h"
#include "stereo/cost.h"
#include "stereo/speckles.h"
#include "stereo/support.h"

#define STEREO_LEAST_VOTES 6
#define STEREO_MAJORITY_PERCENT 80
/* A large region is sampled, at most this often along each axis. */
#define STEREO_VOTERS_A_SIDE 11

typedef struct {
    int leader, lead;
    int votes, in_favour, sum;
} StereoBallot;

/* The first count finds the only disparity that can have a majority (Boyer and Moore), and the
 * second whether it has. */
CVIS_INLINE void stereo_count_vote(StereoBallot *ballot, int vote, bool recount)
{
    if (!recount && ballot->lead == 0)
        ballot->leader = vote;
    const bool agrees = cvis_abs(vote - ballot->leader) <= CVIS_DISPARITY_SCALE;
    ballot->lead += agrees ? 1 : -1;
    ballot->votes += recount;
    ballot->in_favour += recount && agrees;
    ballot->sum += recount && agrees ? vote : 0;
}

CVIS_INLINE void stereo_poll_region(const StereoJob *job, int index, StereoBallot *ballot,
                                    bool recount)
{
    const StereoArms column = job->arms[STEREO_COLUMNS][index];
    for (int y = -column.before; y <= column.after;
         y += cvis_div_up(stereo_span(column), STEREO_VOTERS_A_SIDE)) {
        const int centre = index + y * job->pitch;
        const StereoArms row = job->arms[STEREO_ROWS][centre];
        for (int x = -row.before; x <= row.after;
             x += cvis_div_up(stereo_span(row), STEREO_VOTERS_A_SIDE))
            if (job->disparities[centre + x])
                stereo_count_vote(ballot, job->disparities[centre + x], recount);
    }
}

/* An invalid pixel takes the clear majority of its support region. */
CVIS_INLINE void stereo_vote(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    int disparity = job->disparities[index];
    if (!disparity && stereo_verdict(job, x, y, job->winners[index]) != STEREO_TRUSTED) {
        StereoBallot ballot = {0, 0, 0, 0, 0};
        stereo_poll_region(job, index, &ballot, false);
        stereo_poll_region(job, index, &ballot, true);
        if (ballot.votes >= STEREO_LEAST_VOTES &&
            100 * ballot.in_favour > STEREO_MAJORITY_PERCENT * ballot.votes)
            disparity = ballot.sum / ballot.in_favour;
    }
    job->filtered[index] = (uint16_t)disparity;
}

CVIS_INLINE int stereo_stored_cost(const StereoJob *job, int x, int y, int disparity)
{
    const int whole =
        cvis_min(cvis_divide_rounded(disparity, CVIS_DISPARITY_SCALE), job->params.disparities - 1);
    return stereo_line(job, STEREO_ROWS, y).costs[x * job->depth + whole];
}

CVIS_INLINE void stereo_adjust_edges(const StereoJob *job, int x, int y)
{
    const uint16_t *own = job->disparities + stereo_index(job, x, y);
    int best = *own;
    for (int side = -1; *own && side <= 1; side += 2)
        if (own[side] && !stereo_linked(*own, own[side]) &&
            stereo_stored_cost(job, x, y, own[side]) < stereo_stored_cost(job, x, y, best))
            best = own[side];
    job->filtered[stereo_index(job, x, y)] = (uint16_t)best;
}

#define STEREO_SMOOTHING_THRESHOLD 10
#define STEREO_SMOOTHING_LINK (CVIS_DISPARITY_SCALE * 6 / 10)

/* Paths turn a bare slanted surface into stairs. A line is fitted to the disparities, as far as the
 * colour and the surface go on. */
CVIS_INLINE int stereo_smoothed(const StereoJob *job, StereoAxis axis, int x, int y)
{
    const bool across = axis == STEREO_ROWS;
    const int interval = across ? 1 : job->params.row_interval;
    const int position = across ? x : y;
    const ptrdiff_t step = across ? 1 : job->pitch;
    const uint16_t *own = job->disparities + stereo_index(job, x, y);
    const uint32_t *colour = job->colours[STEREO_LEFT] + stereo_image_index(job, x, y);
    int count = 1;
    int offsets = 0;
    int squares = 0;
    int rises = 0;
    int products = 0;
    for (int side = -1; side <= 1; side += 2) {
        const int room = side < 0 ? position : stereo_line_length(job, axis) - 1 - position;
        const int reach = cvis_min(room, job->params.smoothing_length / interval);
        int previous = *own;
        for (int offset = side; offset * side <= reach; offset += side) {
            const int other = own[offset * step];
            if (!stereo_colours_close(*colour, colour[offset * step * interval],
                                      STEREO_SMOOTHING_THRESHOLD) ||
                (other && cvis_abs(other - previous) > STEREO_SMOOTHING_LINK))
                break;
            if (!other)
                continue;
            previous = other;
            count++;
            offsets += offset;
            squares += offset * offset;
            rises += other - *own;
            products += offset * (other - *own);
        }
    }
    const int64_t damped = squares + 4 * count;
    const int64_t change = (rises * damped - (int64_t)offsets * products) /
                           (count * damped - (int64_t)offsets * offsets);
    return cvis_clamp(*own + (int)change, 1,
                      cvis_max((job->params.disparities - 1) * CVIS_DISPARITY_SCALE, *own));
}

CVIS_INLINE void stereo_smooth_across(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    job->filtered[index] =
        (uint16_t)(job->disparities[index] ? stereo_smoothed(job, STEREO_ROWS, x, y) : 0);
}

CVIS_INLINE void stereo_smooth_down(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    job->filtered[index] =
        (uint16_t)(job->disparities[index] ? stereo_smoothed(job, STEREO_COLUMNS, x, y) : 0);
}

/* Looks for valid pixels in 16 directions. An occluded pixel takes the farthest but one, since it
 * is background and the farthest may be a stray; any other takes the nearest in colour and place.
 */
CVIS_INLINE int stereo_guess(const StereoJob *job, int x, int y, bool occluded)
{
    const uint32_t colour = job->colours[STEREO_LEFT][stereo_image_index(job, x, y)];
    int least[2] = {INT32_MAX, INT32_MAX};
    for (int direction = 0; direction < STEREO_NEIGHBOURS; direction++) {
        const int across = direction % 5 - 2;
        const int down = direction / 5 - 2;
        const bool on_rim = cvis_max(cvis_abs(across), cvis_abs(down)) == 2;
        for (int distance = 1; on_rim && distance <= job->params.fill_reach;
             distance += 1 + distance / 8) {
            const int column = x + across * distance / 2;
            const int row = y + down * distance / 2;
            if (!stereo_in_view(job, column) || row < 0 || row >= job->height)
                break;
            const int disparity = job->disparities[stereo_index(job, column, row)];
            if (!disparity)
                continue;
            const uint32_t other = job->colours[STEREO_LEFT][stereo_image_index(job, column, row)];
            const int rank = (occluded ? 0 : 4 * stereo_colour_distance(colour, other) + distance)
                                 << 16 |
                             disparity;
            least[1] = cvis_min(least[1], cvis_max(least[0], rank));
            least[0] = cvis_min(least[0], rank);
            break;
        }
    }
    return least[occluded] == INT32_MAX ? 0 : least[occluded] & UINT16_MAX;
}

/* What it leaves invalid is filled along the row. */
CVIS_INLINE void stereo_interpolate(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    const StereoVerdict verdict = stereo_verdict(job, x, y, job->winners[index]);
    const bool keep = job->disparities[index] || verdict == STEREO_OUT_OF_VIEW;
    job->filtered[index] = (uint16_t)(keep ? job->disparities[index]
                                           : stereo_guess(job, x, y, verdict == STEREO_OCCLUDED));
}
