/* Free-running live cameras, on a test clock. Each frame's number is drawn into its picture as a
 * shift, so that the disparity of a pair says which two frames made it. */
#include <gst/base/gstaggregator.h>
#include <gst/check/gstharness.h>
#include <math.h>

#include "stereo-element/eyes.h"

enum {
    WIDTH = 80,
    HEIGHT = 24,
    LEFT_CODES = 4,
    RIGHT_CODES = 16,
    MOST_FRAMES = 400
};

#define MS GST_MSECOND
#define DELAY (10 * MS) /* from a frame's time to its arrival, as the cameras declare it */

/* Times are in seconds. */
typedef struct {
    double rate, start, jitter, drop_share, stall_from, stall_to;
    double undeclared_delay;
} Camera;

typedef struct {
    GstHarness *harness;
    GstClockTime times[MOST_FRAMES];
    int count, sent;
    GstClockTime delay;
} Eye;

typedef struct {
    Eye eyes[2];
    GstTestClock *clock;
    GstClockTime longest_wait; /* from a pair's time to its output */
    int pairs, warnings;
    double reported_pairs, reported_drops[2], reported_skew;
    GstClockTime widest_skew, latency;
} Run;

static void plan_frames(Eye *eye, const Camera *camera, double seconds, GRand *random)
{
    for (int frame = 0; camera->start + frame / camera->rate < seconds; frame++) {
        const double time =
            camera->start + frame / camera->rate + g_rand_double(random) * camera->jitter;
        if (g_rand_double(random) >= camera->drop_share &&
            (time < camera->stall_from || time >= camera->stall_to))
            eye->times[eye->count++] = (GstClockTime)(time * GST_SECOND);
    }
    eye->delay = DELAY + (GstClockTime)(camera->undeclared_delay * GST_SECOND);
    gst_harness_set_upstream_latency(eye->harness, DELAY);
    g_autofree char *caps =
        g_strdup_printf("video/x-raw,format=GRAY8,width=%d,height=%d,framerate=%.0f/1", WIDTH,
                        HEIGHT, camera->rate);
    gst_harness_set_src_caps_str(eye->harness, caps);
}

static GstClockTime next_arrival(const Eye *eye)
{
    return eye->sent < eye->count ? eye->times[eye->sent] + eye->delay : GST_CLOCK_TIME_NONE;
}

static bool has_queued_frame(const Eye *eye)
{
    g_autoptr(GstPad) pad = gst_pad_get_peer(eye->harness->srcpad);
    return gst_aggregator_pad_has_buffer(GST_AGGREGATOR_PAD(pad));
}

/* Lets the element do all that it can now, and gives the time that it then waits for. */
static GstClockTime settle(const Run *run)
{
    for (;; g_usleep(20)) {
        GstClockID due = gst_test_clock_process_next_clock_id(run->clock);
        g_clear_pointer(&due, gst_clock_id_unref);
        const int queued = has_queued_frame(&run->eyes[0]) + has_queued_frame(&run->eyes[1]);
        const GstClockTime next = gst_test_clock_get_next_entry_time(run->clock);
        if (queued == 1 && GST_CLOCK_TIME_IS_VALID(next) &&
            next > gst_clock_get_time(GST_CLOCK(run->clock)))
            return next;
        if (queued == 0) {
            g_autoptr(GstQuery) drain = gst_query_new_drain();
            gst_pad_peer_query(run->eyes[0].harness->srcpad, drain);
            return GST_CLOCK_TIME_NONE;
        }
    }
}

static GstPadProbeReturn note_wait(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Run *run = data;
    const GstClockTime now = gst_clock_get_time(GST_CLOCK(run->clock));
    run->longest_wait =
        MAX(run->longest_wait, now - GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(info)));
    return GST_PAD_PROBE_OK;
}

/* The clock stands still while a frame is pushed, so an element that blocked a camera would hang.
 */
