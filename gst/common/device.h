/* Where an element runs: its `device` and `cuda-device-id` properties, its CUDA context, and its
 * streams. An element embeds one, and forwards its contexts and context queries to it. */
#pragma once

#include <cudavision/image.h>

#include "common/flights.h"

enum {
    GST_CVIS_PROP_DEVICE = 1,
    GST_CVIS_PROP_CUDA_DEVICE_ID,
    GST_CVIS_PROP_AFTER_DEVICE,
};

typedef enum {
    GST_CVIS_DEVICE_AUTO,
    GST_CVIS_DEVICE_CUDA,
    GST_CVIS_DEVICE_CPU,
} GstCvisDeviceChoice;

/* Transfers have streams of their own, to overlap the kernels of the frames before and after. */
typedef enum {
    GST_CVIS_STREAM_UPLOAD,
    GST_CVIS_STREAM_KERNELS,
    GST_CVIS_STREAM_DOWNLOAD,
    GST_CVIS_STREAM_COUNT,
} GstCvisStreamRole;

typedef struct {
    GstElement *element;

    /* Under the element's object lock. */
    GstCvisDeviceChoice choice;
    int device_id;
    GstCudaContext *shared;     /* what the pipeline gave, and is given */
    bool fell_back;             /* `auto` found no GPU */
    GstCvisDeviceChoice in_use; /* `choice` when it was opened, whatever is set later */
    bool is_open;

    /* The streaming thread's. All NULL on the CPU. */
    GstCudaContext *context;
    GstCudaStream *streams[GST_CVIS_STREAM_COUNT];
    cudaEvent_t ordering;
    GstCvisFlights *flights;

    bool failed; /* an error is on the bus, and no frame has succeeded since */
} GstCvisDevice;

void gst_cvis_device_install_properties(GObjectClass *klass);
void gst_cvis_device_init(GstCvisDevice *device, gpointer element);
void gst_cvis_device_set_property(GstCvisDevice *device, guint id, const GValue *value);
void gst_cvis_device_get_property(GstCvisDevice *device, guint id, GValue *value);

/* Any thread may call these three. */
void gst_cvis_device_set_context(GstCvisDevice *device, GstContext *context);
bool gst_cvis_device_answer_query(GstCvisDevice *device, GstQuery *query);
bool gst_cvis_device_is_cpu(GstCvisDevice *device);

CvisStatus gst_cvis_device_open(GstCvisDevice *device);
/* Also for finalising. */
void gst_cvis_device_close(GstCvisDevice *device);

/* The context of `buffer` if the element should move there to read it in place, and else NULL. */
GstCudaContext *gst_cvis_device_better_context(GstCvisDevice *device, GstBuffer *buffer);
/* First release all that was made in the old context. */
CvisStatus gst_cvis_device_move(GstCvisDevice *device, GstCudaContext *context);

/* Every CUDA call stands between these two. On the CPU they do nothing. */
void gst_cvis_device_push(GstCvisDevice *device);
void gst_cvis_device_pop(GstCvisDevice *device);

CvisMemory gst_cvis_device_memory(const GstCvisDevice *device);
CvisStream gst_cvis_device_stream(const GstCvisDevice *device, GstCvisStreamRole role);

/* Later work on `follower` waits, on the GPU, for what is now queued on `leader`. */
CvisStatus gst_cvis_device_order(GstCvisDevice *device, CvisStream leader, CvisStream follower);

/* Waits for the frames under way. */
CvisStatus gst_cvis_device_drain(GstCvisDevice *device);

/* Returns whether `status` is CVIS_OK. If not, posts the failure, unless one is posted already. */
bool gst_cvis_device_check(GstCvisDevice *device, CvisStatus status);
