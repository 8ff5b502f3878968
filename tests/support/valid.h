/* Figures of the valid pixels of depth or disparity. */
#pragma once

#include "support/images.h"

/* Of a GRAY16 image in any memory: the median of what is not 0, and its share. */
double valid_median(const CvisImage *image);
double valid_share(const CvisImage *image);

/* The mean absolute difference of two GRAY16 host images, where neither is 0. */
double valid_difference(const CvisImage *a, const CvisImage *b);
