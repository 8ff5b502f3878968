/* From files or numbers to a calibration: finds the format, and applies the user's settings. */
#include <cudavision/image.h>
#include <string.h>

#include "calibration/fit.h"
#include "calibration/lens-marker.h"
#include "calibration/matrix.h"
#include "calibration/reader.h"
#include "core/error.h"

#define MAX_CAMERA_ID 99
#define MAX_WRAPPERS 32

/* No rig is outside this range, so a file that says so has broken its format's unit. */
#define MIN_CREDIBLE_BASELINE 0.002
#define MAX_CREDIBLE_BASELINE 20.0

/* OpenCV's keys are the loosest, so it comes last. */
static const CvisReader *const readers[] = {
    &cvis_depthai_reader, &cvis_zed_reader,   &cvis_kalibr_reader, &cvis_middlebury_reader,
    &cvis_euroc_reader,   &cvis_kitti_reader, &cvis_ros_reader,    &cvis_opencv_reader,
};

int cvis_choose_cameras(const CvisSource *source, int left, int right, int ids[2])
{
    const CvisCalibrationParams *params = source->params;
    if (params->camera_id_count > 0) {
        memcpy(ids, params->camera_ids, sizeof params->camera_ids);
        return params->camera_id_count;
    }
    ids[0] = left;
    ids[1] = right;
    return right < 0 ? 1 : 2;
}

static const CvisReader *reader_for(const CvisNode *scope)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->recognises(scope))
            return readers[i];
    return NULL;
}

/* A calibration may be wrapped in other maps, as ROS 2's parameters are. Moves `*scope` there.
 * `*reader` is NULL where the file has no camera. */
static CvisStatus find_calibration(const CvisNode **scope, const CvisReader **reader)
{
    const CvisNode *queue[MAX_WRAPPERS] = {*scope};
    int count = 1;
    *reader = NULL;
    for (int i = 0; i < count; i++) {
        const CvisReader *found = reader_for(queue[i]);
        if (found && *reader)
            return cvis_node_fail(queue[i],
                                  "is a second calibration beside `%.60s`, and nothing "
                                  "says which to take",
                                  (*scope)->key ? (*scope)->key : "the first");
        if (found) {
            *reader = found;
            *scope = queue[i];
            continue;
        }
        for (const CvisNode *child = queue[i]->first; child && count < MAX_WRAPPERS;
             child = child->next)
            if (cvis_node_shape(child) == CVIS_NODE_MAP)
                queue[count++] = child;
    }
    return CVIS_OK;
}

static CvisStatus choose_reader(CvisSource *source, const CvisReader **reader)
{
    const CvisReader *second_reader = NULL;
    CVIS_TRY(find_calibration(&source->first, reader));
    if (source->second)
        CVIS_TRY(find_calibration(&source->second, &second_reader));
    /* The extrinsics were named first. */
    if (!*reader && second_reader == &cvis_opencv_reader &&
        cvis_node_find(source->first, CVIS_NODE_NUMBERS, "t|translation.*")) {
        *source = (CvisSource){source->params, source->second, source->first};
        *reader = second_reader;
    }
    if (*reader)
        return CVIS_OK;
    /* Other lens models have other keys, so the model is the better cause to name. */
    CvisLensModel model = CVIS_LENS_RADTAN;
    if (cvis_read_lens_marker((CvisPlace){source->first, NULL}, &model) != CVIS_OK)
        return CVIS_ERROR_FILE;
    cvis_node_fail(source->first,
                   "is no calibration of OpenCV, ROS, Kalibr, EuRoC, KITTI, Middlebury, ZED or "
                   "DepthAI: it has no camera matrix under a key such as `camera_matrix`, `K1` or "
                   "`intrinsics`");
    return CVIS_ERROR_FILE;
}

static void name_rigs(CvisCalibration *calibration, const char *first, const char *second)
{
    g_autofree char *name = g_strjoin(" and ", first, second, NULL);
    /* The end of a long path says more than its start. */
    const size_t room = sizeof calibration->rigs[0].name;
    const size_t excess = strlen(name) < room ? 0 : strlen(name) - room + 1;
    for (int i = 0; i < calibration->rig_count; i++)
        g_strlcpy(calibration->rigs[i].name, name + excess, room);
}

static void settle_unit(CvisRig *rig, double baseline)
{
    const double length = cvis_vector_length(rig->translation);
    if (baseline > 0 && length == 0 && cvis_is_rotation(rig->rotation)) {
        rig->translation[0] = -baseline;
        rig->unit = 1;
    } else if (baseline > 0 && length > 0) {
        rig->unit = baseline / length;
    } else if (length * rig->unit < MIN_CREDIBLE_BASELINE ||
               length * rig->unit > MAX_CREDIBLE_BASELINE) {
        rig->unit = 0;
    }
}

