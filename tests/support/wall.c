#include "support/wall.h"

#include <glib/gstdio.h>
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

CvisRig ideal_rig(int width, int height, double focal_length, double x, double y)
{
    const CvisCamera camera = {.width = width,
                               .height = height,
                               .fx = focal_length,
                               .fy = focal_length,
                               .cx = (width - 1) / 2.0,
                               .cy = (height - 1) / 2.0};
    return (CvisRig){.name = "the rig",
                     .camera_count = 2,
                     .cameras = {camera, camera},
                     .rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                     .translation = {-x, -y},
                     .unit = 1};
}

void make_rig_real(CvisRig *rig)
{
    const double angle = 0.02;
    const double rotation[] = {cos(angle), -sin(angle), 0, sin(angle), cos(angle), 0, 0, 0, 1};
    memcpy(rig->rotation, rotation, sizeof rotation);
    rig->cameras[0].distortion[0] = -0.2;
    rig->cameras[1].distortion[0] = -0.15;
    rig->cameras[1].cx += 4;
    rig->cameras[1].cy -= 3;
}

TemporaryFile *write_rig(const CvisRig *rig)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int eye = 0; eye < 2; eye++) {
        const CvisCamera *camera = &rig->cameras[eye];
        g_string_append_printf(
            text,
            "cam%d:\n  camera_model: pinhole\n  distortion_model: radtan\n"
            "  intrinsics: [%f, %f, %f, %f]\n  distortion_coeffs: [%f, 0, 0, 0]\n"
            "  resolution: [%d, %d]\n",
            eye, camera->fx, camera->fy, camera->cx, camera->cy, camera->distortion[0],
            camera->width, camera->height);
    }
    g_string_append(text, "  T_cn_cnm1:\n");
    for (size_t row = 0; row < 3; row++)
        g_string_append_printf(text, "  - [%.9f, %.9f, %.9f, %f]\n", rig->rotation[3 * row],
                               rig->rotation[3 * row + 1], rig->rotation[3 * row + 2],
                               rig->translation[row]);
    g_string_append(text, "  - [0, 0, 0, 1]\n");
    char *path = NULL;
    g_close(g_file_open_tmp("rig-XXXXXX.yaml", &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
    return path;
}

void unlink_and_free(TemporaryFile *path)
{
    g_unlink(path);
    g_free(path);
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

static int *histogram_of(const CvisImage *image)
{
    g_assert_cmpint(image->format, ==, CVIS_FORMAT_GRAY16);
    g_auto(CvisImage) host = image_copy_to(image, CVIS_MEMORY_HOST);
    int *counts = g_new0(int, UINT16_MAX + 1);
    for (int y = 0; y < host.height; y++)
        for (int x = 0; x < host.width; x++)
            counts[((const uint16_t *)cvis_row(host.planes[0], y))[x]]++;
    return counts;
}

double valid_median(const CvisImage *image)
{
    g_autofree int *counts = histogram_of(image);
    int value = 0;
    for (int left = (image->width * image->height - counts[0] + 1) / 2; left > 0;)
        left -= counts[++value];
    return value;
}

double valid_share(const CvisImage *image)
{
    g_autofree int *counts = histogram_of(image);
    return 1 - (double)counts[0] / image->width / image->height;
}

double valid_difference(const CvisImage *a, const CvisImage *b)
{
    double sum = 0;
    int count = 0;
    for (int y = 0; y < a->height; y++) {
        const uint16_t *rows[] = {cvis_row(a->planes[0], y), cvis_row(b->planes[0], y)};
        for (int x = 0; x < a->width; x++) {
            sum += rows[0][x] && rows[1][x] ? abs(rows[0][x] - rows[1][x]) : 0;
            count += rows[0][x] && rows[1][x];
        }
    }
    return sum / count;
}
