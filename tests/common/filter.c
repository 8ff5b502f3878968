/* What every filter gets from the base class. */
#include <gst/check/gstharness.h>
#include <gst/controller/controller.h>

#include "common/filter.h"
#include "core/image.h"
#include "invert.h"
#include "support/rig.h"

static void assert_inverted(const CvisImage *actual, const CvisImage *input, int mask)
{
    g_auto(CvisImage) expected = image_copy_to(input, CVIS_MEMORY_HOST);
    for (int plane = 0; plane < cvis_format_planes(input->format); plane++)
        for (int y = 0; y < cvis_plane_rows(input->format, plane, input->height); y++)
            for (size_t x = 0; x < cvis_plane_row_bytes(input->format, plane, input->width); x++)
                ((uint8_t *)cvis_row(expected.planes[plane], y))[x] ^= mask;
    assert_images_equal(actual, &expected);
}

static void assert_next_is_inverted(const Rig *rig, const CvisImage *input, int mask)
{
    g_auto(CvisImage) output = rig_pull_image(rig);
    assert_inverted(&output, input, mask);
}

static void test_formats_and_modes(Place place)
{
    const int sizes[][2] = {{37, 21}, {1, 1}, {642, 11}};
    for (GstCvisMode mode = 0; mode <= GST_CVIS_MODE_PASSTHROUGH; mode++) {
        g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
        g_object_set(rig->element, "mode", mode, NULL);
        for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
            for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
                g_auto(CvisImage) input = image_noise(format, sizes[size][0], sizes[size][1]);
                rig_push(rig, &input);
                assert_next_is_inverted(rig, &input, mode <= GST_CVIS_MODE_IN_PLACE ? 255 : 0);
            }
        }
    }
}

/* Frames that are large and many, so that a missing wait between streams would show. */
static void test_chain_keeps_frames_apart(Place place)
{
    g_autoptr(Rig) rig = rig_new(place,
                                 "invert mask=1 ! invert mask=2 mode=1 ! queue ! invert mode=2 ! "
                                 "invert mode=3 ! invert mask=4 mode=1 ! invert mask=8",
                                 NULL);
    CvisImage inputs[12];
    for (size_t index = 0; index < G_N_ELEMENTS(inputs); index++)
        inputs[index] = image_noise(CVIS_FORMAT_RGBA, place == PLACE_CPU ? 64 : 1920, 700);
    for (size_t index = 0; index < G_N_ELEMENTS(inputs); index++)
        rig_push(rig, &inputs[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(inputs); index++) {
        assert_next_is_inverted(rig, &inputs[index], 15);
        cvis_image_free(&inputs[index]);
    }
    g_autoptr(GstCaps) between = gst_pad_get_current_caps(GST_BASE_TRANSFORM_SRC_PAD(rig->element));
    g_assert_cmpint(gst_caps_features_contains(gst_caps_get_features(between, 0),
                                               GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY),
                    ==, place != PLACE_CPU);
}

static void test_any_sink_gets_system_memory(Place place)
{
    g_autoptr(Rig) rig =
        rig_launch(place, "appsrc name=in ! invert mode=3 ! queue ! appsink name=out");
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_NV12, 33, 17);
    rig_push(rig, &input);
    g_autoptr(GstSample) sample = rig_pull(rig);
    g_assert_false(sample_is_in_cuda_memory(sample));
    g_assert_cmpuint(gst_buffer_get_size(gst_sample_get_buffer(sample)), ==, 36 * 18 + 36 * 9);
    g_auto(CvisImage) output = image_from_sample(sample);
    assert_images_equal(&output, &input);
}

static void test_frames_go_on_uncopied(Place place)
{
    for (GstCvisMode mode = GST_CVIS_MODE_INSPECT; mode <= GST_CVIS_MODE_PASSTHROUGH; mode++) {
        g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
        g_object_set(rig->element, "mode", mode, NULL);
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_RGBA, 16, 16);
        g_autoptr(GstBuffer) buffer = rig_buffer(rig, &input);
        rig_push_buffer(rig, "in", rig_caps(rig, &input), gst_buffer_ref(buffer));
        g_autoptr(GstSample) sample = rig_pull(rig);
        GstBuffer *output = gst_sample_get_buffer(sample);
        g_assert_true(gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(buffer, 0));
        g_assert_null(gst_buffer_get_video_region_of_interest_meta(buffer));
        g_assert_cmpint(gst_buffer_get_video_region_of_interest_meta(output) != NULL, ==,
                        mode == GST_CVIS_MODE_INSPECT);
    }
}

