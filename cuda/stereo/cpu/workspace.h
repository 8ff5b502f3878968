/* Each thread copies the line that it works on into memory of its own. */
#pragma once

#include <omp.h>

#include "stereo/job.h"

/* Four bytes for each cost of the longest line, and of a few pixels more. */
static inline size_t stereo_thread_bytes(const StereoJob *job)
{
    return sizeof(uint32_t) * (cvis_max(job->width, job->height) + 4) *
           (job->depth + STEREO_DEPTH_MULTIPLE);
}

/* The processor does not foresee the stride of a column. */
CVIS_INLINE void stereo_prefetch(const StereoJob *job, StereoLine line, int position)
{
    const uint8_t *ahead =
        line.costs + (ptrdiff_t)cvis_min(position + 16, line.length - 1) * line.cost_step;
    for (int byte = 0; byte < job->depth; byte += 64)
        __builtin_prefetch(ahead + byte);
}

static inline void *stereo_thread_workspace(const StereoJob *job)
{
    return (char *)job->workspace + omp_get_thread_num() * stereo_thread_bytes(job);
}
