/* cudastereo in a running pipeline: stills, seeks, QoS, ends, and starting again. */
#include <gst/app/app.h>

#include "stereo-element/eyes.h"

enum {
    WIDTH = 64,
    HEIGHT = 40
};

#define SOURCE                                                                                     \
    "videotestsrc pattern=snow num-buffers=%d ! video/x-raw,format=GRAY8,width=64,height=40"

static GstClockTime pull_time(const Rig *rig)
{
    g_autoptr(GstSample) sample = rig_pull(rig);
    return sample ? GST_BUFFER_PTS(gst_sample_get_buffer(sample)) : GST_CLOCK_TIME_NONE;
}

static int count_to_the_end(const Rig *rig)
{
    int count = 0;
    while (GST_CLOCK_TIME_IS_VALID(pull_time(rig)))
        count++;
    return count;
}

static void test_stills_pair_in_order(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=16");
    for (int eye = 0; eye < 2; eye++)
        for (int still = 0; still < 5; still++) {
            g_auto(CvisImage) picture = wall_picture(WIDTH, HEIGHT, eye * (3 + still), 100 * still);
            push_eye(rig, eye ? "right" : "left", &picture, GST_CLOCK_TIME_NONE);
        }
    for (int still = 0; still < 5; still++) {
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_assert_cmpfloat_with_epsilon(disparity_of(sample), 3 + still, 0.1);
    }
}

static void test_pairs_by_running_time(void)
{
    g_autoptr(Rig) rig = eyes_new(PLACE_CPU, "disparities=16");
    gst_pad_set_offset(GST_BASE_SRC_PAD(rig_get(rig, "right")), -(gint64)GST_SECOND);
    for (int frame = 0; frame < 3; frame++) {
        g_auto(CvisImage) left = wall_picture(WIDTH, HEIGHT, 0, 100 * frame);
        g_auto(CvisImage) right = wall_picture(WIDTH, HEIGHT, 7, 100 * frame);
        push_eye(rig, "left", &left, frame * PERIOD);
        push_eye(rig, "right", &right, GST_SECOND + frame * PERIOD);
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_assert_cmpfloat_with_epsilon(disparity_of(sample), 7, 0.1);
    }
}

static void test_shorter_eye_ends_the_stream(Place place)
{
    const int lengths[][3] = {{5, 5, 5}, {3, 9, 3}, {-1, 4, 4}, {0, 3, 0}};
    g_autofree char *sink = rig_sink(place, NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(lengths); index++) {
        g_autoptr(Rig) rig = rig_launch(
            place, "cudastereo name=s ! %s " SOURCE " ! s.sink_left " SOURCE " ! s.sink_right",
            sink, lengths[index][0], lengths[index][1]);
        g_assert_cmpint(count_to_the_end(rig), ==, lengths[index][2]);
    }
}

static GstPadProbeReturn leave_a_gap(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    if (GST_BUFFER_OFFSET(buffer) < 3 || GST_BUFFER_OFFSET(buffer) >= 57)
        return GST_PAD_PROBE_OK;
    /* Like a demuxer, it tells of several frames at once. */
    if (GST_BUFFER_OFFSET(buffer) % 3 == 2)
        gst_pad_push_event(pad, gst_event_new_gap(GST_BUFFER_PTS(buffer) - 2 * PERIOD, 3 * PERIOD));
    return GST_PAD_PROBE_DROP;
}

static void test_gap_in_one_eye_of_a_file(void)
{
    const char *const eyes[] = {"left", "right"};
    for (int silent = 0; silent < 2; silent++) {
        g_autofree char *line =
            g_strdup_printf("cudastereo name=s disparities=16 ! appsink name=out sync=false " SOURCE
                            " ! tee name=t "
                            "t. ! queue max-size-buffers=8 ! s.sink_%s t. ! identity name=lossy ! "
                            "queue ! s.sink_%s",
                            60, eyes[!silent], eyes[silent]);
        g_autoptr(Rig) rig = rig_parse(PLACE_CPU, line);
        g_autoptr(GstPad) pad = gst_element_get_static_pad(rig_get(rig, "lossy"), "src");
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, leave_a_gap, NULL, NULL);
        gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
        g_assert_cmpint(count_to_the_end(rig), ==, 6);
    }
}

