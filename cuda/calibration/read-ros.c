/* ROS camera_info: the YAML file, a dump of the message, or the calibrator's ost.txt. A file holds
 * one camera, and a pair's baseline is in the right one's projection matrix. */
#include "calibration/matrix.h"
#include "calibration/reader.h"
#include "core/error.h"

#define RECTIFICATION "rectification(matrix)? r"
#define PROJECTION "projection(matrix)? p"

/* The calibrator takes the board's size in any unit, and those who type centimetres get this. */
#define MAX_CREDIBLE_BASELINE 2.0

static bool is_camera(const CvisNode *scope)
{
    return cvis_node_find(scope, CVIS_NODE_NUMBERS, PROJECTION) &&
           cvis_node_find(scope, CVIS_NODE_NUMBERS, "cameramatrix|k");
}

/* Appends a file's cameras, up to two in all. ost.txt has a section for each. */
static int find_cameras(const CvisNode *scope, const CvisNode *cameras[2], int count)
{
    if (count < 2 && is_camera(scope)) {
        cameras[count] = scope;
        return count + 1;
    }
    if (!cvis_node_child(scope, "image"))
        return count;
    int looked_at = 0;
    for (const CvisNode *section = scope->first; section && count < 2 && looked_at++ < 8;
         section = section->next)
        if (is_camera(section))
            cameras[count++] = section;
    return count;
}

static bool recognises(const CvisNode *scope)
{
    const CvisNode *cameras[2];
    return find_cameras(scope, cameras, 0) > 0;
}

static CvisStatus read_pose(const CvisSource *source, const CvisNode *cameras[2], CvisRig *rig)
{
    const CvisNode *rotations[2];
    const CvisNode *projections[2];
    for (int i = 0; i < 2; i++) {
        rotations[i] = cvis_node_find(cameras[i], CVIS_NODE_NUMBERS, RECTIFICATION);
        projections[i] = cvis_node_find(cameras[i], CVIS_NODE_NUMBERS, PROJECTION);
        if (!rotations[i])
            return cvis_node_fail(cameras[i], "has no `rectification_matrix`");
    }
    CVIS_TRY(cvis_read_rectified_poses(rotations, projections, source->params->baseline, rig));
    rig->unit = cvis_vector_length(rig->translation) <= MAX_CREDIBLE_BASELINE ? 1 : 0;
    return CVIS_OK;
}

/* A message's matrix is for the whole sensor, also where the frames show only its `roi`. */
static CvisStatus crop(const CvisNode *roi, CvisCamera *camera)
{
    static const char *const keys[] = {"x_offset", "y_offset", "width", "height"};
    double box[4] = {0};
    for (int i = 0; i < 4; i++)
        if (cvis_node_child(roi, keys[i]))
            CVIS_TRY(cvis_node_read_child(roi, keys[i], 1, &box[i]));
    /* Drivers also leave it at zero, or give the sensor's size beside a smaller picture's. */
    if (box[2] * box[3] == 0 || box[0] + box[2] > camera->width || box[1] + box[3] > camera->height)
        return CVIS_OK;
    camera->cx -= box[0];
    camera->cy -= box[1];
    return cvis_camera_set_size(camera, roi, box[2], box[3]);
}

static CvisStatus read_ros(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    const CvisNode *cameras[2] = {NULL, NULL};
    const int in_first = find_cameras(source->first, cameras, 0);
    const int count = source->second ? find_cameras(source->second, cameras, in_first) : in_first;
    if (source->second && in_first == 2)
        return cvis_node_fail(source->first, "holds both cameras; unset `calibration-extra`");
    if (source->second && count == 1)
        return cvis_node_fail(source->second,
                              "is no ROS camera_info like %s: it needs a "
                              "`camera_matrix` and a `projection_matrix`",
                              source->first->file);

    rig->camera_count = count;
    for (int i = 0; i < count; i++) {
        CVIS_TRY(cvis_read_camera((CvisPlace){cameras[i], NULL}, source->params->lens_model,
                                  &rig->cameras[i]));
        CVIS_TRY(crop(cvis_node_child(cameras[i], "roi"), &rig->cameras[i]));
    }
    return count == 2 ? read_pose(source, cameras, rig) : CVIS_OK;
}

const CvisReader cvis_ros_reader = {
    .name = "ROS",
    .takes_second_file = true,
    .recognises = recognises,
    .read = read_ros,
};
