/* The kernel against the CPU path, on noise. */
#include "distort/interpolate.h"
#include "distort/support.h"

/* The samples that differ by more than a level and `tolerance` of the format's range. */
static int count_differences(const CvisImage *gpu, const CvisImage *cpu, double tolerance)
{
    g_auto(CvisImage) copy = image_copy_to(gpu, CVIS_MEMORY_HOST);
    CvisLayer got[CVIS_MAX_LAYERS];
    CvisLayer wanted[CVIS_MAX_LAYERS];
    const int layers = cvis_image_layers(&copy, got);
    cvis_image_layers(cpu, wanted);
    const int bytes = got->sample_bytes;
    const double limit = bytes == 4 ? tolerance : 1 + tolerance * (1 << 8 * bytes);
    int count = 0;
    for (int part = 0; part < layers; part++) {
        const CvisLayer *layer = &got[part];
        for (int y = 0; y < layer->height; y++) {
            for (int at = 0; at < layer->width * layer->channels; at++) {
                const int index =
                    at / layer->channels * layer->step + at % layer->channels * layer->channel_step;
                const float a = cvis_load_sample(cvis_row(layer->plane, y), index, bytes);
                const float b = cvis_load_sample(cvis_row(wanted[part].plane, y), index, bytes);
                count += !(fabsf(a - b) <= limit);
            }
        }
    }
    return count;
}

static CvisImage to_gpu(const CvisImage *image, GRand *random)
{
    return g_rand_int_range(random, 0, 4) == 0
               ? image_copy_with_odd_pitch(image, CVIS_MEMORY_CUDA, random)
               : image_copy_to(image, CVIS_MEMORY_CUDA);
}

/* Positions agree to `pixels`, which on noise is about that share of the range. A few samples may
 * lie on either side of a step: a tie between nearest pixels, or the end of what is seen. */
static void compare(CvisDistortParams params, CvisFormat format, double pixels, GRand *random)
{
    g_auto(CvisImage) input = image_random(format, params.input_width, params.input_height, random);
    g_auto(CvisImage) output =
        image_random(format, params.output_width, params.output_height, random);
    input.colorimetry.chroma_cosited_x = output.colorimetry.chroma_cosited_x =
        g_rand_boolean(random);
    g_auto(CvisImage) gpu_input = to_gpu(&input, random);
    g_auto(CvisImage) gpu_output = to_gpu(&output, random);
    g_autoptr(CvisDistort) distort = distort_new(&params);
    assert_ok(cvis_distort(distort, &input, &output, NULL));

    const bool has_map = params.map_x.planes[0].data;
    g_auto(CvisImage) map_x = has_map ? to_gpu(&params.map_x, random) : (CvisImage){0};
    g_auto(CvisImage) map_y = has_map ? to_gpu(&params.map_y, random) : (CvisImage){0};
    params.map_x = map_x;
    params.map_y = map_y;
    assert_ok(cvis_distort_update(distort, &params));
    assert_ok(cvis_distort(distort, &gpu_input, &gpu_output, NULL));

    const bool nearest = params.interpolation == CVIS_INTERPOLATION_NEAREST;
    const bool steps = params.border == CVIS_BORDER_IGNORE || params.projection;
    const double area = (double)output.width * output.height;
    const double allowed = nearest ? 4 + area * pixels * 4 : steps * (4 + area / 2000);
    const int differences = count_differences(&gpu_output, &output, 2 * pixels);
    if (differences <= allowed)
        return;
    g_test_message("%s %dx%d to %dx%d, interpolation %d, border %d, projection %d: %d differ",
                   cvis_format_name(format), input.width, input.height, output.width, output.height,
                   params.interpolation, params.border, params.projection, differences);
    g_test_fail();
}

static CvisDistortParams random_params(int largest, GRand *random)
{
    CvisDistortParams params = cvis_distort_params(g_rand_int_range(random, 1, largest),
                                                   g_rand_int_range(random, 1, largest));
    params.interpolation = g_rand_int_range(random, 0, CVIS_INTERPOLATION_CUBIC + 1);
    params.border = g_rand_int_range(random, 0, CVIS_BORDER_IGNORE + 1);
    if (g_rand_boolean(random))
        params.border_color = (CvisColor){0.2F, 0.9F, 0.5F, 0.7F};
    params.random = (CvisDistortRanges){.rotate = 180, .shear = 10, .shift = 30, .scale = 0.3};
    params.seed = g_rand_int(random);
    return params;
}

