/* The lens models, forwards and backwards, in both precisions. */
#include "calibration/lens.h"
#include "calibration/samples.h"

#define DEGREE (M_PI / 180)

static CvisCamera camera_with(CvisLensModel model, int count)
{
    static const double all[] = {-0.2,  0.05,  0.001,  -0.002, 0.01,   0.03, -0.02,
                                 0.004, 0.002, -0.001, 0.003,  0.0005, 0.02, -0.03};
    CvisCamera camera = {1280, 720, 700.5, 701.25, 642.5, 358.25, .model = model};
    memcpy(camera.distortion, all, count * sizeof *all);
    return camera;
}

/* The pixels are OpenCV's, from projectPoints() and fisheye::projectPoints(). */
static const struct {
    CvisLensModel model;
    int count;
    double pixel[2];
} lenses[] = {
    {CVIS_LENS_RADTAN, 0, {957.725, 182.9375}},
    {CVIS_LENS_RADTAN, 4, {941.028626, 192.202546}},
    {CVIS_LENS_RADTAN, 5, {941.087288, 192.169921}},
    {CVIS_LENS_RADTAN, 8, {939.116449, 193.266005}},
    {CVIS_LENS_RADTAN, 12, {939.438521, 193.848121}},
    {CVIS_LENS_RADTAN, 14, {941.978130, 192.663383}},
    {CVIS_LENS_EQUIDISTANT, 4, {921.198178, 203.251906}},
};

static void test_known_pixels(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lenses); i++) {
        const CvisCamera camera = camera_with(lenses[i].model, lenses[i].count);
        double pixel[2];
        assert_ok(cvis_camera_project(&camera, (double[]){0.9, -0.5, 2}, 1, pixel));
        assert_numbers_near(pixel, lenses[i].pixel, 2, 1e-5);
    }
}

static void assert_round_trip(const CvisCamera *camera, GRand *random)
{
    const CvisLens lens = cvis_lens_prepare(camera);
    const CvisLensF fast = cvis_lens_to_float(&lens);
    for (int i = 0; i < 2000; i++) {
        const double pixel[2] = {g_rand_double_range(random, 0, camera->width - 1),
                                 g_rand_double_range(random, 0, camera->height - 1)};
        double r[3];
        double back[2];
        g_assert_true(cvis_lens_unproject(lens.kind, &lens, pixel[0], pixel[1], r, r + 1, r + 2));
        g_assert_true(cvis_lens_project(lens.kind, &lens, r[0], r[1], r[2], back, back + 1));
        assert_numbers_near(back, pixel, 2, 1e-6);

        float u;
        float v;
        g_assert_true(
            cvis_lens_projectf(fast.kind, &fast, (float)r[0], (float)r[1], (float)r[2], &u, &v));
        assert_numbers_near((double[]){u, v}, pixel, 2, 0.005);
        float f[3];
        g_assert_true(cvis_lens_unprojectf(fast.kind, &fast, u, v, f, f + 1, f + 2));
        g_assert_true(cvis_lens_project(lens.kind, &lens, f[0], f[1], f[2], back, back + 1));
        assert_numbers_near(back, pixel, 2, 0.02);
    }
}

static void test_round_trips(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(lenses); i++) {
        CvisCamera camera = camera_with(lenses[i].model, lenses[i].count);
        camera.skew = 1.5;
        assert_round_trip(&camera, random);
        camera = cvis_camera_resized(&camera, 3840, 2160);
        assert_round_trip(&camera, random);
    }
}

static bool sees(const CvisCamera *camera, double degrees)
{
    double pixel[2];
    const double ray[3] = {sin(degrees * DEGREE), 0, cos(degrees * DEGREE)};
    assert_ok(cvis_camera_project(camera, ray, 1, pixel));
    return !isnan(pixel[0]);
}

static void test_no_ghost_past_the_fold(void)
{
    /* r - r^3 / 3 turns back at r = 1, which is 45 degrees, having reached 2/3. */
    CvisCamera camera = {640, 480, 400, 400, 320, 240, .distortion = {-1.0 / 3}};
    g_assert_true(sees(&camera, 44.9));
    for (int degrees = 46; degrees <= 180; degrees++)
        g_assert_false(sees(&camera, degrees - 0.99));

    double rays[6];
    assert_ok(cvis_camera_unproject(&camera, (double[]){586, 240, 587, 240}, 2, rays));
    g_assert_cmpfloat(rays[0], <, rays[2]);
    g_assert_cmpfloat_with_epsilon(hypot(rays[0], rays[2]), 1, 1e-12);
    g_assert_true(isnan(rays[3]));

    /* This one rises again further out, which would be a second ghost. */
    camera.distortion[1] = 0.03;
    g_assert_true(sees(&camera, 45));
    g_assert_false(sees(&camera, 72));
}

static void test_rational_poles(void)
{
    /* (1 - 4.001 r^2) / (1 - 4 r^2) is all but 1, except in a thin ring at 26.6 degrees. */
    CvisCamera camera = {640, 480, 400, 400, 320, 240, .distortion = {-4.001, [5] = -4}};
    g_assert_true(sees(&camera, 40));
    camera.distortion[0] = 0;
    g_assert_true(sees(&camera, 26));
    g_assert_false(sees(&camera, 27));
    g_assert_false(sees(&camera, 40));
}

static void test_fisheye_past_180_degrees(void)
{
    /* The radius is largest at 100 degrees. */
    const double k1 = -1 / (3 * pow(100 * DEGREE, 2));
    const CvisCamera camera = {800, 800, 330, 330, 400, 400, 0, CVIS_LENS_EQUIDISTANT, {k1}};
    const double ray[3] = {0, sin(95 * DEGREE), cos(95 * DEGREE)};
    double pixel[2];
    double back[3];
    assert_ok(cvis_camera_project(&camera, ray, 1, pixel));
    g_assert_cmpfloat(pixel[1], >, 780);
    assert_ok(cvis_camera_unproject(&camera, pixel, 1, back));
    assert_numbers_near(back, ray, 3, 1e-9);

    for (int degrees = 101; degrees <= 180; degrees++)
        g_assert_false(sees(&camera, degrees));
    assert_ok(cvis_camera_unproject(&camera, (double[]){0, 0}, 1, back));
    g_assert_true(isnan(back[2]));
    assert_ok(cvis_camera_project(&camera, (double[]){0, 0, 3}, 1, pixel));
    assert_numbers_near(pixel, (double[]){400, 400}, 2, 1e-12);
}

static void test_bad_cameras(void)
{
    double out[3] = {0};
    CvisCamera camera = camera_with(CVIS_LENS_EQUIDISTANT, 5);
    assert_fails(cvis_camera_project(&camera, out, 0, out), CVIS_ERROR_ARGUMENT, "4 coefficients");
    camera.fy = NAN;
    assert_fails(cvis_camera_unproject(&camera, out, 0, out), CVIS_ERROR_ARGUMENT, "fy");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lens/known-pixels", test_known_pixels);
    g_test_add_func("/lens/round-trips", test_round_trips);
    g_test_add_func("/lens/no-ghost-past-the-fold", test_no_ghost_past_the_fold);
    g_test_add_func("/lens/rational-poles", test_rational_poles);
    g_test_add_func("/lens/fisheye-past-180-degrees", test_fisheye_past_180_degrees);
    g_test_add_func("/lens/bad-cameras", test_bad_cameras);
    return g_test_run();
}
