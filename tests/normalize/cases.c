/* What goes wrong in other tools, and settings that make no sense. */
#include <math.h>

#include "normalize/reference.h"

#define HOST CVIS_MEMORY_HOST

static Frame image_frame(CvisFormat format, int width, int height)
{
    return frame_new(image_form(format), width, height, 0, HOST);
}

static Frame float_frame(int channels, int width, int height)
{
    return frame_new(tensor_form(CVIS_SAMPLE_FLOAT32, channels, true), width, height, 0, HOST);
}

static void fill_channel(const Frame *frame, int channel, double level)
{
    const Surface surface = surface_of(frame);
    for (int y = 0; y << surface.channel[channel].shift_y < surface.height; y++)
        for (int x = 0; x << surface.channel[channel].shift_x < surface.width; x++)
            set_level(frame, channel, x, y, level);
}

static CvisNormalizeParams with_ranges(double input_min, double input_max, double output_min,
                                       double output_max)
{
    CvisNormalizeParams params = cvis_normalize_params();
    params.input_min = input_min;
    params.input_max = input_max;
    params.output_min = output_min;
    params.output_max = output_max;
    return params;
}

static void assert_maps(CvisMemory memory, CvisSampleType from, CvisSampleType to,
                        CvisNormalizeParams params, const double given[4], const double wanted[4])
{
    g_auto(Frame) input = frame_new(tensor_form(from, 1, true), 4, 1, 0, HOST);
    g_auto(Frame) output = frame_new(tensor_form(to, 1, true), 4, 1, 0, HOST);
    for (int x = 0; x < 4; x++)
        set_level(&input, 0, x, 0, given[x]);
    normalize_in(memory, NULL, &params, &input, &output, 0);
    for (int x = 0; x < 4; x++)
        g_assert_cmpfloat_with_epsilon(level_at(&output, 0, x, 0), wanted[x], 2e-7);
}

static void test_ends_go_to_ends(CvisMemory memory)
{
    const CvisSampleType f32 = CVIS_SAMPLE_FLOAT32;
    const CvisSampleType u8 = CVIS_SAMPLE_UINT8;
    assert_maps(memory, f32, u8, with_ranges(-1, 1, 0, 255), (double[]){-1, 0, 1, 7},
                (double[]){0, 128, 255, 255});
    assert_maps(memory, u8, f32, with_ranges(10, 20, -1, 1), (double[]){10, 15, 20, 5},
                (double[]){-1, 0, 1, -2});
    assert_maps(memory, u8, u8, with_ranges(0, 255, 255, 0), (double[]){0, 1, 200, 255},
                (double[]){255, 254, 55, 0});
    assert_maps(memory, f32, f32, with_ranges(1e6 + 1, 1e6, 0, 1),
                (double[]){1e6, 1e6 + 0.25, 1e6 + 1, 1e6 + 2}, (double[]){1, 0.75, 0, -1});
    assert_maps(memory, u8, CVIS_SAMPLE_INT8, cvis_normalize_params(), (double[]){0, 127, 128, 255},
                (double[]){-128, -1, 0, 127});
    assert_maps(memory, f32, CVIS_SAMPLE_INT8, cvis_normalize_params(),
                (double[]){NAN, -INFINITY, INFINITY, 1}, (double[]){-128, -128, 127, 127});
}

static void test_significant_bits(CvisMemory memory)
{
    for (int largest = 1023; largest <= 4095; largest += 3072) {
        g_auto(Frame) input = image_frame(CVIS_FORMAT_GRAY16, largest + 1, 2);
        g_auto(Frame) output = image_frame(CVIS_FORMAT_GRAY8, largest + 1, 2);
        for (int at = 0; at < 2 * (largest + 1); at++)
            set_level(&input, 0, at >> 1, at % 2, at >> 1);
        CvisNormalizeParams params[] = {with_ranges(0, largest, 0, 255), cvis_normalize_params()};
        params[1].auto_range = true;
        for (int way = 0; way < 2; way++) {
            g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
            normalize_in(memory, normalizer, &params[way], &input, &output, 0);
            for (int x = 0; x <= largest; x++)
                g_assert_cmpfloat_with_epsilon(level_at(&output, 0, x, 1), 255.0 * x / largest,
                                               0.8);
        }
    }
}

