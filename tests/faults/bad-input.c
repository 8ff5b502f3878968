/* Odd buffers, damaged metas and extreme properties are handled, or refused with one error. */
#include <gst/analytics/analytics.h>
#include <gst/app/app.h>
#include <math.h>

#include "common/description.h"
#include "core/image.h"
#include "faults/subjects.h"

#define PICK(array) (array)[g_test_rand_int_range(0, G_N_ELEMENTS(array))]

enum {
    WIDTH = 44,
    HEIGHT = 18,
};

static Trial *fed_trial(const Subject *subject, Place place)
{
    return trial_new(subject, place, "appsrc name=in format=time", "identity");
}

/* Takes `caps` and `buffer`. Returns the checksum, or NULL for a refusal. */
static char *feed(Trial *trial, GstCaps *caps, GstBuffer *buffer)
{
    trial_set_state(trial, GST_STATE_PAUSED);
    rig_push_buffer(trial->rig, "in", caps, buffer);
    gst_app_src_end_of_stream(GST_APP_SRC(rig_get(trial->rig, "in")));
    char *checksum = trial_finish(trial);
    g_assert_cmpint(trial_assert_clear_errors(trial), ==, checksum == NULL);
    return checksum;
}

static CvisImage noise(CvisFormat format)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_rand_int());
    return image_random(format, WIDTH, HEIGHT, random);
}

/* Layouts */

typedef enum {
    PLAIN,
    PADDED,
    IN_PIECES,
    MISALIGNED, /* may be refused where a sample has two bytes */
    /* These are refused. */
    SHORT,
    NARROW_STRIDE,
    NEGATIVE_STRIDE,
    FAR_OFFSET,
    LAYOUTS,
} Layout;

/* The planes lie in reverse order, and the memory ends with the last pixel. */
static GstBuffer *lay_out(const Rig *rig, const CvisImage *image, const GstCaps *caps,
                          Layout layout)
{
    GstVideoInfo info;
    g_assert_true(gst_video_info_from_caps(&info, caps));
    guint8 bytes[CVIS_MAX_SIDE] = {0};
    const int planes = (int)GST_VIDEO_INFO_N_PLANES(&info);
    size_t size = 0;
    for (int plane = planes - 1; plane >= 0; plane--) {
        const size_t row_bytes = cvis_plane_row_bytes(image->format, plane, WIDTH);
        const int padding = 2 * g_test_rand_int_range(0, 9) + (layout == MISALIGNED);
        info.offset[plane] = size + padding;
        info.stride[plane] = (int)row_bytes + padding;
        for (int y = 0; y < cvis_plane_rows(image->format, plane, HEIGHT); y++) {
            memcpy(bytes + size + padding, cvis_row(image->planes[plane], y), row_bytes);
            size += info.stride[plane];
        }
    }
    const CvisImage row = {
        .format = CVIS_FORMAT_GRAY8, .width = (int)size, .height = 1, .planes = {{bytes, size}}};
    GstBuffer *buffer = rig_buffer(rig, &row);
    gst_buffer_set_size(buffer, (gssize)size - (layout == SHORT));
    if (layout == IN_PIECES) {
        const gsize cut = g_test_rand_int_range(1, (int)size);
        gst_buffer_remove_all_memory(buffer);
        buffer = gst_buffer_append(buffer, gst_buffer_new_memdup(bytes, cut));
        buffer = gst_buffer_append(buffer, gst_buffer_new_memdup(bytes + cut, size - cut));
    }
    GstVideoMeta *meta = gst_buffer_add_video_meta_full(
        buffer, 0, GST_VIDEO_INFO_FORMAT(&info), WIDTH, HEIGHT, planes, info.offset, info.stride);
    if (layout == NARROW_STRIDE || layout == NEGATIVE_STRIDE)
        meta->stride[0] = layout == NARROW_STRIDE ? WIDTH - 1 : -info.stride[0];
    if (layout == FAR_OFFSET)
        meta->offset[0] = G_MAXSIZE - 7;
    return buffer;
}

