/* cudastereo with a calibration, and what it says on the bus. */
#include <math.h>

#include "core/image.h"
#include "stereo-element/eyes.h"
#include "support/cameras.h"
#include "support/valid.h"

enum {
    WIDTH = 200,
    HEIGHT = 120
};

static CvisRig real_rig(int width, int height)
{
    CvisRig rig = ideal_rig(width, height, width, 0.1, 0);
    make_rig_real(&rig);
    return rig;
}

static void push_wall_at(Rig *rig, const CvisRig *cameras, double distance)
{
    g_auto(CvisImage) left = wall_through_lens(cameras, 0, distance, 0);
    g_auto(CvisImage) right = wall_through_lens(cameras, 1, distance, 0);
    push_pair(rig, &left, &right);
}

static void test_outputs(Place place)
{
    const CvisRig cameras = real_rig(WIDTH, HEIGHT);
    g_autoptr(TemporaryFile) file = write_rig(&cameras);
    g_autoptr(Rig) rig = eyes_new(place, "calibration=%s min-depth=0.8 max-depth=3", file);
    push_wall_at(rig, &cameras, 1.25);
    g_autoptr(GstSample) disparity = rig_pull(rig);
    const GstStructure *meta = meta_of(disparity, "GstCvisDepthMeta");
    g_assert_cmpfloat_with_epsilon(number_in(meta, "fx") * number_in(meta, "baseline") /
                                       (disparity_of(disparity) + number_in(meta, "doffs")),
                                   1.25, 0.0125);

    gst_util_set_object_arg(G_OBJECT(rig->element), "output", "depth");
    g_object_set(rig->element, "depth-unit", 0.0005, NULL);
    push_wall_at(rig, &cameras, 1.25);
    g_autoptr(GstSample) sample = rig_pull(rig);
    g_auto(CvisImage) depth = image_from_sample(sample);
    const GstStructure *caps = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
    g_assert_cmpstr(gst_structure_get_string(caps, "cvis-kind"), ==, "depth");
    g_assert_cmpfloat_with_epsilon(valid_median(&depth) * number_in(caps, "cvis-scale"), 1.25,
                                   0.0125);

    gst_util_set_object_arg(G_OBJECT(rig->element), "output", "points");
    push_wall_at(rig, &cameras, 1.25);
    g_auto(CvisImage) points = rig_pull_image(rig);
    const float *point = (const float *)cvis_row(points.planes[0], 40) + (size_t)3 * 150;
    g_assert_cmpfloat_with_epsilon(point[2], 1.25, 0.04);
    g_assert_cmpfloat_with_epsilon(
        point[0] / point[2] * number_in(meta, "fx") + number_in(meta, "cx"), 150, 0.01);
    g_assert_cmpfloat_with_epsilon(
        point[1] / point[2] * number_in(meta, "fy") + number_in(meta, "cy"), 40, 0.01);
}

static void test_confidence(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=16 output=confidence confidence=true");
    push_wall(rig, 75, 41, 6);
    g_autoptr(GstSample) alone = rig_pull(rig);
    gst_util_set_object_arg(G_OBJECT(rig->element), "output", "disparity");
    g_auto(CvisImage) left = wall_picture(75, 41, 0, 0);
    g_auto(CvisImage) right = wall_picture(75, 41, 6, 0);
    push_pair(rig, &left, &right);
    g_autoptr(GstSample) sample = rig_pull(rig);
    GstBuffer *buffer = g_value_get_boxed(
        gst_structure_get_value(meta_of(sample, "GstCvisConfidenceMeta"), "buffer"));
    g_autoptr(GstSample) attached = gst_sample_new(buffer, gst_sample_get_caps(alone), NULL, NULL);
    g_auto(CvisImage) actual = image_from_sample(attached);
    g_auto(CvisImage) expected = image_from_sample(alone);
    assert_images_equal(&actual, &expected);
    g_assert_cmpint(((const uint8_t *)cvis_row(actual.planes[0], 20))[40], >, 0);
    g_assert_cmpint(sample_is_in_cuda_memory(attached), ==, place == PLACE_CUDA_MEMORY);
}

static void test_follows_the_resolution(Place place)
{
    CvisRig cameras = real_rig(2 * WIDTH, 2 * HEIGHT);
    g_autoptr(TemporaryFile) file = write_rig(&cameras);
    g_autoptr(Rig) rig = eyes_new(place, "calibration=%s output=depth min-depth=1", file);
    for (int run = 0; run < 2; run++) {
        push_wall_at(rig, &cameras, 1.25);
        g_auto(CvisImage) depth = rig_pull_image(rig);
        g_assert_cmpfloat_with_epsilon(valid_median(&depth), 1250, 12);
        for (int eye = 0; eye < 2; eye++)
            cameras.cameras[eye] = cvis_camera_resized(&cameras.cameras[eye], WIDTH, HEIGHT);
    }
    push_wall(rig, WIDTH, WIDTH, 5);
    rig_assert_error(rig, "200x200");
}

