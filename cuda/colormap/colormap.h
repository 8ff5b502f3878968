/* The colour of one value. */
#pragma once

#include <cudavision/colormap.h>

#include "core/portable.h"

#define COLORMAP_STOPS 17
#define COLORMAP_STEPS 256 /* from a stop to the next */

/* Evenly spaced colours, as 0xRRGGBB. NULL for none, and for a map that does not exist. */
CVIS_INTERNAL const uint32_t *colormap_stops(CvisColormap map);

/* `position` is from 0 to 1. Each colour comes out from 0 to 1. */
CVIS_INLINE void colormap_color(const uint32_t *stops, float position, float *red, float *green,
                                float *blue)
{
    const int step = (int)(position * ((COLORMAP_STOPS - 1) * COLORMAP_STEPS - 1));
    const uint32_t from = stops[(unsigned)step / COLORMAP_STEPS];
    const uint32_t to = stops[(unsigned)step / COLORMAP_STEPS + 1];
    const uint32_t weight = (unsigned)step % COLORMAP_STEPS;
    const uint32_t rest = COLORMAP_STEPS - weight;
    const uint32_t red_and_blue = (from & 0xff00ff) * rest + (to & 0xff00ff) * weight;
    const float unit = 1.0F / (255 * COLORMAP_STEPS);
    *red = (float)(int)(red_and_blue >> 16) * unit;
    *green = (float)(int)((from & 0xff00) * rest + (to & 0xff00) * weight) * (unit / 256);
    *blue = (float)(int)(red_and_blue & 0xffff) * unit;
}
