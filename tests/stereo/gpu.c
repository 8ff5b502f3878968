/* The kernels against the CPU path, bit for bit. */
#include <cuda_runtime_api.h>

#include "core/format.h"
#include "core/image.h"
#include "stereo/params.h"
#include "support/score.h"

/* Every sample of a component is a colour channel of `source`, which keeps the two eyes alike. */
static CvisImage in_format(const CvisImage *source, CvisFormat format, int bits, GRand *random)
{
    const CvisImage image = image_random(format, source->width, source->height, random);
    const CvisFormatInfo *info = cvis_format_info(format);
    for (int index = 0; index < info->components; index++) {
        const CvisComponent component = info->component[index];
        for (int y = 0; y < image.height; y++) {
            const uint8_t *pixels = cvis_row(source->planes[0], y);
            void *row = cvis_row(image.planes[component.plane], y >> component.shift_y);
            for (int x = 0; x < image.width; x++) {
                const int sample = component.offset + (x >> component.shift_x) * component.step;
                if (info->sample_bytes == 1)
                    ((uint8_t *)row)[sample] = pixels[4 * x + index];
                else
                    ((uint16_t *)row)[sample] = (uint16_t)(pixels[4 * x + index] << (bits - 8));
            }
        }
    }
    return image;
}

typedef struct {
    CvisImage disparity, confidence;
} Result;

static void result_free(Result *result)
{
    cvis_image_free(&result->disparity);
    cvis_image_free(&result->confidence);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_free)

static CvisImage noise_in(CvisFormat format, const CvisImage *like, CvisMemory memory,
                          GRand *random)
{
    g_auto(CvisImage) noise = image_random(format, like->width, like->height, random);
    return image_copy_with_odd_pitch(&noise, memory, random);
}

/* The eyes are first matched the wrong way round, which must leave no trace. */
static Result match(const CvisStereoParams *params, const CvisImage *left, const CvisImage *right,
                    CvisMemory memory, GRand *random)
{
    g_auto(CvisImage) first = image_copy_with_odd_pitch(left, memory, random);
    g_auto(CvisImage) second = image_copy_with_odd_pitch(right, memory, random);
    Result result = {noise_in(CVIS_FORMAT_GRAY16, left, memory, random),
                     noise_in(CVIS_FORMAT_GRAY8, left, memory, random)};
    CvisStereo *stereo = NULL;
    assert_ok(cvis_stereo_new(params, left->width, left->height, memory, &stereo));
    if (memory == CVIS_MEMORY_CUDA)
        assert_ok(cvis_stereo_match(stereo, &second, &first, &result.disparity, NULL));
    assert_ok(cvis_stereo_match(stereo, &first, &second, &result.disparity, NULL));
    assert_ok(cvis_stereo_confidence(stereo, &result.confidence, NULL));
    cvis_stereo_free(stereo);
    return result;
}

static void compare(const CvisStereoParams *params, const CvisImage *left, const CvisImage *right,
                    GRand *random)
{
    g_test_message("%dx%d, %s and %s, %d disparities from %d, arms of %d", left->width,
                   left->height, cvis_format_name(left->format), cvis_format_name(right->format),
                   params->disparities, params->min_disparity, params->arm_length);
    g_auto(Result) expected = match(params, left, right, CVIS_MEMORY_HOST, random);
    g_auto(Result) actual = match(params, left, right, CVIS_MEMORY_CUDA, random);
    assert_images_equal(&actual.disparity, &expected.disparity);
    assert_images_equal(&actual.confidence, &expected.confidence);
}

static int up_to(GRand *random, int most)
{
    return g_rand_int_range(random, 0, most + 1);
}

static CvisStereoParams random_params(GRand *random, int round)
{
    CvisStereoParams params = cvis_stereo_params(up_to(random, CVIS_STEREO_QUALITY));
    params.disparities = 1 + up_to(random, round % 3 ? 127 : CVIS_STEREO_MAX_DISPARITIES - 1);
    params.min_disparity = up_to(random, 1) ? 0 : 4 - up_to(random, params.disparities);
    params.fill_holes = up_to(random, 3) == 0;
    if (round % 2 == 0)
        return params;
    /* Mostly small values, which leave pixels to compare. */
    for (const StereoSetting *setting = stereo_settings; setting->name; setting++) {
        const int span = MIN(setting->high - setting->low, 1500);
        if (up_to(random, 1))
            *stereo_setting(&params, setting) =
                setting->low + up_to(random, span > 12 && up_to(random, 3) ? span / 8 : span);
    }
    return params;
}

