/* The window of a dilation or an erosion. */
#pragma once

#include <cudavision/morphology.h>

#include "core/portable.h"

typedef struct {
    int left, right, up, down; /* how far it reaches from the output pixel */
    bool is_rectangle;
    uint32_t columns[CVIS_MAX_MASK_SIDE]; /* of any other shape: bit y of column x */
} CvisWindow;

/* The shape of checked parameters, with `growth` added to both sides. */
CVIS_INTERNAL CvisWindow cvis_window_new(const CvisMorphologyParams *params, int growth);

/* The window for a subsampled layer: each offset is divided, and rounded towards 0. */
CVIS_INTERNAL CvisWindow cvis_window_subsampled(const CvisWindow *window, int shift_x, int shift_y);
