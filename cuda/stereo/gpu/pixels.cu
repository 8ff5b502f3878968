#include "stereo/gpu/launch.cuh"
#include "stereo/pixel-stages.h"

namespace
{

constexpr int ROW_THREADS = 256;

/* A thread takes several rows of a large image: with one, starting the blocks takes longer than the
 * simple stages do. */
template <auto FUNCTION>
__global__ void pixel_kernel(STEREO_JOB job, int width, int height, int rows)
{
    follow_previous_kernel();
    const int2 at = thread_position();
    if (at.x >= width)
        return;
#pragma unroll 1
    for (int y = at.y * rows; y < min((at.y + 1) * rows, height); y++)
        FUNCTION(&job, at.x, y);
}

template <auto FUNCTION>
__device__ __forceinline__ void run_along_row(const StereoJob &job, int width)
{
#pragma unroll 2
    for (int x = int(threadIdx.x); x < width; x += ROW_THREADS)
        FUNCTION(&job, x, int(blockIdx.x));
    __syncthreads();
}

template <auto... FUNCTIONS>
__global__ void row_kernel(STEREO_JOB job, int width)
{
    follow_previous_kernel();
    (run_along_row<FUNCTIONS>(job, width), ...);
}

template <auto... FUNCTIONS>
CvisStatus run(const StereoJob &job, int width, int height, CvisStream stream)
{
    if constexpr (sizeof...(FUNCTIONS) == 1) {
        constexpr int PIXELS_TO_FILL_A_GPU = 500000;
        const int rows = cvis_clamp(width * height / PIXELS_TO_FILL_A_GPU, 1, 4);
        /* A few threads that work long should be on all the multiprocessors. */
        const dim3 block(WARP, width * height < PIXELS_TO_FILL_A_GPU / 10 ? 1 : 8);
        return launch_overlapped<pixel_kernel<FUNCTIONS...>>(
            {grid_covering(width, cvis_div_up(height, rows), block), block}, stream, job, width,
            height, rows);
    } else {
        return launch_overlapped<row_kernel<FUNCTIONS...>>({dim3(height), dim3(ROW_THREADS)},
                                                           stream, job, width);
    }
}

} // namespace

#define RUN(...) return run<__VA_ARGS__>(*job, width, height, stream)

CvisStatus stereo_pixels_cuda(const StereoJob *job, StereoPixelStage stage, int width, int height,
                              CvisStream stream)
{
    switch (stage) {
        STEREO_PIXEL_STAGE_CASES(RUN);
    }
    return CVIS_OK;
}
