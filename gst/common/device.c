#include "common/device.h"

#include "common/cudamemory.h"
#include "common/settings.h"

#define OLDEST_COMPUTE_CAPABILITY 75

static GST_CVIS_DEFINE_ENUM(choice_get_type, "GstCvisDevice",
                            {GST_CVIS_DEVICE_AUTO, "The GPU, or the CPU where none is usable",
                             "auto"},
                            {GST_CVIS_DEVICE_CUDA, "The GPU", "cuda"},
                            {GST_CVIS_DEVICE_CPU, "The CPU", "cpu"});

void gst_cvis_device_install_properties(GObjectClass *klass)
{
    const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
    g_object_class_install_property(klass, GST_CVIS_PROP_DEVICE,
                                    g_param_spec_enum("device", "Device", "Where the work is done",
                                                      choice_get_type(), GST_CVIS_DEVICE_AUTO,
                                                      flags));
    g_object_class_install_property(
        klass, GST_CVIS_PROP_CUDA_DEVICE_ID,
        g_param_spec_int("cuda-device-id", "CUDA device ID",
                         "The GPU to use (-1 = the input's or the pipeline's, or else the first)",
                         -1, G_MAXINT, -1, flags));
}

void gst_cvis_device_init(GstCvisDevice *device, gpointer element)
{
    *device = (GstCvisDevice){.element = element, .device_id = -1};
}

void gst_cvis_device_set_property(GstCvisDevice *device, guint id, const GValue *value)
{
    GST_OBJECT_LOCK(device->element);
    if (id == GST_CVIS_PROP_DEVICE)
        device->choice = g_value_get_enum(value);
    else
        device->device_id = g_value_get_int(value);
    GST_OBJECT_UNLOCK(device->element);
}

void gst_cvis_device_get_property(GstCvisDevice *device, guint id, GValue *value)
{
    GST_OBJECT_LOCK(device->element);
    if (id == GST_CVIS_PROP_DEVICE)
        g_value_set_enum(value, device->choice);
    else
        g_value_set_int(value, device->device_id);
    GST_OBJECT_UNLOCK(device->element);
}

static int wanted_id(GstCvisDevice *device)
{
    GST_OBJECT_LOCK(device->element);
    const int id = device->device_id;
    GST_OBJECT_UNLOCK(device->element);
    return id;
}

static void share(GstCvisDevice *device, GstCudaContext *context)
{
    GST_OBJECT_LOCK(device->element);
    gst_object_replace((GstObject **)&device->shared, (GstObject *)context);
    GST_OBJECT_UNLOCK(device->element);
}

static GstCudaContext *get_shared(GstCvisDevice *device)
{
    GST_OBJECT_LOCK(device->element);
    GstCudaContext *context = device->shared ? gst_object_ref(device->shared) : NULL;
    GST_OBJECT_UNLOCK(device->element);
    return context;
}

void gst_cvis_device_set_context(GstCvisDevice *device, GstContext *context)
{
    GstCudaContext *cuda = get_shared(device);
    if (gst_cuda_handle_set_context(device->element, context, wanted_id(device), &cuda))
        share(device, cuda);
    gst_clear_object(&cuda);
}

bool gst_cvis_device_answer_query(GstCvisDevice *device, GstQuery *query)
{
    if (GST_QUERY_TYPE(query) != GST_QUERY_CONTEXT)
        return false;
    GstCudaContext *cuda = get_shared(device);
    const bool answered = gst_cuda_handle_context_query(device->element, query, cuda);
    gst_clear_object(&cuda);
    return answered;
}

bool gst_cvis_device_is_cpu(GstCvisDevice *device)
{
    GST_OBJECT_LOCK(device->element);
    const GstCvisDeviceChoice choice = device->is_open ? device->in_use : device->choice;
    const bool cpu =
        choice == GST_CVIS_DEVICE_CPU || (choice == GST_CVIS_DEVICE_AUTO && device->fell_back);
    GST_OBJECT_UNLOCK(device->element);
    return cpu;
}

void gst_cvis_device_push(GstCvisDevice *device)
{
    if (device->context)
        gst_cuda_context_push(device->context);
}

void gst_cvis_device_pop(GstCvisDevice *device)
{
    if (device->context)
        gst_cuda_context_pop(NULL);
}

static void leave_context(GstCvisDevice *device)
{
    gst_cvis_device_push(device);
    g_clear_pointer(&device->flights, gst_cvis_flights_free);
    g_clear_pointer(&device->ordering, cudaEventDestroy);
    for (int role = 0; role < GST_CVIS_STREAM_COUNT; role++)
        gst_clear_cuda_stream(&device->streams[role]);
    gst_cvis_device_pop(device);
    gst_clear_object(&device->context);
}

static CvisStatus create_streams(GstCvisDevice *device)
{
    for (int role = 0; role < GST_CVIS_STREAM_COUNT; role++) {
        device->streams[role] = gst_cuda_stream_new(device->context);
        if (!device->streams[role])
            return cvis_fail(CVIS_ERROR_CUDA, "CUDA failed to create a stream");
    }
    CVIS_TRY(cvis_cuda_status(cudaEventCreateWithFlags(&device->ordering, cudaEventDisableTiming),
                              "create an event"));
    return gst_cvis_flights_new(device->context, &device->flights);
}

