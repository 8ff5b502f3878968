/* EuRoC's sensor.yaml: a file for each camera, with T_BS from the camera to the body in metres. */
#include "calibration/reader.h"
#include "core/error.h"

static bool recognises(const CvisNode *scope)
{
    return cvis_node_child(scope, "T_BS") && cvis_node_child(scope, "intrinsics");
}

static CvisStatus read_euroc(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    const CvisNode *files[2] = {source->first, source->second};
    CvisPose to_body[2];
    const int count = source->second ? 2 : 1;
    for (int i = 0; i < count; i++) {
        CVIS_TRY(cvis_read_camera((CvisPlace){files[i], NULL}, source->params->lens_model,
                                  &rig->cameras[i]));
        const CvisNode *transform = NULL;
        CVIS_TRY(cvis_node_require(files[i], "T_BS", &transform));
        CVIS_TRY(cvis_read_transform(transform, &to_body[i]));
    }
    if (count == 2)
        cvis_rig_place(rig, cvis_pose_inverse(to_body[0]), cvis_pose_inverse(to_body[1]));
    rig->camera_count = count;
    rig->unit = 1;
    return CVIS_OK;
}

const CvisReader cvis_euroc_reader = {
    .name = "EuRoC",
    .takes_second_file = true,
    .recognises = recognises,
    .read = read_euroc,
};
