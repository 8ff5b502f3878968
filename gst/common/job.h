/* The work on one frame: buffers in any memory become images on the element's device, and back.
 *
 *     GstCvisJob job;
 *     status = gst_cvis_job_begin(&job, device);
 *     ... gst_cvis_job_read(), gst_cvis_job_write(), then kernels on job.stream ...
 *     status = gst_cvis_job_end(&job, status);
 *
 * Nothing here waits for the GPU, except to bound the frames under way. */
#pragma once

#include "common/cudamemory.h"
#include "common/device.h"

/* One stream of frames into or out of an element, with its pools. All zero is a cleared one. */
typedef struct {
    GstCvisFormat format;
    GstBufferPool *system_pool, *cuda_pool;
} GstCvisPort;

/* Drops the pools, as is needed when the format or the context changes. */
void gst_cvis_port_clear(GstCvisPort *port);

/* Takes the format of `caps`, and keeps the pools if they still fit. Messages use `name`. */
CvisStatus gst_cvis_port_set_caps(GstCvisPort *port, const GstCaps *caps, const char *name);

#define GST_CVIS_JOB_MAX_BUFFERS 8

typedef struct {
    GstCvisDevice *device;
    CvisStream stream; /* for the kernels */

    /*< private >*/
    int mapped, downloading, read;
    struct {
        GstBuffer *buffer;
        GstMapInfo info;
    } maps[GST_CVIS_JOB_MAX_BUFFERS * 3 * CVIS_MAX_PLANES];
    struct {
        const GstCvisFormat *format;
        CvisImage image;
        GstMemory *target;
    } downloads[GST_CVIS_JOB_MAX_BUFFERS];
    GstBuffer *inputs[GST_CVIS_JOB_MAX_BUFFERS];
    GstCudaStream *edited_on;
    GstMemory *written_directly;
} GstCvisJob;

/* Makes the device's context current. End the job even if this fails. */
CvisStatus gst_cvis_job_begin(GstCvisJob *job, GstCvisDevice *device);

/* The caller keeps `buffer` until the job ends, and may add metas to it until then. From there on
 * the job keeps it for as long as the GPU reads it. */
CvisStatus gst_cvis_job_read(GstCvisJob *job, GstCvisPort *port, GstBuffer *buffer,
                             CvisImage *image);

/* A new buffer in the memory that the port's format names. Once the job has ended, it may be pushed
 * or mapped, and holds what the kernels wrote to `image`. The caller owns it even on failure, and
 * keeps it until the job ends. */
CvisStatus gst_cvis_job_write(GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer,
                              CvisImage *image);

/* The same for one buffer in system memory, which kernels write across the bus. That saves the copy
 * where the results are few, and no kernel reads them. */
CvisStatus gst_cvis_job_write_directly(GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer,
                                       CvisImage *image);

/* Reads and writes a buffer where it is. */
bool gst_cvis_job_can_edit(const GstCvisDevice *device, GstBuffer *buffer);
CvisStatus gst_cvis_job_edit(GstCvisJob *job, const GstCvisPort *port, GstBuffer *buffer,
                             CvisImage *image);

/* Copies between two of the job's images; unlike cvis_image_copy(), it takes any tensor. */
CvisStatus gst_cvis_job_copy(const GstCvisJob *job, const GstCvisFormat *format,
                             const CvisImage *source, const CvisImage *target);

/* `status` is that of the work so far. Returns it, or else any failure of its own. */
CvisStatus gst_cvis_job_end(GstCvisJob *job, CvisStatus status);

/* Whether a reader that knows no video meta would find the planes of `buffer`. */
bool gst_cvis_has_default_layout(const GstCvisFormat *format, GstBuffer *buffer);
