/* Figures that are known by hand, on the CPU and the GPU, and what the API refuses. */
#include <math.h>

#include "core/image.h"
#include "results.h"

static Results measure(const CvisTileParams *params, const CvisImage *image, CvisMemory memory)
{
    g_auto(CvisImage) frame = image_copy_to(image, memory);
    return results_of(params, NULL, &frame);
}

static uint16_t *row16(const CvisImage *image, int y)
{
    return cvis_row(image->planes[0], y);
}

static CvisImage checkerboard(int width, int height, int even, int odd)
{
    const CvisImage image = image_new(CVIS_FORMAT_GRAY16, width, height, CVIS_MEMORY_HOST);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            row16(&image, y)[x] = (x + y) % 2 ? odd : even;
    return image;
}

static void test_bright_and_nearly_flat(CvisMemory memory)
{
    g_auto(CvisImage) image = checkerboard(2048, 1200, 65534, 65535);
    CvisTileParams params = cvis_tile_params();
    for (int side = 0; side <= 8; side += 8) {
        params.tile_width = params.tile_height = side;
        g_auto(Results) results = measure(&params, &image, memory);
        g_assert_cmpfloat(results_figure(&results, CVIS_TILE_DEVIATION, 0, 0), ==, 0.5);
    }
}

/* Laplacians of 4 x 65535 over the largest frame fill all 64 bits of their sum. */
static void test_largest_sums(CvisMemory memory)
{
    const int height = memory == CVIS_MEMORY_CUDA ? CVIS_MAX_SIDE : 64;
    g_auto(CvisImage) image = checkerboard(CVIS_MAX_SIDE, height, 0, 65535);
    CvisTileParams params = cvis_tile_params();
    params.tile_width = params.tile_height = 0;
    params.stats = CVIS_TILE_DEVIATION | CVIS_TILE_SHARPNESS;
    g_auto(Results) results = measure(&params, &image, memory);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_DEVIATION, 0, 0), ==, 32767.5);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_SHARPNESS, 0, 0), ==, 262140.0F * 262140);
}

static void test_floats_far_from_zero(CvisMemory memory)
{
    g_auto(CvisImage) image = image_new(CVIS_FORMAT_GRAY_F32, 600, 400, CVIS_MEMORY_HOST);
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            ((float *)cvis_row(image.planes[0], y))[x] = y % 2 ? 1e6F : 1e6F + 0.0625F;
    CvisTileParams params = cvis_tile_params();
    for (int side = 0; side <= 8; side += 8) {
        params.tile_width = params.tile_height = side;
        g_auto(Results) results = measure(&params, &image, memory);
        g_assert_cmpfloat_with_epsilon(results_figure(&results, CVIS_TILE_DEVIATION, 0, 0), 0.03125,
                                       1e-8);
    }
}

static void test_edge_tiles(CvisMemory memory)
{
    g_auto(CvisImage) image = checkerboard(10, 9, 500, 500);
    row16(&image, 8)[9] = 700;
    CvisTileParams params = cvis_tile_params();
    params.stats |= CVIS_TILE_MEAN;
    g_auto(Results) results = measure(&params, &image, memory);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_DEVIATION, 1, 0), ==, 0);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_MEAN, 0, 1), ==, 500);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_DEVIATION, 1, 1), ==, 100);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_MEAN, 1, 1), ==, 600);
}

static void test_blur_lowers_sharpness(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) image = image_random(CVIS_FORMAT_GRAY16, 64, 64, random);
    CvisTileParams params = cvis_tile_params();
    params.columns = params.rows = 1;
    params.stats = CVIS_TILE_SHARPNESS;
    float last = INFINITY;
    for (int blurs = 0; blurs < 10; blurs++) {
        g_auto(Results) results = measure(&params, &image, memory);
        g_assert_cmpfloat(results.figures[0], <, last);
        last = results.figures[0];
        for (int y = 0; y < 64; y++)
            for (int x = 0; x < 64; x++) {
                uint16_t *row = row16(&image, y);
                const uint16_t *next = row16(&image, MIN(y + 1, 63));
                row[x] = (row[x] + row[MIN(x + 1, 63)] + next[x] + next[MIN(x + 1, 63)]) / 4;
            }
    }
}

static void test_stray_pixel(CvisMemory memory)
{
    g_auto(CvisImage) image = checkerboard(16, 8, 0, 2500);
    for (int y = 0; y < 8; y++)
        memset(row16(&image, y) + 8, 0, 8 * sizeof(uint16_t));
    row16(&image, 3)[4] = row16(&image, 3)[12] = 100;
    CvisTileParams params = cvis_tile_params();
    params.stats = CVIS_TILE_NEAREST | CVIS_TILE_VALID;
    params.input = CVIS_TILE_DEPTH;
    params.units.scale = 0.001;
    g_auto(Results) results = measure(&params, &image, memory);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_NEAREST, 0, 0), ==, 2.5);
    g_assert_cmpfloat(results_figure(&results, CVIS_TILE_VALID, 0, 0), ==, 0.5);
    g_assert_true(isnan(results_figure(&results, CVIS_TILE_NEAREST, 1, 0)));
}

