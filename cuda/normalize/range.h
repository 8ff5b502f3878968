/* Finding a frame's percentiles exactly, with no sorting. Samples become keys that order as their
 * values do. Each pass over the frame counts one more byte of the keys that begin as the two wanted
 * ones do, and so finds the next byte of those. */
#pragma once

#include <string.h>

#include "core/sample.h"
#include "normalize/recipe.h"

#define BINS 256
#define MOST_PASSES 4

typedef struct {
    uint32_t key;  /* its leading bytes, so far */
    uint32_t rank; /* among the keys that begin so */
} Search;

/* What a normalizer keeps, in its memory. The counts and sums are zero between frames. */
typedef struct {
    /* For each pass, the low end's and the high's; then those of a guess at the second pass. */
    uint32_t bins[MOST_PASSES][2][BINS];
    uint32_t extremes[2]; /* the largest inverted key, and the largest key */
    uint32_t blocks_done[MOST_PASSES];
    uint32_t guesses[2]; /* the first bytes of the last frame's keys */
    Moments moments[3];
    Range smoothed; /* empty until a frame has had a range */
    Line lines[3];
} Measurements;

typedef struct {
    Surface input;
    int planes;       /* that are searched */
    int row_samples;  /* of each of those */
    unsigned counted; /* bit i % 4 is set if sample i of a row counts */
    bool zero_is_invalid;
    double fractions[2]; /* the percentiles, over 100 */
    double smoothing;
    double level_gain, level_base; /* from a sample to its level */

    bool finds_range;
    Recipe recipe;
    Measurements *measurements;
    CvisLevels *levels;
} RangeJob;

/* These update the smoothed range and, unless moments are still to be measured, the lines. */
CVIS_INTERNAL void find_range_cpu(const RangeJob *job);
CVIS_INTERNAL CvisStatus find_range_cuda(const RangeJob *job, CvisStream stream);

/* settle_line() for each channel. */
CVIS_INTERNAL CvisStatus settle_lines_cuda(const RangeJob *job, CvisStream stream);

CVIS_INLINE uint32_t sign_bit(CvisSampleType type)
{
    return 1U << (8 * SAMPLE_BYTES(type) - 1);
}

CVIS_INLINE bool is_valid(CvisSampleType type, uint32_t bits, bool zero_is_invalid)
{
    if (!is_float(type))
        return bits >= (uint32_t)zero_is_invalid;
    const uint32_t infinity = type == CVIS_SAMPLE_FLOAT32 ? 0x7f800000 : 0x7c00;
    return (bits & (sign_bit(type) - 1)) - zero_is_invalid < infinity - zero_is_invalid;
}

/* The bits in which a sample and its key differ. */
CVIS_INLINE uint32_t key_mask(CvisSampleType type, bool negative)
{
    if (is_float(type))
        return negative ? 2 * sign_bit(type) - 1 : sign_bit(type);
    return type == CVIS_SAMPLE_INT8 ? sign_bit(type) : 0;
}

CVIS_INLINE uint32_t key_of(CvisSampleType type, uint32_t bits)
{
    return bits ^ key_mask(type, bits & sign_bit(type));
}

CVIS_INLINE double level_of_key(CvisSampleType type, const RangeJob *job, uint32_t key)
{
    const uint32_t bits = key ^ key_mask(type, !(key & sign_bit(type)));
    Half half;
    const uint16_t half_bits = (uint16_t)bits;
    memcpy((void *)&half, &half_bits, sizeof half);
    FloatBits single;
    single.bits = bits;
    if (is_float(type))
        return type == CVIS_SAMPLE_FLOAT32 ? single.number : (float)half;
    const double level = key * job->level_gain + job->level_base;
    return job->input.lowest + fmin(fmax(level, 0.0), (double)job->input.span);
}

/* Of the sample nearest to a percentile, among `count`. */
CVIS_INLINE uint32_t rank_of(double fraction, uint32_t count)
{
    return count ? (uint32_t)llround(fraction * (count - 1)) : 0;
}

/* Follows one search into the bin that holds its rank, if that is among the `count` from `first`.
 * `before` keys lie in earlier bins. */
CVIS_INLINE void descend(Search from, const uint32_t *bins, int first, int count, uint32_t before,
                         Search *to)
{
    const uint32_t rank = from.rank - before;
    uint32_t so_far = 0;
    uint32_t passed = 0;
    int bins_passed = 0;
    FOR_EACH (bin, count) {
        so_far += bins[bin];
        passed = so_far <= rank ? so_far : passed;
        bins_passed += so_far <= rank;
    }
    if (rank < so_far) {
        to->key = from.key * BINS + first + bins_passed;
        to->rank = rank - passed;
    }
}

/* The smoothed range after a frame whose ends have these keys. */
CVIS_INLINE Range smooth_range(CvisSampleType type, const RangeJob *job, Range last, uint32_t low,
                               uint32_t high)
{
    const Range found = {level_of_key(type, job, low), level_of_key(type, job, high)};
    /* A float cannot hold the gain of a range that is narrower than this. */
    if (low >= high || !(found.high - found.low > 1e-30))
        return last;
    const double kept = last.low < last.high ? job->smoothing : 0;
    const Range next = {found.low + kept * (last.low - found.low),
                        found.high + kept * (last.high - found.high)};
    return next;
}

CVIS_INLINE bool measures_moments(const Recipe *recipe)
{
    return recipe->measures_mean || recipe->measures_deviation;
}

/* Turns what was measured into a channel's line, and clears its moments. */
CVIS_INLINE void settle_line(const RangeJob *job, Range smoothed, int channel)
{
    Measurements *measurements = job->measurements;
    const Range given = {job->recipe.input_min, job->recipe.input_max};
    const Range range = job->finds_range && smoothed.low < smoothed.high ? smoothed : given;
    Moments moments = {0, 0, 0};
    if (measures_moments(&job->recipe)) {
        const Moments none = moments;
        moments = measurements->moments[channel];
        measurements->moments[channel] = none;
    }
    measurements->lines[channel] = line_of(&job->recipe, channel, range, moments, job->levels);
}
