/* Random formats, sizes and settings, on the CPU and the GPU, against the definitions. */
#include <math.h>

#include "normalize/reference.h"

static int between(GRand *random, int low, int high)
{
    return g_rand_int_range(random, low, high + 1);
}

static bool one_in(GRand *random, int cases)
{
    return between(random, 1, cases) == 1;
}

static Frame noisy_frame(GRand *random, int form, int width, int height)
{
    Frame frame = frame_new(form_at(form), width, height, 0, CVIS_MEMORY_HOST);
    frame.tensor.bgr = one_in(random, 2);
    frame.image.colorimetry =
        (CvisColorimetry){between(random, 0, CVIS_MATRIX_BT2020), one_in(random, 2),
                          one_in(random, 2), one_in(random, 2)};
    fill_with_noise(&frame, random);
    return frame;
}

static void choose_range(GRand *random, const Surface *surface, double *low, double *high)
{
    const bool reversed = one_in(random, 3);
    *(reversed ? high : low) =
        surface->lowest + g_rand_double_range(random, -0.3, 0.4) * surface->span;
    *(reversed ? low : high) =
        surface->lowest + g_rand_double_range(random, 0.6, 1.3) * surface->span;
}

static CvisChannelValues choose_values(GRand *random, const Surface *output, bool may_measure)
{
    if (may_measure && one_in(random, 3))
        return (CvisChannelValues){.source = CVIS_VALUES_FRAME};
    CvisChannelValues values = {.count =
                                    output->model == CVIS_MODEL_GRAY || one_in(random, 3) ? 1 : 3};
    for (int channel = 0; channel < 3; channel++)
        values.values[channel] = g_rand_double_range(random, 0.2, 1.2);
    return values;
}

static CvisNormalizeParams choose_params(GRand *random, const Surface *input, const Surface *output)
{
    CvisNormalizeParams params = cvis_normalize_params();
    if (one_in(random, 2))
        choose_range(random, input, &params.input_min, &params.input_max);
    if (one_in(random, 2))
        choose_range(random, output, &params.output_min, &params.output_max);
    params.clamp = one_in(random, 3);
    params.zero_is_invalid = input->model == CVIS_MODEL_GRAY && one_in(random, 3);
    params.auto_range = one_in(random, 3);
    if (one_in(random, 3)) {
        params.low_percentile = 0;
        params.high_percentile = 100;
    } else {
        params.low_percentile = g_rand_double_range(random, 0, 30);
        params.high_percentile = g_rand_double_range(random, 70, 100);
    }
    if (output->model != CVIS_MODEL_GRAY && one_in(random, 5)) {
        params.colormap = between(random, CVIS_COLORMAP_DUSK, CVIS_COLORMAP_TURBO);
    } else if (one_in(random, 2)) {
        params.restores = !params.auto_range && one_in(random, 4);
        const bool may_measure = !params.restores && output->width * output->height > 1;
        params.mean = choose_values(random, output, may_measure);
        params.deviation = choose_values(random, output, may_measure && input->width > 3);
    }
    params.fit = between(random, CVIS_FIT_STRETCH, CVIS_FIT_CROP);
    params.antialias = one_in(random, 2);
    params.pad = (CvisColor){0.25F, 0.5F, 0.875F, 0.75F};
    return params;
}

static void check(CvisMemory memory, GRand *random, const Frame *input, const Frame *output,
                  bool uses_defaults)
{
    const Surface in = surface_of(input);
    const Surface out = surface_of(output);
    const CvisNormalizeParams params =
        uses_defaults ? cvis_normalize_params() : choose_params(random, &in, &out);
    g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
    normalize_in(memory, normalizer, &params, input, output,
                 one_in(random, 2) ? 0 : between(random, 1, 17));
    assert_matches_definition(&params, input, output);
}

/* Widths on both sides of a tile's, half of them with aligned rows. */
static int choose_width(GRand *random)
{
    return one_in(random, 2) ? 32 * between(random, 1, 9) : between(random, 1, 280);
}

static void test_every_pair(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int pair = 0; pair < FORMS * FORMS; pair++) {
        const int width = choose_width(random);
        const int height = between(random, 1, 19);
        g_auto(Frame) input = noisy_frame(random, pair / FORMS, width, height);
        g_auto(Frame) output = noisy_frame(random, pair % FORMS, width, height);
        check(memory, random, &input, &output, one_in(random, 2));
    }
}

/* The images are few among the forms, but have most of the special cases. */
static int choose_form(GRand *random)
{
    return between(random, 0, (one_in(random, 2) ? IMAGE_FORMS : FORMS) - 1);
}

static void test_resizing(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 400; round++) {
        int sizes[4];
        for (int side = 0; side < 4; side++) {
            sizes[side] = side % 2 ? between(random, 1, 50) : choose_width(random);
            if (one_in(random, 6))
                sizes[side] = between(random, 1, 5);
        }
        g_auto(Frame) input = noisy_frame(random, choose_form(random), sizes[0], sizes[1]);
        g_auto(Frame) output = noisy_frame(random, choose_form(random), sizes[2], sizes[3]);
        check(memory, random, &input, &output, false);
    }
}

