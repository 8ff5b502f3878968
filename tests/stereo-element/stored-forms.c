/* What users have stored must open in every later version. Never edit these bytes: add to them. */
#include "common/format.h"
#include "common/report.h"
#include "support/rig.h"

static const GstCvisDescription disparity = {.kind = GST_CVIS_KIND_DISPARITY,
                                             .scale = 0.015625,
                                             .offset = -8,
                                             .camera = {500, 501, 1.5, 0.5},
                                             .baseline = 0.125,
                                             .doffs = 2.5};
static const GstCvisDescription depth = {
    .kind = GST_CVIS_KIND_DEPTH, .scale = 0.001, .camera = {500, 501, 1.5, 0.5}, .baseline = 0.125};
static const GstCvisDescription points = {.kind = GST_CVIS_KIND_POINTS, .scale = 1};
static const GstCvisDescription picture = {.camera = {500, 501, 1.5, 0.5}};

static void test_caps(void)
{
    const struct {
        const GstCvisDescription *description;
        const char *text;
    } stored[] = {
        {&disparity,
         "video/x-raw, format=(string)GRAY16_LE, width=(int)4, height=(int)2, cvis-version=(int)1, "
         "cvis-kind=(string)disparity, cvis-width=(int)4, cvis-height=(int)2, "
         "cvis-unit=(string)pixel, "
         "cvis-scale=(double)0.015625, cvis-offset=(double)-8, cvis-fx=(double)500, "
         "cvis-fy=(double)501, "
         "cvis-cx=(double)1.5, cvis-cy=(double)0.5, cvis-baseline=(double)0.125, "
         "cvis-doffs=(double)2.5"},
        {&depth,
         "video/x-raw, format=(string)GRAY16_LE, width=(int)4, height=(int)2, cvis-version=(int)1, "
         "cvis-kind=(string)depth, cvis-width=(int)4, cvis-height=(int)2, cvis-unit=(string)metre, "
         "cvis-scale=(double)0.001, cvis-offset=(double)0, cvis-fx=(double)500, "
         "cvis-fy=(double)501, "
         "cvis-cx=(double)1.5, cvis-cy=(double)0.5, cvis-baseline=(double)0.125, "
         "cvis-doffs=(double)0"},
        {&points,
         "other/tensors, format=(string)static, num_tensors=(int)1, types=(string)float32, "
         "dimensions=(string)3:4:2:1, cvis-version=(int)1, cvis-kind=(string)points, "
         "cvis-width=(int)4, "
         "cvis-height=(int)2, cvis-unit=(string)metre, cvis-scale=(double)1, "
         "cvis-offset=(double)0"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(stored); index++) {
        g_autoptr(GstCaps) caps = gst_caps_from_string(stored[index].text);
        GstCvisFormat format;
        assert_ok(gst_cvis_format_from_caps(caps, "the recording", &format));
        g_assert_true(gst_cvis_description_equal(&format.description, stored[index].description));
        g_autoptr(GstCaps) written = gst_caps_copy(caps);
        gst_cvis_description_to_caps(stored[index].description, 4, 2, written);
        g_assert_true(gst_caps_is_strictly_equal(written, caps));
    }
}

static void assert_meta_is(const GstCvisDescription *description, const char *bytes, size_t size)
{
    g_autoptr(GstBuffer) received = gst_buffer_new();
    guint32 consumed = 0;
    GstCvisDescription read;
    g_assert_nonnull(gst_meta_deserialize(received, (const guint8 *)bytes, size, &consumed));
    g_assert_true(gst_cvis_description_from_buffer(received, 4, 2, &read));
    g_assert_true(gst_cvis_description_equal(&read, description));

    g_autoptr(GstBuffer) sent = gst_buffer_new();
    g_autoptr(GByteArray) written = g_byte_array_new();
    gpointer first = NULL;
    gst_cvis_description_to_buffer(description, 4, 2, sent);
    g_assert_true(gst_meta_serialize_simple(gst_buffer_iterate_meta(sent, &first), written));
    g_assert_cmpmem(written->data, written->len, bytes, size);
}

static void test_metas(void)
{
    static const char depth_meta[] =
        "\x1b\x01\x00\x00\x10\x00\x00\x00"
        "GstCvisDepthMeta\0\0"
        "GstCvisDepthMeta, version=(int)1, kind=(string)disparity, width=(int)4, height=(int)2, "
        "unit=(string)pixel, scale=(double)0.015625, offset=(double)-8, fx=(double)500, "
        "fy=(double)501, cx=(double)1.5, cy=(double)0.5, baseline=(double)0.125, "
        "doffs=(double)2.5;";
    static const char camera_meta[] =
        "\xb1\x00\x00\x00\x11\x00\x00\x00"
        "GstCvisCameraMeta\0\0"
        "GstCvisCameraMeta, version=(int)1, kind=(string)picture, width=(int)4, height=(int)2, "
        "fx=(double)500, fy=(double)501, cx=(double)1.5, cy=(double)0.5;";
    assert_meta_is(&disparity, depth_meta, sizeof depth_meta);
    assert_meta_is(&picture, camera_meta, sizeof camera_meta);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    gst_cvis_init();
    g_test_add_func("/stored-forms/version-1/caps", test_caps);
    g_test_add_func("/stored-forms/version-1/metas", test_metas);
    return g_test_run();
}
