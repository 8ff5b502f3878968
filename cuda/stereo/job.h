/* All that the stages of one match share: its settings and its scratch memory. */
#pragma once

#include <cudavision/stereo.h>

#include "core/format.h"
#include "core/image.h"
#include "stereo/bits.h"

/* Planes have this many pixels around them, so that small windows need no border test. */
#define STEREO_MARGIN 8
/* The volume holds a multiple of this many costs for each pixel. */
#define STEREO_DEPTH_MULTIPLE 16

typedef enum {
    STEREO_LEFT,
    STEREO_RIGHT,
} StereoEye;

typedef enum {
    STEREO_ROWS,
    STEREO_COLUMNS,
} StereoAxis;

typedef struct __attribute__((aligned(8))) {
    uint32_t census; /* with STEREO_INSIDE set */
    uint32_t levels; /* the slope plus 128, and the luma, in the low bytes of the two halves */
} StereoFeatures;

/* How far a pixel's colour goes on along an axis. */
typedef struct __attribute__((aligned(2))) {
    uint8_t before, after;
} StereoArms;

typedef struct __attribute__((aligned(8))) {
    uint16_t disparity; /* from min_disparity */
    uint16_t cost;
    uint16_t rival_cost; /* the least of those over one disparity away */
    int16_t offset;      /* the fit to its neighbours' costs, in 1 / CVIS_DISPARITY_SCALE */
} StereoWinner;

typedef struct {
    uint32_t pixels, evidence;
} StereoRegion;

/* One input, with three colour components whatever its format. */
typedef struct {
    struct {
        CvisPlane plane; /* starts at the first sample's least byte */
        int step, shift_x, shift_y;
    } components[3];
    CvisFormat format;
    CvisColorModel model;
    int sample_bytes;
} StereoInput;

typedef struct {
    int step, jump;
} StereoPenalties;

typedef struct {
    CvisStereoParams params;
    StereoInput inputs[2];
    CvisPlane output;

    int width, image_height;
    int height; /* of the rows that are matched: one in params.row_step */
    int pitch;  /* of every plane but right_features, in pixels */
    int depth;  /* of the volume */

    /* A path's penalties fall from the first of these to the second at colour edges. */
    StereoPenalties penalties[2][2];

    uint32_t *used_bits; /* of the GRAY16 inputs */

    /* With every row of the image. */
    uint8_t *luma[2];
    uint32_t *colours;

    /* With the matched rows. */
    StereoFeatures *left_features;
    int8_t *slopes[2];
    StereoArms *arms[2];
    uint8_t *edges[2];  /* the colour step from the pixel before, along each axis */
    uint32_t *areas[2]; /* of the support region that is spanned along each axis last */
    StereoWinner *winners;
    uint32_t *claims;       /* for each right pixel, the best of the winners that match it */
    uint32_t *estimates[2]; /* before and after the first smoothing */
    uint16_t *smoothed, *disparities;
    uint32_t *labels;
    uint8_t *standings;
    StereoRegion *regions;

    /* Entry x - d of a row is the match of left pixel x at disparity min_disparity + d. */
    StereoFeatures *right_features;
    int right_pitch, right_margin;

    uint8_t *volume; /* [y][x][d]; the stages change it in place */
    void *workspace; /* the back end's own */
    int threads;
} StereoJob;

CVIS_INLINE int stereo_index(const StereoJob *job, int x, int y)
{
    return y * job->pitch + x;
}

/* The index of a matched pixel in the planes that have every row. */
CVIS_INLINE int stereo_image_index(const StereoJob *job, int x, int y)
{
    return stereo_index(job, x, y * job->params.row_step);
}

/* A row or a column. */
typedef struct {
    int length;
    int first, step; /* in the planes */
    uint8_t *costs;
    int cost_step;
} StereoLine;

CVIS_INLINE int stereo_line_count(const StereoJob *job, StereoAxis axis)
{
    return axis == STEREO_ROWS ? job->height : job->width;
}

CVIS_INLINE StereoAxis stereo_other_axis(StereoAxis axis)
{
    return axis == STEREO_ROWS ? STEREO_COLUMNS : STEREO_ROWS;
}

CVIS_INLINE StereoLine stereo_line(const StereoJob *job, StereoAxis axis, int index)
{
    const bool is_row = axis == STEREO_ROWS;
    const int row_bytes = job->width * job->depth;
    const StereoLine line = {is_row ? job->width : job->height, is_row ? index * job->pitch : index,
                             is_row ? 1 : job->pitch,
                             job->volume + (size_t)index * (is_row ? row_bytes : job->depth),
                             is_row ? job->depth : row_bytes};
    return line;
}
