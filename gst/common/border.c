#include "common/border.h"

#include "common/settings.h"

static GST_CVIS_DEFINE_ENUM(
    border_get_type, "GstCvisBorder", {CVIS_BORDER_CONSTANT, "The border colour", "constant"},
    {CVIS_BORDER_EXTEND, "aaa|abcd|ddd", "extend"},
    {CVIS_BORDER_REFLECT, "cba|abcd|dcb", "reflect"},
    {CVIS_BORDER_REFLECT_101, "dcb|abcd|cba", "reflect-101"},
    {CVIS_BORDER_WRAP, "bcd|abcd|abc", "wrap"},
    {CVIS_BORDER_WRAP_X, "For 360 degree video: wraps across, extends up and down", "wrap-x"},
    {CVIS_BORDER_IGNORE, "Outside pixels take no part, and weights are renormalised", "ignore"});

void gst_cvis_install_border_properties(GObjectClass *klass, guint border_id, guint color_id,
                                        CvisBorder default_border)
{
    g_object_class_install_property(
        klass, border_id,
        g_param_spec_enum("border", "Border", "What lies outside the picture", border_get_type(),
                          default_border, GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, color_id,
        g_param_spec_uint("border-color", "Border colour", "Of a constant border, as 0xAARRGGBB", 0,
                          G_MAXUINT32, 0xff000000, GST_CVIS_PARAM_CONTROLLABLE));
}

static float part_of(unsigned argb, int shift)
{
    return (float)(argb >> shift & 0xff) / 255;
}

CvisColor gst_cvis_color_from_argb(unsigned argb)
{
    return (CvisColor){part_of(argb, 16), part_of(argb, 8), part_of(argb, 0), part_of(argb, 24)};
}
