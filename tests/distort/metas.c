/* What cudadistort's frames say about themselves, and what it does to measurements. */
#include <gst/analytics/analytics.h>
#include <math.h>

#include "calibration/matrix.h"
#include "core/image.h"
#include "distort/element-support.h"

static void map_point(const Rig *rig, const char *signal, double point[2])
{
    g_autoptr(GstStructure) mapped = NULL;
    g_signal_emit_by_name(rig->element, signal, point[0], point[1], &mapped);
    point[0] = number_in(mapped, "x");
    point[1] = number_in(mapped, "y");
}

/* The frames have twice the calibrated size, and the output another again. */
static void test_a_detection_maps_back(void)
{
    g_autoptr(Rig) rig =
        rig_new(PLACE_CPU, "cudadistort " LENS " rotate=10", "video/x-raw,width=240");
    g_auto(CvisImage) grey = noise(CVIS_FORMAT_GRAY8, 320, 240);
    g_autoptr(GstSample) sample = rig_filter(rig, &grey, NULL);
    const GstStructure *camera = meta_fields(sample, "GstCvisCameraMeta");
    g_assert_cmpfloat_with_epsilon(number_in(camera, "fx"), 150, 1e-9);
    g_assert_cmpfloat_with_epsilon(number_in(camera, "cx"), 119.5, 1e-9);

    const GstStructure *warp = meta_fields(sample, "GstCvisWarpMeta");
    double matrix[9];
    double rotation[9];
    numbers_in(warp, "intrinsics", matrix, 9);
    numbers_in(warp, "rotation", rotation, 9);
    CvisCamera source = {320, 240, matrix[0], matrix[4], matrix[2], matrix[5], .skew = matrix[1]};
    numbers_in(warp, "distortion", source.distortion, CVIS_MAX_COEFFICIENTS);
    g_assert_cmpfloat_with_epsilon(source.cx, 159.5, 1e-9);

    double point[2] = {200, 40};
    double ray[3] = {(point[0] - number_in(camera, "cx")) / number_in(camera, "fx"),
                     (point[1] - number_in(camera, "cy")) / number_in(camera, "fy"), 1};
    double pixel[2];
    cvis_matrix_transpose(rotation, rotation);
    cvis_matrix_apply(rotation, ray, ray);
    assert_ok(cvis_camera_project(&source, ray, 1, pixel));
    map_point(rig, "point-to-input", point);
    g_assert_cmpfloat(hypot(point[0] - pixel[0], point[1] - pixel[1]), <, 0.01);
    map_point(rig, "point-to-output", point);
    g_assert_cmpfloat(hypot(point[0] - 200, point[1] - 40), <, 0.01);
}

static void test_random_matrix_is_on_the_buffer(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort random-rotate=40 random-shift=5", NULL);
    g_auto(CvisImage) input = image_of_positions(80, 60);
    for (int frame = 0; frame < 3; frame++) {
        g_autoptr(GstSample) sample = rig_filter(rig, &input, NULL);
        g_auto(CvisImage) got = image_from_sample(sample);
        double matrix[9];
        numbers_in(meta_fields(sample, "GstCvisWarpMeta"), "matrix", matrix, 9);
        double at[3] = {position_at(&got, 50, 20)[0], position_at(&got, 50, 20)[1], 1};
        cvis_matrix_apply(matrix, at, at);
        g_assert_cmpfloat(hypot(at[0] - 50, at[1] - 20), <, 0.01);
    }
}

static void add_labelled_box(GstAnalyticsRelationMeta *meta, const char *label, int x)
{
    GstAnalyticsODMtd box;
    GstAnalyticsClsMtd class;
    const GQuark quark = g_quark_from_string(label);
    gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.5F, quark, &class);
    gst_analytics_relation_meta_add_od_mtd(meta, quark, x, 10, 20, 8, 0.75F, &box);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, box.id,
                                             class.id);
}

/* A quarter turn takes (x, y) to (y, 100 - x), and the shift then pushes x = 0 to 30 out. */
static void test_boxes_follow(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort rotate=90 shift-y=30", NULL);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 100, 100);
    GstBuffer *buffer = rig_buffer(rig, &input);
    gst_buffer_add_video_region_of_interest_meta(buffer, "gone", 0, 10, 20, 8);
    gst_video_region_of_interest_meta_add_param(
        gst_buffer_add_video_region_of_interest_meta(buffer, "cut", 20, 10, 20, 8),
        gst_structure_new_empty("note"));
    GstAnalyticsRelationMeta *analytics = gst_buffer_add_analytics_relation_meta(buffer);
    add_labelled_box(analytics, "gone", 0);
    add_labelled_box(analytics, "kept", 60);
    g_autoptr(GstSample) sample = rig_filter(rig, &input, buffer);
    GstBuffer *output = gst_sample_get_buffer(sample);

    const GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
    g_assert_cmpuint(gst_buffer_get_n_meta(output, api), ==, 1);
    GstVideoRegionOfInterestMeta *region = (void *)gst_buffer_get_meta(output, api);
    g_assert_true(region->x == 10 && region->y == 90 && region->w == 8 && region->h == 10);
    g_assert_nonnull(gst_video_region_of_interest_meta_get_param(region, "note"));

    analytics = gst_buffer_get_analytics_relation_meta(output);
    g_assert_cmpuint(gst_analytics_relation_get_length(analytics), ==, 2);
    GstAnalyticsMtd box;
    GstAnalyticsMtd class;
    GstVideoRectangle at;
    g_assert_true(gst_analytics_relation_meta_get_od_mtd(analytics, 0, &box));
    gst_analytics_od_mtd_get_location(&box, &at.x, &at.y, &at.w, &at.h, NULL);
    g_assert_true(at.x == 10 && at.y == 50 && at.w == 8 && at.h == 20);
    g_assert_true(gst_analytics_relation_meta_get_direct_related(
        analytics, box.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_cls_mtd_get_mtd_type(),
        NULL, &class));
    g_assert_cmpstr(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&class, 0)), ==, "kept");
}

