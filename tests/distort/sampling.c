/* The values of warped pixels, against their definitions in double precision. */
#include "calibration/matrix.h"
#include "distort/interpolate.h"
#include "distort/support.h"

static double kernel_weight(CvisInterpolation interpolation, double offset)
{
    const double d = fabs(offset);
    if (interpolation == CVIS_INTERPOLATION_NEAREST)
        return offset > -0.5 && offset <= 0.5;
    if (interpolation == CVIS_INTERPOLATION_LINEAR)
        return fmax(1 - d, 0);
    if (d < 1)
        return 1.5 * d * d * d - 2.5 * d * d + 1;
    return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

static double sample_at(const CvisLayer *layer, int x, int y, int channel)
{
    return cvis_load_sample(cvis_row(layer->plane, y),
                            x * layer->step + channel * layer->channel_step, layer->sample_bytes);
}

static double defined_value(const CvisDistortParams *params, const CvisLayer *layer, int channel,
                            double color, double x, double y)
{
    double sum = 0;
    double found = 0;
    for (int row = (int)floor(y) - 1; row <= (int)floor(y) + 2; row++) {
        for (int column = (int)floor(x) - 1; column <= (int)floor(x) + 2; column++) {
            const int from_x = cvis_border_x(params->border, column, layer->width);
            const int from_y = cvis_border_y(params->border, row, layer->height);
            if (from_x == CVIS_OUTSIDE || from_y == CVIS_OUTSIDE)
                continue;
            const double weight = kernel_weight(params->interpolation, column - x) *
                                  kernel_weight(params->interpolation, row - y);
            sum += weight * sample_at(layer, from_x, from_y, channel);
            found += weight;
        }
    }
    if (params->border == CVIS_BORDER_IGNORE && found != 0)
        return sum / found;
    return sum + (1 - found) * color;
}

/* `back` takes an output pixel to the input. */
static void assert_layer_defined(const CvisDistortParams *params, const double back[9],
                                 const CvisImage *input, const CvisImage *output, int index)
{
    CvisLayer from[CVIS_MAX_LAYERS];
    CvisLayer to[CVIS_MAX_LAYERS];
    cvis_image_layers(input, from);
    cvis_image_layers(output, to);
    const CvisLayer *layer = &to[index];
    float color[CVIS_MAX_CHANNELS] = {0};
    if (params->border != CVIS_BORDER_IGNORE || index > 0)
        cvis_layer_color(
            input, index,
            params->border == CVIS_BORDER_IGNORE ? (CvisColor){0} : params->border_color, color);
    const double site_x = layer->shift_x && !input->colorimetry.chroma_cosited_x ? 0.5 : 0;
    const double site_y = layer->shift_y && !input->colorimetry.chroma_cosited_y ? 0.5 : 0;
    const bool floats = layer->sample_bytes == 4;
    const double unit = input->format == CVIS_FORMAT_P010 ? 64 : 1;
    const double largest = floats ? INFINITY : (1 << 8 * layer->sample_bytes) - unit;
    for (int at = 0; at < layer->width * layer->height; at++) {
        const int x = at % layer->width;
        const int y = at / layer->width;
        double source[3] = {(x << layer->shift_x) + site_x, (y << layer->shift_y) + site_y, 1};
        cvis_matrix_apply(back, source, source);
        for (int channel = 0; channel < layer->channels; channel++) {
            const double value = defined_value(params, &from[index], channel, color[channel],
                                               (source[0] - site_x) / (1 << layer->shift_x),
                                               (source[1] - site_y) / (1 << layer->shift_y));
            g_assert_cmpfloat_with_epsilon(sample_at(layer, x, y, channel),
                                           floats ? value : CLAMP(value, 0, largest),
                                           floats ? 2e-6 : 0.52 * unit);
        }
    }
}

static double sixty_fourths(GRand *random, int most)
{
    return g_rand_int_range(random, -most, most + 1) / 64.0;
}

/* Positions in 64ths are exact in floats, so that only the blend's rounding is left. */
static void test_every_format_border_and_interpolation(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < 21 * CVIS_FORMAT_COUNT; turn++) {
        const int largest = turn % 3 ? 220 : 5;
        g_auto(CvisImage) input = image_random(turn / 21, g_rand_int_range(random, 1, largest),
                                               g_rand_int_range(random, 1, largest), random);
        input.colorimetry.chroma_cosited_x = g_rand_boolean(random);
        input.colorimetry.chroma_cosited_y = g_rand_boolean(random);
        CvisDistortParams params = cvis_distort_params(input.width, input.height);
        params.output_width = g_rand_int_range(random, 1, 140);
        params.output_height = g_rand_int_range(random, 1, 50);
        params.border = turn % 7;
        params.interpolation = turn / 7 % 3;
        params.border_color = (CvisColor){0.2F, 0.9F, 0.5F, 0.7F};
        const double back[9] = {1 + sixty_fourths(random, 20),
                                sixty_fourths(random, 20),
                                sixty_fourths(random, 900),
                                sixty_fourths(random, 20),
                                1 + sixty_fourths(random, 20),
                                sixty_fourths(random, 900),
                                0,
                                0,
                                1};
        params.has_matrix = true;
        cvis_matrix_invert(back, params.matrix);
        g_auto(CvisImage) output = distorted(&input, &params);
        CvisLayer layers[CVIS_MAX_LAYERS];
        for (int layer = 0; layer < cvis_image_layers(&input, layers); layer++)
            assert_layer_defined(&params, back, &input, &output, layer);
    }
}

