/* Gaussian, box and median blur, on each channel by itself. */
#pragma once

#include <stdint.h>

#include <cudavision/border.h>
#include <cudavision/image.h>
#include <cudavision/scratch.h>

#define CVIS_MAX_BLUR_SIZE 255
#define CVIS_MAX_BLUR_SIGMA 42

typedef enum {
    CVIS_BLUR_GAUSSIAN, /* of an odd size */
    CVIS_BLUR_BOX,      /* of any size; the output pixel is at size / 2 */
    CVIS_BLUR_MEDIAN,   /* of size 3 or 5; of an even number of values, the lower middle one */
} CvisBlurMethod;

/* Which samples are no measurements. They take no part, and stay invalid. */
typedef enum {
    CVIS_BLUR_ALL_VALID,
    CVIS_BLUR_ZERO_INVALID, /* GRAY16 or float depth: 0, as which NaN and infinity come out too */
    CVIS_BLUR_NAN_INVALID,  /* float points: NaN, as which infinity comes out too */
} CvisBlurInvalid;

typedef struct {
    CvisBlurMethod method;
    int size;     /* the window's side; 0 is three sigmas either way, or 3 with no sigma */
    double sigma; /* of a Gaussian, in pixels; 0 is 0.15 * size + 0.35 */
    CvisBlurInvalid invalid;

    CvisBorder border;
    CvisColor border_color;

    /* Uniform draws, up to this much either way, that are added to size (an even number) and to
     * sigma. */
    int random_size;
    double random_sigma;
    uint64_t seed, frame; /* together they settle the draws */
} CvisBlurParams;

/* A 3 x 3 Gaussian, with the reflect-101 border. */
CVIS_API CvisBlurParams cvis_blur_params(void);

/* The images have one format, size and memory, and do not overlap. */
CVIS_API CvisStatus cvis_blur(const CvisBlurParams *params, const CvisImage *input,
                              const CvisImage *output, CvisScratch *scratch, CvisStream stream);

/* The same for `count` such images. Those that are evenly spaced in memory, as in a tensor, share
 * their launches, unless the settings are random: then image i makes the draws of `frame + i`. */
CVIS_API CvisStatus cvis_blur_batch(const CvisBlurParams *params, const CvisImage *inputs,
                                    const CvisImage *outputs, int count, CvisScratch *scratch,
                                    CvisStream stream);