static void test_shared_input_is_not_edited(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "invert mode=1", NULL);
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 16, 16);
    g_autoptr(GstBuffer) buffer = rig_buffer(rig, &input);
    for (int round = 0; round < 2; round++) {
        rig_push_buffer(rig, "in", rig_caps(rig, &input), gst_buffer_ref(buffer));
        assert_next_is_inverted(rig, &input, 255);
    }
}

static void test_padded_rows(Place place)
{
    for (GstCvisMode mode = 0; mode <= GST_CVIS_MODE_PASSTHROUGH; mode++) {
        g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
        g_object_set(rig->element, "mode", mode, NULL);
        g_auto(CvisImage) whole = image_noise(CVIS_FORMAT_GRAY8, 64, 20);
        CvisImage part;
        assert_ok(cvis_image_view(&whole, 3, 2, 21, 9, &part));
        GstBuffer *buffer = rig_buffer(rig, &whole);
        gst_buffer_add_video_meta_full(buffer, 0, GST_VIDEO_FORMAT_GRAY8, 21, 9, 1,
                                       (gsize[4]){2 * 64 + 3}, (int[4]){64});
        rig_push_buffer(rig, "in", rig_caps(rig, &part), buffer);
        g_autoptr(GstSample) sample = rig_pull(rig);
        if (place != PLACE_CUDA_MEMORY)
            g_assert_cmpuint(gst_buffer_get_size(gst_sample_get_buffer(sample)), ==, 24 * 9);
        g_auto(CvisImage) output = image_from_sample(sample);
        assert_inverted(&output, &part, mode <= GST_CVIS_MODE_IN_PLACE ? 255 : 0);
    }
}

static void test_output_can_be_copied(Place place)
{
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY16, CVIS_FORMAT_NV12, CVIS_FORMAT_RGB_F32};
    g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        g_auto(CvisImage) input = image_noise(formats[index], 31, 15);
        rig_push(rig, &input);
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(gst_sample_get_buffer(sample));
        g_autoptr(GstSample) copied = gst_sample_new(copy, gst_sample_get_caps(sample), NULL, NULL);
        g_auto(CvisImage) output = image_from_sample(copied);
        assert_inverted(&output, &input, 255);
    }
}

static void test_input_returns_without_another_frame(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 16, 16);
    g_autoptr(GstBuffer) buffer = rig_buffer(rig, &input);
    rig_push_buffer(rig, "in", rig_caps(rig, &input), gst_buffer_ref(buffer));
    assert_next_is_inverted(rig, &input, 255);
    for (int waited = 0; !gst_buffer_is_writable(buffer); waited++) {
        g_assert_cmpint(waited, <, 60000);
        g_usleep(1000);
    }
}

static void test_buffers_are_reused(Place place)
{
    g_autofree char *sink = rig_sink(place, NULL);
    g_autoptr(Rig) rig = rig_launch(
        place, "videotestsrc num-buffers=100 ! invert mode=2 ! invert ! %s max-buffers=1", sink);
    const GQuark seen = g_quark_from_static_string("seen");
    int fresh = 0;
    for (GstSample *sample; (sample = rig_pull(rig)); gst_sample_unref(sample)) {
        gpointer memory = gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0);
        fresh += !gst_mini_object_get_qdata(memory, seen);
        gst_mini_object_set_qdata(memory, seen, memory, NULL);
    }
    g_assert_cmpint(fresh, >, 0);
    g_assert_cmpint(fresh, <=, 6);
}

static void test_controller(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
    g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, 1);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), GST_SECOND / 40, 7);
    GstObject *element = GST_OBJECT(rig->element);
    gst_object_add_control_binding(
        element, gst_direct_control_binding_new_absolute(element, "mask", source));
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 8, 8);
    rig_push(rig, &input);
    rig_push(rig, &input);
    assert_next_is_inverted(rig, &input, 1);
    assert_next_is_inverted(rig, &input, 7);
}

