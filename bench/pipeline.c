#include "pipeline.h"

#include <gst/app/app.h>
#include <stdio.h>

#include "bench.h"
#include "support/rig.h"

enum {
    BATCHES = 7,
    /* Inputs take turns, so that large ones do not stay in a cache. */
    MOST_INPUTS = 8,
    INPUT_BYTES = 64 << 20,
};

typedef struct {
    int batch_frames, arrived;
    bool reads;
    gint64 batch_ends[1 + BATCHES];
} Stopwatch;

/* The first frame and the first batch are not timed. */
static GstPadProbeReturn on_output(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Stopwatch *watch = data;
    guint8 byte = 0;
    if (watch->reads)
        gst_buffer_extract(GST_PAD_PROBE_INFO_BUFFER(info), 0, &byte, 1);
    const int frame = watch->arrived++;
    if (frame > 0 && frame % watch->batch_frames == 0)
        watch->batch_ends[frame / watch->batch_frames - 1] = g_get_monotonic_time();
    return GST_PAD_PROBE_OK;
}

static GstBuffer *copy_into_offered_pool(GstElement *source, GstCaps *caps, GstBuffer *buffer)
{
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    g_assert_true(gst_pad_peer_query(GST_BASE_SRC_PAD(source), query));
    g_autoptr(GstBufferPool) pool = NULL;
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    GstBuffer *copy = NULL;
    gst_buffer_pool_set_active(pool, TRUE);
    g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool, &copy, NULL), ==, GST_FLOW_OK);
    gst_buffer_pool_set_active(pool, FALSE);
    GstMapInfo map;
    g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
    gst_buffer_fill(copy, 0, map.data, map.size);
    gst_buffer_unmap(buffer, &map);
    gst_buffer_unref(buffer);
    return copy;
}

static GstBufferList *frames_for(const Rig *rig, GstElement *source, const CvisImage *image,
                                 BenchMemory memory, int count)
{
    g_autoptr(GstCaps) caps = rig_caps(rig, image);
    GstBufferList *list = gst_buffer_list_new_sized(count);
    int inputs = 0;
    for (; inputs < MOST_INPUTS && gst_buffer_list_calculate_size(list) < INPUT_BYTES; inputs++) {
        GstBuffer *buffer = rig_buffer(rig, image);
        if (memory == BENCH_PINNED)
            buffer = copy_into_offered_pool(source, caps, buffer);
        gst_buffer_list_add(list, buffer);
    }
    for (int index = inputs; index < count; index++)
        gst_buffer_list_add(list, gst_buffer_ref(gst_buffer_list_get(list, index - inputs)));
    return list;
}

static Rig *launch(const BenchPipeline *pipeline)
{
    const Place place = pipeline->memory == BENCH_CUDA_MEMORY ? PLACE_CUDA_MEMORY : PLACE_GPU;
    g_autofree char *sink = rig_sink(place, pipeline->output_caps);
    const char *sources = pipeline->inputs[1] ? "appsrc name=in0 max-bytes=0 ! timed.sink_left "
                                                "appsrc name=in1 max-bytes=0 ! timed.sink_right"
                                              : "appsrc name=in0 max-bytes=0 ! timed.";
    const int name_length = (int)strcspn(pipeline->element, " ");
    return rig_launch(place, "%.*s name=timed%s ! %s%s max-buffers=1 drop=true %s", name_length,
                      pipeline->element, pipeline->element + name_length,
                      pipeline->queued ? "queue max-size-buffers=2 max-size-bytes=0 ! " : "", sink,
                      sources);
}

double bench_pipeline_microseconds(const BenchPipeline *pipeline, int frames)
{
    gst_init(NULL, NULL);
    g_autoptr(Rig) rig = launch(pipeline);
    Stopwatch watch = {.batch_frames = frames, .reads = pipeline->memory != BENCH_CUDA_MEMORY};
    gst_pad_add_probe(GST_BASE_SINK_PAD(rig_get(rig, "out")), GST_PAD_PROBE_TYPE_BUFFER, on_output,
                      &watch, NULL);

    const char *const names[] = {"in0", "in1"};
    const int inputs = pipeline->inputs[1] ? 2 : 1;
    for (int index = 0; index < inputs; index++) {
        const CvisImage *image = pipeline->inputs[index];
        rig_push_buffer(rig, names[index], rig_caps(rig, image), rig_buffer(rig, image));
    }
    gst_sample_unref(rig_pull(rig));

    GstBufferList *lists[2];
    for (int index = 0; index < inputs; index++)
        lists[index] = frames_for(rig, rig_get(rig, names[index]), pipeline->inputs[index],
                                  pipeline->memory, (1 + BATCHES) * frames);
    for (int index = 0; index < inputs; index++) {
        GstAppSrc *source = GST_APP_SRC(rig_get(rig, names[index]));
        gst_app_src_push_buffer_list(source, lists[index]);
        gst_app_src_end_of_stream(source);
    }
    gst_message_unref(rig_wait(rig, GST_MESSAGE_EOS));
    g_assert_cmpint(watch.arrived, ==, 1 + (1 + BATCHES) * frames);

    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = (double)(watch.batch_ends[batch + 1] - watch.batch_ends[batch]) / frames;
    return bench_median(times, BATCHES);
}

static void print_cells(BenchPipeline pipeline, BenchMemory first, bool overlaps)
{
    for (pipeline.memory = first; pipeline.memory <= BENCH_PAGEABLE; pipeline.memory++) {
        const bool transfers = pipeline.memory != BENCH_CUDA_MEMORY;
        pipeline.queued = overlaps && transfers;
        printf(" %.0f |",
               bench_pipeline_microseconds(&pipeline, transfers || pipeline.inputs[1] ? 12 : 100));
    }
}

void bench_print_throughputs(BenchPipeline pipeline)
{
    print_cells(pipeline, BENCH_CUDA_MEMORY, true);
}

void bench_print_latencies(BenchPipeline pipeline)
{
    print_cells(pipeline, BENCH_PINNED, false);
}
