/* From the settings, and what was measured on a frame, to the line that maps each channel. */
#pragma once

#include <math.h>

#include "normalize/surface.h"

/* mapped = (value - origin) * gain + base. Subtracting first keeps a narrow range far from zero
 * exact. Mapped values count the output's levels from its lowest or are, on their way to YUV or to
 * a colour map, parts of its whole range. */
typedef struct {
    float origin; /* the same for all channels */
    float gain, base;
    float least, most; /* the output range */
    float pad;
} Line;

/* The settings, checked and with every default filled in. */
typedef struct {
    double input_min, input_max, output_min, output_max;
    double mean[3], deviation[3], pad[3];
    bool measures_mean, measures_deviation, restores;
    bool subtracts;         /* else the origin is 0: decoded YUV has no exact values to keep */
    double level_per_value; /* of the decoded input */
    double output_lowest, per_output_level; /* from levels to mapped values */
} Recipe;

/* `colors` is the number of channels that are mapped. */
CVIS_INTERNAL CvisStatus recipe_from_params(const CvisNormalizeParams *params, const Surface *input,
                                            const Surface *output, int colors, Recipe *recipe);

/* Sums over a frame's valid, decoded values of one channel. */
typedef struct {
    double count, sum, squares;
} Moments;

typedef struct {
    double low, high;
} Range;

CVIS_INLINE void standardize_by(const Recipe *recipe, Range range, double gain, Moments moments,
                                double *mean, double *deviation)
{
    const double per_sample = 1 / fmax(moments.count, 1.0);
    const double average = moments.sum * per_sample;
    const double variance = moments.squares * per_sample - average * average;
    if (recipe->measures_mean)
        *mean = (average * recipe->level_per_value - range.low) * gain + recipe->output_min;
    /* What rounding can make of a flat frame is no variation, and is not amplified. Decoded YUV
     * has the rounding of terms near 1, however dark it is. */
    const double magnitude = recipe->subtracts ? average * average : 1;
    if (recipe->measures_deviation && variance > magnitude * 0x1p-40)
        *deviation = sqrt(variance) * recipe->level_per_value * fabs(gain);
}

/* Notes in `levels`, unless it is NULL, what it used. */
CVIS_INLINE Line line_of(const Recipe *recipe, int channel, Range range, Moments moments,
                         CvisLevels *levels)
{
    const double span = recipe->output_max - recipe->output_min;
    double gain = span / (range.high - range.low);
    double mean = recipe->mean[channel];
    double deviation = recipe->deviation[channel];
    if (recipe->measures_mean || recipe->measures_deviation)
        standardize_by(recipe, range, gain, moments, &mean, &deviation);
    if (levels) {
        levels->mean[channel] = (float)mean;
        levels->deviation[channel] = (float)deviation;
    }
    if (levels && channel == 0) {
        levels->input_min = (float)range.low;
        levels->input_max = (float)range.high;
        levels->output_min = (float)recipe->output_min;
        levels->output_max = (float)recipe->output_max;
    }

    const float origin = recipe->subtracts ? (float)range.low : 0;
    double low = range.low;
    if (recipe->restores) {
        low = (low - mean) / deviation;
        gain *= deviation;
        mean = 0;
        deviation = 1;
    }
    const double scale = recipe->per_output_level / deviation;
    gain *= scale;
    const double start =
        (recipe->output_min - mean) * scale - recipe->output_lowest * recipe->per_output_level;
    const double end = start + span * scale;
    const Line line = {origin,
                       (float)(gain * recipe->level_per_value),
                       (float)(start + (origin - low) * gain),
                       (float)fmin(start, end),
                       (float)fmax(start, end),
                       (float)(start + recipe->pad[channel] * span * scale)};
    return line;
}
