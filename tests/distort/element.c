/* cudadistort's pictures, sizes and errors. */
#include <glib/gstdio.h>
#include <gst/controller/controller.h>
#include <math.h>

#include "core/image.h"
#include "distort/element-support.h"

static void test_every_format(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place, "cudadistort rotate=20 interpolation=cubic border-color=0xff00ff00", NULL);
    CvisDistortParams params = cvis_distort_params(131, 77);
    params.affine.rotate = 20;
    params.interpolation = CVIS_INTERPOLATION_CUBIC;
    params.border_color.green = 1;
    for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
        g_auto(CvisImage) input = noise(format, 131, 77);
        input.colorimetry.chroma_cosited_x = format == CVIS_FORMAT_NV12;
        assert_warps_as(rig, &input, &params);
    }
}

static void test_steps_compose(Place place)
{
    g_autoptr(Rig) rig = rig_new(place,
                                 "cudadistort " LENS " yaw=4 pinch=0.2 elastic=2 seed=5 scale=1.5 "
                                 "scale-x=-1 border=reflect matrix=\"<1,0.1,5,0,1.0,0,0,1e-3,1>\"",
                                 "video/x-raw,width=100,height=90");
    CvisDistortParams params = undistorting(&lens);
    params.output_width = 100;
    params.output_height = 90;
    params.yaw = 4;
    params.pinch = 0.2;
    params.elastic = 2;
    params.seed = 5;
    params.affine = (CvisAffine){.scale_x = -1.5, .scale_y = 1.5};
    params.border = CVIS_BORDER_REFLECT;
    params.has_matrix = true;
    memcpy(params.matrix, (double[]){1, 0.1, 5, 0, 1, 0, 0, 1e-3, 1}, sizeof params.matrix);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 160, 120);
    assert_warps_as(rig, &input, &params);
    g_object_set(rig->element, "projection", CVIS_PROJECTION_APPLY_LENS, NULL);
    params.projection = CVIS_PROJECTION_APPLY_LENS;
    assert_warps_as(rig, &input, &params);
}

static void test_downstream_chooses_the_size(Place place)
{
    const struct {
        CvisFormat format;
        const char *caps;
    } cases[] = {
        {CVIS_FORMAT_NV12, "video/x-raw,width=80"},
        {CVIS_FORMAT_GRAY8, "video/x-raw,height=60"},
        {CVIS_FORMAT_RGB, "video/x-raw,width=[16,80]"},
        {CVIS_FORMAT_RGB, "video/x-raw,height=[16,60]"},
        {CVIS_FORMAT_RGB, "video/x-raw,width=[16,100],height={30,60}"},
        {CVIS_FORMAT_RGB_F32, "other/tensors,dimensions=(string)3:80:60"},
    };
    CvisDistortParams params = cvis_distort_params(160, 120);
    params.output_width = 80;
    params.output_height = 60;
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(place, "cudadistort", cases[index].caps);
        g_auto(CvisImage) input = noise(cases[index].format, 160, 120);
        assert_warps_as(rig, &input, &params);
    }
}

static void test_passthrough(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort rotate=360 matrix=\"<1,0,0,0,1,0>\"", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 64, 48);
    g_autoptr(GstBuffer) buffer = rig_buffer(rig, &input);
    g_autoptr(GstSample) sample = rig_filter(rig, &input, gst_buffer_ref(buffer));
    g_assert_true(gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0) ==
                  gst_buffer_peek_memory(buffer, 0));
}

static void test_controller(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort", NULL);
    g_autoptr(GstControlSource) ramp = gst_interpolation_control_source_new();
    g_object_set(ramp, "mode", GST_INTERPOLATION_MODE_NONE, NULL);
    gst_object_add_control_binding(
        GST_OBJECT(rig->element),
        gst_direct_control_binding_new_absolute(GST_OBJECT(rig->element), "rotate", ramp));
    const double angles[] = {0, 10, -35, 0, 90};
    for (size_t frame = 0; frame < G_N_ELEMENTS(angles); frame++)
        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp),
                                           frame * GST_SECOND / 30, angles[frame]);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_I420, 64, 48);
    CvisDistortParams params = cvis_distort_params(64, 48);
    for (size_t frame = 0; frame < G_N_ELEMENTS(angles); frame++) {
        params.affine.rotate = angles[frame];
        assert_warps_as(rig, &input, &params);
    }
}

static void test_random_repeats_after_a_restart(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place, "cudadistort random-rotate=30 random-elastic=4 seed=9", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGB, 64, 48);
    CvisDistortParams params = cvis_distort_params(64, 48);
    params.random = (CvisDistortRanges){.rotate = 30, .elastic = 4};
    params.seed = 9;
    for (int run = 0; run < 2; run++) {
        for (params.frame = 0; params.frame < 3; params.frame++)
            assert_warps_as(rig, &input, &params);
        gst_element_set_state(rig->pipeline, GST_STATE_READY);
        gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
    }
}

