/* Cameras and stereo rigs: read from calibration files, fitted to a frame, and rectified.
 *
 * Every struct is plain data that may be copied, and every call is thread-safe. A camera looks
 * along +z, with x to the right and y down. The centre of the top left pixel is (0, 0). Matrices
 * are stored row by row. */
#pragma once

#include <stdbool.h>

#include <cudavision/status.h>

#define CVIS_MAX_COEFFICIENTS 14
#define CVIS_MAX_CALIBRATED_SIZES 8

/* For `alpha`: undistortion keeps the camera's own matrix; rectification keeps valid pixels only,
 * and never shrinks the centre of a fisheye picture. */
#define CVIS_ALPHA_AUTO (-1.0)

typedef enum {
    CVIS_LENS_AUTO,        /* in parameters, what the file says; in a camera, radial-tangential */
    CVIS_LENS_RADTAN,      /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tau_x tau_y, as in OpenCV */
    CVIS_LENS_EQUIDISTANT, /* k1 k2 k3 k4 of the Kannala-Brandt fisheye */
} CvisLensModel;

typedef struct {
    int width, height; /* 0 where the calibration does not say */
    double fx, fy, cx, cy;
    double skew; /* the camera matrix's second number */
    CvisLensModel model;
    double distortion[CVIS_MAX_COEFFICIENTS]; /* unused ones are 0 */
} CvisCamera;

/* One camera, or two. "Left" always means the first camera of the calibration and "right" the
 * second, wherever they stand. */
typedef struct {
    char name[256]; /* the file, for messages */
    int camera_count;
    CvisCamera cameras[2];
    /* A point p of the left camera is rotation * p + translation in the right one. */
    double rotation[9];
    double translation[3];
    double unit; /* metres for each unit of `translation`, or 0 where that is not settled */
} CvisRig;

/* A rig at each frame size that it was calibrated for. Most files have one. */
typedef struct {
    int rig_count;
    CvisRig rigs[CVIS_MAX_CALIBRATED_SIZES];
} CvisCalibration;

/* Zero is the default of every field. */
typedef struct {
    const char *path;
    const char *extra_path; /* the right camera or the extrinsics, where a format has two files */

    /* For a file that numbers its cameras (Kalibr, KITTI, DepthAI): the one or two to take. */
    int camera_ids[2];
    int camera_id_count;

    /* With no `path`, one camera given as numbers. */
    const double *intrinsics; /* fx fy cx cy, or the 9 of the camera matrix */
    int intrinsics_count;
    const double *distortion;
    int distortion_count;

    /* These overrule the file. */
    CvisLensModel lens_model;
    int width, height; /* the frame size at which the cameras were calibrated */
    double baseline;   /* metres between the cameras */
} CvisCalibrationParams;

/* What turns one real camera's picture into an ideal one. */
typedef struct {
    CvisCamera camera;  /* the real camera */
    double rotation[9]; /* a ray r of `camera` is rotation * r in `ideal` */
    CvisCamera ideal;   /* a pinhole of the same size, with no distortion */
    bool unchanged;     /* both give the same picture */
} CvisView;

/* Where the right camera stands, seen in the rectified left picture, and so what disparity is. */
typedef enum {
    CVIS_BASELINE_RIGHT, /* x_left - x_right: the usual rig */
    CVIS_BASELINE_LEFT,  /* x_right - x_left */
    CVIS_BASELINE_DOWN,  /* y_left - y_right */
    CVIS_BASELINE_UP,    /* y_right - y_left */
} CvisBaselineDirection;

/* Rectified pictures stay upright as the cameras give them. A point's depth along the ideal left
 * camera's axis is focal_length * baseline / (disparity + disparity_offset). */
typedef struct {
    CvisView views[2]; /* left, right */
    CvisBaselineDirection direction;
    double focal_length;     /* pixels, along the baseline */
    double baseline;         /* metres; 0 where cvis_rig_baseline() fails */
    double disparity_offset; /* pixels; 0 unless the rig came rectified with two principal points */
} CvisRectification;

/* Reads any format of docs/calibration.md, which it recognises by content. On failure
 * `calibration` is untouched, and the message names the file, the key and the cause. */
CVIS_API CvisStatus cvis_calibration_load(const CvisCalibrationParams *params,
                                          CvisCalibration *calibration);

/* The first `camera_count` cameras (1 or 2) as they see frames of the given size. Fails where the
 * calibration has fewer, or is for another aspect ratio. */
CVIS_API CvisStatus cvis_calibration_fit(const CvisCalibration *calibration, int camera_count,
                                         int width, int height, CvisRig *rig);

/* The distance between the cameras. Where its unit is not settled, the message shows the file's
 * number and the `baseline` that it probably means. */
CVIS_API CvisStatus cvis_rig_baseline(const CvisRig *rig, double *metres);

/* In these two the cameras need a size. `alpha` runs from 0, where every ideal pixel was seen, to
 * 1, where every real pixel is kept; or it is CVIS_ALPHA_AUTO. */
CVIS_API CvisStatus cvis_undistortion(const CvisCamera *camera, double alpha, CvisView *view);
CVIS_API CvisStatus cvis_rectification(const CvisRig *rig, double alpha,
                                       CvisRectification *rectification);

/* The same camera for its picture resized to width x height, with pixel centres respected. */
CVIS_API CvisCamera cvis_camera_resized(const CvisCamera *camera, int width, int height);

/* Turn `count` rays (x, y, z) into pixels (x, y), and pixels into rays of length 1. What the lens
 * cannot see, because it lies behind it or past the fold of its model, becomes NaN. Each call
 * first searches for that fold, so pass many points at once. */
CVIS_API CvisStatus cvis_camera_project(const CvisCamera *camera, const double *rays, int count,
                                        double *pixels);
CVIS_API CvisStatus cvis_camera_unproject(const CvisCamera *camera, const double *pixels, int count,
                                          double *rays);