static void test_depth_never_blends(Place place)
{
    g_autoptr(Rig) rig = rig_new(
        place, "cudadistort input-kind=depth rotate=17 scale=0.4 border-color=0xff808080", NULL);
    g_auto(CvisImage) input = image_new(CVIS_FORMAT_GRAY16, 90, 70, CVIS_MEMORY_HOST);
    for (int y = 0; y < 70; y++)
        for (int x = 0; x < 90; x++)
            ((uint16_t *)cvis_row(input.planes[0], y))[x] = (x / 3 + y / 4) % 3 * 1000;
    rig_push(rig, &input);
    g_auto(CvisImage) got = rig_pull_image(rig);
    int counts[3] = {0};
    for (int at = 0; at < 90 * 70; at++) {
        const int depth = ((uint16_t *)cvis_row(got.planes[0], at / 90))[at % 90];
        g_assert_true(depth == 0 || depth == 1000 || depth == 2000);
        counts[depth / 1000]++;
    }
    g_assert_cmpint(MIN(counts[1], counts[2]), >, 200);
}

static GstSample *filter_measurement(Rig *rig, CvisFormat format, const char *kind)
{
    g_auto(CvisImage) input = noise(format, 80, 60);
    GstCaps *caps = rig_caps(rig, &input);
    gst_caps_set_simple(caps, "cvis-version", G_TYPE_INT, 1, "cvis-kind", G_TYPE_STRING, kind,
                        "cvis-width", G_TYPE_INT, 80, "cvis-height", G_TYPE_INT, 60, "cvis-scale",
                        G_TYPE_DOUBLE, 1.0 / 64, "cvis-fx", G_TYPE_DOUBLE, 100.0, "cvis-fy",
                        G_TYPE_DOUBLE, 100.0, "cvis-cx", G_TYPE_DOUBLE, 39.5, "cvis-cy",
                        G_TYPE_DOUBLE, 29.5, "cvis-baseline", G_TYPE_DOUBLE, 0.1, NULL);
    rig_push_buffer(rig, "in", caps, rig_buffer(rig, &input));
    return rig_pull(rig);
}

/* Depth is fx * baseline / (value * scale), and a resize must not change it. */
static void test_resized_disparity_means_the_same_depth(void)
{
    g_autoptr(Rig) rig = rig_new(PLACE_CPU, "cudadistort", "video/x-raw,width=40");
    g_autoptr(GstSample) sample = filter_measurement(rig, CVIS_FORMAT_GRAY16, "disparity");
    const GstStructure *meta = meta_fields(sample, "GstCvisDepthMeta");
    const GstStructure *caps = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
    g_assert_cmpfloat_with_epsilon(number_in(meta, "fx"), 50, 1e-9);
    g_assert_cmpfloat(number_in(meta, "baseline"), ==, 0.1);
    g_assert_cmpfloat(number_in(meta, "scale"), ==, 0.5 / 64);
    g_assert_cmpfloat(number_in(caps, "cvis-scale"), ==, 0.5 / 64);
}

static void test_points_outside_are_nan(Place place)
{
    g_autoptr(Rig) rig = rig_new(place, "cudadistort shift-x=10.3", NULL);
    g_autoptr(GstSample) sample = filter_measurement(rig, CVIS_FORMAT_RGB_F32, "points");
    g_auto(CvisImage) got = image_from_sample(sample);
    for (int at = 0; at < 80 * 60; at++)
        g_assert_cmpint(isnan(position_at(&got, at % 80, at / 80)[2]) != 0, ==, at % 80 < 10);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/cudadistort/detection-maps-back", test_a_detection_maps_back);
    add_test_in_each_place("/cudadistort/random-matrix", test_random_matrix_is_on_the_buffer);
    add_test_in_each_place("/cudadistort/boxes", test_boxes_follow);
    add_test_in_each_place("/cudadistort/depth", test_depth_never_blends);
    g_test_add_func("/cudadistort/disparity", test_resized_disparity_means_the_same_depth);
    add_test_in_each_place("/cudadistort/points", test_points_outside_are_nan);
    return g_test_run();
}
