/* What a warped frame says about itself. docs/cudadistort.md gives the stored form. */
#pragma once

#include "distort/warp.h"

void distort_register_meta(void);

/* Turns the input's description into the output's. */
void distort_describe(const DistortWarp *warp, GstCvisDescription *description);

/* Adds the warp itself, and the input's boxes at their new places. */
void distort_add_metas(const DistortWarp *warp, GstBuffer *input, GstBuffer *output);
