#include <cudavision/blur.h>
#include <math.h>

#include "support.h"

static CvisStatus blur(const void *params, const CvisImage *input, const CvisImage *output,
                       CvisScratch *scratch)
{
    return cvis_blur(params, input, output, scratch, NULL);
}

static CvisImage run(const CvisBlurParams *params, const CvisImage *input, CvisMemory memory,
                     GRand *random)
{
    return run_filter(blur, params, input, memory, random);
}

/* The definitions, for a given size and sigma */

static bool is_valid(const CvisBlurParams *params, double value)
{
    if (params->invalid == CVIS_BLUR_ALL_VALID)
        return true;
    return isfinite(value) && (value != 0 || params->invalid == CVIS_BLUR_NAN_INVALID);
}

static double median_at(const CvisBlurParams *params, const Surrounded *image, int x, int y,
                        int channel)
{
    const int size = image->layer.shift_x > 0 ? 3 : params->size;
    double sorted[25] = {NAN};
    int count = 0;
    for (int tap = 0; tap < size * size; tap++) {
        double value = 0;
        if (!look_up(image, x + tap % size - size / 2, y + tap / size - size / 2, channel,
                     &value) ||
            isnan(value) || !is_valid(params, value))
            continue;
        int place = count++;
        for (; place > 0 && sorted[place - 1] > value; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    return sorted[(count - 1) / 2];
}

static int reach(const CvisBlurParams *params, int pixels, int shift)
{
    const double samples = (double)pixels / (1 << shift);
    return (int)(params->method == CVIS_BLUR_GAUSSIAN ? ceil(samples) : floor(samples));
}

static double mean_at(const CvisBlurParams *params, const Surrounded *image, int x, int y,
                      int channel)
{
    const int shift_x = image->layer.shift_x;
    const int shift_y = image->layer.shift_y;
    const int before = params->size / 2;
    const int after = (params->size - 1) / 2;
    double sum = 0;
    double weights = 0;
    for (int dy = -reach(params, before, shift_y); dy <= reach(params, after, shift_y); dy++) {
        for (int dx = -reach(params, before, shift_x); dx <= reach(params, after, shift_x); dx++) {
            double value = 0;
            if (!look_up(image, x + dx, y + dy, channel, &value) || !is_valid(params, value))
                continue;
            const double squared = (dx * dx << 2 * shift_x) + (dy * dy << 2 * shift_y);
            const double weight = params->method == CVIS_BLUR_BOX
                                      ? 1
                                      : exp(-squared / (2 * params->sigma * params->sigma));
            sum += weight * value;
            weights += weight;
        }
    }
    return sum / weights;
}

static CvisImage define(const CvisBlurParams *params, const CvisImage *input)
{
    const CvisImage output = image_copy_to(input, CVIS_MEMORY_HOST);
    for (int index = 0; index < count_layers(input); index++) {
        const Surrounded from = surround(input, index, params->border, params->border_color);
        const CvisLayer to = layer_of(&output, index);
        FOR_EACH_SAMPLE(&to)
        {
            double value = params->invalid == CVIS_BLUR_ZERO_INVALID ? 0 : NAN;
            if (is_valid(params, sample_of(&from.layer, x, y, channel)))
                value = params->method == CVIS_BLUR_MEDIAN ? median_at(params, &from, x, y, channel)
                                                           : mean_at(params, &from, x, y, channel);
            set_sample(&to, x, y, channel, value);
        }
    }
    return output;
}

static CvisBlurParams random_params(GRand *random, CvisFormat format, int largest)
{
    CvisBlurParams params = cvis_blur_params();
    params.method = random_between(random, 0, CVIS_BLUR_MEDIAN);
    params.size = random_between(random, 1, random_between(random, 1, largest));
    if (params.method == CVIS_BLUR_GAUSSIAN)
        params.size |= 1;
    if (params.method == CVIS_BLUR_MEDIAN)
        params.size = g_rand_boolean(random) ? 3 : 5;
    params.sigma = g_rand_double_range(random, 0.5, fmin(params.size, CVIS_MAX_BLUR_SIGMA));
    params.border = random_between(random, 0, CVIS_BORDER_IGNORE);
    params.border_color = random_color(random);
    if (format == CVIS_FORMAT_GRAY16 || format >= CVIS_FORMAT_GRAY_F32)
        params.invalid = random_between(random, 0, format == CVIS_FORMAT_GRAY16 ? 1 : 2);
    return params;
}

static CvisImage random_input(const CvisBlurParams *params, CvisFormat format, int width,
                              int height, GRand *random)
{
    const CvisImage input = image_random(format, width, height, random);
    if (params->invalid != CVIS_BLUR_ALL_VALID)
        sprinkle(&input, 0, random_between(random, 2, 6), random);
    if (format >= CVIS_FORMAT_GRAY_F32) {
        const bool spreads =
            params->invalid == CVIS_BLUR_ALL_VALID && params->method != CVIS_BLUR_MEDIAN;
        sprinkle(&input, NAN, spreads ? 50000 : 10, random);
        sprinkle(&input, -0.25, 10, random);
    }
    return input;
}

static int tolerance(const CvisBlurParams *params)
{
    return params->method == CVIS_BLUR_MEDIAN ? 0 : 1;
}

/* GRAY16 has three turns, as it is also depth. */
static CvisFormat format_in(int round)
{
    const int turn = round % (CVIS_FORMAT_COUNT + 2);
    return turn < CVIS_FORMAT_COUNT ? turn : CVIS_FORMAT_GRAY16;
}

static void assert_as_defined(int rounds, int largest_window, int width, int height,
                              CvisMemory memory, GRand *random)
{
    for (int round = 0; round < rounds; round++) {
        const CvisBlurParams params = random_params(random, format_in(round), largest_window);
        const int columns = random_between(random, 1, width);
        g_auto(CvisImage) input = random_input(&params, format_in(round), columns,
                                               random_between(random, 1, height), random);
        g_auto(CvisImage) expected = define(&params, &input);
        g_auto(CvisImage) actual = run(&params, &input, memory, random);
        assert_within(&actual, &expected, tolerance(&params));
    }
}

static void test_tiny_images(CvisMemory memory, GRand *random)
{
    assert_as_defined(700, 21, 8, 8, memory, random);
}

static void test_large_windows(CvisMemory memory, GRand *random)
{
    assert_as_defined(126, 255, 9, 9, memory, random);
}

static void test_several_tiles(CvisMemory memory, GRand *random)
{
    assert_as_defined(36, 7, 700, 80, memory, random);
}

static void test_gpu_matches_cpu(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 180; round++) {
        const CvisBlurParams params =
            random_params(random, format_in(round), round < 90 ? 40 : 255);
        const int width = random_between(random, 100, 700);
        g_auto(CvisImage) input =
            random_input(&params, format_in(round), width, random_between(random, 40, 330), random);
        g_auto(CvisImage) expected = run(&params, &input, CVIS_MEMORY_HOST, random);
        g_auto(CvisImage) actual = run(&params, &input, CVIS_MEMORY_CUDA, random);
        assert_within(&actual, &expected, tolerance(&params));
    }
}

static void test_flat_stays_flat(CvisMemory memory, GRand *random)
{
    static const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_GRAY16};
    for (int round = 0; round < 40; round++) {
        CvisBlurParams params = random_params(random, formats[round % 2], 255);
        params.border = CVIS_BORDER_EXTEND + round % 7 % CVIS_BORDER_IGNORE;
        g_auto(CvisImage) white = image_new(formats[round % 2], 70, 40, CVIS_MEMORY_HOST);
        memset(white.planes[0].data, 0xff, white.planes[0].pitch * white.height);
        g_auto(CvisImage) actual = run(&params, &white, memory, random);
        assert_images_equal(&actual, &white);
    }
}

