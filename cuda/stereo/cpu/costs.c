#include "stereo/cost.h"
#include "stereo/cpu/average.h"
#include "stereo/cpu/workspace.h"
#include "stereo/stages.h"

CVIS_VECTORIZED static void compute_row(const StereoJob *job, int y)
{
    const CvisStereoParams params = job->params;
    const int depth = job->depth;
    const int width = job->width;
    /* Reversed, the matches of a left pixel are in the order of their disparities. */
    uint32_t *census = stereo_thread_workspace(job);
    uint32_t *levels = census + width + depth;
    for (int index = 0; index < width + depth; index++) {
        census[index] = job->right_census[stereo_right_index(job, width - 1 - index, y)];
        levels[index] = job->right_levels[stereo_right_index(job, width - 1 - index, y)];
    }

    uint32_t *wide_costs = levels + width + depth;
    uint8_t *restrict costs = stereo_line(job, STEREO_ROWS, y).costs;
    for (int x = 0, index = stereo_index(job, 0, y); x < width; x++, index++, costs += depth) {
        const StereoFeatures left = {job->census[index], job->levels[index]};
        const uint32_t mask = job->census_masks[index];
        const int first = width - 1 - x;
#pragma omp simd
        for (int d = 0; d < depth; d++)
            wide_costs[d] = stereo_cost(&params, left, mask,
                                        (StereoFeatures){census[first + d], levels[first + d]});
#pragma omp simd
        for (int d = 0; d < depth; d++)
            costs[d] = (uint8_t)wide_costs[d];
    }
}

static void finish_column(const StereoJob *job, int x)
{
    const StereoLine line = stereo_line(job, STEREO_COLUMNS, x);
    if (stereo_short_arm(&job->params))
        stereo_average_line(job, (StereoAveraging){.axis = STEREO_COLUMNS}, STEREO_SHORT_MEAN,
                            line);
    if (stereo_match_in_view(job, x, 0) && stereo_match_in_view(job, x, job->depth - 1))
        return;
    const uint8_t outside = (uint8_t)stereo_outside_cost(&job->params);
    for (ptrdiff_t y = 0; y < line.length; y++)
        for (int d = 0; d < job->depth; d++)
            if (!stereo_match_in_view(job, x, d))
                line.costs[y * line.cost_step + d] = outside;
}

CvisStatus stereo_costs_cpu(const StereoJob *job, CvisStream stream)
{
#pragma omp parallel for schedule(dynamic, 8) num_threads(job->threads)
    for (int y = 0; y < job->height; y++)
        compute_row(job, y);
#pragma omp parallel for schedule(dynamic, 8) num_threads(job->threads)
    for (int x = 0; x < job->width; x++)
        finish_column(job, x);
    return CVIS_OK;
}
