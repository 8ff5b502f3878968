#include "faults/cuda-calls.h"

#include <cuda_runtime_api.h>
#include <gst/cuda/gstcuda.h>
#include <stdatomic.h>

static atomic_int calls, failing, alive;
static atomic_bool lasts;
static const char *_Atomic failed;

void cuda_fail_call(int number, bool lasting)
{
    calls = 0;
    failing = number;
    lasts = lasting;
    failed = NULL;
}

const char *cuda_failed_call(void)
{
    return failed;
}

int cuda_objects_alive(void)
{
    return alive;
}

static bool fails(const char *name)
{
    if (failing == 0)
        return false;
    const int number = ++calls;
    if (number == failing)
        failed = name;
    return number == failing || (lasts && number > failing);
}

static cudaError_t count(cudaError_t result, int change)
{
    alive += result == cudaSuccess ? change : 0;
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE(name)                                                                              \
    __typeof__(name) real_##name __asm__("__real_" #name), wrap_##name __asm__("__wrap_" #name)
#define WRAP(name, parameters, result)                                                             \
    DECLARE(name);                                                                                 \
    cudaError_t wrap_##name parameters                                                             \
    {                                                                                              \
        return result;                                                                             \
    }
#define MAY_FAIL(name, parameters, arguments)                                                      \
    WRAP(name, parameters, fails(#name) ? cudaErrorUnknown : real_##name arguments)
#define MAKES(name, parameters, arguments)                                                         \
    WRAP(name, parameters,                                                                         \
         fails(#name) ? cudaErrorMemoryAllocation : count(real_##name arguments, 1))
#define FREES(name, Type) WRAP(name, (Type object), count(real_##name(object), object ? -1 : 0))
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
MAKES(cudaMalloc, (void **data, size_t bytes), (data, bytes))
MAKES(cudaHostAlloc, (void **data, size_t bytes, unsigned flags), (data, bytes, flags))
MAKES(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), (event, flags))
MAKES(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags), (stream, flags))
FREES(cudaStreamDestroy, cudaStream_t)
FREES(cudaFree, void *)
FREES(cudaFreeHost, void *)
FREES(cudaEventDestroy, cudaEvent_t)
MAY_FAIL(cudaGetDevice, (int *id), (id))
MAY_FAIL(cudaGetDeviceCount, (int *gpus), (gpus))
MAY_FAIL(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr which, int id), (value, which, id))
MAY_FAIL(cudaMemGetInfo, (size_t *left, size_t *total), (left, total))
MAY_FAIL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
MAY_FAIL(cudaEventQuery, (cudaEvent_t event), (event))
MAY_FAIL(cudaEventSynchronize, (cudaEvent_t event), (event))
MAY_FAIL(cudaEventElapsedTime, (float *time, cudaEvent_t from, cudaEvent_t to), (time, from, to))
MAY_FAIL(cudaStreamSynchronize, (cudaStream_t stream), (stream))
MAY_FAIL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
         (stream, event, flags))
MAY_FAIL(cudaMemsetAsync, (void *to, int value, size_t bytes, cudaStream_t stream),
         (to, value, bytes, stream))
MAY_FAIL(cudaMemcpyAsync,
         (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream),
         (to, from, bytes, kind, stream))
MAY_FAIL(cudaMemcpy2DAsync,
         (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes, size_t rows,
          enum cudaMemcpyKind kind, cudaStream_t stream),
         (to, to_pitch, from, from_pitch, bytes, rows, kind, stream))
MAY_FAIL(cudaFuncGetAttributes, (struct cudaFuncAttributes *all, const void *kernel), (all, kernel))
MAY_FAIL(cudaFuncSetAttribute, (const void *kernel, enum cudaFuncAttribute which, int value),
         (kernel, which, value))
MAY_FAIL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void **values),
         (config, kernel, values))
/* clang-format on */

DECLARE(gst_cuda_stream_new);
GstCudaStream *wrap_gst_cuda_stream_new(GstCudaContext *context)
{
    return fails("gst_cuda_stream_new") ? NULL : real_gst_cuda_stream_new(context);
}
