/* Usage: app-depth CALIBRATION
 *
 * An application that has its own pictures: it pushes pairs into appsrc, pulls depth from appsink,
 * and reads the metas. Its camera is made up, and sees a wall come nearer. The calibration is of a
 * 640 x 360 rig, such as example-rig.yaml.
 *
 * docs/embedding.md shows how to build it.
 */
#include <cudavision/gst/tilestats-meta.h>
#include <gst/app/app.h>
#include <gst/video/video.h>

enum {
    WIDTH = 640,
    HEIGHT = 360,
    FRAMES = 3,
    FRAMES_PER_SECOND = 30,
};

static const char launch_line[] =
    "cudastereo name=stereo output=depth min-depth=1 ! "
    "cudatilestats stats=nearest columns=3 rows=3 ! appsink name=depth sync=false "
    "appsrc name=left format=time ! stereo.sink_left "
    "appsrc name=right format=time ! stereo.sink_right";

static void push_picture(GstElement *source, int frame, int shift)
{
    guint8 *pixels = g_malloc((gsize)WIDTH * HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        g_autoptr(GRand) wall = g_rand_new_with_seed(y / 3 + HEIGHT * frame);
        guint32 level = 0;
        for (int x = -shift; x < WIDTH; x++) {
            level = (level + (g_rand_int(wall) >> 24)) / 2;
            if (x >= 0)
                pixels[y * WIDTH + x] = level;
        }
    }
    /* The pipeline frees the pixels when it has finished with them. */
    GstBuffer *buffer = gst_buffer_new_wrapped(pixels, (gsize)WIDTH * HEIGHT);
    /* The eyes are paired by their timestamps. */
    GST_BUFFER_PTS(buffer) = frame * GST_SECOND / FRAMES_PER_SECOND;
    gst_app_src_push_buffer(GST_APP_SRC(source), buffer);
}

static void feed_eye(GstElement *pipeline, const char *name, int shift_per_frame)
{
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), name);
    g_autoptr(GstCaps) caps = gst_caps_new_simple(
        "video/x-raw", "format", G_TYPE_STRING, "GRAY8", "width", G_TYPE_INT, WIDTH, "height",
        G_TYPE_INT, HEIGHT, "framerate", GST_TYPE_FRACTION, FRAMES_PER_SECOND, 1, NULL);
    gst_app_src_set_caps(GST_APP_SRC(source), caps);
    for (int frame = 0; frame < FRAMES; frame++)
        push_picture(source, frame, (frame + 1) * shift_per_frame);
    gst_app_src_end_of_stream(GST_APP_SRC(source));
}

static void print_centre(GstSample *sample)
{
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstCvisDepthMeta");
    double metres_per_step = 0;
    GstVideoInfo info;
    GstVideoFrame frame;
    /* Mapping waits until the GPU has delivered the frame. */
    if (!gst_structure_get_double(gst_custom_meta_get_structure(meta), "scale", &metres_per_step) ||
        !gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
        !gst_video_frame_map(&frame, &info, buffer, GST_MAP_READ))
        return;
    const guint8 *pixels = GST_VIDEO_FRAME_PLANE_DATA(&frame, 0);
    const gsize stride = GST_VIDEO_FRAME_PLANE_STRIDE(&frame, 0);
    const int steps =
        GST_READ_UINT16_LE(pixels + HEIGHT / 2 * stride + WIDTH / 2 * sizeof(guint16));
    gst_video_frame_unmap(&frame);

    g_auto(GstCvisTileResults) results;
    if (!gst_cvis_tile_results_map(buffer, &results))
        return;
    const float *nearest = gst_cvis_tile_results_tiles(&results, CVIS_TILE_NEAREST, 0);
    g_print("centre pixel %.2f m, nearest in the centre tile %.2f m\n", steps * metres_per_step,
            nearest[results.layout.x.count + 1]);
}

/* Prints the warnings, such as of swapped cameras, and returns false after an error. */
static bool read_bus(GstElement *pipeline)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    for (;;) {
        g_autoptr(GstMessage) message =
            gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
        if (!message)
            return true;
        g_autoptr(GError) cause = NULL;
        const bool failed = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
        (failed ? gst_message_parse_error : gst_message_parse_warning)(message, &cause, NULL);
        g_printerr("%s\n", cause->message);
        if (failed)
            return false;
    }
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 2) {
        g_printerr("Usage: app-depth CALIBRATION\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) pipeline = gst_parse_launch(launch_line, &error);
    if (error) {
        g_printerr("%s\n", error->message);
        return EXIT_FAILURE;
    }
    g_autoptr(GstElement) stereo = gst_bin_get_by_name(GST_BIN(pipeline), "stereo");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "depth");
    g_object_set(stereo, "calibration", argv[1], NULL);

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    feed_eye(pipeline, "left", 0);
    feed_eye(pipeline, "right", 10);
    bool sound = true;
    for (bool ended = false; sound && !ended; sound = read_bus(pipeline)) {
        g_autoptr(GstSample) sample =
            gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 100 * GST_MSECOND);
        if (sample)
            print_centre(sample);
        ended = gst_app_sink_is_eos(GST_APP_SINK(sink));
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
