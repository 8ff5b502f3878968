/* Kalibr's camchain: cam0, cam1 and so on, each placed after the one before or towards an IMU, in
 * metres. */
#include "calibration/reader.h"
#include "core/error.h"

static const CvisNode *find_camera(const CvisNode *scope, int id)
{
    g_autofree char *key = g_strdup_printf("cam%d", id);
    return cvis_node_child(scope, key);
}

static bool recognises(const CvisNode *scope)
{
    return cvis_node_child(find_camera(scope, 0), "intrinsics") != NULL;
}

static const CvisNode *find_link(const CvisNode *scope, int id)
{
    return cvis_node_child(find_camera(scope, id), "T_cn_cnm1");
}

static bool is_chained(const CvisNode *scope, int from, int to)
{
    while (from < to && find_link(scope, from + 1))
        from++;
    return from == to;
}

static CvisStatus read_chain(const CvisNode *scope, int from, int to, CvisPose *pose)
{
    *pose = CVIS_POSE_IDENTITY;
    for (int id = from + 1; id <= to; id++) {
        CvisPose link;
        CVIS_TRY(cvis_read_transform(find_link(scope, id), &link));
        *pose = cvis_pose_then(*pose, link);
    }
    return CVIS_OK;
}

static CvisStatus read_from_imu(const CvisNode *camera, CvisPose *pose)
{
    const CvisNode *from_imu = cvis_node_child(camera, "T_cam_imu");
    if (from_imu)
        return cvis_read_transform(from_imu, pose);
    const CvisNode *to_imu = cvis_node_child(camera, "T_imu_cam");
    if (!to_imu)
        return cvis_node_fail(camera, "has no `T_cn_cnm1`, `T_cam_imu` or `T_imu_cam`");
    CVIS_TRY(cvis_read_transform(to_imu, pose));
    *pose = cvis_pose_inverse(*pose);
    return CVIS_OK;
}

static CvisStatus read_pose(const CvisNode *scope, const int ids[2], CvisRig *rig)
{
    const int lowest = MIN(ids[0], ids[1]);
    const bool chained = is_chained(scope, lowest, MAX(ids[0], ids[1]));
    CvisPose poses[2] = {0};
    for (int i = 1; i >= 0; i--)
        CVIS_TRY(chained ? read_chain(scope, lowest, ids[i], &poses[i])
                         : read_from_imu(find_camera(scope, ids[i]), &poses[i]));
    cvis_rig_place(rig, poses[0], poses[1]);
    rig->unit = 1;
    return CVIS_OK;
}

static CvisStatus read_kalibr(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    const CvisNode *scope = source->first;
    int ids[2];
    rig->camera_count = cvis_choose_cameras(source, 0, find_camera(scope, 1) ? 1 : -1, ids);
    for (int i = 0; i < rig->camera_count; i++) {
        const CvisPlace place = {find_camera(scope, ids[i]), NULL};
        if (!place.scope)
            return cvis_node_fail(scope, "has no `cam%d`", ids[i]);
        CVIS_TRY(cvis_read_camera(place, source->params->lens_model, &rig->cameras[i]));
    }
    return rig->camera_count == 2 ? read_pose(scope, ids, rig) : CVIS_OK;
}

const CvisReader cvis_kalibr_reader = {
    .name = "Kalibr",
    .numbers_cameras = true,
    .recognises = recognises,
    .read = read_kalibr,
};
