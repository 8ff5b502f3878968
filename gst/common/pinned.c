#include "common/pinned.h"

/* A share of another memory has only `data`; the rest is its parent's. */
typedef struct {
    GstMemory memory;
    void *data;
    GstCudaContext *context;
    cudaEvent_t filled;
    int filling; /* atomic */
} Pinned;

typedef GstAllocator GstCvisPinnedAllocator;
typedef GstAllocatorClass GstCvisPinnedAllocatorClass;
G_DEFINE_TYPE(GstCvisPinnedAllocator, gst_cvis_pinned_allocator, GST_TYPE_ALLOCATOR)

static Pinned *owner_of(GstMemory *memory)
{
    return (Pinned *)(memory->parent ? memory->parent : memory);
}

static bool wait_until_filled(Pinned *pinned)
{
    if (!g_atomic_int_get(&pinned->filling))
        return true;
    gst_cuda_context_push(pinned->context);
    const bool filled = cudaEventSynchronize(pinned->filled) == cudaSuccess;
    gst_cuda_context_pop(NULL);
    g_atomic_int_set(&pinned->filling, !filled);
    return filled;
}

static gpointer map(GstMemory *memory, gsize size, GstMapFlags flags)
{
    return wait_until_filled(owner_of(memory)) ? gst_cvis_pinned_data(memory) : NULL;
}

static void unmap(GstMemory *memory)
{
}

static GstMemory *share(GstMemory *memory, gssize offset, gssize size)
{
    Pinned *owner = owner_of(memory);
    Pinned *part = g_new0(Pinned, 1);
    gst_memory_init(&part->memory, GST_MINI_OBJECT_FLAGS(owner) | GST_MEMORY_FLAG_READONLY,
                    memory->allocator, &owner->memory, memory->maxsize, memory->align,
                    memory->offset + offset, size < 0 ? memory->size - offset : (gsize)size);
    part->data = owner->data;
    return &part->memory;
}

static void free_memory(GstAllocator *allocator, GstMemory *memory)
{
    Pinned *pinned = (Pinned *)memory;
    if (pinned->context) {
        wait_until_filled(pinned);
        gst_cuda_context_push(pinned->context);
        g_clear_pointer(&pinned->filled, cudaEventDestroy);
        g_clear_pointer(&pinned->data, cudaFreeHost);
        gst_cuda_context_pop(NULL);
        gst_object_unref(pinned->context);
    }
    g_free(pinned);
}

/* Whoever allocates "more of the same" gets ordinary memory. */
static GstMemory *alloc_memory(GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
    return gst_allocator_alloc(NULL, size, params);
}

static void gst_cvis_pinned_allocator_class_init(GstAllocatorClass *klass)
{
    klass->alloc = alloc_memory;
    klass->free = free_memory;
}

static void gst_cvis_pinned_allocator_init(GstAllocator *allocator)
{
    allocator->mem_type = GST_ALLOCATOR_SYSMEM;
    allocator->mem_map = map;
    allocator->mem_unmap = unmap;
    allocator->mem_share = share;
}

CvisStatus gst_cvis_pinned_new(GstCudaContext *context, gsize size, GstMemory **memory)
{
    g_autoptr(GstAllocator) allocator =
        gst_object_ref_sink(g_object_new(gst_cvis_pinned_allocator_get_type(), NULL));
    Pinned *pinned = g_new0(Pinned, 1);
    gst_memory_init(&pinned->memory, 0, allocator, NULL, size, 255, 0, size);
    pinned->context = gst_object_ref(context);

    gst_cuda_context_push(context);
    cudaError_t result = cudaHostAlloc(&pinned->data, size, cudaHostAllocPortable);
    if (result == cudaSuccess)
        result = cudaEventCreateWithFlags(&pinned->filled, cudaEventDisableTiming);
    const CvisStatus status = cvis_cuda_status(result, "allocate pinned system memory");
    gst_cuda_context_pop(NULL);

    *memory = &pinned->memory;
    if (status != CVIS_OK)
        g_clear_pointer(memory, gst_memory_unref);
    return status;
}

bool gst_cvis_is_pinned(const GstMemory *memory)
{
    return memory->allocator && memory->allocator->mem_map == map;
}

void *gst_cvis_pinned_data(GstMemory *memory)
{
    return ((Pinned *)memory)->data;
}

CvisStatus gst_cvis_pinned_fence(GstMemory *memory, cudaStream_t stream)
{
    Pinned *pinned = owner_of(memory);
    g_atomic_int_set(&pinned->filling, TRUE);
    return cvis_cuda_status(cudaEventRecord(pinned->filled, stream), "record an event");
}
