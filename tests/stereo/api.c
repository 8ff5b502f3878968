/* What the matcher's API promises besides disparities. */
#include <math.h>

#include "core/image.h"
#include "stereo/params.h"
#include "support/score.h"

static void test_bad_settings(void)
{
    CvisStereo *stereo = NULL;
    for (const StereoSetting *setting = stereo_settings; setting->name; setting++) {
        CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
        *stereo_setting(&params, setting) = setting->high + 1;
        assert_fails(cvis_stereo_new(&params, 8, 8, CVIS_MEMORY_HOST, &stereo), CVIS_ERROR_ARGUMENT,
                     setting->name);
    }
    CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    assert_fails(cvis_stereo_new(&params, CVIS_MAX_SIDE + 1, 8, CVIS_MEMORY_HOST, &stereo),
                 CVIS_ERROR_ARGUMENT, "16384");
    params.disparities = 0;
    assert_fails(cvis_stereo_new(&params, 8, 8, CVIS_MEMORY_HOST, &stereo), CVIS_ERROR_ARGUMENT,
                 "disparities");
    g_assert_null(stereo);
}

static void test_too_little_gpu_memory(void)
{
    if (skip_without_gpu())
        return;
    CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    params.disparities = CVIS_STEREO_MAX_DISPARITIES;
    CvisStereo *stereo = NULL;
    assert_fails(cvis_stereo_new(&params, CVIS_MAX_SIDE, CVIS_MAX_SIDE, CVIS_MEMORY_CUDA, &stereo),
                 CVIS_ERROR_MEMORY, "MiB");
}

static void test_bad_images(void)
{
    const CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    g_auto(CvisImage) eye = image_new(CVIS_FORMAT_GRAY8, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) wider = image_new(CVIS_FORMAT_GRAY8, 9, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) floats = image_new(CVIS_FORMAT_GRAY_F32, 8, 8, CVIS_MEMORY_HOST);
    g_auto(CvisImage) disparity = image_new(CVIS_FORMAT_GRAY16, 8, 8, CVIS_MEMORY_HOST);
    CvisStereo *stereo = NULL;
    assert_ok(cvis_stereo_new(&params, 8, 8, CVIS_MEMORY_HOST, &stereo));
    assert_fails(cvis_stereo_match(stereo, &eye, &wider, &disparity, NULL), CVIS_ERROR_ARGUMENT,
                 "right eye");
    assert_fails(cvis_stereo_match(stereo, &floats, &eye, &disparity, NULL), CVIS_ERROR_ARGUMENT,
                 "integer");
    assert_fails(cvis_stereo_match(stereo, &eye, &eye, &eye, NULL), CVIS_ERROR_ARGUMENT, "GRAY16");
    cvis_stereo_free(stereo);
}

static CvisImage grey_of(const CvisImage *rgba, int bits)
{
    const CvisImage grey = image_new(bits ? CVIS_FORMAT_GRAY16 : CVIS_FORMAT_GRAY8, rgba->width,
                                     rgba->height, CVIS_MEMORY_HOST);
    for (int y = 0; y < grey.height; y++) {
        const uint8_t *pixel = cvis_row(rgba->planes[0], y);
        for (int x = 0; x < grey.width; x++, pixel += 4) {
            if (bits)
                ((uint16_t *)cvis_row(grey.planes[0], y))[x] = (uint16_t)(pixel[1] << (bits - 8));
            else
                ((uint8_t *)cvis_row(grey.planes[0], y))[x] = pixel[1];
        }
    }
    return grey;
}

static CvisImage match_grey(const Scene *scene, int bits)
{
    CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_BALANCED);
    params.disparities = scene->disparities;
    g_auto(CvisImage) left = grey_of(&scene->left, bits);
    g_auto(CvisImage) right = grey_of(&scene->right, bits);
    return match_pair(&params, &left, &right, fastest_memory());
}

static void test_significant_bits(void)
{
    g_auto(Scene) scene = scene_room(160, 100, 24);
    g_auto(CvisImage) expected = match_grey(&scene, 0);
    for (int bits = 10; bits <= 16; bits += 2) {
        g_auto(CvisImage) disparity = match_grey(&scene, bits);
        assert_images_equal(&disparity, &expected);
    }
}

static void test_guesses_have_no_confidence(const void *preset)
{
    /* Whole rows of it are blank. */
    const Surface surfaces[] = {
        {.colour = {150, 150, 150}},
        {.y = 30,
         .width = 300,
         .height = 30,
         .disparity = 8,
         .colour = {90, 90, 90},
         .contrast = 60},
        {.x = 80,
         .y = 90,
         .width = 50,
         .height = 20,
         .disparity = 20,
         .colour = {90, 90, 90},
         .contrast = 60},
    };
    g_auto(Scene) scene = scene_draw(200, 121, surfaces, G_N_ELEMENTS(surfaces), 1);
    CvisStereoParams params = cvis_stereo_params(GPOINTER_TO_INT(preset));
    params.disparities = 32;
    g_auto(CvisImage) measured = match_pair(&params, &scene.left, &scene.right, CVIS_MEMORY_HOST);
    g_auto(CvisImage) filled = image_new(CVIS_FORMAT_GRAY16, 200, 121, CVIS_MEMORY_HOST);
    g_auto(CvisImage) confidence = image_new(CVIS_FORMAT_GRAY8, 200, 121, CVIS_MEMORY_HOST);
    params.fill_holes = true;
    CvisStereo *stereo = NULL;
    assert_ok(cvis_stereo_new(&params, 200, 121, CVIS_MEMORY_HOST, &stereo));
    assert_ok(cvis_stereo_match(stereo, &scene.left, &scene.right, &filled, NULL));
    assert_ok(cvis_stereo_confidence(stereo, &confidence, NULL));
    cvis_stereo_free(stereo);

    int holes = 0;
    for (int y = 0; y < filled.height; y++) {
        for (int x = 0; x < filled.width; x++) {
            const float before = disparity_at(&measured, 0, x, y);
            const float after = disparity_at(&filled, 0, x, y);
            holes += isnan(before);
            g_assert_true(isnan(before) ? !isnan(after) : before == after);
            g_assert_true(isnan(before) ==
                          !((const uint8_t *)cvis_row(confidence.planes[0], y))[x]);
        }
    }
    g_assert_cmpint(holes, >, 500);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stereo/api/bad-settings", test_bad_settings);
    g_test_add_func("/stereo/api/too-little-gpu-memory", test_too_little_gpu_memory);
    g_test_add_func("/stereo/api/bad-images", test_bad_images);
    g_test_add_func("/stereo/api/significant-bits", test_significant_bits);
    for (int preset = 0; preset < PRESETS; preset++) {
        g_autofree char *path = g_strconcat("/stereo/api/guesses/", preset_names[preset], NULL);
        g_test_add_data_func(path, GINT_TO_POINTER(preset), test_guesses_have_no_confidence);
    }
    return g_test_run();
}
