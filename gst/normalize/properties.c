#include "normalize/properties.h"

#include <math.h>

#include "common/report.h"

#define PARAM(field) GST_CVIS_SETTING(NormalizeSettings, params.field)

static GST_CVIS_DEFINE_ENUM(fit_get_type, "GstCvisFit",
                            {CVIS_FIT_STRETCH, "Fill the output, in any proportion", "stretch"},
                            {CVIS_FIT_LETTERBOX, "All of the input, between bars", "letterbox"},
                            {CVIS_FIT_CROP, "The centre of the input", "crop"});

static GST_CVIS_DEFINE_ENUM(channel_order_get_type, "GstCvisChannelOrder",
                            {false, "Red first", "rgb"}, {true, "Blue first", "bgr"});

static GST_CVIS_DEFINE_ENUM(colormap_get_type, "GstCvisColormap",
                            {CVIS_COLORMAP_NONE, "No colour map", "none"},
                            {CVIS_COLORMAP_DUSK, "Deep blue to pale yellow, as stereo previews",
                             "dusk"},
                            {CVIS_COLORMAP_VIRIDIS, "Violet through green to yellow", "viridis"},
                            {CVIS_COLORMAP_INFERNO, "Black through red to pale yellow", "inferno"},
                            {CVIS_COLORMAP_TURBO, "A smooth rainbow", "turbo"});

#define RANGE_END(name, nick, own)                                                                 \
    gst_cvis_param_spec_number(                                                                    \
        name, nick,                                                                                \
        nick                                                                                       \
        " in levels; an infinite value stands for the format's own, which is 0 or 1 for floats",   \
        -INFINITY, INFINITY, own, GST_CVIS_PARAM_CONTROLLABLE)

void normalize_install_properties(GObjectClass *klass)
{
    const CvisNormalizeParams defaults = cvis_normalize_params();
    const struct {
        guint id;
        GParamSpec *spec;
    } properties[] = {
        {PARAM(input_min), RANGE_END("input-min", "Input minimum", defaults.input_min)},
        {PARAM(input_max), RANGE_END("input-max", "Input maximum", defaults.input_max)},
        {PARAM(output_min), RANGE_END("output-min", "Output minimum", defaults.output_min)},
        {PARAM(output_max), RANGE_END("output-max", "Output maximum", defaults.output_max)},
        {PARAM(clamp),
         g_param_spec_boolean("clamp", "Clamp",
                              "Clamp to the output range, not only to what integers hold", FALSE,
                              GST_CVIS_PARAM)},
        {NORMALIZE_PROP_MEAN,
         g_param_spec_string("mean", "Mean",
                             "Subtracted from the mapped values: one number, three for red, green "
                             "and blue, \"imagenet\", or \"frame\" to measure it",
                             NULL, GST_CVIS_PARAM)},
        {NORMALIZE_PROP_STD,
         g_param_spec_string("std", "Standard deviation",
                             "Divides the result; written as the mean is", NULL, GST_CVIS_PARAM)},
        {PARAM(auto_range),
         g_param_spec_boolean("auto-range", "Automatic range",
                              "Take the input range from the frames", FALSE, GST_CVIS_PARAM)},
        {PARAM(low_percentile),
         gst_cvis_param_spec_number(
             "low-percentile", "Low percentile",
             "Per cent of samples below the automatic range; 0 is the minimum", 0, 100,
             defaults.low_percentile, GST_CVIS_PARAM_CONTROLLABLE)},
        {PARAM(high_percentile),
         gst_cvis_param_spec_number(
             "high-percentile", "High percentile",
             "Per cent of samples below the automatic range's end; 100 is the maximum", 0, 100,
             defaults.high_percentile, GST_CVIS_PARAM_CONTROLLABLE)},
        {PARAM(smoothing), gst_cvis_param_spec_number(
                               "smoothing", "Smoothing",
                               "The share of the last automatic range in the next; 0 follows each "
                               "frame, and 1 holds the range",
                               0, 1, defaults.smoothing, GST_CVIS_PARAM_CONTROLLABLE)},
        {PARAM(colormap),
         g_param_spec_enum("colormap", "Colour map", "Paint the grey levels", colormap_get_type(),
                           CVIS_COLORMAP_NONE, GST_CVIS_PARAM | GST_CVIS_PARAM_CHANGES_CAPS)},
        {PARAM(fit),
         g_param_spec_enum("fit", "Fit", "How the input fills an output of another shape",
                           fit_get_type(), CVIS_FIT_STRETCH, GST_CVIS_PARAM)},
        {PARAM(antialias),
         g_param_spec_boolean("antialias", "Antialias", "Average all input pixels when reducing",
                              FALSE, GST_CVIS_PARAM)},
        {GST_CVIS_SETTING(NormalizeSettings, pad_color),
         g_param_spec_uint("pad-color", "Pad colour", "Of a letterbox's bars, as 0xAARRGGBB", 0,
                           G_MAXUINT, 0xff000000, GST_CVIS_PARAM)},
        {GST_CVIS_SETTING(NormalizeSettings, bgr),
         g_param_spec_enum("channel-order", "Channel order",
                           "Of the output tensor, or of the input tensor if the output is video",
                           channel_order_get_type(), false, GST_CVIS_PARAM)},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(properties); index++)
        g_object_class_install_property(klass, properties[index].id, properties[index].spec);
}

CvisStatus normalize_parse_values(const char *name, const char *text, CvisChannelValues *values)
{
    *values = (CvisChannelValues){0};
    if (!text)
        return CVIS_OK;
    const bool measured = g_ascii_strcasecmp(text, "frame") == 0;
    if (measured || g_ascii_strcasecmp(text, "imagenet") == 0) {
        values->source = measured ? CVIS_VALUES_FRAME : CVIS_VALUES_IMAGENET;
        return CVIS_OK;
    }
    /* Too many are counted but not kept, for the library's message. */
    const char *const separators = "<>[], \t";
    for (const char *word = text + strspn(text, separators); *word; values->count++) {
        char *end = NULL;
        const double number = g_ascii_strtod(word, &end);
        if (end == word || !strchr(separators, *end)) {
            g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, 100));
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "%s is \"%s\", but must be numbers between commas, imagenet or frame",
                             name, shown);
        }
        if (values->count < 3)
            values->values[values->count] = number;
        word = end + strspn(end, separators);
    }
    return CVIS_OK;
}
