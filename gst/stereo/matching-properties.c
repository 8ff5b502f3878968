#include "stereo/matching-properties.h"

#define SETTING(field) (setting + offsetof(GstCvisMatching, field))
#define FROM_PRESET (-1)

static GST_CVIS_DEFINE_ENUM(preset_get_type, "GstCvisStereoPreset",
                            {CVIS_STEREO_FAST, "The least time", "fast"},
                            {CVIS_STEREO_BALANCED, "Accurate, in real time", "balanced"},
                            {CVIS_STEREO_QUALITY, "The fewest errors", "quality"});

/* The int fields of CvisStereoParams that a preset chooses. */
static const struct {
    const char *name, *blurb;
    size_t offset;
    int most;
} experts[] = {
#define EXPERT(name, field, most, blurb)                                                           \
    {name, blurb " (-1 = the preset's)", offsetof(CvisStereoParams, field), most}
    EXPERT("step-penalty", step_penalty, CVIS_STEREO_MAX_PENALTY,
           "The cost of neighbours that are one disparity apart"),
    EXPERT("jump-penalty", jump_penalty, CVIS_STEREO_MAX_PENALTY,
           "The cost of neighbours that are further apart"),
    EXPERT("arm-length", arm_length, CVIS_STEREO_MAX_ARM_LENGTH,
           "How far costs are averaged, in pixels"),
    EXPERT("uniqueness", uniqueness, 100, "Per cent by which the best match must beat its rivals"),
    EXPERT("speckle-size", speckle_size, G_MAXINT, "Regions of fewer pixels are removed"),
};

static int expert_value(const CvisStereoParams *params, size_t index)
{
    return G_STRUCT_MEMBER(int, params, experts[index].offset);
}

CvisStereoParams gst_cvis_matching_params(const GstCvisMatching *matching)
{
    CvisStereoParams params = cvis_stereo_params(matching->preset);
    params.disparities = matching->params.disparities;
    params.min_disparity = matching->params.min_disparity;
    params.fill_holes = matching->params.fill_holes;
    for (size_t index = 0; index < G_N_ELEMENTS(experts); index++)
        if (expert_value(&matching->params, index) != FROM_PRESET)
            G_STRUCT_MEMBER(int, &params, experts[index].offset) =
                expert_value(&matching->params, index);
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
                             "Give invalid pixels a guess: the farther of their valid neighbours",
                             defaults.fill_holes, GST_CVIS_PARAM_CONTROLLABLE));
    for (size_t index = 0; index < G_N_ELEMENTS(experts); index++)
        g_object_class_install_property(
            klass, SETTING(params) + experts[index].offset,
            g_param_spec_int(experts[index].name, NULL, experts[index].blurb, FROM_PRESET,
                             experts[index].most, FROM_PRESET, GST_CVIS_PARAM_CONTROLLABLE));
}