static GstCaps *planar_caps(int width, int height, int channels)
{
    g_autofree char *dimensions = g_strdup_printf("%d:%d:%d", width, height, channels);
    return gst_caps_new_simple("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
                               G_TYPE_INT, 1, "types", G_TYPE_STRING, "float32", "dimensions",
                               G_TYPE_STRING, dimensions, NULL);
}

/* Sets a map that takes the rectangle at (left, 3), but says that it has `stated_height`. */
static void set_cropping_map(const Rig *rig, int left, int width, int height, int stated_height)
{
    float *map = g_new(float, 2L * width * height);
    for (int at = 0; at < width * height; at++) {
        const div_t pixel = div(at, width);
        map[at] = (float)(left + pixel.rem);
        map[width * height + at] = (float)(3 + pixel.quot);
    }
    g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(map, 2 * sizeof *map * width * height);
    g_autoptr(GstCaps) caps = planar_caps(width, stated_height, 2);
    g_autoptr(GstSample) sample = gst_sample_new(buffer, caps, NULL, NULL);
    g_object_set(rig->element, "map", sample, NULL);
}

static void assert_crops(Rig *rig, const CvisImage *input, int left, int top, int width, int height)
{
    CvisImage wanted;
    assert_ok(cvis_image_view(input, left, top, width, height, &wanted));
    rig_push(rig, input);
    g_auto(CvisImage) got = rig_pull_image(rig);
    assert_images_equal(&got, &wanted);
}

/* Takes the one error that is on the bus, and leaves the rig playing. */
static void assert_refused(const Rig *rig, const char *words)
{
    g_autoptr(GstMessage) message = rig_wait(rig, GST_MESSAGE_ERROR);
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(message, &error, NULL);
    if (!strstr(error->message, words))
        g_error("\"%s\" does not mention \"%s\"", error->message, words);
    g_assert_null(gst_bus_pop_filtered(GST_ELEMENT_BUS(rig->pipeline), GST_MESSAGE_ERROR));
}

static void test_map(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 160, 120);
    set_cropping_map(rig, 7, 90, 50, 50);
    assert_crops(rig, &input, 7, 3, 90, 50);
    set_cropping_map(rig, 20, 90, 50, 50);
    assert_crops(rig, &input, 20, 3, 90, 50);
    set_cropping_map(rig, 1, 33, 70, 70);
    assert_crops(rig, &input, 1, 3, 33, 70);
    set_cropping_map(rig, 9, 10, 10, 11);
    assert_crops(rig, &input, 1, 3, 33, 70);
    assert_refused(rig, "`map` has 800 bytes, but its dimensions need 880");
    g_object_set(rig->element, "map", NULL, NULL);
    assert_crops(rig, &input, 0, 0, 160, 120);
}

static void test_planar_tensor(void)
{
    g_autoptr(Rig) rig = rig_new(PLACE_CPU, "cudadistort shift-x=1 border-color=0xffff0000", NULL);
    float planes[30];
    for (int at = 0; at < 30; at++)
        planes[at] = (float)at;
    rig_push_buffer(rig, "in", planar_caps(5, 2, 3), gst_buffer_new_memdup(planes, sizeof planes));
    g_autoptr(GstSample) sample = rig_pull(rig);
    float got[30];
    gst_buffer_extract(gst_sample_get_buffer(sample), 0, got, sizeof got);
    for (int at = 0; at < 30; at++)
        g_assert_cmpfloat_with_epsilon(got[at], at % 5 ? at - 1 : at < 10, 1e-6);
}

static void test_bad_settings_stop_the_start(void)
{
    const char *const cases[][2] = {
        {"matrix=\"<1,2,0,2,4,0>\"", "matrix is singular"},
        {"matrix=\"<1,0,nan,0,1,0>\"", "number 3 of matrix is NaN"},
        {"matrix=\"<1,0,0,0>\"", "`matrix` has 4 numbers"},
        {"rotate=nan", "rotate is nan"},
        {"pinch=nan", "pinch is nan"},
        {"elastic=-1", "elastic is -1"},
        {LENS " alpha=nan", "`alpha` is nan"},
        {"scale=0", "scale is 0"},
        {"yaw=10", "need a calibration"},
        {"camera=left", "needs a `calibration`"},
        {"projection=apply-lens", "needs `calibration`"},
        {"calibration=/no/such.yml", "/no/such.yml"},
        {LENS " projection=equirectangular", "takes no calibration"},
        {"intrinsics=\"<100,100,80,45>\" calibration-size=160x90", "160x90"},
        {"intrinsics=\"<900,900,640,360>\"", "calibration-size"},
    };
    g_auto(CvisImage) input = noise(CVIS_FORMAT_GRAY8, 160, 120);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *element = g_strconcat("cudadistort ", cases[index][0], NULL);
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, element, NULL);
        rig_push(rig, &input);
        rig_assert_error(rig, cases[index][1]);
    }
}

