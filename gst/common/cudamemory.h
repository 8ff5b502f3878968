/* GstCudaMemory for every format. GStreamer's own allocator knows neither grey nor tensors. */
#pragma once

#include <gst/cuda/gstcuda.h>

#include "common/format.h"

/* Video gets the planes that upstream's elements expect, with one pitch; a tensor is dense. */
GstCvisLayout gst_cvis_cuda_layout(const GstCvisFormat *format);

/* Work on the memory is ordered by `stream`. */
CvisStatus gst_cvis_cuda_memory_new(const GstCvisFormat *format, GstCudaStream *stream,
                                    GstMemory **memory);

/* NULL for a buffer in system memory. */
GstCudaMemory *gst_cvis_cuda_memory_of(GstBuffer *buffer);