static void assert_rolls(const CvisBlurParams *params, const CvisImage *input, CvisMemory memory,
                         GRand *random)
{
    g_auto(CvisImage) rolled = image_rolled(input, 74);
    g_auto(CvisImage) result = run(params, input, memory, random);
    g_auto(CvisImage) expected = image_rolled(&result, 74);
    g_auto(CvisImage) actual = run(params, &rolled, memory, random);
    assert_within(&actual, &expected, 0);
}

static void test_rolling(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 72; round++) {
        CvisBlurParams params = random_params(random, format_in(round), 120);
        params.border = CVIS_BORDER_WRAP_X;
        g_auto(CvisImage) input = random_input(&params, format_in(round), 362, 12, random);
        assert_rolls(&params, &input, memory, random);
    }
}

/* These have a kernel of their own, which random windows seldom reach. */
static void test_large_boxes_on_the_gpu(void)
{
    if (skip_without_gpu())
        return;
    static const CvisFormat formats[] = {CVIS_FORMAT_GRAY16, CVIS_FORMAT_GRAY_F32,
                                         CVIS_FORMAT_P010};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 63; round++) {
        const CvisFormat format = formats[round % 3];
        CvisBlurParams params = random_params(random, format, 1);
        params.method = CVIS_BLUR_BOX;
        params.size = 29 + round;
        params.border = round % (CVIS_BORDER_IGNORE + 1);
        g_auto(CvisImage) input = random_input(&params, format, 362, 75, random);
        g_auto(CvisImage) expected = run(&params, &input, CVIS_MEMORY_HOST, random);
        g_auto(CvisImage) actual = run(&params, &input, CVIS_MEMORY_CUDA, random);
        assert_within(&actual, &expected, 1);
        params.border = CVIS_BORDER_WRAP_X;
        assert_rolls(&params, &input, CVIS_MEMORY_CUDA, random);
    }
}

