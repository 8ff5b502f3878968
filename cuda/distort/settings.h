/* From parameters to geometry. */
#pragma once

#include "distort/job.h"

/* Checked parameters, and what follows from them. */
typedef struct {
    CvisDistortParams params;
    Geometry geometry;
    CvisCamera lens_camera; /* that geometry.lens was prepared for */
    /* The picture after the projection: its camera, and the turn from the input's rays to its. */
    CvisCamera camera;
    double rotation[9];
    float inverse_rays[9];
    int canvas_width, canvas_height; /* of the picture after the map */
    double to_output[9];             /* from the canvas, in params.frame */
    Placement placement;
} DistortSettings;

struct CvisDistort {
    DistortSettings settings;
    ImageJob *images, *device_images; /* of the latest batch */
    int device_capacity;
};

/* `previous`, which may be all zero, saves preparing the same lens again. */
CvisStatus distort_settle(const CvisDistortParams *params, const DistortSettings *previous,
                          DistortSettings *settings);

/* The steps of one image. `matrix` may be NULL. */
CvisStatus distort_place(const DistortSettings *settings, const double *matrix, uint64_t frame,
                         double to_output[9], Placement *placement);

void distort_camera_matrix(const CvisCamera *camera, double matrix[9]);
bool distort_is_pinhole(const CvisCamera *camera);
