/* Morphology and blur through the C API, beside NPP and the floor, and in a pipeline. */
#include <cudavision/blur.h>
#include <cudavision/morphology.h>
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "npp.h"
#include "pipeline.h"
#include "support/images.h"

typedef enum {
    DILATE,
    GAUSSIAN,
    BOX,
    MEDIAN,
    ELLIPSE,
    OPEN,
    DEPTH_GAUSSIAN,
    DEPTH_MEDIAN,
} Filter;

static const char *const filter_names[] = {
    "Dilate", "Gaussian", "Box", "Median", "Ellipse", "Open", "Depth Gaussian", "Depth median"};

typedef struct {
    Filter filter;
    int size; /* 0 ends a list */
} Case;

typedef struct {
    Case what;
    int batch;
    BenchFrames in, out;
    CvisScratch *scratch;
    void *peer;
    bool general; /* which of NPP's functions the peer is */
    CvisImage taps;
} Work;

enum {
    MAX_BATCH = 64,
    ROUNDS = 60,
};

static void filter_images(const Work *work, const CvisImage *inputs, const CvisImage *outputs,
                          CvisStream stream)
{
    const Filter filter = work->what.filter;
    if (filter == DILATE || filter == ELLIPSE || filter == OPEN) {
        CvisMorphologyParams params = cvis_morphology_defaults();
        params.width = params.height = work->what.size;
        params.shape = filter == ELLIPSE ? CVIS_SHAPE_ELLIPSE : CVIS_SHAPE_RECTANGLE;
        params.operation = filter == OPEN ? CVIS_MORPHOLOGY_OPEN : CVIS_MORPHOLOGY_DILATE;
        assert_ok(
            cvis_morphology_batch(&params, inputs, outputs, work->batch, work->scratch, stream));
        return;
    }
    CvisBlurParams params = cvis_blur_defaults();
    params.size = work->what.size;
    if (filter == BOX)
        params.method = CVIS_BLUR_BOX;
    if (filter == MEDIAN || filter == DEPTH_MEDIAN)
        params.method = CVIS_BLUR_MEDIAN;
    params.invalid = filter >= DEPTH_GAUSSIAN ? CVIS_BLUR_ZERO_INVALID : CVIS_BLUR_ALL_VALID;
    assert_ok(cvis_blur_batch(&params, inputs, outputs, work->batch, work->scratch, stream));
}

static void run_ours(void *data, int round, CvisStream stream)
{
    const Work *work = data;
    CvisImage inputs[MAX_BATCH];
    CvisImage outputs[MAX_BATCH];
    for (int index = 0; index < work->batch; index++) {
        inputs[index] = bench_frame(&work->in, round * work->batch + index);
        outputs[index] = bench_frame(&work->out, round * work->batch + index);
    }
    filter_images(work, inputs, outputs, stream);
}

/* NPP has two functions for most of these, and the quicker one counts. */
static void *find_peer(Case what, CvisFormat format, bool general)
{
    static const char *const names[][2] = {
        {"Dilate3x3", "FilterMax"}, {"FilterGauss", "FilterGaussAdvanced"}, {NULL, "FilterBox"}};
    if (what.filter > BOX || what.size > 15 || !names[what.filter][general] ||
        (what.filter == DILATE && !general && what.size != 3) ||
        (format != CVIS_FORMAT_GRAY8 && format != CVIS_FORMAT_RGBA))
        return NULL;
    g_autofree char *name = g_strdup_printf("nppi%sBorder_8u_C%dR_Ctx", names[what.filter][general],
                                            format == CVIS_FORMAT_RGBA ? 4 : 1);
    return npp_function(what.filter == DILATE && !general ? "nppim" : "nppif", name);
}

#define NPP_IMAGES const void *, int, NppSize, NppPoint, void *, int, NppSize
typedef int (*NppDilate3)(NPP_IMAGES, int border, NppContext);
typedef int (*NppGauss)(NPP_IMAGES, int mask_size, int border, NppContext);
typedef int (*NppWeighted)(NPP_IMAGES, int taps, const void *weights, int border, NppContext);
typedef int (*NppWindowed)(NPP_IMAGES, NppSize, NppPoint, int border, NppContext);

static void run_npp(void *data, int round, CvisStream stream)
{
    enum {
        REPLICATE = 2,
        MASK_5_X_5 = 201,
        MASK_15_X_15 = 800,
    };
    const Work *work = data;
    const CvisPlane in = bench_frame(&work->in, round).planes[0];
    const CvisPlane out = bench_frame(&work->out, round).planes[0];
    const NppSize size = {work->in.first.width, work->in.first.height};
    const int side = work->what.size;
    const NppContext context = npp_context(stream);
#define IMAGES in.data, (int)in.pitch, size, (NppPoint){0}, out.data, (int)out.pitch, size
    int status = 0;
    if (work->what.filter == GAUSSIAN && work->general)
        status =
            ((NppWeighted)work->peer)(IMAGES, side, work->taps.planes[0].data, REPLICATE, context);
    else if (work->what.filter == GAUSSIAN)
        status = ((NppGauss)work->peer)(IMAGES, side == 5 ? MASK_5_X_5 : MASK_15_X_15, REPLICATE,
                                        context);
    else if (work->general)
        status = ((NppWindowed)work->peer)(IMAGES, (NppSize){side, side},
                                           (NppPoint){side / 2, side / 2}, REPLICATE, context);
    else
        status = ((NppDilate3)work->peer)(IMAGES, REPLICATE, context);
    g_assert_cmpint(status, ==, 0);
}

