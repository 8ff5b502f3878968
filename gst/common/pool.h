/* Pools of frames in system or CUDA memory. They grow to what the pipeline holds at once. */
#pragma once

#include "common/device.h"
#include "common/format.h"

/* With GStreamer's default strides; pinned unless `context` is NULL. */
GstBufferPool *gst_cvis_pool_new_system(const GstCvisFormat *format, GstCudaContext *context);

GstBufferPool *gst_cvis_pool_new_cuda(const GstCvisFormat *format, GstCudaStream *stream);

CvisStatus gst_cvis_pool_acquire(GstBufferPool *pool, GstBuffer **buffer);

/* Deactivates and drops the pool, if there is one. */
void gst_cvis_pool_clear(GstBufferPool **pool);

/* Answers upstream's allocation query: any strides will do, and pinned memory is best. */
bool gst_cvis_propose_allocation(GstCvisDevice *device, GstQuery *query);

/* Empties downstream's answer of its pools: ours are the ones that the GPU can fill. */
void gst_cvis_decline_pools(GstQuery *query);