static void test_seeks(Place place)
{
    g_autofree char *sink = rig_sink(place, NULL);
    g_autoptr(Rig) rig =
        rig_launch(place,
                   "cudastereo name=s temporal-filter=true ! %s max-buffers=1 " SOURCE
                   " ! s.sink_left " SOURCE " ! s.sink_right",
                   sink, -1, -1);
    g_assert_cmpuint(pull_time(rig), ==, 0);
    const GstClockTime starts[] = {5 * GST_SECOND, GST_SECOND, 3 * GST_SECOND};
    for (size_t index = 0; index < G_N_ELEMENTS(starts); index++) {
        const gint64 start = (gint64)starts[index];
        rig_wait_until_playing(rig);
        g_assert_true(gst_element_seek(rig->pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                       GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET,
                                       start + 190 * GST_MSECOND));
        g_autoptr(GstSample) first = rig_pull(rig);
        g_assert_cmpuint(GST_BUFFER_PTS(gst_sample_get_buffer(first)), ==, start);
        g_assert_cmpuint(gst_sample_get_segment(first)->start, ==, start);
        /* The first seek is cut short by the second, and the third comes after the end. */
        if (index > 0)
            g_assert_cmpint(count_to_the_end(rig), ==, 5);
    }
}

static void test_qos(void)
{
    g_autoptr(Rig) rig = eyes_new(PLACE_CPU, "disparities=16");
    push_wall(rig, WIDTH, HEIGHT, 5);
    g_assert_cmpuint(pull_time(rig), ==, 0);
    gst_pad_push_event(GST_BASE_SINK_PAD(rig_get(rig, "out")),
                       gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 45 * GST_MSECOND, 0));
    for (int frame = 1; frame < 4; frame++)
        push_wall(rig, WIDTH, HEIGHT, 5);
    g_assert_cmpuint(pull_time(rig), ==, 100 * GST_MSECOND);
    g_autoptr(GPtrArray) skipped = eyes_finish(rig, GST_MESSAGE_QOS);
    g_assert_cmpuint(skipped->len, ==, 2);
}

static void test_eyes_change_size_apart(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=16");
    const int widths[][2] = {{96, 96}, {WIDTH, 96}, {WIDTH, 96}, {WIDTH, WIDTH}};
    for (size_t frame = 0; frame < G_N_ELEMENTS(widths); frame++) {
        g_auto(CvisImage) left = wall_picture(widths[frame][0], HEIGHT, 0, 0);
        g_auto(CvisImage) right = wall_picture(widths[frame][1], HEIGHT, 7, 0);
        push_pair(rig, &left, &right);
    }
    g_auto(CvisImage) before = rig_pull_image(rig);
    g_auto(CvisImage) after = rig_pull_image(rig);
    g_assert_cmpint(before.width, ==, 96);
    g_assert_cmpint(after.width, ==, WIDTH);
    g_autoptr(GPtrArray) messages = eyes_finish(rig, GST_MESSAGE_ELEMENT);
    g_assert_cmpfloat(number_in(gst_message_get_structure(messages->pdata[0]), "dropped-right"), ==,
                      2);
}

static Rig *live_eyes(const char *right_decoder)
{
    return rig_launch(
        PLACE_CPU,
        "cudastereo name=s disparities=16 ! appsink name=out sync=false wait-on-eos=false "
        "appsrc name=left is-live=true format=time max-bytes=0 ! s.sink_left "
        "appsrc name=right is-live=true format=time max-bytes=0 ! %s s.sink_right",
        right_decoder);
}

/* A frame a second, all of which are long overdue once the element's base time is 0. */
static void push_backlog(const Rig *rig, const char *eye, int first, int count)
{
    g_auto(CvisImage) picture = wall_picture(4 * WIDTH, 4 * HEIGHT, 0, 0);
    for (int frame = first; frame < first + count; frame++) {
        GstCaps *caps = rig_caps(rig, &picture);
        GstBuffer *buffer = rig_buffer(rig, &picture);
        gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION, 1, 1, NULL);
        GST_BUFFER_PTS(buffer) = frame * GST_SECOND;
        rig_push_buffer(rig, eye, caps, buffer);
    }
}

static void test_cameras_catch_up(void)
{
    g_autoptr(Rig) rig = live_eyes("");
    gst_element_set_base_time(rig->element, 0);
    push_backlog(rig, "left", 0, 20);
    g_usleep(50 * G_TIME_SPAN_MILLISECOND);
    push_backlog(rig, "right", 0, 20);
    g_ptr_array_unref(eyes_finish(rig, GST_MESSAGE_WARNING));
    g_assert_cmpint(count_to_the_end(rig), ==, 20);
}

