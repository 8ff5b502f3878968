/* cudatilestats in a pipeline: the meta, the map, the overlay, regions and messages. */
#include <cudavision/gst/tilestats-meta.h>
#include <gst/video/video.h>
#include <math.h>

#include "core/format.h"
#include "core/image.h"
#include "results.h"
#include "support/rig.h"

static void fill(const CvisImage *grey, int left, int top, int width, int height, int value)
{
    for (int y = top; y < top + height; y++)
        memset((char *)cvis_row(grey->planes[0], y) + left, value, width);
}

static CvisImage flat(int width, int height, int value)
{
    const CvisImage image = image_new(CVIS_FORMAT_GRAY8, width, height, CVIS_MEMORY_HOST);
    fill(&image, 0, 0, width, height, value);
    return image;
}

static Results results_in_meta(GstSample *sample)
{
    g_auto(GstCvisTileResults) meta = {0};
    g_assert_true(gst_cvis_tile_results_map(gst_sample_get_buffer(sample), &meta));
    return (Results){meta.layout, g_memdup2(meta.figures, cvis_tile_result_bytes(&meta.layout))};
}

static Results next_results(const Rig *rig)
{
    g_autoptr(GstSample) sample = rig_pull(rig);
    return results_in_meta(sample);
}

static void test_meta_in_every_format(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place,
                "cudatilestats tile-width=12 rows=3 per-channel=true whole-frame=true "
                "stats=deviation+sharpness+change+histogram bins=4",
                NULL);
    CvisTileParams params = cvis_tile_params();
    params.tile_width = 12;
    params.rows = 3;
    params.bins = 4;
    params.per_channel = params.whole_frame = true;
    params.stats |= CVIS_TILE_SHARPNESS | CVIS_TILE_CHANGE | CVIS_TILE_HISTOGRAM;
    for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
        g_auto(CvisImage) first = image_noise(format, 53, 31);
        g_auto(CvisImage) second = image_noise(format, 53, 31);
        rig_push(rig, &first);
        rig_push(rig, &second);
        g_auto(Results) actual_first = next_results(rig);
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_auto(Results) actual = results_in_meta(sample);
        g_auto(Results) expected_first = results_of(&params, NULL, &first);
        g_auto(Results) expected = results_of(&params, &first, &second);
        assert_results_near(&actual_first, &expected_first, 1e-5);
        assert_results_near(&actual, &expected, 1e-5);
        g_auto(CvisImage) passed = image_from_sample(sample);
        assert_images_equal(&passed, &second);
    }
}

static void test_video_is_not_copied(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place, "cudatilestats ! cudatilestats stats=mean threshold=0", NULL);
    g_auto(CvisImage) image = image_noise(CVIS_FORMAT_RGBA, 64, 48);
    g_autoptr(GstBuffer) input = rig_buffer(rig, &image);
    rig_push_buffer(rig, "in", rig_caps(rig, &image), gst_buffer_ref(input));
    g_autoptr(GstSample) sample = rig_pull(rig);
    /* Between two elements on the GPU, frames are in CUDA memory. */
    if (place != PLACE_GPU)
        g_assert_true(gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0) ==
                      gst_buffer_peek_memory(input, 0));
    g_auto(Results) results = results_in_meta(sample);
    g_assert_cmpuint(results.layout.stats, ==, CVIS_TILE_MEAN);
}

/* The samples are read after later frames have passed, and after the pipeline has gone. */
static void test_results_outlive_the_element(Place place)
{
    GstSample *samples[8];
    Rig *rig = rig_new(place, "cudatilestats stats=mean", NULL);
    for (int index = 0; index < 8; index++) {
        g_auto(CvisImage) image = flat(320, 240, index);
        rig_push(rig, &image);
        samples[index] = rig_pull(rig);
    }
    rig_free(rig);
    for (int index = 0; index < 8; index++) {
        g_auto(Results) results = results_in_meta(samples[index]);
        g_assert_cmpfloat(results_figure(&results, CVIS_TILE_MEAN, 39, 29), ==, index);
        gst_sample_unref(samples[index]);
    }
}

static void assert_next_map(const Rig *rig, const CvisTileParams *params, const CvisImage *image,
                            const char *dimensions)
{
    g_autoptr(GstSample) sample = rig_pull(rig);
    const GstStructure *caps = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
    g_assert_cmpstr(gst_structure_get_string(caps, "dimensions"), ==, dimensions);
    g_auto(Results) expected = results_of(params, NULL, image);
    g_auto(Results) actual = {expected.layout, NULL};
    gsize bytes = 0;
    gst_buffer_extract_dup(gst_sample_get_buffer(sample), 0, -1, (gpointer *)&actual.figures,
                           &bytes);
    g_assert_cmpuint(bytes, ==, cvis_tile_result_bytes(&expected.layout));
    assert_results_near(&actual, &expected, 1e-5);
}