static void test_random(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < (g_test_thorough() ? 1000 : 60); round++) {
        const CvisStereoParams params = random_params(random, round);
        const int width = 1 + up_to(random, round % 7 ? 150 : 3);
        const int height = 1 + up_to(random, round % 5 ? 70 : 3);
        g_auto(Scene) scene = scene_room(width, height, MIN(params.disparities, 1 + width / 4));
        const int bits = 8 + up_to(random, 8);
        const CvisFormat format = up_to(random, CVIS_FORMAT_BGRX);
        g_auto(CvisImage) left = in_format(&scene.left, format, bits, random);
        g_auto(CvisImage) right = in_format(
            &scene.right, round % 4 ? format : (CvisFormat)up_to(random, CVIS_FORMAT_BGRX), bits,
            random);
        compare(&params, &left, &right, random);
    }
}

static void test_repeating_patterns(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 12; round++) {
        const CvisStereoParams params = random_params(random, round);
        const Surface surfaces[] = {
            {.disparity = 2, .colour = {140, 130, 120}, .contrast = 60},
            {.x = (float)up_to(random, 60) - 30,
             .y = 6,
             .width = 200,
             .height = 24,
             .disparity = 9,
             .colour = {120, 120, 120},
             .contrast = 70,
             .period = (float)g_rand_double_range(random, 3, 30)},
        };
        g_auto(Scene) scene =
            scene_draw(64 + up_to(random, 150), 25 + up_to(random, 15), surfaces, 2, 2);
        compare(&params, &scene.left, &scene.right, random);
    }
}

/* Several stretches a row, and regions over many tiles. */
static void test_large(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(Scene) scene = scene_room(1241, 375, 150);
    for (CvisStereoPreset preset = 0; preset <= CVIS_STEREO_QUALITY; preset++) {
        CvisStereoParams params = cvis_stereo_params(preset);
        params.disparities = preset == CVIS_STEREO_FAST ? 300 : 128;
        compare(&params, &scene.left, &scene.right, random);
    }
}

/* Matchers on several streams share the multiprocessors, which shuffles the order of their blocks.
 */
static void test_crowd(void)
{
    enum {
        MATCHERS = 8,
        ROUNDS = 6
    };
    if (skip_without_gpu())
        return;
    const CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    g_auto(Scene) scene = scene_room(640, 352, 200); /* partly out of range, for many speckles */
    g_auto(CvisImage) expected = match_pair(&params, &scene.left, &scene.right, CVIS_MEMORY_HOST);
    g_auto(CvisImage) left = image_copy_to(&scene.left, CVIS_MEMORY_CUDA);
    g_auto(CvisImage) right = image_copy_to(&scene.right, CVIS_MEMORY_CUDA);
    CvisStereo *matchers[MATCHERS];
    cudaStream_t streams[MATCHERS];
    CvisImage results[MATCHERS * ROUNDS];
    for (int index = 0; index < MATCHERS; index++) {
        assert_ok(
            cvis_stereo_new(&params, left.width, left.height, CVIS_MEMORY_CUDA, &matchers[index]));
        g_assert_cmpint(cudaStreamCreate(&streams[index]), ==, cudaSuccess);
    }
    for (int index = 0; index < MATCHERS * ROUNDS; index++)
        results[index] = image_new(CVIS_FORMAT_GRAY16, left.width, left.height, CVIS_MEMORY_CUDA);
    for (int index = 0; index < MATCHERS * ROUNDS; index++)
        assert_ok(cvis_stereo_match(matchers[index % MATCHERS], &left, &right, &results[index],
                                    streams[index % MATCHERS]));
    for (int index = 0; index < MATCHERS; index++) {
        cvis_stereo_free(matchers[index]);
        g_assert_cmpint(cudaStreamDestroy(streams[index]), ==, cudaSuccess);
    }
    for (int index = 0; index < MATCHERS * ROUNDS; index++) {
        assert_images_equal(&results[index], &expected);
        cvis_image_free(&results[index]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stereo/gpu/random", test_random);
    g_test_add_func("/stereo/gpu/repeating-patterns", test_repeating_patterns);
    g_test_add_func("/stereo/gpu/large", test_large);
    g_test_add_func("/stereo/gpu/crowd", test_crowd);
    return g_test_run();
}
