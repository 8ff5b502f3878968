#include "support/wall.h"

#include <math.h>

#include "core/image.h"
#include "core/random.h"

static double smooth_noise(double x, double y, int seed)
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int64_t column = (int64_t)floor(x) + (corner & 1);
        const int64_t row = (int64_t)floor(y) + (corner >> 1);
        sum += cvis_random_uniform(seed, column, row, -1, 1) * (1 - fabs(x - (double)column)) *
               (1 - fabs(y - (double)row));
    }
    return sum;
}

static uint8_t wall_at(double x, double y)
{
    return (uint8_t)(128 + 70 * smooth_noise(x / 2.3, y / 2.3, 1) +
                     45 * smooth_noise(x / 7, y / 7, 2));
}

CvisImage wall_picture(int width, int height, double x, double y)
{
    const CvisImage picture = image_new(CVIS_FORMAT_GRAY8, width, height, CVIS_MEMORY_HOST);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++)
            ((uint8_t *)cvis_row(picture.planes[0], row))[column] = wall_at(x + column, y + row);
    return picture;
}

/* Turns a vector of the right camera into the left's. */
static void turn_back(const CvisRig *rig, const double vector[3], double turned[3])
{
    for (int axis = 0; axis < 3; axis++)
        turned[axis] = rig->rotation[axis] * vector[0] + rig->rotation[3 + axis] * vector[1] +
                       rig->rotation[6 + axis] * vector[2];
}

CvisImage wall_through_lens(const CvisRig *rig, int eye, double distance, double slope)
{
    const CvisCamera *camera = &rig->cameras[eye];
    const int count = camera->width * camera->height;
    double *pixels = g_new(double, (size_t)2 * count);
    double *rays = g_new(double, (size_t)3 * count);
    for (int index = 0; index < 2 * count; index++)
        pixels[index] = index % 2 ? index / 2 / camera->width : index / 2 % camera->width;
    assert_ok(cvis_camera_unproject(camera, pixels, count, rays));
    g_free(pixels);

    const CvisImage picture =
        image_new(CVIS_FORMAT_GRAY8, camera->width, camera->height, CVIS_MEMORY_HOST);
    const double pixels_a_metre = rig->cameras[0].fx / distance;
    double behind[3] = {0};
    if (eye == 1)
        turn_back(rig, rig->translation, behind);
    for (int index = 0; index < count; index++) {
        double ray[3];
        memcpy(ray, &rays[(size_t)3 * index], sizeof ray);
        if (eye == 1)
            turn_back(rig, &rays[(size_t)3 * index], ray);
        const double length =
            (distance + behind[2] - slope * behind[0]) / (ray[2] - slope * ray[0]);
        ((uint8_t *)cvis_row(picture.planes[0], index / camera->width))[index % camera->width] =
            wall_at((length * ray[0] - behind[0]) * pixels_a_metre,
                    (length * ray[1] - behind[1]) * pixels_a_metre);
    }
    g_free(rays);
    return picture;
}

CvisImage grey_in_format(const CvisImage *grey, CvisFormat format)
{
    const CvisImage image = image_new(format, grey->width, grey->height, CVIS_MEMORY_HOST);
    for (int plane = 0; plane < cvis_format_planes(format); plane++) {
        const size_t bytes = cvis_plane_row_bytes(format, plane, grey->width);
        for (int y = 0; y < cvis_plane_rows(format, plane, grey->height); y++)
            for (size_t x = 0; x < bytes; x++)
                ((uint8_t *)cvis_row(image.planes[plane], y))[x] =
                    ((const uint8_t *)cvis_row(grey->planes[0], y))[x * grey->width / bytes];
    }
    return image;
}

void wall_pair(CvisFormat format, int width, int height, int disparity, CvisImage eyes[2])
{
    g_auto(CvisImage) wall = wall_picture(width + disparity, height, 0, 0);
    for (int eye = 0; eye < 2; eye++) {
        CvisImage view;
        assert_ok(cvis_image_view(&wall, eye * disparity, 0, width, height, &view));
        eyes[eye] = grey_in_format(&view, format);
    }
}

void add_noise(const CvisImage *picture, int levels, guint32 seed)
{
    for (int y = 0; y < picture->height; y++) {
        uint8_t *row = cvis_row(picture->planes[0], y);
        for (int x = 0; x < picture->width; x++)
            row[x] = cvis_clamp(
                row[x] + (int)(cvis_random_bits(seed, y, x) % (2 * levels + 1)) - levels, 0, 255);
    }
}

void paste(const CvisImage *source, const CvisImage *target, int x, int y, int width, int height)
{
    CvisImage from;
    CvisImage to;
    assert_ok(cvis_image_view(source, x, y, width, height, &from));
    assert_ok(cvis_image_view(target, x, y, width, height, &to));
    assert_ok(cvis_image_copy(&from, &to, NULL));
}
