#include "faults/subjects.h"

#define PATIENCE G_TIME_SPAN_MINUTE

static const Subject subjects[] = {
    {"stereo", "cudastereo disparities=16 min-disparity=-4 output=confidence",
     "disparities=8 disparities=33 preset=fast preset=quality output=disparity output=preview "
     "confidence=true confidence=false temporal-filter=true fill-holes=true max-skew=1000000 "
     "interval=1000000 diagnose=false diagnose=true",
     true},
    {"stereo-packed",
     "cudastereo layout=side-by-side disparities=16 output=preview fill-holes=true "
     "temporal-filter=true confidence=true",
     "layout=top-bottom layout=side-by-side output=disparity output=confidence preset=fast "
     "min-disparity=-3 min-confidence=40 temporal-filter=false",
     false},
    {"distort", "cudadistort rotate=10 random-shift=3",
     "rotate=0 rotate=45 random-shift=0 scale=0.4 scale=1 interpolation=cubic border=wrap "
     "elastic=2 elastic=0 matrix=<1,0,5,0,1,0> matrix=<> projection=fisheye projection=undistort "
     "input-kind=depth input-kind=auto",
     false},
    {"normalize", "cudanormalize auto-range=true high-percentile=98 smoothing=0.5",
     "auto-range=false auto-range=true mean=frame mean=0.5 std=0.25 std=frame clamp=true "
     "fit=letterbox output-max=100 input-kind=disparity input-kind=auto",
     false},
    {"tilestats", "cudatilestats stats=mean+change post-messages=true",
     "output=map output=overlay output=passthrough tile-width=5 tile-width=8 tile-height=3 "
     "stats=sharpness threshold=20 per-channel=true per-channel=false interval=0",
     false},
    {"tilestats-map", "cudatilestats stats=mean+deviation+change output=map",
     "output=map output=overlay tile-width=4 tile-width=7 stats=mean stats=mean+change", false},
    {"morphology", "cudamorphology operation=gradient size=5",
     "operation=open operation=dilate size=1 size=9 shape=ellipse shape=rectangle iterations=2 "
     "random-size=2 border=reflect",
     false},
    {"blur", "cudablur size=5",
     "method=median method=box method=gaussian size=3 size=5 border=wrap input-kind=depth "
     "input-kind=auto",
     false},
};

typedef struct {
    void (*test)(const Subject *subject, Place place);
    const Subject *subject;
    Place place;
} Case;

static void run_case(gconstpointer data)
{
    const Case *each = data;
    if (each->place == PLACE_CPU || !skip_without_gpu())
        each->test(each->subject, each->place);
}

void add_fault_test(const char *path, void (*test)(const Subject *subject, Place place))
{
    const char *const places[] = {"cpu", "gpu", "cuda-memory"};
    for (const Subject *subject = subjects; subject < subjects + G_N_ELEMENTS(subjects); subject++)
        for (Place place = PLACE_CPU; place <= PLACE_CUDA_MEMORY; place++) {
            g_autofree char *name = g_strjoin("/", path, subject->name, places[place], NULL);
            const Case each = {test, subject, place};
            g_test_add_data_func_full(name, g_memdup2(&each, sizeof each), run_case, g_free);
        }
}

static bool is_ours(const GstMessage *message)
{
    return g_str_has_prefix(G_OBJECT_TYPE_NAME(message->src), "GstCvis");
}

static GstBusSyncReply note_message(GstBus *bus, GstMessage *message, gpointer data)
{
    Trial *trial = data;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&trial->lock);
    /* A pipeline stops from its sinks up, which fails a source that is just then negotiating. */
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && (!trial->stopping || is_ours(message)))
        g_ptr_array_add(trial->errors, gst_message_ref(message));
    trial->ended |= GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS;
    if (trial->ended || trial->errors->len > 0)
        g_cond_signal(&trial->changed);
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static void note_frame(GstElement *sink, GstBuffer *buffer, GstPad *pad, Trial *trial)
{
    GstMapInfo map;
    const bool mapped = gst_buffer_map(buffer, &map, GST_MAP_READ);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&trial->lock);
    if (mapped) {
        g_checksum_update(trial->checksum, map.data, (gssize)map.size);
        gst_buffer_unmap(buffer, &map);
    }
    trial->unreadable |= !mapped;
    if (++trial->frames == trial->awaited)
        g_cond_signal(&trial->changed);
}

