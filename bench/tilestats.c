/* Tile statistics through the C API, beside the floor: a kernel that moves the same bytes. */
#include <cudavision/tilestats.h>
#include <stdio.h>

#include "bench.h"
#include "core/memory.h"
#include "frames.h"
#include "support/images.h"

#define PICTURE_STATS (CVIS_TILE_ALL & ~(CVIS_TILE_HISTOGRAM | CVIS_TILE_NEAREST))

typedef struct {
    const char *name;
    int tile_width, tile_height;
    unsigned stats;
    bool whole_frame;
} Setting;

static const Setting settings[] = {
    {"8 × 8", 8, 8, CVIS_TILE_DEVIATION, false},
    {"16 × 16", 16, 16, CVIS_TILE_DEVIATION, false},
    {"64 × 64", 64, 64, CVIS_TILE_DEVIATION, false},
    {"24 × 7", 24, 7, CVIS_TILE_DEVIATION, false},
    {"One tile", 0, 0, CVIS_TILE_DEVIATION, false},
    {"All", 8, 8, PICTURE_STATS, false},
    {"All, and the frame's", 8, 8, PICTURE_STATS, true},
    {"2 × 2", 2, 2, CVIS_TILE_DEVIATION, false},
    {"13 × 13", 13, 13, CVIS_TILE_DEVIATION, false},
    {"Sharpness, 32 × 32", 32, 32, CVIS_TILE_SHARPNESS, false},
    {"Histogram, 64 × 64", 64, 64, CVIS_TILE_HISTOGRAM, true},
};
enum {
    MAIN_SETTINGS = 7
};

typedef struct {
    CvisFormat format;
    int width, height;
} Input;

typedef struct {
    CvisTileStats *stats;
    BenchFrames frames, results;
} Work;

static void measure(void *data, int round, CvisStream stream)
{
    const Work *work = data;
    const CvisImage frame = bench_frame(&work->frames, round);
    assert_ok(cvis_tilestats_measure(work->stats, &frame,
                                     bench_frame(&work->results, round).planes[0].data, stream));
}

static CvisTileStats *stats_new(const Setting *setting, Input input, CvisMemory memory)
{
    CvisTileParams params = cvis_tile_params();
    params.tile_width = setting->tile_width;
    params.tile_height = setting->tile_height;
    params.stats = setting->stats;
    params.whole_frame = setting->whole_frame;
    if (input.format == CVIS_FORMAT_GRAY16) {
        params.input = CVIS_TILE_DEPTH;
        params.stats |= setting->stats == PICTURE_STATS ? CVIS_TILE_NEAREST : 0;
    }
    CvisTileStats *stats = NULL;
    assert_ok(cvis_tilestats_new(&params, input.format, input.width, input.height, memory, &stats));
    return stats;
}

/* Change reads and writes the kept frame as well. It holds neither alpha nor chroma. */
static size_t kept_bytes(const Setting *setting, Input input)
{
    if (!(setting->stats & CVIS_TILE_CHANGE))
        return 0;
    const CvisFormat format = input.format == CVIS_FORMAT_RGBA ? CVIS_FORMAT_RGB : input.format;
    return cvis_plane_row_bytes(format, 0, input.width) * input.height;
}

static void print_row(Input input, int first, int end, BenchFrames results)
{
    Work work = {.frames = bench_frames_new(input.format, input.width, input.height),
                 .results = results};
    printf("| %s %d × %d |", cvis_format_name(input.format), input.width, input.height);
    size_t floor_bytes = 0;
    double floor = 0;
    for (const Setting *setting = settings + first; setting < settings + end; setting++) {
        work.stats = stats_new(setting, input, CVIS_MEMORY_CUDA);
        const size_t kept = kept_bytes(setting, input);
        const size_t written = cvis_tile_result_bytes(cvis_tilestats_layout(work.stats));
        work.results.stride = cvis_round_up(written, 512);
        work.results.count = (int)(results.stride * results.count / work.results.stride);
        /* Settings whose bytes are within 1 % share a floor. */
        const size_t bytes = work.frames.bytes + 2 * kept + written;
        if (bytes > floor_bytes + bytes / 100 || floor_bytes > bytes + bytes / 100) {
            floor = bench_floor_microseconds(work.frames.bytes + kept, kept + written);
            floor_bytes = bytes;
        }
        printf(" %.1f (%.1f) |", bench_gpu_microseconds(measure, &work, 100), floor);
        cvis_tilestats_free(work.stats);
    }
    putchar('\n');
    bench_frames_free(&work.frames);
}

static void print_header(int first, int end)
{
    printf("| |");
    for (int index = first; index < end; index++)
        printf(" %s |", settings[index].name);
    printf("\n|---|");
    for (int index = first; index < end; index++)
        printf("---|");
    putchar('\n');
}

static void print_table(const Input *inputs, size_t count, int first, int end)
{
    BenchFrames results = bench_frames_new(CVIS_FORMAT_GRAY8, 16384, 1);
    print_header(first, end);
    for (size_t index = 0; index < count; index++)
        print_row(inputs[index], first, end, results);
    putchar('\n');
    bench_frames_free(&results);
}

static void print_cpu_row(Input input)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) image = image_random(input.format, input.width, input.height, random);
    printf("| %s %d × %d |", cvis_format_name(input.format), input.width, input.height);
    for (const Setting *setting = settings; setting < settings + MAIN_SETTINGS; setting++) {
        CvisTileStats *stats = stats_new(setting, input, CVIS_MEMORY_HOST);
        g_autofree float *results = g_malloc(cvis_tile_result_bytes(cvis_tilestats_layout(stats)));
        Work work = {
            stats, {.first = image, .count = 1}, {.first.planes[0].data = results, .count = 1}};
        printf(" %.0f |", bench_cpu_microseconds(measure, &work, 3));
        cvis_tilestats_free(stats);
    }
    putchar('\n');
}

void bench_tilestats(void)
{
    static const Input inputs[] = {
        {CVIS_FORMAT_GRAY8, 1920, 1080},   {CVIS_FORMAT_GRAY8, 3840, 2160},
        {CVIS_FORMAT_RGBA, 1920, 1080},    {CVIS_FORMAT_RGBA, 3840, 2160},
        {CVIS_FORMAT_RGB_F32, 1920, 1080}, {CVIS_FORMAT_RGB_F32, 3840, 2160},
        {CVIS_FORMAT_NV12, 3840, 2160},    {CVIS_FORMAT_GRAY16, 3840, 2160},
        {CVIS_FORMAT_P010, 3840, 2160},    {CVIS_FORMAT_RGB, 1241, 375},
        {CVIS_FORMAT_GRAY8, 320, 240},     {CVIS_FORMAT_GRAY8, 7680, 4320},
    };
    puts("Microseconds a frame, and the floor in brackets. Tiles give the deviation; \"All\" is "
         "every statistic but the histogram, of 8 × 8 tiles. GRAY16 is depth.\n");
    if (gpu_present()) {
        print_table(inputs, G_N_ELEMENTS(inputs), 0, MAIN_SETTINGS);
        print_table(inputs, 4, MAIN_SETTINGS, G_N_ELEMENTS(settings));
    }
    puts("On the CPU:\n");
    print_header(0, MAIN_SETTINGS);
    print_cpu_row(inputs[0]);
    print_cpu_row(inputs[2]);
}
