/* The median, and which regions of like disparity are kept. */
#pragma once

#include "stereo/job.h"

#define STEREO_LINK (2 * CVIS_DISPARITY_SCALE)

CVIS_INLINE int stereo_median_of_three(int a, int b, int c)
{
    return cvis_max(cvis_min(a, b), cvis_min(cvis_max(a, b), c));
}

/* Invalid pixels stay so, and count as the centre in the median of a neighbour. */
CVIS_INLINE int stereo_median(const StereoJob *job, int index)
{
    const uint16_t *centre = job->disparities + index;
    int highest_low = 0;
    int lowest_high = UINT16_MAX;
    int middles[3];
    CVIS_UNROLL
    for (int row = 0; row < 3; row++) {
        const uint16_t *three = centre + (ptrdiff_t)(row - 1) * job->pitch;
        const int a = three[-1] ? three[-1] : *centre;
        const int b = three[0] ? three[0] : *centre;
        const int c = three[1] ? three[1] : *centre;
        highest_low = cvis_max(highest_low, cvis_min(cvis_min(a, b), c));
        lowest_high = cvis_min(lowest_high, cvis_max(cvis_max(a, b), c));
        middles[row] = stereo_median_of_three(a, b, c);
    }
    const int middle = stereo_median_of_three(middles[0], middles[1], middles[2]);
    return *centre ? stereo_median_of_three(highest_low, middle, lowest_high) : 0;
}

CVIS_INLINE bool stereo_linked(int a, int b)
{
    return a && b && cvis_abs(a - b) <= STEREO_LINK;
}

CVIS_INLINE bool stereo_keeps(const StereoJob *job, uint32_t region_size)
{
    return region_size * job->params.row_interval >= (uint32_t)job->params.speckle_size;
}
