/* Pictures of a textured wall, for tests that know where the wall is. All are GRAY8 on the host. */
#pragma once

#include <cudavision/depth.h>

#include "support/images.h"

/* The wall as a rectified camera sees it, with pixel (x, y) of it at the top left. So a right eye
 * whose `x` is larger by 10 has a disparity of 10. */
CvisImage wall_picture(int width, int height, double x, double y);

/* The wall at z = distance + slope * x of the left camera, as camera `eye` of `rig` sees it. */
CvisImage wall_through_lens(const CvisRig *rig, int eye, double distance, double slope);

/* Any integer format, with the picture's levels in all its bytes. */
CvisImage grey_in_format(const CvisImage *grey, CvisFormat format);

/* The two eyes of a rectified rig that faces the wall, in any integer format. */
void wall_pair(CvisFormat format, int width, int height, int disparity, CvisImage eyes[2]);

void add_noise(const CvisImage *picture, int levels, guint32 seed);

/* Copies a rectangle to the same place in `target`. */
void paste(const CvisImage *source, const CvisImage *target, int x, int y, int width, int height);
