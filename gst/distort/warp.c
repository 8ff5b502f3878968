#include "distort/warp.h"

#include <math.h>

#include "common/border.h"
#include "common/report.h"

void distort_warp_init(DistortWarp *warp, gpointer element, GstCvisCalibrationChanged changed)
{
    warp->element = element;
    warp->calibration = gst_cvis_calibration_new(element, changed);
    g_mutex_init(&warp->lock);
}

void distort_warp_reset(DistortWarp *warp)
{
    gst_cvis_calibration_reset(warp->calibration);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&warp->lock);
    g_clear_pointer(&warp->distort, cvis_distort_free);
    g_clear_pointer(&warp->refusal, g_free);
    warp->settled = false;
}

void distort_warp_clear(DistortWarp *warp)
{
    distort_warp_reset(warp);
    distort_warp_set_map(warp, NULL);
    distort_map_clear(&warp->map);
    gst_cvis_calibration_free(warp->calibration);
    g_mutex_clear(&warp->lock);
}

/* Posts an error about settings that gave way to earlier ones, unless it is the same again. */
static void refuse(DistortWarp *warp, CvisStatus status, const char *cause)
{
    if (g_strcmp0(cause, warp->refusal) == 0)
        return;
    g_free(warp->refusal);
    warp->refusal = g_strdup(cause);
    gst_cvis_post_error(warp->element, cvis_fail(status, "%s", warp->refusal));
}

/* Call under the lock. */
static CvisStatus apply(DistortWarp *warp, CvisDistortParams params)
{
    distort_map_planes(&warp->map, CVIS_MEMORY_HOST, NULL, &params.map_x, &params.map_y);
    CVIS_TRY(warp->distort ? cvis_distort_update(warp->distort, &params)
                           : cvis_distort_new(&params, &warp->distort));
    warp->params = params;
    return CVIS_OK;
}

static CvisStatus lock_and_apply(DistortWarp *warp, CvisDistortParams params)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&warp->lock);
    return apply(warp, params);
}

void distort_warp_set_map(DistortWarp *warp, GstSample *map)
{
    gst_mini_object_replace((GstMiniObject **)&warp->new_map, (GstMiniObject *)map);
    warp->has_new_map = true;
}

CvisStatus distort_warp_read_map(DistortWarp *warp)
{
    if (!warp->has_new_map)
        return CVIS_OK;
    g_mutex_lock(&warp->lock);
    CvisStatus status = distort_map_load(&warp->map, warp->new_map);
    if (status == CVIS_OK && warp->distort)
        status = apply(warp, warp->params);
    g_mutex_unlock(&warp->lock);
    if (status != CVIS_OK && !warp->distort)
        return status;
    if (status != CVIS_OK)
        refuse(warp, status, cvis_error_message());
    distort_warp_set_map(warp, NULL);
    warp->has_new_map = false;
    return CVIS_OK;
}

static CvisStatus choose_projection(const DistortProperties *properties,
                                    const GstCvisCameras *cameras, CvisDistortParams *params)
{
    if (cameras->present) {
        if (params->projection == CVIS_PROJECTION_EQUIRECTANGULAR)
            return cvis_fail(CVIS_ERROR_ARGUMENT, "`projection=equirectangular` takes no "
                                                  "calibration: its picture has no lens");
        params->view = cameras->rectification.views[properties->camera == DISTORT_CAMERA_RIGHT];
        if (params->projection == CVIS_PROJECTION_FISHEYE) {
            params->projection = CVIS_PROJECTION_UNDISTORT;
            params->field_of_view = params->field_of_view > 0 ? params->field_of_view : 90;
        }
        return CVIS_OK;
    }
    if (properties->camera != DISTORT_CAMERA_MONO)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "`camera` rectifies, which needs a `calibration`");
    if (params->projection == CVIS_PROJECTION_APPLY_LENS)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "`projection=apply-lens` needs `calibration` or `intrinsics`");
    if (params->projection == CVIS_PROJECTION_UNDISTORT)
        params->projection = CVIS_PROJECTION_NONE;
    return CVIS_OK;
}

