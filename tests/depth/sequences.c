/* The temporal filter, and the faults that an inspection finds. */
#include <math.h>

#include "core/image.h"
#include "depth/measure.h"
#include "support/cameras.h"
#include "support/valid.h"

enum {
    WIDTH = 320,
    HEIGHT = 160
};

static CvisDepth *new_depth(int min_disparity, bool temporal_filter)
{
    CvisDepthParams params = cvis_depth_params();
    params.matching.min_disparity = min_disparity;
    params.matching.disparities = 32;
    params.temporal_filter = temporal_filter;
    CvisDepth *depth = NULL;
    assert_ok(cvis_depth_new(&params, WIDTH, HEIGHT, CVIS_MEMORY_HOST, &depth));
    return depth;
}

static Measurement see_wall(CvisDepth *depth, double disparity, double drop, guint32 seed)
{
    g_auto(CvisImage) left = wall_picture(WIDTH, HEIGHT, 0, 0);
    g_auto(CvisImage) right = wall_picture(WIDTH, HEIGHT, disparity, -drop);
    add_noise(&left, 8, seed);
    add_noise(&right, 8, ~seed);
    return measure_next(depth, CVIS_MEMORY_HOST, false, &left, &right);
}

static void test_temporal_filter_steadies(void)
{
    double noise[2];
    for (int filters = 0; filters < 2; filters++) {
        g_autoptr(CvisDepth) depth = new_depth(0, filters);
        g_auto(Measurement) before = {0};
        for (int frame = 0; frame < 5; frame++) {
            measurement_clear(&before);
            before = see_wall(depth, 10.4, 0, frame);
        }
        g_auto(Measurement) after = see_wall(depth, 10.4, 0, 99);
        noise[filters] = valid_difference(&before.disparity, &after.disparity);
        g_assert_cmpfloat_with_epsilon(valid_median(&after.disparity) / CVIS_DISPARITY_SCALE, 10.4,
                                       0.15);
    }
    g_assert_cmpfloat(noise[1], <, noise[0] / 3);
}

static void test_temporal_filter_leaves_no_trail(void)
{
    const struct {
        double disparity, most_lag;
    } steps[] = {{10, 0},     {10, 0.1},   {10, 0.1},   {20, 0},     {22, 0},
                 {22.2, 0.2}, {22.4, 0.3}, {22.6, 0.3}, {22.8, 0.3}, {5, 0}};
    g_autoptr(CvisDepth) plain = new_depth(0, false);
    g_autoptr(CvisDepth) filtered = new_depth(0, true);
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        g_auto(Measurement) now = see_wall(plain, steps[step].disparity, 0, step);
        g_auto(Measurement) steadied = see_wall(filtered, steps[step].disparity, 0, step);
        g_assert_cmpfloat(valid_difference(&now.disparity, &steadied.disparity) /
                              CVIS_DISPARITY_SCALE,
                          <, steps[step].most_lag + 0.002);
        g_assert_cmpfloat(valid_share(&now.disparity), ==, valid_share(&steadied.disparity));
    }
    cvis_depth_restart(filtered);
    g_auto(Measurement) now = see_wall(plain, 5.2, 0, 0);
    g_auto(Measurement) restarted = see_wall(filtered, 5.2, 0, 0);
    assert_images_equal(&restarted.disparity, &now.disparity);
}

static void test_geometric_faults(void)
{
    const struct {
        int min_disparity;
        CvisFault fault;
        double disparity, drop;
    } cases[] = {
        {0, CVIS_FAULT_COUNT, 12, 0},         {0, CVIS_FAULT_COUNT, 0, 0},
        {0, CVIS_FAULT_COUNT, 31, 0.5},       {-24, CVIS_FAULT_COUNT, -20, 0},
        {40, CVIS_FAULT_COUNT, 12, 0},        {0, CVIS_FAULT_SWAPPED, -12, 0},
        {0, CVIS_FAULT_SWAPPED, -12, 3},      {0, CVIS_FAULT_MISALIGNED, 12, 2},
        {0, CVIS_FAULT_MISALIGNED, 12, -6.5}, {0, CVIS_FAULT_TOO_NEAR, 150, 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(CvisDepth) depth = new_depth(cases[index].min_disparity, false);
        g_auto(Measurement) result = see_wall(depth, cases[index].disparity, cases[index].drop, 1);
        assert_fault(&result.report, cases[index].fault);
        if (cases[index].disparity >= 0 && cases[index].disparity >= cases[index].min_disparity)
            g_assert_cmpfloat_with_epsilon(result.report.misalignment, cases[index].drop, 0.2);
    }
}

static void test_small_thing_too_near(void)
{
    g_autoptr(CvisDepth) depth = new_depth(0, false);
    g_auto(CvisImage) left = wall_picture(WIDTH, HEIGHT, 0, 0);
    g_auto(CvisImage) right = wall_picture(WIDTH, HEIGHT, 8, 0);
    g_auto(CvisImage) thing_left = wall_picture(WIDTH, HEIGHT, 0, 500);
    g_auto(CvisImage) thing_right = wall_picture(WIDTH, HEIGHT, 70, 500);
    paste(&thing_left, &left, 150, 50, 48, 48);
    paste(&thing_right, &right, 80, 50, 48, 48);
    g_auto(Measurement) result = measure_next(depth, CVIS_MEMORY_HOST, false, &left, &right);
    assert_fault(&result.report, CVIS_FAULT_TOO_NEAR);
    g_assert_cmpfloat_with_epsilon(result.report.too_near_disparity, 70, 1.5);
}

/* It fills the picture, and is turned by `angle`. */
static CvisImage chessboard(double period, double angle, double disparity, guint32 seed)
{
    const CvisImage picture = image_new(CVIS_FORMAT_GRAY8, WIDTH, HEIGHT, CVIS_MEMORY_HOST);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double along = (x + disparity) * cos(angle) + y * sin(angle);
            const double across = y * cos(angle) - (x + disparity) * sin(angle);
            const double wave = sin(2 * G_PI * along / period) * sin(2 * G_PI * across / period);
            ((uint8_t *)cvis_row(picture.planes[0], y))[x] = (uint8_t)(128 + 80 * tanh(4 * wave));
        }
    add_noise(&picture, 3, seed);
    return picture;
}

