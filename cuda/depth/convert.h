/* From the matcher's result to what users get, one pixel at a time. */
#pragma once

#include <cudavision/depth.h>
#include <math.h>

#include "core/image.h"

#define TEMPORAL_FRAMES 8
#define TEMPORAL_JUMP (CVIS_DISPARITY_SCALE * 3 / 4) /* a change as large as this is motion */
#define HISTORY_FRACTION_BITS 8
#define HISTORY_COUNT_BITS 8

/* The matcher's images are turned so that the right camera stands on the right. A plane with no
 * data takes no part. */
typedef struct {
    int width, height; /* of the left view */
    CvisBaselineDirection direction;
    CvisPlane disparity, confidence;
    CvisPlane left_seen, right_seen;
    int min_disparity;
    int lowest, highest; /* the stored disparities that are kept */
    int min_confidence;
} Matches;

typedef struct {
    Matches matches;
    CvisPlane history; /* 32 bits a pixel: the mean, and of how many frames */
    bool has_history;
    CvisPlane disparity, depth, points, confidence;

    /* A distance is its numerator / (stored disparity + offset). */
    float offset, depth_numerator, metres_numerator;
    float cx, cy, inverse_fx, inverse_fy;
} ConvertJob;

typedef struct {
    int disparity, confidence;
} Match;

CVIS_INLINE bool is_vertical(CvisBaselineDirection direction)
{
    return direction == CVIS_BASELINE_DOWN || direction == CVIS_BASELINE_UP;
}

CVIS_INLINE bool is_mirrored(CvisBaselineDirection direction)
{
    return direction == CVIS_BASELINE_LEFT || direction == CVIS_BASELINE_UP;
}

CVIS_INLINE int byte_at(CvisPlane plane, int x, int y)
{
    return ((const uint8_t *)cvis_row(plane, y))[x];
}

CVIS_INLINE Match match_at(const Matches *matches, int x, int y)
{
    const bool vertical = is_vertical(matches->direction);
    const int length = vertical ? matches->height : matches->width;
    const int along = vertical ? y : x;
    const int u = is_mirrored(matches->direction) ? length - 1 - along : along;
    const int v = vertical ? x : y;

    const int disparity = ((const uint16_t *)cvis_row(matches->disparity, v))[u];
    const int confidence = matches->confidence.data ? byte_at(matches->confidence, u, v) : 0;
    bool valid = disparity >= matches->lowest && disparity <= matches->highest &&
                 confidence >= matches->min_confidence;
    if (matches->left_seen.data)
        valid &= byte_at(matches->left_seen, u, v) != 0;
    if (matches->right_seen.data) {
        const int partner = u - matches->min_disparity -
                            (disparity + CVIS_DISPARITY_SCALE / 2) / CVIS_DISPARITY_SCALE;
        const int inside = cvis_clamp(partner, 0, length - 1);
        valid &= byte_at(matches->right_seen, inside, v) != 0 && partner == inside;
    }
    const Match match = {valid ? disparity : 0, valid ? confidence : 0};
    return match;
}

/* A running mean whose weight for the new value rises with its distance from the mean, to all of it
 * at TEMPORAL_JUMP. So noise is averaged, and motion is followed. A hole stays a hole, and halves
 * what the past counts for. */
CVIS_INLINE int steady(int disparity, uint32_t *history, bool has_history)
{
    const uint32_t past = has_history ? *history : 0;
    const int mean = (int)(past >> HISTORY_COUNT_BITS);
    const int count = (int)(past % (1U << HISTORY_COUNT_BITS));
    if (disparity == 0) {
        *history = past - (count + 1) / 2;
        return 0;
    }
    const int whole = TEMPORAL_JUMP * TEMPORAL_JUMP;
    const int change = (disparity << HISTORY_FRACTION_BITS) - mean;
    const int distance = cvis_min(cvis_abs(change) >> HISTORY_FRACTION_BITS, TEMPORAL_JUMP);
    const int frames = distance == TEMPORAL_JUMP ? 1 : cvis_min(count + 1, TEMPORAL_FRAMES);
    const int weight = cvis_max(whole / frames, distance * distance);
    const int updated = mean + (frames == 1 ? change : change * weight / whole);
    *history = (uint32_t)updated << HISTORY_COUNT_BITS | frames;
    return (updated + (1 << (HISTORY_FRACTION_BITS - 1))) >> HISTORY_FRACTION_BITS;
}

CVIS_INLINE void convert_match(const ConvertJob *job, Match match, int x, int y)
{
    int disparity = match.disparity;
    if (job->history.data)
        disparity = steady(disparity, (uint32_t *)cvis_row(job->history, y) + x, job->has_history);
    if (job->disparity.data)
        ((uint16_t *)cvis_row(job->disparity, y))[x] = (uint16_t)disparity;
    if (job->confidence.data)
        ((uint8_t *)cvis_row(job->confidence, y))[x] = (uint8_t)match.confidence;

    const float parallax = (float)disparity + job->offset;
    const bool finite = disparity != 0 && parallax > 0;
    if (job->depth.data) {
        const float steps = finite ? job->depth_numerator / parallax + 0.5F : 0;
        ((uint16_t *)cvis_row(job->depth, y))[x] = steps < UINT16_MAX + 1 ? (uint16_t)steps : 0;
    }
    if (job->points.data) {
        const float z = finite ? job->metres_numerator / parallax : NAN;
        float *point = (float *)cvis_row(job->points, y) + (size_t)x * 3;
        point[0] = finite ? ((float)x - job->cx) * job->inverse_fx * z : NAN;
        point[1] = finite ? ((float)y - job->cy) * job->inverse_fy * z : NAN;
        point[2] = z;
    }
}
