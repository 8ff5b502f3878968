/* cvis_normalize() beside the floor: its common uses, and every pair of formats. */
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "core/memory.h"
#include "frames.h"
#include "normalize/frames.h"

typedef struct {
    int width, height;
} Size;

/* Noise from which frames of any form are cut, one after the other. Read as half floats it has a
 * few NaN, which cost what other values do. */
typedef struct {
    BenchFrames integers, floats, output;
} Arenas;

typedef struct {
    Frame form;
    Size size;
    const BenchFrames *arena;
    size_t bytes;
} Side;

typedef struct {
    Side input, output;
    CvisNormalizeParams params;
    CvisNormalizer *normalizer;
    size_t bytes_read;
    int depth;
    bool jumps; /* the range differs widely from each frame to the next */
} Work;

static Arenas arenas_new(void)
{
    return (Arenas){bench_frames_new(CVIS_FORMAT_RGBA, 16384, 8200),
                    bench_frames_new(CVIS_FORMAT_GRAY_F32, 16384, 8200),
                    bench_frames_new(CVIS_FORMAT_RGBA, 16384, 8200)};
}

static void arenas_free(Arenas *arenas)
{
    bench_frames_free(&arenas->integers);
    bench_frames_free(&arenas->floats);
    bench_frames_free(&arenas->output);
}

/* Goes on through the arena from call to call, so that short runs find nothing in the cache. */
static void *next_pixels(const Side *side, size_t *cursor)
{
    const size_t stride = cvis_round_up(side->bytes, 512);
    if (*cursor + stride > side->arena->bytes)
        *cursor = 0;
    *cursor += stride;
    return (char *)side->arena->first.planes[0].data + *cursor - stride;
}

static size_t input_cursor, output_cursor;

static Frame next_frame(const Side *side, size_t *cursor)
{
    Frame frame = side->form;
    lay_out(&frame, side->size.width, side->size.height, 0, CVIS_MEMORY_CUDA,
            next_pixels(side, cursor));
    return frame;
}

static void normalize(void *data, int round, CvisStream stream)
{
    Work *work = data;
    if (work->jumps)
        work->params.low_percentile = 1 + round % 2;
    const Frame input = next_frame(&work->input, &input_cursor);
    const Frame output = next_frame(&work->output, &output_cursor);
    assert_ok(cvis_normalize(work->normalizer, &work->params, pixels_of(&input), pixels_of(&output),
                             NULL, stream));
}

static void move_bytes(void *data, int round, CvisStream stream)
{
    const Work *work = data;
    assert_ok(bench_move_bytes(next_pixels(&work->input, &input_cursor), work->bytes_read,
                               next_pixels(&work->output, &output_cursor), work->output.bytes,
                               work->depth, stream));
}

static double floor_of(Work *work, int rounds)
{
    double best = INFINITY;
    for (work->depth = 1; work->depth <= 4; work->depth *= 2)
        best = fmin(best, bench_gpu_microseconds(move_bytes, work, rounds));
    return best;
}

static Side side_of(Frame form, Size size, const BenchFrames *arena)
{
    return (Side){form, size, arena, lay_out(&form, size.width, size.height, 0, 0, NULL)};
}

static Work work_of(const Arenas *arenas, Frame from, Size from_size, Frame to, Size to_size)
{
    const bool floats = from.tensor.channels && from.tensor.type == CVIS_SAMPLE_FLOAT32;
    Work work = {side_of(from, from_size, floats ? &arenas->floats : &arenas->integers),
                 side_of(to, to_size, &arenas->output),
                 cvis_normalize_params(),
                 NULL,
                 0,
                 0,
                 false};
    work.bytes_read = work.input.bytes;
    return work;
}

typedef struct {
    const char *name;
    Frame from, to;
    int side; /* of a square output; 0 keeps the size */
    CvisValuesSource values;
    bool auto_range, extremes, jumps, antialias;
    CvisColormap colormap;
} Use;

static void time_use(const Arenas *arenas, const Use *use, Size size, CvisNormalizer *normalizer)
{
    Work work =
        work_of(arenas, use->from, size, use->to, use->side ? (Size){use->side, use->side} : size);
    work.normalizer = normalizer;
    work.jumps = use->jumps;
    CvisNormalizeParams *params = &work.params;
    params->fit = CVIS_FIT_LETTERBOX;
    params->mean.source = params->deviation.source = use->values;
    params->auto_range = use->auto_range;
    params->antialias = use->antialias;
    params->colormap = use->colormap;
    if (use->extremes) {
        params->low_percentile = 0;
        params->high_percentile = 100;
    }
    /* A linear filter reads two rows of each plane for a row of output. */
    if (use->side && !use->antialias) {
        const double rows_read = 2.0 * use->side / size.width;
        work.bytes_read =
            (size_t)((fmin(rows_read, 1) + fmin(2 * rows_read, 1) / 2) * size.width * size.height);
    }
    const int rounds = size.height > 2160 ? 4 : 40;
    printf(" %.1f, %.1f |", bench_gpu_microseconds(normalize, &work, rounds),
           floor_of(&work, rounds));
}

