/* A thread makes one element of the survey, and a warp picks each probe's match; counting bits
 * bounds that. Samples and probes go straight to pinned host memory. Converting is bound by the
 * latency of memory, so a thread reads a few rows before it writes any. */
#include "core/overlap.cuh"
#include "depth/stages.h"

namespace
{

constexpr int ROWS_A_THREAD = 4;
constexpr dim3 BLOCK(WARP, 8);

__global__ void convert(const __grid_constant__ ConvertJob job)
{
    const int2 at = thread_position();
    const int top = at.y * ROWS_A_THREAD;
    const int last = job.matches.height - 1;
    follow_previous_kernel();
    if (at.x >= job.matches.width)
        return;
    Match matches[ROWS_A_THREAD];
#pragma unroll
    for (int row = 0; row < ROWS_A_THREAD; row++)
        matches[row] = match_at(&job.matches, at.x, min(top + row, last));
#pragma unroll
    for (int row = 0; row < ROWS_A_THREAD; row++)
        if (top + row <= last)
            convert_match(&job, matches[row], at.x, top + row);
}

template <auto ELEMENT, typename Job>
__global__ void apply(const __grid_constant__ Job job, int width, int height)
{
    const int2 at = thread_position();
    follow_previous_kernel();
    if (at.x < width && at.y < height)
        ELEMENT(&job, at.x, at.y);
}

template <auto ELEMENT, typename Job>
CvisStatus everywhere(const Job *job, int width, int height, CvisStream stream)
{
    return launch_overlapped<apply<ELEMENT, Job>>({grid_covering(width, height, BLOCK), BLOCK},
                                                  stream, *job, width, height);
}

__device__ int warp_best_column(const SurveyJob &job, int probe, int shunned)
{
    int least = best_column(&job, probe, int(threadIdx.x), WARP, shunned);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        least = min(least, __shfl_xor_sync(ALL_LANES, least, distance));
    return least;
}

__global__ void pick_matches(const __grid_constant__ SurveyJob job)
{
    const int probe = int(blockIdx.x);
    wait_for_previous_kernel();
    const int best = warp_best_column(job, probe, -RIVAL_DISTANCE);
    const int rival = warp_best_column(job, probe, column_of(best));
    if (threadIdx.x == 0)
        record_probe(&job, probe, best, rival);
}

} // namespace

CvisStatus depth_convert_cuda(const ConvertJob *job, CvisStream stream)
{
    const dim3 grid =
        grid_covering(job->matches.width, cvis_div_up(job->matches.height, ROWS_A_THREAD), BLOCK);
    return launch_overlapped<convert>({grid, BLOCK}, stream, *job);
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
    return launch_overlapped<pick_matches>({dim3(probes), dim3(WARP)}, stream, *job);
}
