#include "common/job.h"

#include "common/hostcopy.h"
#include "common/pinned.h"
#include "common/pool.h"
#include "core/image.h"

void gst_cvis_port_clear(GstCvisPort *port)
{
    gst_cvis_pool_clear(&port->system_pool);
    gst_cvis_pool_clear(&port->cuda_pool);
}

CvisStatus gst_cvis_port_set_caps(GstCvisPort *port, const GstCaps *caps, const char *name)
{
    GstCvisFormat format;
    CVIS_TRY(gst_cvis_format_from_caps(caps, name, &format));
    if (!gst_cvis_format_same_pixels(&format, &port->format) || format.cuda != port->format.cuda)
        gst_cvis_port_clear(port);
    port->format = format;
    return CVIS_OK;
}

static CvisStatus acquire_system(const GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer)
{
    if (!port->system_pool)
        port->system_pool = gst_cvis_pool_new_system(&port->format, job->device->context);
    return gst_cvis_pool_acquire(port->system_pool, buffer);
}

static CvisStatus acquire_cuda(const GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer)
{
    if (!port->cuda_pool)
        port->cuda_pool =
            gst_cvis_pool_new_cuda(&port->format, job->device->streams[GST_CVIS_STREAM_KERNELS]);
    return gst_cvis_pool_acquire(port->cuda_pool, buffer);
}

static GstCvisLayout layout_of(const GstCvisFormat *format, GstBuffer *buffer)
{
    GstCvisLayout layout = format->layout;
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const GstCudaMemory *cuda = gst_cvis_cuda_memory_of(buffer);
    if (!format->is_tensor && (meta || cuda)) {
        memcpy(layout.offset, meta ? meta->offset : cuda->info.offset, sizeof layout.offset);
        memcpy(layout.stride, meta ? meta->stride : cuda->info.stride, sizeof layout.stride);
    }
    return layout;
}

bool gst_cvis_has_default_layout(const GstCvisFormat *format, GstBuffer *buffer)
{
    const GstCvisLayout layout = layout_of(format, buffer);
    for (int plane = 0; plane < format->planes; plane++)
        if (layout.offset[plane] != format->layout.offset[plane] ||
            layout.stride[plane] != format->layout.stride[plane])
            return false;
    return true;
}

static CvisImage image_without_planes(const GstCvisFormat *format, CvisMemory memory)
{
    return (CvisImage){.format = format->format,
                       .memory = memory,
                       .width = format->width,
                       .height = format->height,
                       .colorimetry = format->colorimetry};
}

/* Plane by plane, as mapping a whole buffer of several memories would copy it. */
static CvisStatus map(GstCvisJob *job, const GstCvisFormat *format, GstBuffer *buffer,
                      GstMapFlags flags, CvisImage *image)
{
    const GstCvisLayout layout = layout_of(format, buffer);
    const gsize size = gst_buffer_get_size(buffer);
    *image =
        image_without_planes(format, flags & GST_MAP_CUDA ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST);
    for (int plane = 0; plane < format->planes; plane++) {
        const int stride = layout.stride[plane];
        if (stride < (gssize)format->row_bytes[plane])
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "a buffer has a stride of %d bytes in plane %d, but a row takes %zu",
                             stride, plane, format->row_bytes[plane]);
        const gsize bytes = (gsize)stride * (format->rows[plane] - 1) + format->row_bytes[plane];
        guint first = 0;
        guint count = 0;
        gsize skip = 0;
        if (layout.offset[plane] > size || bytes > size - layout.offset[plane] ||
            !gst_buffer_find_memory(buffer, layout.offset[plane], bytes, &first, &count, &skip))
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "a buffer of %zu bytes is too short for the %dx%d frame of its caps",
                             size, format->width, format->height);
        GstMapInfo *info = &job->maps[job->mapped].info;
        if (!gst_buffer_map_range(buffer, first, (int)count, info, flags))
            return cvis_fail(CVIS_ERROR_MEMORY, "a buffer could not be mapped");
        job->maps[job->mapped++].buffer = buffer;
        image->planes[plane] = (CvisPlane){info->data + skip, stride};
    }
    return CVIS_OK;
}