static void test_bad_settings_leave_the_last_good(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort " LENS " matrix=\"<1,0,5,0,1,0>\"", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_GRAY8, 160, 120);
    CvisDistortParams params = undistorting(&lens);
    params.has_matrix = true;
    params.matrix[2] = 5;
    assert_warps_as(rig, &input, &params);

    const char *const cases[][4] = {
        {"rotate", "nan", "rotate is nan", "0"},
        {"pinch", "2", "pinch is 2", "0"},
        {"alpha", "nan", "`alpha` is nan", "-1"},
        {"alpha", "1.5", "`alpha` is 1.5", "-1"},
        {"camera", "right", "camera", "mono"},
        {"distortion", "<1.0>", "distortion", "<-0.25,0.06,0,0,0>"},
        {"matrix", "<1,2,0,2,4,0>", "singular", "<1,2,0,2,4,0>"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        gst_util_set_object_arg(G_OBJECT(rig->element), cases[index][0], cases[index][1]);
        assert_warps_as(rig, &input, &params);
        assert_warps_as(rig, &input, &params);
        assert_refused(rig, cases[index][2]);
        gst_util_set_object_arg(G_OBJECT(rig->element), cases[index][0], cases[index][3]);
    }
    params.affine.rotate = 5;
    g_object_set(rig->element, "rotate", 5.0, NULL);
    assert_warps_as(rig, &input, &params);
}

static void test_losing_the_lens_leaves_the_last_good(void)
{
    g_autoptr(Rig) rig = rig_new(PLACE_CPU, "cudadistort " LENS " yaw=5", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_GRAY8, 160, 120);
    CvisDistortParams params = undistorting(&lens);
    params.yaw = 5;
    assert_warps_as(rig, &input, &params);
    gst_util_set_object_arg(G_OBJECT(rig->element), "distortion", "<>");
    gst_util_set_object_arg(G_OBJECT(rig->element), "intrinsics", "<>");
    assert_warps_as(rig, &input, &params);
    assert_refused(rig, "need a calibration");

    g_object_set(rig->element, "yaw", 0.0, NULL);
    params = cvis_distort_params(160, 120);
    assert_warps_as(rig, &input, &params);
}

static void test_calibrated_size_is_preferred(void)
{
    g_autoptr(Rig) rig = rig_launch(PLACE_CPU, "videotestsrc num-buffers=1 ! cudadistort " LENS
                                               " ! appsink name=out");
    g_auto(CvisImage) got = rig_pull_image(rig);
    g_assert_cmpint(got.width, ==, 160);
    g_assert_cmpint(got.height, ==, 120);
}

static void test_rectifies_either_camera(Place place)
{
    const char *camera = "  camera_model: pinhole\n  distortion_model: radtan\n"
                         "  distortion_coeffs: [-0.25, 0.06, 0, 0]\n"
                         "  intrinsics: [100, 100, 79.5, 59.5]\n  resolution: [160, 120]\n";
    g_autofree char *text = g_strdup_printf(
        "cam0:\n%scam1:\n%s  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0.01], [0, 0, 1, 0], "
        "[0, 0, 0, 1]]\n",
        camera, camera);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    CvisCalibration calibration;
    CvisRectification rectification;
    assert_ok(cvis_calibration_load(&(CvisCalibrationParams){.path = path}, &calibration));
    assert_ok(cvis_rectification(&calibration.rigs[0], CVIS_ALPHA_AUTO, &rectification));

    g_autoptr(Rig) rig = rig_new(place, "cudadistort", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_YUY2, 160, 120);
    CvisDistortParams params = undistorting(&lens);
    g_object_set(rig->element, "calibration", path, NULL);
    for (int eye = 0; eye < 2; eye++) {
        gst_util_set_object_arg(G_OBJECT(rig->element), "camera", eye ? "right" : "left");
        params.view = rectification.views[eye];
        assert_warps_as(rig, &input, &params);
    }
    g_autoptr(GstSample) sample = rig_filter(rig, &input, NULL);
    const GstStructure *fields = meta_fields(sample, "GstCvisCameraMeta");
    g_assert_cmpfloat_with_epsilon(number_in(fields, "fx"), rectification.focal_length, 1e-6);
    g_remove(path);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/cudadistort/every-format", test_every_format);
    add_test_in_each_place("/cudadistort/steps-compose", test_steps_compose);
    add_test_in_each_place("/cudadistort/downstream-size", test_downstream_chooses_the_size);
    add_test_in_each_place("/cudadistort/passthrough", test_passthrough);
    add_test_in_each_place("/cudadistort/controller", test_controller);
    add_test_in_each_place("/cudadistort/random", test_random_repeats_after_a_restart);
    add_test_in_each_place("/cudadistort/map", test_map);
    add_test_in_each_place("/cudadistort/last-good", test_bad_settings_leave_the_last_good);
    add_test_in_each_place("/cudadistort/rectify", test_rectifies_either_camera);
    g_test_add_func("/cudadistort/planar-tensor", test_planar_tensor);
    g_test_add_func("/cudadistort/bad-start", test_bad_settings_stop_the_start);
    g_test_add_func("/cudadistort/lens-lost", test_losing_the_lens_leaves_the_last_good);
    g_test_add_func("/cudadistort/preferred-size", test_calibrated_size_is_preferred);
    return g_test_run();
}
