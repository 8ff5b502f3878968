/* System memory that the GPU copies to and from directly. It may be sent downstream while a
 * download is still filling it: whoever maps it first waits, and nobody else does. */
#pragma once

#include <gst/cuda/gstcuda.h>

#include "common/report.h"

CvisStatus gst_cvis_pinned_new(GstCudaContext *context, gsize size, GstMemory **memory);

bool gst_cvis_is_pinned(const GstMemory *memory);

/* For queueing a download: this does not wait. */
void *gst_cvis_pinned_data(GstMemory *memory);

/* Mapping will wait for what is now queued on `stream`, whose context is current. */
CvisStatus gst_cvis_pinned_fence(GstMemory *memory, cudaStream_t stream);
