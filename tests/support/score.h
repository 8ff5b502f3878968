/* Matching a scene, and comparing the result with its truth. */
#pragma once

#include <cudavision/stereo.h>

#include "support/scene.h"

#define PRESETS 3
extern const char *const preset_names[PRESETS];

/* The GPU's if there is one. */
CvisMemory fastest_memory(void);

/* A host image, however `memory` has it matched. */
CvisImage match_pair(const CvisStereoParams *params, const CvisImage *left, const CvisImage *right,
                     CvisMemory memory);

/* In pixels, or NaN if invalid. */
float disparity_at(const CvisImage *disparity, int min_disparity, int x, int y);

typedef enum {
    BAD_OVER_1_PX,
    BAD_OVER_3_PX_AND_5_PERCENT, /* KITTI's rule */
} BadRule;

/* Per cent of the pixels in a mask. */
typedef struct {
    double
        bad; /* with holes filled from the farther side, so that leaving pixels out gains nothing */
    double density;  /* valid */
    double bad_kept; /* of the valid ones */
} Score;

/* `disparity` starts at 0. The mask is where `mask` is 255 and the truth is known. */
Score score_disparity(const CvisImage *disparity, const CvisImage *truth, const CvisImage *mask,
                      BadRule rule);
