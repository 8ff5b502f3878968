#include <cudavision/morphology.h>
#include <math.h>

#include "support.h"

static CvisStatus morphology(const void *params, const CvisImage *input, const CvisImage *output,
                             CvisScratch *scratch)
{
    return cvis_morphology(params, input, output, scratch, NULL);
}

static CvisImage run(const CvisMorphologyParams *params, const CvisImage *input, CvisMemory memory,
                     GRand *random)
{
    return run_filter(morphology, params, input, memory, random);
}

/* The definitions, for rectangles and masks */

static double extreme_at(const CvisMorphologyParams *params, const Surrounded *image, bool dilate,
                         int x, int y, int channel)
{
    double extreme = NAN;
    for (int row = 0; row < params->height; row++) {
        for (int column = 0; column < params->width; column++) {
            double value = 0;
            if ((params->shape == CVIS_SHAPE_RECTANGLE || params->mask[row] >> column & 1) &&
                look_up(image, x + (column - params->width / 2) / (1 << image->layer.shift_x),
                        y + (row - params->height / 2) / (1 << image->layer.shift_y), channel,
                        &value))
                extreme = dilate ? fmax(extreme, value) : fmin(extreme, value);
        }
    }
    const int bytes = image->layer.sample_bytes;
    if (isnan(extreme) && bytes != sizeof(float))
        return dilate ? 0 : (1 << 8 * bytes) - 1;
    return extreme;
}

/* Replaces `image`. */
static void define_extreme(const CvisMorphologyParams *params, bool dilate, CvisImage *image)
{
    for (int iteration = 0; iteration < params->iterations; iteration++) {
        g_auto(CvisImage) before = image_copy_to(image, CVIS_MEMORY_HOST);
        for (int index = 0; index < count_layers(image); index++) {
            const Surrounded from = surround(&before, index, params->border, params->border_color);
            const CvisLayer to = layer_of(image, index);
            FOR_EACH_SAMPLE(&to)
            {
                set_sample(&to, x, y, channel, extreme_at(params, &from, dilate, x, y, channel));
            }
        }
    }
}

static CvisImage define(const CvisMorphologyParams *params, const CvisImage *input)
{
    /* The dilations and erosions that make each result, and those that make what it loses. */
    static const char *const recipes[][2] = {{"d", NULL}, {"e", NULL}, {"ed", NULL}, {"de", NULL},
                                             {"d", "e"},  {"", "ed"},  {"de", ""}};
    const char *const *recipe = recipes[params->operation];
    CvisImage sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = image_copy_to(input, CVIS_MEMORY_HOST);
        for (const char *step = recipe[side]; step && *step; step++)
            define_extreme(params, *step == 'd', &sides[side]);
    }
    for (int index = 0; recipe[1] && index < count_layers(input); index++) {
        const CvisLayer from = layer_of(&sides[0], index);
        const CvisLayer lost = layer_of(&sides[1], index);
        FOR_EACH_SAMPLE(&from)
        {
            set_sample(&from, x, y, channel,
                       sample_of(&from, x, y, channel) - sample_of(&lost, x, y, channel));
        }
    }
    cvis_image_free(&sides[1]);
    return sides[0];
}

static CvisMorphologyParams random_params(GRand *random, int largest_rectangle, int largest_mask)
{
    CvisMorphologyParams params = cvis_morphology_params();
    params.operation = random_between(random, 0, CVIS_MORPHOLOGY_BLACK_HAT);
    params.shape = g_rand_boolean(random) ? CVIS_SHAPE_RECTANGLE : CVIS_SHAPE_MASK;
    const int largest = params.shape == CVIS_SHAPE_MASK ? largest_mask : largest_rectangle;
    params.width = random_between(random, 1, random_between(random, 1, largest));
    params.height = random_between(random, 1, random_between(random, 1, largest));
    params.iterations = g_rand_boolean(random) ? 1 : random_between(random, 2, 3);
    params.border = random_between(random, 0, CVIS_BORDER_IGNORE);
    params.border_color = random_color(random);
    const double density = g_rand_double(random);
    for (int y = 0; y < params.height && params.shape == CVIS_SHAPE_MASK; y++)
        for (int x = 0; x < params.width; x++)
            params.mask[y] |= (uint32_t)(x + y == 0 || g_rand_double(random) < density) << x;
    return params;
}

