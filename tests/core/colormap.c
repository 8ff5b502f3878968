#include <cudavision/colormap.h>
#include <math.h>

#include "support/images.h"

static double luminance(const uint8_t *pixel)
{
    return 0.2126 * pow(pixel[0] / 255.0, 2.2) + 0.7152 * pow(pixel[1] / 255.0, 2.2) +
           0.0722 * pow(pixel[2] / 255.0, 2.2);
}

static void test_ramp(void)
{
    enum {
        STEPS = 32
    };
    g_auto(CvisImage) values = image_new(CVIS_FORMAT_GRAY16, STEPS, 1, CVIS_MEMORY_HOST);
    g_auto(CvisImage) picture = image_new(CVIS_FORMAT_RGBA, STEPS, 1, CVIS_MEMORY_HOST);
    for (int x = 0; x < STEPS; x++)
        ((uint16_t *)values.planes[0].data)[x] = x * 100;
    const uint8_t (*pixels)[4] = picture.planes[0].data;

    assert_ok(cvis_colormap(&values, 100, 3100, &picture, NULL));
    g_assert_cmpmem(pixels[0], 4, "\0\0\0\377", 4);
    for (int x = 1; x < STEPS; x++)
        g_assert_cmpfloat(luminance(pixels[x]), >, luminance(pixels[x - 1]));

    assert_ok(cvis_colormap(&values, 3100, 100, &picture, NULL));
    for (int x = 2; x < STEPS; x++)
        g_assert_cmpfloat(luminance(pixels[x]), <, luminance(pixels[x - 1]));

    assert_fails(cvis_colormap(&values, 5, 5, &picture, NULL), CVIS_ERROR_ARGUMENT, "empty");
}

static void test_gpu_equals_cpu(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) values = image_random(CVIS_FORMAT_GRAY16, 333, 77, random);
    g_auto(CvisImage) picture = image_random(CVIS_FORMAT_RGBA, 333, 77, random);
    g_auto(CvisImage) gpu_values = image_copy_with_odd_pitch(&values, CVIS_MEMORY_CUDA, random);
    g_auto(CvisImage) gpu_picture = image_copy_with_odd_pitch(&picture, CVIS_MEMORY_CUDA, random);
    assert_ok(cvis_colormap(&values, 1000, 60000, &picture, NULL));
    assert_ok(cvis_colormap(&gpu_values, 1000, 60000, &gpu_picture, NULL));
    assert_images_equal(&gpu_picture, &picture);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/colormap/ramp", test_ramp);
    g_test_add_func("/colormap/gpu-equals-cpu", test_gpu_equals_cpu);
    return g_test_run();
}
