/* Warps for tests. Every function aborts if it fails. */
#pragma once

#include <cudavision/distort.h>

#include "support/images.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CvisDistort, cvis_distort_free)

CvisDistort *distort_new(const CvisDistortParams *params);

/* A new host image, with the colorimetry of the host image `input`. */
CvisImage distorted(const CvisImage *input, const CvisDistortParams *params);

/* Float RGB whose pixels are (x, y, 1). Warped, it shows where each pixel came from and, in the
 * third channel, how much of it is no black border. */
CvisImage image_of_positions(int width, int height);

static inline const float *position_at(const CvisImage *image, int x, int y)
{
    return (const float *)((char *)image->planes[0].data + y * image->planes[0].pitch) + 3L * x;
}

/* A wide lens, with barrel distortion, and its undistortion. */
CvisCamera wide_camera(int width, int height, CvisLensModel model);
CvisDistortParams undistorting(const CvisCamera *camera);

/* Host maps of 200 x 150 that mirror and ripple most of a picture of 320 x 240. */
void make_wavy_maps(CvisImage *map_x, CvisImage *map_y);