static CvisImage random_input(int round, int width, int height, GRand *random)
{
    const CvisImage input = image_random(round % CVIS_FORMAT_COUNT, width, height, random);
    if (input.format >= CVIS_FORMAT_GRAY_F32) {
        sprinkle(&input, NAN, 9, random);
        sprinkle(&input, -INFINITY, 400, random);
    }
    return input;
}

static void assert_as_defined(const CvisMorphologyParams *params, const CvisImage *input,
                              CvisMemory memory, GRand *random)
{
    g_auto(CvisImage) expected = define(params, input);
    g_auto(CvisImage) actual = run(params, input, memory, random);
    assert_within(&actual, &expected, 0);
}

static void test_tiny_images(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 500; round++) {
        const CvisMorphologyParams params = random_params(random, 20, 20);
        const int width = random_between(random, 1, 8);
        g_auto(CvisImage) input = random_input(round, width, random_between(random, 1, 8), random);
        assert_as_defined(&params, &input, memory, random);
    }
}

static void test_several_tiles(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 32; round++) {
        const CvisMorphologyParams params = random_params(random, 6, 6);
        const int width = random_between(random, 100, 300);
        g_auto(CvisImage) input =
            random_input(round, width, random_between(random, 30, 90), random);
        assert_as_defined(&params, &input, memory, random);
    }
}

/* In noise, a large window nearly always holds the extreme value. Each point of this shows. */
static CvisImage sparse_points(CvisFormat format, int width, int height, GRand *random)
{
    const CvisImage image = image_random(format, width, height, random);
    for (int index = 0; index < count_layers(&image); index++) {
        const CvisLayer layer = layer_of(&image, index);
        FOR_EACH_SAMPLE(&layer)
        {
            if (g_rand_int(random) % 3000 != 0)
                set_sample(&layer, x, y, channel, 0);
        }
    }
    return image;
}

static void test_large_rectangles(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < CVIS_FORMAT_COUNT; round++) {
        CvisMorphologyParams params = cvis_morphology_params();
        params.border = round % (CVIS_BORDER_IGNORE + 1);
        params.width = round % 5 == 0 ? 255 : random_between(random, 16, 140);
        params.height = round % 3 == 0 ? 255 : random_between(random, 16, 140);
        g_auto(CvisImage) input = sparse_points(round, 190, 70, random);
        g_auto(CvisImage) actual = run(&params, &input, memory, random);
        CvisMorphologyParams row = params;
        CvisMorphologyParams column = params;
        row.height = column.width = 1;
        define_extreme(&row, true, &input);
        define_extreme(&column, true, &input);
        assert_within(&actual, &input, 0);
    }
}

static void test_gpu_equals_cpu(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 96; round++) {
        const CvisMorphologyParams params = random_params(random, 255, 31);
        const int width = random_between(random, 200, 1100);
        const int height = random_between(random, 100, 400);
        g_auto(CvisImage) input =
            round % 3 == 0 ? random_input(round, width, height, random)
                           : sparse_points(round % CVIS_FORMAT_COUNT, width, height, random);
        g_auto(CvisImage) expected = run(&params, &input, CVIS_MEMORY_HOST, random);
        g_auto(CvisImage) actual = run(&params, &input, CVIS_MEMORY_CUDA, random);
        assert_within(&actual, &expected, 0);
    }
}

static void test_largest_masks(CvisMemory memory, GRand *random)
{
    static const CvisFormat formats[] = {CVIS_FORMAT_GRAY8, CVIS_FORMAT_RGBA_F32};
    /* Runs of two need the most taps, and a full mask the most stages. */
    for (int round = 0; round < 4; round++) {
        CvisMorphologyParams params = cvis_morphology_params();
        params.shape = CVIS_SHAPE_MASK;
        params.width = params.height = CVIS_MAX_MASK_SIDE;
        for (int y = 0; y < params.height; y++)
            params.mask[y] = round < 2 && y % 3 == 2 ? 0 : INT32_MAX;
        g_auto(CvisImage) input = sparse_points(formats[round % 2], 80, 50, random);
        assert_as_defined(&params, &input, memory, random);
    }
}

