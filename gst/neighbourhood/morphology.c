/* cudamorphology: dilation, erosion and the operations made of them, in grey levels.
 *
 *   gst-launch-1.0 videotestsrc ! cudamorphology operation=open size=7 shape=ellipse \
 *       ! videoconvert ! autovideosink
 */
#include <cudavision/morphology.h>

#include "base.h"

enum {
    PROP_MASK = 1,
};

typedef struct {
    CvisMorphologyParams params;
    unsigned border_color;
} Settings;
#define SETTING(field) GST_CVIS_SETTING(Settings, field)

G_DECLARE_FINAL_TYPE(GstCvisMorphology, gst_cvis_morphology, GST, CVIS_MORPHOLOGY,
                     GstCvisNeighbourhood)
struct _GstCvisMorphology {
    GstCvisNeighbourhood parent;
    Settings pending, active;
    char *pending_mask, *active_mask;
    CvisMorphologyParams prepared;
};
G_DEFINE_TYPE(GstCvisMorphology, gst_cvis_morphology, GST_TYPE_CVIS_NEIGHBOURHOOD)
GST_ELEMENT_REGISTER_DEFINE(cudamorphology, "cudamorphology", GST_RANK_NONE,
                            gst_cvis_morphology_get_type())

static GST_CVIS_DEFINE_ENUM(
    operation_get_type, "GstCvisMorphologyOperation",
    {CVIS_MORPHOLOGY_DILATE, "The window's maximum: thickens what is bright", "dilate"},
    {CVIS_MORPHOLOGY_ERODE, "The window's minimum: thins what is bright", "erode"},
    {CVIS_MORPHOLOGY_OPEN, "Erode, then dilate: removes bright specks", "open"},
    {CVIS_MORPHOLOGY_CLOSE, "Dilate, then erode: fills dark holes", "close"},
    {CVIS_MORPHOLOGY_GRADIENT, "Dilation minus erosion: outlines", "gradient"},
    {CVIS_MORPHOLOGY_TOP_HAT, "Input minus opening: small bright things", "top-hat"},
    {CVIS_MORPHOLOGY_BLACK_HAT, "Closing minus input: small dark things", "black-hat"});

static GST_CVIS_DEFINE_ENUM(shape_get_type, "GstCvisShape",
                            {CVIS_SHAPE_RECTANGLE, "A rectangle, to 255 x 255", "rectangle"},
                            {CVIS_SHAPE_CROSS, "A cross, to 31 x 31", "cross"},
                            {CVIS_SHAPE_ELLIPSE, "An ellipse, to 31 x 31", "ellipse"});

/* A difference of two depths is no depth. */
static void describe(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out,
                     GstCvisDescription *description)
{
    if (GST_CVIS_MORPHOLOGY(filter)->active.params.operation >= CVIS_MORPHOLOGY_GRADIENT)
        *description = (GstCvisDescription){.camera = description->camera};
}

static void commit(GstCvisFilter *filter)
{
    GstCvisMorphology *self = GST_CVIS_MORPHOLOGY(filter);
    g_free(self->active_mask);
    self->active_mask = g_strdup(self->pending_mask);
}

static CvisStatus prepare(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out)
{
    GstCvisMorphology *self = GST_CVIS_MORPHOLOGY(filter);
    self->prepared = self->active.params;
    if (self->prepared.height == 0)
        self->prepared.height = self->prepared.width;
    return self->active_mask ? cvis_morphology_parse_mask(self->active_mask, &self->prepared)
                             : CVIS_OK;
}

static CvisStatus morph_part(GstCvisFilter *filter, const GstCvisPart *part)
{
    CvisMorphologyParams *params = &GST_CVIS_MORPHOLOGY(filter)->prepared;
    params->border_color = part->border_color;
    params->frame = part->frame;
    return cvis_morphology(params, &part->in, &part->out, part->scratch, part->stream);
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    return gst_cvis_filter_parts(filter, frame, GST_CVIS_MORPHOLOGY(filter)->active.border_color,
                                 morph_part);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstCvisMorphology *self = GST_CVIS_MORPHOLOGY(object);
    if (id != PROP_MASK) {
        gst_cvis_filter_set_setting(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(self);
    g_free(self->pending_mask);
    self->pending_mask = g_value_dup_string(value);
    gst_cvis_filter_mark_changed(self, spec);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    if (id != PROP_MASK) {
        gst_cvis_filter_get_setting(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(object);
    g_value_set_string(value, GST_CVIS_MORPHOLOGY(object)->pending_mask);
    GST_OBJECT_UNLOCK(object);
}

static void finalize(GObject *object)
{
    g_free(GST_CVIS_MORPHOLOGY(object)->pending_mask);
    g_free(GST_CVIS_MORPHOLOGY(object)->active_mask);
    G_OBJECT_CLASS(gst_cvis_morphology_parent_class)->finalize(object);
}

static void install_properties(GObjectClass *klass)
{
    const CvisMorphologyParams defaults = cvis_morphology_params();
    g_object_class_install_property(klass, SETTING(params.operation),
                                    g_param_spec_enum("operation", NULL, "What to do",
                                                      operation_get_type(), defaults.operation,
                                                      GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(klass, SETTING(params.shape),
                                    g_param_spec_enum("shape", NULL, "The window's shape",
                                                      shape_get_type(), defaults.shape,
                                                      GST_CVIS_PARAM_CONTROLLABLE));
    gst_cvis_install_count(klass, SETTING(params.width), "size",
                           "The window's side in pixels: to 255 for a rectangle, and else to 31",
                           defaults.width);
    gst_cvis_install_count(klass, SETTING(params.height), "size-y",
                           "The window's height in pixels, where it is not size; or 0", 0);
    g_object_class_install_property(
        klass, PROP_MASK,
        g_param_spec_string("mask", NULL,
                            "Any window to 31 x 31, in place of shape and size: rows of 0 and 1, "
                            "such as 010/111/010",
                            NULL, GST_CVIS_PARAM));
    gst_cvis_install_count(klass, SETTING(params.iterations), "iterations",
                           "How often each dilation and erosion is done, from 1 to 100",
                           defaults.iterations);
    gst_cvis_install_border_properties(klass, SETTING(params.border), SETTING(border_color),
                                       defaults.border);
    gst_cvis_install_random_properties(klass, SETTING(params.random_size), SETTING(params.seed));
}

static void gst_cvis_morphology_class_init(GstCvisMorphologyClass *klass)
{
    gst_cvis_filter_class_setup(klass, GST_CVIS_IMAGE_CAPS, GST_CVIS_IMAGE_CAPS);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "CUDA morphology", "Filter/Effect/Video/Hardware",
        "Dilates, erodes, opens and closes pictures, masks and depth", "cudavision");
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    install_properties(G_OBJECT_CLASS(klass));

    GstCvisFilterClass *filter = GST_CVIS_FILTER_CLASS(klass);
    filter->describe = describe;
    filter->commit = commit;
    filter->prepare = prepare;
    filter->process = process;
}

static void gst_cvis_morphology_init(GstCvisMorphology *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof(Settings));
}
