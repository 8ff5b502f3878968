/* Fitting a calibration to frames, and the ideal cameras of undistortion and rectification. */
#include "calibration/lens.h"
#include "calibration/matrix.h"
#include "calibration/samples.h"

static CvisCalibration load(const char *name, CvisCalibrationParams params)
{
    CvisCalibration calibration;
    const Sample *sample = sample_named(name);
    assert_ok(load_text(sample->first, sample->second, params, &calibration));
    return calibration;
}

#define DEFAULTS ((CvisCalibrationParams){0})

static void test_scaled_frames(void)
{
    const CvisCalibration calibration = load("kalibr", DEFAULTS);
    CvisRig rig;
    assert_ok(cvis_calibration_fit(&calibration, 2, 640, 360, &rig));
    const CvisCamera *left = &rig.cameras[0];
    assert_numbers_near((double[]){left->fx, left->fy, left->cx, left->cy, rig.cameras[1].cx},
                        (double[]){350.25, 350.625, 321, 178.875, 318.5}, 5, 1e-9);
    assert_ok(cvis_calibration_fit(&calibration, 2, 854, 480, &rig));
    assert_fails(cvis_calibration_fit(&calibration, 1, 640, 480, &rig), CVIS_ERROR_FILE,
                 "1280x720, but the frames are 640x480");
}

static void test_unknown_size(void)
{
    CvisCalibration calibration = load("opencv-two-files", DEFAULTS);
    CvisRig rig;
    assert_ok(cvis_calibration_fit(&calibration, 2, 1280, 720, &rig));
    g_assert_cmpfloat(rig.cameras[0].fx, ==, 700.5);
    const int wrong[][2] = {{640, 360}, {1920, 1080}, {1280, 960}, {1024, 768}, {1600, 900}};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_fails(cvis_calibration_fit(&calibration, 2, wrong[i][0], wrong[i][1], &rig),
                     CVIS_ERROR_FILE, "calibration-size");

    calibration = load("opencv-two-files", (CvisCalibrationParams){.width = 1280, .height = 720});
    assert_ok(cvis_calibration_fit(&calibration, 2, 640, 360, &rig));
    g_assert_cmpfloat(rig.cameras[0].fx, ==, 350.25);
}

static void test_several_sizes(void)
{
    CvisCalibration calibration = load("zed", DEFAULTS);
    CvisRig rig;
    assert_ok(cvis_calibration_fit(&calibration, 2, 1920, 1080, &rig));
    g_assert_cmpfloat(rig.cameras[0].fx, ==, 1401);
    assert_fails(cvis_calibration_fit(&calibration, 2, 640, 360, &rig), CVIS_ERROR_FILE,
                 "calibration-size");
    assert_fails(cvis_calibration_fit(&calibration, 2, 640, 480, &rig), CVIS_ERROR_FILE,
                 "1280x720, 1920x1080");
    calibration = load("zed", (CvisCalibrationParams){.width = 1920, .height = 1080});
    assert_ok(cvis_calibration_fit(&calibration, 2, 640, 360, &rig));
    g_assert_cmpfloat_with_epsilon(rig.cameras[0].fx, 467, 1e-9);

    /* KITTI's rectified pictures have a size of their own. */
    calibration = load("kitti", DEFAULTS);
    CvisRectification result;
    assert_ok(cvis_calibration_fit(&calibration, 2, 600, 250, &rig));
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &result));
    g_assert_true(result.views[0].unchanged);
    g_assert_cmpfloat_with_epsilon(result.focal_length * result.baseline, 39, 1e-9);
}

static void test_unsettled_unit(void)
{
    CvisRig rig = sample_rig();
    rig.unit = 0;
    CvisRectification result;
    assert_ok(cvis_rectification(&rig, 0, &result));
    g_assert_cmpfloat(result.baseline, ==, 0);

    const char *const shown[] = {"is 0.12 long", "is 12 long", "is 120 long"};
    const double lengths[] = {0.12, 12, 120};
    for (int i = 0; i < 3; i++) {
        double metres = 0;
        memcpy(rig.translation, (double[]){-lengths[i], 0, 0}, sizeof rig.translation);
        assert_fails(cvis_rig_baseline(&rig, &metres), CVIS_ERROR_FILE, shown[i]);
        assert_fails(cvis_rig_baseline(&rig, &metres), CVIS_ERROR_FILE, "baseline=0.12;");
    }
}

/* The ideal pixel of a point that is given in the real camera's frame, found through the lens. */
static void ideal_pixel(const CvisView *view, const double point[3], double pixel[2])
{
    double ray[3];
    assert_ok(cvis_camera_project(&view->camera, point, 1, pixel));
    assert_ok(cvis_camera_unproject(&view->camera, pixel, 1, ray));
    cvis_matrix_apply(view->rotation, ray, ray);
    assert_ok(cvis_camera_project(&view->ideal, ray, 1, pixel));
}

