/* Lens maths for C and CUDA, in two precisions. lens-maths.h has the functions:
 *
 *   double   CvisLens    cvis_lens_project()    cvis_lens_unproject()
 *   float    CvisLensF   cvis_lens_projectf()   cvis_lens_unprojectf()
 */
#pragma once

#include <cudavision/calibration.h>
#include <math.h>

#include "core/portable.h"

/* The cheapest formula that is exact for a lens. Up to CVIS_LENS_KIND_TILTED, each also serves the
 * kinds before it. */
typedef enum {
    CVIS_LENS_KIND_PINHOLE,
    CVIS_LENS_KIND_POLYNOMIAL, /* 4 or 5 coefficients */
    CVIS_LENS_KIND_RATIONAL,   /* 8 */
    CVIS_LENS_KIND_TILTED,     /* 12 or 14 */
    CVIS_LENS_KIND_FISHEYE,
} CvisLensKind;

#define CVIS_REAL double
#define CVIS_REAL_LENS CvisLens
#define CVIS_REAL_NAME(name) name
#define CVIS_REAL_TOLERANCE 1e-12
#include "calibration/lens-maths.h"

#define CVIS_REAL float
#define CVIS_REAL_LENS CvisLensF
#define CVIS_REAL_NAME(name) name##f
#define CVIS_REAL_TOLERANCE 1e-6f
#include "calibration/lens-maths.h"

/* Fails for a camera that the maths cannot take: a NaN, or a focal length that is not positive. */
CVIS_INTERNAL CvisStatus cvis_camera_check(const CvisCamera *camera);

/* The constants of a checked camera. It searches for the fold, so keep the result. */
CVIS_INTERNAL CvisLens cvis_lens_prepare(const CvisCamera *camera);

CVIS_INTERNAL CvisLensF cvis_lens_to_float(const CvisLens *lens);
