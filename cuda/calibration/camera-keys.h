/* One camera's matrix, distortion and size, under any of the names that people give them. */
#pragma once

#include <cudavision/calibration.h>

#include "calibration/node.h"

/* Where a camera's keys are: in `scope`, marked with `side` as in K1, D_left or LEFT.K. */
typedef struct {
    const CvisNode *scope;
    const char *side; /* a regular expression, or NULL for unmarked keys */
} CvisPlace;

/* As cvis_node_find(), among the keys that carry the place's mark. */
CVIS_INTERNAL const CvisNode *cvis_place_find(CvisPlace place, CvisNodeShape shape,
                                              const char *patterns);

CVIS_INTERNAL bool cvis_place_has_camera(CvisPlace place);

/* `model` overrules what the file says, unless it is CVIS_LENS_AUTO. */
CVIS_INTERNAL CvisStatus cvis_read_camera(CvisPlace place, CvisLensModel model, CvisCamera *camera);

/* Looks in the place and then in the maps around it. Leaves the size alone if none is there. */
CVIS_INTERNAL CvisStatus cvis_read_size(CvisPlace place, CvisCamera *camera);

/* The parts, for formats with fixed keys. `node` only names the source in messages. */
CVIS_INTERNAL CvisStatus cvis_camera_set_matrix(CvisCamera *camera, const CvisNode *node,
                                                const CvisNumbers *numbers);
CVIS_INTERNAL CvisStatus cvis_camera_set_distortion(CvisCamera *camera, const CvisNode *node,
                                                    const CvisNumbers *numbers,
                                                    CvisLensModel model);
CVIS_INTERNAL CvisStatus cvis_camera_set_size(CvisCamera *camera, const CvisNode *node,
                                              double width, double height);
CVIS_INTERNAL CvisStatus cvis_read_camera_matrix(const CvisNode *node, CvisCamera *camera);

/* From fx, fy, cx and cy as keys, and from k1, k2, p1 and so on. */
CVIS_INTERNAL CvisStatus cvis_read_named_intrinsics(CvisPlace place, CvisCamera *camera);
CVIS_INTERNAL CvisStatus cvis_read_named_distortion(CvisPlace place, CvisLensModel model,
                                                    CvisCamera *camera);
