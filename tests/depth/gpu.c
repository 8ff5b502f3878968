/* The kernels against the CPU path. */
#include <math.h>

#include "depth/measure.h"
#include "support/cameras.h"
#include "support/valid.h"

static void assert_same_number(double a, double b)
{
    g_assert_true(a == b || (isnan(a) && isnan(b)));
}

static void assert_same(const Measurement *gpu, const Measurement *cpu)
{
    assert_images_equal(&gpu->disparity, &cpu->disparity);
    assert_images_equal(&gpu->confidence, &cpu->confidence);
    assert_images_equal(&gpu->depth, &cpu->depth);
    assert_images_equal(&gpu->points, &cpu->points);
    g_assert_cmpmem(gpu->report.faults, CVIS_FAULT_COUNT, cpu->report.faults, CVIS_FAULT_COUNT);
    assert_same_number(gpu->report.valid_share, cpu->report.valid_share);
    assert_same_number(gpu->report.nearest_depth, cpu->report.nearest_depth);
    assert_same_number(gpu->report.misalignment, cpu->report.misalignment);
    assert_same_number(gpu->report.too_near_disparity, cpu->report.too_near_disparity);
}

/* Ideal rigs are only turned or mirrored, which leaves the warps nothing to round. */
static void compare_on_random_rig(int width, int height, GRand *random)
{
    const bool vertical = g_rand_boolean(random);
    const double side = g_rand_boolean(random) ? 0.1 : -0.1;
    const CvisRig rig = ideal_rig(width, height, 200, vertical ? 0 : side, vertical ? side : 0);
    CvisRectification rectification;
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
    CvisDepthParams params = cvis_depth_params();
    params.rectification = &rectification;
    params.matching.min_disparity = g_rand_int_range(random, -8, 8);
    params.matching.disparities = g_rand_int_range(random, 8, 40);
    params.matching.fill_holes = g_rand_boolean(random);
    params.max_depth = g_rand_boolean(random) ? 1.5 : 0;
    params.min_confidence = g_rand_int_range(random, 0, 2) * 20;
    params.temporal_filter = true;
    CvisDepth *depths[2];
    for (CvisMemory memory = 0; memory < 2; memory++)
        assert_ok(cvis_depth_new(&params, width, height, memory, &depths[memory]));

    const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_GRAY16, CVIS_FORMAT_BGR,
                                  CVIS_FORMAT_RGBA};
    for (int frame = 0; frame < 3; frame++) {
        CvisImage eyes[2];
        for (int eye = 0; eye < 2; eye++) {
            g_auto(CvisImage) grey = wall_through_lens(&rig, eye, 1.3, 0.1);
            add_noise(&grey, 6, g_rand_int(random));
            eyes[eye] =
                grey_in_format(&grey, formats[g_rand_int_range(random, 0, G_N_ELEMENTS(formats))]);
        }
        g_auto(Measurement) cpu =
            measure_next(depths[0], CVIS_MEMORY_HOST, true, &eyes[0], &eyes[1]);
        g_auto(Measurement) gpu =
            measure_next(depths[1], CVIS_MEMORY_CUDA, true, &eyes[0], &eyes[1]);
        assert_same(&gpu, &cpu);
        cvis_image_free(&eyes[0]);
        cvis_image_free(&eyes[1]);
    }
    cvis_depth_free(depths[0]);
    cvis_depth_free(depths[1]);
}

static void test_equals_cpu(void)
{
    if (skip_without_gpu())
        return;
    const int sizes[][2] = {{1, 1},    {17, 9},   {16, 34},  {131, 77},
                            {96, 150}, {203, 64}, {701, 99}, {75, 1300}};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++)
        compare_on_random_rig(sizes[index][0], sizes[index][1], random);
}

static void test_real_rig_in_every_format(void)
{
    if (skip_without_gpu())
        return;
    for (CvisFormat format = 0; format < CVIS_FORMAT_GRAY_F32; format++) {
        CvisRig rig = ideal_rig(160, 120, 200, format % 2 ? 0.1 : 0, format % 2 ? 0 : -0.1);
        make_rig_real(&rig);
        CvisRectification rectification;
        assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
        CvisDepthParams params = cvis_depth_params();
        params.rectification = &rectification;
        params.min_depth = 0.7;
        g_autoptr(CvisDepth) depth = NULL;
        assert_ok(cvis_depth_new(&params, 160, 120, CVIS_MEMORY_CUDA, &depth));
        g_auto(CvisImage) first = wall_through_lens(&rig, 0, 1.25, 0);
        g_auto(CvisImage) second = wall_through_lens(&rig, 1, 1.25, 0);
        g_auto(CvisImage) left = grey_in_format(&first, format);
        g_auto(CvisImage) right = grey_in_format(&second, format);
        g_auto(Measurement) result = measure_next(depth, CVIS_MEMORY_CUDA, true, &left, &right);
        g_assert_cmpfloat_with_epsilon(valid_median(&result.depth), 1250, 12);
        g_assert_cmpfloat(result.report.seconds, >, 0);
        assert_fault(&result.report, CVIS_FAULT_COUNT);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/depth/gpu/equals-cpu", test_equals_cpu);
    g_test_add_func("/depth/gpu/real-rig-in-every-format", test_real_rig_in_every_format);
    return g_test_run();
}
