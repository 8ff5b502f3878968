#include "core/image.h"
#include "support/images.h"

static void test_plane_sizes(void)
{
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_RGB, 0, 5), ==, 15);
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_BGRX, 0, 5), ==, 20);
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_YUY2, 0, 5), ==, 12);
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_P010, 1, 5), ==, 12);
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_I420, 2, 5), ==, 3);
    g_assert_cmpuint(cvis_plane_row_bytes(CVIS_FORMAT_GRAY8, 1, 5), ==, 0);
    g_assert_cmpint(cvis_plane_rows(CVIS_FORMAT_NV12, 1, 5), ==, 3);
    g_assert_cmpint(cvis_plane_rows(CVIS_FORMAT_UYVY, 0, 5), ==, 5);
}

static void test_view(void)
{
    g_auto(CvisImage) image = image_new(CVIS_FORMAT_NV12, 20, 10, CVIS_MEMORY_HOST);
    CvisImage view;
    assert_ok(cvis_image_view(&image, 6, 4, 14, 5, &view));
    g_assert_true(view.planes[0].data == (char *)cvis_row(image.planes[0], 4) + 6);
    g_assert_true(view.planes[1].data == (char *)cvis_row(image.planes[1], 2) + 6);
    assert_fails(cvis_image_view(&image, 5, 0, 4, 4, &view), CVIS_ERROR_ARGUMENT, "chroma");
    assert_fails(cvis_image_view(&image, 8, 0, 14, 4, &view), CVIS_ERROR_ARGUMENT, "leaves");
}

static void test_bad_images(void)
{
    CvisImage huge;
    assert_fails(cvis_image_alloc(CVIS_FORMAT_GRAY8, CVIS_MAX_SIDE + 1, 1, CVIS_MEMORY_HOST, &huge),
                 CVIS_ERROR_ARGUMENT, "16385x1");

    g_auto(CvisImage) image = image_new(CVIS_FORMAT_GRAY16, 8, 8, CVIS_MEMORY_HOST);
    CvisImage bad = image;
    bad.planes[0].pitch = 14;
    assert_fails(cvis_image_copy(&bad, &image, NULL), CVIS_ERROR_ARGUMENT, "a row takes 16");
    bad.planes[0].pitch = 17;
    assert_fails(cvis_image_copy(&bad, &image, NULL), CVIS_ERROR_ARGUMENT, "not aligned");
    bad.planes[0].data = NULL;
    assert_fails(cvis_image_copy(&image, &bad, NULL), CVIS_ERROR_ARGUMENT, "target has no data");
}

static void test_copy(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const CvisMemory memory = gpu_present() ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST;
    for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
        g_auto(CvisImage) image = image_random(format, 37, 11, random);
        g_auto(CvisImage) copy = image_copy_with_odd_pitch(&image, memory, random);
        assert_images_equal(&copy, &image);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/image/plane-sizes", test_plane_sizes);
    g_test_add_func("/image/view", test_view);
    g_test_add_func("/image/bad-images", test_bad_images);
    g_test_add_func("/image/copy", test_copy);
    return g_test_run();
}
