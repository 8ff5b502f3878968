/* The map that an application supplies, on the host and on the GPU. All zero is no map. */
#pragma once

#include <cudavision/image.h>
#include <gst/gst.h>

typedef struct {
    CvisImage host[2], device[2]; /* x and y */
    bool uploaded;
} DistortMap;

/* Copies `sample`, or takes NULL for no map. A failure changes nothing. */
CvisStatus distort_map_load(DistortMap *map, GstSample *sample);

/* The x and the y in `memory`, or cleared images. For the GPU its context must be current, and the
 * stream always the same. */
CvisStatus distort_map_planes(DistortMap *map, CvisMemory memory, CvisStream stream,
                              CvisImage *map_x, CvisImage *map_y);

/* Frees the GPU's copy, in its context. */
void distort_map_release(DistortMap *map);
void distort_map_clear(DistortMap *map);
