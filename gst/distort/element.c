/* cudadistort: undistorts, rectifies and warps, all in one resampling.
 *
 *     gst-launch-1.0 v4l2src ! cudadistort calibration=camera.yml ! videoconvert ! autovideosink
 *
 * It posts no messages but errors. docs/cudadistort.md has the properties, signals and metas. */
#include "common/filter.h"
#include "common/report.h"
#include "distort/metas.h"

G_DECLARE_FINAL_TYPE(GstCvisDistort, gst_cvis_distort, GST, CVIS_DISTORT, GstCvisFilter)
struct _GstCvisDistort {
    GstCvisFilter parent;
    DistortProperties pending, active;
    GstSample *map; /* these two under the object lock */
    bool map_changed;

    DistortWarp warp;
    CvisDistort *painter; /* the warp with its map where the frames are */
};
G_DEFINE_TYPE(GstCvisDistort, gst_cvis_distort, GST_TYPE_CVIS_FILTER)
GST_ELEMENT_REGISTER_DEFINE(cudadistort, "cudadistort", GST_RANK_NONE, gst_cvis_distort_get_type())
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_cvis_distort_parent_class)

/* Negotiation */

static GstCaps *transform_caps(GstCvisFilter *filter, GstPadDirection direction, GstCaps *caps)
{
    g_autoptr(GstCaps) other = gst_caps_copy(caps);
    for (guint index = 0; index < gst_caps_get_size(caps); index++) {
        GstStructure *resized = gst_structure_copy(gst_caps_get_structure(caps, index));
        if (gst_structure_has_name(resized, GST_CVIS_TENSORS))
            gst_structure_remove_field(resized, "dimensions");
        else
            gst_structure_set(resized, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height",
                              GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
        other = gst_caps_merge_structure(other, resized);
    }
    if (direction == GST_PAD_SINK)
        return gst_caps_ref(other);
    return gst_cvis_calibration_prefer_size(GST_CVIS_DISTORT(filter)->warp.calibration, other, 1,
                                            1);
}

static GstCaps *caps_of_size(const GstCvisFormat *in, int width, int height)
{
    if (!in->is_tensor)
        return gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, width, "height", G_TYPE_INT,
                                   height, NULL);
    GstCvisTensor tensor = in->tensor;
    tensor.width = width;
    tensor.height = height;
    GstStructure *fields = gst_cvis_tensor_to_structure(&tensor);
    gst_cvis_tensor_allow_trailing_ones(fields);
    return gst_caps_new_full(fields, NULL);
}

/* The first choice is the size of the map or, with none, of the input. */
static GstCaps *fixate(GstCvisFilter *filter, const GstCvisFormat *in, GstCaps *outputs)
{
    DistortWarp *warp = &GST_CVIS_DISTORT(filter)->warp;
    distort_warp_read_map(warp); /* prepare() reports a failure */
    const CvisImage *map = warp->map.host;
    const int width = map->width > 0 ? map->width : in->width;
    const int height = map->width > 0 ? map->height : in->height;
    g_autoptr(GstCaps) size = caps_of_size(in, width, height);
    GstCaps *ordered = gst_caps_intersect_full(outputs, size, GST_CAPS_INTERSECT_FIRST);
    gst_caps_append(ordered, outputs);
    if (!in->is_tensor && !gst_caps_is_empty(ordered))
        gst_cvis_caps_keep_aspect(gst_caps_get_structure(ordered, 0), width, height);
    return ordered;
}

/* Frames */

static void commit(GstCvisFilter *filter)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(filter);
    if (self->map_changed)
        distort_warp_set_map(&self->warp, self->map);
    self->map_changed = self->warp.settled = false;
}

static void describe(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out,
                     GstCvisDescription *description)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(filter);
    if (distort_warp_settle(&self->warp, &self->active, in, out) == CVIS_OK &&
        !distort_warp_is_random(&self->warp)) {
        distort_describe(&self->warp, description);
        return;
    }
    /* A random camera is for each frame's meta alone, and prepare() reports a failure. */
    description->camera = (GstCvisIntrinsics){0};
    description->baseline = description->doffs = 0;
}

static CvisStatus prepare(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(filter);
    if (in->format != out->format ||
        (in->format == GST_CVIS_FORMAT_OTHER && in->tensor.channels != out->tensor.channels))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the output's `dimensions` must keep the input's channels and layout");
    CVIS_TRY(distort_warp_settle(&self->warp, &self->active, in, out));
    filter->moves_pixels =
        distort_warp_is_random(&self->warp) || !cvis_distort_is_identity(self->warp.distort);
    filter->mode = filter->moves_pixels ? GST_CVIS_MODE_TRANSFORM : GST_CVIS_MODE_PASSTHROUGH;
    return CVIS_OK;
}