static void test_metas_with_positions(void)
{
    for (int width = 8; width <= 16; width += 8) {
        g_autofree char *caps = g_strdup_printf("video/x-raw,width=%d", width);
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, "invert crop=true", caps);
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 16, 16);
        GstBuffer *buffer = rig_buffer(rig, &input);
        g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-ntp");
        gst_buffer_add_reference_timestamp_meta(buffer, clock, 5, GST_CLOCK_TIME_NONE);
        gst_buffer_add_video_region_of_interest_meta(buffer, "face", 1, 2, 3, 4);
        const GstCvisDescription camera = {.camera = {10, 10, 7.5, 7.5}};
        gst_cvis_description_to_buffer(&camera, 16, 16, buffer);
        rig_push_buffer(rig, "in", rig_caps(rig, &input), buffer);

        g_autoptr(GstSample) sample = rig_pull(rig);
        GstBuffer *output = gst_sample_get_buffer(sample);
        g_assert_cmpint(gst_buffer_get_video_meta(output)->height, ==, 16);
        g_assert_nonnull(gst_buffer_get_reference_timestamp_meta(output, clock));
        g_assert_cmpint(gst_buffer_get_video_region_of_interest_meta(output) != NULL, ==,
                        width == 16);
        g_assert_cmpint(gst_buffer_get_custom_meta(output, GST_CVIS_CAMERA_META) != NULL, ==,
                        width == 16);
    }
}

static void assert_described(GstSample *sample, const GstCvisDescription *expected)
{
    GstCvisDescription in_caps = {0};
    GstCvisDescription in_meta = {0};
    gst_cvis_description_from_caps(gst_sample_get_caps(sample), 8, 6, &in_caps);
    gst_cvis_description_from_buffer(gst_sample_get_buffer(sample), 8, 6, &in_meta);
    g_assert_true(gst_cvis_description_equal(&in_caps, expected));
    g_assert_true(gst_cvis_description_equal(&in_meta, expected));
}

/* As version 1 is stored in recordings: this text must stay readable. */
#define STORED_CAPS                                                                                \
    "video/x-raw, format=GRAY16_LE, width=8, height=6, cvis-version=1, cvis-kind=disparity, "      \
    "cvis-unit=pixel, cvis-scale=0.015625, cvis-offset=-4.0, cvis-width=8, cvis-height=6, "        \
    "cvis-fx=700.1, cvis-fy=701.0, cvis-cx=3.5, cvis-cy=2.5, cvis-baseline=0.12, cvis-doffs=1.0"
static const GstCvisDescription stored = {GST_CVIS_KIND_DISPARITY, 1.0 / 64, -4,
                                          {700.1, 701, 3.5, 2.5},  0.12,     1};

static void test_description_from_caps(void)
{
    for (GstCvisMode mode = 0; mode <= GST_CVIS_MODE_PASSTHROUGH; mode++) {
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, "invert", NULL);
        g_object_set(rig->element, "mode", mode, NULL);
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY16, 8, 6);
        rig_push_buffer(rig, "in", gst_caps_from_string(STORED_CAPS), rig_buffer(rig, &input));
        g_autoptr(GstSample) sample = rig_pull(rig);
        assert_described(sample, &stored);
    }
}

static void test_description_survives_serialising(void)
{
    g_autoptr(GstBuffer) sent = gst_buffer_new();
    g_autoptr(GstBuffer) received = gst_buffer_new();
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    gst_cvis_description_to_buffer(&stored, 8, 6, sent);
    g_assert_true(gst_meta_serialize_simple(
        &gst_buffer_get_custom_meta(sent, GST_CVIS_DEPTH_META)->meta, bytes));
    guint32 consumed = 0;
    g_assert_nonnull(gst_meta_deserialize(received, bytes->data, bytes->len, &consumed));
    GstCvisDescription read;
    g_assert_true(gst_cvis_description_from_buffer(received, 8, 6, &read));
    g_assert_true(gst_cvis_description_equal(&read, &stored));

    g_assert_true(gst_cvis_description_from_buffer(received, 4, 3, &read));
    g_assert_cmpfloat(read.scale, ==, stored.scale);
    g_assert_cmpfloat(read.camera.fx, ==, 0);
}

