/* Morphology and blur through the C API, beside NPP and the floor. */
#include <cudavision/blur.h>
#include <cudavision/morphology.h>
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "neighbourhood.h"
#include "support/images.h"

static const char *const filter_names[] = {"Dilate",         "Gaussian",  "Box",
                                           "Median",         "Ellipse",   "Open",
                                           "Depth Gaussian", "Depth box", "Depth median"};

typedef struct {
    Case what;
    int batch;
    BenchFrames in, out;
    CvisScratch *scratch;
} Work;

enum {
    MAX_BATCH = 64,
};

static void filter_images(const Work *work, const CvisImage *inputs, const CvisImage *outputs,
                          CvisStream stream)
{
    const Filter filter = work->what.filter;
    if (filter == DILATE || filter == ELLIPSE || filter == OPEN) {
        CvisMorphologyParams params = cvis_morphology_params();
        params.width = params.height = work->what.size;
        params.shape = filter == ELLIPSE ? CVIS_SHAPE_ELLIPSE : CVIS_SHAPE_RECTANGLE;
        params.operation = filter == OPEN ? CVIS_MORPHOLOGY_OPEN : CVIS_MORPHOLOGY_DILATE;
        assert_ok(
            cvis_morphology_batch(&params, inputs, outputs, work->batch, work->scratch, stream));
        return;
    }
    CvisBlurParams params = cvis_blur_params();
    params.size = work->what.size;
    if (filter == BOX || filter == DEPTH_BOX)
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

static void print_rows(CvisFormat format, int width, int height, int batch, const Case *cases)
{
    Work work = {.batch = batch,
                 .in = bench_frames_new(format, width, height),
                 .out = bench_frames_new(format, width, height),
                 .scratch = cvis_scratch_new()};
    const double floor = bench_floor_microseconds(work.in.bytes * batch, work.out.bytes * batch);
    const int rounds = floor < 10 ? 200 : 50;
    for (; cases->size > 0; cases++) {
        work.what = *cases;
        printf("| %s %d | %s | ", filter_names[cases->filter], cases->size,
               cvis_format_name(format));
        if (batch > 1)
            printf("%d of ", batch);
        printf("%d x %d | %.1f | ", width, height, bench_gpu_microseconds(run_ours, &work, rounds));
        const double npp = batch == 1 ? npp_microseconds(*cases, &work.in, &work.out) : NAN;
        if (!isnan(npp))
            printf("%.1f", npp);
        printf(" | %.1f |\n", floor);
    }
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
    static const Case some[] = {{DILATE, 3},    {DILATE, 15}, {DILATE, 63}, {GAUSSIAN, 5},
                                {GAUSSIAN, 15}, {BOX, 15},    {BOX, 63},    {0}};
    static const Case depth[] = {
        {DEPTH_GAUSSIAN, 5}, {DEPTH_GAUSSIAN, 63}, {DEPTH_BOX, 15},   {DEPTH_BOX, 63},
        {DEPTH_BOX, 255},    {DEPTH_MEDIAN, 3},    {DEPTH_MEDIAN, 5}, {0}};
    static const CvisFormat others[] = {
        CVIS_FORMAT_NV12,   CVIS_FORMAT_I420,     CVIS_FORMAT_YUY2,    CVIS_FORMAT_RGB,
        CVIS_FORMAT_GRAY16, CVIS_FORMAT_GRAY_F32, CVIS_FORMAT_RGBA_F32};
    if (bench_skips_without_gpu())
        return;
    puts("Microseconds a call.\n\n| Filter | Format | Size | cudavision | NPP | Floor |");
    puts("|---|---|---|---|---|---|");
    for (int scale = 1; scale <= 2; scale++) {
        print_rows(CVIS_FORMAT_GRAY8, 1920 * scale, 1080 * scale, 1, all);
        print_rows(CVIS_FORMAT_RGBA, 1920 * scale, 1080 * scale, 1, all);
    }
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        print_rows(others[index], 1920, 1080, 1, some);
    print_rows(CVIS_FORMAT_GRAY16, 1920, 1080, 1, depth);
    print_rows(CVIS_FORMAT_GRAY_F32, 1920, 1080, 1, depth);
    print_rows(CVIS_FORMAT_GRAY8, 640, 480, 1, few);
    print_rows(CVIS_FORMAT_GRAY8, 1241, 375, 1, few);
    print_rows(CVIS_FORMAT_GRAY8, 7680, 4320, 1, few);
    print_rows(CVIS_FORMAT_RGB, 224, 224, MAX_BATCH, few);
}