static void assert_gives_depth(const CvisRig *rig, const CvisRectification *result, GRand *random)
{
    const int axis = result->direction >= CVIS_BASELINE_DOWN;
    const bool reversed =
        result->direction == CVIS_BASELINE_LEFT || result->direction == CVIS_BASELINE_UP;
    for (int i = 0; i < 5; i++) {
        double point[3] = {g_rand_double_range(random, -1, 1), g_rand_double_range(random, -1, 1),
                           g_rand_double_range(random, 2, 9)};
        double in_right[3];
        cvis_matrix_apply(rig->rotation, point, in_right);
        for (int j = 0; j < 3; j++)
            in_right[j] += rig->translation[j];
        double left[2];
        double right[2];
        ideal_pixel(&result->views[0], point, left);
        ideal_pixel(&result->views[1], in_right, right);
        g_assert_cmpfloat_with_epsilon(left[1 - axis], right[1 - axis], 1e-6);

        const double disparity = reversed ? right[axis] - left[axis] : left[axis] - right[axis];
        const double depth =
            result->focal_length * result->baseline / (disparity + result->disparity_offset);
        cvis_matrix_apply(result->views[0].rotation, point, point);
        g_assert_cmpfloat_with_epsilon(depth, point[2], 1e-6);
    }
}

/* How far the border of one picture lies outside the other, in pixels; negative if inside. */
static double overhang(const CvisCamera *from, const double rotation[9], const CvisCamera *to)
{
    const CvisLens source = cvis_lens_prepare(from);
    const CvisLens target = cvis_lens_prepare(to);
    double most = -INFINITY;
    for (int y = 0; y < from->height; y++) {
        const int step = y == 0 || y == from->height - 1 ? 1 : from->width - 1;
        for (int x = 0; x < from->width; x += step) {
            double r[3];
            double u;
            double v;
            g_assert_true(cvis_lens_unproject(source.kind, &source, x, y, r, r + 1, r + 2));
            cvis_matrix_apply(rotation, r, r);
            g_assert_true(cvis_lens_project(target.kind, &target, r[0], r[1], r[2], &u, &v));
            most = fmax(most, fmax(fmax(-u, u - to->width + 1), fmax(-v, v - to->height + 1)));
        }
    }
    return most;
}

static double unseen_margin(const CvisView *view)
{
    double back[9];
    cvis_matrix_transpose(view->rotation, back);
    return overhang(&view->ideal, back, &view->camera);
}

static double lost_margin(const CvisView *view)
{
    return overhang(&view->camera, view->rotation, &view->ideal);
}

static const double towards[][3] = {
    [CVIS_BASELINE_RIGHT] = {1, 0, 0},
    [CVIS_BASELINE_LEFT] = {-1, 0, 0},
    [CVIS_BASELINE_DOWN] = {0, 1, 0},
    [CVIS_BASELINE_UP] = {0, -1, 0},
};

static CvisRig random_rig(CvisBaselineDirection direction, bool fisheye, GRand *random)
{
    CvisRig rig = sample_rig();
    double turn[3];
    for (int i = 0; i < 3; i++) {
        turn[i] = g_rand_double_range(random, -0.1, 0.1);
        rig.translation[i] =
            -0.2 * towards[direction][i] + g_rand_double_range(random, -0.02, 0.02);
    }
    cvis_rotation_from_vector(turn, rig.rotation);
    for (int i = 0; i < 2 && fisheye; i++)
        rig.cameras[i] =
            (CvisCamera){800, 800, 240, 241, 395 + 9 * i, 402, 0, CVIS_LENS_EQUIDISTANT, {0.01}};
    return rig;
}

static void test_any_rig(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 32; round++) {
        const CvisBaselineDirection direction = round % 4;
        const CvisRig rig = random_rig(direction, round & 4, random);
        CvisRectification result;
        assert_ok(cvis_rectification(&rig, round & 8 ? 0 : CVIS_ALPHA_AUTO, &result));
        g_assert_cmpint(result.direction, ==, direction);
        assert_gives_depth(&rig, &result, random);
        for (int i = 0; i < 2; i++) {
            const CvisView *view = &result.views[i];
            g_assert_false(view->unchanged);
            g_assert_cmpfloat(cvis_matrix_distance(view->rotation, cvis_matrix_identity), <, 0.25);
            g_assert_cmpfloat(unseen_margin(view), <, 0.01);
            g_assert_cmpfloat(view->ideal.fx / view->camera.fx, <, 1.4);
        }
        assert_ok(cvis_rectification(&rig, 1, &result));
        assert_gives_depth(&rig, &result, random);
    }
}

