/* Warps through the C API, beside the floor and NPP. */
#include <cudavision/distort.h>
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "core/image.h"
#include "frames.h"
#include "npp.h"
#include "support/images.h"

typedef enum {
    UNDISTORT,
    UNDISTORT_CUBIC,
    AFFINE,
    PERSPECTIVE,
    MAP,
    /* NPP is not timed for these. */
    UNDISTORT_NEAREST,
    AFFINE_REFLECT,
    HALVE,
    PINCH,
    ELASTIC,
    EQUIRECTANGULAR,
} Warp;

static const char *const warp_names[] = {
    [UNDISTORT] = "Undistort, linear",
    [UNDISTORT_CUBIC] = "Undistort, cubic",
    [AFFINE] = "Affine",
    [PERSPECTIVE] = "Perspective",
    [MAP] = "Supplied map",
    [UNDISTORT_NEAREST] = "Undistort, nearest",
    [AFFINE_REFLECT] = "Affine, reflecting",
    [HALVE] = "Halve, antialiased",
    [PINCH] = "Pinch",
    [ELASTIC] = "Elastic",
    [EQUIRECTANGULAR] = "View out of 360 degrees",
};

static const struct {
    Warp warp;
    CvisFormat format;
} rows[] = {
    {UNDISTORT, CVIS_FORMAT_GRAY8},
    {UNDISTORT, CVIS_FORMAT_RGBA},
    {UNDISTORT, CVIS_FORMAT_NV12},
    {UNDISTORT_CUBIC, CVIS_FORMAT_GRAY8},
    {UNDISTORT_CUBIC, CVIS_FORMAT_RGBA},
    {AFFINE, CVIS_FORMAT_GRAY8},
    {AFFINE, CVIS_FORMAT_RGBA},
    {PERSPECTIVE, CVIS_FORMAT_GRAY8},
    {PERSPECTIVE, CVIS_FORMAT_RGBA},
    {UNDISTORT, CVIS_FORMAT_YUY2},
    {UNDISTORT, CVIS_FORMAT_RGB},
    {UNDISTORT, CVIS_FORMAT_P010},
    {UNDISTORT, CVIS_FORMAT_GRAY_F32},
    {UNDISTORT, CVIS_FORMAT_RGBA_F32},
    {UNDISTORT_NEAREST, CVIS_FORMAT_GRAY16},
    {AFFINE_REFLECT, CVIS_FORMAT_RGBA},
    {HALVE, CVIS_FORMAT_NV12},
    {HALVE, CVIS_FORMAT_RGBA},
    {PINCH, CVIS_FORMAT_RGBA},
    {ELASTIC, CVIS_FORMAT_RGBA},
    {MAP, CVIS_FORMAT_GRAY8},
    {MAP, CVIS_FORMAT_RGBA},
    {EQUIRECTANGULAR, CVIS_FORMAT_NV12},
};

static CvisDistortParams lens_params(int width, int height)
{
    CvisDistortParams params = cvis_distort_params(width, height);
    const CvisCamera camera = {width,
                               height,
                               0.61 * width,
                               0.61 * width,
                               width / 2.0,
                               height / 2.0,
                               .distortion = {-0.28, 0.07}};
    params.projection = CVIS_PROJECTION_UNDISTORT;
    assert_ok(cvis_undistortion(&camera, CVIS_ALPHA_AUTO, &params.view));
    return params;
}

/* The lens as two float images. */
static void make_maps(int width, int height, CvisMemory memory, CvisImage maps[2])
{
    const CvisDistortParams params = lens_params(width, height);
    CvisDistort *lens = NULL;
    assert_ok(cvis_distort_new(&params, &lens));
    g_auto(CvisImage) map_x = image_new(CVIS_FORMAT_GRAY_F32, width, height, CVIS_MEMORY_HOST);
    g_auto(CvisImage) map_y = image_new(CVIS_FORMAT_GRAY_F32, width, height, CVIS_MEMORY_HOST);
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            double at[2] = {x, y};
            assert_ok(cvis_distort_points_to_input(lens, at, 1, at));
            ((float *)cvis_row(map_x.planes[0], y))[x] = (float)at[0];
            ((float *)cvis_row(map_y.planes[0], y))[x] = (float)at[1];
        }
    }
    maps[0] = image_copy_to(&map_x, memory);
    maps[1] = image_copy_to(&map_y, memory);
    cvis_distort_free(lens);
}

