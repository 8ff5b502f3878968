/* The calibration properties, on an element that has nothing else. */
#include "calibration-properties.h"
#include "calibration/samples.h"
#include "common/report.h"

G_DECLARE_FINAL_TYPE(GstCvisHolder, gst_cvis_holder, GST, CVIS_HOLDER, GstElement)
struct _GstCvisHolder {
    GstElement parent;
    GstCvisCalibration *calibration;
    int changes;
};
G_DEFINE_TYPE(GstCvisHolder, gst_cvis_holder, GST_TYPE_ELEMENT)

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstCvisCalibration *calibration = GST_CVIS_HOLDER(object)->calibration;
    g_assert_true(gst_cvis_calibration_set_property(calibration, id, value, spec));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GstCvisCalibration *calibration = GST_CVIS_HOLDER(object)->calibration;
    g_assert_true(gst_cvis_calibration_get_property(calibration, id, value, spec));
}

static void finalize(GObject *object)
{
    gst_cvis_calibration_free(GST_CVIS_HOLDER(object)->calibration);
    G_OBJECT_CLASS(gst_cvis_holder_parent_class)->finalize(object);
}

static void gst_cvis_holder_class_init(GstCvisHolderClass *klass)
{
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    gst_cvis_calibration_install_properties(G_OBJECT_CLASS(klass), true);
}

static void count_change(gpointer element, const GParamSpec *spec)
{
    GST_CVIS_HOLDER(element)->changes++;
}

static void gst_cvis_holder_init(GstCvisHolder *self)
{
    self->calibration = gst_cvis_calibration_new(self, count_change);
}

/* With a sample's first file, or with none. */
static GstCvisHolder *holder_new(const char *sample)
{
    /* Paths need not be UTF-8. */
    g_autofree char *path =
        sample ? write_scratch_file("caf\xe9.txt", sample_named(sample)->first, -1) : NULL;
    GstElement *element = g_object_new(gst_cvis_holder_get_type(), "calibration", path, NULL);
    g_autoptr(GstBus) bus = gst_bus_new();
    gst_element_set_bus(element, bus);
    g_autofree char *read_back = NULL;
    g_object_get(element, "calibration", &read_back, NULL);
    g_assert_cmpstr(read_back, ==, path);
    return gst_object_ref_sink(element);
}

static GstCvisCameras cameras;

static CvisStatus resolve(GstCvisHolder *holder, GstCvisCalibrationUse use)
{
    return gst_cvis_calibration_resolve(holder->calibration, use, 1280, 720, &cameras);
}

/* `words` is NULL for no error. */
static void assert_posted(GstCvisHolder *holder, const char *words)
{
    g_autoptr(GstMessage) message = gst_bus_pop(GST_ELEMENT_BUS(holder));
    g_assert_cmpint(message != NULL, ==, words != NULL);
    if (!message || !words)
        return;
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(message, &error, NULL);
    g_assert_nonnull(strstr(error->message, words));
}

static void test_uses(void)
{
    g_autoptr(GstCvisHolder) none = holder_new(NULL);
    assert_ok(resolve(none, GST_CVIS_USE_RECTIFICATION));
    g_assert_false(cameras.present);
    assert_fails(resolve(none, GST_CVIS_USE_DEPTH), CVIS_ERROR_ARGUMENT, "`calibration`");

    g_autoptr(GstCvisHolder) holder = holder_new("opencv-yaml");
    assert_ok(resolve(holder, GST_CVIS_USE_UNDISTORTION));
    g_assert_cmpfloat(cameras.rectification.views[0].ideal.fx, ==, 700.5);
    assert_ok(resolve(holder, GST_CVIS_USE_RECTIFICATION));
    const double tight = cameras.rectification.focal_length;
    assert_fails(resolve(holder, GST_CVIS_USE_DEPTH), CVIS_ERROR_FILE, "baseline=0.12");
    g_object_set(holder, "baseline", 0.3, "alpha", 1.0, NULL);
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    g_assert_cmpfloat_with_epsilon(cameras.rectification.baseline, 0.3, 1e-9);
    g_assert_cmpfloat(cameras.rectification.focal_length, <, tight);
}

static void test_text_settings(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new("kalibr");
    g_object_set(holder, "calibration-size", "big", NULL);
    assert_fails(resolve(holder, GST_CVIS_USE_DEPTH), CVIS_ERROR_ARGUMENT, "like 1280x720");
    g_object_set(holder, "calibration-size", "2560 X 1440", "calibration-cameras", "1,0,2", NULL);
    assert_fails(resolve(holder, GST_CVIS_USE_DEPTH), CVIS_ERROR_ARGUMENT, "like 2 or 2,3");
    g_object_set(holder, "calibration-cameras", "1", NULL);
    assert_ok(resolve(holder, GST_CVIS_USE_UNDISTORTION));
    g_assert_cmpfloat(cameras.rectification.views[0].camera.fx, ==, 351);
}