static CvisStatus apply_params(const CvisCalibrationParams *params, bool is_cropped,
                               CvisCalibration *calibration)
{
    for (int i = 0; i < calibration->rig_count; i++)
        settle_unit(&calibration->rigs[i], params->baseline);
    if (params->width > 0)
        return cvis_calibration_set_size(calibration, params->width, params->height);
    for (int i = 0; i < calibration->rig_count && !is_cropped; i++)
        CVIS_TRY(cvis_rig_check_stated_size(&calibration->rigs[i]));
    return CVIS_OK;
}

CvisStatus cvis_calibration_read(CvisSource source, CvisCalibration *calibration)
{
    const CvisReader *reader = NULL;
    CVIS_TRY(choose_reader(&source, &reader));
    if (source.second && !reader->takes_second_file)
        return cvis_node_fail(source.first,
                              "is a %s calibration, which is whole in one file; unset "
                              "`calibration-extra`",
                              reader->name);
    if (source.params->camera_id_count > 0 && !reader->numbers_cameras)
        return cvis_node_fail(source.first,
                              "is in the %s format, which does not number its "
                              "cameras; unset `calibration-cameras`",
                              reader->name);

    CvisCalibration result = {.rig_count = 1};
    CVIS_TRY(reader->read(&source, &result));
    name_rigs(&result, source.first->file, source.second ? source.second->file : NULL);
    CVIS_TRY(apply_params(source.params, reader->is_cropped, &result));
    *calibration = result;
    return CVIS_OK;
}

static CvisStatus take_numbers(const CvisNode *node, const double *values, int count,
                               CvisNumbers *numbers)
{
    *numbers = (CvisNumbers){.count = count};
    if (count < 0 || count > CVIS_NODE_MAX_NUMBERS || (count > 0 && !values))
        return cvis_node_fail(node, "cannot have %d numbers", count);
    for (int i = 0; i < count; i++)
        numbers->values[i] = values[i];
    return CVIS_OK;
}

static CvisStatus read_numbers(const CvisCalibrationParams *params, CvisCalibration *calibration)
{
    const CvisNode intrinsics = {.file = "the camera's settings", .key = "intrinsics"};
    const CvisNode distortion = {.file = intrinsics.file, .key = "distortion"};
    CvisCalibration result = {.rig_count = 1, .rigs = {{.camera_count = 1}}};
    CvisCamera *camera = &result.rigs[0].cameras[0];
    CvisNumbers numbers;
    CVIS_TRY(take_numbers(&intrinsics, params->intrinsics, params->intrinsics_count, &numbers));
    CVIS_TRY(cvis_camera_set_matrix(camera, &intrinsics, &numbers));
    CVIS_TRY(take_numbers(&distortion, params->distortion, params->distortion_count, &numbers));
    CVIS_TRY(cvis_camera_set_distortion(camera, &distortion, &numbers, params->lens_model));
    name_rigs(&result, "`intrinsics`", NULL);
    CVIS_TRY(apply_params(params, false, &result));
    *calibration = result;
    return CVIS_OK;
}

static CvisStatus check_params(const CvisCalibrationParams *params)
{
    CVIS_TRY(cvis_check_range("`lens-model`", params->lens_model, 0, CVIS_LENS_EQUIDISTANT));
    if (params->baseline != 0)
        CVIS_TRY(cvis_check_range("`baseline`", params->baseline, 1e-6, 1e6));
    if (params->width != 0 || params->height != 0) {
        CVIS_TRY(cvis_check_range("`calibration-size`'s width", params->width, 1, CVIS_MAX_SIDE));
        CVIS_TRY(cvis_check_range("`calibration-size`'s height", params->height, 1, CVIS_MAX_SIDE));
    }
    CVIS_TRY(cvis_check_range("the count of `calibration-cameras`", params->camera_id_count, 0, 2));
    for (int i = 0; i < params->camera_id_count; i++)
        CVIS_TRY(cvis_check_range("a number in `calibration-cameras`", params->camera_ids[i], 0,
                                  MAX_CAMERA_ID));

    const bool has_numbers = params->intrinsics_count != 0 || params->distortion_count != 0;
    if (params->path && has_numbers)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "set either `calibration`, or `intrinsics` and `distortion`, not both");
    if (!params->path && params->extra_path)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "`calibration-extra` is set, but not `calibration`");
    if (!params->path && params->intrinsics_count == 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "neither `calibration` nor `intrinsics` is set");
    return CVIS_OK;
}

CvisStatus cvis_calibration_load(const CvisCalibrationParams *params, CvisCalibration *calibration)
{
    CVIS_TRY(check_params(params));
    if (!params->path)
        return read_numbers(params, calibration) == CVIS_OK ? CVIS_OK : CVIS_ERROR_ARGUMENT;

    g_auto(CvisDocument) first = {0};
    g_auto(CvisDocument) second = {0};
    CVIS_TRY(cvis_document_load(params->path, &first));
    if (params->extra_path)
        CVIS_TRY(cvis_document_load(params->extra_path, &second));
    return cvis_calibration_read((CvisSource){params, first.root, second.root}, calibration);
}
