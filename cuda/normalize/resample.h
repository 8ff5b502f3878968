/* A channel's value at an output pixel, by a triangle filter. Samples outside the input take no
 * part, and the weights of the others are renormalised. */
#pragma once

#include <math.h>

#include "normalize/surface.h"

#define POSITION_ONE 0x1p32
#define WIDE_GROUP 3

/* Output pixel i lies at sample (origin + i * step) / POSITION_ONE of the channel. */
typedef struct {
    int64_t origin, step;
    int last;            /* the channel's last sample */
    float fraction_unit; /* 1 / POSITION_ONE, or 0 to take the sample at or before the position */
    float radius;        /* in samples; above 1 only to antialias */
} Axis;

/* For a radius of 1. */
typedef struct {
    int first, second;
    float share; /* of the second */
} Taps;

CVIS_INLINE Taps taps_at(const Axis *axis, int index)
{
    const int64_t position = axis->origin + index * axis->step;
    const int whole = (int)(position >> 32);
    const float share = (float)(uint32_t)position * axis->fraction_unit;
    /* A sample with no share may be NaN. */
    const Taps taps = {cvis_clamp(whole, 0, axis->last),
                       cvis_clamp(whole + (share > 0), 0, axis->last), share};
    return taps;
}

CVIS_INLINE float mix(float first, float second, float share)
{
    return first + share * (second - first);
}

CVIS_INLINE float blend_row(CvisSampleType type, const char *row, int step, Taps across)
{
    return mix(load_sample(type, row + (unsigned)(across.first * step)),
               load_sample(type, row + (unsigned)(across.second * step)), across.share);
}

CVIS_INLINE float blend_linear(CvisSampleType type, const Surface *surface, int channel,
                               Taps across, Taps down)
{
    const int step = surface->channel[channel].step;
    return mix(blend_row(type, channel_row(surface, channel, down.first), step, across),
               blend_row(type, channel_row(surface, channel, down.second), step, across),
               down.share);
}

/* The samples under a filter of any radius. The weight of the n-th is
 * 1 - |distance + n * distance_step|. */
typedef struct {
    int first, count;
    float distance, distance_step;
} Span;

CVIS_INLINE Span span_at(const Axis *axis, int index)
{
    const int64_t position = axis->origin + index * axis->step;
    const int whole = (int)(position >> 32);
    const float fraction = (float)(uint32_t)position * (float)(1 / POSITION_ONE);
    const int first = cvis_max(whole + (int)floorf(fraction - axis->radius) + 1, 0);
    const int last = cvis_min(whole + (int)ceilf(fraction + axis->radius) - 1, axis->last);
    const float distance_step = 1 / axis->radius;
    const Span span = {first, last - first + 1, ((float)(first - whole) - fraction) * distance_step,
                       distance_step};
    return span;
}

CVIS_INLINE float span_weight(const Span *span, int tap)
{
    return 1 - fabsf(span->distance + (float)tap * span->distance_step);
}

/* The weighted sum of taps `lane`, `lane + lanes`, ... of every row, and the sum of the weights. */
typedef struct {
    float sum, weight;
} Weighted;

CVIS_INLINE Weighted blend_wide(CvisSampleType type, const Surface *surface, int channel,
                                Span across, Span down, int lane, int lanes)
{
    const int step = surface->channel[channel].step;
    const size_t pitch = surface->plane[surface->channel[channel].plane].pitch;
    const char *corner = channel_row(surface, channel, down.first) + (size_t)across.first * step;
    Weighted total = {0, 0};
    /* Columns go in groups, whose loads are in flight together and whose rows share a weight. */
    for (int left = lane; left < across.count; left += lanes * WIDE_GROUP) {
        unsigned offsets[WIDE_GROUP];
        float sums[WIDE_GROUP] = {0};
        float column_weight = 0;
        FOR_EACH (member, WIDE_GROUP)
            offsets[member] = cvis_min(left + member * lanes, across.count - 1) * step;
        const char *start = corner;
        for (int row = 0; row < down.count; row++, start += pitch) {
            const float weight = span_weight(&down, row);
            column_weight += weight;
            FOR_EACH (member, WIDE_GROUP)
                sums[member] += weight * load_sample(type, start + offsets[member]);
        }
        FOR_EACH (member, WIDE_GROUP) {
            const int column = left + member * lanes;
            if (column < across.count) {
                total.sum += span_weight(&across, column) * sums[member];
                total.weight += span_weight(&across, column) * column_weight;
            }
        }
    }
    return total;
}