static CvisDistortParams warp_params(Warp warp, int width, int height, const CvisImage maps[2])
{
    const bool lens = warp == UNDISTORT || warp == UNDISTORT_CUBIC || warp == UNDISTORT_NEAREST;
    CvisDistortParams params = (lens ? lens_params : cvis_distort_params)(width, height);
    switch (warp) {
    case UNDISTORT:
        break;
    case UNDISTORT_CUBIC:
        params.interpolation = CVIS_INTERPOLATION_CUBIC;
        break;
    case UNDISTORT_NEAREST:
        params.interpolation = CVIS_INTERPOLATION_NEAREST;
        break;
    case AFFINE_REFLECT:
        params.border = CVIS_BORDER_REFLECT_101;
        params.affine.rotate = 15;
        break;
    case AFFINE:
        params.affine.rotate = 15;
        break;
    case PERSPECTIVE:
        params.has_matrix = true;
        memcpy(params.matrix,
               (double[]){1.1, 0.08, -0.03 * width, 0.03, 1.12, -0.04 * height, 0.08 / width,
                          0.06 / height, 1},
               sizeof params.matrix);
        break;
    case HALVE:
        params.output_width /= 2;
        params.output_height /= 2;
        break;
    case PINCH:
        params.pinch = 0.4;
        break;
    case ELASTIC:
        params.elastic = 8;
        break;
    case MAP:
        params.map_x = maps[0];
        params.map_y = maps[1];
        break;
    case EQUIRECTANGULAR:
        params.projection = CVIS_PROJECTION_EQUIRECTANGULAR;
        params.yaw = 40;
        params.pitch = 20;
        break;
    }
    return params;
}

typedef struct {
    Warp warp;
    CvisDistort *distort;
    BenchFrames inputs, outputs;
    const CvisImage *maps;
    double matrix[9];
    void *peer;
} Run;

static void run_ours(void *data, int round, CvisStream stream)
{
    const Run *run = data;
    const CvisImage input = bench_frame(&run->inputs, round);
    const CvisImage output = bench_frame(&run->outputs, round);
    assert_ok(cvis_distort(run->distort, &input, &output, stream));
}

typedef int (*NppRemap)(const void *, NppSize, int, NppRect, const void *, int, const void *, int,
                        void *, int, NppSize, int, NppContext);
typedef int (*NppWarp)(const void *, NppSize, int, NppRect, void *, int, NppRect, const double *,
                       int, NppContext);

static void run_npp(void *data, int round, CvisStream stream)
{
    const Run *run = data;
    const CvisPlane from = bench_frame(&run->inputs, round).planes[0];
    const CvisPlane to = bench_frame(&run->outputs, round).planes[0];
    const NppSize size = {run->inputs.first.width, run->inputs.first.height};
    const NppRect all = {0, 0, size.width, size.height};
    const CvisPlane x = run->maps[0].planes[0];
    const CvisPlane y = run->maps[1].planes[0];
    const int taps = run->warp == UNDISTORT_CUBIC ? 4 : 2; /* which are NPP's names for them */
    const int status =
        run->warp == AFFINE || run->warp == PERSPECTIVE
            ? ((NppWarp)run->peer)(from.data, size, (int)from.pitch, all, to.data, (int)to.pitch,
                                   all, run->matrix, taps, npp_context(stream))
            : ((NppRemap)run->peer)(from.data, size, (int)from.pitch, all, x.data, (int)x.pitch,
                                    y.data, (int)y.pitch, to.data, (int)to.pitch, size, taps,
                                    npp_context(stream));
    g_assert_cmpint(status, >=, 0);
}

static void *find_peer(Warp warp, CvisFormat format)
{
    static const char *const names[] = {"Remap", "Remap", "WarpAffine", "WarpPerspective", "Remap"};
    if (warp > MAP || (format != CVIS_FORMAT_GRAY8 && format != CVIS_FORMAT_RGBA))
        return NULL;
    g_autofree char *name =
        g_strdup_printf("nppi%s_8u_C%dR_Ctx", names[warp], format == CVIS_FORMAT_RGBA ? 4 : 1);
    return npp_function("nppig", name);
}

