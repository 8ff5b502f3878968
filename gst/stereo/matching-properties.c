#include "stereo/matching-properties.h"

#include "stereo/params.h"

#define SETTING(field) (setting + offsetof(GstCvisMatching, field))
#define FROM_PRESET (-1)

static GST_CVIS_DEFINE_ENUM(preset_get_type, "GstCvisStereoPreset",
                            {CVIS_STEREO_FAST, "The least time", "fast"},
                            {CVIS_STEREO_BALANCED, "Accurate, in real time", "balanced"},
                            {CVIS_STEREO_QUALITY, "The fewest errors", "quality"});

CvisStereoParams gst_cvis_matching_params(const GstCvisMatching *matching)
{
    CvisStereoParams params = cvis_stereo_params(matching->preset);
    params.disparities = matching->params.disparities;
    params.min_disparity = matching->params.min_disparity;
    params.fill_holes = matching->params.fill_holes;
    CvisStereoParams chosen = matching->params;
    for (const StereoSetting *expert = stereo_settings; expert->name; expert++)
        if (*stereo_setting(&chosen, expert) != FROM_PRESET)
            *stereo_setting(&params, expert) = *stereo_setting(&chosen, expert);
    return params;
}

void gst_cvis_matching_install_properties(GObjectClass *klass, guint setting)
{
    const CvisStereoParams defaults = cvis_stereo_params(CVIS_STEREO_BALANCED);
    g_object_class_install_property(klass, SETTING(preset),
                                    g_param_spec_enum("preset", "Preset", "Speed against accuracy",
                                                      preset_get_type(), CVIS_STEREO_BALANCED,
                                                      GST_CVIS_PARAM));
    g_object_class_install_property(
        klass, SETTING(params.disparities),
        g_param_spec_int(
            "disparities", "Disparities", "How many disparities are searched, in pixels", 1,
            CVIS_STEREO_MAX_DISPARITIES, defaults.disparities, GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, SETTING(params.min_disparity),
        g_param_spec_int("min-disparity", "Minimum disparity",
                         "The first disparity that is searched, in pixels", -CVIS_MAX_SIDE,
                         CVIS_MAX_SIDE, defaults.min_disparity, GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        klass, SETTING(params.fill_holes),
        g_param_spec_boolean("fill-holes", "Fill holes",
                             "Give invalid pixels a guess from their valid neighbours",
                             defaults.fill_holes, GST_CVIS_PARAM_CONTROLLABLE));
    for (const StereoSetting *expert = stereo_settings; expert->name; expert++) {
        g_autofree char *name = g_strdelimit(g_strdup(expert->name), "_", '-');
        g_autofree char *blurb = g_strconcat(expert->meaning, " (-1 = the preset's)", NULL);
        g_object_class_install_property(
            klass, SETTING(params) + expert->offset,
            g_param_spec_int(g_intern_string(name), NULL, g_intern_string(blurb), FROM_PRESET,
                             expert->high, FROM_PRESET, GST_CVIS_PARAM_CONTROLLABLE));
    }
}
