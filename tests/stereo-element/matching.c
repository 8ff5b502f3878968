/* cudastereo's pictures: formats, layouts, outputs, changes while playing, and what it refuses. */
#include <cudavision/colormap.h>
#include <gst/controller/controller.h>

#include "stereo-element/eyes.h"
#include "support/score.h"

enum {
    WIDTH = 75,
    HEIGHT = 41,
    DISPARITIES = 24
};

static CvisImage library_disparity(CvisStereoPreset preset, const CvisImage *left,
                                   const CvisImage *right)
{
    CvisStereoParams params = cvis_stereo_params(preset);
    params.disparities = DISPARITIES;
    return match_pair(&params, left, right, CVIS_MEMORY_HOST);
}

static void test_formats_and_presets(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=%d", DISPARITIES);
    const int sizes[][2] = {{WIDTH, HEIGHT}, {130, 20}, {17, 9}, {1, 1}};
    for (CvisFormat format = 0; format < CVIS_FORMAT_GRAY_F32; format++) {
        const int *size = sizes[format % G_N_ELEMENTS(sizes)];
        const CvisStereoPreset preset = format % 3;
        g_auto(CvisImage) first = wall_picture(size[0], size[1], 0, 0);
        g_auto(CvisImage) second = wall_picture(size[0], size[1], 6, 0);
        g_auto(CvisImage) left = grey_in_format(&first, format);
        g_auto(CvisImage) right = grey_in_format(&second, CVIS_FORMAT_GRAY_F32 - 1 - format);
        g_object_set(rig->element, "preset", preset, NULL);
        push_pair(rig, &left, &right);
        g_auto(CvisImage) actual = rig_pull_image(rig);
        g_auto(CvisImage) expected = library_disparity(preset, &left, &right);
        assert_images_equal(&actual, &expected);
    }
}

static void test_preview(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=%d output=preview", DISPARITIES);
    g_auto(CvisImage) left = wall_picture(WIDTH, HEIGHT, 0, 0);
    g_auto(CvisImage) right = wall_picture(WIDTH, HEIGHT, 9, 0);
    push_pair(rig, &left, &right);
    g_auto(CvisImage) actual = rig_pull_image(rig);
    g_auto(CvisImage) disparity = library_disparity(CVIS_STEREO_BALANCED, &left, &right);
    g_auto(CvisImage) expected = image_new(CVIS_FORMAT_RGBA, WIDTH, HEIGHT, CVIS_MEMORY_HOST);
    assert_ok(cvis_colormap(&disparity, 0, DISPARITIES * CVIS_DISPARITY_SCALE, &expected, NULL));
    assert_images_equal(&actual, &expected);
}

static void assert_unpacks(Place place, const char *layout, const char *multiview,
                           CvisFormat format, bool across, int first_eye)
{
    g_auto(CvisImage) both =
        image_new(CVIS_FORMAT_GRAY8, WIDTH << across, HEIGHT << !across, CVIS_MEMORY_HOST);
    for (int half = 0; half < 2; half++) {
        g_auto(CvisImage) eye = wall_picture(WIDTH, HEIGHT, half == first_eye ? 0 : 9, 0);
        CvisImage view;
        assert_ok(cvis_image_view(&both, half * across * WIDTH, half * !across * HEIGHT, WIDTH,
                                  HEIGHT, &view));
        assert_ok(cvis_image_copy(&eye, &view, NULL));
    }
    g_auto(CvisImage) frame = grey_in_format(&both, format);
    g_autofree char *element = g_strdup_printf("cudastereo disparities=24 layout=%s", layout);
    g_autoptr(Rig) rig = rig_new(place, element, NULL);
    GstCaps *caps = rig_caps(rig, &frame);
    if (multiview)
        gst_caps_set_simple(caps, "multiview-mode", G_TYPE_STRING, multiview, "multiview-flags",
                            GST_TYPE_VIDEO_MULTIVIEW_FLAGSET, first_eye, GST_FLAG_SET_MASK_EXACT,
                            NULL);
    rig_push_buffer(rig, "in", caps, rig_buffer(rig, &frame));
    g_autoptr(GstSample) sample = rig_pull(rig);
    g_assert_cmpfloat_with_epsilon(disparity_of(sample), 9, 0.1);
    g_assert_cmpfloat(number_in(gst_caps_get_structure(gst_sample_get_caps(sample), 0), "width"),
                      ==, WIDTH);
}

static void test_packed_frames(Place place)
{
    assert_unpacks(place, "side-by-side", NULL, CVIS_FORMAT_RGB, true, 0);
    assert_unpacks(place, "side-by-side", NULL, CVIS_FORMAT_NV12, true, 0);
    assert_unpacks(place, "top-bottom", NULL, CVIS_FORMAT_I420, false, 0);
    assert_unpacks(place, "auto", "top-bottom", CVIS_FORMAT_YUY2, false, 0);
    assert_unpacks(place, "auto", "side-by-side", CVIS_FORMAT_GRAY8, true, 1);
}

