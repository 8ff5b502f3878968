/* The kernels against the CPU path. */
#include "core/format.h"
#include "results.h"

static void assert_gpu_agrees(const Case *test, GRand *random)
{
    const bool odd = g_rand_int(random) % 3 == 0;
    g_auto(CvisImage) previous = image_copy_to(&test->previous, CVIS_MEMORY_CUDA);
    g_auto(CvisImage) frame =
        odd ? image_copy_with_odd_pitch(&test->frame, CVIS_MEMORY_CUDA, random)
            : image_copy_to(&test->frame, CVIS_MEMORY_CUDA);
    const bool first = g_rand_int(random) % 8 == 0;
    g_auto(Results) expected =
        results_of(&test->params, first ? NULL : &test->previous, &test->frame);
    g_auto(Results) actual = results_of(&test->params, first ? NULL : &previous, &frame);
    g_auto(Results) again = results_of(&test->params, first ? NULL : &previous, &frame);
    const bool floats = cvis_format_info(frame.format)->sample_bytes == sizeof(float);
    assert_results_near(&actual, &expected, floats ? 1e-5 : 0);
    assert_results_near(&again, &actual, 0);
}

static void run_random_cases(int largest_side, int rounds)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(largest_side);
    for (int round = 0; round < rounds * CVIS_FORMAT_COUNT; round++) {
        g_auto(Case) test = case_random(round % CVIS_FORMAT_COUNT, largest_side, random);
        assert_gpu_agrees(&test, random);
    }
}

static void test_small(void)
{
    run_random_cases(40, 12);
}

static void test_medium(void)
{
    run_random_cases(400, 8);
}

/* Tiles of several blocks, and sums near their limits. */
static void test_large(void)
{
    if (skip_without_gpu())
        return;
    const int shapes[][4] = {
        {3840, 1100, 0, 0}, {16384, 70, 8, 8}, {70, 16384, 0, 5000}, {1999, 777, 300, 200}};
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY16, CVIS_FORMAT_NV12, CVIS_FORMAT_BGRA,
                                  CVIS_FORMAT_RGB_F32};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 16; round++) {
        const int *shape = shapes[round % 4];
        g_auto(Case) test = {cvis_tile_params(),
                             image_random(formats[round / 4], shape[0], shape[1], random),
                             image_random(formats[round / 4], shape[0], shape[1], random)};
        test.params.tile_width = shape[2];
        test.params.tile_height = shape[3];
        test.params.whole_frame = true;
        assert_gpu_agrees(&test, random);
        test.params.stats = CVIS_TILE_ALL & ~CVIS_TILE_NEAREST;
        assert_gpu_agrees(&test, random);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tilestats/gpu/small", test_small);
    g_test_add_func("/tilestats/gpu/medium", test_medium);
    g_test_add_func("/tilestats/gpu/large", test_large);
    return g_test_run();
}
