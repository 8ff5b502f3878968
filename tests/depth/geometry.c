/* Depth and points against a wall whose place is known. */
#include <cudavision/distort.h>
#include <math.h>

#include "core/image.h"
#include "depth/measure.h"
#include "support/cameras.h"
#include "support/valid.h"

enum {
    WIDTH = 201,
    HEIGHT = 150,
    FOCAL_LENGTH = 200
};

#define AT(image, Type, x, y) ((const Type *)cvis_row((image).planes[0], y))[x]

typedef struct {
    CvisRectification rectification;
    CvisDepthParams params;
    CvisImage left, right;
} View;

static void view_clear(View *view)
{
    cvis_image_free(&view->left);
    cvis_image_free(&view->right);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_clear)

static void look(View *view, const CvisRig *rig, double alpha, double distance, double slope)
{
    assert_ok(cvis_rectification(rig, alpha, &view->rectification));
    view->params = cvis_depth_params();
    view->params.matching.disparities = 40;
    view->params.rectification = &view->rectification;
    view->left = wall_through_lens(rig, 0, distance, slope);
    view->right = wall_through_lens(rig, 1, distance, slope);
}

/* The wall slopes, so a result that is mirrored or turned lies off it. */
static void assert_finds_wall(const CvisRig *rig)
{
    const double distance = 1.25;
    const double slope = 0.25;
    g_auto(View) view = {0};
    look(&view, rig, CVIS_ALPHA_AUTO, distance, slope);
    g_auto(Measurement) result = measure(&view.params, &view.left, &view.right);
    const double *turn = view.rectification.views[0].rotation;
    int on_wall = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const float *point = &AT(result.points, float, (size_t)3 * x, y);
            const int depth = AT(result.depth, uint16_t, x, y);
            g_assert_cmpint(isnan(point[0]) && isnan(point[1]) && isnan(point[2]), ==,
                            AT(result.disparity, uint16_t, x, y) == 0);
            g_assert_cmpfloat(fabs(depth - (point[2] < 65.5355 ? point[2] * 1000.0 : 0)), <=, 0.51);
            const double across = turn[0] * point[0] + turn[3] * point[1] + turn[6] * point[2];
            const double ahead = turn[2] * point[0] + turn[5] * point[1] + turn[8] * point[2];
            on_wall += fabs(ahead - slope * across - distance) < 0.015 * distance;
        }
    }
    g_assert_cmpfloat(on_wall, >, 0.7 * WIDTH * HEIGHT);
    g_assert_cmpfloat_with_epsilon(result.report.median_depth * 1000, valid_median(&result.depth),
                                   10);
    g_assert_cmpfloat_with_epsilon(result.report.valid_share, valid_share(&result.depth), 0.02);
    g_assert_cmpfloat(result.report.nearest_depth, <, result.report.median_depth - 0.05);
    assert_fault(&result.report, CVIS_FAULT_COUNT);
}

static const double places[][2] = {{0.1, 0}, {-0.1, 0}, {0, 0.1}, {0, -0.1}};

static void test_every_baseline_direction(void)
{
    for (size_t place = 0; place < G_N_ELEMENTS(places); place++) {
        CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, places[place][0], places[place][1]);
        assert_finds_wall(&rig);
        make_rig_real(&rig);
        assert_finds_wall(&rig);
    }
}

static void test_principal_points_that_differ(void)
{
    for (size_t place = 0; place < G_N_ELEMENTS(places); place++) {
        CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, places[place][0], places[place][1]);
        *(places[place][0] != 0 ? &rig.cameras[1].cx : &rig.cameras[1].cy) += 6.5;
        assert_finds_wall(&rig);
    }
}

static CvisImage seen_by(const CvisView *camera)
{
    CvisDistortParams params = cvis_distort_params(WIDTH, HEIGHT);
    params.projection = CVIS_PROJECTION_UNDISTORT;
    params.view = *camera;
    CvisDistort *warp = NULL;
    assert_ok(cvis_distort_new(&params, &warp));
    const CvisImage mask = image_new(CVIS_FORMAT_GRAY8, WIDTH, HEIGHT, CVIS_MEMORY_HOST);
    assert_ok(cvis_distort_mask(warp, &mask, NULL));
    cvis_distort_free(warp);
    return mask;
}

static void test_unseen_pixels_are_invalid(void)
{
    CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, 0.1, 0);
    make_rig_real(&rig);
    g_auto(View) view = {0};
    look(&view, &rig, 1, 1.25, 0);
    g_auto(CvisImage) left = seen_by(&view.rectification.views[0]);
    g_auto(CvisImage) right = seen_by(&view.rectification.views[1]);
    for (int fills = 0; fills < 2; fills++) {
        view.params.matching.fill_holes = fills;
        g_auto(Measurement) result = measure(&view.params, &view.left, &view.right);
        int unseen = 0;
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                const int stored = AT(result.disparity, uint16_t, x, y);
                const int partner = x - (int)lround((double)stored / CVIS_DISPARITY_SCALE);
                unseen += !AT(left, uint8_t, x, y);
                g_assert_true(!stored || AT(left, uint8_t, x, y));
                g_assert_true(!stored || fills || (partner >= 0 && AT(right, uint8_t, partner, y)));
            }
        }
        g_assert_cmpint(unseen, >, WIDTH * HEIGHT / 20);
        g_assert_cmpfloat(valid_share(&result.depth), >, 0.6);
    }
}

