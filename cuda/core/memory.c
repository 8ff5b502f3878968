#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "core/error.h"

static size_t mebibytes(size_t bytes)
{
    const size_t mebibyte = (size_t)1 << 20;
    return (bytes + mebibyte - 1) / mebibyte;
}

static CvisStatus alloc_host(size_t bytes, const char *purpose, void **data)
{
    /* Linux may grant more than it has, and then kill the process that touches it. */
    struct sysinfo machine;
    const bool fits = sysinfo(&machine) != 0 || bytes / machine.mem_unit < machine.totalram;
    *data = fits ? aligned_alloc(CVIS_ALIGNMENT, cvis_round_up(bytes, CVIS_ALIGNMENT)) : NULL;
    if (*data)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_MEMORY, "%s needs %zu MiB of memory, more than is available",
                     purpose, mebibytes(bytes));
}

static CvisStatus alloc_cuda(size_t bytes, const char *purpose, void **data)
{
    const CvisStatus status = cvis_cuda_status(cudaMalloc(data, bytes), "allocate memory");
    size_t available = 0;
    size_t total = 0;
    if (status != CVIS_ERROR_MEMORY || cudaMemGetInfo(&available, &total) != cudaSuccess)
        return status;
    return cvis_fail(status, "%s needs %zu MiB of GPU memory, but only %zu MiB are free", purpose,
                     mebibytes(bytes), mebibytes(available));
}

CvisStatus cvis_alloc(CvisMemory memory, size_t bytes, const char *purpose, void **data)
{
    *data = NULL;
    return memory == CVIS_MEMORY_CUDA ? alloc_cuda(bytes, purpose, data)
                                      : alloc_host(bytes, purpose, data);
}

CvisStatus cvis_clear(CvisMemory memory, void *data, size_t bytes)
{
    if (memory == CVIS_MEMORY_HOST) {
        memset(data, 0, bytes);
        return CVIS_OK;
    }
    CVIS_TRY(
        cvis_cuda_status(cudaMemsetAsync(data, 0, bytes, cudaStreamPerThread), "clear memory"));
    return cvis_cuda_status(cudaStreamSynchronize(cudaStreamPerThread), "clear memory");
}

void cvis_free(CvisMemory memory, void *data)
{
    if (memory == CVIS_MEMORY_HOST)
        free(data);
    else if (data)
        (void)cudaFree(data);
}
