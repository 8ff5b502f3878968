/* Measurements as colours, for people to look at. */
#pragma once

#include <cudavision/image.h>

typedef enum {
    CVIS_COLORMAP_NONE,
    CVIS_COLORMAP_DUSK, /* lightness rises evenly from deep blue to pale yellow; never black */
    CVIS_COLORMAP_VIRIDIS,
    CVIS_COLORMAP_INFERNO,
    CVIS_COLORMAP_TURBO,
} CvisColormap;

/* Paints a GRAY16 disparity or depth image into an RGBA image of the same size and memory, with
 * CVIS_COLORMAP_DUSK from `dark` to `bright`, either of which may be the larger. Values beyond them
 * take the end colours, and 0 (invalid) is black. Thread-safe. cvis_normalize() does the same for
 * other formats and maps. */
CVIS_API CvisStatus cvis_colormap(const CvisImage *values, float dark, float bright,
                                  const CvisImage *picture, CvisStream stream);
