#include "support/scene.h"

#include <math.h>

#include "core/image.h"
#include "support/png-files.h"

/* From -1 to 1. */
static float random_at(int x, int y, int layer)
{
    uint32_t bits =
        (uint32_t)x * 0x9e3779b1U ^ (uint32_t)y * 0x85ebca77U ^ (uint32_t)layer * 0xc2b2ae3dU;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    bits = (bits ^ bits >> 13) * 0x297a2d39U;
    return (float)((bits ^ bits >> 16) >> 8) / (1 << 23) - 1;
}

static float blend(float a, float b, float share)
{
    return a + (b - a) * share * share * (3 - 2 * share);
}

/* Smooth at any fraction of a pixel, as through a lens. */
static float texture(float x, float y, int surface)
{
    const float cell_sizes[] = {2.7F, 6.1F, 19.3F};
    float sum = 0;
    for (int octave = 0; octave < (int)G_N_ELEMENTS(cell_sizes); octave++) {
        const float u = (x + 0.37F * y) / cell_sizes[octave];
        const float v = y / cell_sizes[octave];
        const int column = (int)floorf(u);
        const int row = (int)floorf(v);
        const int layer = 8 * surface + octave;
        const float across = u - (float)column;
        sum += blend(
            blend(random_at(column, row, layer), random_at(column + 1, row, layer), across),
            blend(random_at(column, row + 1, layer), random_at(column + 1, row + 1, layer), across),
            v - (float)row);
    }
    return sum / 2;
}

static bool holds(const Surface *surface, float x, float y)
{
    if (surface->width == 0)
        return true;
    const float u = 2 * (x + 0.5F - surface->x) / surface->width - 1;
    const float v = 2 * (y + 0.5F - surface->y) / surface->height - 1;
    return surface->round ? u * u + v * v < 1 : fabsf(u) < 1 && fabsf(v) < 1;
}

typedef struct {
    int surface;
    float left_x, disparity;
} Hit;

static Hit look(const Surface *surfaces, int count, bool right_eye, float x, float y)
{
    Hit nearest = {.disparity = -INFINITY};
    for (int index = 0; index < count; index++) {
        const Surface *surface = &surfaces[index];
        const float at_zero = surface->disparity - surface->slope_x * surface->x +
                              surface->slope_y * (y - surface->y);
        const float left_x = right_eye ? (x + at_zero) / (1 - surface->slope_x) : x;
        const float disparity = at_zero + surface->slope_x * left_x;
        if (disparity > nearest.disparity && holds(surface, left_x, y))
            nearest = (Hit){index, left_x, disparity};
    }
    return nearest;
}

static void draw_row(const CvisImage *image, const Surface *surfaces, int count, float noise,
                     bool right_eye, int y)
{
    uint8_t *pixel = cvis_row(image->planes[0], y);
    for (int x = 0; x < image->width; x++, pixel += 4) {
        const Hit hit = look(surfaces, count, right_eye, (float)x, (float)y);
        const Surface *surface = &surfaces[hit.surface];
        float shade = surface->contrast *
                      (surface->period > 0 ? sinf(2 * (float)G_PI * hit.left_x / surface->period)
                                           : texture(hit.left_x, (float)y, hit.surface));
        /* Three uniform values have a deviation of 1, and nearly a bell's shape. */
        for (int draw = 1; draw <= 3; draw++)
            shade += noise * random_at(x, y, -draw - 3 * right_eye);
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] =
                (uint8_t)cvis_clamp((int)lrintf((float)surface->colour[channel] + shade), 0, 255);
        pixel[3] = 255;
    }
}

static void draw_truth(const Scene *scene, const Surface *surfaces, int count, int y)
{
    float *truth = cvis_row(scene->truth.planes[0], y);
    uint8_t *visible = cvis_row(scene->visible.planes[0], y);
    for (int x = 0; x < scene->truth.width; x++) {
        const Hit hit = look(surfaces, count, false, (float)x, (float)y);
        const float right_x = (float)x - hit.disparity;
        const bool in_view = right_x >= 0 && right_x <= (float)scene->truth.width - 1;
        truth[x] = hit.disparity;
        visible[x] =
            in_view && look(surfaces, count, true, right_x, (float)y).surface == hit.surface ? 255
                                                                                             : 0;
    }
}