/* Black and white noise gives the tensor cores' sums their full range. */
static void test_rolling_bytes(CvisMemory memory, GRand *random)
{
    for (int size = 3; size <= 65; size += 6) {
        const CvisBlurParams params = {.size = size, .border = CVIS_BORDER_WRAP_X};
        g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY8, 1000, 200, CVIS_MEMORY_HOST);
        sprinkle(&input, 255, 1, random);
        sprinkle(&input, 0, 2 + size % 4 * 10, random);
        assert_rolls(&params, &input, memory, random);
    }
}

static void test_size_and_sigma_settle_each_other(CvisMemory memory, GRand *random)
{
    static const struct {
        int size;
        double sigma;
    } pairs[][2] = {{{0, 0}, {3, 0.8}}, {{15, 0}, {15, 2.6}}, {{0, 1.5}, {11, 1.5}}};
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY16, 20, 20, random);
    for (size_t index = 0; index < G_N_ELEMENTS(pairs); index++) {
        CvisBlurParams params = cvis_blur_params();
        params.size = pairs[index][0].size;
        params.sigma = pairs[index][0].sigma;
        g_auto(CvisImage) actual = run(&params, &input, memory, random);
        params.size = pairs[index][1].size;
        params.sigma = pairs[index][1].sigma;
        g_auto(CvisImage) expected = define(&params, &input);
        assert_within(&actual, &expected, 1);
    }
}

static void test_batches(CvisMemory memory, GRand *random)
{
    enum {
        COUNT = 18
    };
    const CvisBlurParams cases[] = {
        {.size = 7},
        {.method = CVIS_BLUR_BOX, .size = 99},
        {.method = CVIS_BLUR_MEDIAN},
        {.method = CVIS_BLUR_MEDIAN, .random_size = 2},
        {.sigma = 2, .random_sigma = 2},
    };
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    for (size_t turn = 0; turn < G_N_ELEMENTS(cases); turn++) {
        CvisBlurParams params = cases[turn];
        CvisImage inputs[COUNT];
        CvisImage outputs[COUNT];
        for (int index = 0; index < COUNT; index++) {
            g_auto(CvisImage) input = image_random(CVIS_FORMAT_I420, 45, 31, random);
            inputs[index] = image_copy_with_odd_pitch(&input, memory, random);
            outputs[index] = image_new(input.format, input.width, input.height, memory);
        }
        assert_ok(cvis_blur_batch(&params, inputs, outputs, COUNT, scratch, NULL));
        for (; params.frame < COUNT; params.frame++) {
            g_auto(CvisImage) input = inputs[params.frame];
            g_auto(CvisImage) output = outputs[params.frame];
            g_auto(CvisImage) on_host = image_copy_to(&input, CVIS_MEMORY_HOST);
            g_auto(CvisImage) expected = run(&params, &on_host, memory, random);
            assert_images_equal(&output, &expected);
        }
    }
}