static void test_numbers(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new(NULL);
    gst_util_set_object_arg(G_OBJECT(holder), "intrinsics", "<500,510.5,640,360>");
    gst_util_set_object_arg(G_OBJECT(holder), "distortion", "<0.1,0,0,-0.01>");
    assert_fails(resolve(holder, GST_CVIS_USE_UNDISTORTION), CVIS_ERROR_ARGUMENT, "`lens-model`");
    gst_util_set_object_arg(G_OBJECT(holder), "lens-model", "equidistant");
    assert_ok(resolve(holder, GST_CVIS_USE_UNDISTORTION));
    const CvisCamera *camera = &cameras.rectification.views[0].camera;
    g_assert_cmpint(camera->model, ==, CVIS_LENS_EQUIDISTANT);
    g_assert_cmpfloat(camera->fy, ==, 510.5);
    g_assert_cmpfloat(camera->distortion[3], ==, -0.01);

    /* As a binding makes it of a list with integers in it. */
    char text[] = "<(int)400,410.5,(int)640,(float)360>"; /* the parser writes in it */
    g_auto(GValue) mixed = G_VALUE_INIT;
    g_value_init(&mixed, GST_TYPE_ARRAY);
    g_assert_true(gst_value_deserialize(&mixed, text));
    g_object_set_property(G_OBJECT(holder), "intrinsics", &mixed);
    assert_ok(resolve(holder, GST_CVIS_USE_UNDISTORTION));
    g_assert_cmpfloat(camera->fx, ==, 400);
}

static void test_last_good_stays(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new("kalibr");
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    g_autofree char *no_unit =
        write_scratch_file("rig.yml", sample_named("opencv-yaml")->first, -1);
    const char *const bad[][2] = {{"/no/such.yml", "/no/such.yml"}, {no_unit, "baseline="}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_object_set(holder, "calibration", bad[i][0], NULL);
        for (int step = 0; step < 2; step++) {
            g_object_set(holder, "alpha", step * 0.5, NULL);
            assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
            g_assert_cmpfloat_with_epsilon(cameras.rectification.baseline, 0.12, 1e-6);
            assert_posted(holder, step == 0 ? bad[i][1] : NULL);
        }
    }
    gst_cvis_calibration_reset(holder->calibration);
    assert_fails(resolve(holder, GST_CVIS_USE_DEPTH), CVIS_ERROR_FILE, "rig.yml");
}

static void test_files_change_together(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new("kalibr");
    g_autofree char *left = write_scratch_file("left.yml", sample_named("ros")->first, -1);
    g_autofree char *right = write_scratch_file("right.yml", sample_named("ros")->second, -1);
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    holder->changes = 0;

    /* A frame passes in the middle of a g_object_set(). */
    g_object_freeze_notify(G_OBJECT(holder));
    g_object_set(holder, "calibration", left, NULL);
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    g_object_set(holder, "calibration-extra", right, "baseline", 0.5, NULL);
    g_assert_cmpint(holder->changes, ==, 0);
    g_object_thaw_notify(G_OBJECT(holder));

    g_assert_cmpint(holder->changes, >, 0);
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    g_assert_cmpfloat_with_epsilon(cameras.rectification.baseline, 0.5, 1e-9);
    assert_posted(holder, NULL);
}

static void test_caps_prefer_the_size(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new("zed");
    g_autoptr(GstCaps) any = gst_caps_from_string(
        "video/x-raw(memory:CUDAMemory), width=[1,9999], height=[1,9999]; other/tensors");
    g_autoptr(GstCaps) ordered = gst_cvis_calibration_prefer_size(holder->calibration, any, 2, 1);
    g_autoptr(GstCaps) expected =
        gst_caps_from_string("video/x-raw(memory:CUDAMemory), width=2560, height=720;"
                             "video/x-raw(memory:CUDAMemory), width=3840, height=1080");
    gst_caps_append(expected, gst_caps_copy(any));
    g_assert_true(gst_caps_is_strictly_equal(ordered, expected));
}

/* Linking asks for caps, and a program may write its file between that and the start. */
static void test_files_are_read_at_the_start(void)
{
    g_autoptr(GstCvisHolder) holder = holder_new("opencv-yaml");
    g_autoptr(GstCaps) any = gst_caps_new_any();
    gst_caps_unref(gst_cvis_calibration_prefer_size(holder->calibration, any, 1, 1));
    g_free(write_scratch_file("caf\xe9.txt", sample_named("kalibr")->first, -1));
    gst_element_set_state(GST_ELEMENT(holder), GST_STATE_PAUSED);
    assert_ok(resolve(holder, GST_CVIS_USE_DEPTH));
    gst_element_set_state(GST_ELEMENT(holder), GST_STATE_NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init(NULL, NULL);
    gst_cvis_init();
    g_test_add_func("/calibration-properties/uses", test_uses);
    g_test_add_func("/calibration-properties/text-settings", test_text_settings);
    g_test_add_func("/calibration-properties/numbers", test_numbers);
    g_test_add_func("/calibration-properties/last-good-stays", test_last_good_stays);
    g_test_add_func("/calibration-properties/files-change-together", test_files_change_together);
    g_test_add_func("/calibration-properties/caps-prefer-the-size", test_caps_prefer_the_size);
    g_test_add_func("/calibration-properties/read-at-the-start", test_files_are_read_at_the_start);
    return g_test_run();
}
