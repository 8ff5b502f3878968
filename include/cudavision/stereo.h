/* Disparity from a rectified stereo pair. The GPU and the CPU give the same bits. */
#pragma once

#include <cudavision/image.h>

#define CVIS_STEREO_MAX_DISPARITIES 1024

/* A disparity image is GRAY16 and belongs to the left view. A pixel holds
 * (disparity - min_disparity) * CVIS_DISPARITY_SCALE, rounded and at least 1; 0 is invalid. */
#define CVIS_DISPARITY_SCALE 64

typedef enum {
    CVIS_STEREO_FAST,
    CVIS_STEREO_BALANCED,
    CVIS_STEREO_QUALITY,
} CvisStereoPreset;

typedef struct {
    int disparities;   /* how many are searched, 1 to CVIS_STEREO_MAX_DISPARITIES */
    int min_disparity; /* the first of them, within +-CVIS_MAX_SIDE */
    bool fill_holes;   /* invalid pixels take a guess from their valid neighbours */

    /* The preset chooses the rest. docs/presets.md gives the meaning and the limits of each. */
    int row_interval, align_eyes;
    int census_threshold, census_weight, slope_weight, luma_weight;
    int arm_length, arm_near_length, arm_near_threshold, arm_far_threshold, arm_imbalance;
    int aggregation_passes;
    int step_penalty_x, jump_penalty_x, step_penalty_y, jump_penalty_y;
    int repeat_penalty, right_edge_threshold;
    int uniqueness, subpixel, speckle_size;
    int voting_passes, adjust_edges, smoothing_length, fill_reach;
} CvisStereoParams;

/* Holds the scratch memory for one image size and one set of parameters. One thread at a time may
 * use it; matches on different streams must not overlap. */
typedef struct CvisStereo CvisStereo;

/* The preset's settings, with 128 disparities from 0 and no hole filling. */
CVIS_API CvisStereoParams cvis_stereo_params(CvisStereoPreset preset);

/* Allocates all that matching needs, in `memory`. If there is too little, the message says how
 * much is needed. */
CVIS_API CvisStatus cvis_stereo_new(const CvisStereoParams *params, int width, int height,
                                    CvisMemory memory, CvisStereo **stereo);

/* Waits for queued matches. On the GPU, the context of cvis_stereo_new() must be current. Takes
 * NULL. */
CVIS_API void cvis_stereo_free(CvisStereo *stereo);

/* The bytes of scratch memory that `stereo` holds. */
CVIS_API size_t cvis_stereo_scratch_bytes(const CvisStereo *stereo);

/* Writes every pixel of `disparity`. The eyes may have any integer formats, also different ones.
 * All three images have the size and the memory given to cvis_stereo_new(). */
CVIS_API CvisStatus cvis_stereo_match(CvisStereo *stereo, const CvisImage *left,
                                      const CvisImage *right, const CvisImage *disparity,
                                      CvisStream stream);

/* Writes a GRAY8 image that says how clearly each pixel of the latest match beat its rivals, from 1
 * to 255. It is 0 where nothing was measured, filled holes included. Call it on the match's stream.
 */
CVIS_API CvisStatus cvis_stereo_confidence(CvisStereo *stereo, const CvisImage *confidence,
                                           CvisStream stream);
