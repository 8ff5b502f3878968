#include "results.h"

#include <cuda_runtime_api.h>
#include <math.h>

#include "core/format.h"
#include "core/image.h"
#include "core/memory.h"

void results_clear(Results *results)
{
    g_free(results->figures);
}

Results results_of(const CvisTileParams *params, const CvisImage *previous, const CvisImage *frame)
{
    CvisTileStats *stats = NULL;
    assert_ok(cvis_tilestats_new(params, frame->format, frame->width, frame->height, frame->memory,
                                 &stats));
    const size_t bytes = cvis_tile_result_bytes(cvis_tilestats_layout(stats));
    const Results results = {*cvis_tilestats_layout(stats), g_malloc(bytes)};
    memset(results.figures, 0xee, bytes);
    void *figures = results.figures;
    if (frame->memory == CVIS_MEMORY_CUDA) {
        assert_ok(cvis_alloc(CVIS_MEMORY_CUDA, bytes, "the results", &figures));
        cudaMemcpy(figures, results.figures, bytes, cudaMemcpyHostToDevice);
    }
    if (previous)
        assert_ok(cvis_tilestats_measure(stats, previous, figures, NULL));
    assert_ok(cvis_tilestats_measure(stats, frame, figures, NULL));
    if (frame->memory == CVIS_MEMORY_CUDA) {
        g_assert_cmpint(cudaMemcpy(results.figures, figures, bytes, cudaMemcpyDeviceToHost), ==,
                        cudaSuccess);
        cvis_free(CVIS_MEMORY_CUDA, figures);
    }
    cvis_tilestats_free(stats);
    return results;
}

float results_figure(const Results *results, CvisTileStat stat, int column, int row)
{
    const CvisTileLayout *layout = &results->layout;
    return results->figures[cvis_tile_plane_start(layout, cvis_tile_plane(layout, stat, 0)) +
                            (size_t)row * layout->x.count + column];
}

void assert_results_near(const Results *actual, const Results *expected, double tolerance)
{
    const CvisTileLayout *layout = &expected->layout;
    g_assert_cmpuint(cvis_tile_result_bytes(&actual->layout), ==, cvis_tile_result_bytes(layout));
    const size_t tiles = cvis_tile_plane_start(layout, 1);
    for (size_t index = 0; index < cvis_tile_result_bytes(layout) / sizeof(float); index++) {
        const double got = actual->figures[index];
        const double wanted = expected->figures[index];
        /* Floats are rounded at the size of the samples, which is about 1. */
        const double size = fabs(wanted) + (tolerance >= 1e-5 ? 0.01 : 0);
        if (got != wanted && !(isnan(got) && isnan(wanted)) &&
            !(isfinite(wanted) && fabs(got - wanted) <= tolerance * size))
            g_error("%dx%d in %dx%d tiles, stats %#x of %d channels: figure %zu of plane %zu is "
                    "%.9g, not %.9g",
                    layout->x.pixels, layout->y.pixels, layout->x.count, layout->y.count,
                    layout->stats, layout->channels, index % tiles, index / tiles, got, wanted);
    }
}

static CvisImage frame_random(CvisFormat format, int width, int height, GRand *random)
{
    const CvisImage image = image_random(format, width, height, random);
    const size_t bytes = cvis_format_info(format)->sample_bytes;
    const float floats[] = {0, 1, NAN, INFINITY, -INFINITY, 7};
    const int share = g_rand_int_range(random, 0, 4);
    for (int plane = 0; plane < cvis_format_planes(format); plane++) {
        const int samples = (int)(cvis_plane_row_bytes(format, plane, width) / bytes);
        const int rows = cvis_plane_rows(format, plane, height);
        for (int count = samples * rows * share * share / 6; count > 0; count--) {
            const guint32 draw = g_rand_int(random);
            char *row = cvis_row(image.planes[plane], g_rand_int_range(random, 0, rows));
            char *sample = row + (draw >> 8) % samples * bytes;
            if (bytes == sizeof(float))
                memcpy(sample, &floats[draw % G_N_ELEMENTS(floats)], bytes);
            else
                memset(sample, draw % 3 ? 0 : 255, bytes);
        }
    }
    return image;
}

static int tile_random(GRand *random)
{
    const int common[] = {0, 2, 4, 7, 8, 8, 16, 24, 64, 100};
    return g_rand_boolean(random) ? common[g_rand_int(random) % G_N_ELEMENTS(common)]
                                  : g_rand_int_range(random, 2, 40);
}

Case case_random(CvisFormat format, int largest_side, GRand *random)
{
    const int multiple = g_rand_boolean(random) ? 4 : 1;
    const int width = g_rand_int_range(random, 1, largest_side / multiple + 1) * multiple;
    const int height = g_rand_int_range(random, 1, largest_side + 1);
    Case test = {cvis_tile_params(), frame_random(format, width, height, random),
                 frame_random(format, width, height, random)};
    test.frame.colorimetry.full_range = g_rand_boolean(random);
    CvisTileParams *params = &test.params;
    params->tile_width = tile_random(random);
    params->tile_height = g_rand_boolean(random) ? params->tile_width : tile_random(random);
    if (g_rand_int(random) % 4 == 0) {
        params->columns = g_rand_int_range(random, 0, MIN(width / 2, 9) + 1);
        params->rows = g_rand_int_range(random, 0, MIN(height / 2, 9) + 1);
    }
    if (format == CVIS_FORMAT_GRAY16 || format == CVIS_FORMAT_GRAY_F32)
        params->input = g_rand_int_range(random, 0, CVIS_TILE_DISPARITY + 1);
    params->units = (CvisTileUnits){0.25, 3, g_rand_boolean(random) ? 50 : 0, 1.5};
    const unsigned choices[] = {CVIS_TILE_DEVIATION, CVIS_TILE_DEVIATION | CVIS_TILE_MEAN,
                                CVIS_TILE_ALL, g_rand_int(random) & CVIS_TILE_ALL,
                                1U << g_rand_int(random) % 10};
    params->stats = choices[g_rand_int(random) % G_N_ELEMENTS(choices)];
    if (params->input == CVIS_TILE_PICTURE)
        params->stats &= ~CVIS_TILE_NEAREST;
    params->stats = params->stats ? params->stats : CVIS_TILE_VALID;
    params->per_channel = g_rand_boolean(random);
    params->whole_frame = g_rand_boolean(random);
    /* Powers of two keep the bins of floats free of rounding. */
    const bool floats = cvis_format_info(format)->sample_bytes == sizeof(float);
    params->bins = floats ? 1 << g_rand_int(random) % 9 : g_rand_int_range(random, 1, 257);
    if (g_rand_boolean(random)) {
        params->low = floats ? 0.25 : 20;
        params->high = floats ? 0.75 : 201;
    }
    return test;
}

void case_clear(Case *test)
{
    cvis_image_free(&test->previous);
    cvis_image_free(&test->frame);
}