static void play(Run *run)
{
    for (;;) {
        const GstClockTime awaited = settle(run);
        const int side = next_arrival(&run->eyes[1]) < next_arrival(&run->eyes[0]);
        Eye *eye = &run->eyes[side];
        const GstClockTime time = MIN(awaited, next_arrival(eye));
        if (!GST_CLOCK_TIME_IS_VALID(time))
            return;
        gst_test_clock_set_time(run->clock, time);
        if (time < next_arrival(eye))
            continue;
        const int shift = side ? LEFT_CODES + eye->sent % RIGHT_CODES : eye->sent % LEFT_CODES;
        g_auto(CvisImage) picture = wall_picture(WIDTH, HEIGHT, shift, 0);
        GstBuffer *buffer = buffer_from_image(&picture, NULL);
        GST_BUFFER_PTS(buffer) = eye->times[eye->sent++];
        g_assert_cmpint(gst_harness_push(eye->harness, buffer), ==, GST_FLOW_OK);
    }
}

static int nearest_frame(const Eye *eye, GstClockTime time)
{
    int frame = 0;
    while (frame + 1 < eye->count && eye->times[frame] + eye->times[frame + 1] < 2 * time)
        frame++;
    return frame;
}

static void read_pairs(Run *run)
{
    GstHarness *output = run->eyes[0].harness;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(output->sinkpad);
    int previous[] = {-1, -1};
    for (GstBuffer *buffer; (buffer = gst_harness_try_pull(output)); run->pairs++) {
        g_autoptr(GstSample) sample = gst_sample_new(buffer, caps, NULL, NULL);
        const GstClockTime time = GST_BUFFER_PTS(buffer);
        gst_buffer_unref(buffer);
        const int left = nearest_frame(&run->eyes[0], time);
        const int code = (int)lround(disparity_of(sample)) - LEFT_CODES + left % LEFT_CODES;
        int right = nearest_frame(&run->eyes[1], time) + RIGHT_CODES / 2;
        right -= (right + RIGHT_CODES - code) % RIGHT_CODES;
        g_assert_cmpint(left, >, previous[0]);
        g_assert_cmpint(right, >, previous[1]);
        previous[0] = left;
        previous[1] = right;
        run->widest_skew = MAX(run->widest_skew,
                               (GstClockTime)ABS(GST_CLOCK_DIFF(time, run->eyes[1].times[right])));
    }
}

static void read_bus(Run *run, GstBus *bus, const char *warning)
{
    for (GstMessage *message; (message = gst_bus_pop(bus)); gst_message_unref(message)) {
        const GstStructure *fields = gst_message_get_structure(message);
        g_assert_cmpint(GST_MESSAGE_TYPE(message), !=, GST_MESSAGE_ERROR);
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
            assert_warning(message, "unpaired", warning ? warning : "(no warning is due)");
            run->warnings++;
        } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
            run->reported_pairs += number_in(fields, "pairs");
            run->reported_drops[0] += number_in(fields, "dropped-left");
            run->reported_drops[1] += number_in(fields, "dropped-right");
            run->reported_skew += number_in(fields, "skew") * number_in(fields, "pairs");
        }
    }
}

static void end_streams(const Run *run)
{
    for (int side = 0; side < 2; side++)
        gst_harness_push_event(run->eyes[side].harness, gst_event_new_eos());
    for (bool ended = false; !ended;) {
        g_autoptr(GstEvent) event = gst_harness_pull_event(run->eyes[0].harness);
        ended = GST_EVENT_TYPE(event) == GST_EVENT_EOS;
    }
}

/* Checks what must always hold. `warning` is in the one warning that is due, if any is. */
static Run run_cameras(Camera left, Camera right, double seconds, GstClockTime max_skew,
                       const char *warning)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(
        gst_parse_launch("cudastereo device=cpu disparities=24 diagnose=false", NULL));
    g_autoptr(GstBus) bus = gst_bus_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    gst_element_set_bus(element, bus);
    g_object_set(element, "max-skew", max_skew, NULL);
    Run run = {0};
    run.eyes[1].harness = gst_harness_new_with_element(element, "sink_right", NULL);
    run.eyes[0].harness = gst_harness_new_with_element(element, "sink_left", "src");
    run.clock = gst_harness_get_testclock(run.eyes[0].harness);
    gst_element_set_clock(element, GST_CLOCK(run.clock));
    gst_pad_add_probe(run.eyes[0].harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, note_wait, &run,
                      NULL);
    plan_frames(&run.eyes[0], &left, seconds, random);
    plan_frames(&run.eyes[1], &right, seconds, random);
    play(&run);
    run.latency = gst_harness_query_latency(run.eyes[0].harness);
    end_streams(&run);
    read_pairs(&run);
    read_bus(&run, bus, warning);
    for (int side = 0; side < 2; side++) {
        g_assert_cmpfloat(run.reported_pairs + run.reported_drops[side], ==, run.eyes[side].count);
        gst_harness_teardown(run.eyes[side].harness);
    }
    gst_object_unref(run.clock);
    g_assert_cmpfloat(run.reported_pairs, ==, run.pairs);
    g_assert_cmpint(run.warnings, ==, warning != NULL);
    g_assert_cmpuint(run.longest_wait, <=, run.latency + run.eyes[1].delay - DELAY);
    g_assert_cmpuint(run.widest_skew, <=,
                     MIN(max_skew, GST_SECOND / MAX(left.rate, right.rate) * 5 / 8 +
                                       (max_skew + 1 ? max_skew : 0)));
    return run;
}