Trial *trial_new(const Subject *subject, Place place, const char *source, const char *after)
{
    const char *eyes = "tee name=eyes ! queue max-size-buffers=2 ! subject.sink_right "
                       "eyes. ! queue max-size-buffers=2 ! ";
    /* With nothing to warp, cudadistort only asks for CUDA memory and downloads it. A sink that
     * changes state asynchronously can be left paused when changes come in quick succession. */
    g_autofree char *description =
        g_strdup_printf("%s ! %s%s name=subject ! %s ! %sfakesink name=sink signal-handoffs=true "
                        "async=false enable-last-sample=false",
                        source, subject->two_eyes ? eyes : "", subject->element, after,
                        place == PLACE_CUDA_MEMORY ? "cudadistort ! " : "");
    Trial *trial = g_new0(Trial, 1);
    trial->rig = rig_parse(place, description);
    trial->element = rig_get(trial->rig, "subject");
    trial->checksum = g_checksum_new(G_CHECKSUM_MD5);
    trial->errors = g_ptr_array_new_with_free_func((GDestroyNotify)gst_mini_object_unref);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(trial->rig->pipeline), note_message, trial, NULL);
    g_signal_connect(rig_get(trial->rig, "sink"), "handoff", G_CALLBACK(note_frame), trial);
    return trial;
}

Trial *trial_new_moving(const Subject *subject, Place place, const char *options, const char *caps,
                        const char *after)
{
    g_autofree char *source =
        g_strdup_printf("videotestsrc name=source horizontal-speed=3 %s ! "
                        "capsfilter name=caps caps-change-mode=delayed caps=video/x-raw,%s%s",
                        options, caps, place == PLACE_CUDA_MEMORY ? " ! cudablur size=3" : "");
    return trial_new(subject, place, source, after);
}

void trial_free(Trial *trial)
{
    rig_free(trial->rig);
    g_ptr_array_unref(trial->errors);
    g_checksum_free(trial->checksum);
    g_cond_clear(&trial->changed);
    g_mutex_clear(&trial->lock);
    g_free(trial);
}

static void set_stopping(Trial *trial, bool stopping)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&trial->lock);
    trial->stopping = stopping;
}

void trial_set_state(Trial *trial, GstState state)
{
    set_stopping(trial, state <= GST_STATE_READY);
    gst_element_set_state(trial->rig->pipeline, state);
    set_stopping(trial, false);
}

void trial_play(Trial *trial, guint64 frames)
{
    trial_set_state(trial, GST_STATE_PLAYING);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&trial->lock);
    trial->awaited = trial->frames + frames;
    while (trial->frames < trial->awaited && !trial->ended && trial->errors->len == 0) {
        const guint64 before = trial->frames;
        if (!g_cond_wait_until(&trial->changed, &trial->lock, g_get_monotonic_time() + PATIENCE) &&
            trial->frames == before)
            g_error("the pipeline hangs");
    }
}

char *trial_finish(Trial *trial)
{
    trial_play(trial, G_MAXINT64);
    trial_set_state(trial, GST_STATE_NULL);
    const bool failed = trial->errors->len > 0 || trial->unreadable;
    return failed ? NULL : g_strdup(g_checksum_get_string(trial->checksum));
}

static void abort_with(GstMessage *error)
{
    GError *cause = NULL;
    char *details = NULL;
    gst_message_parse_error(error, &cause, &details);
    g_error("%s (%s)", cause->message, details);
}

void trial_assert_no_error(Trial *trial)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&trial->lock);
    if (trial->errors->len > 0)
        abort_with(trial->errors->pdata[0]);
    g_assert_false(trial->unreadable);
}

int trial_assert_clear_errors(const Trial *trial)
{
    g_autoptr(GHashTable) elements = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < trial->errors->len; index++) {
        GstMessage *error = trial->errors->pdata[index];
        /* Sources and queues add that they have stopped. */
        if (is_ours(error) ? !g_hash_table_add(elements, error->src) : index == 0)
            abort_with(error);
    }
    return (int)g_hash_table_size(elements);
}
