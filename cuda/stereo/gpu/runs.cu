/* Packs links and evidence into bits along both axes. A block has 32 x 32 pixels, and each warp
 * eight of their rows: a row's word is a ballot, and a column's is a byte from each warp. */
#include "stereo/blanks.h"
#include "stereo/gpu/launch.cuh"

namespace
{

constexpr int WARP_ROWS = 8;

__global__ void runs_kernel(STEREO_JOB job)
{
    follow_previous_kernel();
    const int2 at = thread_position();
    const int top = at.y * WARP_ROWS;
    uint32_t bits[WARP_ROWS];
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++) {
        const uint32_t found =
            stereo_run_bits(&job, min(at.x, job.width - 1), min(top + row, job.height - 1));
        bits[row] = at.x < job.width && top + row < job.height ? found : 0;
    }

    StereoRun column = {};
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++) {
        const StereoRun run = {__ballot_sync(ALL_LANES, bits[row] & 1),
                               __ballot_sync(ALL_LANES, bits[row] & 4)};
        if (threadIdx.x == 0 && top + row < job.height)
            job.runs[STEREO_ROWS][stereo_run_index(&job, STEREO_ROWS, top + row, at.x)] = run;
        column.links |= (bits[row] >> 1 & 1) << row;
        column.evidence |= bits[row] >> 2 << row;
    }
    if (at.x >= job.width)
        return;
    StereoRun *target =
        &job.runs[STEREO_COLUMNS][stereo_run_index(&job, STEREO_COLUMNS, at.x, top)];
    reinterpret_cast<uint8_t *>(&target->links)[threadIdx.y] = uint8_t(column.links);
    reinterpret_cast<uint8_t *>(&target->evidence)[threadIdx.y] = uint8_t(column.evidence);
}

} // namespace

CvisStatus stereo_find_runs_cuda(const StereoJob *job, CvisStream stream)
{
    const LaunchShape shape = {grid_covering(job->width, job->height, dim3(WARP, WARP)),
                               dim3(WARP, WARP / WARP_ROWS)};
    return launch_overlapped<runs_kernel>(shape, stream, *job);
}