/* A blend of measurements, or a colour among them, would be a surface that is not there. */
static void protect_measurements(GstCvisKind kind, CvisDistortParams *params)
{
    if (kind == GST_CVIS_KIND_PICTURE)
        return;
    params->interpolation = CVIS_INTERPOLATION_NEAREST;
    params->border_color = (CvisColor){0};
    params->border_is_nan = kind == GST_CVIS_KIND_POINTS;
}

static CvisStatus try_properties(DistortWarp *warp, const DistortProperties *properties,
                                 const GstCvisFormat *in, const GstCvisFormat *out)
{
    const int count = properties->matrix_count;
    if (count != 0 && count != 6 && count != 9)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "`matrix` has %d numbers, but needs 6 or 9", count);
    /* The library would blame `scale-x`. */
    CVIS_TRY(cvis_check_range("the size of scale", fabs(properties->scale), 1e-6, 1e6));
    CvisDistortParams params = properties->params;
    params.input_width = in->width;
    params.input_height = in->height;
    params.output_width = out->width;
    params.output_height = out->height;
    params.has_matrix = count > 0;
    params.affine.scale_x *= properties->scale;
    params.affine.scale_y *= properties->scale;
    params.border_color = gst_cvis_color_from_argb(properties->border_color);
    protect_measurements(in->description.kind, &params);

    GstCvisCameras cameras;
    const bool mono = properties->camera == DISTORT_CAMERA_MONO;
    CVIS_TRY(gst_cvis_calibration_resolve(
        warp->calibration, mono ? GST_CVIS_USE_UNDISTORTION : GST_CVIS_USE_RECTIFICATION, in->width,
        in->height, &cameras));
    CVIS_TRY(choose_projection(properties, &cameras, &params));
    CVIS_TRY(lock_and_apply(warp, params));
    warp->good = *properties;
    return CVIS_OK;
}

/* Other properties go on working beside a bad matrix. */
static CvisStatus try_earlier_properties(DistortWarp *warp, const DistortProperties *properties,
                                         const GstCvisFormat *in, const GstCvisFormat *out)
{
    const DistortProperties good = warp->good;
    DistortProperties mixed = *properties;
    mixed.matrix_count = good.matrix_count;
    memcpy(mixed.params.matrix, good.params.matrix, sizeof good.params.matrix);
    return try_properties(warp, &mixed, in, out) == CVIS_OK ? CVIS_OK
                                                            : try_properties(warp, &good, in, out);
}

static bool fits(const DistortWarp *warp, const GstCvisFormat *in, const GstCvisFormat *out)
{
    const CvisDistortParams *params = &warp->params;
    return params->input_width == in->width && params->input_height == in->height &&
           params->output_width == out->width && params->output_height == out->height &&
           warp->kind == in->description.kind;
}

CvisStatus distort_warp_settle(DistortWarp *warp, const DistortProperties *properties,
                               const GstCvisFormat *in, const GstCvisFormat *out)
{
    if (warp->settled && fits(warp, in, out))
        return CVIS_OK;
    CVIS_TRY(distort_warp_read_map(warp));
    const CvisStatus status = try_properties(warp, properties, in, out);
    if (status == CVIS_OK) {
        g_clear_pointer(&warp->refusal, g_free);
    } else {
        g_autofree char *cause = g_strdup(cvis_error_message());
        /* Earlier properties may not suit a new calibration, but their warp still stands. */
        if (!warp->distort ||
            (try_earlier_properties(warp, properties, in, out) != CVIS_OK && !fits(warp, in, out)))
            return cvis_fail(status, "%s", cause);
        refuse(warp, status, cause);
    }
    warp->kind = in->description.kind;
    warp->settled = true;
    return CVIS_OK;
}

bool distort_warp_is_random(const DistortWarp *warp)
{
    const CvisDistortRanges *random = &warp->params.random;
    return random->rotate + random->scale + random->shear + random->shift + random->elastic > 0;
}

CvisStatus distort_warp_seek(DistortWarp *warp, guint64 frame)
{
    warp->params.frame = frame;
    return distort_warp_is_random(warp) ? lock_and_apply(warp, warp->params) : CVIS_OK;
}

bool distort_warp_map_point(DistortWarp *warp, bool to_output, double point[2])
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&warp->lock);
    if (!warp->distort)
        return false;
    (to_output ? cvis_distort_points_to_output : cvis_distort_points_to_input)(warp->distort, point,
                                                                               1, point);
    return !isnan(point[0]);
}