/* The masks are those of OpenCV's getStructuringElement(). */
static void test_shapes(CvisMemory memory, GRand *random)
{
    static const struct {
        CvisShape shape;
        const char *mask;
    } shapes[] = {
        {CVIS_SHAPE_CROSS, "010/111/010"},
        {CVIS_SHAPE_CROSS, "0010/0010/1111/0010"},
        {CVIS_SHAPE_ELLIPSE, "00100/11111/11111/11111/00100"},
        {CVIS_SHAPE_ELLIPSE, "000100/011111/111111/111111/111111/011111"},
        {CVIS_SHAPE_ELLIPSE, "000010000/011111110/111111111/011111110/000010000"},
    };
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY16, 40, 30, random);
    for (size_t index = 0; index < G_N_ELEMENTS(shapes); index++) {
        CvisMorphologyParams params = cvis_morphology_params();
        assert_ok(cvis_morphology_parse_mask(shapes[index].mask, &params));
        g_auto(CvisImage) expected = define(&params, &input);
        params.shape = shapes[index].shape;
        g_auto(CvisImage) actual = run(&params, &input, memory, random);
        assert_images_equal(&actual, &expected);
    }
}

static void invert(const CvisImage *image)
{
    const CvisLayer layer = layer_of(image, 0);
    FOR_EACH_SAMPLE(&layer)
    {
        set_sample(&layer, x, y, channel, 255 - sample_of(&layer, x, y, channel));
    }
}

static void test_duality(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 60; round++) {
        CvisMorphologyParams params = random_params(random, 40, 31);
        params.border = CVIS_BORDER_EXTEND + round % CVIS_BORDER_IGNORE;
        params.operation = round % 4 < 2 ? CVIS_MORPHOLOGY_DILATE : CVIS_MORPHOLOGY_OPEN;
        g_auto(CvisImage) input = image_random(CVIS_FORMAT_RGB, 1 + round, 61 - round, random);
        g_auto(CvisImage) result = run(&params, &input, memory, random);
        params.operation++;
        invert(&input);
        g_auto(CvisImage) dual = run(&params, &input, memory, random);
        invert(&dual);
        assert_images_equal(&dual, &result);
    }
}

static void test_idempotence(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 48; round++) {
        CvisMorphologyParams params = cvis_morphology_params();
        params.operation = g_rand_boolean(random) ? CVIS_MORPHOLOGY_OPEN : CVIS_MORPHOLOGY_CLOSE;
        params.shape = round % CVIS_SHAPE_MASK;
        params.width = 2 * random_between(random, 0, 8) + 1;
        params.height = 2 * random_between(random, 0, 8) + 1;
        g_auto(CvisImage) input =
            image_random(round % CVIS_FORMAT_COUNT, 1 + 2 * round, 50 - round, random);
        g_auto(CvisImage) once = run(&params, &input, memory, random);
        g_auto(CvisImage) twice = run(&params, &once, memory, random);
        assert_within(&twice, &once, 0);
    }
}

static void test_rolling(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < CVIS_FORMAT_COUNT; round++) {
        CvisMorphologyParams params = random_params(random, 60, 15);
        params.border = CVIS_BORDER_WRAP_X;
        g_auto(CvisImage) input = image_random(round, 360, 20, random);
        g_auto(CvisImage) rolled = image_rolled(&input, 74);
        g_auto(CvisImage) result = run(&params, &input, memory, random);
        g_auto(CvisImage) expected = image_rolled(&result, 74);
        g_auto(CvisImage) actual = run(&params, &rolled, memory, random);
        assert_within(&actual, &expected, 0);
    }
}

