#include "stereo/settings.h"

#include <cudavision/depth.h>

#define SETTING GST_CVIS_STEREO_SETTING

static GST_CVIS_DEFINE_ENUM(
    layout_get_type, "GstCvisStereoLayout",
    {GST_CVIS_LAYOUT_AUTO, "Two pads, or as the caps' multiview mode says", "auto"},
    {GST_CVIS_LAYOUT_SIDE_BY_SIDE, "The left eye is the left half of the frame", "side-by-side"},
    {GST_CVIS_LAYOUT_TOP_BOTTOM, "The left eye is the top half of the frame", "top-bottom"});

static GST_CVIS_DEFINE_ENUM(
    output_get_type, "GstCvisStereoOutput",
    {GST_CVIS_OUTPUT_DISPARITY, "GRAY16_LE: (disparity - min-disparity) * 64; 0 is invalid",
     "disparity"},
    {GST_CVIS_OUTPUT_DEPTH, "GRAY16_LE: steps of depth-unit; 0 is invalid", "depth"},
    {GST_CVIS_OUTPUT_POINTS, "A float32 tensor of x, y and z in metres; NaN is invalid", "points"},
    {GST_CVIS_OUTPUT_PREVIEW, "RGBA: near is bright, invalid is black", "preview"},
    {GST_CVIS_OUTPUT_CONFIDENCE, "GRAY8: how clear each match was; 0 is invalid", "confidence"});

static void install_depth(GObjectClass *klass)
{
    g_object_class_install_property(
        klass, SETTING(min_depth),
        gst_cvis_param_spec_number(
            "min-depth", "Minimum depth",
            "The nearest that is measured, in metres (0 = as disparities says)", 0, G_MAXDOUBLE, 0,
            GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, SETTING(max_depth),
        gst_cvis_param_spec_number(
            "max-depth", "Maximum depth",
            "The farthest that is measured, in metres (0 = as min-disparity says)", 0, G_MAXDOUBLE,
            0, GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, SETTING(depth_unit),
        gst_cvis_param_spec_number("depth-unit", "Depth unit",
                                   "Metres for each step of output=depth", 1e-9, 1e3,
                                   cvis_depth_params().depth_unit, GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(confidence),
        g_param_spec_boolean("confidence", "Confidence",
                             "Attach each pixel's confidence to the output, as a meta", FALSE,
                             GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(min_confidence),
        g_param_spec_int("min-confidence", "Minimum confidence",
                         "Pixels of less confidence, of 255, are invalid", 0, G_MAXUINT8, 0,
                         GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, SETTING(temporal_filter),
        g_param_spec_boolean("temporal-filter", "Temporal filter",
                             "Average each pixel over the frames in which it stood still", FALSE,
                             GST_CVIS_PARAM));
}

static void install_timing(GObjectClass *klass)
{
    g_object_class_install_property(
        klass, SETTING(max_skew),
        g_param_spec_uint64("max-skew", "Maximum skew",
                            "Frames further apart than this do not pair, in nanoseconds "
                            "(-1 = half the faster camera's period)",
                            0, G_MAXUINT64, GST_CLOCK_TIME_NONE, GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(qos),
        g_param_spec_boolean("qos", "QoS", "Skip pairs that would reach the sink too late", TRUE,
                             GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(post_messages),
        g_param_spec_boolean("post-messages", "Post messages",
                             "Post a \"cudastereo\" message for each interval", TRUE,
                             GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(diagnose),
        g_param_spec_boolean("diagnose", "Diagnose",
                             "Warn of faults that the pictures show, such as swapped eyes", TRUE,
                             GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(interval),
        g_param_spec_uint64("interval", "Interval", "Running time between messages, in nanoseconds",
                            1, G_MAXINT64, GST_SECOND, GST_CVIS_PARAM));
}

void gst_cvis_stereo_install_settings(GObjectClass *klass)
{
    g_object_class_install_property(klass, SETTING(layout),
                                    g_param_spec_enum("layout", "Layout", "How the eyes arrive",
                                                      layout_get_type(), GST_CVIS_LAYOUT_AUTO,
                                                      GST_CVIS_PARAM));
    g_object_class_install_property(klass, SETTING(output),
                                    g_param_spec_enum("output", "Output", "What comes out",
                                                      output_get_type(), GST_CVIS_OUTPUT_DISPARITY,
                                                      GST_CVIS_PARAM));
    gst_cvis_matching_install_properties(klass, SETTING(matching));
    install_depth(klass);
    install_timing(klass);
}
