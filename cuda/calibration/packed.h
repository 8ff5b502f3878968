/* Matrices that a text file holds as bytes in base64. */
#pragma once

#include "calibration/node.h"

/* Whether this is a map that PyYAML made of a NumPy array. */
CVIS_INTERNAL bool cvis_is_numpy_array(const CvisNode *node);

/* These append the numbers and return true, or return false for any other content. OpenCV's form is
 * the `data` of a matrix that was written with FileStorage::BASE64. */
CVIS_INTERNAL bool cvis_unpack_opencv(const char *text, CvisNumbers *numbers);
CVIS_INTERNAL bool cvis_unpack_numpy(const CvisNode *array, CvisNumbers *numbers);

/* Turns a closed node that is one NumPy number into its text, and leaves any other alone. */
CVIS_INTERNAL void cvis_unpack_numpy_scalar(CvisDocument *document, CvisNode *node);
