/* The GPU's memory bandwidth, which every floor is measured against. */
#include <stdio.h>

#include "bench.h"
#include "frames.h"
#include "support/images.h"

static void copy(void *data, int round, CvisStream stream)
{
    const CvisImage *images = data;
    assert_ok(cvis_image_copy(&images[0], &images[1], stream));
}

void bench_copy(void)
{
    if (bench_skips_without_gpu())
        return;
    enum {
        SIDE = 8192
    };
    g_auto(CvisImage) source = image_new(CVIS_FORMAT_RGBA, SIDE, SIDE, CVIS_MEMORY_CUDA);
    g_auto(CvisImage) target = image_new(CVIS_FORMAT_RGBA, SIDE, SIDE, CVIS_MEMORY_CUDA);
    CvisImage images[] = {source, target};
    const double bytes = 2.0 * SIDE * SIDE * 4;
    printf("A copy on the GPU reads and writes %.2f TB/s.\n",
           bytes / bench_gpu_microseconds(copy, images, 10) / 1e6);
}