static void test_depth_range(void)
{
    const CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, 0.1, 0);
    g_auto(View) view = {0};
    look(&view, &rig, CVIS_ALPHA_AUTO, 1, 0.3);
    view.params.matching.disparities = 1;
    view.params.min_depth = 0.95;
    view.params.max_depth = 1.1;
    g_autoptr(CvisDepth) depth = NULL;
    assert_ok(cvis_depth_new(&view.params, WIDTH, HEIGHT, CVIS_MEMORY_HOST, &depth));
    g_assert_cmpint(cvis_depth_matching(depth).min_disparity, ==, 17);
    g_assert_cmpint(cvis_depth_matching(depth).disparities, ==, 7);
    g_auto(Measurement) result =
        measure_next(depth, CVIS_MEMORY_HOST, true, &view.left, &view.right);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const int millimetres = AT(result.depth, uint16_t, x, y);
            g_assert_true(millimetres == 0 || (millimetres >= 950 && millimetres <= 1100));
        }
    const int middle = AT(result.depth, uint16_t, WIDTH / 2, HEIGHT / 2);
    g_assert_cmpfloat_with_epsilon(middle, 1000, 15);
}

static void test_depth_unit(void)
{
    const CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, 10, 0);
    g_auto(View) view = {0};
    look(&view, &rig, CVIS_ALPHA_AUTO, 100, 0);
    g_auto(Measurement) too_far = measure(&view.params, &view.left, &view.right);
    g_assert_cmpfloat(valid_share(&too_far.depth), <, 0.001);
    view.params.depth_unit = 0.01;
    g_auto(Measurement) held = measure(&view.params, &view.left, &view.right);
    g_assert_cmpfloat_with_epsilon(valid_median(&held.depth), 10000, 50);
}

static void test_min_confidence(void)
{
    const CvisRig rig = ideal_rig(WIDTH, HEIGHT, FOCAL_LENGTH, 0, -0.1);
    g_auto(View) view = {0};
    look(&view, &rig, CVIS_ALPHA_AUTO, 1.3, 0.2);
    add_noise(&view.right, 30, 1);
    g_auto(Measurement) all = measure(&view.params, &view.left, &view.right);
    view.params.min_confidence = AT(all.confidence, uint8_t, WIDTH / 2, HEIGHT / 2);
    g_auto(Measurement) sure = measure(&view.params, &view.left, &view.right);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const int confidence = AT(all.confidence, uint8_t, x, y);
            const int stored = AT(all.disparity, uint16_t, x, y);
            g_assert_cmpint(confidence > 0, ==, stored > 0);
            g_assert_cmpint(AT(sure.disparity, uint16_t, x, y), ==,
                            confidence >= view.params.min_confidence ? stored : 0);
        }
    g_assert_cmpfloat(valid_share(&sure.disparity), <, valid_share(&all.disparity));
}

static void assert_refused(const CvisDepthParams *params, int width, const char *words)
{
    CvisDepth *depth = NULL;
    assert_fails(cvis_depth_new(params, width, HEIGHT, CVIS_MEMORY_HOST, &depth),
                 CVIS_ERROR_ARGUMENT, words);
    g_assert_null(depth);
}

static void test_bad_arguments(void)
{
    CvisDepthParams params = cvis_depth_params();
    g_autoptr(CvisDepth) depth = NULL;
    g_auto(CvisImage) image = image_new(CVIS_FORMAT_GRAY16, 8, 8, CVIS_MEMORY_HOST);
    CvisDepthReport report;
    assert_ok(cvis_depth_new(&params, 8, 8, CVIS_MEMORY_HOST, &depth));
    assert_fails(
        cvis_depth_compute(depth, &image, &image, &(CvisDepthOutputs){.depth = &image}, NULL),
        CVIS_ERROR_ARGUMENT, "baseline in metres");
    assert_fails(
        cvis_depth_compute(depth, &image, &image, &(CvisDepthOutputs){.confidence = &image}, NULL),
        CVIS_ERROR_ARGUMENT, "GRAY8");
    assert_fails(cvis_depth_report(depth, &report), CVIS_ERROR_ARGUMENT, "inspected");
    params.min_depth = 0.01;
    assert_refused(&params, WIDTH, "baseline in metres");

    const CvisRig rig = ideal_rig(2000, HEIGHT, 2000, 0.1, 0);
    CvisRectification rectification;
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
    params.rectification = &rectification;
    assert_refused(&params, WIDTH, "is for 2000x150");
    assert_refused(&params, 2000, "reaches to about 0.196 m");
    params.max_depth = 0.005;
    assert_refused(&params, 2000, "below max-depth");
    params.max_depth = NAN;
    assert_refused(&params, 2000, "max-depth");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/depth/every-baseline-direction", test_every_baseline_direction);
    g_test_add_func("/depth/principal-points-that-differ", test_principal_points_that_differ);
    g_test_add_func("/depth/unseen-pixels-are-invalid", test_unseen_pixels_are_invalid);
    g_test_add_func("/depth/range", test_depth_range);
    g_test_add_func("/depth/unit", test_depth_unit);
    g_test_add_func("/depth/min-confidence", test_min_confidence);
    g_test_add_func("/depth/bad-arguments", test_bad_arguments);
    return g_test_run();
}
