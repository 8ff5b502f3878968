/* From the matched rows to every row of the caller's images. */
#pragma once

#include "stereo/check.h"
#include "stereo/colour.h"
#include "stereo/speckles.h"

/* The index of the matched pixel that stands for a pixel of the image: the more like in colour. */
CVIS_INLINE int stereo_nearest_match(const StereoJob *job, int x, int y)
{
    if (job->params.row_interval == 1)
        return stereo_index(job, x, y);
    const uint32_t *colour = job->colours[STEREO_LEFT] + stereo_index(job, x, y);
    const bool below = y % 2 && y + 1 < job->image_height &&
                       stereo_colour_distance(*colour, colour[job->pitch]) <
                           stereo_colour_distance(*colour, colour[-job->pitch]);
    return stereo_index(job, x, y / 2 + below);
}

CVIS_INLINE void stereo_write_disparity(const StereoJob *job, int x, int y)
{
    int disparity = job->disparities[stereo_nearest_match(job, x, y)];
    if (job->params.row_interval == 2 && y % 2) {
        const uint16_t *above = job->disparities + stereo_index(job, x, y / 2);
        if (stereo_linked(*above, above[job->pitch]))
            disparity = (*above + above[job->pitch]) / 2;
    }
    ((uint16_t *)cvis_row(job->output, y))[x] = (uint16_t)disparity;
}

CVIS_INLINE void stereo_write_confidence(const StereoJob *job, int x, int y)
{
    const int index = stereo_nearest_match(job, x, y);
    ((uint8_t *)cvis_row(job->output, y))[x] =
        (uint8_t)(job->measured[index] ? stereo_confidence_of(job->winners[index]) : 0);
}

/* A hole is most often background that the other eye cannot see. Either side may be invalid. */
CVIS_INLINE int stereo_hole_filling(int left, int right)
{
    return left && right ? cvis_min(left, right) : left + right;
}

/* A row with no valid pixel is a hole between two rows. Does every `step`th pixel from `first`. */
CVIS_INLINE void stereo_fill_empty_row(const StereoJob *job, int y, int first, int step)
{
    int above = y;
    int below = y;
    while (above >= 0 && !job->row_has_values[above])
        above--;
    while (below < job->image_height && !job->row_has_values[below])
        below++;
    for (int x = first; above != y && x < job->width; x += step)
        ((uint16_t *)cvis_row(job->output, y))[x] = (uint16_t)stereo_hole_filling(
            above >= 0 ? ((const uint16_t *)cvis_row(job->output, above))[x] : 0,
            below < job->image_height ? ((const uint16_t *)cvis_row(job->output, below))[x] : 0);
}
