/* The presets, and the limits of the settings. */
#include "stereo/params.h"

#include "core/error.h"

CvisStereoParams cvis_stereo_params(CvisStereoPreset preset)
{
    CvisStereoParams params = {
        .disparities = 128,
        .row_step = 1,
        .aggregation_passes = 1,
        .step_penalty = 50,
        .jump_penalty = 360,
        .arm_length = 15,
        .uniqueness = 30,
        .speckle_size = 100,
    };
    if (preset == CVIS_STEREO_FAST)
        params.row_step = 2;
    if (preset == CVIS_STEREO_QUALITY)
        params.aggregation_passes = 2;
    return params;
}

CvisStatus stereo_check_params(const CvisStereoParams *params)
{
    if (!params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the stereo parameters are NULL");
    const struct {
        const char *name;
        int value, low, high;
    } limits[] = {
        {"disparities", params->disparities, 1, CVIS_STEREO_MAX_DISPARITIES},
        {"min_disparity", params->min_disparity, -CVIS_MAX_SIDE, CVIS_MAX_SIDE},
        {"row_step", params->row_step, 1, 2},
        {"aggregation_passes", params->aggregation_passes, 1, CVIS_STEREO_MAX_PASSES},
        {"step_penalty", params->step_penalty, 0, CVIS_STEREO_MAX_PENALTY},
        {"jump_penalty", params->jump_penalty, 0, CVIS_STEREO_MAX_PENALTY},
        {"arm_length", params->arm_length, 0, CVIS_STEREO_MAX_ARM_LENGTH},
        {"uniqueness", params->uniqueness, 0, 100},
        {"speckle_size", params->speckle_size, 0, CVIS_MAX_SIDE * CVIS_MAX_SIDE},
    };
    for (size_t index = 0; index < sizeof limits / sizeof *limits; index++)
        CVIS_TRY(cvis_check_range(limits[index].name, limits[index].value, limits[index].low,
                                  limits[index].high));
    return CVIS_OK;
}