static void test_input_kind(void)
{
    g_autoptr(Rig) rig = rig_new(PLACE_CPU, "invert", NULL);
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY16, 8, 6);
    const GstCvisDescription expected[] = {{0}, {.kind = GST_CVIS_KIND_DEPTH, .scale = 0.001}, {0}};
    const char *const kinds[] = {"auto", "depth", "picture"};
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++) {
        gst_util_set_object_arg(G_OBJECT(rig->element), "input-kind", kinds[index]);
        rig_push(rig, &input);
        g_autoptr(GstSample) sample = rig_pull(rig);
        assert_described(sample, &expected[index]);
    }
}

static void test_trailing_ones(void)
{
    const char *const spellings[] = {"3:8:6", "3:8:6:1", "3:8:6:1:1:1:1:1"};
    for (size_t index = 0; index < G_N_ELEMENTS(spellings); index++) {
        g_autofree char *caps = g_strdup_printf("other/tensors,dimensions=%s", spellings[index]);
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, "invert", caps);
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_RGB_F32, 8, 6);
        rig_push(rig, &input);
        assert_next_is_inverted(rig, &input, 255);
    }
}

static void test_pixels_are_square_unless_stated(void)
{
    g_autoptr(Rig) rig =
        rig_new(PLACE_CPU, "invert crop=true", "video/x-raw,pixel-aspect-ratio=[1/9,9/1]");
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 8, 6);
    rig_push_buffer(rig, "in", gst_caps_from_string("video/x-raw,format=GRAY8,width=8,height=6"),
                    rig_buffer(rig, &input));
    g_autoptr(GstSample) sample = rig_pull(rig);
    GstVideoInfo video;
    g_assert_true(gst_video_info_from_caps(&video, gst_sample_get_caps(sample)));
    g_assert_cmpint(video.par_n, ==, video.par_d);
}

static void test_bad_input(Place place)
{
    const char *const cases[][2] = {
        {"video/x-raw,format=GRAY8,width=16,height=17", "too short for the 16x17 frame"},
        {"video/x-raw,format=GRAY8,width=16385,height=1", "16385x1, but each side must be"},
        {"other/tensors,types=float32,dimensions=3:4:4:2", "dimensions are 3:4:4:2"},
        {"other/tensors,types=float32,dimensions=3:0:4", "dimensions are 3:0:4"},
    };
    g_auto(CvisImage) input = image_noise(CVIS_FORMAT_GRAY8, 16, 16);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(place, "invert", NULL);
        rig_push_buffer(rig, "in", gst_caps_from_string(cases[index][0]), rig_buffer(rig, &input));
        rig_assert_error(rig, cases[index][1]);
    }
    g_autoptr(Rig) rig = rig_new(place, "invert crop=true", "video/x-raw,width=32");
    rig_push(rig, &input);
    rig_assert_error(rig, "larger than the input");
}

static void test_no_such_gpu(void)
{
    g_autoptr(Rig) rig = rig_new(PLACE_CPU, "invert device=cuda cuda-device-id=99", NULL);
    rig_assert_error(rig, gpu_present() ? "there is no GPU 99" : "there is no usable GPU");
}

static void test_auto_says_when_it_takes_the_cpu(void)
{
    g_autoptr(Rig) rig = rig_parse(PLACE_CPU, "videotestsrc num-buffers=3 ! invert ! fakesink");
    gst_util_set_object_arg(G_OBJECT(rig->element), "device", "auto");
    gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
    for (int told = 0;; told++) {
        g_autoptr(GstMessage) message = rig_wait(rig, GST_MESSAGE_INFO | GST_MESSAGE_EOS);
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
            g_assert_cmpint(told, ==, gpu_present() ? 0 : 1);
            return;
        }
    }
}

