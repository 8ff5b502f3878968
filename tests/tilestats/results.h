/* Measuring frames into host memory, and comparing the figures. */
#pragma once

#include <cudavision/tilestats.h>

#include "support/images.h"

typedef struct {
    CvisTileLayout layout;
    float *figures;
} Results;

void results_clear(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

/* The figures of `frame`, after those of `previous` unless it is NULL; both are in one memory. */
Results results_of(const CvisTileParams *params, const CvisImage *previous, const CvisImage *frame);

/* Of channel 0. */
float results_figure(const Results *results, CvisTileStat stat, int column, int row);

/* Within `tolerance` of each figure's size. NaN equals NaN. */
void assert_results_near(const Results *actual, const Results *expected, double tolerance);

/* Two frames of noise, with flat, clipped and invalid samples, and settings that suit them. */
typedef struct {
    CvisTileParams params;
    CvisImage previous, frame;
} Case;

Case case_random(CvisFormat format, int largest_side, GRand *random);
void case_clear(Case *test);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)