static void test_batches(CvisMemory memory, GRand *random)
{
    enum {
        COUNT = 19
    };
    for (int random_size = 0; random_size <= 4; random_size += 4) {
        CvisMorphologyParams params = cvis_morphology_params();
        params.operation = CVIS_MORPHOLOGY_TOP_HAT;
        params.random_size = random_size;
        g_autoptr(CvisScratch) scratch = cvis_scratch_new();
        CvisImage inputs[COUNT];
        CvisImage outputs[COUNT];
        for (int index = 0; index < COUNT; index++) {
            g_auto(CvisImage) input = image_random(CVIS_FORMAT_NV12, 45, 31, random);
            inputs[index] = image_copy_with_odd_pitch(&input, memory, random);
            outputs[index] = image_new(input.format, input.width, input.height, memory);
        }
        assert_ok(cvis_morphology_batch(&params, inputs, outputs, COUNT, scratch, NULL));
        for (params.frame = 0; params.frame < COUNT; params.frame++) {
            g_auto(CvisImage) input = inputs[params.frame];
            g_auto(CvisImage) output = outputs[params.frame];
            g_auto(CvisImage) on_host = image_copy_to(&input, CVIS_MEMORY_HOST);
            g_auto(CvisImage) expected = run(&params, &on_host, CVIS_MEMORY_HOST, random);
            assert_images_equal(&output, &expected);
        }
    }
}

static void test_scratch_is_one_frame(CvisMemory memory, GRand *random)
{
    g_auto(CvisImage) noise = image_random(CVIS_FORMAT_RGBA, 64, 48, random);
    g_auto(CvisImage) input = image_copy_to(&noise, memory);
    g_auto(CvisImage) output = image_copy_to(&noise, memory);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    CvisMorphologyParams params = cvis_morphology_params();
    assert_ok(morphology(&params, &input, &output, scratch));
    g_assert_cmpuint(cvis_scratch_bytes(scratch), ==, 0);
    params.width = params.height = CVIS_MAX_RECTANGLE_SIDE;
    for (; params.operation <= CVIS_MORPHOLOGY_BLACK_HAT; params.operation++)
        assert_ok(morphology(&params, &input, &output, scratch));
    params = (CvisMorphologyParams){.operation = CVIS_MORPHOLOGY_GRADIENT,
                                    .shape = CVIS_SHAPE_ELLIPSE,
                                    .width = 5,
                                    .height = 5,
                                    .iterations = 4};
    assert_ok(morphology(&params, &input, &output, scratch));
    g_assert_cmpuint(cvis_scratch_bytes(scratch), ==, 64 * 48 * 4);
}

static void test_gradient_in_bands(CvisMemory memory, GRand *random)
{
    for (int round = 0; round < 100; round++) {
        CvisMorphologyParams params = random_params(random, 6, 6);
        params.operation = CVIS_MORPHOLOGY_GRADIENT;
        params.iterations = random_between(random, 3, 5);
        g_auto(CvisImage) input = random_input(round, 9, random_between(random, 10, 120), random);
        assert_as_defined(&params, &input, memory, random);
    }
}

static void test_random_size(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) point = image_new(CVIS_FORMAT_GRAY8, 15, 1, CVIS_MEMORY_HOST);
    memset(point.planes[0].data, 0, 15);
    ((uint8_t *)point.planes[0].data)[7] = 1;
    CvisMorphologyParams params = cvis_morphology_params();
    params.width = params.height = 5;
    params.random_size = 6;
    unsigned sizes = 0;
    for (; params.frame < 60; params.frame++) {
        g_auto(CvisImage) line = run(&params, &point, CVIS_MEMORY_HOST, random);
        int size = 0;
        for (int x = 0; x < 15; x++)
            size += ((uint8_t *)line.planes[0].data)[x];
        sizes |= 1U << size;
    }
    g_assert_cmphex(sizes, ==, 0xaaa); /* 1, 3, ... 11 */
}

