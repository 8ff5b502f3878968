/* The keys by which a file says which lens model its coefficients belong to. */
#pragma once

#include "calibration/camera-keys.h"

/* Sets `*model` if it is CVIS_LENS_AUTO and the file has a marker. Fails for a model that is
 * neither of ours. */
CVIS_INTERNAL CvisStatus cvis_read_lens_marker(CvisPlace place, CvisLensModel *model);

CVIS_INTERNAL CvisStatus cvis_fail_foreign_lens(const CvisNode *marker, const char *model);