/* Large enough for several rounds of each measuring thread, and for the last columns of aligned
 * rows, or the last pixels of a dense frame, to get a launch of their own. */
static void test_large_frames(void)
{
    if (skip_without_gpu())
        return;
    const CvisMemory memory = CVIS_MEMORY_CUDA;
    const CvisFormat pairs[][2] = {{CVIS_FORMAT_NV12, CVIS_FORMAT_RGB},
                                   {CVIS_FORMAT_GRAY16, CVIS_FORMAT_GRAY8},
                                   {CVIS_FORMAT_YUY2, CVIS_FORMAT_I420},
                                   {CVIS_FORMAT_RGB, CVIS_FORMAT_BGRA}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t pair = 0; pair < G_N_ELEMENTS(pairs); pair++) {
        g_auto(Frame) input = noisy_frame(random, (int)pairs[pair][0], 2002, 2503);
        g_auto(Frame) on_cpu =
            frame_new(image_form(pairs[pair][1]), 2002, 2503, 0, CVIS_MEMORY_HOST);
        g_auto(Frame) on_gpu = frame_new(on_cpu, 2002, 2503, 0, CVIS_MEMORY_HOST);
        CvisNormalizeParams params = cvis_normalize_params();
        params.auto_range = true;
        params.low_percentile = 11;
        params.mean.source = pair % 3 == 0 ? CVIS_VALUES_FRAME : CVIS_VALUES_GIVEN;

        g_autoptr(CvisNormalizer) host = normalizer_new(CVIS_MEMORY_HOST);
        g_autoptr(CvisNormalizer) device = normalizer_new(memory);
        const CvisLevels wanted = normalize_in(CVIS_MEMORY_HOST, host, &params, &input, &on_cpu, 0);
        const CvisLevels got =
            normalize_in(memory, device, &params, &input, &on_gpu, pair % 2 ? 0 : 2);
        g_assert_cmpfloat_with_epsilon(got.mean[0], wanted.mean[0], 1e-4);
        g_assert_cmpfloat(got.input_min, ==, wanted.input_min);
        g_assert_cmpfloat(got.input_max, ==, wanted.input_max);
        const uint8_t *expected = on_cpu.image.planes[0].data;
        const uint8_t *actual = on_gpu.image.planes[0].data;
        Frame form = on_cpu;
        for (size_t byte = lay_out(&form, 2002, 2503, 0, memory, NULL); byte-- > 0;)
            g_assert_cmpint(abs(actual[byte] - expected[byte]), <=, 1);
    }
}

static void test_in_place(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int form = 0; form < FORMS; form++) {
        g_auto(Frame) input = noisy_frame(random, form, 261, 21);
        const Surface surface = surface_of(&input);
        CvisNormalizeParams params = choose_params(random, &surface, &surface);
        g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
        g_auto(Frame) both = frame_copy(&input, form % 3, memory);
        assert_ok(
            cvis_normalize(normalizer, &params, pixels_of(&both), pixels_of(&both), NULL, NULL));
        g_auto(Frame) output = frame_copy(&both, 0, CVIS_MEMORY_HOST);
        assert_matches_definition(&params, &input, &output);
    }
}

/* A view of a larger image is written, and the pixels around it must stay. */
static void test_writes_only_its_pixels(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    CvisNormalizeParams params = cvis_normalize_params();
    for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
        g_auto(CvisImage) expected = image_random(format, 170, 20, random);
        g_auto(CvisImage) canvas = image_copy_with_odd_pitch(&expected, memory, random);
        g_auto(CvisImage) host_input = image_random(CVIS_FORMAT_GRAY8, 134, 10, random);
        g_auto(CvisImage) input = image_copy_to(&host_input, memory);
        g_auto(CvisImage) alone = image_new(format, 134, 10, memory);
        CvisImage views[2];
        assert_ok(cvis_image_view(&canvas, 6, 4, 134, 10, &views[0]));
        assert_ok(cvis_image_view(&expected, 6, 4, 134, 10, &views[1]));
        const CvisPixels from = {.image = &input};
        assert_ok(
            cvis_normalize(NULL, &params, from, (CvisPixels){.image = &views[0]}, NULL, NULL));
        assert_ok(cvis_normalize(NULL, &params, from, (CvisPixels){.image = &alone}, NULL, NULL));
        assert_ok(cvis_image_copy(&alone, &views[1], NULL));
        assert_images_equal(&canvas, &expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_test_in_each_memory("/normalize/every-pair", test_every_pair);
    add_test_in_each_memory("/normalize/resizing", test_resizing);
    add_test_in_each_memory("/normalize/in-place", test_in_place);
    add_test_in_each_memory("/normalize/writes-only-its-pixels", test_writes_only_its_pixels);
    g_test_add_func("/normalize/large-frames/gpu", test_large_frames);
    return g_test_run();
}
