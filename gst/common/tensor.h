/* One dense tensor of three dimensions, in NNStreamer's `other/tensors` caps. */
#pragma once

#include <cudavision/normalize.h>
#include <gst/gst.h>
#include <stdbool.h>

#define GST_CVIS_TENSORS "other/tensors"

typedef struct {
    CvisSampleType type;
    int width, height, channels;
    bool planar; /* dimensions are width:height:channels, not channels:width:height */
} GstCvisTensor;

size_t gst_cvis_tensor_sample_bytes(CvisSampleType type);

/* Caps do not name the layout. A tensor is interleaved if its first dimension is 1, 3 or 4. */
CvisStatus gst_cvis_tensor_parse(const GstStructure *fields, GstCvisTensor *tensor);

/* Fixed caps fields, but for the frame rate. */
GstStructure *gst_cvis_tensor_to_structure(const GstCvisTensor *tensor);

/* Widens fixed `dimensions` to every spelling with and without trailing ones, as caps compare them
 * as text. The given spelling stays the first choice. */
void gst_cvis_tensor_allow_trailing_ones(GstStructure *fields);