static void test_colorimetry(CvisMemory memory)
{
    /* One orange, (230, 120, 30), in each coding. */
    const struct {
        CvisColorimetry colorimetry;
        double yuv[3];
    } codings[] = {
        {{CVIS_MATRIX_BT601, .full_range = false}, {138, 72, 183}},
        {{CVIS_MATRIX_BT709, .full_range = false}, {134, 77, 180}},
        {{CVIS_MATRIX_BT601, .full_range = true}, {143, 64, 190}},
        {{CVIS_MATRIX_BT709, .full_range = true}, {137, 70, 187}},
    };
    const CvisNormalizeParams params = cvis_normalize_params();
    for (size_t index = 0; index < G_N_ELEMENTS(codings); index++) {
        g_auto(Frame) input = image_frame(CVIS_FORMAT_NV12, 8, 4);
        g_auto(Frame) output = image_frame(CVIS_FORMAT_RGB, 8, 4);
        input.image.colorimetry = codings[index].colorimetry;
        for (int channel = 0; channel < 3; channel++)
            fill_channel(&input, channel, codings[index].yuv[channel]);
        normalize_in(memory, NULL, &params, &input, &output, 0);
        const uint8_t *pixel = output.image.planes[0].data;
        g_assert_cmpint(abs(pixel[0] - 230), <=, 1);
        g_assert_cmpint(abs(pixel[1] - 120), <=, 1);
        g_assert_cmpint(abs(pixel[2] - 30), <=, 1);
    }
}

static void test_channels_in_bgr_order(CvisMemory memory)
{
    g_auto(Frame) input = image_frame(CVIS_FORMAT_BGRA, 1, 1);
    g_auto(Frame) output = float_frame(4, 1, 1);
    memcpy(input.image.planes[0].data, (uint8_t[]){51, 102, 255, 255}, 4);
    output.tensor.bgr = true;
    CvisNormalizeParams params = cvis_normalize_params();
    params.mean.source = params.deviation.source = CVIS_VALUES_IMAGENET;
    normalize_in(memory, NULL, &params, &input, &output, 0);
    const float *values = output.tensor.data;
    g_assert_cmpfloat_with_epsilon(values[0], (0.2 - 0.406) / 0.225, 1e-6);
    g_assert_cmpfloat_with_epsilon(values[1], (0.4 - 0.456) / 0.224, 1e-6);
    g_assert_cmpfloat_with_epsilon(values[2], (1.0 - 0.485) / 0.229, 1e-6);
    g_assert_cmpfloat(values[3], ==, 1);

    g_auto(Frame) restored = image_frame(CVIS_FORMAT_RGBA, 1, 1);
    params.restores = true;
    normalize_in(memory, NULL, &params, &output, &restored, 0);
    g_assert_cmpmem(restored.image.planes[0].data, 4, ((uint8_t[]){255, 102, 51, 255}), 4);
}

static void test_box_maps_back(CvisMemory memory)
{
    g_auto(Frame) input = image_frame(CVIS_FORMAT_GRAY8, 1920, 1080);
    g_auto(Frame) output = float_frame(1, 640, 640);
    uint8_t *pixels = input.image.planes[0].data;
    for (int at = 0; at < 1920 * 1080; at++)
        pixels[at] =
            at % 1920 >= 301 && at % 1920 < 1000 && at / 1920 >= 200 && at / 1920 < 755 ? 255 : 0;
    CvisNormalizeParams params = cvis_normalize_params();
    params.fit = CVIS_FIT_LETTERBOX;
    params.antialias = true;
    normalize_in(memory, NULL, &params, &input, &output, 0);

    const CvisPlacement place = cvis_normalize_placement(&params, 1920, 1080, 640, 640);
    g_assert_cmpfloat(place.offset_x, ==, 0);
    g_assert_cmpfloat(place.offset_y, ==, 140);
    /* The darkness up to the box's middle is the position of its edge. */
    double left = 0;
    double top = 0;
    for (int at = 0; at < 300; at++) {
        left += 1 - level_at(&output, 0, at, 300);
        top += 1 - level_at(&output, 0, 300, at);
    }
    g_assert_cmpfloat_with_epsilon((left - place.offset_x) / place.scale_x, 301, 0.01);
    g_assert_cmpfloat_with_epsilon((top - place.offset_y) / place.scale_y, 200, 0.01);

    params.fit = CVIS_FIT_CROP;
    const CvisPlacement crop = cvis_normalize_placement(&params, 400, 200, 100, 100);
    g_assert_cmpmem(&crop, sizeof crop, (&(CvisPlacement){0.5, 0.5, -50, 0}), sizeof crop);
}