static void test_bad_masks(void)
{
    CvisMorphologyParams params = cvis_morphology_params();
    g_autofree char *wide = g_strnfill(32, '1');
    g_autofree char *tall = g_strnfill(63, '/');
    const char *const cases[][2] = {
        {"", "empty"},          {" \n", "empty"}, {"000/000", "empty"}, {"01/1", "row 2"},
        {"1/", "row 2"},        {"/1", "width"},  {"0,1,0", "0 and 1"}, {"1/2", "row 2"},
        {"010 111", "0 and 1"}, {wide, "to 31"},  {tall, "31 rows"},    {NULL, "NULL"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_fails(cvis_morphology_parse_mask(cases[index][0], &params), CVIS_ERROR_ARGUMENT,
                     cases[index][1]);
    g_assert_cmpint(params.shape, ==, CVIS_SHAPE_RECTANGLE);

    assert_ok(cvis_morphology_parse_mask(" 110\r\n001 \n", &params));
    g_assert_true(params.width == 3 && params.height == 2);
    g_assert_true(params.mask[0] == 3 && params.mask[1] == 4);
}

static void test_fuzzed_masks(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY8, 5, 5, random);
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char text[80] = {0};
        for (int length = random_between(random, 0, round % 79); length > 0; length--)
            text[length - 1] = "00001111//\n \xff"[random_between(random, 0, 7 + round % 6)];
        CvisMorphologyParams params = cvis_morphology_params();
        if (cvis_morphology_parse_mask(text, &params) != CVIS_OK)
            continue;
        accepted++;
        assert_as_defined(&params, &input, CVIS_MEMORY_HOST, random);
    }
    g_assert_cmpint(accepted, >, 100);
}

static void test_bad_arguments(void)
{
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) output = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) other = image_new(CVIS_FORMAT_RGB, 8, 8, CVIS_MEMORY_HOST);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    const CvisMorphologyParams good = cvis_morphology_params();
#define assert_refused(words, ...)                                                                 \
    do {                                                                                           \
        CvisMorphologyParams p = good;                                                             \
        __VA_ARGS__;                                                                               \
        assert_fails(morphology(&p, &input, &output, scratch), CVIS_ERROR_ARGUMENT, words);        \
    } while (0)
    assert_refused("to 255", p.width = 256);
    assert_refused("from 1", p.height = 0);
    assert_refused("to 31", p.shape = CVIS_SHAPE_ELLIPSE, p.width = 32);
    assert_refused("empty", p.shape = CVIS_SHAPE_MASK);
    assert_refused("past its width", p.shape = CVIS_SHAPE_MASK, p.mask[0] = 8);
    assert_refused("iterations", p.iterations = 0);
    assert_refused("random size", p.random_size = 253);
    assert_refused("border", p.border = 99);
    assert_fails(morphology(&good, &input, &other, scratch), CVIS_ERROR_ARGUMENT, "RGB");
    assert_fails(morphology(&good, &input, &input, scratch), CVIS_ERROR_ARGUMENT, "overlaps");
    assert_fails(morphology(&good, NULL, &output, scratch), CVIS_ERROR_ARGUMENT, "input");
    assert_fails(morphology(&good, &input, &output, NULL), CVIS_ERROR_ARGUMENT, "scratch");

    CvisImage halves[3];
    for (int index = 0; index < 3; index++)
        assert_ok(cvis_image_view(&input, 2 * index, 0, 4, 8, &halves[index]));
    assert_fails(morphology(&good, &halves[0], &halves[1], scratch), CVIS_ERROR_ARGUMENT,
                 "overlaps");
    assert_ok(morphology(&good, &halves[0], &halves[2], scratch));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_seeded_test("/morphology/tiny-images", test_tiny_images);
    add_seeded_test("/morphology/several-tiles", test_several_tiles);
    add_seeded_test("/morphology/large-rectangles", test_large_rectangles);
    add_seeded_test("/morphology/largest-masks", test_largest_masks);
    add_seeded_test("/morphology/shapes", test_shapes);
    add_seeded_test("/morphology/duality", test_duality);
    add_seeded_test("/morphology/idempotence", test_idempotence);
    add_seeded_test("/morphology/rolling", test_rolling);
    add_seeded_test("/morphology/batches", test_batches);
    add_seeded_test("/morphology/scratch-is-one-frame", test_scratch_is_one_frame);
    add_seeded_test("/morphology/gradient-in-bands", test_gradient_in_bands);
    g_test_add_func("/morphology/gpu-equals-cpu", test_gpu_equals_cpu);
    g_test_add_func("/morphology/random-size", test_random_size);
    g_test_add_func("/morphology/bad-masks", test_bad_masks);
    g_test_add_func("/morphology/fuzzed-masks", test_fuzzed_masks);
    g_test_add_func("/morphology/bad-arguments", test_bad_arguments);
    return g_test_run();
}
