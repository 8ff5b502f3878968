/* Launching a kernel, with its failure as a status. */
#pragma once

#include <cudavision/image.h>

#include <mutex>

#include "core/error.h"
#include "core/warp.cuh"

struct LaunchShape {
    dim3 grid, block;
    size_t shared_bytes = 0;
};

constexpr size_t SHARED_BYTES_WITHOUT_ASKING = size_t{48} * 1024;
constexpr size_t TURING_SHARED_BYTES = size_t{64} * 1024; /* the least of any supported GPU */

inline dim3 grid_covering(int width, int height, dim3 tile)
{
    return {(width + tile.x - 1) / tile.x, (height + tile.y - 1) / tile.y};
}

__device__ __forceinline__ int2 thread_position()
{
    return make_int2(int(blockIdx.x * blockDim.x + threadIdx.x),
                     int(blockIdx.y * blockDim.y + threadIdx.y));
}

/* Of the current GPU. */
inline CvisStatus count_multiprocessors(int *count)
{
    int device = 0;
    CVIS_TRY(cvis_cuda_status(cudaGetDevice(&device), "find the GPU"));
    return cvis_cuda_status(cudaDeviceGetAttribute(count, cudaDevAttrMultiProcessorCount, device),
                            "count the multiprocessors");
}

/* A kernel's allowance of shared memory holds for all threads, so none may lower it between
 * another's asking and launching. */
inline std::mutex shared_allowance_mutex;

template <typename... Parameters, typename... Arguments>
CvisStatus launch_with(cudaLaunchAttribute *attribute, void (*kernel)(Parameters...),
                       const LaunchShape &shape, CvisStream stream, const Arguments &...arguments)
{
    std::unique_lock allowance(shared_allowance_mutex, std::defer_lock);
    if (shape.shared_bytes > SHARED_BYTES_WITHOUT_ASKING) {
        allowance.lock();
        CVIS_TRY(cvis_cuda_status(cudaFuncSetAttribute(kernel,
                                                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                       int(shape.shared_bytes)),
                                  "reserve shared memory"));
    }
    const cudaLaunchConfig_t config = {shape.grid, shape.block, shape.shared_bytes,
                                       stream,     attribute,   attribute ? 1U : 0U};
    return cvis_cuda_status(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

template <typename... Parameters, typename... Arguments>
CvisStatus launch(void (*kernel)(Parameters...), const LaunchShape &shape, CvisStream stream,
                  const Arguments &...arguments)
{
    return launch_with(nullptr, kernel, shape, stream, arguments...);
}
