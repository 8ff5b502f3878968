#include "support/cameras.h"

#include <glib/gstdio.h>
#include <math.h>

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