CvisStatus gst_cvis_device_move(GstCvisDevice *device, GstCudaContext *context)
{
    GST_INFO_OBJECT(device->element, "running in %" GST_PTR_FORMAT, context);
    leave_context(device);
    device->context = gst_object_ref(context);
    share(device, context);
    gst_cvis_device_push(device);
    const CvisStatus status = create_streams(device);
    gst_cvis_device_pop(device);
    return status;
}

static CvisStatus count_gpus(int id, int *count)
{
    if (!gst_cuda_load_library())
        return cvis_fail(CVIS_ERROR_CUDA, "there is no usable GPU: no NVIDIA driver is installed");
    int major = 0;
    int minor = 0;
    cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess && id < *count)
        result = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, id);
    if (result == cudaSuccess && id < *count)
        result = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, id);
    if (result != cudaSuccess)
        return cvis_fail(CVIS_ERROR_CUDA, "there is no usable GPU: %s", cudaGetErrorString(result));
    if (id < *count && 10 * major + minor < OLDEST_COMPUTE_CAPABILITY)
        return cvis_fail(CVIS_ERROR_CUDA,
                         "there is no usable GPU: GPU %d is older than compute capability 7.5", id);
    return CVIS_OK;
}

static void fall_back_to_cpu(GstCvisDevice *device)
{
    GST_OBJECT_LOCK(device->element);
    device->fell_back = true;
    GST_OBJECT_UNLOCK(device->element);
    /* gst-launch-1.0 prints only the second text of an info message. */
    g_autofree char *text = g_strdup_printf("Running on the CPU, as %s", cvis_error_message());
    GST_ELEMENT_INFO(device->element, RESOURCE, NOT_FOUND, ("%s", text), ("%s", text));
}

static void set_open(GstCvisDevice *device, bool is_open)
{
    GST_OBJECT_LOCK(device->element);
    device->is_open = is_open;
    device->in_use = device->choice;
    GST_OBJECT_UNLOCK(device->element);
}

static CvisStatus open_as_chosen(GstCvisDevice *device)
{
    if (gst_cvis_device_is_cpu(device))
        return CVIS_OK;
    const int id = wanted_id(device);
    int count = 0;
    const CvisStatus found = count_gpus(MAX(id, 0), &count);
    if (found != CVIS_OK && device->in_use == GST_CVIS_DEVICE_AUTO) {
        fall_back_to_cpu(device);
        return CVIS_OK;
    }
    CVIS_TRY(found);
    if (id >= count)
        return cvis_fail(CVIS_ERROR_CUDA, "there is no GPU %d: cuda-device-id must be below %d", id,
                         count);

    /* The element remembers a context from an earlier run, or from before its id was set. */
    share(device, NULL);
    g_autoptr(GstContext) given = gst_element_get_context(device->element, GST_CUDA_CONTEXT_TYPE);
    gst_cvis_device_set_context(device, given);
    if (!gst_cuda_ensure_element_context(device->element, id, &device->shared))
        return cvis_fail(CVIS_ERROR_CUDA,
                         "CUDA failed to create a context on GPU %d, which may be out of memory",
                         MAX(id, 0));
    return gst_cvis_device_move(device, device->shared);
}

CvisStatus gst_cvis_device_open(GstCvisDevice *device)
{
    device->failed = false;
    set_open(device, true);
    const CvisStatus status = open_as_chosen(device);
    if (status != CVIS_OK)
        gst_cvis_device_close(device);
    return status;
}

void gst_cvis_device_close(GstCvisDevice *device)
{
    leave_context(device);
    share(device, NULL);
    set_open(device, false);
}

GstCudaContext *gst_cvis_device_better_context(GstCvisDevice *device, GstBuffer *buffer)
{
    const GstCudaMemory *memory = gst_cvis_cuda_memory_of(buffer);
    if (!device->context || !memory || memory->context == device->context)
        return NULL;
    GstCudaContext *context = memory->context;
    guint id = 0;
    g_object_get(context, "cuda-device-id", &id, NULL);
    const int wanted = wanted_id(device);
    return wanted < 0 || wanted == (int)id ? context : NULL;
}

CvisMemory gst_cvis_device_memory(const GstCvisDevice *device)
{
    return device->context ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST;
}

CvisStream gst_cvis_device_stream(const GstCvisDevice *device, GstCvisStreamRole role)
{
    return gst_cuda_stream_get_handle(device->streams[role]);
}

CvisStatus gst_cvis_device_order(GstCvisDevice *device, CvisStream leader, CvisStream follower)
{
    if (leader == follower)
        return CVIS_OK;
    CVIS_TRY(cvis_cuda_status(cudaEventRecord(device->ordering, leader), "record an event"));
    return cvis_cuda_status(cudaStreamWaitEvent(follower, device->ordering, 0), "order streams");
}

CvisStatus gst_cvis_device_drain(GstCvisDevice *device)
{
    if (!device->flights)
        return CVIS_OK;
    gst_cvis_device_push(device);
    const CvisStatus status = gst_cvis_flights_drain(device->flights);
    gst_cvis_device_pop(device);
    return status;
}

bool gst_cvis_device_check(GstCvisDevice *device, CvisStatus status)
{
    if (status == CVIS_OK)
        return true;
    if (!device->failed)
        gst_cvis_post_error(device->element, status);
    device->failed = true;
    return false;
}
