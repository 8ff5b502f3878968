/* cudadistort in a pipeline, in each kind of memory. */
#include <stdio.h>

#include "bench.h"
#include "pipeline.h"
#include "support/images.h"

#define LENS                                                                                       \
    "intrinsics=\"<1171,1171,960,540>\" distortion=\"<-0.28,0.07,0,0,0>\" "                        \
    "calibration-size=1920x1080"

static const struct {
    const char *name, *element;
    CvisFormat format;
    int width, height;
} rows[] = {
    {"Undistort", "cudadistort " LENS, CVIS_FORMAT_GRAY8, 640, 360},
    {"Undistort", "cudadistort " LENS, CVIS_FORMAT_NV12, 1920, 1080},
    {"Undistort", "cudadistort " LENS, CVIS_FORMAT_RGBA, 1920, 1080},
    {"Undistort", "cudadistort " LENS, CVIS_FORMAT_NV12, 3840, 2160},
    {"Random affine", "cudadistort random-rotate=30 random-scale=0.2", CVIS_FORMAT_RGBA, 1920,
     1080},
};

void bench_distort_element(void)
{
    if (!gpu_present()) {
        puts("Skipped: no GPU.");
        return;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    puts("| Microseconds a frame | Format | Size | CUDA memory | Pinned | Pageable |");
    puts("|---|---|---|---|---|---|");
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        g_auto(CvisImage) input =
            image_random(rows[row].format, rows[row].width, rows[row].height, random);
        printf("| %s | %s | %d x %d |", rows[row].name, cvis_format_name(input.format), input.width,
               input.height);
        for (BenchMemory memory = 0; memory <= BENCH_PAGEABLE; memory++) {
            const bool transfers = memory != BENCH_CUDA_MEMORY;
            const BenchPipeline pipeline = {.element = rows[row].element,
                                            .inputs = {&input},
                                            .memory = memory,
                                            .queued = transfers};
            printf(" %.0f |", bench_pipeline_microseconds(&pipeline, transfers ? 16 : 200));
        }
        puts("");
    }
}
