/* Grey-level morphology with a flat window, on each channel by itself. Windows and results are
 * those of OpenCV's getStructuringElement() and morphologyEx(). */
#pragma once

#include <stdint.h>

#include <cudavision/border.h>
#include <cudavision/image.h>
#include <cudavision/scratch.h>

#define CVIS_MAX_RECTANGLE_SIDE 255
#define CVIS_MAX_MASK_SIDE 31 /* also of a cross or an ellipse */
#define CVIS_MAX_ITERATIONS 100

typedef enum {
    CVIS_MORPHOLOGY_DILATE,    /* the window's maximum */
    CVIS_MORPHOLOGY_ERODE,     /* its minimum */
    CVIS_MORPHOLOGY_OPEN,      /* erode, then dilate */
    CVIS_MORPHOLOGY_CLOSE,     /* dilate, then erode */
    CVIS_MORPHOLOGY_GRADIENT,  /* dilate - erode */
    CVIS_MORPHOLOGY_TOP_HAT,   /* input - open */
    CVIS_MORPHOLOGY_BLACK_HAT, /* close - input */
} CvisMorphologyOperation;

typedef enum {
    CVIS_SHAPE_RECTANGLE,
    CVIS_SHAPE_CROSS,
    CVIS_SHAPE_ELLIPSE,
    CVIS_SHAPE_MASK,
} CvisShape;

typedef struct {
    CvisMorphologyOperation operation;
    CvisShape shape;
    int width, height;                 /* the output pixel is at (width / 2, height / 2) */
    uint32_t mask[CVIS_MAX_MASK_SIDE]; /* for CVIS_SHAPE_MASK: bit x of mask[y] */
    int iterations;                    /* of each dilation and each erosion */

    CvisBorder border;
    CvisColor border_color;

    /* Both sides change by one even number, up to this much either way. Not for a mask. */
    int random_size;
    uint64_t seed, frame; /* together they settle the draw */
} CvisMorphologyParams;

/* One dilation with a 3 x 3 rectangle, in which outside pixels never win. */
CVIS_API CvisMorphologyParams cvis_morphology_params(void);

/* Sets the shape, size and mask from rows of 0 and 1 between slashes, such as "010/111/010". A
 * failure changes nothing. */
CVIS_API CvisStatus cvis_morphology_parse_mask(const char *text, CvisMorphologyParams *params);

/* The images have one format, size and memory, and do not overlap. */
CVIS_API CvisStatus cvis_morphology(const CvisMorphologyParams *params, const CvisImage *input,
                                    const CvisImage *output, CvisScratch *scratch,
                                    CvisStream stream);

/* The same for `count` such images. Those that are evenly spaced in memory, as in a tensor, share
 * their launches, unless the settings are random: then image i makes the draw of `frame + i`. */
CVIS_API CvisStatus cvis_morphology_batch(const CvisMorphologyParams *params,
                                          const CvisImage *inputs, const CvisImage *outputs,
                                          int count, CvisScratch *scratch, CvisStream stream);
