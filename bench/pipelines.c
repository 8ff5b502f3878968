/* Every element through every interface, on sizes and formats that nothing was tuned for. */
#include <cudavision/blur.h>
#include <cudavision/distort.h>
#include <cudavision/morphology.h>
#include <cudavision/normalize.h>
#include <cudavision/stereo.h>
#include <cudavision/tilestats.h>
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "pipeline.h"
#include "support/wall.h"

/* The library's objects are made by the first call, which is not timed. */
typedef struct {
    BenchFrames in, out;
    CvisImage eyes[2];
    CvisScratch *scratch;
    CvisDistort *distort;
    CvisStereo *stereo;
    CvisTileStats *stats;
    void (*call)(void *work, const CvisImage *in, const CvisImage *out, CvisStream stream);
} Work;

static void stereo(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    Work *work = data;
    const CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    if (!work->stereo)
        assert_ok(cvis_stereo_new(&params, in->width, in->height, in->memory, &work->stereo));
    assert_ok(cvis_stereo_match(work->stereo, &work->eyes[0], &work->eyes[1], out, stream));
}

static void distort(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    Work *work = data;
    CvisDistortParams params = cvis_distort_params(in->width, in->height);
    params.affine.rotate = 10;
    if (!work->distort)
        assert_ok(cvis_distort_new(&params, &work->distort));
    assert_ok(cvis_distort(work->distort, in, out, stream));
}

static void normalize(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    CvisNormalizeParams params = cvis_normalize_params();
    params.output_max = 200;
    assert_ok(cvis_normalize(NULL, &params, (CvisPixels){.image = in}, (CvisPixels){.image = out},
                             NULL, stream));
}

static void tilestats(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    Work *work = data;
    const CvisTileParams params = cvis_tile_params();
    if (!work->stats)
        assert_ok(cvis_tilestats_new(&params, in->format, in->width, in->height, in->memory,
                                     &work->stats));
    assert_ok(cvis_tilestats_measure(work->stats, in, out->planes[0].data, stream));
}

static void morphology(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    CvisMorphologyParams params = cvis_morphology_params();
    params.width = params.height = 5;
    assert_ok(cvis_morphology(&params, in, out, ((Work *)data)->scratch, stream));
}

static void blur(void *data, const CvisImage *in, const CvisImage *out, CvisStream stream)
{
    CvisBlurParams params = cvis_blur_params();
    params.size = 5;
    assert_ok(cvis_blur(&params, in, out, ((Work *)data)->scratch, stream));
}

#define AS_INPUT CVIS_FORMAT_COUNT
#define PAIRS_AN_INSPECTION 6

typedef struct {
    const char *element, *output_caps;
    typeof(((Work *)NULL)->call) call; /* does what the element does */
    CvisFormat output;
    int tile; /* input pixels along a side of one output pixel */
} Use;

static const Use uses[] = {
    {"cudastereo", NULL, stereo, CVIS_FORMAT_GRAY16, 1},
    {"cudadistort rotate=10", NULL, distort, AS_INPUT, 1},
    {"cudanormalize output-max=200", "video/x-raw,format=RGBA", normalize, CVIS_FORMAT_RGBA, 1},
    {"cudatilestats", NULL, tilestats, CVIS_FORMAT_GRAY_F32, 8},
    {"cudamorphology size=5", NULL, morphology, AS_INPUT, 1},
    {"cudablur size=5", NULL, blur, AS_INPUT, 1},
};

static const struct {
    CvisFormat format;
    int width, height;
} inputs[] = {
    {CVIS_FORMAT_GRAY8, 320, 240},  {CVIS_FORMAT_I420, 641, 479},
    {CVIS_FORMAT_BGR, 1241, 375},   {CVIS_FORMAT_UYVY, 1280, 720},
    {CVIS_FORMAT_RGBA, 1920, 1080}, {CVIS_FORMAT_GRAY16, 2047, 1023},
    {CVIS_FORMAT_P010, 3840, 2160}, {CVIS_FORMAT_NV12, 7680, 4320},
};

typedef struct {
    char name[80];
    double floor, api, pipelines[BENCH_PAGEABLE + 1];
} Row;

