#include "core/color.h"

#include "support/images.h"

static void assert_converts(CvisFormat format, CvisColorimetry colorimetry, const float rgb[3],
                            const float samples[3])
{
    const CvisColorTransform encode = cvis_color_from_rgb(format, colorimetry);
    const CvisColorTransform decode = cvis_color_to_rgb(format, colorimetry);
    for (int row = 0; row < 3; row++) {
        g_assert_cmpfloat_with_epsilon(cvis_color_apply(&encode, row, rgb[0], rgb[1], rgb[2]),
                                       samples[row], 0.02);
        g_assert_cmpfloat_with_epsilon(
            cvis_color_apply(&decode, row, samples[0], samples[1], samples[2]), rgb[row], 1e-4);
    }
}

static void test_known_colors(void)
{
    const float red[] = {1, 0, 0};
    const float white[] = {1, 1, 1};
    const CvisColorimetry bt601 = {.matrix = CVIS_MATRIX_BT601};
    const CvisColorimetry bt709 = {.matrix = CVIS_MATRIX_BT709};
    const CvisColorimetry jpeg = {.full_range = true};
    assert_converts(CVIS_FORMAT_NV12, bt601, red, (float[]){81.481F, 90.203F, 240});
    assert_converts(CVIS_FORMAT_YUY2, bt709, red, (float[]){62.559F, 102.336F, 240});
    assert_converts(CVIS_FORMAT_I420, jpeg, red, (float[]){76.245F, 84.972F, 255.5F});
    assert_converts(CVIS_FORMAT_P010, bt709, white, (float[]){940 << 6, 512 << 6, 512 << 6});
    assert_converts(CVIS_FORMAT_P010, jpeg, white, (float[]){1023 << 6, 512 << 6, 512 << 6});
    assert_converts(CVIS_FORMAT_BGRA, bt709, red, (float[]){255, 0, 0});
    assert_converts(CVIS_FORMAT_RGB_F32, bt709, red, red);
    assert_converts(CVIS_FORMAT_GRAY16, bt709, white, (float[]){65535, 65535, 65535});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/color/known-colors", test_known_colors);
    return g_test_run();
}