static void test_sources_take_the_calibrated_size(void)
{
    const CvisRig cameras = real_rig(WIDTH, HEIGHT);
    g_autoptr(TemporaryFile) file = write_rig(&cameras);
    g_autoptr(Rig) rig = rig_launch(PLACE_CPU,
                                    "videotestsrc num-buffers=1 ! cudastereo layout=side-by-side "
                                    "calibration=%s ! appsink name=out",
                                    file);
    g_auto(CvisImage) disparity = rig_pull_image(rig);
    g_assert_cmpint(disparity.width, ==, WIDTH);
    g_assert_cmpint(disparity.height, ==, HEIGHT);
}

/* Rectifying inside must be the very warp of cudadistort. */
static void test_lines_up_with_cudadistort(Place place)
{
    const CvisRig cameras = real_rig(WIDTH, HEIGHT);
    g_autoptr(TemporaryFile) file = write_rig(&cameras);
    g_autoptr(Rig) inside = eyes_new(place, "calibration=%s disparities=32", file);
    g_autofree char *sink = rig_sink(place, NULL);
    g_autoptr(Rig) before = rig_launch(place,
                                       "cudastereo name=s disparities=32 ! %s "
                                       "appsrc name=left format=time ! cudadistort camera=left "
                                       "border=extend calibration=%s ! s.sink_left "
                                       "appsrc name=right format=time ! cudadistort camera=right "
                                       "border=extend calibration=%s ! s.sink_right",
                                       sink, file, file);
    push_wall_at(inside, &cameras, 1.25);
    push_wall_at(before, &cameras, 1.25);
    g_autoptr(GstSample) samples_inside = rig_pull(inside);
    g_autoptr(GstSample) samples_before = rig_pull(before);
    g_auto(CvisImage) actual = image_from_sample(samples_inside);
    g_auto(CvisImage) expected = image_from_sample(samples_before);
    /* Only the element that rectifies knows where the right camera's picture ends. */
    paste(&actual, &expected, 0, 0, 34, HEIGHT);
    assert_images_equal(&actual, &expected);
    g_assert_cmpfloat(number_in(meta_of(samples_inside, "GstCvisDepthMeta"), "cx"), ==,
                      number_in(meta_of(samples_before, "GstCvisDepthMeta"), "cx"));
}

static void test_baseline_with_no_unit(void)
{
    const CvisRig unused = real_rig(WIDTH, HEIGHT);
    g_autoptr(TemporaryFile) file = write_rig(&unused);
    g_file_set_contents(file,
                        "M1: [200, 0, 99.5, 0, 200, 59.5, 0, 0, 1]\nD1: [0, 0, 0, 0, 0]\n"
                        "M2: [200, 0, 99.5, 0, 200, 59.5, 0, 0, 1]\nD2: [0, 0, 0, 0, 0]\n"
                        "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nT: [-60, 0, 0]\n",
                        -1, NULL);
    g_autoptr(Rig) refused = eyes_new(PLACE_CPU, "calibration=%s output=depth", file);
    push_wall(refused, WIDTH, HEIGHT, 12);
    rig_assert_error(refused, "baseline");

    g_autoptr(Rig) rig = eyes_new(PLACE_CPU, "calibration=%s disparities=24", file);
    push_wall(rig, WIDTH, HEIGHT, 12);
    g_autoptr(GstSample) disparity = rig_pull(rig);
    g_assert_false(gst_structure_has_field(meta_of(disparity, "GstCvisDepthMeta"), "baseline"));
    g_object_set(rig->element, "baseline", 0.06, NULL);
    gst_util_set_object_arg(G_OBJECT(rig->element), "output", "depth");
    push_wall(rig, WIDTH, HEIGHT, 12);
    g_auto(CvisImage) depth = rig_pull_image(rig);
    g_assert_cmpfloat_with_epsilon(valid_median(&depth), 1000, 5);
}