static void test_overdue_pairs_give_way(void)
{
    g_autoptr(Rig) rig = live_eyes("");
    push_backlog(rig, "left", 0, 1);
    push_backlog(rig, "right", 0, 1);
    g_assert_cmpuint(pull_time(rig), ==, 0);
    rig_wait_until_playing(rig);
    gst_element_set_base_time(rig->element, 0);
    GstPad *sink = GST_BASE_SINK_PAD(rig_get(rig, "out"));
    gst_pad_push_event(sink, gst_event_new_latency(GST_SECOND));
    gst_pad_push_event(sink, gst_event_new_qos(GST_QOS_TYPE_OVERFLOW, 1, 0, 0));
    push_backlog(rig, "left", 1, 20);
    push_backlog(rig, "right", 1, 20);
    g_autoptr(GPtrArray) skipped = eyes_finish(rig, GST_MESSAGE_QOS);
    g_assert_cmpuint(skipped->len, >, 0);
    g_assert_cmpuint(skipped->len, <, 20);
    g_assert_cmpint(count_to_the_end(rig), ==, 20 - skipped->len);
}

/* The right pad does not exist until its decoder has had a frame. */
static void test_right_stream_appears_late(void)
{
    g_autoptr(Rig) rig = live_eyes("decodebin !");
    g_auto(CvisImage) picture = wall_picture(WIDTH, HEIGHT, 0, 0);
    for (int frame = 0; frame < 40; frame++)
        push_eye(rig, "left", &picture, frame * PERIOD);
    g_autoptr(GstMessage) warning = rig_wait(rig, GST_MESSAGE_WARNING);
    assert_warning(warning, "unpaired", "right camera sends none");
    push_eye(rig, "right", &picture, 40 * PERIOD);
    for (g_autoptr(GstPad) pad = NULL; !pad; g_usleep(1000))
        pad = gst_element_get_static_pad(rig->element, "sink_right");
    push_eye(rig, "left", &picture, 40 * PERIOD);
    g_assert_cmpuint(pull_time(rig), ==, 40 * PERIOD);
}

static void test_links_that_name_no_pad(void)
{
    g_autoptr(Rig) rig = rig_launch(
        PLACE_CPU,
        "cudastereo name=s ! appsink name=out sync=false " SOURCE " ! s. " SOURCE " ! s.", 2, 2);
    g_assert_cmpint(count_to_the_end(rig), ==, 2);
    g_autoptr(Rig) no_left =
        rig_launch(PLACE_CPU, "cudastereo name=s ! fakesink " SOURCE " ! s.sink_right", 2);
    g_autoptr(GstMessage) warning = rig_wait(no_left, GST_MESSAGE_WARNING);
    assert_warning(warning, "unpaired", "sink_left");
}

static void test_starts_again(Place place)
{
    g_autoptr(Rig) rig =
        rig_launch(place,
                   "cudastereo name=s confidence=true ! appsink name=out sync=false " SOURCE
                   " ! s.sink_left " SOURCE " ! s.sink_right",
                   2, 2);
    for (int run = 0; run < 20; run++) {
        g_assert_cmpint(count_to_the_end(rig), ==, 2);
        gst_element_set_state(rig->pipeline, GST_STATE_NULL);
        gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/cudastereo/stills-pair-in-order", test_stills_pair_in_order);
    add_test_in_each_place("/cudastereo/shorter-eye-ends-the-stream",
                           test_shorter_eye_ends_the_stream);
    add_test_in_each_place("/cudastereo/seeks", test_seeks);
    add_test_in_each_place("/cudastereo/eyes-change-size-apart", test_eyes_change_size_apart);
    add_test_in_each_place("/cudastereo/starts-again", test_starts_again);
    g_test_add_func("/cudastereo/pairs-by-running-time", test_pairs_by_running_time);
    g_test_add_func("/cudastereo/gap-in-one-eye-of-a-file", test_gap_in_one_eye_of_a_file);
    g_test_add_func("/cudastereo/cameras-catch-up", test_cameras_catch_up);
    g_test_add_func("/cudastereo/right-stream-appears-late", test_right_stream_appears_late);
    g_test_add_func("/cudastereo/links-that-name-no-pad", test_links_that_name_no_pad);
    g_test_add_func("/cudastereo/overdue-pairs-give-way", test_overdue_pairs_give_way);
    g_test_add_func("/cudastereo/qos", test_qos);
    return g_test_run();
}
