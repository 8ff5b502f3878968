/* Random state changes, flushes, seeks, caps changes and relinking, while another thread sets
 * properties. There must be no error, and frames must go on coming. */
#include "faults/subjects.h"

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

typedef struct {
    GstElement *element;
    const char *changes;
    guint32 seed;
    int stopping; /* atomic */
} Meddler;

static gpointer meddle(gpointer data)
{
    Meddler *meddler = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(meddler->seed);
    g_auto(GStrv) changes = g_strsplit(meddler->changes, " ", -1);
    while (!g_atomic_int_get(&meddler->stopping)) {
        g_auto(GStrv) change =
            g_strsplit(changes[g_rand_int_range(random, 0, (int)g_strv_length(changes))], "=", 2);
        gst_util_set_object_arg(G_OBJECT(meddler->element), change[0], change[1]);
        g_auto(GValue) value = G_VALUE_INIT;
        g_object_get_property(G_OBJECT(meddler->element), change[0], &value);
        g_usleep(g_rand_int_range(random, 0, 1000));
    }
    return NULL;
}

static void change_state(Trial *trial, GRand *random)
{
    for (int changes = g_rand_int_range(random, 1, 4); changes > 0; changes--) {
        trial_set_state(trial, g_rand_int_range(random, GST_STATE_NULL, GST_STATE_PLAYING + 1));
        g_usleep(g_rand_int_range(random, 0, 500));
    }
}

static void seek(Trial *trial, GRand *random)
{
    if (g_rand_boolean(random))
        trial_set_state(trial, GST_STATE_PAUSED);
    for (int seeks = g_rand_int_range(random, 1, 3); seeks > 0; seeks--)
        gst_element_seek_simple(trial->rig->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                g_rand_int_range(random, 0, 10000) * GST_MSECOND);
}

static void flush(Trial *trial, GRand *random)
{
    GstElement *source = rig_get(trial->rig, "source");
    GstEvent *start = gst_event_new_flush_start();
    GstEvent *stop = gst_event_new_flush_stop(TRUE);
    gst_event_set_seqnum(stop, gst_event_get_seqnum(start));
    gst_element_send_event(source, start);
    gst_element_send_event(source, stop);
}

static void change_caps(Trial *trial, GRand *random)
{
    const char *const formats[] = {"GRAY8", "GRAY16_LE", "NV12", "I420", "YUY2", "RGB", "BGRA"};
    g_autoptr(GstCaps) caps =
        gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, PICK(random, formats), "width",
                            G_TYPE_INT, 4 * g_rand_int_range(random, 10, 20), "height", G_TYPE_INT,
                            2 * g_rand_int_range(random, 4, 20), "framerate", GST_TYPE_FRACTION,
                            g_rand_int_range(random, 10, 100), 1, NULL);
    g_object_set(rig_get(trial->rig, "caps"), "caps", caps, NULL);
}

static GstPadProbeReturn link_again(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    g_assert_true(gst_pad_unlink(pad, peer));
    g_assert_cmpint(gst_pad_link_full(pad, peer, GST_PAD_LINK_CHECK_NOTHING), ==, GST_PAD_LINK_OK);
    return GST_PAD_PROBE_REMOVE;
}

static void relink(Trial *trial, GRand *random)
{
    GstElement *const elements[] = {trial->element, rig_get(trial->rig, "caps")};
    g_autoptr(GstPad) pad = gst_element_get_static_pad(PICK(random, elements), "src");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, link_again, NULL,
                      NULL);
    /* Beyond the queues, so that no flush meets the open link. */
    trial_play(trial, 12);
}

static void test_upheaval(const Subject *subject, Place place)
{
    void (*const actions[])(Trial *, GRand *) = {change_state, seek, flush, change_caps, relink};
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_rand_int());
    g_autoptr(Trial) trial =
        trial_new_moving(subject, place, "", "format=NV12,width=48,height=32", "identity");
    Meddler meddler = {trial->element, subject->changes, g_rand_int(random), FALSE};
    GThread *thread = g_thread_new("meddler", meddle, &meddler);
    for (int step = 0; step < (g_test_thorough() ? 1000 : 60); step++) {
        trial_play(trial, g_rand_int_range(random, 1, 4));
        trial_assert_no_error(trial);
        PICK(random, actions)(trial, random);
    }
    g_atomic_int_set(&meddler.stopping, TRUE);
    g_thread_join(thread);
    trial_set_state(trial, GST_STATE_NULL);
    g_assert_false(trial->ended);
}

void add_upheaval_tests(void)
{
    add_fault_test("/upheaval", test_upheaval);
}
