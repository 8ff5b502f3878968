#include "normalize/reference.h"

#include <math.h>

#include "colormap/colormap.h"

typedef struct {
    double channel[4];
    bool is_bar;
} Pixel;

typedef struct {
    const CvisNormalizeParams *params;
    Surface in, out;
    CvisPlacement place;
    bool resizes, yuv_to_yuv;
    int colors;
    double input[2], output[2], mean[3], deviation[3];
    Pixel *pixels;
} Reference;

static double clamp(double value, double one_end, double other_end)
{
    return isnan(value) ? value
                        : fmin(fmax(value, fmin(one_end, other_end)), fmax(one_end, other_end));
}

/* YUV */

typedef struct {
    double red, blue, black, luma_span, neutral, chroma_span;
} Coding;

static Coding coding_of(const Surface *surface)
{
    const double weights[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    const double *weight = weights[surface->colorimetry.matrix];
    const double unit = (surface->span + 1) / 256;
    if (surface->colorimetry.full_range)
        return (Coding){weight[0], weight[1], 0, surface->span, 128 * unit, surface->span};
    return (Coding){weight[0], weight[1], 16 * unit, 219 * unit, 128 * unit, 224 * unit};
}

static double luma_level(const Surface *surface, double sample)
{
    const Coding coding = coding_of(surface);
    return (sample - coding.black) / coding.luma_span * surface->span;
}

static void yuv_to_rgb(const Surface *surface, double values[3])
{
    const Coding by = coding_of(surface);
    const double luma = luma_level(surface, values[0]);
    const double per_sample = 2 * surface->span / by.chroma_span;
    const double blue = luma + (values[1] - by.neutral) * per_sample * (1 - by.blue);
    values[0] = luma + (values[2] - by.neutral) * per_sample * (1 - by.red);
    values[1] = (luma - by.red * values[0] - by.blue * blue) / (1 - by.red - by.blue);
    values[2] = blue;
}

static void rgb_to_yuv(const Surface *surface, double values[3])
{
    const Coding by = coding_of(surface);
    const double luma =
        by.red * values[0] + (1 - by.red - by.blue) * values[1] + by.blue * values[2];
    const double per_level = by.chroma_span / (2 * surface->span);
    values[1] = by.neutral + (values[2] - luma) / (1 - by.blue) * per_level;
    values[2] = by.neutral + (values[0] - luma) / (1 - by.red) * per_level;
    values[0] = by.black + luma / surface->span * by.luma_span;
}

/* The range */

static int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

bool exact_percentiles(const CvisNormalizeParams *params, const Frame *input, double ends[2])
{
    const Surface in = surface_of(input);
    const int pixels = in.width * in.height;
    const int samples = pixels * (in.model == CVIS_MODEL_RGB ? 3 : 1);
    double *levels = g_new(double, samples);
    int count = 0;
    for (int at = 0; at < samples; at++) {
        const double level = surface_level(&in, at / pixels, at % in.width, at % pixels / in.width);
        if (in.model == CVIS_MODEL_YUV)
            levels[count++] = clamp(luma_level(&in, level), 0, in.span);
        else if (isfinite(level) && (level != 0 || !params->zero_is_invalid))
            levels[count++] = level;
    }
    qsort(levels, count, sizeof *levels, compare_doubles);
    const double percentiles[] = {params->low_percentile, params->high_percentile};
    for (int end = 0; end < 2 && count > 0; end++)
        ends[end] = levels[lround(percentiles[end] / 100 * (count - 1))];
    g_free(levels);
    return count > 0;
}

/* Resizing */

typedef struct {
    double centre, radius; /* in the channel's samples */
    int first, last;
} Filter;

static Filter filter_at(const Reference *ref, double pixel, double scale, int size, int shift,
                        bool cosited)
{
    const int subsampling = 1 << shift;
    Filter filter = {(pixel - (cosited ? 0.5 : subsampling / 2.0)) / subsampling, 1, 0, 0};
    if (ref->params->zero_is_invalid || (ref->yuv_to_yuv && !ref->resizes))
        filter.centre = floor(pixel / subsampling + 1e-9);
    else if (ref->params->antialias)
        filter.radius = fmax(1, 1 / (scale * subsampling));
    filter.first = MAX((int)floor(filter.centre - filter.radius) + 1, 0);
    filter.last = MIN((int)ceil(filter.centre + filter.radius) - 1, (size - 1) >> shift);
    return filter;
}

/* `x` and `y` are in input pixels from the corner. */
static double resampled(const Reference *ref, int channel, double x, double y)
{
    const Surface *in = &ref->in;
    const Filter across = filter_at(ref, x, ref->place.scale_x, in->width,
                                    in->channel[channel].shift_x, in->colorimetry.chroma_cosited_x);
    const Filter down = filter_at(ref, y, ref->place.scale_y, in->height,
                                  in->channel[channel].shift_y, in->colorimetry.chroma_cosited_y);
    double sum = 0;
    double total = 0;
    for (int row = down.first; row <= down.last; row++) {
        for (int column = across.first; column <= across.last; column++) {
            const double weight = (1 - fabs(row - down.centre) / down.radius) *
                                  (1 - fabs(column - across.centre) / across.radius);
            sum += weight * surface_level(in, channel, column, row);
            total += weight;
        }
    }
    return sum / total;
}

/* In the input's levels, with alpha from 0 to 1. */
static Pixel decoded(const Reference *ref, int column, int row)
{
    const Surface *in = &ref->in;
    const double x = (column + 0.5 - ref->place.offset_x) / ref->place.scale_x;
    const double y = (row + 0.5 - ref->place.offset_y) / ref->place.scale_y;
    if (x < 0 || y < 0 || x > in->width || y > in->height)
        return (Pixel){.is_bar = true};
    Pixel pixel = {.channel[ALPHA] = 1};
    double *values = pixel.channel;
    for (int channel = 0; channel < 3; channel++)
        values[channel] = resampled(ref, in->model == CVIS_MODEL_GRAY ? 0 : channel, x, y);
    if (in->has_alpha)
        values[ALPHA] = (resampled(ref, ALPHA, x, y) - in->lowest) / in->span;
    if (ref->params->zero_is_invalid && values[0] == 0)
        values[0] = values[1] = values[2] = NAN;

    if (in->model == CVIS_MODEL_RGB && ref->colors == 1)
        values[0] = 0.299 * values[0] + 0.587 * values[1] + 0.114 * values[2];
    if (in->model != CVIS_MODEL_YUV)
        return pixel;
    if (ref->colors == 1)
        values[1] = values[2] = coding_of(in).neutral;
    yuv_to_rgb(in, values);
    for (int channel = 0; channel < 3 && (!ref->yuv_to_yuv); channel++)
        values[channel] = clamp(values[channel], 0, in->span);
    return pixel;
}

/* Mapping */

static double mapped(const Reference *ref, double level)
{
    return ref->output[0] + (level - ref->input[0]) / (ref->input[1] - ref->input[0]) *
                                (ref->output[1] - ref->output[0]);
}

static void measure_channel(Reference *ref, int channel)
{
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (int at = 0; at < ref->out.width * ref->out.height; at++) {
        const double value = mapped(ref, ref->pixels[at].channel[channel]);
        if (ref->pixels[at].is_bar || !isfinite(value))
            continue;
        const double difference = value - mean;
        mean += difference / ++count;
        squares += difference * (value - mean);
    }
    if (ref->params->mean.source == CVIS_VALUES_FRAME)
        ref->mean[channel] = mean;
    if (ref->params->deviation.source == CVIS_VALUES_FRAME && squares > 0)
        ref->deviation[channel] = sqrt(squares / count);
}

static double given(const CvisChannelValues *values, int channel, double otherwise)
{
    return values->count ? values->values[channel % values->count] : otherwise;
}

static double output_level(const Reference *ref, const Pixel *pixel, int channel)
{
    const CvisNormalizeParams *params = ref->params;
    const double mean = ref->mean[channel];
    const double deviation = ref->deviation[channel];
    const double level = pixel->channel[channel];
    double value = mapped(ref, params->restores ? level * deviation + mean : level);
    if (params->clamp)
        value = clamp(value, ref->output[0], ref->output[1]);
    if (pixel->is_bar) {
        const double pad[] = {params->pad.red, params->pad.green, params->pad.blue};
        const double part =
            ref->colors == 3 ? pad[channel] : 0.299 * pad[0] + 0.587 * pad[1] + 0.114 * pad[2];
        value = ref->output[0] + part * (ref->output[1] - ref->output[0]);
    }
    return params->restores ? value : (value - mean) / deviation;
}

static void paint(const Reference *ref, Pixel *pixel)
{
    const Surface *out = &ref->out;
    const CvisColor pad = ref->params->pad;
    const uint32_t *stops = colormap_stops(ref->params->colormap);
    const double position =
        clamp((pixel->channel[0] - out->lowest) / out->span, 0, 1 - 1e-9) * (COLORMAP_STOPS - 1);
    for (int channel = 0; channel < 3; channel++) {
        double part = 0;
        if (pixel->is_bar) {
            part = (float[]){pad.red, pad.green, pad.blue}[channel];
        } else if (!isnan(position)) {
            const double from = stops[(int)position] >> (16 - 8 * channel) & 255;
            const double to = stops[(int)position + 1] >> (16 - 8 * channel) & 255;
            part = (from + fmod(position, 1) * (to - from)) / 255;
        }
        pixel->channel[channel] = out->lowest + part * out->span;
    }
}

/* To the output's samples, not yet rounded or subsampled. */
static void finish(const Reference *ref, Pixel *pixel)
{
    const Surface *out = &ref->out;
    double *values = pixel->channel;
    for (int channel = 0; channel < ref->colors; channel++)
        values[channel] = output_level(ref, pixel, channel);
    if (ref->params->colormap)
        paint(ref, pixel);
    for (int channel = 0; channel < 3; channel++) {
        if (isnan(values[channel]) && (ref->params->zero_is_invalid || !is_float(out->type)))
            values[channel] = out->lowest;
        if (!is_float(out->type) && !ref->yuv_to_yuv)
            values[channel] = clamp(values[channel], out->lowest, out->lowest + out->span);
    }
    const double alpha = pixel->is_bar ? ref->params->pad.alpha : values[ALPHA];
    values[ALPHA] = out->lowest + (out->has_alpha ? alpha : 1) * out->span;
    if (out->model == CVIS_MODEL_YUV)
        rgb_to_yuv(out, values);
}

/* Comparing */

static double expected_at(const Reference *ref, int channel, int x, int y)
{
    const Surface *out = &ref->out;
    const Channel *layout = &out->channel[channel];
    double sum = 0;
    int count = 0;
    for (int row = y << layout->shift_y; row < MIN((y + 1) << layout->shift_y, out->height); row++)
        for (int column = x << layout->shift_x;
             column < MIN((x + 1) << layout->shift_x, out->width); column++, count++)
            sum += ref->pixels[row * out->width + column].channel[channel];
    return is_float(out->type) ? sum : clamp(sum / count, out->lowest, out->lowest + out->span);
}

static double tolerance_of(const Reference *ref, double expected)
{
    const Surface *out = &ref->out;
    const double deviation = fmin(ref->deviation[0], fmin(ref->deviation[1], ref->deviation[2]));
    const double gain = fabs(mapped(ref, ref->in.span) - mapped(ref, 0)) / fmin(deviation, 1);
    const double slack = ref->params->colormap ? 0.004 * out->span : 2e-6 * fmax(gain, out->span);
    if (!is_float(out->type))
        return 0.5 + slack;
    return slack + fabs(expected) * (out->type == CVIS_SAMPLE_FLOAT16 ? 0x1p-11 : 1e-6);
}

static void compare(const Reference *ref, const Frame *input, const Frame *output)
{
    const Surface *out = &ref->out;
    const int channels =
        out->model == CVIS_MODEL_GRAY ? 1 : 3 + (out->has_alpha || out->has_filler);
    for (int channel = 0; channel < channels; channel++) {
        for (int y = 0; y << out->channel[channel].shift_y < out->height; y++) {
            for (int x = 0; x << out->channel[channel].shift_x < out->width; x++) {
                const double wanted = expected_at(ref, channel, x, y);
                const double got = surface_level(out, channel, x, y);
                if (got == wanted || (isnan(got) && isnan(wanted)) ||
                    fabs(got - wanted) <= tolerance_of(ref, wanted))
                    continue;
                g_error("%s %dx%d to %s %dx%d: channel %d at %d,%d is %.9g, not %.9g",
                        form_name(input), ref->in.width, ref->in.height, form_name(output),
                        out->width, out->height, channel, x, y, got, wanted);
            }
        }
    }
}

static void fill_range(const Surface *surface, double low, double high, double range[2])
{
    range[0] = isinf(low) ? surface->lowest : low;
    range[1] = isinf(high) ? surface->lowest + surface->span : high;
}

void assert_matches_definition(const CvisNormalizeParams *params, const Frame *input,
                               const Frame *output)
{
    Reference ref = {.params = params, .in = surface_of(input), .out = surface_of(output)};
    const Surface *in = &ref.in;
    const Surface *out = &ref.out;
    ref.place = cvis_normalize_placement(params, in->width, in->height, out->width, out->height);
    ref.resizes = in->width != out->width || in->height != out->height || ref.place.scale_x != 1 ||
                  ref.place.scale_y != 1;
    ref.colors = out->model == CVIS_MODEL_GRAY || params->colormap ? 1 : 3;
    ref.yuv_to_yuv = in->model == CVIS_MODEL_YUV && out->model == CVIS_MODEL_YUV && ref.colors == 3;
    fill_range(in, params->input_min, params->input_max, ref.input);
    fill_range(out, params->output_min, params->output_max, ref.output);
    double ends[2];
    if (params->auto_range && exact_percentiles(params, input, ends) && ends[0] < ends[1])
        memcpy(ref.input, ends, sizeof ends);

    const int count = out->width * out->height;
    ref.pixels = g_new0(Pixel, count);
    for (int at = 0; at < count; at++)
        ref.pixels[at] = decoded(&ref, at % out->width, at / out->width);
    for (int channel = 0; channel < 3; channel++) {
        ref.mean[channel] = given(&params->mean, channel, 0);
        ref.deviation[channel] = given(&params->deviation, channel, 1);
        if (channel < ref.colors)
            measure_channel(&ref, channel);
    }
    for (int at = 0; at < count; at++)
        finish(&ref, &ref.pixels[at]);
    compare(&ref, input, output);
    g_free(ref.pixels);
}
