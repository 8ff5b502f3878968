/* Where warped pixels come from, against the models in double precision. */
#include <math.h>

#include "calibration/matrix.h"
#include "core/image.h"
#include "distort/support.h"

#define DEGREE (G_PI / 180)
#define TOLERANCE 0.02 /* pixels */

static CvisImage warped_positions(const CvisDistortParams *params)
{
    g_auto(CvisImage) positions = image_of_positions(params->input_width, params->input_height);
    return distorted(&positions, params);
}

/* Pixels that come from well inside the input must show `expected`, and many must. */
static void assert_positions(CvisDistortParams params, const double *expected)
{
    params.antialias = false;
    g_auto(CvisImage) got = warped_positions(&params);
    int checked = 0;
    for (int at = 0; at < got.width * got.height; at++, expected += 2) {
        if (!(expected[0] > 1 && expected[0] < params.input_width - 2 && expected[1] > 1 &&
              expected[1] < params.input_height - 2))
            continue;
        const float *position = position_at(&got, at % got.width, at / got.width);
        g_assert_cmpfloat(hypot(position[0] - expected[0], position[1] - expected[1]), <,
                          TOLERANCE);
        checked++;
    }
    g_assert_cmpint(checked, >, got.width * got.height / 5);
}

static double *pixel_grid(int width, int height)
{
    double *pixels = g_new(double, 2L * width * height);
    double *pixel = pixels;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            *pixel++ = x;
            *pixel++ = y;
        }
    }
    return pixels;
}

/* For each pixel of `to`, the pixel of `from` that sees its ray, turned by `back`. */
static double *between_cameras(const CvisCamera *from, const double back[9], const CvisCamera *to)
{
    const int count = to->width * to->height;
    double *pixels = pixel_grid(to->width, to->height);
    g_autofree double *rays = g_new(double, 3L * count);
    assert_ok(cvis_camera_unproject(to, pixels, count, rays));
    for (long index = 0; index < count; index++)
        cvis_matrix_apply(back, &rays[3 * index], &rays[3 * index]);
    assert_ok(cvis_camera_project(from, rays, count, pixels));
    return pixels;
}

static void test_lens_models(void)
{
    const double all[] = {-0.28, 0.07,  0.001,  -0.002, 0.01,  0.05, 0.01,
                          0.002, 0.002, -0.001, 0.003,  0.001, 0.01, -0.02};
    const int counts[] = {4, 4, 5, 8, 12, 14};
    for (size_t index = 0; index < G_N_ELEMENTS(counts); index++) {
        const int width = index == 1 ? 1920 : 150 * (1 + (int)index);
        CvisCamera camera =
            wide_camera(width, width * 9 / 16, index ? CVIS_LENS_RADTAN : CVIS_LENS_EQUIDISTANT);
        memcpy(camera.distortion, all, counts[index] * sizeof *all);
        CvisDistortParams params = undistorting(&camera);
        double back[9];
        cvis_rotation_from_vector((double[]){0.02, -0.03, 0.01}, params.view.rotation);
        cvis_matrix_transpose(params.view.rotation, back);
        g_autofree double *undistorted = between_cameras(&camera, back, &params.view.ideal);
        assert_positions(params, undistorted);

        params.projection = CVIS_PROJECTION_APPLY_LENS;
        g_autofree double *applied =
            between_cameras(&params.view.ideal, params.view.rotation, &camera);
        assert_positions(params, applied);
    }
}

