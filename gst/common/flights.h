/* The frames that the GPU has not finished. Each keeps the buffers that its work reads, and only a
 * few may be under way, so that overload reaches QoS and does not drain a camera's pool. */
#pragma once

#include <gst/cuda/gstcuda.h>

#include "common/report.h"

typedef struct GstCvisFlights GstCvisFlights;

/* All of these are for the streaming thread, with `context` current. */
CvisStatus gst_cvis_flights_new(GstCudaContext *context, GstCvisFlights **flights);
void gst_cvis_flights_free(GstCvisFlights *flights);

/* Opens a frame, after waiting for the oldest if too many are under way. */
CvisStatus gst_cvis_flights_begin(GstCvisFlights *flights);

/* The open frame takes over this reference. */
void gst_cvis_flights_keep(GstCvisFlights *flights, GstBuffer *buffer);

/* The open frame is finished when `stream` has come this far. */
CvisStatus gst_cvis_flights_launch(GstCvisFlights *flights, cudaStream_t stream);

/* Waits for every frame, and reports the first that failed. */
CvisStatus gst_cvis_flights_drain(GstCvisFlights *flights);