static void test_input_context_is_adopted(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(Rig) rig = rig_new(PLACE_CUDA_MEMORY, "invert", NULL);
    GstCudaContext *contexts[] = {gst_cuda_context_new(0), shared_cuda_context()};
    for (size_t index = 0; index < G_N_ELEMENTS(contexts); index++) {
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_RGBA, 40, 30);
        rig_push_buffer(rig, "in", rig_caps(rig, &input),
                        buffer_from_image(&input, contexts[index]));
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_assert_true(gst_cvis_cuda_memory_of(gst_sample_get_buffer(sample))->context ==
                      contexts[index]);
        g_auto(CvisImage) output = image_from_sample(sample);
        assert_inverted(&output, &input, 255);
    }
    gst_object_unref(contexts[0]);
}

static void test_with_upstream_cuda_elements(void)
{
    g_autoptr(GstElementFactory) upload = gst_element_factory_find("cudaupload");
    if (!upload) {
        g_test_skip("no cudaupload");
        return;
    }
    const char *cuda = "video/x-raw(memory:CUDAMemory)";
    g_autofree char *chain = g_strdup_printf(
        "cudaupload ! %s ! invert mask=1 ! cudaconvert ! %s,format=BGRA ! invert mask=2 mode=1 ! "
        "cudaconvert ! %s,format=RGBA ! invert mask=4 ! %s ! cudadownload",
        cuda, cuda, cuda, cuda);
    g_autoptr(Rig) rig = rig_new(PLACE_GPU, chain, "video/x-raw");
    for (int round = 0; round < 8; round++) {
        g_auto(CvisImage) input = image_noise(CVIS_FORMAT_RGBA, 641, 361);
        rig_push(rig, &input);
        assert_next_is_inverted(rig, &input, 7);
    }
}

/* A frame that does not fit the caps shows whether it is looked at. */
static void test_no_work_while_stopping(void)
{
    GstHarness *harness = gst_harness_new("invert");
    gst_harness_set_src_caps_str(harness, "video/x-raw,format=GRAY8,width=8,height=4");
    g_assert_cmpint(gst_harness_push(harness, gst_harness_create_buffer(harness, 32)), ==,
                    GST_FLOW_OK);
    gst_pad_set_active(GST_BASE_TRANSFORM_SRC_PAD(harness->element), FALSE);
    g_assert_cmpint(gst_harness_push(harness, gst_harness_create_buffer(harness, 1)), ==,
                    GST_FLOW_FLUSHING);
    gst_harness_teardown(harness);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    invert_register();
    add_test_in_each_place("/filter/formats-and-modes", test_formats_and_modes);
    add_test_in_each_place("/filter/chain-keeps-frames-apart", test_chain_keeps_frames_apart);
    add_test_in_each_place("/filter/any-sink-gets-system-memory", test_any_sink_gets_system_memory);
    add_test_in_each_place("/filter/frames-go-on-uncopied", test_frames_go_on_uncopied);
    add_test_in_each_place("/filter/shared-input-is-not-edited", test_shared_input_is_not_edited);
    add_test_in_each_place("/filter/padded-rows", test_padded_rows);
    add_test_in_each_place("/filter/output-can-be-copied", test_output_can_be_copied);
    add_test_in_each_place("/filter/input-returns", test_input_returns_without_another_frame);
    add_test_in_each_place("/filter/buffers-are-reused", test_buffers_are_reused);
    add_test_in_each_place("/filter/controller", test_controller);
    add_test_in_each_place("/filter/bad-input", test_bad_input);
    g_test_add_func("/filter/metas-with-positions", test_metas_with_positions);
    g_test_add_func("/filter/description/from-caps", test_description_from_caps);
    g_test_add_func("/filter/description/serialising", test_description_survives_serialising);
    g_test_add_func("/filter/description/input-kind", test_input_kind);
    g_test_add_func("/filter/no-work-while-stopping", test_no_work_while_stopping);
    g_test_add_func("/filter/trailing-ones", test_trailing_ones);
    g_test_add_func("/filter/pixels-are-square-unless-stated",
                    test_pixels_are_square_unless_stated);
    g_test_add_func("/filter/device/no-such-gpu", test_no_such_gpu);
    g_test_add_func("/filter/device/auto", test_auto_says_when_it_takes_the_cpu);
    g_test_add_func("/filter/device/adopts-context", test_input_context_is_adopted);
    g_test_add_func("/filter/device/upstream-elements", test_with_upstream_cuda_elements);
    return g_test_run();
}
