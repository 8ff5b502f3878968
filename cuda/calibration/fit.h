/* Frame sizes: the one that a calibration was made at, and the one that is streaming. */
#pragma once

#include <cudavision/calibration.h>

#include "core/portable.h"

/* Whether the principal point shows that the camera's width and height were exchanged. */
CVIS_INTERNAL bool cvis_is_size_swapped(const CvisCamera *camera);

/* Fails where the size that the file states cannot be the one it was calibrated at. */
CVIS_INTERNAL CvisStatus cvis_rig_check_stated_size(const CvisRig *rig);

/* Applies `calibration-size`, which chooses where the file has several. */
CVIS_INTERNAL CvisStatus cvis_calibration_set_size(CvisCalibration *calibration, int width,
                                                   int height);

/* Fails unless the rig has two cameras, a rotation between them and some distance. */
CVIS_INTERNAL CvisStatus cvis_rig_check_pair(const CvisRig *rig);