/* Values from `low` to `low + 63` along each row. */
static void fill_ramp(const Frame *frame, double low)
{
    for (int at = 0; at < 64 * 64; at++)
        set_level(frame, 0, at % 64, at / 64, low + at % 64);
}

static void assert_range(CvisLevels levels, double low, double high)
{
    g_assert_cmpfloat_with_epsilon(levels.input_min, low, 1e-3);
    g_assert_cmpfloat_with_epsilon(levels.input_max, high, 1e-3);
}

static void test_range_over_time(CvisMemory memory)
{
    g_auto(Frame) input = image_frame(CVIS_FORMAT_GRAY16, 64, 64);
    g_auto(Frame) output = image_frame(CVIS_FORMAT_GRAY8, 64, 64);
    g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
    CvisNormalizeParams params = cvis_normalize_params();
    params.auto_range = true;

    fill_channel(&input, 0, 8032);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 0, 65535);
    g_assert_cmpfloat(level_at(&output, 0, 5, 5), ==, 31);

    fill_ramp(&input, 8000);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 8000, 8063);
    set_level(&input, 0, 9, 9, 65535);
    set_level(&input, 0, 20, 9, 0);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 8000, 8063);
    fill_channel(&input, 0, 8032);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 8000, 8063);
    g_assert_cmpfloat(level_at(&output, 0, 5, 5), ==, 130);

    fill_ramp(&input, 9000);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 8100, 8163);
    cvis_normalizer_reset(normalizer);
    assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 9000, 9063);
}

/* The GPU starts from where the frame before had its range, which must not show. */
static void test_range_of_each_frame(CvisMemory memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Frame) input = image_frame(CVIS_FORMAT_GRAY16, 200, 50);
    g_auto(Frame) output = image_frame(CVIS_FORMAT_GRAY8, 200, 50);
    g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
    CvisNormalizeParams params = cvis_normalize_params();
    params.auto_range = true;
    params.smoothing = 0;
    for (int round = 0; round < 30; round++) {
        const int low = g_rand_int_range(random, 0, 400);
        const int high = low + g_rand_int_range(random, 50, 300);
        for (int at = 0; at < 200 * 50; at++)
            ((uint16_t *)input.image.planes[0].data)[at] = g_rand_int_range(random, low, high);
        double ends[2];
        exact_percentiles(&params, &input, ends);
        assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), ends[0],
                     ends[1]);
    }
}

static void test_range_of_valid_values(CvisMemory memory)
{
    for (int round = 0; round < 4; round++) {
        const CvisSampleType type = round % 2 ? CVIS_SAMPLE_FLOAT16 : CVIS_SAMPLE_FLOAT32;
        g_auto(Frame) input = frame_new(tensor_form(type, 1, true), 64, 64, 0, HOST);
        g_auto(Frame) output = float_frame(1, 64, 64);
        g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
        CvisNormalizeParams params = cvis_normalize_params();
        params.auto_range = params.zero_is_invalid = true;
        if (round / 2) {
            params.low_percentile = 0;
            params.high_percentile = 100;
        }
        fill_channel(&input, 0, NAN);
        assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), 0, 1);

        fill_ramp(&input, -100);
        for (int at = 0; at < 64 * 4; at++)
            set_level(&input, 0, at % 64, at / 64,
                      (double[]){NAN, INFINITY, -INFINITY, 0}[at / 64]);
        assert_range(normalize_in(memory, normalizer, &params, &input, &output, 0), -100, -37);
        assert_matches_definition(&params, &input, &output);
    }
}

