/* Stereolabs' SN*.conf: a pair of sections for each sensor mode. As in their calibration tool,
 * (-Baseline, TY, TZ) is OpenCV's T in millimetres, and (RX, CV, RZ) its R as a Rodrigues vector.
 */
#include "calibration/matrix.h"
#include "calibration/reader.h"
#include "core/error.h"

typedef struct {
    const char *name;
    int width, height;
} Mode;

/* The cameras' usual modes come first, since caps prefer the first. */
static const Mode modes[CVIS_MAX_CALIBRATED_SIZES] = {
    {"HD", 1280, 720}, {"FHD1200", 1920, 1200}, {"FHD", 1920, 1080}, {"2K", 2208, 1242},
    {"VGA", 672, 376}, {"SVGA", 960, 600},      {"4K", 3840, 2160},  {"QHDPLUS", 3200, 1800},
};

static const CvisNode *find_suffixed(const CvisNode *scope, const char *key, const char *suffix)
{
    g_autofree char *whole = g_strconcat(key, suffix, NULL);
    return cvis_node_child(scope, whole);
}

static bool recognises(const CvisNode *scope)
{
    return cvis_node_find(scope, CVIS_NODE_MAP, "(left)?cam(f?hd(1200)?|[24]k|s?vga|qhdplus)");
}

static CvisStatus read_camera(const CvisSource *source, const char *side, const Mode *mode,
                              CvisCamera *camera)
{
    g_autofree char *key = g_strconcat(side, "CAM_", mode->name, NULL);
    CvisPlace place = {0};
    CVIS_TRY(cvis_node_require(source->first, key, &place.scope));
    CVIS_TRY(cvis_read_named_intrinsics(place, camera));
    camera->width = mode->width;
    camera->height = mode->height;

    /* Beside a mode's own coefficients, the shared section holds another fit. */
    const CvisNode *shared = find_suffixed(source->first, side, "DISTO");
    if (shared && !cvis_node_child(place.scope, "k1"))
        place.scope = shared;
    return cvis_read_named_distortion(place, source->params->lens_model, camera);
}

/* Each model of camera leaves out other keys, but a key that one mode has, all have. */
static CvisStatus read_stereo_key(const CvisNode *stereo, const char *key, const Mode *mode,
                                  double *value)
{
    const CvisNode *node = find_suffixed(stereo, key, mode->name);
    node = node ? node : cvis_node_child(stereo, key);
    if (node)
        return cvis_node_read(node, 1, value);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (find_suffixed(stereo, key, modes[i].name))
            return cvis_node_fail(stereo, "has no `%s_%s`", key, mode->name);
    return CVIS_OK;
}

static CvisStatus read_pose(const CvisNode *scope, const Mode *mode, CvisRig *rig)
{
    const CvisNode *stereo = NULL;
    CVIS_TRY(cvis_node_require(scope, "STEREO", &stereo));
    if (!cvis_node_find(stereo, CVIS_NODE_ANY, "cv.*"))
        return cvis_node_fail(stereo, "has no `CV_%s`", mode->name);
    CVIS_TRY(cvis_node_read_child(stereo, "Baseline", 1, &rig->translation[0]));
    rig->translation[0] *= -1;
    CVIS_TRY(read_stereo_key(stereo, "TY", mode, &rig->translation[1]));
    CVIS_TRY(read_stereo_key(stereo, "TZ", mode, &rig->translation[2]));
    double turn[3] = {0};
    CVIS_TRY(read_stereo_key(stereo, "RX", mode, &turn[0]));
    CVIS_TRY(read_stereo_key(stereo, "CV", mode, &turn[1]));
    CVIS_TRY(read_stereo_key(stereo, "RZ", mode, &turn[2]));
    cvis_rotation_from_vector(turn, rig->rotation);
    rig->unit = 1e-3;
    return CVIS_OK;
}

static CvisStatus read_zed(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = calibration->rigs;
    for (const Mode *mode = modes; mode < modes + G_N_ELEMENTS(modes); mode++) {
        if (find_suffixed(source->first, "LEFT_CAM_", mode->name)) {
            CVIS_TRY(read_camera(source, "LEFT_", mode, &rig->cameras[0]));
            CVIS_TRY(read_camera(source, "RIGHT_", mode, &rig->cameras[1]));
            CVIS_TRY(read_pose(source->first, mode, rig));
            rig++->camera_count = 2;
        } else if (find_suffixed(source->first, "CAM_", mode->name)) {
            CVIS_TRY(read_camera(source, "", mode, &rig->cameras[0]));
            rig++->camera_count = 1;
        }
    }
    calibration->rig_count = (int)(rig - calibration->rigs);
    return CVIS_OK;
}

const CvisReader cvis_zed_reader = {
    .name = "ZED",
    .recognises = recognises,
    .read = read_zed,
};
