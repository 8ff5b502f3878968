/* Rigid transforms between cameras, and the ways in which files write them. */
#pragma once

#include <cudavision/calibration.h>

#include "calibration/node.h"

/* Takes a point p to rotation * p + translation. */
typedef struct {
    double rotation[9];
    double translation[3];
} CvisPose;

#define CVIS_POSE_IDENTITY ((CvisPose){.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}})

/* `first`, and then `second`. */
CVIS_INTERNAL CvisPose cvis_pose_then(CvisPose first, CvisPose second);
CVIS_INTERNAL CvisPose cvis_pose_inverse(CvisPose pose);

/* Places the rig's cameras, given the poses that take one common frame into each. */
CVIS_INTERNAL void cvis_rig_place(CvisRig *rig, CvisPose left, CvisPose right);

/* From a matrix or a Rodrigues vector. */
CVIS_INTERNAL CvisStatus cvis_read_rotation(const CvisNode *node, double rotation[9]);

/* From a 4 x 4 or 3 x 4 matrix. */
CVIS_INTERNAL CvisStatus cvis_read_transform(const CvisNode *node, CvisPose *pose);

/* Places the cameras from what rectification left: each one's rotation and 3 x 4 projection
 * matrix. `rotations` may be NULL. Where those hold no baseline, `baseline` stands in. */
CVIS_INTERNAL CvisStatus cvis_read_rectified_poses(const CvisNode *const *rotations,
                                                   const CvisNode *const *projections,
                                                   double baseline, CvisRig *rig);
