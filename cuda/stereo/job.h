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

/* In place of a colour step, in a repeating pattern. */
#define STEREO_NO_EDGE UINT8_MAX

typedef enum {
    STEREO_LEFT,
    STEREO_RIGHT,
} StereoEye;

typedef enum {
    STEREO_ROWS,
    STEREO_COLUMNS,
} StereoAxis;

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

/* Of 32 pixels along an axis, a bit each. */
typedef struct __attribute__((aligned(8))) {
    uint32_t links; /* to the pixel before */
    uint32_t evidence;
} StereoRun;

/* How a strip of the left eye repeats along its row. */
typedef struct __attribute__((aligned(4))) {
    uint16_t period; /* 0 if it does not */
    bool exact;      /* but for the noise */
} StereoRepeat;

/* How far down the right eye shows one patch of the left. */
typedef struct {
    int16_t x, y; /* from the centre, in 1/64 of the width and the height */
    int16_t drop; /* in 1/64 px */
    int16_t weight;
    int16_t level,
        dimness; /* the right patch's mean luma, and how much less that is than the left's */
} StereoProbe;

/* How the right eye differs from the left. */
typedef struct {
    int drop, drop_per_column, drop_per_row; /* in 1/65536 px */
    int dimness[3];                          /* a parabola in the luma */
} StereoAlignment;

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
    CvisStereoParams params;
    StereoInput inputs[2];
    CvisPlane output;

    int width, image_height;
    int height; /* of the rows that are matched: one in params.row_interval */
    int pitch;  /* of every plane but the right_ ones, in pixels */
    int depth;  /* of the volume */

    uint32_t *used_bits; /* of the GRAY16 inputs */
    StereoProbe *probes;
    StereoAlignment *alignment; /* all zero without align_eyes */
    StereoRepeat *repeats;      /* for each strip; all zero without repeat_penalty */

    /* With every row of the image. */
    uint8_t *luma[2];
    uint8_t *unaligned_luma; /* the right eye's; without align_eyes, it is luma[STEREO_RIGHT] */
    uint32_t *colours[2];    /* the right eye's only for right_edges */

    /* With the matched rows. */
    uint32_t *census, *census_masks, *levels; /* the left eye's */
    int8_t *slopes[2];
    StereoArms *arms[2];
    uint8_t *edges[2];  /* the colour step from the pixel before, along each axis */
    uint32_t *areas[2]; /* of the support region that is spanned along each axis last */
    StereoWinner *winners;
    uint32_t *claims;       /* for each right pixel, the best of the winners that match it */
    uint32_t *estimates[2]; /* before and after the first pooling */
    int16_t *agreement[2];  /* of single pixels, and summed along the row */
    uint32_t *labels, *region_sizes;
    uint8_t *standings;

    bool *row_has_values; /* for each row of the output, once holes are filled */

    /* For each axis, [position / 32][line]. */
    StereoRun *runs[2];
    uint32_t *enclosed[2];

    /* A filter reads the first and writes the second; then they swap. */
    uint16_t *disparities, *filtered;
    const uint16_t *measured; /* the one of those that has the result, before any guess */

    /* Entry x - d of a row belongs to the match of left pixel x at min_disparity + d. */
    uint32_t *right_census, *right_levels;
    uint8_t *right_edges;
    int right_pitch;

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
    return stereo_index(job, x, y * job->params.row_interval);
}

CVIS_INLINE int stereo_right_index(const StereoJob *job, int entry, int y)
{
    return y * job->right_pitch + entry;
}

CVIS_INLINE bool stereo_in_view(const StereoJob *job, int column)
{
    return (unsigned)column < (unsigned)job->width;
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

CVIS_INLINE int stereo_line_length(const StereoJob *job, StereoAxis axis)
{
    return axis == STEREO_ROWS ? job->width : job->height;
}

CVIS_INLINE StereoLine stereo_line(const StereoJob *job, StereoAxis axis, int index)
{
    const bool is_row = axis == STEREO_ROWS;
    const int row_bytes = job->width * job->depth;
    const StereoLine line = {stereo_line_length(job, axis), is_row ? index * job->pitch : index,
                             is_row ? 1 : job->pitch,
                             job->volume + (size_t)index * (is_row ? row_bytes : job->depth),
                             is_row ? job->depth : row_bytes};
    return line;
}
