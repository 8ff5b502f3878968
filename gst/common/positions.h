/* Carrying the metas that hold boxes to a frame whose pixels have moved. */
#pragma once

#include <gst/gst.h>

/* Maps `count` points (x, y) of the input to the output, in place. The centre of the top left pixel
 * is (0, 0). A point with no counterpart becomes NaN. */
typedef void (*GstCvisMapPoints)(const void *data, double *points, int count);

/* Adds the input's regions of interest and analytics to an output of `width` x `height`. A box
 * becomes the upright box around what is left of it, or is dropped with its classes and tracks.
 * Analytics with other positions, such as masks, are dropped. */
void gst_cvis_map_positions(GstBuffer *input, GstBuffer *output, GstCvisMapPoints map,
                            const void *data, int width, int height);