Scene scene_draw(int width, int height, const Surface *surfaces, int count, float noise)
{
    Scene scene = {.left = image_new(CVIS_FORMAT_RGBA, width, height, CVIS_MEMORY_HOST),
                   .right = image_new(CVIS_FORMAT_RGBA, width, height, CVIS_MEMORY_HOST),
                   .truth = image_new(CVIS_FORMAT_GRAY_F32, width, height, CVIS_MEMORY_HOST),
                   .visible = image_new(CVIS_FORMAT_GRAY8, width, height, CVIS_MEMORY_HOST)};
    float largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (int y = 0; y < height; y++) {
        draw_row(&scene.left, surfaces, count, noise, false, y);
        draw_row(&scene.right, surfaces, count, noise, true, y);
        draw_truth(&scene, surfaces, count, y);
        for (int x = 0; x < width; x++)
            largest = MAX(largest, ((const float *)cvis_row(scene.truth.planes[0], y))[x]);
    }
    scene.disparities = (int)largest + 2;
    return scene;
}

Scene scene_room(int width, int height, int disparities)
{
    /* As shares of the width, the height and the range. */
    Surface surfaces[] = {
        {0.00F, 0.00F, 0, 0, 0.14F, 0.03F, 0, {196, 186, 160}, false, 14, 0},       /* back wall */
        {0.00F, 0.56F, 0, 0, 0.16F, 0, 1.55F, {128, 96, 70}, false, 30, 0},         /* floor */
        {0.86F, 0.00F, 0, 0, 0.17F, 1.90F, 0, {150, 170, 190}, false, 16, 0},       /* side wall */
        {0.44F, 0.10F, 0.20F, 0.22F, 0.20F, 0, 0, {70, 110, 150}, false, 60, 0},    /* picture */
        {0.16F, 0.26F, 0.17F, 0.46F, 0.36F, 0.30F, 0, {170, 70, 60}, false, 26, 0}, /* cupboard */
        {0.40F, 0.52F, 0.22F, 0.30F, 0.60F, -0.20F, 0, {200, 160, 80}, false, 34, 0}, /* crate */
        {0.66F, 0.60F, 0.17F, 0.30F, 0.72F, 0, 0, {60, 140, 90}, true, 40, 0},        /* ball */
        {0.70F, 0.20F, 0.008F, 0.50F, 0.38F, 0, 0, {50, 50, 60}, false, 20, 0},  /* lamp's pole */
        {0.66F, 0.12F, 0.09F, 0.12F, 0.40F, 0, 0, {230, 220, 130}, true, 18, 0}, /* its shade */
    };
    for (size_t index = 0; index < G_N_ELEMENTS(surfaces); index++) {
        Surface *surface = &surfaces[index];
        surface->x *= (float)width;
        surface->width *= (float)width;
        surface->y *= (float)height;
        surface->height *= (float)height;
        surface->disparity *= (float)disparities;
        surface->slope_x = MIN(surface->slope_x * (float)disparities / (float)width, 0.5F);
        surface->slope_y *= (float)disparities / (float)height;
    }
    Scene scene = scene_draw(width, height, surfaces, G_N_ELEMENTS(surfaces), 1);
    scene.disparities = disparities;
    return scene;
}

static CvisImage read_part(const char *folder, const char *name, CvisFormat format)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return image_read_png(path, format);
}

Scene scene_read(const char *folder)
{
    Scene scene = {.left = read_part(folder, "left.png", CVIS_FORMAT_RGBA),
                   .right = read_part(folder, "right.png", CVIS_FORMAT_RGBA),
                   .visible = read_part(folder, "nonocc.png", CVIS_FORMAT_GRAY8)};
    g_auto(CvisImage) stored = read_part(folder, "truth.png", CVIS_FORMAT_GRAY16);
    scene.truth = image_new(CVIS_FORMAT_GRAY_F32, stored.width, stored.height, CVIS_MEMORY_HOST);
    for (int y = 0; y < stored.height; y++) {
        const uint16_t *values = cvis_row(stored.planes[0], y);
        float *truth = cvis_row(scene.truth.planes[0], y);
        for (int x = 0; x < stored.width; x++)
            truth[x] = values[x] ? (float)values[x] / 256 : NAN;
    }

    g_autofree char *path = g_build_filename(folder, "scene.json", NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    scene.disparities = (int)g_ascii_strtoll(text + strcspn(text, "0123456789"), NULL, 10);
    return scene;
}

void scene_free(Scene *scene)
{
    cvis_image_free(&scene->left);
    cvis_image_free(&scene->right);
    cvis_image_free(&scene->truth);
    cvis_image_free(&scene->visible);
}