static void test_new_range_while_playing(Place place)
{
    g_autoptr(Rig) rig = eyes_new(place, "disparities=16");
    const int ranges[][2] = {{0, 5}, {-20, -12}, {30, 41}};
    for (size_t index = 0; index < G_N_ELEMENTS(ranges); index++) {
        g_object_set(rig->element, "min-disparity", ranges[index][0], NULL);
        push_wall(rig, 160, HEIGHT, ranges[index][1]);
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_assert_cmpfloat_with_epsilon(disparity_of(sample), ranges[index][1], 0.1);
        g_assert_cmpfloat(
            number_in(gst_caps_get_structure(gst_sample_get_caps(sample), 0), "cvis-offset"), ==,
            ranges[index][0]);
    }
    gst_util_set_object_arg(G_OBJECT(rig->element), "output", "preview");
    push_wall(rig, 160, HEIGHT, 41);
    g_auto(CvisImage) preview = rig_pull_image(rig);
    g_assert_cmpint(preview.format, ==, CVIS_FORMAT_RGBA);
}

static void test_controller(void)
{
    g_autoptr(Rig) rig = eyes_new(PLACE_CPU, "disparities=16");
    g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
    for (int frame = 0; frame < 3; frame++)
        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), frame * PERIOD,
                                           frame);
    gst_object_add_control_binding(
        GST_OBJECT(rig->element),
        gst_direct_control_binding_new_absolute(GST_OBJECT(rig->element), "min-disparity", source));
    for (int frame = 0; frame < 3; frame++) {
        push_wall(rig, WIDTH, HEIGHT, 8);
        g_autoptr(GstSample) sample = rig_pull(rig);
        g_assert_cmpfloat(number_in(meta_of(sample, "GstCvisDepthMeta"), "offset"), ==, frame);
    }
}

static void test_refusals(Place place)
{
    const char *const cases[][3] = {
        {"",
         "width=64,height=48 ! s.sink_left videotestsrc ! video/x-raw,width=32,height=48 ! "
         "s.sink_right",
         "64x48 and the right is 32x48"},
        {"", "width=64 ! s.", "one stream and no layout"},
        {"", "format=GRAY8 ! decodebin ! s.", "one stream and no layout"},
        {"layout=side-by-side", "width=65 ! s.", "two equal eyes"},
        {"layout=top-bottom", "width=64 ! s.sink_left videotestsrc ! s.sink_right", "remove it"},
        {"layout=top-bottom", "format=GRAY8,width=16385,height=2 ! s.", "16384"},
        {"layout=top-bottom output=depth", "width=64 ! s.", "calibration"},
        {"layout=top-bottom min-depth=1", "width=64 ! s.", "calibration"},
        {"layout=top-bottom calibration=/no/rig.yml", "width=64 ! s.", "/no/rig.yml"},
        {"layout=top-bottom ! video/x-raw,format=RGBA", "width=64 ! s.",
         "does not take the output"},
        {"layout=top-bottom device=cuda cuda-device-id=99", "width=64 ! s.", "GPU"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig =
            rig_launch(place, "cudastereo name=s %s ! fakesink videotestsrc ! video/x-raw,%s",
                       cases[index][0], cases[index][1]);
        rig_assert_error(rig, cases[index][2]);
    }
}

static void test_too_little_gpu_memory(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(Rig) rig = rig_launch(
        PLACE_GPU,
        "videotestsrc pattern=black ! video/x-raw,format=GRAY8,width=16384,height=16384 ! tee "
        "name=t "
        "cudastereo name=s disparities=1024 ! fakesink t. ! s.sink_left t. ! s.sink_right");
    rig_assert_error(rig, "MiB");
}

static void test_eyes_in_different_memories(void)
{
    if (skip_without_gpu())
        return;
    g_autoptr(Rig) rig = eyes_new(PLACE_GPU, "disparities=%d", DISPARITIES);
    GstCudaContext *other = gst_cuda_context_new(0);
    GstCudaContext *shared = shared_cuda_context();
    GstCudaContext *contexts[][2] = {
        {shared, other}, {other, shared}, {NULL, shared}, {other, NULL}};
    for (size_t pair = 0; pair < G_N_ELEMENTS(contexts); pair++) {
        CvisImage eyes[2];
        for (int eye = 0; eye < 2; eye++) {
            GstCudaContext *context = contexts[pair][eye];
            eyes[eye] = wall_picture(WIDTH, HEIGHT, 7 * eye, 50.0 * (double)pair);
            rig_push_buffer(
                rig, eye ? "right" : "left",
                caps_for_image(&eyes[eye], context ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST),
                buffer_from_image(&eyes[eye], context));
        }
        g_auto(CvisImage) actual = rig_pull_image(rig);
        g_auto(CvisImage) expected = library_disparity(CVIS_STEREO_BALANCED, &eyes[0], &eyes[1]);
        assert_images_equal(&actual, &expected);
        cvis_image_free(&eyes[0]);
        cvis_image_free(&eyes[1]);
    }
    gst_object_unref(other);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/cudastereo/formats-and-presets", test_formats_and_presets);
    add_test_in_each_place("/cudastereo/preview", test_preview);
    add_test_in_each_place("/cudastereo/packed-frames", test_packed_frames);
    add_test_in_each_place("/cudastereo/new-range-while-playing", test_new_range_while_playing);
    add_test_in_each_place("/cudastereo/refusals", test_refusals);
    g_test_add_func("/cudastereo/eyes-in-different-memories", test_eyes_in_different_memories);
    g_test_add_func("/cudastereo/controller", test_controller);
    g_test_add_func("/cudastereo/too-little-gpu-memory", test_too_little_gpu_memory);
    return g_test_run();
}