static void test_quarter_turn_is_exact(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY_F32, 200, 131, random);
    ((float *)cvis_row(input.planes[0], 60))[100] = NAN;
    CvisDistortParams params = cvis_distort_params(200, 131);
    params.output_width = 131;
    params.output_height = 200;
    params.stretch = false;
    params.affine.rotate = 90;
    params.interpolation = CVIS_INTERPOLATION_CUBIC;
    g_auto(CvisImage) output = distorted(&input, &params);
    for (int y = 0; y < 200; y++)
        for (int x = 0; x < 131; x++)
            g_assert_cmpmem((float *)cvis_row(output.planes[0], y) + x, sizeof(float),
                            (float *)cvis_row(input.planes[0], x) + (199 - y), sizeof(float));
}

/* The largest departure from grey of stripes, 2.3 pixels apart, that the output cannot hold. */
static double alias_of_stripes(double scale, bool antialias)
{
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY_F32, 800, 800, CVIS_MEMORY_HOST);
    for (int y = 0; y < 800; y++)
        for (int x = 0; x < 800; x++)
            ((float *)cvis_row(input.planes[0], y))[x] = (float)sin(2 * G_PI * x / 2.3);
    CvisDistortParams params = cvis_distort_params(800, 800);
    params.output_width = params.output_height = (int)(500 * scale);
    params.stretch = false;
    params.affine = (CvisAffine){.rotate = 20, .scale_x = scale, .scale_y = scale};
    params.antialias = antialias;
    g_auto(CvisImage) output = distorted(&input, &params);
    double largest = 0;
    for (int y = 0; y < output.height; y++)
        for (int x = 0; x < output.width; x++)
            largest = fmax(largest, fabsf(((float *)cvis_row(output.planes[0], y))[x]));
    return largest;
}

static void test_shrinking_does_not_alias(void)
{
    g_assert_cmpfloat(alias_of_stripes(0.25, false), >, 0.9);
    g_assert_cmpfloat(alias_of_stripes(0.25, true), <, 0.15);
    g_assert_cmpfloat(alias_of_stripes(0.11, true), <, 0.05);
    g_assert_cmpfloat(alias_of_stripes(0.02, true), <, 0.02);
}

static void test_halving_a_checkerboard_is_flat(void)
{
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY8, 300, 200, CVIS_MEMORY_HOST);
    for (int y = 0; y < 200; y++)
        for (int x = 0; x < 300; x++)
            ((uint8_t *)cvis_row(input.planes[0], y))[x] = (x + y) % 2 ? 100 : 200;
    CvisDistortParams params = cvis_distort_params(300, 200);
    params.output_width = 150;
    params.output_height = 100;
    g_auto(CvisImage) output = distorted(&input, &params);
    for (int y = 0; y < 100; y++)
        for (int x = 0; x < 150; x++)
            g_assert_cmpint(((uint8_t *)cvis_row(output.planes[0], y))[x], ==, 150);
}

