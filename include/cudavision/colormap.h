/* Measurements as colours, for people to look at. */
#pragma once

#include <cudavision/image.h>

/* Paints a GRAY16 disparity or depth image into an RGBA image of the same size and memory.
 * Lightness rises evenly from deep blue at `dark` to pale yellow at `bright`, either of which may
 * be the larger. Values beyond them take the end colours, and 0 (invalid) is black. Thread-safe. */
CVIS_API CvisStatus cvis_colormap(const CvisImage *values, float dark, float bright,
                                  const CvisImage *picture, CvisStream stream);
