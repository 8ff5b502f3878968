/* Hole filling. A warp has a row. It takes the valid pixels in turn, 32 at a time, and holes that
 * are still open at the end of those wait for the next. */
#include "stereo/gpu/launch.cuh"
#include "stereo/output.h"

namespace
{

__global__ void fill_rows(STEREO_JOB job)
{
    follow_previous_kernel();
    auto *row = static_cast<uint16_t *>(cvis_row(job.output, int(blockIdx.x)));
    const int lane = int(threadIdx.x);
    int open_from = 0;
    int last_valid = 0;
    const auto close_hole = [&](int stop, int right) {
        for (int x = open_from + lane; x < stop; x += WARP)
            row[x] = uint16_t(stereo_hole_filling(last_valid, right));
    };

    int ahead = lane < job.width ? row[lane] : 0;
    for (int first = 0; first < job.width; first += WARP) {
        const int value = ahead;
        ahead = first + WARP + lane < job.width ? row[first + WARP + lane] : 0;
        const uint32_t valid = __ballot_sync(ALL_LANES, value);
        if (!valid)
            continue;
        const uint32_t before = valid & (ALL_LANES >> (31 - lane));
        const uint32_t after = valid >> lane;
        const int left = __shfl_sync(ALL_LANES, value, 31 - __clz(int(before | 1)));
        const int right = __shfl_sync(ALL_LANES, value, lane + __ffs(int(after)) - 1);
        if (!value && before && after)
            row[first + lane] = uint16_t(stereo_hole_filling(left, right));
        close_hole(first + __ffs(int(valid)) - 1, __shfl_sync(ALL_LANES, right, 0));
        open_from = first + WARP - __clz(int(valid));
        last_valid = __shfl_sync(ALL_LANES, left, WARP - 1);
    }
    close_hole(job.width, 0);
    if (lane == 0)
        job.row_has_values[blockIdx.x] = last_valid;
}

__global__ void fill_empty_rows(STEREO_JOB job)
{
    follow_previous_kernel();
    stereo_fill_empty_row(&job, int(blockIdx.x), int(threadIdx.x), WARP);
}

} // namespace

CvisStatus stereo_fill_cuda(const StereoJob *job, CvisStream stream)
{
    const LaunchShape shape = {dim3(job->image_height), dim3(WARP)};
    CVIS_TRY(launch_overlapped<fill_rows>(shape, stream, *job));
    return launch_overlapped<fill_empty_rows>(shape, stream, *job);
}