static CvisStatus paint(GstCvisDistort *self, const GstCvisFrame *frame)
{
    CvisImage inputs[4];
    CvisImage outputs[4];
    int planes = 0;
    CVIS_TRY(gst_cvis_format_split(&self->parent.in.format, &frame->in, inputs, &planes));
    CVIS_TRY(gst_cvis_format_split(&self->parent.out.format, &frame->out, outputs, &planes));
    CvisDistortParams params = self->warp.params;
    CVIS_TRY(distort_map_planes(&self->warp.map, frame->in.memory, frame->stream, &params.map_x,
                                &params.map_y));
    const CvisColor color = params.border_color;
    const float parts[] = {color.red, color.green, color.blue, color.alpha};
    for (int plane = 0; plane < planes; plane++) {
        if (planes > 1)
            params.border_color = (CvisColor){parts[plane], parts[plane], parts[plane], 1};
        CVIS_TRY(self->painter ? cvis_distort_update(self->painter, &params)
                               : cvis_distort_new(&params, &self->painter));
        CVIS_TRY(cvis_distort(self->painter, &inputs[plane], &outputs[plane], frame->stream));
    }
    return CVIS_OK;
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(filter);
    CVIS_TRY(distort_warp_seek(&self->warp, frame->number));
    CVIS_TRY(paint(self, frame));
    if (distort_warp_is_random(&self->warp)) {
        frame->description = filter->in.format.description;
        distort_describe(&self->warp, &frame->description);
    }
    distort_add_metas(&self->warp, frame->input, frame->output);
    return CVIS_OK;
}

static void release(GstCvisFilter *filter)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(filter);
    g_clear_pointer(&self->painter, cvis_distort_free);
    distort_map_release(&self->warp.map);
}

static gboolean stop(GstBaseTransform *base)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(base);
    distort_warp_reset(&self->warp);
    GST_OBJECT_LOCK(self);
    distort_warp_set_map(&self->warp, self->map);
    GST_OBJECT_UNLOCK(self);
    return PARENT_CLASS->stop(base);
}

/* The object */

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(object);
    if (gst_cvis_calibration_set_property(self->warp.calibration, id, value, spec))
        return;
    if (id >= GST_CVIS_FIRST_SETTING) {
        gst_cvis_filter_set_setting(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(self);
    if (id == DISTORT_PROP_MATRIX)
        distort_store_matrix(&self->pending, value);
    else
        gst_mini_object_replace((GstMiniObject **)&self->map, g_value_get_boxed(value));
    self->map_changed |= id == DISTORT_PROP_MAP;
    gst_cvis_filter_mark_changed(self, spec);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(object);
    if (gst_cvis_calibration_get_property(self->warp.calibration, id, value, spec))
        return;
    if (id >= GST_CVIS_FIRST_SETTING) {
        gst_cvis_filter_get_setting(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(self);
    if (id == DISTORT_PROP_MATRIX)
        distort_load_matrix(&self->pending, value);
    else
        g_value_set_boxed(value, self->map);
    GST_OBJECT_UNLOCK(self);
}

static GstStructure *map_point(GstCvisDistort *self, bool to_output, double point[2])
{
    if (!distort_warp_map_point(&self->warp, to_output, point))
        return NULL;
    return gst_structure_new("point", "x", G_TYPE_DOUBLE, point[0], "y", G_TYPE_DOUBLE, point[1],
                             NULL);
}

static GstStructure *point_to_input(GstCvisDistort *self, double x, double y)
{
    return map_point(self, false, (double[]){x, y});
}

static GstStructure *point_to_output(GstCvisDistort *self, double x, double y)
{
    return map_point(self, true, (double[]){x, y});
}

static void add_point_signal(GstCvisDistortClass *klass, const char *name, GCallback handler)
{
    g_signal_new_class_handler(name, G_TYPE_FROM_CLASS(klass), G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
                               handler, NULL, NULL, NULL, GST_TYPE_STRUCTURE, 2, G_TYPE_DOUBLE,
                               G_TYPE_DOUBLE);
}

static void finalize(GObject *object)
{
    GstCvisDistort *self = GST_CVIS_DISTORT(object);
    g_clear_pointer(&self->map, gst_sample_unref);
    distort_warp_clear(&self->warp);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void gst_cvis_distort_class_init(GstCvisDistortClass *klass)
{
    gst_cvis_filter_class_setup(klass, GST_CVIS_IMAGE_CAPS, GST_CVIS_IMAGE_CAPS);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "CUDA distortion", "Filter/Effect/Video/Hardware",
        "Undistorts, rectifies and warps video in one resampling", "cudavision");
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_cvis_calibration_install_properties(object_class, true);
    distort_install_properties(object_class);
    add_point_signal(klass, "point-to-input", G_CALLBACK(point_to_input));
    add_point_signal(klass, "point-to-output", G_CALLBACK(point_to_output));
    distort_register_meta();

    GstCvisFilterClass *filter = GST_CVIS_FILTER_CLASS(klass);
    filter->parent.stop = stop;
    filter->transform_caps = transform_caps;
    filter->fixate = fixate;
    filter->describe = describe;
    filter->commit = commit;
    filter->prepare = prepare;
    filter->process = process;
    filter->release = release;
}

static void gst_cvis_distort_init(GstCvisDistort *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof self->active);
    distort_warp_init(&self->warp, self, gst_cvis_filter_mark_changed);
}
