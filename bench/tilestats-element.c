/* What cudatilestats costs in a pipeline. */
#include <stdio.h>

#include "bench.h"
#include "pipeline.h"
#include "support/images.h"

static void print_row(const char *name, const char *properties, const CvisImage *image)
{
    g_autofree char *element = g_strconcat("cudatilestats ", properties, NULL);
    printf("| %s %d × %d | %s |", cvis_format_name(image->format), image->width, image->height,
           name);
    for (BenchMemory memory = BENCH_CUDA_MEMORY; memory <= BENCH_PAGEABLE; memory++) {
        const BenchPipeline pipeline = {.element = element, .inputs = {image}, .memory = memory};
        printf(" %.0f |",
               bench_pipeline_microseconds(&pipeline, memory == BENCH_CUDA_MEMORY ? 50 : 3));
    }
    putchar('\n');
}

void bench_tilestats_element(void)
{
    if (!gpu_present()) {
        puts("Skipped: no GPU.");
        return;
    }
    const char *const settings[][2] = {
        {"Meta", ""},
        {"Meta, awaited for a threshold", "threshold=250"},
        {"Meta of all but the histogram",
         "stats=deviation+mean+minimum+maximum+sharpness+change+clipped+valid"},
        {"Map", "output=map"},
        {"Overlay", "output=overlay"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) rgba = image_random(CVIS_FORMAT_RGBA, 1920, 1080, random);
    g_auto(CvisImage) small = image_random(CVIS_FORMAT_GRAY8, 641, 479, random);
    g_auto(CvisImage) large = image_random(CVIS_FORMAT_NV12, 3840, 2160, random);
    puts("Microseconds a frame for the whole pipeline, from appsrc to appsink.\n\n"
         "| Input | Result | CUDA memory | Pinned | Pageable |\n|---|---|---|---|---|");
    for (size_t index = 0; index < G_N_ELEMENTS(settings); index++)
        print_row(settings[index][0], settings[index][1], &rgba);
    print_row("Meta", "", &small);
    print_row("Meta", "", &large);
}
