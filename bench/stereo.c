/* The matcher's time and memory through the C API, on the generated room in RGBA. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "bench.h"
#include "stereo-matcher.h"
#include "stereo/match.h"

typedef struct {
    int width, height, disparities;
} Size;

static const Size sizes[] = {
    {640, 480, 64},    {640, 480, 128},   {1242, 375, 128},   {1280, 720, 128},  {1920, 1080, 128},
    {1920, 1080, 256}, {3840, 2160, 256}, {320, 240, 32},     {1917, 1079, 100}, {1920, 1080, 64},
    {1920, 1080, 144}, {1920, 1080, 300}, {1920, 1080, 1024},
};

static void print_speeds(CvisMemory memory, int size_count)
{
    printf("| Size | fast, ms | MiB | balanced, ms | MiB | quality, ms | MiB |\n");
    printf("|---|---|---|---|---|---|---|\n");
    for (const Size *size = sizes; size < sizes + size_count; size++) {
        g_auto(Scene) scene = scene_room(size->width, size->height, size->disparities);
        printf("| %d × %d × %d |", size->width, size->height, size->disparities);
        for (int preset = 0; preset < PRESETS; preset++) {
            g_auto(BenchMatcher) matcher = bench_matcher_new(&scene, preset, memory);
            printf(" %.3f | %zu |", bench_matcher_milliseconds(&matcher),
                   cvis_stereo_scratch_bytes(matcher.stereo) >> 20);
        }
        printf("\n");
    }
}

#define MOST_STAGES 64

typedef struct {
    int count;
    const char *names[MOST_STAGES];
    cudaEvent_t events[MOST_STAGES];
} Stages;

static void mark_stage(void *data, const char *name, CvisStream stream)
{
    Stages *stages = data;
    g_assert_cmpint(stages->count, <, MOST_STAGES);
    g_assert_cmpint(cudaEventRecord(stages->events[stages->count], stream), ==, cudaSuccess);
    stages->names[stages->count++] = name;
}

/* Events keep stages from overlapping, so these add up to a little more than the whole. */
static void print_stages(const Scene *scene, CvisStereoPreset preset)
{
    g_auto(BenchMatcher) matcher = bench_matcher_new(scene, preset, CVIS_MEMORY_CUDA);
    Stages stages = {0};
    for (int index = 0; index < MOST_STAGES; index++)
        g_assert_cmpint(cudaEventCreate(&stages.events[index]), ==, cudaSuccess);
    cvis_stereo_observe(matcher.stereo, (StereoObserver){mark_stage, &stages});
    for (int round = 0; round < 4; round++) {
        stages.count = 0;
        mark_stage(&stages, NULL, NULL);
        bench_matcher_run(&matcher, round, NULL);
    }
    g_assert_cmpint(cudaDeviceSynchronize(), ==, cudaSuccess);

    printf("\n%s at %d × %d × %d, µs:", preset_names[preset], scene->left.width, scene->left.height,
           scene->disparities);
    for (int first = 0, last = 1; last < stages.count; last++) {
        if (last + 1 < stages.count && g_str_equal(stages.names[last], stages.names[last + 1]))
            continue;
        float milliseconds = 0;
        (void)cudaEventElapsedTime(&milliseconds, stages.events[first], stages.events[last]);
        printf("%s %s %.0f", first ? "," : "", stages.names[last], 1000 * milliseconds);
        first = last;
    }
    printf("\n");
    for (int index = 0; index < MOST_STAGES; index++)
        (void)cudaEventDestroy(stages.events[index]);
}

#define RIGS 8

typedef struct {
    BenchMatcher matchers[RIGS];
    cudaStream_t streams[RIGS];
    int count;
} Rigs;

#define PAIRS_A_ROUND 32

static void run_rigs(void *data, int round, CvisStream unused)
{
    Rigs *rigs = data;
    for (int pair = 0; pair < PAIRS_A_ROUND; pair++)
        bench_matcher_run(&rigs->matchers[pair % rigs->count], round,
                          rigs->streams[pair % rigs->count]);
    g_assert_cmpint(cudaDeviceSynchronize(), ==, cudaSuccess);
}

static void print_rigs(void)
{
    g_auto(Scene) scene = scene_room(1280, 720, 128);
    Rigs rigs;
    for (int rig = 0; rig < RIGS; rig++) {
        rigs.matchers[rig] = bench_matcher_new(&scene, CVIS_STEREO_BALANCED, CVIS_MEMORY_CUDA);
        g_assert_cmpint(cudaStreamCreateWithFlags(&rigs.streams[rig], cudaStreamNonBlocking), ==,
                        cudaSuccess);
    }
    printf("\n");
    for (rigs.count = 1; rigs.count <= RIGS; rigs.count *= RIGS)
        printf("Rigs of 1280 × 720 × 128 at once: %d; pairs a second in all: %.0f\n", rigs.count,
               1e6 * PAIRS_A_ROUND / bench_cpu_microseconds(run_rigs, &rigs, 5));
    for (int rig = 0; rig < RIGS; rig++) {
        bench_matcher_free(&rigs.matchers[rig]);
        (void)cudaStreamDestroy(rigs.streams[rig]);
    }
}

void bench_stereo(void)
{
    if (!gpu_present()) {
        print_speeds(CVIS_MEMORY_HOST, 5);
        return;
    }
    for (int index = 4; index >= 0; index -= 4) {
        g_auto(Scene) scene =
            scene_room(sizes[index].width, sizes[index].height, sizes[index].disparities);
        for (int preset = 0; preset < PRESETS; preset++)
            print_stages(&scene, preset);
    }
    printf("\n");
    print_speeds(CVIS_MEMORY_CUDA, G_N_ELEMENTS(sizes));
    print_rigs();
}