static void test_statistics(Place place)
{
    const CvisRig cameras = ideal_rig(WIDTH, HEIGHT, WIDTH, 0.1, 0);
    g_autoptr(TemporaryFile) file = write_rig(&cameras);
    g_autoptr(Rig) rig = eyes_new(place, "calibration=%s disparities=32 interval=100000000", file);
    for (int frame = 0; frame < 9; frame++)
        push_wall(rig, WIDTH, HEIGHT, frame < 6 ? 10 : 20);
    g_autoptr(GPtrArray) messages = eyes_finish(rig, GST_MESSAGE_ELEMENT);
    g_assert_cmpuint(messages->len, ==, 3);
    for (guint index = 0; index < messages->len; index++) {
        const GstStructure *fields = gst_message_get_structure(messages->pdata[index]);
        const double depth = index < 2 ? 2 : 1;
        g_assert_cmpstr(gst_structure_get_name(fields), ==, "cudastereo");
        g_assert_cmpfloat(number_in(fields, "running-time"), ==, index * 1e8);
        g_assert_cmpfloat(number_in(fields, "pairs"), ==, 3);
        g_assert_cmpfloat_with_epsilon(number_in(fields, "valid-share"), 0.92, 0.08);
        g_assert_cmpfloat_with_epsilon(number_in(fields, "median-depth"), depth, 0.01);
        g_assert_cmpfloat_with_epsilon(number_in(fields, "nearest-depth"), depth, 0.2);
        g_assert_cmpfloat_with_epsilon(number_in(fields, "misalignment"), 0, 0.1);
        g_assert_cmpfloat(number_in(fields, "frame-time"), >, 0);
    }
}

typedef enum {
    HEALTHY,
    SWAPPED,
    MISALIGNED,
    TOO_NEAR,
    SAME,
    FROZEN,
    DARK
} Trouble;

static void push_trouble(Rig *rig, Trouble trouble, int frames)
{
    const double disparities[] = {[HEALTHY] = 8,   [SWAPPED] = -8, [MISALIGNED] = 8,
                                  [TOO_NEAR] = 40, [FROZEN] = 8,   [DARK] = 8};
    for (int frame = 0; frame < frames; frame++) {
        g_auto(CvisImage) left = wall_picture(160, 70, 0, rig->pushed);
        g_auto(CvisImage) right =
            wall_picture(160, 70, disparities[trouble],
                         trouble == FROZEN ? 0 : rig->pushed - 2 * (trouble == MISALIGNED));
        for (int y = 0; trouble == DARK && y < left.height; y++)
            memset(cvis_row(left.planes[0], y), 3, left.width);
        push_pair(rig, &left, &right);
    }
}

static void test_warnings_once_an_episode(Place place)
{
    const char *const expected[][2] = {
        [SWAPPED] = {"swapped", "exchange"},         [MISALIGNED] = {"misaligned", "by 2.0 px"},
        [TOO_NEAR] = {"too-near", "disparities=48"}, [SAME] = {"same-picture", "its own camera"},
        [FROZEN] = {"right-frozen", "right camera"}, [DARK] = {"left-dark", "left camera"},
    };
    for (Trouble trouble = SWAPPED; trouble <= DARK; trouble++) {
        g_autoptr(Rig) rig = eyes_new(place, "disparities=16");
        for (int episode = 0; episode < 2; episode++) {
            push_trouble(rig, HEALTHY, 24);
            push_trouble(rig, trouble, 30);
        }
        g_autoptr(GPtrArray) warnings = eyes_finish(rig, GST_MESSAGE_WARNING);
        for (guint index = 0; index < warnings->len; index++)
            assert_warning(warnings->pdata[index], expected[trouble][0], expected[trouble][1]);
        g_assert_cmpuint(warnings->len, ==, 2);
    }
}

static void test_a_still_is_warned_of(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=16");
    push_trouble(rig, SWAPPED, 1);
    g_autoptr(GstMessage) warning = rig_wait(rig, GST_MESSAGE_WARNING);
    assert_warning(warning, "swapped", "swapped");
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/depth/outputs", test_outputs);
    add_test_in_each_place("/depth/confidence", test_confidence);
    add_test_in_each_place("/depth/follows-the-resolution", test_follows_the_resolution);
    add_test_in_each_place("/depth/lines-up-with-cudadistort", test_lines_up_with_cudadistort);
    g_test_add_func("/depth/sources-take-the-calibrated-size",
                    test_sources_take_the_calibrated_size);
    g_test_add_func("/depth/baseline-with-no-unit", test_baseline_with_no_unit);
    add_test_in_each_place("/bus/statistics", test_statistics);
    add_test_in_each_place("/bus/warnings-once-an-episode", test_warnings_once_an_episode);
    add_test_in_each_place("/bus/a-still-is-warned-of", test_a_still_is_warned_of);
    return g_test_run();
}
