#include "npp.h"

#include <dlfcn.h>

#include "core/error.h"
#include "support/images.h"

void *npp_function(const char *library, const char *name)
{
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    static const char *const versions[] = {"", ".13", ".12"};
    for (size_t folder = 0; folder < G_N_ELEMENTS(folders); folder++) {
        for (size_t version = 0; version < G_N_ELEMENTS(versions); version++) {
            g_autofree char *path =
                g_strconcat(folders[folder], "lib", library, ".so", versions[version], NULL);
            void *handle = dlopen(path, RTLD_NOW);
            if (handle)
                return dlsym(handle, name);
        }
    }
    return NULL;
}

NppContext npp_context(CvisStream stream)
{
    static struct cudaDeviceProp gpu;
    if (gpu.multiProcessorCount == 0)
        assert_ok(cvis_cuda_status(cudaGetDeviceProperties(&gpu, 0), "describe the GPU"));
    return (NppContext){
        .stream = stream,
        .multiprocessors = gpu.multiProcessorCount,
        .threads_per_multiprocessor = gpu.maxThreadsPerMultiProcessor,
        .threads_per_block = gpu.maxThreadsPerBlock,
        .shared_bytes_per_block = gpu.sharedMemPerBlock,
        .major = gpu.major,
        .minor = gpu.minor,
        .stream_flags = cudaStreamNonBlocking,
    };
}
