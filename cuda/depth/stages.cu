/* A thread makes one element, except that a warp picks each probe's match. Converting is bound by
 * memory, and the survey by counting bits. Samples and probes go straight to pinned host memory. */
#include "core/launch.cuh"
#include "depth/stages.h"

namespace
{

constexpr int WARP = 32;

template <auto ELEMENT, typename Job>
__global__ void apply(const __grid_constant__ Job job, int width, int height)
{
    const int2 at = thread_position();
    if (at.x < width && at.y < height)
        ELEMENT(&job, at.x, at.y);
}

template <auto ELEMENT, typename Job>
CvisStatus everywhere(const Job *job, int width, int height, CvisStream stream)
{
    const dim3 block(WARP, 8);
    return launch(apply<ELEMENT, Job>, {grid_covering(width, height, block), block}, stream, *job,
                  width, height);
}

__device__ int warp_best_column(const SurveyJob &job, int probe, int shunned)
{
    int least = best_column(&job, probe, int(threadIdx.x), WARP, shunned);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        least = min(least, __shfl_xor_sync(~0U, least, distance));
    return least;
}

__global__ void pick_matches(const __grid_constant__ SurveyJob job)
{
    const int probe = int(blockIdx.x);
    const int best = warp_best_column(job, probe, -RIVAL_DISTANCE);
    const int rival = warp_best_column(job, probe, column_of(best));
    if (threadIdx.x == 0)
        record_probe(&job, probe, best, rival);
}

} // namespace

CvisStatus depth_convert_cuda(const ConvertJob *job, CvisStream stream)
{
    return everywhere<convert_pixel>(job, job->matches.width, job->matches.height, stream);
}

CvisStatus depth_sample_cuda(const SampleJob *job, CvisStream stream)
{
    return everywhere<take_sample>(job, SAMPLE_COLUMNS, SAMPLE_ROWS, stream);
}

CvisStatus depth_survey_cuda(const SurveyJob *job, CvisStream stream)
{
    const SurveyShape &shape = job->shape;
    const int probes = count_probes(&shape);
    CVIS_TRY(everywhere<shrink>(job, shape.width, 2 * shape.height, stream));
    CVIS_TRY(everywhere<take_sign>(job, shape.width, 2 * shape.height, stream));
    CVIS_TRY(everywhere<pack_block>(job, shape.width, 2 * shape.height, stream));
    CVIS_TRY(everywhere<search_column>(job, shape.width, probes, stream));
    return launch(pick_matches, {dim3(probes), dim3(WARP)}, stream, *job);
}