static void test_chessboards_raise_no_alarm(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int scene = 0; scene < 40; scene++) {
        const double period = g_rand_double_range(random, 16, 32);
        const double angle = g_rand_double_range(random, -0.8, 0.8);
        const double disparity = g_rand_double_range(random, 10, 30);
        g_autoptr(CvisDepth) depth = new_depth(0, false);
        g_auto(CvisImage) left = chessboard(period, angle, 0, scene);
        g_auto(CvisImage) right = chessboard(period, angle, disparity, ~scene);
        g_auto(Measurement) result = measure_next(depth, CVIS_MEMORY_HOST, false, &left, &right);
        assert_fault(&result.report, CVIS_FAULT_COUNT);
    }
}

/* The faults of a calibrated rig, in which each picture goes through its own camera's warp. */
static void test_swapped_and_rolled_rig(void)
{
    CvisRig rig = ideal_rig(WIDTH, HEIGHT, 300, 0.1, 0);
    make_rig_real(&rig);
    g_auto(CvisImage) first = wall_through_lens(&rig, 0, 2, 0.1);
    g_auto(CvisImage) second = wall_through_lens(&rig, 1, 2, 0.1);
    CvisRectification rectification;
    CvisDepthParams params = cvis_depth_params();
    params.matching.disparities = 32;
    params.rectification = &rectification;
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
    g_auto(Measurement) swapped = measure(&params, &second, &first);
    assert_fault(&swapped.report, CVIS_FAULT_SWAPPED);

    memcpy(rig.rotation, (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, sizeof rig.rotation);
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
    g_auto(Measurement) rolled = measure(&params, &first, &second);
    assert_fault(&rolled.report, CVIS_FAULT_MISALIGNED);
    g_assert_cmpfloat(fabs(rolled.report.misalignment), <, 1);
}

static void test_camera_faults(void)
{
    enum {
        FIRST,
        SECOND,
        MOVED_FIRST,
        MOVED_SECOND,
        DARK,
        PICTURES
    };
    CvisImage pictures[PICTURES];
    for (int index = 0; index < DARK; index++)
        pictures[index] =
            wall_picture(WIDTH, HEIGHT, index % 2 ? 10 : 0, index < MOVED_FIRST ? 0 : 40);
    pictures[DARK] = image_new(CVIS_FORMAT_GRAY8, WIDTH, HEIGHT, CVIS_MEMORY_HOST);
    for (int y = 0; y < HEIGHT; y++)
        memset(cvis_row(pictures[DARK].planes[0], y), 16, WIDTH);
    add_noise(&pictures[DARK], 5, 1);
    const int frames[][3] = {
        {FIRST, SECOND, CVIS_FAULT_COUNT},
        {FIRST, SECOND, CVIS_FAULT_COUNT},
        {MOVED_FIRST, MOVED_SECOND, CVIS_FAULT_COUNT},
        {FIRST, MOVED_SECOND, CVIS_FAULT_RIGHT_FROZEN},
        {FIRST, SECOND, CVIS_FAULT_LEFT_FROZEN},
        {FIRST, FIRST, CVIS_FAULT_SAME_PICTURE},
        {DARK, SECOND, CVIS_FAULT_LEFT_DARK},
        {FIRST, DARK, CVIS_FAULT_RIGHT_DARK},
    };
    g_autoptr(CvisDepth) depth = new_depth(0, false);
    for (size_t frame = 0; frame < G_N_ELEMENTS(frames); frame++) {
        g_auto(Measurement) result =
            measure_next(depth, CVIS_MEMORY_HOST, false, &pictures[frames[frame][0]],
                         &pictures[frames[frame][1]]);
        assert_fault(&result.report, frames[frame][2]);
    }
    for (int index = 0; index < PICTURES; index++)
        cvis_image_free(&pictures[index]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/temporal-filter/steadies", test_temporal_filter_steadies);
    g_test_add_func("/temporal-filter/leaves-no-trail", test_temporal_filter_leaves_no_trail);
    g_test_add_func("/faults/geometric", test_geometric_faults);
    g_test_add_func("/faults/small-thing-too-near", test_small_thing_too_near);
    g_test_add_func("/faults/swapped-and-rolled-rig", test_swapped_and_rolled_rig);
    g_test_add_func("/faults/chessboards-raise-no-alarm", test_chessboards_raise_no_alarm);
    g_test_add_func("/faults/cameras", test_camera_faults);
    return g_test_run();
}