/* Prints our time, the floor's and NPP's, for the size of `maps`. */
static void time_gpu_row(Warp warp, CvisFormat format, const CvisImage maps[2])
{
    const CvisDistortParams params = warp_params(warp, maps->width, maps->height, maps);
    Run run = {
        .warp = warp,
        .inputs = bench_frames_new(format, params.input_width, params.input_height),
        .outputs = bench_frames_new(format, params.output_width, params.output_height),
        .maps = maps,
        .peer = find_peer(warp, format),
    };
    assert_ok(cvis_distort_new(&params, &run.distort));
    cvis_distort_matrix(run.distort, run.matrix);
    const size_t map_bytes = warp == MAP ? 2 * sizeof(float) * maps->width * maps->height : 0;
    printf(" %.1f |", bench_gpu_microseconds(run_ours, &run, 100));
    printf(" %.1f |", bench_floor_microseconds(run.inputs.bytes + map_bytes, run.outputs.bytes));
    if (run.peer)
        printf(" %.1f |", bench_gpu_microseconds(run_npp, &run, 30));
    else
        printf(" |");
    cvis_distort_free(run.distort);
    bench_frames_free(&run.inputs);
    bench_frames_free(&run.outputs);
}

/* The first `count` rows at two sizes. */
static void gpu_table(size_t count, const int sizes[2][2])
{
    CvisImage maps[2][2];
    printf("| GPU, microseconds | Format |");
    for (int size = 0; size < 2; size++) {
        make_maps(sizes[size][0], sizes[size][1], CVIS_MEMORY_CUDA, maps[size]);
        printf(" %d x %d | floor | NPP |", sizes[size][0], sizes[size][1]);
    }
    puts("\n|---|---|---|---|---|---|---|---|");
    for (size_t row = 0; row < count; row++) {
        printf("| %s | %s |", warp_names[rows[row].warp], cvis_format_name(rows[row].format));
        for (int size = 0; size < 2; size++)
            time_gpu_row(rows[row].warp, rows[row].format, maps[size]);
        puts("");
    }
    puts("");
    for (int index = 0; index < 4; index++)
        cvis_image_free(&maps[index / 2][index % 2]);
}

enum {
    BATCH = 256,
    BATCH_SIDE = 224
};

static void run_batch(void *data, int round, CvisStream stream)
{
    const Run *run = data;
    CvisImage inputs[BATCH];
    CvisImage outputs[BATCH];
    for (int index = 0; index < BATCH; index++) {
        inputs[index] = bench_frame(&run->inputs, round * BATCH + index);
        outputs[index] = bench_frame(&run->outputs, round * BATCH + index);
    }
    assert_ok(cvis_distort_batch(run->distort, inputs, outputs, NULL, BATCH, stream));
}

static void time_batch(void)
{
    CvisDistortParams params = cvis_distort_params(BATCH_SIDE, BATCH_SIDE);
    params.random = (CvisDistortRanges){.rotate = 30, .scale = 0.2, .shift = 10};
    Run run = {.inputs = bench_frames_new(CVIS_FORMAT_RGB, BATCH_SIDE, BATCH_SIDE),
               .outputs = bench_frames_new(CVIS_FORMAT_RGB, BATCH_SIDE, BATCH_SIDE)};
    assert_ok(cvis_distort_new(&params, &run.distort));
    printf("A batch of %d RGB images of %d x %d, each with a random affine warp: %.0f us.\n\n",
           BATCH, BATCH_SIDE, BATCH_SIDE, bench_gpu_microseconds(run_batch, &run, 10));
    cvis_distort_free(run.distort);
    bench_frames_free(&run.inputs);
    bench_frames_free(&run.outputs);
}

static void cpu_table(void)
{
    CvisImage maps[2];
    make_maps(1920, 1080, CVIS_MEMORY_HOST, maps);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    puts("| CPU, milliseconds | Format | 1080p |\n|---|---|---|");
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        const CvisFormat format = rows[row].format;
        const CvisDistortParams params = warp_params(rows[row].warp, 1920, 1080, maps);
        g_auto(CvisImage) input = image_random(format, 1920, 1080, random);
        g_auto(CvisImage) output =
            image_new(format, params.output_width, params.output_height, CVIS_MEMORY_HOST);
        Run run = {.inputs = {.first = input, .count = 1},
                   .outputs = {.first = output, .count = 1}};
        assert_ok(cvis_distort_new(&params, &run.distort));
        printf("| %s | %s | %.1f |\n", warp_names[rows[row].warp], cvis_format_name(format),
               bench_cpu_microseconds(run_ours, &run, 5) / 1000);
        cvis_distort_free(run.distort);
    }
    cvis_image_free(&maps[0]);
    cvis_image_free(&maps[1]);
}

void bench_distort(void)
{
    if (gpu_present()) {
        gpu_table(G_N_ELEMENTS(rows), (const int[2][2]){{1920, 1080}, {3840, 2160}});
        gpu_table(2, (const int[2][2]){{640, 480}, {1241, 375}});
        gpu_table(2, (const int[2][2]){{1921, 1081}, {7680, 4320}});
        time_batch();
    }
    cpu_table();
}
