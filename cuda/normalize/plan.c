#include "normalize/plan.h"

#include "core/error.h"

CvisPlacement cvis_normalize_placement(const CvisNormalizeParams *params, int input_width,
                                       int input_height, int output_width, int output_height)
{
    double width = output_width;
    double height = output_height;
    const double aspect = params->pixel_aspect * input_width / input_height;
    if (params->fit != CVIS_FIT_STRETCH) {
        if ((aspect * height > width) == (params->fit == CVIS_FIT_LETTERBOX))
            height = fmax(round(width / aspect), 1);
        else
            width = fmax(round(height * aspect), 1);
    }
    return (CvisPlacement){width / input_width, height / input_height,
                           trunc((output_width - width) / 2) + 0,
                           trunc((output_height - height) / 2) + 0};
}

typedef enum {
    FILTER_NEAREST,
    FILTER_LINEAR,
    FILTER_ANTIALIASED,
} Filter;

static Axis plan_axis(double scale, double offset, int size, int shift, bool cosited, Filter filter)
{
    const double subsampling = 1 << shift;
    const double first_sample = cosited ? 0.5 : subsampling / 2; /* in pixels from the edge */
    const double step = 1 / (scale * subsampling);
    /* The nudge settles ties, whichever way the step was rounded. */
    const double origin = (0.5 - offset) * step - first_sample / subsampling +
                          (filter == FILTER_NEAREST ? 0.5 + 0x1p-17 : 0);
    return (Axis){
        .origin = llround(origin * POSITION_ONE),
        .step = llround(step * POSITION_ONE),
        .last = (size - 1) >> shift,
        .fraction_unit = filter == FILTER_NEAREST ? 0 : (float)(1 / POSITION_ONE),
        .radius = filter == FILTER_ANTIALIASED ? (float)fmax(step, 1) : 1,
    };
}

static Extent plan_extent(double scale, double offset, int input_size, int output_size)
{
    return (Extent){(int)fmax(offset, 0),
                    (int)fmin(round(offset + input_size * scale), output_size)};
}

static void plan_geometry(const CvisNormalizeParams *params, ConvertJob *job)
{
    const Surface *input = &job->input;
    const Surface *output = &job->output;
    const CvisPlacement place = cvis_normalize_placement(params, input->width, input->height,
                                                         output->width, output->height);
    job->resizes = input->width != output->width || input->height != output->height ||
                   place.scale_x != 1 || place.scale_y != 1;
    job->antialiases =
        params->antialias && !job->steps.zero_is_invalid && fmin(place.scale_x, place.scale_y) < 1;
    job->columns = plan_extent(place.scale_x, place.offset_x, input->width, output->width);
    job->rows = plan_extent(place.scale_y, place.offset_y, input->height, output->height);

    /* From YUV to YUV, chroma that is repeated and then averaged comes out as it went in. */
    const bool repeats_chroma = job->steps.decoding == DECODE_YUV_UNCLIPPED && !job->resizes;
    Filter filter = job->antialiases ? FILTER_ANTIALIASED : FILTER_LINEAR;
    if (job->steps.zero_is_invalid || repeats_chroma)
        filter = FILTER_NEAREST;
    const CvisColorimetry siting = repeats_chroma ? (CvisColorimetry){0} : input->colorimetry;
    for (int grid = 0; grid < 2; grid++) {
        const Channel *channel = &input->channel[grid];
        job->across[grid] = plan_axis(place.scale_x, place.offset_x, input->width, channel->shift_x,
                                      siting.chroma_cosited_x, filter);
        job->down[grid] = plan_axis(place.scale_y, place.offset_y, input->height, channel->shift_y,
                                    siting.chroma_cosited_y, filter);
    }
}

static void plan_colors(CvisColor pad, ConvertJob *job)
{
    const Surface *input = &job->input;
    const Surface *output = &job->output;
    job->steps.colors = output->model == CVIS_MODEL_GRAY || job->steps.paints ? 1 : 3;
    job->steps.decoding =
        decoding_between(input->model, job->steps.paints ? CVIS_MODEL_GRAY : output->model);
    job->reads_color = input->model != CVIS_MODEL_GRAY && job->steps.decoding != DECODE_YUV_TO_GRAY;
    job->steps.reads_alpha = input->has_alpha && output->has_alpha;
    job->alpha_gain = output->span / input->span;
    job->alpha_base = -input->lowest * job->alpha_gain;
    job->paint_gain = output->model == CVIS_MODEL_YUV ? 1 : output->span;
    const float parts[] = {pad.red, pad.green, pad.blue, output->has_alpha ? pad.alpha : 1};
    for (int channel = 0; channel < 4; channel++)
        job->pad[channel] = parts[channel] * job->paint_gain;

    if (input->model == CVIS_MODEL_YUV)
        job->to_rgb = cvis_color_to_rgb(input->format, input->colorimetry);
    if (job->steps.decoding == DECODE_YUV_TO_GRAY)
        job->to_rgb.rows[0][3] +=
            job->to_rgb.rows[0][2] * (float)(1 << (8 * SAMPLE_BYTES(input->type) - 1));
    if (output->model != CVIS_MODEL_YUV)
        return;
    job->to_yuv = cvis_color_from_rgb(output->format, output->colorimetry);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            job->to_yuv.rows[row][column] /= (float)output->level_step;
}