static CvisStatus queue_rows(CvisPlane from, CvisPlane to, size_t row_bytes, int rows,
                             CvisStream stream)
{
    return cvis_cuda_status(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, row_bytes,
                                              rows, cudaMemcpyDefault, stream),
                            "copy a frame");
}

static CvisStatus queue_copy(const GstCvisFormat *format, const CvisImage *source,
                             const CvisImage *target, CvisStream stream)
{
    for (int plane = 0; plane < format->planes; plane++)
        CVIS_TRY(queue_rows(source->planes[plane], target->planes[plane], format->row_bytes[plane],
                            format->rows[plane], stream));
    return CVIS_OK;
}

CvisStatus gst_cvis_job_copy(const GstCvisJob *job, const GstCvisFormat *format,
                             const CvisImage *source, const CvisImage *target)
{
    if (job->device->context)
        return queue_copy(format, source, target, job->stream);
    for (int plane = 0; plane < format->planes; plane++)
        CVIS_TRY(gst_cvis_copy_on_host(source->planes[plane], target->planes[plane],
                                       format->row_bytes[plane], format->rows[plane], NULL, NULL));
    return CVIS_OK;
}

static CvisPlane from_row(CvisPlane plane, int y)
{
    return (CvisPlane){cvis_row(plane, y), plane.pitch};
}

typedef struct {
    CvisPlane from, to;
    size_t row_bytes;
    CvisStream stream;
} Upload;

static CvisStatus upload_band(void *data, int top, int rows)
{
    const Upload *upload = data;
    return queue_rows(from_row(upload->from, top), from_row(upload->to, top), upload->row_bytes,
                      rows, upload->stream);
}

/* Through pinned memory, in bands, so that the bus carries one while the CPU copies the next. */
static CvisStatus upload_pageable(GstCvisJob *job, GstCvisPort *port, const CvisImage *source,
                                  const CvisImage *target, CvisStream stream)
{
    const GstCvisFormat *format = &port->format;
    GstBuffer *buffer = NULL;
    CvisImage pinned;
    CVIS_TRY(acquire_system(job, port, &buffer));
    gst_cvis_flights_keep(job->device->flights, buffer);
    CVIS_TRY(map(job, format, buffer, GST_MAP_WRITE, &pinned));
    for (int plane = 0; plane < format->planes; plane++) {
        Upload upload = {pinned.planes[plane], target->planes[plane], format->row_bytes[plane],
                         stream};
        CVIS_TRY(gst_cvis_copy_on_host(source->planes[plane], upload.from, upload.row_bytes,
                                       format->rows[plane], upload_band, &upload));
    }
    return CVIS_OK;
}

/* An image on the GPU that lasts as long as the frame is under way. */
static CvisStatus stage(GstCvisJob *job, GstCvisPort *port, CvisImage *image)
{
    GstBuffer *buffer = NULL;
    CVIS_TRY(acquire_cuda(job, port, &buffer));
    gst_cvis_flights_keep(job->device->flights, buffer);
    return map(job, &port->format, buffer, GST_MAP_WRITE | GST_MAP_CUDA, image);
}

/* From system memory, or from another CUDA context. */
static CvisStatus upload(GstCvisJob *job, GstCvisPort *port, GstBuffer *buffer, CvisImage *image)
{
    CvisStream stream = gst_cvis_device_stream(job->device, GST_CVIS_STREAM_UPLOAD);
    GstCudaMemory *foreign = gst_cvis_cuda_memory_of(buffer);
    CvisImage source;
    CVIS_TRY(map(job, &port->format, buffer, GST_MAP_READ | (foreign ? GST_MAP_CUDA : 0), &source));
    CVIS_TRY(stage(job, port, image));
    if (foreign)
        gst_cuda_memory_sync(foreign);
    const bool pinned =
        gst_buffer_n_memory(buffer) == 1 && gst_cvis_is_pinned(gst_buffer_peek_memory(buffer, 0));
    if (foreign || pinned) {
        job->inputs[job->read++] = buffer;
        CVIS_TRY(queue_copy(&port->format, &source, image, stream));
    } else {
        CVIS_TRY(upload_pageable(job, port, &source, image, stream));
    }
    return gst_cvis_device_order(job->device, stream, job->stream);
}

