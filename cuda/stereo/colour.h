/* A colour as three fields of 10 bits, whose spare bits let one addition compare all three. */
#pragma once

#include "core/portable.h"

#define STEREO_EACH_CHANNEL 0x100401U

CVIS_INLINE uint32_t stereo_colour(int first, int second, int third)
{
    return (uint32_t)(first | second << 10 | third << 20);
}

/* The largest difference in any channel. */
CVIS_INLINE int stereo_colour_distance(uint32_t a, uint32_t b)
{
    int distance = 0;
    for (int shift = 0; shift < 30; shift += 10)
        distance = cvis_max(distance, cvis_abs((int)(a >> shift & 255) - (int)(b >> shift & 255)));
    return distance;
}

/* Whether that distance is at most `threshold`, which is at most 255. */
CVIS_INLINE bool stereo_colours_close(uint32_t a, uint32_t b, int threshold)
{
    const uint32_t guards = 512 * STEREO_EACH_CHANNEL;
    const uint32_t slack = guards + threshold * STEREO_EACH_CHANNEL;
    return (~((slack - a + b) & (slack + a - b)) & guards) == 0;
}