/* Zoomed far out, a lens's polynomial leads millions of pixels away. */
static void test_far_repeats(void)
{
    const double straight[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const CvisCamera camera = wide_camera(320, 240, CVIS_LENS_RADTAN);
    CvisDistortParams params = undistorting(&camera);
    params.view.ideal.fx = params.view.ideal.fy = 17;
    params.border = CVIS_BORDER_WRAP;
    params.antialias = false;
    g_autofree double *expected = between_cameras(&camera, straight, &params.view.ideal);
    g_auto(CvisImage) got = warped_positions(&params);
    int blanks = 0;
    for (int at = 0; at < 320 * 240; at++) {
        const double *exact = &expected[2L * at];
        const double distance = fmax(fabs(exact[0]), fabs(exact[1]));
        const double x = exact[0] - 320 * floor(exact[0] / 320);
        const double y = exact[1] - 240 * floor(exact[1] / 240);
        const float *position = position_at(&got, at % 320, at / 320);
        blanks += distance > 34000;
        if (distance > 34000)
            g_assert_cmpfloat(position[2], ==, 0);
        else if (distance < 32000 && fmin(x, y) > 1 && x < 318 && y < 238)
            g_assert_cmpfloat(hypot(position[0] - x, position[1] - y), <, 0.05);
    }
    g_assert_cmpint(blanks, >, 1000);
}

/* The camera that is reported for the output sees what the output shows. */
static void test_output_camera(void)
{
    const CvisCamera camera = wide_camera(640, 480, CVIS_LENS_RADTAN);
    CvisDistortParams params = undistorting(&camera);
    params.output_width = 500;
    params.output_height = 300;
    params.yaw = 5;
    params.affine = (CvisAffine){.rotate = 10, .scale_x = 1.2, .scale_y = 1.1, .shift_x = 7};
    g_autoptr(CvisDistort) distort = distort_new(&params);
    CvisCamera output;
    double rotation[9];
    g_assert_true(cvis_distort_camera(distort, NULL, &output, rotation));
    cvis_matrix_transpose(rotation, rotation);
    g_autofree double *expected = between_cameras(&camera, rotation, &output);
    assert_positions(params, expected);

    params.pinch = 0.2;
    assert_ok(cvis_distort_update(distort, &params));
    g_assert_false(cvis_distort_camera(distort, NULL, &output, rotation));
}

static void assert_comes_from(const CvisDistortParams *params, double x, double y, double from_x,
                              double from_y)
{
    g_autoptr(CvisDistort) distort = distort_new(params);
    double at[2] = {x, y};
    assert_ok(cvis_distort_points_to_input(distort, at, 1, at));
    g_assert_cmpfloat_with_epsilon(at[0], from_x, 1e-3);
    g_assert_cmpfloat_with_epsilon(at[1], from_y, 1e-3);
}

static void test_directions(void)
{
    CvisDistortParams params = cvis_distort_params(101, 101);
    params.affine.rotate = 90;
    assert_comes_from(&params, 50, 0, 100, 50);
    params.affine = (CvisAffine){.scale_x = 2, .scale_y = -1, .shear_x = 45, .shift_x = 3};
    assert_comes_from(&params, 50 + 20 - 5 + 3, 45, 60, 55);

    params = cvis_distort_params(101, 101);
    params.pinch = 0.5;
    params.pinch_radius = 40.0 / 101;
    assert_comes_from(&params, 70, 50, 50 + 20 * (1 + 0.5 * 0.75 * 0.75), 50);
    assert_comes_from(&params, 95, 50, 95, 50);

    params = cvis_distort_params(360, 180);
    params.projection = CVIS_PROJECTION_EQUIRECTANGULAR;
    params.output_width = params.output_height = 100;
    assert_comes_from(&params, 99.5, 49.5, 179.5 + 45, 89.5);
    params.yaw = 30;
    params.pitch = 20;
    assert_comes_from(&params, 49.5, 49.5, 179.5 + 30, 89.5 - 20);
    params.yaw = params.pitch = 0;
    params.roll = 90;
    assert_comes_from(&params, 99.5, 49.5, 179.5, 89.5 + 45);

    params.projection = CVIS_PROJECTION_FISHEYE;
    params.roll = 0;
    params.yaw = -60;
    assert_comes_from(&params, 49.5, 49.5, 179.5 - 60, 89.5);
}

static void test_map(void)
{
    CvisDistortParams params = cvis_distort_params(320, 240);
    make_wavy_maps(&params.map_x, &params.map_y);
    params.output_width = 200;
    params.output_height = 150;
    g_autofree double *expected = pixel_grid(200, 150);
    ((float *)cvis_row(params.map_x.planes[0], 7))[9] = NAN;
    for (long at = 0; at < 200L * 150; at++) {
        expected[2 * at] = ((float *)cvis_row(params.map_x.planes[0], at / 200))[at % 200];
        expected[2 * at + 1] = ((float *)cvis_row(params.map_y.planes[0], at / 200))[at % 200];
    }
    assert_positions(params, expected);
    g_auto(CvisImage) got = warped_positions(&params);
    g_assert_cmpfloat(position_at(&got, 9, 7)[2], ==, 0);
    cvis_image_free(&params.map_x);
    cvis_image_free(&params.map_y);
}

/* With every mix of steps, pixels follow the points, and points map there and back. */
static void test_steps_compose(void)
{
    g_auto(CvisImage) map_x = {0};
    g_auto(CvisImage) map_y = {0};
    make_wavy_maps(&map_x, &map_y);
    const CvisCamera camera = wide_camera(320, 240, CVIS_LENS_RADTAN);
    for (int turn = 0; turn < 8 * (CVIS_PROJECTION_EQUIRECTANGULAR + 1); turn++) {
        CvisDistortParams params = undistorting(&camera);
        params.projection = turn / 8;
        params.elastic = turn & 1 ? 5 : 0;
        params.pinch = turn & 2 ? -0.4 : 0;
        params.map_x = turn & 4 ? map_x : params.map_x;
        params.map_y = turn & 4 ? map_y : params.map_y;
        params.affine.rotate = 12;
        params.has_matrix = true;
        params.matrix[6] = turn % 3 ? 0 : 3e-4;
        g_autoptr(CvisDistort) distort = distort_new(&params);
        g_autofree double *points = pixel_grid(320, 240);
        assert_ok(cvis_distort_points_to_input(distort, points, 320 * 240, points));
        assert_positions(params, points);
        for (int y = 50; y < 120; y += 17) {
            for (int x = 50; x < 160; x += 13) {
                double back[2];
                assert_ok(
                    cvis_distort_points_to_output(distort, &points[2L * (y * 320 + x)], 1, back));
                g_assert_cmpfloat(hypot(back[0] - x, back[1] - y), <, TOLERANCE);
            }
        }
    }
}

static void assert_black_outside(const CvisDistortParams *params, double x, double y, double radius)
{
    g_auto(CvisImage) got = warped_positions(params);
    g_auto(CvisImage) mask = image_new(CVIS_FORMAT_GRAY8, got.width, got.height, CVIS_MEMORY_HOST);
    g_autoptr(CvisDistort) distort = distort_new(params);
    assert_ok(cvis_distort_mask(distort, &mask, NULL));
    for (int row = 0; row < got.height; row++) {
        for (int column = 0; column < got.width; column++) {
            const double beyond = hypot(column - x, row - y) - radius;
            if (fabs(beyond) < 2)
                continue;
            g_assert_cmpfloat_with_epsilon(position_at(&got, column, row)[2], beyond < 0, 1e-4);
            g_assert_cmpint(((uint8_t *)cvis_row(mask.planes[0], row))[column], ==,
                            beyond < 0 ? 255 : 0);
        }
    }
}

/* r (1 - 0.4 r^2) turns back at r^2 = 1 / 1.2. */
static void test_no_ghost_past_the_fold(void)
{
    const CvisCamera camera = {400, 400, 250, 250, 199.5, 199.5, .distortion = {-0.4}};
    CvisDistortParams params = undistorting(&camera);
    params.affine.scale_x = params.affine.scale_y = 0.3;
    assert_black_outside(&params, 199.5, 199.5, 0.3 * 250 / sqrt(1.2));
}

/* Looking straight back out of a 190 degree fisheye, all within 85 degrees is unseen. */
static void test_nothing_from_behind_a_fisheye(void)
{
    CvisDistortParams params = cvis_distort_params(400, 300);
    params.projection = CVIS_PROJECTION_FISHEYE;
    params.fisheye_angle = 190;
    params.field_of_view = 150;
    params.yaw = 180;
    g_auto(CvisImage) behind = warped_positions(&params);
    for (int at = 0; at < 400 * 300; at++)
        g_assert_cmpfloat(position_at(&behind, at % 400, at / 400)[2], ==, 0);
    params.yaw = 93;
    assert_comes_from(&params, 199.5, 149.5, 199.5 + 150 * 93 / 95.0, 149.5);
}

static void test_no_seam_in_360_video(void)
{
    CvisDistortParams params = cvis_distort_params(256, 128);
    params.projection = CVIS_PROJECTION_EQUIRECTANGULAR;
    params.yaw = 180;
    params.pitch = 60;
    g_auto(CvisImage) got = warped_positions(&params);
    for (int at = 0; at < 256 * 128; at++)
        g_assert_cmpfloat_with_epsilon(position_at(&got, at % 256, at / 256)[2], 1, 1e-4);
}

static void test_random_draws(void)
{
    CvisDistortParams params = cvis_distort_params(120, 90);
    params.random = (CvisDistortRanges){.rotate = 20, .scale = 0.1};
    double widest = 0;
    for (params.frame = 0; params.frame < 200; params.frame++) {
        g_autoptr(CvisDistort) distort = distort_new(&params);
        double matrix[9];
        g_assert_true(cvis_distort_matrix(distort, matrix));
        g_assert_cmpfloat_with_epsilon(hypot(matrix[0], matrix[1]), 1, 0.1);
        widest = fmax(widest, fabs(atan2(matrix[1], matrix[0])) / DEGREE);
    }
    g_assert_cmpfloat_with_epsilon(widest, 19.5, 0.5);

    params.random = (CvisDistortRanges){.elastic = 6};
    params.border = CVIS_BORDER_EXTEND;
    g_auto(CvisImage) first = warped_positions(&params);
    g_auto(CvisImage) again = warped_positions(&params);
    assert_images_equal(&again, &first);
    for (int at = 0; at < 120 * 90; at++)
        g_assert_cmpfloat_with_epsilon(position_at(&first, at % 120, at / 120)[0], at % 120, 6);
    params.frame++;
    g_auto(CvisImage) next = warped_positions(&params);
    params.seed++;
    g_auto(CvisImage) other = warped_positions(&params);
    g_assert_cmpfloat(*position_at(&next, 60, 45), !=, *position_at(&first, 60, 45));
    g_assert_cmpfloat(*position_at(&next, 60, 45), !=, *position_at(&other, 60, 45));
}

static void test_errors(void)
{
    const CvisDistortParams good = cvis_distort_params(64, 48);
    g_autoptr(CvisDistort) distort = distort_new(&good);
    CvisDistortParams params = good;
    params.has_matrix = true;
    memcpy(params.matrix, (double[]){0.1, 0.3, 5, 0.2, 0.6, 7}, 6 * sizeof(double));
    assert_fails(cvis_distort_update(distort, &params), CVIS_ERROR_ARGUMENT, "matrix is singular");
    params = good;
    params.affine.rotate = NAN;
    assert_fails(cvis_distort_update(distort, &params), CVIS_ERROR_ARGUMENT, "rotate is nan");
    params = good;
    params.affine.shear_x = params.affine.shear_y = 45;
    assert_fails(cvis_distort_update(distort, &params), CVIS_ERROR_ARGUMENT, "shear");
    params = good;
    params.yaw = 3;
    assert_fails(cvis_distort_update(distort, &params), CVIS_ERROR_ARGUMENT, "need a calibration");
    g_assert_true(cvis_distort_is_identity(distort));

    g_auto(CvisImage) image = image_new(CVIS_FORMAT_GRAY8, 64, 48, CVIS_MEMORY_HOST);
    g_auto(CvisImage) colour = image_new(CVIS_FORMAT_RGB, 64, 48, CVIS_MEMORY_HOST);
    g_auto(CvisImage) small = image_new(CVIS_FORMAT_GRAY8, 32, 48, CVIS_MEMORY_HOST);
    assert_fails(cvis_distort(distort, &image, &image, NULL), CVIS_ERROR_ARGUMENT, "in place");
    g_auto(CvisImage) frame = image_new(CVIS_FORMAT_GRAY8, 128, 48, CVIS_MEMORY_HOST);
    CvisImage views[3];
    for (int index = 0; index < 3; index++)
        assert_ok(cvis_image_view(&frame, 32 * index, 0, 64, 48, &views[index]));
    assert_fails(cvis_distort(distort, &views[0], &views[1], NULL), CVIS_ERROR_ARGUMENT,
                 "overlaps");
    assert_ok(cvis_distort(distort, &views[0], &views[2], NULL));
    assert_fails(cvis_distort(distort, &image, &colour, NULL), CVIS_ERROR_ARGUMENT,
                 "must be GRAY8");
    assert_fails(cvis_distort(distort, &small, &image, NULL), CVIS_ERROR_ARGUMENT, "must be 64x48");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/distort/lens-models", test_lens_models);
    g_test_add_func("/distort/far-repeats", test_far_repeats);
    g_test_add_func("/distort/output-camera", test_output_camera);
    g_test_add_func("/distort/directions", test_directions);
    g_test_add_func("/distort/map", test_map);
    g_test_add_func("/distort/steps-compose", test_steps_compose);
    g_test_add_func("/distort/no-ghost-past-the-fold", test_no_ghost_past_the_fold);
    g_test_add_func("/distort/nothing-from-behind-a-fisheye", test_nothing_from_behind_a_fisheye);
    g_test_add_func("/distort/no-seam-in-360-video", test_no_seam_in_360_video);
    g_test_add_func("/distort/random-draws", test_random_draws);
    g_test_add_func("/distort/errors", test_errors);
    return g_test_run();
}
