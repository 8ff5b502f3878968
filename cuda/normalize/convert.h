/* The pass from input to output, and its maths. That works on strips: a few pixels in a GPU
 * thread's registers, or part of a row on the CPU. Each choice is made once a strip, outside
 * loops that unroll or vectorise. */
#pragma once

#include "colormap/colormap.h"
#include "core/color.h"
#include "normalize/recipe.h"
#include "normalize/resample.h"

#ifdef __CUDACC__
#define STRIP_CAPACITY 16
#else
#define STRIP_CAPACITY 256
#endif

typedef struct {
    float channel[4][STRIP_CAPACITY];
} Strip;

typedef enum {
    DECODE_NOTHING,
    DECODE_GRAY_TO_RGB,
    DECODE_RGB_TO_GRAY,
    DECODE_YUV_TO_GRAY,
    DECODE_YUV_TO_RGB,
    DECODE_YUV_UNCLIPPED, /* on the way to YUV, which holds colours that RGB does not */
} Decoding;

/* Passed by value, so that a kernel can make constants of those that it knows. */
typedef struct {
    Decoding decoding;
    int colors; /* that are mapped: 1 or 3 */
    bool zero_is_invalid, clamps, paints, reads_alpha;
    bool reverses; /* the strip holds blue first */
    bool blanks;   /* invalid pixels become 0 again, as they do in integers by themselves */
} Steps;

/* The pixels of the output, along one axis, that are not bars. */
typedef struct {
    int begin, end;
} Extent;

typedef struct {
    Surface input, output;
    bool resizes, antialiases;
    Axis across[2], down[2]; /* for full-size channels, and for chroma */
    Extent columns, rows;
    int first_column; /* that is left to do */

    Steps steps;
    bool reads_color;
    CvisColorTransform to_rgb, to_yuv;
    Line lines[3];
    const Line *measured_lines; /* used instead, unless NULL */
    uint32_t stops[COLORMAP_STOPS];
    float paint_gain, alpha_gain, alpha_base;
    float pad[4]; /* alpha, and the colours where they are painted */
} ConvertJob;

/* With `moments` these add to those of each colour, and write no output. */
CVIS_INTERNAL void convert_cpu(const ConvertJob *job, Moments *moments);
CVIS_INTERNAL CvisStatus convert_cuda(const ConvertJob *job, Moments *moments, CvisStream stream);

/* A faster convert_cuda() for the first aligned_columns(), which are none, or all but up to three,
 * of most jobs that keep the size and have aligned rows. */
CVIS_INTERNAL int aligned_columns(const ConvertJob *job, bool measures);
CVIS_INTERNAL CvisStatus convert_aligned_cuda(const ConvertJob *job, Moments *moments,
                                              CvisStream stream);

CVIS_INLINE Decoding decoding_between(CvisColorModel from, CvisColorModel to)
{
    if (from == CVIS_MODEL_GRAY)
        return to == CVIS_MODEL_GRAY ? DECODE_NOTHING : DECODE_GRAY_TO_RGB;
    if (from == CVIS_MODEL_RGB)
        return to == CVIS_MODEL_GRAY ? DECODE_RGB_TO_GRAY : DECODE_NOTHING;
    if (to == CVIS_MODEL_GRAY)
        return DECODE_YUV_TO_GRAY;
    return to == CVIS_MODEL_YUV ? DECODE_YUV_UNCLIPPED : DECODE_YUV_TO_RGB;
}

CVIS_INLINE Line line_for(const ConvertJob *job, int channel)
{
    if (job->measured_lines)
        return job->measured_lines[channel];
    return job->lines[channel];
}

/* Which of the job's axes a channel of the input follows. */
CVIS_INLINE int grid_of(int channel)
{
    return channel == 1 || channel == 2;
}

CVIS_INLINE void transform_strip(const CvisColorTransform *transform, Strip *strip, int count,
                                 bool clips)
{
    FOR_EACH (at, count) {
        const float from[] = {strip->channel[0][at], strip->channel[1][at], strip->channel[2][at]};
        FOR_EACH (row, 3) {
            /* Chroma comes first, so that pixels which share it share those terms. */
            const float *by = transform->rows[row];
            const float value = by[3] + by[1] * from[1] + by[2] * from[2] + by[0] * from[0];
            strip->channel[row][at] = clips ? saturate_unit(value) : value;
        }
    }
}