static char *feed_layout(const Subject *subject, Place place, const CvisImage *image, Layout layout)
{
    g_autoptr(Trial) trial = fed_trial(subject, place);
    GstCaps *caps = rig_caps(trial->rig, image);
    return feed(trial, caps,
                layout == PLAIN ? rig_buffer(trial->rig, image)
                                : lay_out(trial->rig, image, caps, layout));
}

static void test_layouts(const Subject *subject, Place place)
{
    for (CvisFormat format = 0; format < CVIS_FORMAT_GRAY_F32; format++) {
        if (!g_test_thorough() && format > CVIS_FORMAT_I420)
            break;
        g_auto(CvisImage) image = noise(format);
        g_autofree char *expected = feed_layout(subject, place, &image, PLAIN);
        g_assert_nonnull(expected);
        const bool wide = format == CVIS_FORMAT_GRAY16 || format == CVIS_FORMAT_P010;
        for (Layout layout = PADDED; layout < LAYOUTS; layout++) {
            g_autofree char *checksum = feed_layout(subject, place, &image, layout);
            const bool refused = layout >= SHORT || (layout == MISALIGNED && wide && !checksum);
            /* cudadistort picks its kernel by alignment, and its kernels may be a level apart. */
            const bool exact = place != PLACE_CUDA_MEMORY || !g_str_equal(subject->name, "distort");
            if (refused ? checksum != NULL
                        : !checksum || (exact && !g_str_equal(checksum, expected)))
                g_error("%s in layout %d gives %s", cvis_format_name(format), layout, checksum);
        }
    }
}

/* Metas */

static int odd_int(void)
{
    const int numbers[] = {0, 1, -1, 7, WIDTH, HEIGHT, 16385, G_MAXINT, G_MININT};
    return PICK(numbers);
}

static void damage(GstStructure *fields)
{
    const double numbers[] = {0, -1, 1e-320, 1e-30, 1e30, G_MAXDOUBLE, -G_MAXDOUBLE, INFINITY, NAN};
    const char *const texts[] = {"", "picture", "depth", "disparity", "points", "%s", NULL};
    for (int changes = g_test_rand_int_range(1, 4); changes > 0; changes--) {
        g_autofree char *name = g_strdup(gst_structure_nth_field_name(
            fields, g_test_rand_int_range(0, gst_structure_n_fields(fields))));
        const GType types[] = {G_TYPE_NONE, G_TYPE_INT, G_TYPE_DOUBLE, G_TYPE_STRING};
        const GType type =
            g_test_rand_int_range(0, 4) ? gst_structure_get_field_type(fields, name) : PICK(types);
        if (type == G_TYPE_INT)
            gst_structure_set(fields, name, type, odd_int(), NULL);
        else if (type == G_TYPE_DOUBLE)
            gst_structure_set(fields, name, type, PICK(numbers), NULL);
        else if (type == G_TYPE_STRING)
            gst_structure_set(fields, name, type, PICK(texts), NULL);
        else
            gst_structure_remove_field(fields, name);
    }
}

static void add_odd_boxes(GstBuffer *buffer)
{
    GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
    const GQuark label = g_quark_from_static_string("box");
    for (int boxes = g_test_rand_int_range(0, 8); boxes > 0; boxes--) {
        gst_buffer_add_video_region_of_interest_meta_id(buffer, label, odd_int(), odd_int(),
                                                        odd_int(), odd_int());
        GstAnalyticsMtd box;
        GstAnalyticsMtd class;
        gst_analytics_relation_meta_add_od_mtd(meta, label, odd_int(), odd_int(), odd_int(),
                                               odd_int(), 1, &box);
        gst_analytics_relation_meta_add_one_cls_mtd(meta, 1, label, &class);
        gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                                                 g_test_rand_int_range(0, (int)class.id), class.id);
    }
}

