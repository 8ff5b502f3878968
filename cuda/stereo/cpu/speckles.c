#include "stereo/speckles.h"

#include "stereo/blanks.h"
#include "stereo/stages.h"

static uint32_t find_root(uint32_t *labels, uint32_t index)
{
    while (labels[index] != index)
        index = labels[index] = labels[labels[index]];
    return index;
}

static void join(const StereoJob *job, int index, int neighbour)
{
    if (!stereo_linked(job->filtered[index], job->filtered[neighbour]))
        return;
    const int first = (int)find_root(job->labels, index);
    const int second = (int)find_root(job->labels, neighbour);
    if (first == second)
        return;
    const int root = cvis_min(first, second);
    const int child = cvis_max(first, second);
    job->labels[child] = root;
    job->region_sizes[root] += job->region_sizes[child];
}

CVIS_VECTORIZED static void start_regions(StereoJob job, int y)
{
    const int first = stereo_index(&job, 0, y);
#pragma omp simd
    for (int index = first; index < first + job.width; index++)
        job.filtered[index] = (uint16_t)stereo_median(&job, index);
    for (int index = first; index < first + job.width; index++) {
        job.labels[index] = index;
        job.region_sizes[index] = 1;
        if (stereo_is_blank(&job, index - first, y))
            job.filtered[index] = 0;
    }
}

CvisStatus stereo_despeckle_cpu(const StereoJob *job, CvisStream stream)
{
#pragma omp parallel for
    for (int y = 0; y < job->height; y++)
        start_regions(*job, y);

    for (int y = 0; y < job->height; y++) {
        for (int x = 0, index = stereo_index(job, 0, y); x < job->width; x++, index++) {
            join(job, index, index - 1);
            join(job, index, index - job->pitch);
        }
    }
    for (int y = 0; y < job->height; y++)
        for (int x = 0, index = stereo_index(job, 0, y); x < job->width; x++, index++)
            if (!stereo_keeps(job, job->region_sizes[find_root(job->labels, index)]))
                job->filtered[index] = 0;
    return CVIS_OK;
}
