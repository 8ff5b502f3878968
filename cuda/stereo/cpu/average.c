#include <string.h>

#include "stereo/cpu/average.h"
#include "stereo/cpu/workspace.h"
#include "stereo/stages.h"

/* Static, as GCC exports the clones of any other function. */
CVIS_VECTORIZED static void average_line(const StereoJob *job, StereoAveraging how, int mean_bits,
                                         StereoLine line)
{
    const ptrdiff_t depth = job->depth;
    uint32_t *sums = stereo_thread_workspace(job); /* of the pixels before each position */
    memset(sums, 0, depth * sizeof *sums);
    for (int position = 0; position < line.length; position++) {
        const uint8_t *costs = line.costs + (ptrdiff_t)position * line.cost_step;
        stereo_prefetch(job, line, position);
        const uint32_t weight = stereo_weight(job, how, line.first + position * line.step);
        uint32_t *sum = sums + position * depth;
#pragma omp simd
        for (int d = 0; d < depth; d++)
            sum[depth + d] = sum[d] + weight * costs[d];
    }

    for (int position = 0; position < line.length; position++) {
        const int index = line.first + position * line.step;
        stereo_prefetch(job, line, position);
        const StereoArms arms = job->arms[how.axis][index];
        const uint32_t reciprocal =
            stereo_reciprocal(stereo_total_weight(job, how, index), mean_bits);
        const uint32_t *low = sums + (position - arms.before) * depth;
        const uint32_t *high = sums + (position + arms.after + 1) * depth;
        uint8_t *costs = line.costs + (ptrdiff_t)position * line.cost_step;
#pragma omp simd
        for (int d = 0; d < depth; d++)
            costs[d] = (uint8_t)stereo_mean(high[d] - low[d], reciprocal, mean_bits);
    }
}

void stereo_average_line(const StereoJob *job, StereoAveraging how, int mean_bits, StereoLine line)
{
    average_line(job, how, mean_bits, line);
}

CvisStatus stereo_average_cpu(const StereoJob *job, StereoAveraging how, CvisStream stream)
{
#pragma omp parallel for schedule(dynamic, 8) num_threads(job->threads)
    for (int index = 0; index < stereo_line_count(job, how.axis); index++)
        stereo_average_line(job, how, STEREO_EXACT_MEAN, stereo_line(job, how.axis, index));
    return CVIS_OK;
}
