/* A dilation or erosion as a short program over a tile, which the CPU and the GPU both run.
 *
 * The tile is one flat array, so that a step in any direction and any format is an offset in bytes.
 * A stage that grows replaces each sample by the extreme of itself and its taps. That multiplies
 * the span that a sample stands for by up to five, so a rectangle takes a few stages at any size. A
 * mask grows columns only, and its other stages gather each vertical run with up to three taps. */
#pragma once

#include "neighbourhood/pass.h"
#include "neighbourhood/window.h"

#define CVIS_MAX_STAGES 8
#define CVIS_MAX_RECTANGLE_TAPS 32
#define CVIS_MAX_MASK_TAPS 672 /* 31 columns of 21 in runs of two, and growth */
#define CVIS_MAX_TILE_BYTES 32768

typedef struct {
    bool gathers;        /* into the result, and leaves the tile as it is */
    uint16_t end_tap;    /* its taps, an even number, follow those of the stage before */
    uint16_t first, end; /* the bytes of the tile for which it makes sense */
} CvisStage;

typedef struct {
    int left, right, up, down; /* the halo, in bytes and rows */
    int bytes, pitch;
    int output_start, output_bytes, output_rows; /* the part of the tile that is not halo */
    bool gathers;                                /* if not, the result is the grown tile */
    int stage_count;
    CvisStage stages[CVIS_MAX_STAGES];
} CvisPlan;

/* Whether a rectangle's halo leaves enough of a tile. If not, it takes a pass for each axis. */
CVIS_INTERNAL bool cvis_fits_one_pass(const CvisPass *pass, const CvisWindow *window);

CVIS_INTERNAL void cvis_make_plan(const CvisPass *pass, const CvisWindow *window, CvisPlan *plan,
                                  int16_t taps[CVIS_MAX_MASK_TAPS]);

CVIS_INTERNAL void cvis_run_plan_cpu(const CvisPass *pass, const CvisPlan *plan,
                                     const int16_t *taps, bool dilate);
CVIS_INTERNAL CvisStatus cvis_run_plan_cuda(const CvisPass *pass, const CvisPlan *plan,
                                            const int16_t *taps, bool dilate, CvisStream stream);