/* Rounding must not carry a float past the output range where the input cannot leave its own. */
static bool stays_in_range(const ConvertJob *job, const Recipe *recipe)
{
    const Surface *input = &job->input;
    return is_float(job->output.type) && !is_float(input->type) && !recipe->restores &&
           fmin(recipe->input_min, recipe->input_max) <= input->lowest &&
           fmax(recipe->input_min, recipe->input_max) >= input->lowest + input->span;
}

static CvisStatus check_params(const CvisNormalizeParams *params, const ConvertJob *job)
{
    if (!params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the settings are NULL");
    if (job->input.memory != job->output.memory)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the input and the output are in different memories");
    CVIS_TRY(cvis_check_range("the fit", params->fit, CVIS_FIT_STRETCH, CVIS_FIT_CROP));
    CVIS_TRY(cvis_check_range("the pixel aspect ratio", params->pixel_aspect, 1e-3, 1e3));
    CVIS_TRY(cvis_check_range("the colour map", params->colormap, 0, CVIS_COLORMAP_TURBO));
    if (params->colormap != CVIS_COLORMAP_NONE && job->output.model == CVIS_MODEL_GRAY)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a colour map needs an output in colour, not grey");
    if (params->zero_is_invalid && job->input.model != CVIS_MODEL_GRAY)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "only a grey input can have invalid zeros");
    if (!params->auto_range)
        return CVIS_OK;
    CVIS_TRY(cvis_check_range("the smoothing", params->smoothing, 0, 1));
    CVIS_TRY(cvis_check_range("the low percentile", params->low_percentile, 0, 100));
    CVIS_TRY(cvis_check_range("the high percentile", params->high_percentile, 0, 100));
    if (params->low_percentile >= params->high_percentile)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the range from percentile %g to %g is empty",
                         params->low_percentile, params->high_percentile);
    return CVIS_OK;
}

CvisStatus plan_conversion(const CvisNormalizeParams *params, CvisPixels input, CvisPixels output,
                           ConvertJob *job, Recipe *recipe)
{
    *job = (ConvertJob){0};
    CVIS_TRY(surface_from_pixels("the input", input, &job->input));
    CVIS_TRY(surface_from_pixels("the output", output, &job->output));
    CVIS_TRY(check_params(params, job));
    job->steps.zero_is_invalid = params->zero_is_invalid;
    job->steps.paints = params->colormap != CVIS_COLORMAP_NONE;
    if (job->steps.paints)
        memcpy(job->stops, colormap_stops(params->colormap), sizeof job->stops);
    job->steps.blanks = params->zero_is_invalid && !job->steps.paints && is_float(job->output.type);
    plan_colors(params->pad, job);
    plan_geometry(params, job);
    CVIS_TRY(recipe_from_params(params, &job->input, &job->output, job->steps.colors, recipe));
    job->steps.clamps = params->clamp || (!params->auto_range && stays_in_range(job, recipe));
    if (job->input.plane[0].data == job->output.plane[0].data && job->resizes)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "an image cannot be resized in place");
    return CVIS_OK;
}

RangeJob plan_range(const CvisNormalizeParams *params, const ConvertJob *job)
{
    const Surface *input = &job->input;
    const int bytes = SAMPLE_BYTES(input->type);
    const int step = input->channel[0].step / bytes;
    RangeJob range = {
        .input = *input,
        .planes = input->model == CVIS_MODEL_RGB ? cvis_min(input->planes, 3) : 1,
        .row_samples = input->width * step,
        .counted = step == 4 ? 0x7 : 0xf,
        .zero_is_invalid = params->zero_is_invalid,
        .fractions = {params->low_percentile / 100, params->high_percentile / 100},
        .smoothing = params->smoothing,
        .level_gain = 1,
        .finds_range = params->auto_range,
    };
    if (input->model == CVIS_MODEL_YUV) {
        const CvisColorTransform to_rgb = cvis_color_to_rgb(input->format, input->colorimetry);
        const float neutral = (float)(1 << (8 * bytes - 1));
        range.level_gain = to_rgb.rows[0][0] * input->span;
        range.level_base = cvis_color_apply(&to_rgb, 0, 0, neutral, neutral) * input->span;
        range.counted = step == 2 ? 0x5 << input->channel[0].offset : 0xf;
    }
    return range;
}