static void test_alpha(void)
{
    const CvisRig rig = sample_rig();
    CvisRectification ends[2];
    CvisRectification middle;
    assert_ok(cvis_rectification(&rig, 0, &ends[0]));
    assert_ok(cvis_rectification(&rig, 1, &ends[1]));
    assert_ok(cvis_rectification(&rig, 0.5, &middle));
    g_assert_cmpfloat_with_epsilon(
        fmax(unseen_margin(&ends[0].views[0]), unseen_margin(&ends[0].views[1])), 0, 0.01);
    g_assert_cmpfloat_with_epsilon(
        fmax(lost_margin(&ends[1].views[0]), lost_margin(&ends[1].views[1])), 0, 0.01);
    g_assert_cmpfloat(middle.focal_length, <, ends[0].focal_length);
    g_assert_cmpfloat(middle.focal_length, >, ends[1].focal_length);
    assert_fails(cvis_rectification(&rig, NAN, &middle), CVIS_ERROR_ARGUMENT, "alpha");

    CvisView view;
    assert_ok(cvis_undistortion(&rig.cameras[0], 0, &view));
    g_assert_cmpfloat_with_epsilon(unseen_margin(&view), 0, 0.01);
    assert_ok(cvis_undistortion(&rig.cameras[0], 1, &view));
    g_assert_cmpfloat_with_epsilon(lost_margin(&view), 0, 0.01);
    assert_ok(cvis_undistortion(&rig.cameras[0], CVIS_ALPHA_AUTO, &view));
    assert_numbers_near((double[]){view.ideal.fx, view.ideal.cy, view.ideal.distortion[0]},
                        (double[]){700.5, 358.25, 0}, 3, 1e-12);
}

static void test_fold_inside_the_picture(void)
{
    const CvisCamera camera = {640, 480, 400, 400, 320, 240, .distortion = {-1.0 / 3}};
    CvisView view;
    assert_ok(cvis_undistortion(&camera, 0, &view));
    g_assert_cmpfloat(unseen_margin(&view), <, 0.01);
    g_assert_cmpfloat_with_epsilon(view.ideal.fx, 400, 5);
    assert_ok(cvis_undistortion(&camera, 1, &view));
    g_assert_cmpfloat_with_epsilon(view.ideal.fx, 290, 40);
}

static void test_rectified_rig_is_unchanged(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int direction = 0; direction < 4; direction++) {
        CvisRig rig = {.camera_count = 2, .rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}, .unit = 1};
        rig.cameras[0] = rig.cameras[1] = (CvisCamera){640, 480, 500, 510, .cx = 300, .cy = 230};
        rig.cameras[1].cx += 30 * towards[direction][0];
        rig.cameras[1].cy += 30 * towards[direction][1];
        for (int i = 0; i < 3; i++)
            rig.translation[i] = -0.1 * towards[direction][i];
        CvisRectification result;
        assert_ok(cvis_rectification(&rig, 0.5, &result));
        g_assert_true(result.views[0].unchanged && result.views[1].unchanged);
        g_assert_cmpfloat(result.disparity_offset, ==, 30);
        assert_gives_depth(&rig, &result, random);

        rig.cameras[1].fx += 1;
        assert_ok(cvis_rectification(&rig, 0.5, &result));
        g_assert_false(result.views[0].unchanged);
        assert_gives_depth(&rig, &result, random);
    }
}

static void test_impossible_rigs(void)
{
    CvisRectification result;
    CvisRig rig = sample_rig();
    memcpy(rig.translation, (double[]){0, 0, 0.1}, sizeof rig.translation);
    assert_fails(cvis_rectification(&rig, 0, &result), CVIS_ERROR_FILE, "in front of the other");
    rig = sample_rig();
    for (int degrees = 120; degrees <= 180; degrees += 60) {
        cvis_rotation_from_vector((double[]){0, degrees * M_PI / 180, 0}, rig.rotation);
        assert_fails(cvis_rectification(&rig, 0, &result), CVIS_ERROR_FILE, "share no view");
    }
    rig.camera_count = 1;
    assert_fails(cvis_rectification(&rig, 0, &result), CVIS_ERROR_FILE, "calibration-extra");
}

/* Rigs often mount one camera upside down, to bring the lenses closer. */
static void test_camera_upside_down(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 0; i < 2; i++) {
        CvisRig rig = sample_rig();
        cvis_rotation_from_vector((double[]){0.02 * i, 0, M_PI - 0.03 * i}, rig.rotation);
        cvis_matrix_apply(rig.rotation, (double[]){-0.1, 0, 0}, rig.translation);
        CvisRectification result;
        assert_ok(cvis_rectification(&rig, 0, &result));
        g_assert_cmpint(result.direction, ==, CVIS_BASELINE_RIGHT);
        g_assert_cmpfloat(result.views[0].rotation[0], >, 0.99);
        assert_gives_depth(&rig, &result, random);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fit/scaled-frames", test_scaled_frames);
    g_test_add_func("/fit/unknown-size", test_unknown_size);
    g_test_add_func("/fit/several-sizes", test_several_sizes);
    g_test_add_func("/fit/unsettled-unit", test_unsettled_unit);
    g_test_add_func("/rectify/any-rig", test_any_rig);
    g_test_add_func("/rectify/alpha", test_alpha);
    g_test_add_func("/rectify/fold-inside-the-picture", test_fold_inside_the_picture);
    g_test_add_func("/rectify/rectified-rig-is-unchanged", test_rectified_rig_is_unchanged);
    g_test_add_func("/rectify/impossible-rigs", test_impossible_rigs);
    g_test_add_func("/rectify/camera-upside-down", test_camera_upside_down);
    return g_test_run();
}
