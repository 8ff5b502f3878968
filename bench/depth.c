/* What a calibrated camera adds to the matcher, and what the element adds to both. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "pipeline.h"
#include "support/cameras.h"
#include "support/wall.h"

enum {
    ROUNDS = 8,
    DISPARITY = 20
};

typedef struct {
    CvisRig rig;
    CvisImage on_host[2], eyes[2];
    CvisImage grey, points;
    CvisStereo *stereo;
    CvisDepth *depth;
    CvisDepthOutputs outputs;
} Pair;

/* The lens is mild enough for a shifted picture to stay on its rows. A stronger one costs the same.
 */
static Pair pair_new(CvisFormat format, int width, int height)
{
    Pair pair = {.rig = ideal_rig(width, height, 0.61 * width, 0.1, 0),
                 .grey = image_new(CVIS_FORMAT_GRAY16, width, height, CVIS_MEMORY_CUDA),
                 .points = image_new(CVIS_FORMAT_RGB_F32, width, height, CVIS_MEMORY_CUDA)};
    wall_pair(format, width, height, DISPARITY, pair.on_host);
    for (int eye = 0; eye < 2; eye++) {
        pair.eyes[eye] = image_copy_to(&pair.on_host[eye], CVIS_MEMORY_CUDA);
        pair.rig.cameras[eye].distortion[0] = -0.05;
    }
    return pair;
}

static void pair_clear(Pair *pair)
{
    for (int eye = 0; eye < 2; eye++) {
        cvis_image_free(&pair->on_host[eye]);
        cvis_image_free(&pair->eyes[eye]);
    }
    cvis_image_free(&pair->grey);
    cvis_image_free(&pair->points);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static void match(void *data, int round, CvisStream stream)
{
    const Pair *pair = data;
    assert_ok(cvis_stereo_match(pair->stereo, &pair->eyes[0], &pair->eyes[1], &pair->grey, stream));
}

static void compute(void *data, int round, CvisStream stream)
{
    const Pair *pair = data;
    assert_ok(
        cvis_depth_compute(pair->depth, &pair->eyes[0], &pair->eyes[1], &pair->outputs, stream));
}

typedef struct {
    double microseconds, mebibytes;
} Cost;

static double free_mebibytes(void)
{
    size_t available = 0;
    size_t total = 0;
    cudaMemGetInfo(&available, &total);
    return (double)available / (1 << 20);
}

static Cost cost_of_matching(Pair *pair)
{
    const CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    assert_ok(cvis_stereo_new(&params, pair->grey.width, pair->grey.height, CVIS_MEMORY_CUDA,
                              &pair->stereo));
    const double microseconds = bench_gpu_microseconds(match, pair, ROUNDS);
    const double before = free_mebibytes();
    cvis_stereo_free(pair->stereo);
    return (Cost){microseconds, free_mebibytes() - before};
}

static Cost cost_of_depth(Pair *pair, CvisDepthOutputs outputs, bool temporal_filter)
{
    CvisRectification rectification;
    assert_ok(cvis_rectification(&pair->rig, CVIS_ALPHA_AUTO, &rectification));
    CvisDepthParams params = cvis_depth_params();
    params.rectification = &rectification;
    params.temporal_filter = temporal_filter;
    assert_ok(cvis_depth_new(&params, pair->grey.width, pair->grey.height, CVIS_MEMORY_CUDA,
                             &pair->depth));
    pair->outputs = outputs;
    if (outputs.inspection) {
        CvisDepthReport report;
        compute(pair, 0, NULL);
        assert_ok(cvis_depth_report(pair->depth, &report));
    }
    const double microseconds = bench_gpu_microseconds(compute, pair, ROUNDS);
    const double before = free_mebibytes();
    cvis_depth_free(pair->depth);
    return (Cost){microseconds, free_mebibytes() - before};
}

void bench_depth(void)
{
    if (bench_skips_without_gpu())
        return;
    puts("Microseconds a pair at 1920x1080x128, and what rectifying and each output add to it.\n");
    puts("| Input | Matching | Depth | Points | Depth, inspected | The same, temporal filter | "
         "Most MiB added |");
    puts("|---|---|---|---|---|---|---|");
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_YUY2, CVIS_FORMAT_RGBA};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        g_auto(Pair) pair = pair_new(formats[index], 1920, 1080);
        const CvisDepthOutputs inspected = {.depth = &pair.grey, .inspection = true};
        const Cost base = cost_of_matching(&pair);
        const Cost costs[] = {
            cost_of_depth(&pair, (CvisDepthOutputs){.depth = &pair.grey}, false),
            cost_of_depth(&pair, (CvisDepthOutputs){.points = &pair.points}, false),
            cost_of_depth(&pair, inspected, false), cost_of_depth(&pair, inspected, true)};
        printf("| %s | %.0f |", cvis_format_name(formats[index]), base.microseconds);
        for (size_t cost = 0; cost < G_N_ELEMENTS(costs); cost++)
            printf(" %+.0f |", costs[cost].microseconds - base.microseconds);
        printf(" %.0f |\n", costs[G_N_ELEMENTS(costs) - 1].mebibytes - base.mebibytes);
    }
}

static void print_element_row(CvisFormat format, int width, int height, bool calibrated)
{
    g_auto(Pair) pair = pair_new(format, width, height);
    g_autoptr(TemporaryFile) file = write_rig(&pair.rig);
    g_autofree char *metric = g_strdup_printf("cudastereo output=depth calibration=\"%s\"", file);
    const Cost api = calibrated
                         ? cost_of_depth(&pair, (CvisDepthOutputs){.depth = &pair.grey}, false)
                         : cost_of_matching(&pair);
    printf("| %dx%d %s to %s | %.0f |", width, height, cvis_format_name(format),
           calibrated ? "depth" : "disparity", api.microseconds);
    const BenchPipeline pipeline = {.element = calibrated ? metric : "cudastereo",
                                    .inputs = {&pair.on_host[0], &pair.on_host[1]}};
    bench_print_throughputs(pipeline);
    bench_print_latencies(pipeline);
    putchar('\n');
}

void bench_stereo_element(void)
{
    if (bench_skips_without_gpu())
        return;
    puts(
        "Microseconds a pair with 128 disparities and every default, diagnostics included. System\n"
        "memory is the element's pinned pool, or the source's own pageable memory.\n");
    puts("| | C API | CUDA memory | Pinned | Pageable | Latency, pinned | Latency, pageable |");
    puts("|---|---|---|---|---|---|---|");
    print_element_row(CVIS_FORMAT_RGBA, 640, 480, false);
    print_element_row(CVIS_FORMAT_RGBA, 1920, 1080, false);
    print_element_row(CVIS_FORMAT_YUY2, 1920, 1080, true);
}