static void test_memory(CvisMemory memory)
{
    CvisTileParams params = cvis_tile_params();
    for (size_t frames = 0; frames <= 1; frames++) {
        params.stats = CVIS_TILE_SHARPNESS | (frames ? CVIS_TILE_CHANGE : 0);
        CvisTileStats *stats = NULL;
        assert_ok(cvis_tilestats_new(&params, CVIS_FORMAT_RGB, 1920, 1080, memory, &stats));
        g_assert_cmpuint(cvis_tilestats_scratch_bytes(stats), <, frames * 1920 * 1080 * 3 + 1024);
        cvis_tilestats_free(stats);
    }
}

static CvisStatus try_params(CvisTileParams params, CvisFormat format, int side)
{
    CvisTileStats *stats = NULL;
    const CvisStatus status =
        cvis_tilestats_new(&params, format, side, side, CVIS_MEMORY_HOST, &stats);
    cvis_tilestats_free(stats);
    return status;
}

#define assert_refused(change, words)                                                              \
    do {                                                                                           \
        CvisTileParams params = cvis_tile_params();                                                \
        (change);                                                                                  \
        assert_fails(try_params(params, CVIS_FORMAT_RGB, 100), CVIS_ERROR_ARGUMENT, words);        \
    } while (0)

static void test_refused_settings(void)
{
    assert_refused(params.tile_width = 1, "tile width is 1");
    assert_refused(params.tile_height = -3, "tile height is -3");
    assert_refused(params.rows = 51, "51 rows");
    assert_refused(params.stats = 0, "at least one");
    assert_refused(params.stats = CVIS_TILE_NEAREST, "depth or disparity");
    assert_refused(params.input = CVIS_TILE_DEPTH, "is RGB");
    assert_refused(params.bins = 257, "bins");
    assert_refused(params.high = 1023, "high end");
    assert_refused(params.low = NAN, "low end");
    assert_refused(params.low = params.high = 7, "empty");
    CvisTileParams huge = cvis_tile_params();
    huge.tile_width = huge.tile_height = 2;
    huge.stats = CVIS_TILE_HISTOGRAM;
    assert_fails(try_params(huge, CVIS_FORMAT_GRAY8, CVIS_MAX_SIDE), CVIS_ERROR_MEMORY, "4096 MiB");
}

static void test_refused_frames(void)
{
    const CvisTileParams params = cvis_tile_params();
    CvisTileStats *stats = NULL;
    assert_ok(cvis_tilestats_new(&params, CVIS_FORMAT_RGBA, 8, 8, CVIS_MEMORY_HOST, &stats));
    g_auto(CvisImage) right = image_new(CVIS_FORMAT_RGBA, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) wider = image_new(CVIS_FORMAT_RGBA, 9, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) grey = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    float figure = 0;
    assert_fails(cvis_tilestats_measure(stats, &wider, &figure, NULL), CVIS_ERROR_ARGUMENT, "9x8");
    assert_fails(cvis_tilestats_measure(stats, &grey, &figure, NULL), CVIS_ERROR_ARGUMENT, "GRAY8");
    assert_fails(cvis_tilestats_measure(stats, &right, NULL, NULL), CVIS_ERROR_ARGUMENT, "NULL");
    assert_fails(cvis_tilestats_overlay(stats, &(CvisTileOverlay){.stat = CVIS_TILE_DEVIATION},
                                        &figure, &right, NULL),
                 CVIS_ERROR_ARGUMENT, "no frame");
    cvis_tilestats_free(stats);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_test_in_each_memory("/tilestats/bright-and-nearly-flat", test_bright_and_nearly_flat);
    add_test_in_each_memory("/tilestats/largest-sums", test_largest_sums);
    add_test_in_each_memory("/tilestats/floats-far-from-zero", test_floats_far_from_zero);
    add_test_in_each_memory("/tilestats/edge-tiles", test_edge_tiles);
    add_test_in_each_memory("/tilestats/blur-lowers-sharpness", test_blur_lowers_sharpness);
    add_test_in_each_memory("/tilestats/stray-pixel", test_stray_pixel);
    add_test_in_each_memory("/tilestats/memory", test_memory);
    g_test_add_func("/tilestats/refused-settings", test_refused_settings);
    g_test_add_func("/tilestats/refused-frames", test_refused_frames);
    return g_test_run();
}