/* A resize has no outside: a flat picture stays flat to its edge, whatever the border. */
static void test_resize_shows_no_border(void)
{
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY8, 90, 60, CVIS_MEMORY_HOST);
    memset(input.planes[0].data, 200, input.planes[0].pitch * 60);
    const int widths[] = {17, 40, 200};
    for (int turn = 0; turn < 6; turn++) {
        CvisDistortParams params = cvis_distort_params(90, 60);
        params.output_width = params.output_height = widths[turn / 2];
        params.interpolation = turn % 2 ? CVIS_INTERPOLATION_CUBIC : CVIS_INTERPOLATION_LINEAR;
        g_auto(CvisImage) output = distorted(&input, &params);
        for (int y = 0; y < output.height; y++)
            for (int x = 0; x < output.width; x++)
                g_assert_cmpint(((uint8_t *)cvis_row(output.planes[0], y))[x], ==, 200);
    }
}

static void test_batch_equals_single_frames(void)
{
    enum {
        COUNT = 3
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    CvisDistortParams params = cvis_distort_params(70, 50);
    params.random = (CvisDistortRanges){.rotate = 30, .elastic = 5};
    params.frame = 7;
    g_autoptr(CvisDistort) distort = distort_new(&params);
    CvisImage inputs[COUNT];
    CvisImage outputs[COUNT];
    double matrices[COUNT][9];
    for (int index = 0; index < COUNT; index++) {
        inputs[index] = image_random(CVIS_FORMAT_I420, 70, 50, random);
        outputs[index] = image_random(CVIS_FORMAT_I420, 70, 50, random);
        memcpy(matrices[index], (double[]){1, 0.1, index, 0, 1, 2, 0, 0, 1}, sizeof *matrices);
    }
    assert_ok(cvis_distort_batch(distort, inputs, outputs, *matrices, COUNT, NULL));
    params.has_matrix = true;
    for (int index = 0; index < COUNT; index++, params.frame++) {
        memcpy(params.matrix, matrices[index], sizeof params.matrix);
        g_auto(CvisImage) single = distorted(&inputs[index], &params);
        assert_images_equal(&outputs[index], &single);
    }
    matrices[2][0] = NAN;
    assert_fails(cvis_distort_batch(distort, inputs, outputs, *matrices, COUNT, NULL),
                 CVIS_ERROR_ARGUMENT, "image 2 of the batch: number 1 of matrix is NaN");
    for (int index = 0; index < COUNT; index++) {
        cvis_image_free(&inputs[index]);
        cvis_image_free(&outputs[index]);
    }
}

/* Any finite settings give some picture, promptly and with no read outside the input. */
static void test_wild_matrices(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(CvisImage) noise = image_random(CVIS_FORMAT_GRAY_F32, 67, 41, random);
    g_auto(CvisImage) input = image_copy_with_odd_pitch(&noise, CVIS_MEMORY_HOST, random);
    for (int turn = 0; turn < 300; turn++) {
        CvisDistortParams params = cvis_distort_params(67, 41);
        params.border = turn % 7;
        params.has_matrix = true;
        params.elastic = turn % 2;
        for (int index = 0; index < 9; index++)
            params.matrix[index] = g_rand_double_range(random, -1, 1) *
                                   pow(10, g_rand_int_range(random, -1, 2) * (turn % 30));
        g_autoptr(CvisDistort) distort = NULL;
        if (cvis_distort_new(&params, &distort) != CVIS_OK)
            continue;
        g_auto(CvisImage) output = distorted(&input, &params);
        for (int y = 0; y < output.height; y++)
            for (int x = 0; x < output.width; x++)
                g_assert_cmpfloat_with_epsilon(((float *)cvis_row(output.planes[0], y))[x], 0.5,
                                               0.501);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/distort/definition", test_every_format_border_and_interpolation);
    g_test_add_func("/distort/quarter-turn", test_quarter_turn_is_exact);
    g_test_add_func("/distort/no-alias", test_shrinking_does_not_alias);
    g_test_add_func("/distort/halving", test_halving_a_checkerboard_is_flat);
    g_test_add_func("/distort/resize-shows-no-border", test_resize_shows_no_border);
    g_test_add_func("/distort/batch", test_batch_equals_single_frames);
    g_test_add_func("/distort/wild-matrices", test_wild_matrices);
    return g_test_run();
}