static void test_map(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudatilestats output=map", NULL);
    g_auto(CvisImage) image = image_noise(CVIS_FORMAT_BGR, 61, 35);
    CvisTileParams params = cvis_tile_params();
    rig_push(rig, &image);
    assert_next_map(rig, &params, &image, "8:5:1:1");

    params.stats |= CVIS_TILE_MAXIMUM;
    params.tile_width = 20;
    g_object_set(rig->element, "stats", params.stats, "tile-width", 20, "whole-frame", TRUE, NULL);
    rig_push(rig, &image);
    assert_next_map(rig, &params, &image, "4:5:2:1");
}

static void test_threshold_adds_to_the_map(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudatilestats output=map stats=histogram bins=2", NULL);
    g_auto(CvisImage) image = image_noise(CVIS_FORMAT_GRAY8, 61, 35);
    CvisTileParams params = cvis_tile_params();
    params.bins = 2;
    for (int frame = 0; frame < 3; frame++) {
        const bool watches = frame == 1;
        g_object_set(rig->element, "threshold", watches ? 5.0 : G_MAXDOUBLE, NULL);
        params.stats = CVIS_TILE_HISTOGRAM | (watches ? CVIS_TILE_DEVIATION : 0);
        rig_push(rig, &image);
        assert_next_map(rig, &params, &image, watches ? "8:5:3:1" : "8:5:2:1");
    }
}

static void test_planar_tensor(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place, "cudatilestats output=map", "other/tensors,dimensions=5:3:1");
    g_auto(CvisImage) interleaved = image_noise(CVIS_FORMAT_RGB_F32, 40, 20);
    g_auto(CvisImage) planes = image_new(CVIS_FORMAT_GRAY_F32, 40, 60, CVIS_MEMORY_HOST);
    for (int y = 0; y < 60; y++)
        for (int x = 0; x < 40; x++)
            ((float *)cvis_row(planes.planes[0], y))[x] =
                ((float *)cvis_row(interleaved.planes[0], y % 20))[x * 3 + y / 20];
    GstCaps *caps = rig_caps(rig, &planes);
    gst_caps_set_simple(caps, "dimensions", G_TYPE_STRING, "40:20:3:1", NULL);
    rig_push_buffer(rig, "in", caps, rig_buffer(rig, &planes));
    const CvisTileParams params = cvis_tile_params();
    assert_next_map(rig, &params, &interleaved, "5:3:1");
}

static void test_byte_tensors(Place place)
{
    const struct {
        CvisFormat format;
        const char *dimensions;
    } cases[] = {{CVIS_FORMAT_GRAY8, "1:37:20"},
                 {CVIS_FORMAT_GRAY8, "37:20:1"},
                 {CVIS_FORMAT_RGB, "3:37:20"},
                 {CVIS_FORMAT_RGBA, "4:37:20"}};
    CvisTileParams params = cvis_tile_params();
    params.per_channel = true;
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *chain =
            g_strdup_printf("cudanormalize ! other/tensors,types=uint8,dimensions=%s ! "
                            "cudatilestats per-channel=true",
                            cases[index].dimensions);
        g_autoptr(Rig) rig = rig_new(place, chain, "other/tensors");
        g_auto(CvisImage) image = image_noise(cases[index].format, 37, 20);
        rig_push(rig, &image);
        g_auto(Results) actual = next_results(rig);
        g_auto(Results) expected = results_of(&params, NULL, &image);
        assert_results_near(&actual, &expected, 1e-5);
    }
}

static const uint8_t *pixel_at(const CvisImage *rgba, int x, int y)
{
    return (const uint8_t *)cvis_row(rgba->planes[0], y) + (size_t)4 * x;
}

static void test_overlay_marks_tiles(Place place)
{
    g_autoptr(Rig) rig = rig_new(place,
                                 "cudatilestats output=overlay stats=mean columns=3 rows=3 "
                                 "threshold=50 overlay-opacity=1",
                                 NULL);
    g_auto(CvisImage) image = flat(32, 20, 40);
    fill(&image, 10, 6, 11, 7, 200);
    fill(&image, 21, 13, 11, 7, 60);
    rig_push(rig, &image);
    g_auto(CvisImage) picture = rig_pull_image(rig);
    g_assert_cmpint(picture.format, ==, CVIS_FORMAT_RGBA);
    const uint8_t *hot = pixel_at(&picture, 10, 6);
    const uint8_t *mild = pixel_at(&picture, 21, 13);
    g_assert_cmpint(hot[0], >, 240);
    g_assert_cmpint(mild[0], <, 60);
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 32; x++) {
            const int value = ((const uint8_t *)cvis_row(image.planes[0], y))[x];
            const uint8_t *tinted = value == 200 ? hot : mild;
            g_assert_cmpmem(pixel_at(&picture, x, y), 4,
                            value == 40 ? (const uint8_t *)"(((\xff" : tinted, 4);
        }
}

