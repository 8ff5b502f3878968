/* Every warp in one resampling. The steps that are set apply to the picture in this order:
 *
 *   elastic, projection, map, pinch, rotate/scale/shear/shift, matrix or resize
 *
 * The centre of the top left pixel is (0, 0), and angles are in degrees. Calls that take a const
 * CvisDistort may run at the same time; others need it for themselves. */
#pragma once

#include <stdint.h>

#include <cudavision/border.h>
#include <cudavision/calibration.h>
#include <cudavision/image.h>

#define CVIS_MAX_DISTORT_BATCH 65535

typedef enum {
    CVIS_INTERPOLATION_NEAREST, /* never blends: the one for depth, disparity and labels */
    CVIS_INTERPOLATION_LINEAR,
    CVIS_INTERPOLATION_CUBIC, /* Catmull-Rom */
} CvisInterpolation;

typedef enum {
    CVIS_PROJECTION_NONE,
    CVIS_PROJECTION_UNDISTORT,       /* from view.camera to view.ideal; this also rectifies */
    CVIS_PROJECTION_APPLY_LENS,      /* from view.ideal to view.camera */
    CVIS_PROJECTION_FISHEYE,         /* out of a centred circle that touches the nearer edges */
    CVIS_PROJECTION_EQUIRECTANGULAR, /* out of 360 x 180 degrees; the border is always wrap-x */
} CvisProjection;

/* About the centre of the picture: scale, then shear, rotate and shift. */
typedef struct {
    double rotate; /* anticlockwise */
    double scale_x, scale_y;
    double shear_x, shear_y; /* x grows by tan(shear_x) * y, and y by tan(shear_y) * x */
    double shift_x, shift_y; /* pixels */
} CvisAffine;

/* Uniform draws that are added to the settings of the same names. */
typedef struct {
    double rotate, shear, shift; /* up to this much either way */
    double scale;                /* a factor from 1 - scale to 1 + scale */
    double elastic;              /* from 0 to this, with a new field for each frame */
} CvisDistortRanges;

typedef struct {
    int input_width, input_height;
    int output_width, output_height;

    CvisInterpolation interpolation;
    bool antialias; /* average over each pixel's footprint where the picture shrinks by over 1.5 */
    CvisBorder border;
    CvisColor border_color; /* also for pixels that have no source, such as rays behind a lens */
    bool border_is_nan;     /* in float images, NaN takes the place of that colour */

    double elastic;      /* the largest displacement along each axis, in input pixels */
    double elastic_size; /* input pixels between independent displacements */

    CvisProjection projection;
    CvisView view;           /* at the input's size, for UNDISTORT and APPLY_LENS */
    double fisheye_angle;    /* across the circle, for FISHEYE */
    double yaw, pitch, roll; /* turn the output's camera right, up and clockwise */
    double field_of_view;    /* across the output; 0 is view.ideal's, or 90 where there is none */

    /* Float grey images of where each pixel comes from, as for OpenCV's remap(), or cleared. They
     * stay the caller's, and must be in the memory of the images, or on the host to map points. */
    CvisImage map_x, map_y;

    double pinch;            /* from -0.99, a bulge, to 1 */
    double pinch_x, pinch_y; /* the centre, as shares of the width and height */
    double pinch_radius;     /* as a share of the shorter side */

    CvisAffine affine;

    /* `matrix` takes a pixel to the output, as for OpenCV's warpPerspective(). Without one, the
     * picture is stretched to the output's size or, with no `stretch`, centred in it. */
    bool has_matrix;
    double matrix[9];
    bool stretch;

    CvisDistortRanges random;
    uint64_t seed, frame; /* together they settle every draw */
} CvisDistortParams;

typedef struct CvisDistort CvisDistort;

/* Parameters that copy an image of this size, with linear interpolation and a black border. */
CVIS_API CvisDistortParams cvis_distort_params(int width, int height);

CVIS_API CvisStatus cvis_distort_new(const CvisDistortParams *params, CvisDistort **distort);

/* After a batch on the GPU, call it in that CUDA context. Takes NULL. */
CVIS_API void cvis_distort_free(CvisDistort *distort);

/* Cheap enough for every frame, and work already queued is not affected. A failure changes
 * nothing. */
CVIS_API CvisStatus cvis_distort_update(CvisDistort *distort, const CvisDistortParams *params);

/* The images have one format and memory, and the sizes of the parameters, and do not overlap. */
CVIS_API CvisStatus cvis_distort(const CvisDistort *distort, const CvisImage *input,
                                 const CvisImage *output, CvisStream stream);

/* The same for `count` images in one launch. Image i makes the draws of frame `frame + i` and,
 * unless `matrices` is NULL, has the 9 numbers from matrices[9 * i] as its `matrix`. All batches
 * of one CvisDistort go on one stream. */
CVIS_API CvisStatus cvis_distort_batch(CvisDistort *distort, const CvisImage *inputs,
                                       const CvisImage *outputs, const double *matrices, int count,
                                       CvisStream stream);

/* Fills a GRAY8 image of the output's size: 255 where the pixel comes from inside the input, and 0
 * where it is border. */
CVIS_API CvisStatus cvis_distort_mask(const CvisDistort *distort, const CvisImage *mask,
                                      CvisStream stream);

/* Whether the output would be a copy of the input. */
CVIS_API bool cvis_distort_is_identity(const CvisDistort *distort);

/* The last two steps as one matrix, random draws included. Returns whether that is the whole warp,
 * from input pixel to output pixel. */
CVIS_API bool cvis_distort_matrix(const CvisDistort *distort, double matrix[9]);

/* The camera that would have taken the output, if there is one. A ray r of the input's camera is
 * rotation * r in it. Without a projection, `input` describes the input; it may be NULL. */
CVIS_API bool cvis_distort_camera(const CvisDistort *distort, const CvisCamera *input,
                                  CvisCamera *output, double rotation[9]);

/* Map `count` points (x, y), in place if need be. A point with no counterpart becomes NaN. */
CVIS_API CvisStatus cvis_distort_points_to_input(const CvisDistort *distort, const double *points,
                                                 int count, double *mapped);
CVIS_API CvisStatus cvis_distort_points_to_output(const CvisDistort *distort, const double *points,
                                                  int count, double *mapped);
