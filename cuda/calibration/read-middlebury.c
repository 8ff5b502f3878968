/* Middlebury's and ETH3D's calib.txt: a rectified pair, with the baseline in millimetres. */
#include "calibration/reader.h"
#include "core/error.h"

static bool recognises(const CvisNode *scope)
{
    const CvisNode *left = cvis_node_child(scope, "cam0");
    return left && cvis_node_shape(left) == CVIS_NODE_NUMBERS;
}

static CvisStatus read_middlebury(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    const CvisNode *scope = source->first;
    for (int i = 0; i < 2; i++) {
        const CvisNode *matrix = NULL;
        CVIS_TRY(cvis_node_require(scope, i == 0 ? "cam0" : "cam1", &matrix));
        CVIS_TRY(cvis_read_camera_matrix(matrix, &rig->cameras[i]));
        CVIS_TRY(cvis_read_size((CvisPlace){scope, NULL}, &rig->cameras[i]));
        rig->cameras[i].model = CVIS_LENS_RADTAN;
    }
    /* The format defines depth by doffs, which repeats the gap between the principal points. */
    if (cvis_node_child(scope, "doffs")) {
        double offset = 0;
        CVIS_TRY(cvis_node_read_child(scope, "doffs", 1, &offset));
        rig->cameras[1].cx = rig->cameras[0].cx + offset;
    }

    CvisPose right = CVIS_POSE_IDENTITY;
    CVIS_TRY(cvis_node_read_child(scope, "baseline", 1, &right.translation[0]));
    right.translation[0] *= -1;
    cvis_rig_place(rig, CVIS_POSE_IDENTITY, right);
    rig->camera_count = 2;
    rig->unit = 1e-3;
    return CVIS_OK;
}

const CvisReader cvis_middlebury_reader = {
    .name = "Middlebury",
    .is_cropped = true,
    .recognises = recognises,
    .read = read_middlebury,
};