/* No meta is worth a frame. */
static void test_metas(const Subject *subject, Place place)
{
    g_auto(CvisImage) image = noise(CVIS_FORMAT_GRAY16);
    g_autoptr(Trial) trial = fed_trial(subject, place);
    trial_set_state(trial, GST_STATE_PAUSED);
    const int frames = g_test_thorough() ? 5000 : 200;
    for (int frame = 0; frame < frames; frame++) {
        const GstCvisDescription sound = {
            g_test_rand_int_range(0, GST_CVIS_KIND_POINTS + 1), 0.01, 2, {50, 50, 22, 9}, 0.1, 1};
        GstBuffer *buffer = rig_buffer(trial->rig, &image);
        gst_cvis_description_to_buffer(&sound, WIDTH, HEIGHT, buffer);
        damage(gst_custom_meta_get_structure(gst_buffer_get_custom_meta(
            buffer, sound.kind ? GST_CVIS_DEPTH_META : GST_CVIS_CAMERA_META)));
        add_odd_boxes(buffer);
        rig_push_buffer(trial->rig, "in", rig_caps(trial->rig, &image), buffer);
    }
    g_free(feed(trial, rig_caps(trial->rig, &image), rig_buffer(trial->rig, &image)));
    trial_assert_no_error(trial);
    g_assert_cmpuint(trial->frames, ==, frames + 1);
}

/* Properties */

static void try_value(const Subject *subject, Place place, GParamSpec *spec, double number)
{
    g_auto(GValue) given = G_VALUE_INIT;
    g_auto(GValue) value = G_VALUE_INIT;
    if (G_IS_PARAM_SPEC_ENUM(spec)) {
        g_value_set_enum(g_value_init(&value, spec->value_type), (int)number);
    } else {
        g_value_set_double(g_value_init(&given, G_TYPE_DOUBLE), number);
        g_value_transform(&given, g_value_init(&value, spec->value_type));
    }
    g_test_message("%s=%g", spec->name, number);
    g_auto(CvisImage) image = noise(CVIS_FORMAT_GRAY16);
    g_autoptr(Trial) trial = fed_trial(subject, place);
    g_object_set_property(G_OBJECT(trial->element), spec->name, &value);
    g_free(feed(trial, rig_caps(trial->rig, &image), rig_buffer(trial->rig, &image)));
}

static void test_properties(const Subject *subject, Place place)
{
    g_autoptr(Trial) trial = fed_trial(subject, place);
    guint count = 0;
    GParamSpec **specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(trial->element), &count);
    for (guint index = 0; index < count; index++) {
        GParamSpec *spec = specs[index];
        if (!(spec->flags & GST_PARAM_MUTABLE_PLAYING) ||
            !g_str_has_prefix(g_type_name(spec->owner_type), "GstCvis"))
            continue;
#define TRY_ENDS(TYPE)                                                                             \
    if (G_IS_PARAM_SPEC_##TYPE(spec)) {                                                            \
        try_value(subject, place, spec, G_PARAM_SPEC_##TYPE(spec)->minimum);                       \
        try_value(subject, place, spec, G_PARAM_SPEC_##TYPE(spec)->maximum);                       \
    }
        TRY_ENDS(INT)
        TRY_ENDS(FLOAT)
        TRY_ENDS(DOUBLE)
        const GEnumClass *values =
            G_IS_PARAM_SPEC_ENUM(spec) ? G_PARAM_SPEC_ENUM(spec)->enum_class : NULL;
        for (guint each = 0; values && each < values->n_values; each++)
            try_value(subject, place, spec, values->values[each].value);
    }
    g_free(specs);
}

static void test_cuda_memory_from_the_cpu(void)
{
    const Subject blur = {.element = "cudablur"};
    g_autoptr(Trial) trial =
        trial_new(&blur, PLACE_CPU, "videotestsrc", "video/x-raw(memory:CUDAMemory) ! identity");
    g_assert_null(trial_finish(trial));
    g_assert_cmpint(trial_assert_clear_errors(trial), ==, 1);
}

void add_bad_input_tests(void)
{
    g_test_add_func("/bad-input/cuda-memory-from-the-cpu", test_cuda_memory_from_the_cpu);
    add_fault_test("/bad-input/layouts", test_layouts);
    add_fault_test("/bad-input/metas", test_metas);
    add_fault_test("/bad-input/properties", test_properties);
}