/* From stored samples to the job's colours. Invalid pixels become NaN. */
CVIS_INLINE void decode_strip(const ConvertJob *job, Steps steps, Strip *strip, int count)
{
    float *first = strip->channel[0];
    if (steps.zero_is_invalid)
        FOR_EACH (at, count)
            first[at] = first[at] == 0 ? NAN : first[at];
    if (steps.decoding == DECODE_NOTHING)
        return;
    if (steps.decoding == DECODE_YUV_TO_RGB)
        transform_strip(&job->to_rgb, strip, count, true);
    else if (steps.decoding == DECODE_YUV_UNCLIPPED)
        transform_strip(&job->to_rgb, strip, count, false);
    else if (steps.decoding == DECODE_YUV_TO_GRAY)
        FOR_EACH (at, count)
            first[at] = saturate_unit(first[at] * job->to_rgb.rows[0][0] + job->to_rgb.rows[0][3]);
    else if (steps.decoding == DECODE_RGB_TO_GRAY)
        FOR_EACH (at, count)
            first[at] = luma_of(first[at], strip->channel[1][at], strip->channel[2][at]);
    else
        FOR_EACH (at, count)
            strip->channel[1][at] = strip->channel[2][at] = first[at];
}

CVIS_INLINE void map_values(Steps steps, Line by, float origin, float *values, int count)
{
    FOR_EACH (at, count)
        values[at] = (values[at] - origin) * by.gain + by.base;
    if (steps.clamps)
        FOR_EACH (at, count) {
            values[at] = values[at] < by.least ? by.least : values[at];
            values[at] = values[at] > by.most ? by.most : values[at];
        }
    if (steps.blanks)
        FOR_EACH (at, count)
            values[at] = isnan(values[at]) ? 0 : values[at];
}

CVIS_INLINE void paint_strip(const ConvertJob *job, const uint32_t *stops, Strip *strip, int count)
{
    FOR_EACH (at, count) {
        const float position = strip->channel[0][at];
        float color[3];
        colormap_color(stops, saturate_unit(position), &color[0], &color[1], &color[2]);
        FOR_EACH (channel, 3)
            strip->channel[channel][at] = (isnan(position) ? 0 : color[channel]) * job->paint_gain;
    }
}

/* From decoded colours to the output's grey or RGB, and alpha. */
CVIS_INLINE void map_strip(const ConvertJob *job, Steps steps, const uint32_t *stops, Strip *strip,
                           int count)
{
    const float origin = steps.decoding >= DECODE_YUV_TO_GRAY ? 0 : line_for(job, 0).origin;
    map_values(steps, line_for(job, steps.reverses ? 2 : 0), origin, strip->channel[0], count);
    if (steps.colors == 3) {
        map_values(steps, line_for(job, 1), origin, strip->channel[1], count);
        map_values(steps, line_for(job, steps.reverses ? 0 : 2), origin, strip->channel[2], count);
    } else if (steps.paints) {
        paint_strip(job, stops, strip, count);
    }
    if (steps.reads_alpha)
        FOR_EACH (at, count)
            strip->channel[ALPHA][at] =
                strip->channel[ALPHA][at] * job->alpha_gain + job->alpha_base;
    else
        FOR_EACH (at, count)
            strip->channel[ALPHA][at] = job->output.span;
}

/* Gives the bars' colour to all of the strip but `kept`. */
CVIS_INLINE void pad_strip(const ConvertJob *job, Strip *strip, int count, Extent kept)
{
    FOR_EACH (channel, 4) {
        const float pad =
            channel == ALPHA || job->steps.paints ? job->pad[channel] : line_for(job, channel).pad;
        FOR_EACH (at, count)
            if (at < kept.begin || at >= kept.end)
                strip->channel[channel][at] = pad;
    }
}

CVIS_INLINE void clip_for_yuv(Steps steps, Strip *strip, int count)
{
    if (steps.decoding != DECODE_YUV_UNCLIPPED)
        FOR_EACH (channel, 3)
            FOR_EACH (at, count)
                strip->channel[channel][at] = saturate_unit(strip->channel[channel][at]);
}

CVIS_INLINE void add_strip_moments(Steps steps, const Strip *strip, int count, Extent kept,
                                   Moments moments[3])
{
    FOR_EACH (channel, 3) {
        if (channel >= steps.colors)
            break;
        int valid = 0;
        FOR_EACH (at, count) {
            const float value = strip->channel[channel][at];
            const bool counts = at >= kept.begin && at < kept.end && isfinite(value);
            const double wide = counts ? value : 0;
            valid += counts;
            moments[channel].sum += wide;
            moments[channel].squares += wide * wide;
        }
        moments[channel].count += valid;
    }
}

#ifdef __CUDACC__
/* For a whole block: lanes that look up different stops in the job would take turns. */
__device__ __forceinline__ void share_stops(const ConvertJob *job, uint32_t *stops)
{
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    if (thread < COLORMAP_STOPS)
        stops[thread] = job->stops[thread];
    __syncthreads();
}
#endif