static bool is_pending(const GstCudaMemory *memory)
{
    return GST_MEMORY_FLAG_IS_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
}

/* Mapping comes first, since it may start a transfer on the memory's stream. */
static CvisStatus map_after_producer(GstCvisJob *job, const GstCvisFormat *format,
                                     GstBuffer *buffer, GstMapFlags flags, CvisImage *image)
{
    GstCudaMemory *memory = gst_cvis_cuda_memory_of(buffer);
    /* Another reader's gst_cuda_memory_sync() clears the flag before it has waited. Mapping waits
     * for one that has begun, but not for one that begins just after it. */
    const bool was_pending = is_pending(memory);
    CVIS_TRY(map(job, format, buffer, flags | GST_MAP_CUDA, image));
    GstCudaStream *producer = gst_cuda_memory_get_stream(memory);
    if (!producer || !(was_pending || is_pending(memory)))
        return CVIS_OK;
    return gst_cvis_device_order(job->device, gst_cuda_stream_get_handle(producer), job->stream);
}

CvisStatus gst_cvis_job_begin(GstCvisJob *job, GstCvisDevice *device)
{
    job->device = device;
    job->stream = gst_cvis_device_stream(device, GST_CVIS_STREAM_KERNELS);
    job->mapped = job->downloading = job->read = 0;
    job->edited_on = NULL;
    job->written_directly = NULL;
    gst_cvis_device_push(device);
    if (device->context && !device->flights)
        return cvis_fail(CVIS_ERROR_CUDA, "the CUDA context is not usable");
    return device->context ? gst_cvis_flights_begin(device->flights) : CVIS_OK;
}

CvisStatus gst_cvis_job_read(GstCvisJob *job, GstCvisPort *port, GstBuffer *buffer,
                             CvisImage *image)
{
    if (!job->device->context)
        return map(job, &port->format, buffer, GST_MAP_READ, image);
    const GstCudaMemory *memory = gst_cvis_cuda_memory_of(buffer);
    if (!memory || memory->context != job->device->context)
        return upload(job, port, buffer, image);
    job->inputs[job->read++] = buffer;
    return map_after_producer(job, &port->format, buffer, GST_MAP_READ, image);
}

CvisStatus gst_cvis_job_write(GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer,
                              CvisImage *image)
{
    if (port->format.cuda && job->device->context) {
        CVIS_TRY(acquire_cuda(job, port, buffer));
        /* What the CPU once wrote to it is of no use, and would be uploaded first. */
        GST_MEMORY_FLAG_UNSET(gst_cvis_cuda_memory_of(*buffer),
                              GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD);
        return map(job, &port->format, *buffer, GST_MAP_WRITE | GST_MAP_CUDA, image);
    }
    CVIS_TRY(acquire_system(job, port, buffer));
    if (!job->device->context)
        return map(job, &port->format, *buffer, GST_MAP_WRITE, image);
    CVIS_TRY(stage(job, port, image));
    job->downloads[job->downloading].format = &port->format;
    job->downloads[job->downloading].image = *image;
    job->downloads[job->downloading++].target = gst_buffer_peek_memory(*buffer, 0);
    return CVIS_OK;
}

/* Mapping would wait for what was last written to it. */
static CvisImage pinned_image(const GstCvisFormat *format, GstMemory *memory)
{
    CvisImage image = image_without_planes(format, CVIS_MEMORY_HOST);
    char *data = gst_cvis_pinned_data(memory);
    for (int plane = 0; plane < format->planes; plane++)
        image.planes[plane] =
            (CvisPlane){data + format->layout.offset[plane], format->layout.stride[plane]};
    return image;
}

