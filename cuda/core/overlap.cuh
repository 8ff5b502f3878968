/* From Hopper on, a kernel can start while the one before it in its stream finishes, which hides
 * about two microseconds of launch. On other GPUs all this does nothing. */
#pragma once

#include <atomic>

#include "core/launch.cuh"

/* Lets the next kernel start, if launch_overlapped() queued it. */
__device__ __forceinline__ void let_next_kernel_start()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* A kernel of launch_overlapped() calls this before it touches memory that others use. */
__device__ __forceinline__ void wait_for_previous_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Most kernels of launch_overlapped() start with this. */
__device__ __forceinline__ void follow_previous_kernel()
{
    wait_for_previous_kernel();
    let_next_kernel_start();
}

/* Safe before that wait, since the L2 cache sees whatever is written later. */
__device__ __forceinline__ void prefetch_before_waiting(const void *address)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/* The code that runs decides, not the GPU: older PTX on a newer GPU would not wait. */
template <auto KERNEL>
bool can_overlap()
{
    static std::atomic<int> ptx_versions[64];
    int device = 0;
    if (cudaGetDevice(&device) != cudaSuccess || device >= 64)
        return false;
    cudaFuncAttributes attributes;
    if (ptx_versions[device] == 0 && cudaFuncGetAttributes(&attributes, KERNEL) == cudaSuccess)
        ptx_versions[device] = attributes.ptxVersion;
    return ptx_versions[device] >= 90;
}

template <auto KERNEL, typename... Arguments>
CvisStatus launch_overlapped(const LaunchShape &shape, CvisStream stream,
                             const Arguments &...arguments)
{
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    return launch_with(can_overlap<KERNEL>() ? &overlap : nullptr, KERNEL, shape, stream,
                       arguments...);
}