static const Camera steady = {.rate = 30};
#define DEFAULT_SKEW GST_CLOCK_TIME_NONE

static void test_in_step(void)
{
    const Run run = run_cameras(steady, steady, 2, DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, ==, 60);
    g_assert_cmpuint(run.longest_wait, ==, DELAY);
}

static void test_rates_drift_apart(void)
{
    const Run run =
        run_cameras(steady, (Camera){.rate = 29.97, .start = 0.012}, 10, DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, >=, 299);
}

static void test_half_a_frame_out_of_phase(void)
{
    const Run run = run_cameras((Camera){.rate = 30, .jitter = 0.001},
                                (Camera){.rate = 30, .start = 1.0 / 60, .jitter = 0.001}, 4,
                                DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, >=, 118);
    g_assert_cmpfloat_with_epsilon(fabs(run.reported_skew) / run.pairs, GST_SECOND / 60.0, MS);
}

static void test_other_rates(void)
{
    const Run run = run_cameras((Camera){.rate = 60}, (Camera){.rate = 25, .start = 0.003}, 3,
                                DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, ==, 75);
    const Run wide =
        run_cameras((Camera){.rate = 60}, (Camera){.rate = 25, .start = 0.003}, 3, 50 * MS, NULL);
    g_assert_cmpint(wide.pairs, ==, 75);
    g_assert_cmpuint(wide.widest_skew, <, 9 * MS);
}

static void test_drops(void)
{
    const Run run = run_cameras(steady, (Camera){.rate = 30, .start = 0.005, .drop_share = 0.1}, 5,
                                DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, ==, run.eyes[1].count);
    g_assert_cmpuint(run.widest_skew, <, 6 * MS);
}

static void test_late_start(void)
{
    const Run run = run_cameras(steady, (Camera){.rate = 30, .start = 2}, 4, DEFAULT_SKEW,
                                "right camera sends none");
    g_assert_cmpint(run.pairs, ==, 60);
}

static void test_stall_and_return(void)
{
    const Run run = run_cameras((Camera){.rate = 30, .stall_from = 1, .stall_to = 4}, steady, 5,
                                DEFAULT_SKEW, "left camera sends none");
    g_assert_cmpint(run.pairs, ==, 60);
}

static void test_understated_latency(void)
{
    const Run run =
        run_cameras(steady, (Camera){.rate = 30, .undeclared_delay = 0.09}, 2, DEFAULT_SKEW, NULL);
    g_assert_cmpint(run.pairs, ==, 60);
}

static void test_never_near_enough(void)
{
    const Run run =
        run_cameras(steady, (Camera){.rate = 30, .start = 0.01}, 3, 2 * MS, "10.0 ms apart");
    g_assert_cmpint(run.pairs, ==, 0);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/cameras/in-step", test_in_step);
    g_test_add_func("/cameras/rates-drift-apart", test_rates_drift_apart);
    g_test_add_func("/cameras/half-a-frame-out-of-phase", test_half_a_frame_out_of_phase);
    g_test_add_func("/cameras/other-rates", test_other_rates);
    g_test_add_func("/cameras/drops", test_drops);
    g_test_add_func("/cameras/late-start", test_late_start);
    g_test_add_func("/cameras/stall-and-return", test_stall_and_return);
    g_test_add_func("/cameras/understated-latency", test_understated_latency);
    g_test_add_func("/cameras/never-near-enough", test_never_near_enough);
    return g_test_run();
}
