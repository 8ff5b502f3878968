/* cudadistort's own properties. Those of the calibration are shared with cudastereo. */
#pragma once

#include <cudavision/distort.h>
#include <gst/gst.h>

enum {
    DISTORT_PROP_MATRIX = 100,
    DISTORT_PROP_MAP,
};

typedef enum {
    DISTORT_CAMERA_MONO,
    DISTORT_CAMERA_LEFT,
    DISTORT_CAMERA_RIGHT,
} DistortCamera;

typedef struct {
    CvisDistortParams params; /* the fields that are properties as they stand */
    DistortCamera camera;
    double scale;
    unsigned border_color;
    int matrix_count; /* as many numbers as were given; params.matrix has the first 9 */
} DistortProperties;

void distort_install_properties(GObjectClass *klass);

void distort_store_matrix(DistortProperties *properties, const GValue *array);
void distort_load_matrix(const DistortProperties *properties, GValue *array);
