/* One block finds the extreme tiles. Then a thread paints a few pixels of a column. */
#include "core/launch.cuh"
#include "tilestats/overlay.h"

namespace
{

constexpr int RANGE_THREADS = 1024;

__global__ void __launch_bounds__(RANGE_THREADS)
    find_extremes(const float *figures, int count, TileRange *extremes)
{
    __shared__ TileRange ranges[RANGE_THREADS];
    const int thread = int(threadIdx.x);
    TileRange range = {INFINITY, -INFINITY};
#pragma unroll 16
    for (int index = thread; index < count; index += RANGE_THREADS)
        overlay_widen(&range, figures[index]);
    for (int half = RANGE_THREADS / 2; half > 0; half /= 2) {
        if (thread >= half && thread < 2 * half)
            ranges[thread] = range;
        __syncthreads();
        if (thread < half) {
            overlay_widen(&range, ranges[thread + half].lowest);
            overlay_widen(&range, ranges[thread + half].highest);
        }
    }
    if (thread == 0)
        *extremes = range;
}

__global__ void paint(const __grid_constant__ OverlayJob job)
{
    const int2 position = thread_position();
    if (position.x < job.x.pixels)
        overlay_column(&job, position.x, position.y * OVERLAY_ROWS);
}

} // namespace

CvisStatus tile_overlay_cuda(const OverlayJob *job, CvisStream stream)
{
    if (job->extremes)
        CVIS_TRY(launch(find_extremes, {1, RANGE_THREADS}, stream, job->figures,
                        job->x.count * job->y.count, job->extremes));
    constexpr int THREADS = 128;
    return launch(
        paint, {grid_covering(job->x.pixels, job->y.pixels, dim3(THREADS, OVERLAY_ROWS)), THREADS},
        stream, *job);
}