void bench_normalize(void)
{
    if (bench_skips_without_gpu())
        return;
    const Frame gray8 = image_form(CVIS_FORMAT_GRAY8);
    const Frame gray16 = image_form(CVIS_FORMAT_GRAY16);
    const Frame nv12 = image_form(CVIS_FORMAT_NV12);
    const Frame rgb = image_form(CVIS_FORMAT_RGB);
    const Frame gray_float = tensor_form(CVIS_SAMPLE_FLOAT32, 1, false);
    const Frame rgba_float = tensor_form(CVIS_SAMPLE_FLOAT32, 4, false);
    const Frame planar = tensor_form(CVIS_SAMPLE_FLOAT32, 3, true);
    const Frame planar_half = tensor_form(CVIS_SAMPLE_FLOAT16, 3, true);
    const CvisValuesSource imagenet = CVIS_VALUES_IMAGENET;
    const Use uses[] = {
        {"Range map, RGBA float", rgba_float, rgba_float, .side = 0},
        {"Range map, grey float", gray_float, gray_float, .side = 0},
        {"RGB to planar float, mean and deviation", rgb, planar, .values = imagenet},
        {"The same, measured on each frame", rgb, planar, .values = CVIS_VALUES_FRAME},
        {"NV12 letterboxed to 640 × 640 float", nv12, planar, 640, .values = imagenet},
        {"The same, half float", nv12, planar_half, 640, .values = imagenet},
        {"The same, antialiased", nv12, planar_half, 640, .values = imagenet, .antialias = true},
        {"The same, to 32 × 32", nv12, planar_half, 32, .values = imagenet, .antialias = true},
        {"Automatic range, 16 to 8 bits, extremes", gray16, gray8, .auto_range = true,
         .extremes = true},
        {"The same, percentiles", gray16, gray8, .auto_range = true},
        {"The same, at a cut in every frame", gray16, gray8, .auto_range = true, .jumps = true},
        {"Percentiles, to RGBA by a colour map", gray16, image_form(CVIS_FORMAT_RGBA),
         .auto_range = true, .colormap = CVIS_COLORMAP_DUSK},
    };
    const Size sizes[] = {{640, 480},   {1241, 375},  {1920, 1080},
                          {3840, 2160}, {3839, 2159}, {7680, 4320}};

    Arenas arenas = arenas_new();
    CvisNormalizer *normalizer = NULL;
    assert_ok(cvis_normalizer_new(CVIS_MEMORY_CUDA, &normalizer));
    puts("Microseconds a frame, and the floor.\n");
    puts("| | 640×480 | 1241×375 | 1080p | 4K | 3839×2159 | 8K |\n|---|---|---|---|---|---|---|");
    for (size_t use = 0; use < G_N_ELEMENTS(uses); use++) {
        printf("| %s |", uses[use].name);
        for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++)
            time_use(&arenas, &uses[use], sizes[size], normalizer);
        puts("");
    }
    cvis_normalizer_free(normalizer);
    arenas_free(&arenas);
}

static double ratio_to_floor(const Arenas *arenas, Frame from, Frame to, Size size)
{
    enum {
        ROUNDS = 10,
        MOST_HALF_BYTES = 32, /* of a pixel */
    };
    Work work = work_of(arenas, from, size, to, size);
    const size_t pixels = (size_t)size.width * size.height;
    const bool makes_gray =
        to.tensor.channels ? to.tensor.channels == 1 : to.image.format <= CVIS_FORMAT_GRAY16;
    if (makes_gray && !from.tensor.channels && cvis_format_planes(from.image.format) > 1)
        work.bytes_read = from.image.format == CVIS_FORMAT_P010 ? 2 * pixels : pixels;

    /* Pairs that move as many bytes share a floor. */
    static struct {
        size_t pixels;
        double microseconds;
    } floors[MOST_HALF_BYTES + 1][MOST_HALF_BYTES + 1];
    __auto_type known = &floors[2 * work.bytes_read / pixels][2 * work.output.bytes / pixels];
    if (known->pixels != pixels)
        known->microseconds = floor_of(&work, ROUNDS);
    known->pixels = pixels;
    return bench_gpu_microseconds(normalize, &work, ROUNDS) / known->microseconds;
}

/* Prints the table's head. CUDAVISION_BENCH_FORMATS may list the names to keep, between commas. */
static int choose_forms(Frame forms[FORMS])
{
    const char *list = g_getenv("CUDAVISION_BENCH_FORMATS");
    g_auto(GStrv) wanted = list ? g_strsplit(list, ",", -1) : NULL;
    int count = 0;
    printf("| |");
    for (int index = 0; index < FORMS; index++) {
        forms[count] = form_at(index);
        g_autofree char *name = form_name(&forms[count]);
        if (!wanted || g_strv_contains((const char *const *)wanted, name)) {
            printf(" %s |", name);
            count++;
        }
    }
    printf("\n|---|");
    for (int index = 0; index < count; index++)
        printf("---|");
    return count;
}

static void time_pairs(const Arenas *arenas, Size size)
{
    printf("Time over the floor at %d×%d, from the row's format to the column's.\n\n", size.width,
           size.height);
    Frame forms[FORMS];
    const int form_count = choose_forms(forms);
    double ratios[FORMS * FORMS] = {0};
    int count = 0;
    for (int from = 0; from < form_count; from++) {
        g_autofree char *name = form_name(&forms[from]);
        printf("\n| %s |", name);
        for (int to = 0; to < form_count; to++) {
            ratios[count] = ratio_to_floor(arenas, forms[from], forms[to], size);
            printf(" %.2f |", ratios[count++]);
        }
    }
    const double median = bench_median(ratios, count);
    printf("\n\nOf %d pairs, the median is %.2f and the worst %.2f.\n\n", count, median,
           ratios[MAX(count - 1, 0)]);
}

void bench_normalize_formats(void)
{
    if (bench_skips_without_gpu())
        return;
    Arenas arenas = arenas_new();
    time_pairs(&arenas, (Size){1920, 1080});
    time_pairs(&arenas, (Size){3840, 2160});
    arenas_free(&arenas);
}
