/* What the tests of cudadistort share. */
#pragma once

#include "distort/support.h"
#include "support/rig.h"

/* A 160 x 120 lens as properties, and as the camera that they describe. */
#define LENS                                                                                       \
    "intrinsics=\"<100,100,79.5,59.5>\" distortion=\"<-0.25,0.06,0,0,0>\" "                        \
    "calibration-size=160x120"
extern const CvisCamera lens;

CvisImage noise(CvisFormat format, int width, int height);

/* The sample that the rig makes of a buffer with this image. Takes `buffer`, which may be NULL. */
GstSample *rig_filter(Rig *rig, const CvisImage *image, GstBuffer *buffer);

/* The next frame must be exactly what the library makes of `input` on the rig's device. */
void assert_warps_as(Rig *rig, const CvisImage *input, const CvisDistortParams *params);

double number_in(const GstStructure *fields, const char *name);
void numbers_in(const GstStructure *fields, const char *name, double *numbers, guint count);
