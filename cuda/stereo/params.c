/* The presets, and the limits of the settings. */
#include "stereo/params.h"

#include "core/error.h"

CvisStereoParams cvis_stereo_params(CvisStereoPreset preset)
{
    CvisStereoParams params = {
        .disparities = 128,
        .row_interval = 1,
        .align_eyes = 1,
        .census_threshold = 255,
        .census_weight = 8,
        .slope_weight = 3,
        .luma_weight = 1,
        .arm_length = 11,
        .arm_near_threshold = 8,
        .arm_far_threshold = 3,
        .arm_imbalance = 2,
        .step_penalty_x = 60,
        .jump_penalty_x = 300,
        .step_penalty_y = 90,
        .jump_penalty_y = 500,
        .repeat_penalty = 1500,
        .uniqueness = 20,
        .subpixel = 1,
        .speckle_size = 60,
    };
    if (preset == CVIS_STEREO_FAST) {
        params.row_interval = 2;
        params.align_eyes = 0;
        params.luma_weight = 0;
        params.uniqueness = 10;
        params.step_penalty_y = 60;
        params.jump_penalty_y = 400;
    }
    if (preset == CVIS_STEREO_QUALITY) {
        params.census_threshold = 20;
        params.arm_length = 15;
        params.right_edge_threshold = 16;
        params.voting_passes = 1;
        params.smoothing_length = 30;
        params.fill_reach = 64;
    }
    return params;
}

/* The weights keep a cost under 240, and the penalties keep a sum of paths under STEREO_NO_COST. */
#define SETTING(field, low, high, meaning)                                                         \
    {#field, offsetof(CvisStereoParams, field), low, high, meaning}
const StereoSetting stereo_settings[] = {
    SETTING(row_interval, 1, 2, "2 matches every other row and interpolates the rest"),
    SETTING(align_eyes, 0, 1,
            "1 undoes up to 3 pixels of vertical error between the eyes, and their difference in "
            "exposure"),
    SETTING(census_threshold, 0, 255,
            "Neighbours whose colour is more levels away stay out of the census"),
    SETTING(census_weight, 0, 12, "The cost of each census bit that differs, up to 9 of them"),
    SETTING(slope_weight, 0, 8, "The cost of each level between the slopes, up to 7"),
    SETTING(luma_weight, 0, 2, "The cost of each level between the lumas, up to 32"),
    SETTING(arm_length, 0, 255, "How far costs are averaged, in pixels"),
    SETTING(arm_near_length, 0, 255, "The pixels of an arm to which the near threshold applies"),
    SETTING(arm_near_threshold, 0, 255,
            "The levels of colour within which the near part of an arm stays"),
    SETTING(arm_far_threshold, 0, 255,
            "The levels of colour within which the rest of an arm stays"),
    SETTING(arm_imbalance, 0, 255,
            "The pixels by which an arm may be longer than the opposite one"),
    SETTING(aggregation_passes, 0, 8,
            "Passes over the whole support region; 0 averages along columns only, up to 15 rows"),
    SETTING(step_penalty_x, 0, 1000, "The cost of one disparity between neighbours in a row"),
    SETTING(jump_penalty_x, 0, 1500,
            "The cost of more than one disparity between neighbours in a row"),
    SETTING(step_penalty_y, 0, 1000, "The cost of one disparity between neighbours in a column"),
    SETTING(jump_penalty_y, 0, 1500,
            "The cost of more than one disparity between neighbours in a column"),
    SETTING(repeat_penalty, 0, 1500,
            "The cost of more than one disparity within a repeating pattern; 0 looks for none"),
    SETTING(right_edge_threshold, 0, 255,
            "The levels of a colour edge in the right eye that halves the penalties; 0 is off"),
    SETTING(uniqueness, 0, 100, "The per cent by which the rivals of a match must cost more"),
    SETTING(subpixel, 0, 1, "0 gives whole disparities"),
    SETTING(speckle_size, 0, CVIS_MAX_SIDE *CVIS_MAX_SIDE, "Regions of fewer pixels are removed"),
    SETTING(voting_passes, 0, 8,
            "How often invalid pixels take the clear majority of their support region"),
    SETTING(adjust_edges, 0, 1,
            "1 gives a pixel at a depth edge its neighbour's disparity if that costs less"),
    SETTING(smoothing_length, 0, 64,
            "How far lines are fitted along surfaces of one colour, in pixels"),
    SETTING(fill_reach, 0, 255,
            "How far hole filling looks in 16 directions, in pixels; 0 looks along the row only"),
    {0},
};

CvisStatus stereo_check_params(CvisStereoParams params)
{
    CVIS_TRY(cvis_check_range("disparities", params.disparities, 1, CVIS_STEREO_MAX_DISPARITIES));
    CVIS_TRY(
        cvis_check_range("min_disparity", params.min_disparity, -CVIS_MAX_SIDE, CVIS_MAX_SIDE));
    for (const StereoSetting *setting = stereo_settings; setting->name; setting++)
        CVIS_TRY(cvis_check_range(setting->name, *stereo_setting(&params, setting), setting->low,
                                  setting->high));
    return CVIS_OK;
}
