/* Any format as one to three layers, each a plain image of interleaved channels, so that a filter
 * which treats all channels alike need not know formats. RGBx is one layer of four channels; NV12
 * and YUY2 are a layer of luma and a smaller one of two chroma channels; I420 is three layers. */
#pragma once

#include <cudavision/border.h>

#include "core/image.h"

#define CVIS_MAX_LAYERS 3
#define CVIS_MAX_CHANNELS 4

/* Channel c of pixel x is sample `x * step + c * channel_step` of its row. */
typedef struct {
    CvisPlane plane; /* starts at the layer's first sample */
    int width, height;
    int sample_bytes; /* 1, 2, or 4 for float */
    int spare_bits;   /* low bits of a sample that stay 0 */
    int channels, step, channel_step;
    int shift_x, shift_y; /* log2 of the subsampling */
} CvisLayer;

/* Returns how many layers a checked image has. */
CVIS_INTERNAL int cvis_image_layers(const CvisImage *image, CvisLayer layers[CVIS_MAX_LAYERS]);

/* `color` as the samples of one layer of `image`, rounded for integer formats. */
CVIS_INTERNAL void cvis_layer_color(const CvisImage *image, int layer, CvisColor color,
                                    float samples[CVIS_MAX_CHANNELS]);
