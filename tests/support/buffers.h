/* Images as GStreamer's caps and buffers, and back, made as an application would make them. */
#pragma once

#include <gst/cuda/gstcuda.h>

#include "support/images.h"

/* One context for the whole program, as making one takes long. */
GstCudaContext *shared_cuda_context(void);

/* At 30 frames a second, with the image's colorimetry. A float image is an interleaved tensor. */
GstCaps *caps_for_image(const CvisImage *image, CvisMemory memory);

/* A copy of a host image with default strides; in CUDA memory unless `context` is NULL. */
GstBuffer *buffer_from_image(const CvisImage *image, GstCudaContext *context);

/* A host copy of video, or of an interleaved or one-channel float32 tensor, in any memory. */
CvisImage image_from_sample(GstSample *sample);

bool sample_is_in_cuda_memory(GstSample *sample);

/* Of the custom meta with this name, or NULL. */
const GstStructure *meta_fields(GstSample *sample, const char *name);

void assert_caps_within(GstSample *sample, const char *allowed);
