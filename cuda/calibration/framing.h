/* Choosing the ideal pinhole camera: how much of the real cameras' view it keeps. */
#pragma once

#include <cudavision/calibration.h>

#include "core/portable.h"

/* Gives one or two views, whose cameras and rotations are set, the same ideal camera. `alpha` runs
 * from 0 to 1, and `aspect` is the ideal fy / fx. False where the cameras see nothing in common. */
CVIS_INTERNAL bool cvis_frame_views(CvisView *views, int count, double alpha, double aspect);