static void test_scratch_is_one_frame(CvisMemory memory, GRand *random)
{
    g_auto(CvisImage) noise = image_random(CVIS_FORMAT_GRAY16, 64, 48, random);
    g_auto(CvisImage) input = image_copy_to(&noise, memory);
    g_auto(CvisImage) output = image_copy_to(&noise, memory);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    CvisBlurParams params = {.method = CVIS_BLUR_BOX, .size = CVIS_MAX_BLUR_SIZE};
    for (; params.invalid <= CVIS_BLUR_ZERO_INVALID; params.invalid++)
        assert_ok(blur(&params, &input, &output, scratch));
    g_assert_cmpuint(cvis_scratch_bytes(scratch), <=, 64 * 48 * 2);
}

static void test_random_sigma(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) point = image_new(CVIS_FORMAT_GRAY_F32, 41, 1, CVIS_MEMORY_HOST);
    memset(point.planes[0].data, 0, 41 * sizeof(float));
    ((float *)point.planes[0].data)[20] = 1;
    CvisBlurParams params = cvis_blur_params();
    params.sigma = 3;
    params.random_sigma = 1;
    double least = INFINITY;
    double most = 0;
    for (; params.frame < 100; params.frame++) {
        g_auto(CvisImage) bell = run(&params, &point, CVIS_MEMORY_HOST, random);
        const double sigma = 1 / (sqrt(2 * G_PI) * ((float *)bell.planes[0].data)[20]);
        least = fmin(least, sigma);
        most = fmax(most, sigma);
    }
    g_assert_cmpfloat_with_epsilon(least, 2.05, 0.06);
    g_assert_cmpfloat_with_epsilon(most, 3.95, 0.06);
}

static void test_bad_arguments(void)
{
    const struct {
        CvisBlurParams params;
        const char *words;
    } cases[] = {
        {{.size = 257}, "to 255"},
        {{.size = 4}, "odd"},
        {{.sigma = NAN}, "sigma"},
        {{.sigma = 43}, "to 42"},
        {{.sigma = 40, .random_sigma = 3}, "random sigma"},
        {{.sigma = 2, .random_size = 2}, "vary sigma"},
        {{.size = 255, .random_size = 2}, "random size"},
        {{.method = CVIS_BLUR_MEDIAN, .size = 7}, "3 or 5"},
        {{.invalid = CVIS_BLUR_ZERO_INVALID}, "GRAY8"},
    };
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) output = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_fails(blur(&cases[index].params, &input, &output, scratch), CVIS_ERROR_ARGUMENT,
                     cases[index].words);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_seeded_test("/blur/tiny-images", test_tiny_images);
    add_seeded_test("/blur/large-windows", test_large_windows);
    add_seeded_test("/blur/several-tiles", test_several_tiles);
    add_seeded_test("/blur/flat-stays-flat", test_flat_stays_flat);
    add_seeded_test("/blur/rolling", test_rolling);
    add_seeded_test("/blur/rolling-bytes", test_rolling_bytes);
    add_seeded_test("/blur/size-and-sigma", test_size_and_sigma_settle_each_other);
    add_seeded_test("/blur/batches", test_batches);
    add_seeded_test("/blur/scratch-is-one-frame", test_scratch_is_one_frame);
    g_test_add_func("/blur/gpu-matches-cpu", test_gpu_matches_cpu);
    g_test_add_func("/blur/large-boxes", test_large_boxes_on_the_gpu);
    g_test_add_func("/blur/random-sigma", test_random_sigma);
    g_test_add_func("/blur/bad-arguments", test_bad_arguments);
    return g_test_run();
}