/* NaN without a peer. */
static double npp_microseconds(Work *work)
{
    double best = NAN;
    for (int general = 0; general < 2 && work->batch == 1; general++) {
        work->general = general;
        work->peer = find_peer(work->what, work->in.first.format, general);
        if (work->peer)
            best = fmin(best, bench_gpu_microseconds(run_npp, work, ROUNDS / 4));
    }
    return best;
}

static CvisImage weights_for_npp(void)
{
    g_auto(CvisImage) taps = image_new(CVIS_FORMAT_GRAY_F32, 15, 1, CVIS_MEMORY_HOST);
    for (int tap = 0; tap < taps.width; tap++)
        ((float *)taps.planes[0].data)[tap] = 1.0F / 15;
    return image_copy_to(&taps, CVIS_MEMORY_CUDA);
}

static void print_rows(CvisFormat format, int width, int height, int batch, const Case *cases)
{
    Work work = {.batch = batch,
                 .in = bench_frames_new(format, width, height),
                 .out = bench_frames_new(format, width, height),
                 .scratch = cvis_scratch_new(),
                 .taps = weights_for_npp()};
    const double floor = bench_floor_microseconds(work.in.bytes * batch, work.out.bytes * batch);
    for (; cases->size > 0; cases++) {
        work.what = *cases;
        printf("| %s %d | %s | ", filter_names[cases->filter], cases->size,
               cvis_format_name(format));
        if (batch > 1)
            printf("%d of ", batch);
        printf("%d x %d | %.1f | ", width, height, bench_gpu_microseconds(run_ours, &work, ROUNDS));
        const double npp = npp_microseconds(&work);
        if (!isnan(npp))
            printf("%.1f", npp);
        printf(" | %.1f |\n", floor);
    }
    cvis_image_free(&work.taps);
    cvis_scratch_free(work.scratch);
    bench_frames_free(&work.out);
    bench_frames_free(&work.in);
}

void bench_neighbourhood(void)
{
    static const Case all[] = {
        {DILATE, 3},   {DILATE, 7}, {DILATE, 15},  {DILATE, 63},   {DILATE, 255},  {ELLIPSE, 7},
        {ELLIPSE, 31}, {OPEN, 7},   {GAUSSIAN, 5}, {GAUSSIAN, 15}, {GAUSSIAN, 31}, {GAUSSIAN, 63},
        {BOX, 15},     {BOX, 63},   {BOX, 255},    {MEDIAN, 3},    {MEDIAN, 5},    {0}};
    static const Case few[] = {{DILATE, 3}, {DILATE, 15}, {GAUSSIAN, 5}, {GAUSSIAN, 15}, {0}};
    static const Case depth[] = {
        {DEPTH_GAUSSIAN, 5}, {DEPTH_GAUSSIAN, 63}, {DEPTH_MEDIAN, 3}, {DEPTH_MEDIAN, 5}, {0}};
    static const CvisFormat others[] = {
        CVIS_FORMAT_NV12,   CVIS_FORMAT_I420,     CVIS_FORMAT_YUY2,    CVIS_FORMAT_RGB,
        CVIS_FORMAT_GRAY16, CVIS_FORMAT_GRAY_F32, CVIS_FORMAT_RGBA_F32};
    if (!gpu_present()) {
        puts("Skipped: no GPU.");
        return;
    }
    puts("Microseconds a call.\n\n| Filter | Format | Size | cudavision | NPP | Floor |");
    puts("|---|---|---|---|---|---|");
    for (int scale = 1; scale <= 2; scale++) {
        print_rows(CVIS_FORMAT_GRAY8, 1920 * scale, 1080 * scale, 1, all);
        print_rows(CVIS_FORMAT_RGBA, 1920 * scale, 1080 * scale, 1, all);
    }
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        print_rows(others[index], 1920, 1080, 1, few);
    print_rows(CVIS_FORMAT_GRAY16, 1920, 1080, 1, depth);
    print_rows(CVIS_FORMAT_GRAY8, 640, 480, 1, few);
    print_rows(CVIS_FORMAT_GRAY8, 1241, 375, 1, few);
    print_rows(CVIS_FORMAT_GRAY8, 7680, 4320, 1, few);
    print_rows(CVIS_FORMAT_RGB, 224, 224, MAX_BATCH, few);
}

void bench_neighbourhood_element(void)
{
    static const char *const elements[] = {"cudamorphology size=7", "cudablur size=5"};
    static const CvisFormat formats[] = {CVIS_FORMAT_NV12, CVIS_FORMAT_RGBA};
    if (!gpu_present()) {
        puts("Skipped: no GPU.");
        return;
    }
    puts("Microseconds a 1080p frame.\n\n| Element | Format | CUDA memory | Pinned | Pageable |");
    puts("|---|---|---|---|---|");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t format = 0; format < G_N_ELEMENTS(formats); format++) {
        g_auto(CvisImage) input = image_random(formats[format], 1920, 1080, random);
        for (size_t element = 0; element < G_N_ELEMENTS(elements); element++) {
            printf("| `%s` | %s |", elements[element], cvis_format_name(input.format));
            for (BenchMemory memory = BENCH_CUDA_MEMORY; memory <= BENCH_PAGEABLE; memory++) {
                const BenchPipeline pipeline = {.element = elements[element],
                                                .inputs = {&input},
                                                .memory = memory,
                                                .queued = true};
                printf(" %.0f |", bench_pipeline_microseconds(
                                      &pipeline, memory == BENCH_CUDA_MEMORY ? 100 : 15));
            }
            putchar('\n');
        }
    }
}
