/* Whole pipelines: chains of elements, the way from and to system memory, and the start. */
#include <gst/gst.h>
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "frames.h"
#include "pipeline.h"
#include "support/images.h"

#define FILTERS                                                                                    \
    "cudadistort rotate=10 ! cudablur size=5 ! cudamorphology size=5 ! cudatilestats ! "           \
    "cudanormalize output-max=200"
#define STEREO "cudastereo ! cudablur method=median ! cudatilestats stats=nearest"

static void print_frame_times(const char *chain, const CvisImage *image)
{
    const BenchPipeline pipeline = {
        .element = chain, .inputs = {image, g_str_has_prefix(chain, "cudastereo") ? image : NULL}};
    printf("| `%s` |", chain);
    bench_print_throughputs(pipeline);
    bench_print_latencies(pipeline);
    putchar('\n');
}

/* From the start of a new process until its first output can be read. */
static void print_start(const char *chain)
{
    g_autofree char *line = g_strdup_printf(
        "gst-launch-1.0 -q videotestsrc num-buffers=1 ! "
        "video/x-raw,format=RGBA,width=1920,height=1080 ! %s ! video/x-raw ! fdsink",
        chain);
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    g_autoptr(GError) error = NULL;
    int output = -1;
    const gint64 start = g_get_monotonic_time();
    g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                             &output, NULL, &error);
    g_assert_no_error(error);
    char bytes[1 << 16];
    g_assert_cmpint(read(output, bytes, 1), ==, 1);
    printf("| `%s` | %.0f |\n", chain, (double)(g_get_monotonic_time() - start) / 1000);
    while (read(output, bytes, sizeof bytes) > 0)
        continue;
    close(output);
}

void bench_chains(void)
{
    if (bench_skips_without_gpu())
        return;
    gst_init(NULL, NULL);
    g_autoptr(GstElementFactory) upload = gst_element_factory_find("cudaupload");
    const char *const peer = "cudaupload ! video/x-raw(memory:CUDAMemory) ! cudadownload";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) image = image_random(CVIS_FORMAT_RGBA, 1920, 1080, random);

    puts("Microseconds a 1080p RGBA frame.\n");
    puts("| | CUDA memory | Pinned | Pageable | Latency, pinned | Latency, pageable |");
    puts("|---|---|---|---|---|---|");
    if (upload)
        print_frame_times(peer, &image);
    print_frame_times("cudablur size=5", &image);
    print_frame_times(FILTERS, &image);
    print_frame_times(STEREO, &image);

    puts("\n| | Milliseconds to the first frame |\n|---|---|");
    if (upload)
        print_start(peer);
    print_start("cudablur size=5");
    print_start(FILTERS " ! cudastereo layout=side-by-side");
}