static void call(void *data, int round, CvisStream stream)
{
    Work *work = data;
    const CvisImage in = bench_frame(&work->in, round);
    const CvisImage out = bench_frame(&work->out, round);
    work->call(work, &in, &out, stream);
}

/* So many that a batch takes about two milliseconds. */
static int rounds_for(double microseconds)
{
    return CLAMP((int)(2000 / microseconds), 2, 100);
}

static Row measure(const Use *use, BenchFrames frames, const CvisImage on_host[2])
{
    const bool is_pair = use->call == stereo;
    Work work = {.in = frames,
                 .out = bench_frames_new(use->output == AS_INPUT ? on_host->format : use->output,
                                         cvis_div_up(on_host->width, use->tile),
                                         cvis_div_up(on_host->height, use->tile)),
                 .scratch = cvis_scratch_new(),
                 .call = use->call};
    for (int eye = 0; eye < 2 && is_pair; eye++)
        work.eyes[eye] = image_copy_to(&on_host[eye], CVIS_MEMORY_CUDA);
    Row row = {.floor = bench_floor_microseconds(frames.bytes << is_pair, work.out.bytes)};
    g_snprintf(row.name, sizeof row.name, "`%s` | %s %d × %d", use->element,
               cvis_format_name(on_host->format), on_host->width, on_host->height);
    const double expected = row.floor * (is_pair ? 100 : 1);

    for (BenchMemory memory = BENCH_CUDA_MEMORY; memory <= BENCH_PAGEABLE; memory++) {
        const bool transfers = memory != BENCH_CUDA_MEMORY;
        const BenchPipeline pipeline = {.element = use->element,
                                        .output_caps = use->output_caps,
                                        .inputs = {on_host, is_pair ? &on_host[1] : NULL},
                                        .memory = memory,
                                        .queued = transfers};
        const int rounds = rounds_for(MAX(expected, row.floor * (transfers ? 20 : 1)));
        row.pipelines[memory] = bench_pipeline_microseconds(
            &pipeline, is_pair ? (int)cvis_round_up(rounds, PAIRS_AN_INSPECTION) : rounds);
    }

    /* Last, so that the GPU is as the pipelines find it: straight after the floor, small pairs
     * match 12 µs quicker. */
    row.api = bench_gpu_microseconds(call, &work, rounds_for(expected));
    cvis_image_free(&work.eyes[0]);
    cvis_image_free(&work.eyes[1]);
    cvis_stereo_free(work.stereo);
    cvis_distort_free(work.distort);
    cvis_tilestats_free(work.stats);
    cvis_scratch_free(work.scratch);
    bench_frames_free(&work.out);
    return row;
}

static int compare_distances(const void *first, const void *second)
{
    const Row *a = first;
    const Row *b = second;
    const double difference = b->api / b->floor - a->api / a->floor;
    return (difference > 0) - (difference < 0);
}

void bench_pipelines(void)
{
    if (bench_skips_without_gpu())
        return;
    Row rows[G_N_ELEMENTS(inputs) * G_N_ELEMENTS(uses)];
    size_t count = 0;
    for (size_t input = 0; input < G_N_ELEMENTS(inputs); input++) {
        BenchFrames frames =
            bench_frames_new(inputs[input].format, inputs[input].width, inputs[input].height);
        CvisImage eyes[2];
        wall_pair(inputs[input].format, inputs[input].width, inputs[input].height, 20, eyes);
        for (size_t use = 0; use < G_N_ELEMENTS(uses); use++)
            rows[count++] = measure(&uses[use], frames, eyes);
        cvis_image_free(&eyes[0]);
        cvis_image_free(&eyes[1]);
        bench_frames_free(&frames);
    }
    qsort(rows, count, sizeof *rows, compare_distances);

    puts("Microseconds a frame, the farthest from its floor first.\n");
    puts("| Element | Input | Floor | C API | Floors | CUDA memory | Added | Pinned | Pageable |");
    puts("|---|---|---|---|---|---|---|---|---|");
    for (const Row *row = rows; row < rows + count; row++)
        printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.0f | %.0f |\n", row->name, row->floor,
               row->api, row->api / row->floor, row->pipelines[BENCH_CUDA_MEMORY],
               row->pipelines[BENCH_CUDA_MEMORY] - row->api, row->pipelines[BENCH_PINNED],
               row->pipelines[BENCH_PAGEABLE]);
}
