/* cudavision-bench [SECTION...]: prints the named tables, or all of them. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "bench.h"
#include "support/images.h"

static const struct {
    const char *name;
    void (*run)(void);
} sections[] = {
    {"copy", bench_copy},
    {"stereo", bench_stereo},
    {"stereo-error", bench_stereo_error},
    {"stereo-element", bench_stereo_element},
    {"depth", bench_depth},
    {"distort", bench_distort},
    {"distort-element", bench_distort_element},
    {"normalize", bench_normalize},
    {"normalize-formats", bench_normalize_formats},
    {"normalize-element", bench_normalize_element},
    {"tilestats", bench_tilestats},
    {"tilestats-element", bench_tilestats_element},
    {"neighbourhood", bench_neighbourhood},
    {"neighbourhood-element", bench_neighbourhood_element},
    {"pipelines", bench_pipelines},
    {"chains", bench_chains},
};

static bool is_section(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(sections); index++)
        if (g_str_equal(name, sections[index].name))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    for (int argument = 1; argument < argc; argument++) {
        if (is_section(argv[argument]))
            continue;
        g_printerr("There is no section \"%s\". The sections are:\n", argv[argument]);
        for (size_t index = 0; index < G_N_ELEMENTS(sections); index++)
            g_printerr("  %s\n", sections[index].name);
        return 2;
    }

    setlinebuf(stdout);
    struct cudaDeviceProp gpu;
    const bool has_gpu = gpu_present() && cudaGetDeviceProperties(&gpu, 0) == cudaSuccess;
    printf("GPU: %s. CPU: %u cores.\n", has_gpu ? gpu.name : "none", g_get_num_processors());
    for (size_t index = 0; index < G_N_ELEMENTS(sections); index++) {
        if (argc > 1 && !g_strv_contains((const char *const *)argv + 1, sections[index].name))
            continue;
        printf("\n## %s\n\n", sections[index].name);
        sections[index].run();
    }
    return 0;
}
