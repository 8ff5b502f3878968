#include <string.h>

#include "stereo/cost.h"
#include "stereo/cpu/workspace.h"
#include "stereo/stages.h"

CVIS_VECTORIZED static void compute_costs(const StereoJob *job, int y)
{
    const int depth = job->depth;
    const int width = job->width;
    /* Reversed and split, the matches of a left pixel are two plain arrays. */
    uint32_t *census = stereo_thread_workspace(job);
    uint32_t *levels = census + width + depth;
    const StereoFeatures *right = job->right_features + (ptrdiff_t)y * job->right_pitch;
    for (int index = 0; index < width + depth; index++) {
        census[index] = right[width - 1 - index].census;
        levels[index] = right[width - 1 - index].levels;
    }

    uint32_t *wide_costs = levels + width + depth;
    uint8_t *restrict costs = stereo_line(job, STEREO_ROWS, y).costs;
    for (int x = 0; x < width; x++, costs += depth) {
        const StereoFeatures left = job->left_features[stereo_index(job, x, y)];
        const int first = width - 1 - x;
#pragma omp simd
        for (int d = 0; d < depth; d++)
            wide_costs[d] =
                stereo_cost(left, (StereoFeatures){census[first + d], levels[first + d]});
        for (int d = 0; d < depth; d++)
            costs[d] = (uint8_t)wide_costs[d];
    }
}

CVIS_VECTORIZED static void average_line(const StereoJob *job, StereoAveraging how, StereoLine line)
{
    const ptrdiff_t depth = job->depth;
    uint32_t *sums = stereo_thread_workspace(job); /* of the pixels before each position */
    memset(sums, 0, depth * sizeof *sums);
    for (int position = 0; position < line.length; position++) {
        const uint8_t *costs = line.costs + (ptrdiff_t)position * line.cost_step;
        const uint32_t weight = stereo_weight(job, how, line.first + position * line.step);
        uint32_t *sum = sums + position * depth;
#pragma omp simd simdlen(16)
        for (int d = 0; d < depth; d++)
            sum[depth + d] = sum[d] + weight * costs[d];
    }

    for (int position = 0; position < line.length; position++) {
        const int index = line.first + position * line.step;
        const StereoArms arms = job->arms[how.axis][index];
        const uint32_t reciprocal =
            stereo_reciprocal(stereo_total_weight(job, how, index), how.wide);
        const uint32_t *low = sums + (position - arms.before) * depth;
        const uint32_t *high = sums + (position + arms.after + 1) * depth;
        uint8_t *costs = line.costs + (ptrdiff_t)position * line.cost_step;
#pragma omp simd simdlen(16)
        for (int d = 0; d < depth; d++)
            costs[d] = (uint8_t)stereo_mean(high[d] - low[d], reciprocal, how.wide);
    }
}

CvisStatus stereo_average_cpu(const StereoJob *job, StereoAveraging how, CvisStream stream)
{
#pragma omp parallel for schedule(dynamic, 8) num_threads(job->threads)
    for (int index = 0; index < stereo_line_count(job, how.axis); index++) {
        if (how.from_features)
            compute_costs(job, index);
        average_line(job, how, stereo_line(job, how.axis, index));
    }
    return CVIS_OK;
}
