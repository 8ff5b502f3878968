#include "stereo/gpu/launch.cuh"
#include "stereo/pixel-stages.h"

namespace
{

constexpr int ROW_THREADS = 256;

template <auto FUNCTION>
__global__ void pixel_kernel(STEREO_JOB job, int width, int height)
{
    follow_previous_stage();
    const int2 at = thread_position();
    if (at.x < width && at.y < height)
        FUNCTION(&job, at.x, at.y);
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
    follow_previous_stage();
    (run_along_row<FUNCTIONS>(job, width), ...);
}

template <auto... FUNCTIONS>
CvisStatus run(const StereoJob &job, int width, int height, CvisStream stream)
{
    if constexpr (sizeof...(FUNCTIONS) == 1) {
        const dim3 block(WARP, 8);
        return launch_overlapped<pixel_kernel<FUNCTIONS...>>(
            {grid_covering(width, height, block), block}, stream, job, width, height);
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