static void test_affine(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < 21 * CVIS_FORMAT_COUNT; turn++) {
        CvisDistortParams params = random_params(turn % 5 ? 200 : 6, random);
        params.interpolation = turn / CVIS_FORMAT_COUNT % 3;
        params.border = turn / CVIS_FORMAT_COUNT / 3;
        params.output_width = g_rand_int_range(random, 1, 200);
        params.output_height = g_rand_int_range(random, 1, 100);
        params.stretch = false;
        compare(params, turn % CVIS_FORMAT_COUNT, 0.001, random);
    }
}

static void set_lens(CvisDistortParams *params, CvisProjection projection, CvisLensModel model)
{
    const CvisCamera camera = wide_camera(params->input_width, params->input_height, model);
    params->projection = projection;
    assert_ok(cvis_undistortion(&camera, CVIS_ALPHA_AUTO, &params->view));
}

enum {
    APPLY_LENS,
    UNDISTORT,
    UNDISTORT_FISHEYE,
    FISHEYE_VIEW,
    EQUIRECTANGULAR,
    PINCH,
    ELASTIC,
    MAP,
    SHRINK,
    CURVES
};

static void set_curve(CvisDistortParams *params, int curve, const CvisImage maps[2])
{
    switch (curve) {
    case APPLY_LENS:
        set_lens(params, CVIS_PROJECTION_APPLY_LENS, CVIS_LENS_RADTAN);
        break;
    case UNDISTORT:
        set_lens(params, CVIS_PROJECTION_UNDISTORT, CVIS_LENS_RADTAN);
        break;
    case UNDISTORT_FISHEYE:
        set_lens(params, CVIS_PROJECTION_UNDISTORT, CVIS_LENS_EQUIDISTANT);
        break;
    case FISHEYE_VIEW:
        params->projection = CVIS_PROJECTION_FISHEYE;
        params->yaw = 60;
        break;
    case EQUIRECTANGULAR:
        params->projection = CVIS_PROJECTION_EQUIRECTANGULAR;
        params->yaw = 170;
        break;
    case PINCH:
        params->pinch = 0.5;
        break;
    case ELASTIC:
        params->elastic = 6;
        break;
    case MAP:
        params->map_x = maps[0];
        params->map_y = maps[1];
        break;
    default:
        params->affine.scale_x = 0.3;
    }
}

static void test_curved(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    CvisImage maps[2];
    make_wavy_maps(&maps[0], &maps[1]);
    for (int turn = 0; turn < CURVES * CVIS_FORMAT_COUNT; turn++) {
        CvisDistortParams params = random_params(300, random);
        set_curve(&params, turn % CURVES, maps);
        compare(params, turn % CVIS_FORMAT_COUNT, 0.02, random);
    }
    cvis_image_free(&maps[0]);
    cvis_image_free(&maps[1]);
}

/* Only large frames get the tallest tiles. */
static void test_large(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_NV12, CVIS_FORMAT_RGBA,
                                  CVIS_FORMAT_YUY2};
    for (size_t turn = 0; turn < 2 * G_N_ELEMENTS(formats); turn++) {
        const int zoom = formats[turn / 2] == CVIS_FORMAT_GRAY8 ? 2 : 1;
        CvisDistortParams params = cvis_distort_params(1920 * zoom, 1080 * zoom);
        params.interpolation = turn % 3 ? CVIS_INTERPOLATION_LINEAR : CVIS_INTERPOLATION_CUBIC;
        if (turn % 2)
            set_lens(&params, CVIS_PROJECTION_UNDISTORT, CVIS_LENS_RADTAN);
        else
            params.affine.rotate = 37;
        compare(params, formats[turn / 2], turn % 2 ? 0.02 : 0.002 * zoom, random);
    }
}

