#include "common/cudamemory.h"

#include "common/report.h"
#include "core/memory.h"

/* Upstream reads each plane as a texture, which must start at a multiple of this. */
#define TEXTURE_ALIGNMENT 512

typedef GstCudaAllocator GstCvisCudaAllocator;
typedef GstCudaAllocatorClass GstCvisCudaAllocatorClass;
G_DEFINE_TYPE(GstCvisCudaAllocator, gst_cvis_cuda_allocator, GST_TYPE_CUDA_ALLOCATOR)

static void free_pixels(gpointer pixels)
{
    cvis_free(CVIS_MEMORY_CUDA, pixels);
}

static CvisStatus allocate(const GstVideoInfo *info, GstCudaStream *stream, GstMemory **memory)
{
    void *pixels = NULL;
    gst_cuda_context_push(stream->context);
    const CvisStatus status = cvis_alloc(CVIS_MEMORY_CUDA, info->size, "a frame", &pixels);
    gst_cuda_context_pop(NULL);
    CVIS_TRY(status);

    /* When the CPU maps it, upstream transfers rows as long as the first plane's. With an odd width
     * that would cut off the last chroma sample. */
    GstVideoInfo whole_rows = *info;
    if (GST_VIDEO_INFO_IS_YUV(info))
        whole_rows.width = GST_ROUND_UP_2(info->width);
    g_autoptr(GstAllocator) allocator =
        gst_object_ref_sink(g_object_new(gst_cvis_cuda_allocator_get_type(), NULL));
    *memory =
        gst_cuda_allocator_alloc_wrapped(GST_CUDA_ALLOCATOR(allocator), stream->context, stream,
                                         &whole_rows, (CUdeviceptr)pixels, pixels, free_pixels);
    GST_CUDA_MEMORY_CAST(*memory)->info = *info;
    return CVIS_OK;
}

static bool copy_on_gpu(GstMemory *source, GstMemory *target, GstCudaStream *stream)
{
    GstMapInfo from;
    GstMapInfo to;
    if (!gst_memory_map(source, &from, GST_MAP_READ | GST_MAP_CUDA))
        return false;
    bool copied = gst_memory_map(target, &to, GST_MAP_WRITE | GST_MAP_CUDA);
    if (copied) {
        cudaStream_t handle = gst_cuda_stream_get_handle(stream);
        gst_cuda_context_push(stream->context);
        copied = cudaMemcpyAsync(to.data, from.data, to.size, cudaMemcpyDefault, handle) ==
                     cudaSuccess &&
                 cudaStreamSynchronize(handle) == cudaSuccess;
        gst_cuda_context_pop(NULL);
        gst_memory_unmap(target, &to);
    }
    gst_memory_unmap(source, &from);
    return copied;
}

static GstMemory *copy_part_to_host(GstMemory *memory, gsize offset, gsize size)
{
    GstMapInfo map;
    if (!gst_memory_map(memory, &map, GST_MAP_READ))
        return NULL;
    void *bytes = g_memdup2(map.data + offset, size);
    gst_memory_unmap(memory, &map);
    return gst_memory_new_wrapped(0, bytes, size, 0, size, bytes, g_free);
}

static GstMemory *copy_memory(GstMemory *memory, gssize offset, gssize size)
{
    const gsize bytes = size < 0 ? memory->size - offset : (gsize)size;
    if (bytes != memory->maxsize)
        return copy_part_to_host(memory, offset, bytes);
    GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST(memory);
    GstCudaStream *stream = gst_cuda_memory_get_stream(cuda);
    GstMemory *copy = NULL;
    if (allocate(&cuda->info, stream, &copy) == CVIS_OK && !copy_on_gpu(memory, copy, stream))
        g_clear_pointer(&copy, gst_memory_unref);
    return copy;
}

static void gst_cvis_cuda_allocator_class_init(GstCudaAllocatorClass *klass)
{
}

static void gst_cvis_cuda_allocator_init(GstCudaAllocator *allocator)
{
    GST_ALLOCATOR(allocator)->mem_copy = copy_memory;
}

GstCvisLayout gst_cvis_cuda_layout(const GstCvisFormat *format)
{
    if (format->is_tensor)
        return format->layout;
    const size_t pitch = cvis_round_up(format->row_bytes[0], TEXTURE_ALIGNMENT);
    GstCvisLayout layout = {0};
    for (int plane = 0; plane < format->planes; plane++) {
        layout.offset[plane] = layout.size;
        layout.stride[plane] = (int)pitch;
        layout.size += pitch * format->rows[plane];
    }
    return layout;
}

CvisStatus gst_cvis_cuda_memory_new(const GstCvisFormat *format, GstCudaStream *stream,
                                    GstMemory **memory)
{
    GstVideoInfo info = format->video;
    if (format->is_tensor) {
        /* Rows of bytes. The size is set afterwards, as it may be past what GStreamer accepts. */
        gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 1, 1);
        info.width = (int)format->row_bytes[0];
        info.height = format->rows[0];
    }
    const GstCvisLayout layout = gst_cvis_cuda_layout(format);
    memcpy(info.offset, layout.offset, sizeof info.offset);
    memcpy(info.stride, layout.stride, sizeof info.stride);
    info.size = layout.size;
    return allocate(&info, stream, memory);
}

GstCudaMemory *gst_cvis_cuda_memory_of(GstBuffer *buffer)
{
    GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
    return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}