static void test_flat_frame_is_not_amplified(CvisMemory memory)
{
    g_auto(Frame) input = float_frame(1, 301, 77);
    g_auto(Frame) output = float_frame(1, 301, 77);
    g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
    CvisNormalizeParams params = cvis_normalize_params();
    params.mean.source = params.deviation.source = CVIS_VALUES_FRAME;
    fill_channel(&input, 0, 0.7);
    set_level(&input, 0, 1, 1, NAN);
    const CvisLevels levels = normalize_in(memory, normalizer, &params, &input, &output, 0);
    g_assert_cmpfloat(levels.deviation[0], ==, 1);
    g_assert_cmpfloat_with_epsilon(level_at(&output, 0, 2, 1), 0, 1e-6);
}

/* The filter's weights do not add up to exactly 1. */
static void test_flat_frame_stays_flat_when_resized(CvisMemory memory)
{
    g_auto(Frame) input = image_frame(CVIS_FORMAT_NV12, 480, 270);
    g_auto(Frame) output = float_frame(3, 56, 56);
    g_autoptr(CvisNormalizer) normalizer = normalizer_new(memory);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    CvisNormalizeParams params = cvis_normalize_params();
    params.mean.source = params.deviation.source = CVIS_VALUES_FRAME;
    params.antialias = true;
    for (int round = 0; round < 20; round++) {
        for (int channel = 0; channel < 3; channel++)
            fill_channel(&input, channel, g_rand_int_range(random, 16, 236));
        const CvisLevels levels = normalize_in(memory, normalizer, &params, &input, &output, 0);
        for (int channel = 0; channel < 3; channel++)
            g_assert_cmpfloat(levels.deviation[channel], ==, 1);
    }
}

static void test_errors(void)
{
    g_auto(Frame) color = image_frame(CVIS_FORMAT_RGB, 4, 4);
    g_auto(Frame) gray = float_frame(1, 4, 4);
    const CvisNormalizeParams defaults = cvis_normalize_params();
#define assert_refused(change, output, words)                                                      \
    do {                                                                                           \
        CvisNormalizeParams params = defaults;                                                     \
        Frame to = output;                                                                         \
        change;                                                                                    \
        assert_fails(cvis_normalize(NULL, &params, pixels_of(&color), pixels_of(&to), NULL, NULL), \
                     CVIS_ERROR_ARGUMENT, words);                                                  \
    } while (0)
    assert_refused(params.input_min = 255, gray, "from 255 to 255 is empty");
    assert_refused(params.output_max = NAN, gray, "output maximum");
    assert_refused(params = with_ranges(0, 1e-30, 0, 1e30), gray, "no float holds");
    assert_refused(params.deviation.count = 1, gray, "deviation is 0");
    assert_refused(params.mean.count = 2, color, "2 values");
    assert_refused(params.mean.count = 4, color, "4 values");
    assert_refused(params.mean.source = CVIS_VALUES_IMAGENET, gray, "1 channel");
    assert_refused(params.colormap = CVIS_COLORMAP_TURBO, gray, "not grey");
    assert_refused(params.auto_range = true, gray, "needs a normalizer");
    assert_refused((params.auto_range = true, params.high_percentile = 0), gray, "percentile");
    assert_refused(params.zero_is_invalid = true, gray, "grey input");
    assert_refused(to.image.width = 2, color, "in place");
    assert_refused(to.tensor.channels = 2, gray, "2 channels");
    assert_refused(to.tensor.pitch = 8, gray, "pitch");
    assert_refused(to.tensor.memory = CVIS_MEMORY_CUDA, gray, "different memories");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_test_in_each_memory("/normalize/ends-go-to-ends", test_ends_go_to_ends);
    add_test_in_each_memory("/normalize/significant-bits", test_significant_bits);
    add_test_in_each_memory("/normalize/colorimetry", test_colorimetry);
    add_test_in_each_memory("/normalize/channels-in-bgr-order", test_channels_in_bgr_order);
    add_test_in_each_memory("/normalize/box-maps-back", test_box_maps_back);
    add_test_in_each_memory("/normalize/range-over-time", test_range_over_time);
    add_test_in_each_memory("/normalize/range-of-each-frame", test_range_of_each_frame);
    add_test_in_each_memory("/normalize/range-of-valid-values", test_range_of_valid_values);
    add_test_in_each_memory("/normalize/flat-frame", test_flat_frame_is_not_amplified);
    add_test_in_each_memory("/normalize/flat-frame-resized",
                            test_flat_frame_stays_flat_when_resized);
    g_test_add_func("/normalize/errors", test_errors);
    return g_test_run();
}
