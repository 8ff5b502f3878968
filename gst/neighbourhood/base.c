#include "base.h"

G_DEFINE_ABSTRACT_TYPE(GstCvisNeighbourhood, gst_cvis_neighbourhood, GST_TYPE_CVIS_FILTER)
#define NEIGHBOURHOOD(object) ((GstCvisNeighbourhood *)(object))

CvisStatus gst_cvis_filter_parts(GstCvisFilter *filter, const GstCvisFrame *frame,
                                 unsigned border_argb, GstCvisPartFilter filter_part)
{
    GstCvisNeighbourhood *self = NEIGHBOURHOOD(filter);
    CvisImage inputs[4];
    CvisImage outputs[4];
    int count = 0;
    CVIS_TRY(gst_cvis_format_split(&filter->out.format, &frame->out, outputs, &count));
    CVIS_TRY(gst_cvis_format_split(&filter->in.format, &frame->in, inputs, &count));
    if (!self->scratch)
        self->scratch = cvis_scratch_new();

    const CvisColor color = gst_cvis_color_from_argb(border_argb);
    const float channels[] = {color.red, color.green, color.blue, color.alpha};
    for (int index = 0; index < count; index++) {
        const CvisColor grey = {channels[index], channels[index], channels[index], 1};
        const GstCvisPart part = {inputs[index], outputs[index], count > 1 ? grey : color,
                                  frame->number, self->scratch,  frame->stream};
        CVIS_TRY(filter_part(filter, &part));
    }
    return CVIS_OK;
}

void gst_cvis_install_count(GObjectClass *klass, guint id, const char *name, const char *blurb,
                            int default_value)
{
    g_object_class_install_property(klass, id,
                                    g_param_spec_int(name, NULL, blurb, 0, G_MAXINT, default_value,
                                                     GST_CVIS_PARAM_CONTROLLABLE));
}

void gst_cvis_install_random_properties(GObjectClass *klass, guint random_size_id, guint seed_id)
{
    gst_cvis_install_count(
        klass, random_size_id, "random-size",
        "Each frame's size differs by an even number of pixels, up to this either way", 0);
    g_object_class_install_property(
        klass, seed_id,
        g_param_spec_uint64("seed", NULL, "With the frame's number, settles every random draw", 0,
                            G_MAXUINT64, 0, GST_CVIS_PARAM_CONTROLLABLE));
}

static void release(GstCvisFilter *filter)
{
    g_clear_pointer(&NEIGHBOURHOOD(filter)->scratch, cvis_scratch_free);
}

static void gst_cvis_neighbourhood_class_init(GstCvisNeighbourhoodClass *klass)
{
    klass->release = release;
}

static void gst_cvis_neighbourhood_init(GstCvisNeighbourhood *self)
{
}
