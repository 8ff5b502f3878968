#include "distort/metas.h"

#include <math.h>

#include "calibration/matrix.h"
#include "common/positions.h"
#include "distort/settings.h"

#define WARP_META "GstCvisWarpMeta"
#define VERSION 1

void distort_register_meta(void)
{
    static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
    if (!gst_meta_get_info(WARP_META))
        gst_meta_register_custom(WARP_META, tags, NULL, NULL, NULL);
}

static bool is_small(double value)
{
    return fabs(value) < 1e-9;
}

/* The output's camera if it is a plain pinhole, and else zeros. */
static GstCvisIntrinsics output_pinhole(const DistortWarp *warp, GstCvisIntrinsics known,
                                        double rotation[9])
{
    const CvisCamera input = {.fx = known.fx, .fy = known.fy, .cx = known.cx, .cy = known.cy};
    CvisCamera camera;
    if (!cvis_distort_camera(warp->distort, known.fx != 0 ? &input : NULL, &camera, rotation) ||
        !distort_is_pinhole(&camera) || !is_small(camera.skew / camera.fx))
        return (GstCvisIntrinsics){0};
    return (GstCvisIntrinsics){camera.fx, camera.fy, camera.cx, camera.cy};
}

/* Depth lies along the axis of the camera that measured it, and points in all three of its axes. */
static bool survives_turn(GstCvisKind kind, const double rotation[9])
{
    if (kind == GST_CVIS_KIND_POINTS)
        return is_small(cvis_matrix_distance(rotation, cvis_matrix_identity));
    return kind == GST_CVIS_KIND_PICTURE || is_small(rotation[8] - 1);
}

/* The factor by which the warp lengthens every row, or 0 if there is no such. */
static double row_zoom(const DistortWarp *warp)
{
    double matrix[9];
    const bool affine = cvis_distort_matrix(warp->distort, matrix) && !matrix[6] && !matrix[7];
    return affine ? hypot(matrix[0], matrix[3]) : 0;
}

void distort_describe(const DistortWarp *warp, GstCvisDescription *description)
{
    if (cvis_distort_is_identity(warp->distort) && warp->params.projection == CVIS_PROJECTION_NONE)
        return;
    double rotation[9] = {0};
    description->camera = output_pinhole(warp, description->camera, rotation);
    if (!survives_turn(description->kind, rotation))
        description->camera = (GstCvisIntrinsics){0};

    /* Disparity is in pixels, and grows with them; the stored values stay. */
    const double zoom = row_zoom(warp);
    if (description->kind == GST_CVIS_KIND_DISPARITY && zoom > 0) {
        description->scale *= zoom;
        description->offset *= zoom;
    }
    const bool upright = description->camera.fx != 0 && zoom > 0 &&
                         is_small(cvis_matrix_distance(rotation, cvis_matrix_identity));
    description->baseline = upright ? description->baseline : 0;
    description->doffs = upright ? description->doffs * zoom : 0;
}

static void set_numbers(GstStructure *fields, const char *name, const double *numbers, int count)
{
    GValue array = G_VALUE_INIT;
    gst_value_array_init(&array, count);
    for (int index = 0; index < count; index++) {
        GValue number = {.g_type = G_TYPE_DOUBLE};
        g_value_set_double(&number, numbers[index]);
        gst_value_array_append_and_take_value(&array, &number);
    }
    gst_structure_take_value(fields, name, &array);
}

/* With these, a ray of the output's camera can be followed to its pixel of the input. */
static void set_lens(GstStructure *fields, const CvisCamera *lens, const double rotation[9])
{
    const bool fisheye = lens->model == CVIS_LENS_EQUIDISTANT;
    gst_structure_set(fields, "lens-model", G_TYPE_STRING, fisheye ? "equidistant" : "radtan",
                      NULL);
    set_numbers(fields, "intrinsics",
                (double[]){lens->fx, lens->skew, lens->cx, 0, lens->fy, lens->cy, 0, 0, 1}, 9);
    set_numbers(fields, "distortion", lens->distortion, fisheye ? 4 : CVIS_MAX_COEFFICIENTS);
    set_numbers(fields, "rotation", rotation, 9);
}

static void add_warp_meta(const DistortWarp *warp, GstBuffer *output)
{
    const CvisDistortParams *params = &warp->params;
    GstStructure *fields =
        gst_custom_meta_get_structure(gst_buffer_add_custom_meta(output, WARP_META));
    double matrix[9];
    const gboolean whole = cvis_distort_matrix(warp->distort, matrix);
    gst_structure_set(fields, "version", G_TYPE_INT, VERSION, "input-width", G_TYPE_INT,
                      params->input_width, "input-height", G_TYPE_INT, params->input_height, "seed",
                      G_TYPE_UINT64, params->seed, "frame", G_TYPE_UINT64, params->frame,
                      "matrix-is-whole", G_TYPE_BOOLEAN, whole, NULL);
    set_numbers(fields, "matrix", matrix, 9);
    CvisCamera camera;
    double rotation[9];
    if (params->projection == CVIS_PROJECTION_UNDISTORT &&
        cvis_distort_camera(warp->distort, NULL, &camera, rotation))
        set_lens(fields, &params->view.camera, rotation);
}

static void to_output(const void *distort, double *points, int count)
{
    cvis_distort_points_to_output(distort, points, count, points);
}

void distort_add_metas(const DistortWarp *warp, GstBuffer *input, GstBuffer *output)
{
    add_warp_meta(warp, output);
    gst_cvis_map_positions(input, output, to_output, warp->distort, warp->params.output_width,
                           warp->params.output_height);
}
