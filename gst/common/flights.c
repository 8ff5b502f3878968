#include "common/flights.h"

enum {
    MAX_FLIGHTS = 3, /* one each on its way up, in the kernels and on its way down */
    SWEEP_MICROSECONDS = 1000,
};

typedef struct {
    cudaEvent_t finished;
    GPtrArray *buffers;
} Flight;

struct GstCvisFlights {
    GstCudaContext *context;
    GThread *sweeper;
    Flight ring[MAX_FLIGHTS];
    Flight *open;

    GMutex lock; /* for the rest */
    GCond wake;
    guint64 launched, landed;
    cudaError_t failure;
    bool sweeper_idle, stopping;
};

/* Releases the frames that have finished, and waits until no more than `most` are left. */
static void land(GstCvisFlights *flights, guint64 most)
{
    for (; flights->landed < flights->launched; flights->landed++) {
        const Flight *oldest = &flights->ring[flights->landed % MAX_FLIGHTS];
        const cudaError_t result = flights->launched - flights->landed > most
                                       ? cudaEventSynchronize(oldest->finished)
                                       : cudaEventQuery(oldest->finished);
        if (result == cudaErrorNotReady)
            return;
        if (flights->failure == cudaSuccess)
            flights->failure = result;
        g_ptr_array_set_size(oldest->buffers, 0);
    }
}

/* Upstream may need a buffer back before it can send the next. Polling costs the streaming thread
 * nothing, whereas a callback or a blocking event for each frame would. */
static gpointer sweep(gpointer data)
{
    GstCvisFlights *flights = data;
    gst_cuda_context_push(flights->context);
    g_mutex_lock(&flights->lock);
    while (!flights->stopping) {
        land(flights, MAX_FLIGHTS);
        flights->sweeper_idle = flights->landed == flights->launched;
        if (flights->sweeper_idle)
            g_cond_wait(&flights->wake, &flights->lock);
        if (!flights->stopping)
            g_cond_wait_until(&flights->wake, &flights->lock,
                              g_get_monotonic_time() + SWEEP_MICROSECONDS);
    }
    g_mutex_unlock(&flights->lock);
    gst_cuda_context_pop(NULL);
    return NULL;
}

CvisStatus gst_cvis_flights_new(GstCudaContext *context, GstCvisFlights **flights)
{
    GstCvisFlights *self = g_new0(GstCvisFlights, 1);
    self->context = context;
    g_mutex_init(&self->lock);
    g_cond_init(&self->wake);
    cudaError_t result = cudaSuccess;
    for (Flight *flight = self->ring; flight < self->ring + MAX_FLIGHTS; flight++) {
        flight->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)gst_mini_object_unref);
        if (result == cudaSuccess)
            result = cudaEventCreateWithFlags(&flight->finished, cudaEventDisableTiming);
    }
    self->sweeper = g_thread_new("cudavision", sweep, self);
    if (result != cudaSuccess)
        g_clear_pointer(&self, gst_cvis_flights_free);
    *flights = self;
    return cvis_cuda_status(result, "create an event");
}

void gst_cvis_flights_free(GstCvisFlights *flights)
{
    g_mutex_lock(&flights->lock);
    land(flights, 0);
    flights->stopping = true;
    g_cond_signal(&flights->wake);
    g_mutex_unlock(&flights->lock);
    g_thread_join(flights->sweeper);

    for (Flight *flight = flights->ring; flight < flights->ring + MAX_FLIGHTS; flight++) {
        g_ptr_array_unref(flight->buffers);
        if (flight->finished)
            cudaEventDestroy(flight->finished);
    }
    g_cond_clear(&flights->wake);
    g_mutex_clear(&flights->lock);
    g_free(flights);
}

static CvisStatus wait_until_at_most(GstCvisFlights *flights, guint64 most)
{
    g_mutex_lock(&flights->lock);
    land(flights, most);
    const cudaError_t failure = flights->failure;
    flights->failure = cudaSuccess;
    flights->open = &flights->ring[flights->launched % MAX_FLIGHTS];
    g_mutex_unlock(&flights->lock);
    return cvis_cuda_status(failure, "finish a frame");
}

CvisStatus gst_cvis_flights_begin(GstCvisFlights *flights)
{
    return wait_until_at_most(flights, MAX_FLIGHTS - 1);
}

CvisStatus gst_cvis_flights_drain(GstCvisFlights *flights)
{
    return wait_until_at_most(flights, 0);
}

void gst_cvis_flights_keep(GstCvisFlights *flights, GstBuffer *buffer)
{
    g_ptr_array_add(flights->open->buffers, buffer);
}

CvisStatus gst_cvis_flights_launch(GstCvisFlights *flights, cudaStream_t stream)
{
    const cudaError_t result = cudaEventRecord(flights->open->finished, stream);
    if (result != cudaSuccess)
        cudaStreamSynchronize(stream);
    g_mutex_lock(&flights->lock);
    flights->launched++;
    if (flights->sweeper_idle)
        g_cond_signal(&flights->wake);
    flights->sweeper_idle = false;
    g_mutex_unlock(&flights->lock);
    return cvis_cuda_status(result, "record an event");
}
