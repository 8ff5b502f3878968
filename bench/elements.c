/* The common uses of each filter in a pipeline, in each kind of memory. */
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "pipeline.h"
#include "support/images.h"

typedef struct {
    const char *name;
    CvisFormat format;
    int width, height;
    const char *element, *output_caps;
} Use;

static void print_table(const Use *uses, size_t count)
{
    if (bench_skips_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    puts("Microseconds a frame, from appsrc to appsink.\n");
    puts("| | Input | CUDA memory | Pinned | Pageable |\n|---|---|---|---|---|");
    for (const Use *use = uses; use < uses + count; use++) {
        g_auto(CvisImage) input = image_random(use->format, use->width, use->height, random);
        printf("| %s | %s %d × %d |", use->name, cvis_format_name(use->format), use->width,
               use->height);
        bench_print_throughputs((BenchPipeline){
            .element = use->element, .output_caps = use->output_caps, .inputs = {&input}});
        putchar('\n');
    }
}

void bench_distort_element(void)
{
    const char *lens = "cudadistort intrinsics=\"<1171,1171,960,540>\" "
                       "distortion=\"<-0.28,0.07,0,0,0>\" calibration-size=1920x1080";
    const Use uses[] = {
        {"Undistort", CVIS_FORMAT_GRAY8, 640, 360, .element = lens},
        {"Undistort", CVIS_FORMAT_NV12, 1920, 1080, .element = lens},
        {"Undistort", CVIS_FORMAT_RGBA, 1920, 1080, .element = lens},
        {"Undistort", CVIS_FORMAT_NV12, 3840, 2160, .element = lens},
        {"Random affine", CVIS_FORMAT_RGBA, 1920, 1080,
         .element = "cudadistort random-rotate=30 random-scale=0.2"},
    };
    print_table(uses, G_N_ELEMENTS(uses));
}

void bench_normalize_element(void)
{
    const char *letterbox = "cudanormalize fit=letterbox";
    const char *tensor = "other/tensors,types=float32,dimensions=640:640:3:1";
    const char *auto_range = "cudanormalize auto-range=true";
    const char *grey = "video/x-raw,format=GRAY8";
    const Use uses[] = {
        {"Letterboxed to 640 × 640 float", CVIS_FORMAT_NV12, 1920, 1080, letterbox, tensor},
        {"Letterboxed to 640 × 640 float", CVIS_FORMAT_NV12, 3840, 2160, letterbox, tensor},
        {"Automatic range, to 8 bits", CVIS_FORMAT_GRAY16, 1920, 1080, auto_range, grey},
        {"Automatic range, to 8 bits", CVIS_FORMAT_GRAY16, 3840, 2160, auto_range, grey},
    };
    print_table(uses, G_N_ELEMENTS(uses));
}

void bench_tilestats_element(void)
{
    const Use uses[] = {
        {"Meta", CVIS_FORMAT_GRAY8, 641, 479, .element = "cudatilestats"},
        {"Meta", CVIS_FORMAT_NV12, 3840, 2160, .element = "cudatilestats"},
        {"Meta", CVIS_FORMAT_RGBA, 1920, 1080, .element = "cudatilestats"},
        {"Meta, awaited for a threshold", CVIS_FORMAT_RGBA, 1920, 1080,
         .element = "cudatilestats threshold=250"},
        {"Meta of all but the histogram", CVIS_FORMAT_RGBA, 1920, 1080,
         .element = "cudatilestats "
                    "stats=deviation+mean+minimum+maximum+sharpness+change+clipped+valid"},
        {"Map", CVIS_FORMAT_RGBA, 1920, 1080, .element = "cudatilestats output=map"},
        {"Overlay", CVIS_FORMAT_RGBA, 1920, 1080, .element = "cudatilestats output=overlay"},
    };
    print_table(uses, G_N_ELEMENTS(uses));
}

void bench_neighbourhood_element(void)
{
    const Use uses[] = {
        {"Dilate 7", CVIS_FORMAT_NV12, 1920, 1080, .element = "cudamorphology size=7"},
        {"Dilate 7", CVIS_FORMAT_RGBA, 1920, 1080, .element = "cudamorphology size=7"},
        {"Gaussian 5", CVIS_FORMAT_NV12, 1920, 1080, .element = "cudablur size=5"},
        {"Gaussian 5", CVIS_FORMAT_RGBA, 1920, 1080, .element = "cudablur size=5"},
    };
    print_table(uses, G_N_ELEMENTS(uses));
}