/* videotestsrc draws the same colour in each format. */
static void test_overlay_keeps_colours(Place place)
{
    const char *const formats[] = {"NV12", "I420", "P010_10LE", "YUY2",
                                   "UYVY", "BGR",  "BGRx",      "RGBA"};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        g_autofree char *sink = rig_sink(place, NULL);
        g_autoptr(Rig) rig = rig_launch(
            place,
            "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffc08040 ! "
            "video/x-raw,format=%s,width=33,height=17 ! cudatilestats output=overlay "
            "overlay-opacity=0 ! %s",
            formats[index], sink);
        g_auto(CvisImage) picture = rig_pull_image(rig);
        for (int channel = 0; channel < 3; channel++)
            g_assert_cmpint(abs(pixel_at(&picture, 31, 16)[channel] - (0xc0 - 0x40 * channel)), <=,
                            3);
    }
}

static void test_overlay_keeps_the_shape(void)
{
    const char *const cases[][3] = {
        {"cudanormalize ! other/tensors",
         "videoscale ! video/x-raw,width=16,pixel-aspect-ratio=1/1",
         "video/x-raw,width=16,height=12"},
        {"cudanormalize ! other/tensors", "video/x-raw,pixel-aspect-ratio=[1/10,10/1]",
         "video/x-raw,width=32,height=24,pixel-aspect-ratio=1/1"},
        {"video/x-raw,interlace-mode=interleaved,pixel-aspect-ratio=4/3", "identity",
         "video/x-raw,interlace-mode=interleaved,pixel-aspect-ratio=4/3"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_launch(
            PLACE_CPU,
            "videotestsrc num-buffers=1 ! video/x-raw,width=32,height=24 ! identity ! %s ! "
            "cudatilestats output=overlay ! %s ! appsink name=out",
            cases[index][0], cases[index][1]);
        g_autoptr(GstSample) sample = rig_pull(rig);
        assert_caps_within(sample, cases[index][2]);
    }
}

static void assert_next_regions(const Rig *rig, const char *expected)
{
    g_autoptr(GstSample) sample = rig_pull(rig);
    g_autoptr(GString) text = g_string_new(NULL);
    GstVideoRegionOfInterestMeta *meta = NULL;
    for (int id = 0; (meta = gst_buffer_get_video_region_of_interest_meta_id(
                          gst_sample_get_buffer(sample), id));
         id++) {
        double peak = 0;
        gst_structure_get_double(gst_video_region_of_interest_meta_get_param(meta, "cudatilestats"),
                                 "peak", &peak);
        g_string_append_printf(text, "%s %g %ux%u+%u+%u;", g_quark_to_string(meta->roi_type), peak,
                               meta->w, meta->h, meta->x, meta->y);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_regions(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudatilestats watch=change threshold=10", NULL);
    g_auto(CvisImage) still = flat(43, 30, 100);
    g_auto(CvisImage) moved = flat(43, 30, 100);
    fill(&moved, 8, 0, 8, 8, 130);
    fill(&moved, 0, 8, 8, 8, 50);
    fill(&moved, 40, 24, 3, 6, 111);
    fill(&moved, 24, 0, 8, 8, 110);
    rig_push(rig, &still);
    assert_next_regions(rig, "");
    rig_push(rig, &moved);
    assert_next_regions(rig, "change 50 16x16+0+0;change 11 3x6+40+24;");
    /* The last frame is still known after such a change of settings. */
    g_object_set(rig->element, "merge-regions", FALSE, "threshold", 20.0, NULL);
    rig_push(rig, &still);
    assert_next_regions(rig, "change 30 8x8+8+0;change 50 8x8+0+8;");
}

static void test_flush_forgets_the_last_frame(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudatilestats stats=change threshold=0", NULL);
    g_auto(CvisImage) dark = flat(8, 8, 0);
    g_auto(CvisImage) bright = flat(8, 8, 200);
    rig_push(rig, &dark);
    assert_next_regions(rig, "");
    rig_wait_until_playing(rig);
    gst_element_send_event(rig_get(rig, "in"), gst_event_new_flush_start());
    gst_element_send_event(rig_get(rig, "in"), gst_event_new_flush_stop(TRUE));
    rig_push(rig, &bright);
    assert_next_regions(rig, "");
}

static void test_obstacles_in_disparity(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudatilestats stats=nearest threshold=2 below=true", NULL);
    g_auto(CvisImage) disparity = image_new(CVIS_FORMAT_GRAY16, 24, 8, CVIS_MEMORY_HOST);
    const int pixels[] = {10, 40, 0};
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 24; x++)
            ((uint16_t *)cvis_row(disparity.planes[0], y))[x] = pixels[x / 8] * 64;
    GstCaps *caps = rig_caps(rig, &disparity);
    gst_caps_set_simple(caps, "cvis-version", G_TYPE_INT, 1, "cvis-kind", G_TYPE_STRING,
                        "disparity", "cvis-width", G_TYPE_INT, 24, "cvis-height", G_TYPE_INT, 8,
                        "cvis-scale", G_TYPE_DOUBLE, 1.0 / 64, "cvis-fx", G_TYPE_DOUBLE, 500.0,
                        "cvis-baseline", G_TYPE_DOUBLE, 0.1, NULL);
    rig_push_buffer(rig, "in", caps, rig_buffer(rig, &disparity));
    assert_next_regions(rig, "nearest 1.25 8x8+8+0;");
}

static void test_messages(Place place)
{
    g_autoptr(Rig) rig = rig_new(place,
                                 "cudatilestats stats=mean+histogram bins=2 post-messages=true "
                                 "interval=200000000 threshold=100",
                                 NULL);
    for (int frame = 0; frame < 7; frame++) {
        g_auto(CvisImage) image = flat(16, 8, frame);
        fill(&image, 8, 0, 8, 8, frame == 2 ? 200 : 10);
        rig_push(rig, &image);
    }
    const int posted[] = {0, 2, 3, 6};
    for (size_t index = 0; index < G_N_ELEMENTS(posted); index++) {
        const int frame = posted[index];
        const int right = frame == 2 ? 200 : 10;
        g_autoptr(GstMessage) message = rig_wait(rig, GST_MESSAGE_ELEMENT);
        g_autofree char *text =
            g_strdup_printf("cudatilestats, columns=2, rows=1, mean=(double)%g, mean-tiles=<<%d.0, "
                            "%d.0>>, regions=%d, "
                            "histogram=(double)<%d, %d>, running-time=(guint64)%" G_GUINT64_FORMAT,
                            (frame + right) / 2.0, frame, right, frame == 2, frame == 2 ? 64 : 128,
                            frame == 2 ? 64 : 0, frame * GST_SECOND / 30);
        g_autoptr(GstStructure) expected = gst_structure_new_from_string(text);
        if (!gst_structure_is_subset(gst_message_get_structure(message), expected))
            g_error("%s is not %s", gst_structure_to_string(gst_message_get_structure(message)),
                    text);
    }
}

static void test_errors(Place place)
{
    const char *const cases[][3] = {
        {"cudatilestats tile-width=1", NULL, "tile width is 1"},
        {"cudatilestats output=map columns=2000", NULL, "2000 columns"},
        {"cudatilestats stats=nearest", NULL, "input-kind"},
        {"cudatilestats output=map", "other/tensors,dimensions=7:7:1", "256:256:1"},
        {"cudanormalize ! other/tensors,types=uint8,dimensions=8:6:3 ! cudatilestats", NULL,
         "as in 3:8:6"},
        {"cudatilestats tile-width=2 tile-height=2 stats=mean+histogram bins=256", NULL,
         "1028 MiB"},
    };
    g_auto(CvisImage) image = flat(2048, 2048, 0);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(place, cases[index][0], cases[index][1]);
        rig_push(rig, &image);
        rig_assert_error(rig, cases[index][2]);
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/tilestats/meta-in-every-format", test_meta_in_every_format);
    add_test_in_each_place("/tilestats/video-is-not-copied", test_video_is_not_copied);
    add_test_in_each_place("/tilestats/results-outlive-the-element",
                           test_results_outlive_the_element);
    add_test_in_each_place("/tilestats/map", test_map);
    add_test_in_each_place("/tilestats/threshold-adds-to-the-map", test_threshold_adds_to_the_map);
    add_test_in_each_place("/tilestats/planar-tensor", test_planar_tensor);
    add_test_in_each_place("/tilestats/byte-tensors", test_byte_tensors);
    add_test_in_each_place("/tilestats/overlay-marks-tiles", test_overlay_marks_tiles);
    add_test_in_each_place("/tilestats/overlay-keeps-colours", test_overlay_keeps_colours);
    g_test_add_func("/tilestats/overlay-keeps-the-shape", test_overlay_keeps_the_shape);
    add_test_in_each_place("/tilestats/regions", test_regions);
    add_test_in_each_place("/tilestats/flush", test_flush_forgets_the_last_frame);
    add_test_in_each_place("/tilestats/obstacles-in-disparity", test_obstacles_in_disparity);
    add_test_in_each_place("/tilestats/messages", test_messages);
    add_test_in_each_place("/tilestats/errors", test_errors);
    return g_test_run();
}