CvisStatus gst_cvis_job_write_directly(GstCvisJob *job, GstCvisPort *port, GstBuffer **buffer,
                                       CvisImage *image)
{
    if (!job->device->context)
        return gst_cvis_job_write(job, port, buffer, image);
    /* A download into one of the port's buffers could land after what the kernels now write. */
    if (port->cuda_pool)
        gst_cvis_port_clear(port);
    CVIS_TRY(acquire_system(job, port, buffer));
    job->written_directly = gst_buffer_peek_memory(*buffer, 0);
    *image = pinned_image(&port->format, job->written_directly);
    return CVIS_OK;
}

bool gst_cvis_job_can_edit(const GstCvisDevice *device, GstBuffer *buffer)
{
    if (!gst_buffer_is_writable(buffer) || !gst_buffer_is_all_memory_writable(buffer))
        return false;
    for (guint index = 0; index < gst_buffer_n_memory(buffer); index++)
        if (GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer, index)))
            return false;
    GstCudaMemory *memory = gst_cvis_cuda_memory_of(buffer);
    if (!device->context)
        return !memory;
    /* Memory with no stream has no way to tell its next reader to wait. */
    return memory && memory->context == device->context && gst_cuda_memory_get_stream(memory);
}

CvisStatus gst_cvis_job_edit(GstCvisJob *job, const GstCvisPort *port, GstBuffer *buffer,
                             CvisImage *image)
{
    if (!job->device->context)
        return map(job, &port->format, buffer, GST_MAP_READWRITE, image);
    job->edited_on = gst_cuda_memory_get_stream(gst_cvis_cuda_memory_of(buffer));
    return map_after_producer(job, &port->format, buffer, GST_MAP_READWRITE, image);
}

static CvisStatus download(const GstCvisFormat *format, const CvisImage *image, GstMemory *memory,
                           CvisStream stream)
{
    const CvisImage target = pinned_image(format, memory);
    CVIS_TRY(queue_copy(format, image, &target, stream));
    return gst_cvis_pinned_fence(memory, stream);
}

/* Gives the stream on which the frame ends. */
static CvisStatus queue_hand_over(GstCvisJob *job, CvisStream *last)
{
    if (job->edited_on)
        CVIS_TRY(gst_cvis_device_order(job->device, job->stream,
                                       gst_cuda_stream_get_handle(job->edited_on)));
    if (job->written_directly)
        CVIS_TRY(gst_cvis_pinned_fence(job->written_directly, job->stream));
    if (job->downloading == 0)
        return CVIS_OK;
    *last = gst_cvis_device_stream(job->device, GST_CVIS_STREAM_DOWNLOAD);
    CVIS_TRY(gst_cvis_device_order(job->device, job->stream, *last));
    for (int index = 0; index < job->downloading; index++)
        CVIS_TRY(download(job->downloads[index].format, &job->downloads[index].image,
                          job->downloads[index].target, *last));
    return CVIS_OK;
}

static CvisStatus launch(GstCvisJob *job, CvisStatus status)
{
    GstCvisFlights *flights = job->device->flights;
    for (int index = 0; index < job->read; index++)
        gst_cvis_flights_keep(flights, gst_buffer_ref(job->inputs[index]));
    CvisStream last = job->stream;
    if (status == CVIS_OK)
        status = queue_hand_over(job, &last);
    /* After a failure no one stream is known to be the last. */
    for (int role = 0; status != CVIS_OK && role < GST_CVIS_STREAM_COUNT; role++)
        cudaStreamSynchronize(gst_cvis_device_stream(job->device, role));
    const CvisStatus launched = gst_cvis_flights_launch(flights, last);
    return status != CVIS_OK ? status : launched;
}

CvisStatus gst_cvis_job_end(GstCvisJob *job, CvisStatus status)
{
    while (job->mapped-- > 0)
        gst_buffer_unmap(job->maps[job->mapped].buffer, &job->maps[job->mapped].info);
    if (job->device->flights)
        status = launch(job, status);
    gst_cvis_device_pop(job->device);
    if (status == CVIS_OK)
        job->device->failed = false;
    return status;
}
