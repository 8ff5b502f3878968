#include "common/pool.h"

#include "common/cudamemory.h"
#include "common/pinned.h"
#include "core/memory.h"

typedef struct {
    GstBufferPool parent;
    GstCvisFormat format;
    GstCvisLayout layout;
    GstCudaContext *context; /* for pinned memory */
    GstCudaStream *stream;   /* for CUDA memory */
    bool for_upstream;
} GstCvisPool;
typedef GstBufferPoolClass GstCvisPoolClass;
G_DEFINE_TYPE(GstCvisPool, gst_cvis_pool, GST_TYPE_BUFFER_POOL)

static const char **get_options(GstBufferPool *pool)
{
    static const char *options[] = {GST_BUFFER_POOL_OPTION_VIDEO_META, NULL};
    return options;
}

static gboolean set_config(GstBufferPool *pool, GstStructure *config)
{
    GstCvisPool *self = (GstCvisPool *)pool;
    GstCaps *caps = NULL;
    guint size = 0;
    guint fewest = 0;
    guint most = 0;
    if (!gst_buffer_pool_config_get_params(config, &caps, &size, &fewest, &most) ||
        (caps && gst_cvis_format_from_caps(caps, "the frame", &self->format) != CVIS_OK))
        return FALSE;
    self->layout = self->stream ? gst_cvis_cuda_layout(&self->format) : self->format.layout;
    self->layout.size = MAX(self->layout.size, size);
    gst_buffer_pool_config_set_params(config, caps, MIN(self->layout.size, G_MAXUINT), fewest,
                                      most);
    return GST_BUFFER_POOL_CLASS(gst_cvis_pool_parent_class)->set_config(pool, config);
}

static void free_host(gpointer data)
{
    cvis_free(CVIS_MEMORY_HOST, data);
}

static CvisStatus alloc_memory(const GstCvisPool *self, GstMemory **memory)
{
    const gsize size = self->layout.size;
    if (self->stream)
        return gst_cvis_cuda_memory_new(&self->format, self->stream, memory);
    const CvisStatus pinning =
        self->context ? gst_cvis_pinned_new(self->context, size, memory) : CVIS_OK;
    /* Upstream could not name the cause, and ordinary memory is only slower to upload. */
    if (pinning != CVIS_OK && !self->for_upstream)
        return pinning;
    if (!*memory) {
        void *data = NULL;
        CVIS_TRY(cvis_alloc(CVIS_MEMORY_HOST, size, "a frame", &data));
        *memory = gst_memory_new_wrapped(0, data, size, 0, size, data, free_host);
    }
    /* Nothing writes the padding of rows, and it ends up in files. */
    GstMapInfo map;
    if (gst_memory_map(*memory, &map, GST_MAP_WRITE)) {
        memset(map.data, 0, map.size);
        gst_memory_unmap(*memory, &map);
    }
    return CVIS_OK;
}

static GstFlowReturn alloc_buffer(GstBufferPool *pool, GstBuffer **buffer,
                                  GstBufferPoolAcquireParams *params)
{
    GstCvisPool *self = (GstCvisPool *)pool;
    GstMemory *memory = NULL;
    if (alloc_memory(self, &memory) != CVIS_OK) {
        GST_WARNING_OBJECT(pool, "%s", cvis_error_message());
        return GST_FLOW_ERROR;
    }
    *buffer = gst_buffer_new();
    gst_buffer_append_memory(*buffer, memory);
    const GstCvisFormat *format = &self->format;
    if (!format->is_tensor)
        gst_buffer_add_video_meta_full(*buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                       GST_VIDEO_INFO_FORMAT(&format->video), format->width,
                                       format->height, format->planes, self->layout.offset,
                                       self->layout.stride);
    return GST_FLOW_OK;
}

static void finalize(GObject *object)
{
    GstCvisPool *self = (GstCvisPool *)object;
    gst_clear_object(&self->context);
    gst_clear_cuda_stream(&self->stream);
    G_OBJECT_CLASS(gst_cvis_pool_parent_class)->finalize(object);
}

static void gst_cvis_pool_class_init(GstBufferPoolClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    klass->get_options = get_options;
    klass->set_config = set_config;
    klass->alloc_buffer = alloc_buffer;
}

static void gst_cvis_pool_init(GstCvisPool *self)
{
}

static GstBufferPool *pool_new(const GstCvisFormat *format, GstCudaContext *context,
                               GstCudaStream *stream)
{
    GstCvisPool *self = gst_object_ref_sink(g_object_new(gst_cvis_pool_get_type(), NULL));
    self->format = *format;
    self->context = context ? gst_object_ref(context) : NULL;
    self->stream = stream ? gst_cuda_stream_ref(stream) : NULL;
    gst_buffer_pool_set_config(&self->parent, gst_buffer_pool_get_config(&self->parent));
    return &self->parent;
}

GstBufferPool *gst_cvis_pool_new_system(const GstCvisFormat *format, GstCudaContext *context)
{
    return pool_new(format, context, NULL);
}

GstBufferPool *gst_cvis_pool_new_cuda(const GstCvisFormat *format, GstCudaStream *stream)
{
    return pool_new(format, NULL, stream);
}

CvisStatus gst_cvis_pool_acquire(GstBufferPool *pool, GstBuffer **buffer)
{
    if (!gst_buffer_pool_is_active(pool))
        gst_buffer_pool_set_active(pool, TRUE);
    /* Only allocation can fail, and it has set the message. */
    return gst_buffer_pool_acquire_buffer(pool, buffer, NULL) == GST_FLOW_OK ? CVIS_OK
                                                                             : CVIS_ERROR_MEMORY;
}

void gst_cvis_pool_clear(GstBufferPool **pool)
{
    if (*pool)
        gst_buffer_pool_set_active(*pool, FALSE);
    gst_clear_object(pool);
}

bool gst_cvis_propose_allocation(GstCvisDevice *device, GstQuery *query)
{
    GstCaps *caps = NULL;
    gboolean needs_pool = FALSE;
    gst_query_parse_allocation(query, &caps, &needs_pool);
    GstCvisFormat format;
    if (!caps || gst_cvis_format_from_caps(caps, "the input", &format) != CVIS_OK)
        return false;
    if (!format.is_tensor)
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    if (device->context && !format.cuda && needs_pool && format.layout.size <= G_MAXUINT) {
        g_autoptr(GstBufferPool) pool = gst_cvis_pool_new_system(&format, device->context);
        ((GstCvisPool *)pool)->for_upstream = true;
        GstStructure *config = gst_buffer_pool_get_config(pool);
        gst_buffer_pool_config_set_params(config, caps, format.layout.size, 0, 0);
        gst_buffer_pool_set_config(pool, config);
        gst_query_add_allocation_pool(query, pool, format.layout.size, 0, 0);
    }
    return true;
}

void gst_cvis_decline_pools(GstQuery *query)
{
    while (gst_query_get_n_allocation_pools(query) > 0)
        gst_query_remove_nth_allocation_pool(query, 0);
}