/* Grey has a short cut where a map alone neither shrinks the picture nor leaves it. */
static void test_gray_map(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    CvisDistortParams params = cvis_distort_params(1501, 1003);
    g_auto(CvisImage) map_x = image_new(CVIS_FORMAT_GRAY_F32, 1501, 1003, CVIS_MEMORY_HOST);
    g_auto(CvisImage) map_y = image_new(CVIS_FORMAT_GRAY_F32, 1501, 1003, CVIS_MEMORY_HOST);
    for (int y = 0; y < 1003; y++) {
        for (int x = 0; x < 1501; x++) {
            ((float *)cvis_row(map_x.planes[0], y))[x] =
                (float)(x * x / 1700.0 + 9 * sin(y / 30.0));
            ((float *)cvis_row(map_y.planes[0], y))[x] = x == y ? NAN : (float)(y * 0.9 + x / 11.0);
        }
    }
    params.map_x = map_x;
    params.map_y = map_y;
    compare(params, CVIS_FORMAT_GRAY8, 0.001, random);
    compare(params, CVIS_FORMAT_NV12, 0.001, random);
}

/* Each launch may start before the last has finished, and must still see all of its result. */
static void test_chain_of_exact_turns(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    CvisDistortParams params = cvis_distort_params(400, 400);
    params.affine.rotate = 90;
    g_autoptr(CvisDistort) distort = distort_new(&params);
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_GRAY16, CVIS_FORMAT_RGBA_F32};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        g_auto(CvisImage) start = image_random(formats[index], 400, 400, random);
        g_auto(CvisImage) even = image_copy_to(&start, CVIS_MEMORY_CUDA);
        g_auto(CvisImage) odd = image_copy_to(&start, CVIS_MEMORY_CUDA);
        for (int turn = 0; turn < 20; turn++)
            assert_ok(
                cvis_distort(distort, turn % 2 ? &odd : &even, turn % 2 ? &even : &odd, NULL));
        assert_images_equal(&even, &start);
    }
}

static void test_batch(void)
{
    if (skip_without_gpu())
        return;
    enum {
        COUNT = 5
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    CvisDistortParams params = cvis_distort_params(100, 70);
    params.random.rotate = 40;
    g_autoptr(CvisDistort) distort = distort_new(&params);
    CvisImage images[4][COUNT]; /* input and output on the host, then on the GPU */
    double matrices[COUNT][9];
    for (int index = 0; index < COUNT; index++) {
        for (int side = 0; side < 2; side++) {
            images[side][index] = image_random(CVIS_FORMAT_NV12, 100, 70, random);
            images[side + 2][index] = to_gpu(&images[side][index], random);
        }
        memcpy(matrices[index], (double[]){1, 0.1, index, 0, 1, 2, 0.0005 * index, 0, 1},
               sizeof *matrices);
    }
    assert_ok(cvis_distort_batch(distort, images[0], images[1], *matrices, COUNT, NULL));
    assert_ok(cvis_distort_batch(distort, images[2], images[3], NULL, 2, NULL));
    assert_ok(cvis_distort_batch(distort, images[2], images[3], *matrices, COUNT, NULL));
    for (int index = 0; index < COUNT; index++) {
        g_assert_cmpint(count_differences(&images[3][index], &images[1][index], 0.04), ==, 0);
        for (int side = 0; side < 4; side++)
            cvis_image_free(&images[side][index]);
    }
}

static void test_mask(void)
{
    if (skip_without_gpu())
        return;
    CvisDistortParams params = cvis_distort_params(161, 99);
    set_lens(&params, CVIS_PROJECTION_UNDISTORT, CVIS_LENS_RADTAN);
    params.affine.scale_x = params.affine.scale_y = 0.7;
    g_autoptr(CvisDistort) distort = distort_new(&params);
    g_auto(CvisImage) mask = image_new(CVIS_FORMAT_GRAY8, 161, 99, CVIS_MEMORY_HOST);
    g_auto(CvisImage) gpu_mask = image_new(CVIS_FORMAT_GRAY8, 161, 99, CVIS_MEMORY_CUDA);
    assert_ok(cvis_distort_mask(distort, &mask, NULL));
    assert_ok(cvis_distort_mask(distort, &gpu_mask, NULL));
    g_assert_cmpint(count_differences(&gpu_mask, &mask, 0), <=, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/distort-gpu/affine", test_affine);
    g_test_add_func("/distort-gpu/curved", test_curved);
    g_test_add_func("/distort-gpu/large", test_large);
    g_test_add_func("/distort-gpu/chain-of-exact-turns", test_chain_of_exact_turns);
    g_test_add_func("/distort-gpu/gray-map", test_gray_map);
    g_test_add_func("/distort-gpu/batch", test_batch);
    g_test_add_func("/distort-gpu/mask", test_mask);
    return g_test_run();
}
