#include "distort/support.h"

#include <math.h>

#include "core/image.h"

CvisDistort *distort_new(const CvisDistortParams *params)
{
    CvisDistort *distort = NULL;
    assert_ok(cvis_distort_new(params, &distort));
    return distort;
}

CvisImage distorted(const CvisImage *input, const CvisDistortParams *params)
{
    g_autoptr(CvisDistort) distort = distort_new(params);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    CvisImage output =
        image_random(input->format, params->output_width, params->output_height, random);
    output.colorimetry = input->colorimetry;
    assert_ok(cvis_distort(distort, input, &output, NULL));
    return output;
}

CvisImage image_of_positions(int width, int height)
{
    const CvisImage image = image_new(CVIS_FORMAT_RGB_F32, width, height, CVIS_MEMORY_HOST);
    for (int y = 0; y < height; y++) {
        float *pixel = cvis_row(image.planes[0], y);
        for (int x = 0; x < width; x++, pixel += 3)
            memcpy(pixel, (float[]){(float)x, (float)y, 1}, 3 * sizeof *pixel);
    }
    return image;
}

CvisCamera wide_camera(int width, int height, CvisLensModel model)
{
    const CvisCamera camera = {
        width,        height,        0.61 * width,   0.62 * width,
        0.51 * width, 0.49 * height, .model = model, .distortion = {-0.28, 0.07, 0.001, -0.002}};
    return camera;
}

CvisDistortParams undistorting(const CvisCamera *camera)
{
    CvisDistortParams params = cvis_distort_params(camera->width, camera->height);
    params.projection = CVIS_PROJECTION_UNDISTORT;
    assert_ok(cvis_undistortion(camera, CVIS_ALPHA_AUTO, &params.view));
    return params;
}

void make_wavy_maps(CvisImage *map_x, CvisImage *map_y)
{
    *map_x = image_new(CVIS_FORMAT_GRAY_F32, 200, 150, CVIS_MEMORY_HOST);
    *map_y = image_new(CVIS_FORMAT_GRAY_F32, 200, 150, CVIS_MEMORY_HOST);
    for (int y = 0; y < 150; y++) {
        for (int x = 0; x < 200; x++) {
            ((float *)cvis_row(map_x->planes[0], y))[x] = (float)(300 - 1.4 * x + 5 * sin(y / 9.0));
            ((float *)cvis_row(map_y->planes[0], y))[x] = (float)(20 + y + 4 * cos(x / 7.0));
        }
    }
}
