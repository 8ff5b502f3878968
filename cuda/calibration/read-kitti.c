/* KITTI. calib_cam_to_cam.txt describes the raw pictures and the rectified ones, which differ in
 * size and so become two rigs. The benchmarks' calib.txt has the rectified P0 to P3 alone. */
#include "calibration/reader.h"
#include "core/error.h"

#define RAW "k0\\d"
#define RECTIFIED "prect0\\d"

static bool recognises(const CvisNode *scope)
{
    /* OpenCV files have a P1 and a P2 as well, but no P0 and P3. */
    return cvis_node_find(scope, CVIS_NODE_ANY, RAW "|" RECTIFIED) ||
           (cvis_node_child(scope, "P0") && cvis_node_child(scope, "P1") &&
            !cvis_node_find(scope, CVIS_NODE_ANY, "[km]0"));
}

static CvisStatus require(const CvisNode *scope, const char *prefix, int id, const CvisNode **node)
{
    g_autofree char *key = g_strdup_printf("%s%d", prefix, id);
    return cvis_node_require(scope, key, node);
}

static CvisStatus read_size(const CvisNode *scope, const char *prefix, int id, CvisCamera *camera)
{
    const CvisNode *node = NULL;
    double size[2];
    CVIS_TRY(require(scope, prefix, id, &node));
    CVIS_TRY(cvis_node_read(node, 2, size));
    return cvis_camera_set_size(camera, node, size[0], size[1]);
}

static CvisStatus read_raw_camera(const CvisSource *source, int id, CvisCamera *camera,
                                  CvisPose *pose)
{
    const CvisNode *scope = source->first;
    const CvisNode *node = NULL;
    CvisNumbers coefficients;
    CVIS_TRY(require(scope, "K_0", id, &node));
    CVIS_TRY(cvis_read_camera_matrix(node, camera));
    CVIS_TRY(require(scope, "D_0", id, &node));
    CVIS_TRY(cvis_node_numbers(node, &coefficients));
    CVIS_TRY(cvis_camera_set_distortion(camera, node, &coefficients, source->params->lens_model));
    CVIS_TRY(require(scope, "R_0", id, &node));
    CVIS_TRY(cvis_read_rotation(node, pose->rotation));
    CVIS_TRY(require(scope, "T_0", id, &node));
    CVIS_TRY(cvis_node_read(node, 3, pose->translation));
    return read_size(scope, "S_0", id, camera);
}

static CvisStatus read_raw(const CvisSource *source, const int *ids, CvisRig *rig)
{
    CvisPose poses[2];
    for (int i = 0; i < rig->camera_count; i++)
        CVIS_TRY(read_raw_camera(source, ids[i], &rig->cameras[i], &poses[i]));
    if (rig->camera_count == 2)
        cvis_rig_place(rig, poses[0], poses[1]);
    return CVIS_OK;
}

static CvisStatus read_rectified(const CvisNode *scope, const int *ids, CvisRig *rig)
{
    const char *prefix = cvis_node_find(scope, CVIS_NODE_ANY, RECTIFIED) ? "P_rect_0" : "P";
    const CvisNode *projections[2] = {NULL, NULL};
    for (int i = 0; i < rig->camera_count; i++) {
        double p[12];
        CVIS_TRY(require(scope, prefix, ids[i], &projections[i]));
        CVIS_TRY(cvis_node_read(projections[i], 12, p));
        const CvisNumbers matrix = {9, {p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]}};
        CVIS_TRY(cvis_camera_set_matrix(&rig->cameras[i], projections[i], &matrix));
        rig->cameras[i].model = CVIS_LENS_RADTAN;
        if (cvis_node_find(scope, CVIS_NODE_ANY, "srect0\\d"))
            CVIS_TRY(read_size(scope, "S_rect_0", ids[i], &rig->cameras[i]));
    }
    if (rig->camera_count == 1)
        return CVIS_OK;
    CVIS_TRY(cvis_read_rectified_poses(NULL, projections, 0, rig));
    /* The colour cameras are a few millimetres out of line, but their pictures count as rectified.
     */
    rig->translation[1] = rig->translation[2] = 0;
    return CVIS_OK;
}

static CvisStatus read_kitti(const CvisSource *source, CvisCalibration *calibration)
{
    const CvisNode *scope = source->first;
    /* Copies are often cut down to the colour cameras, 2 and 3. */
    const int left = cvis_node_find(scope, CVIS_NODE_ANY, "k00|prect00|p0") ? 0 : 2;
    const bool alone = left == 2 && !cvis_node_find(scope, CVIS_NODE_ANY, "k03|prect03");
    int ids[2];
    const CvisRig blank = {
        .camera_count = cvis_choose_cameras(source, left, alone ? -1 : left + 1, ids),
        .unit = 1,
    };

    CvisRig *rig = calibration->rigs;
    if (cvis_node_find(scope, CVIS_NODE_ANY, RAW)) {
        *rig = blank;
        CVIS_TRY(read_raw(source, ids, rig++));
    }
    if (cvis_node_find(scope, CVIS_NODE_ANY, RECTIFIED "|p0")) {
        *rig = blank;
        CVIS_TRY(read_rectified(scope, ids, rig++));
    }
    calibration->rig_count = (int)(rig - calibration->rigs);
    return CVIS_OK;
}

const CvisReader cvis_kitti_reader = {
    .name = "KITTI",
    .numbers_cameras = true,
    .recognises = recognises,
    .read = read_kitti,
};
