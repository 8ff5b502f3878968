#include "normalize/recipe.h"

#include <float.h>

#include "core/error.h"

static CvisStatus fill_end(const char *name, double given, double own, double *end)
{
    *end = isinf(given) ? own : given;
    return cvis_check_range(name, *end, -FLT_MAX, FLT_MAX);
}

/* `imagenet` has the values that the name stands for. */
static CvisStatus fill_values(const char *name, const CvisChannelValues *given, int colors,
                              const double imagenet[3], double values[3])
{
    CVIS_TRY(cvis_check_range(name, given->source, CVIS_VALUES_GIVEN, CVIS_VALUES_FRAME));
    const bool named = given->source == CVIS_VALUES_IMAGENET;
    const int count = named ? 3 : given->count;
    if (given->source == CVIS_VALUES_FRAME || count == 0)
        return CVIS_OK;
    if (count != 1 && count != colors)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has %d values, but the output has %s", name,
                         count, colors == 1 ? "1 channel" : "3 colour channels");
    for (int channel = 0; channel < 3; channel++) {
        values[channel] = (named ? imagenet : given->values)[channel % count];
        CVIS_TRY(cvis_check_range(name, values[channel], -FLT_MAX, FLT_MAX));
    }
    return CVIS_OK;
}

static bool is_set(const CvisChannelValues *values)
{
    return values->source != CVIS_VALUES_GIVEN || values->count != 0;
}

static CvisStatus fill_standardization(const CvisNormalizeParams *params, int colors,
                                       Recipe *recipe)
{
    const bool standardizes = is_set(&params->mean) || is_set(&params->deviation);
    if (standardizes && params->colormap != CVIS_COLORMAP_NONE)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a colour map takes no mean or standard deviation");
    if (standardizes && params->restores && cvis_normalize_measures(params))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a mean and standard deviation can be undone only if "
                                              "they and the input range are given");
    recipe->restores = standardizes && params->restores;
    recipe->measures_mean = params->mean.source == CVIS_VALUES_FRAME;
    recipe->measures_deviation = params->deviation.source == CVIS_VALUES_FRAME;

    const double low = recipe->restores ? recipe->input_min : recipe->output_min;
    const double span = (recipe->restores ? recipe->input_max : recipe->output_max) - low;
    const double means[] = {low + 0.485 * span, low + 0.456 * span, low + 0.406 * span};
    const double deviations[] = {0.229 * fabs(span), 0.224 * fabs(span), 0.225 * fabs(span)};
    CVIS_TRY(fill_values("the mean", &params->mean, colors, means, recipe->mean));
    CVIS_TRY(fill_values("the standard deviation", &params->deviation, colors, deviations,
                         recipe->deviation));
    for (int channel = 0; channel < 3; channel++)
        if (recipe->deviation[channel] <= 0)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "the standard deviation is %g, but must be above zero",
                             recipe->deviation[channel]);
    return CVIS_OK;
}

static CvisStatus fill_pad(CvisColor pad, int colors, Recipe *recipe)
{
    const double parts[] = {pad.red, pad.green, pad.blue, pad.alpha};
    for (int index = 0; index < 4; index++)
        CVIS_TRY(cvis_check_range("each part of the pad colour", parts[index], 0, 1));
    for (int channel = 0; channel < 3; channel++)
        recipe->pad[channel] = colors == 1 ? luma_of(pad.red, pad.green, pad.blue) : parts[channel];
    return CVIS_OK;
}

CvisStatus recipe_from_params(const CvisNormalizeParams *params, const Surface *input,
                              const Surface *output, int colors, Recipe *recipe)
{
    const bool maps_to_parts = params->colormap || output->model == CVIS_MODEL_YUV;
    *recipe = (Recipe){
        .deviation = {1, 1, 1},
        .level_per_value = input->model == CVIS_MODEL_YUV ? input->span : 1,
        .subtracts = input->model != CVIS_MODEL_YUV,
        .output_lowest = output->lowest,
        .per_output_level = maps_to_parts ? 1.0 / output->span : 1,
    };
    CVIS_TRY(fill_end("the input minimum", params->input_min, input->lowest, &recipe->input_min));
    CVIS_TRY(fill_end("the input maximum", params->input_max, input->lowest + input->span,
                      &recipe->input_max));
    CVIS_TRY(
        fill_end("the output minimum", params->output_min, output->lowest, &recipe->output_min));
    CVIS_TRY(fill_end("the output maximum", params->output_max, output->lowest + output->span,
                      &recipe->output_max));
    if (fabs(recipe->input_max - recipe->input_min) < FLT_MIN)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the input range from %g to %g is empty",
                         recipe->input_min, recipe->input_max);
    CVIS_TRY(fill_standardization(params, colors, recipe));
    return fill_pad(params->pad, colors, recipe);
}
