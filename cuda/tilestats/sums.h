/* The sums of one channel over some samples, which merge into those of a tile or a frame.
 * `floats` is a constant wherever these are used. */
#pragma once

#include <math.h>

#include <cudavision/tilestats.h>

#include "core/portable.h"

/* The nearest distance is that of the third nearest pixel. */
#define TILE_NEAREST_RANK 3

/* The statistics that TileSums.values and TileSums.samples are enough for. */
#define TILE_MOMENT_STATS (CVIS_TILE_DEVIATION | CVIS_TILE_MEAN | CVIS_TILE_VALID)
#define TILE_EXTREME_STATS (CVIS_TILE_MINIMUM | CVIS_TILE_MAXIMUM)

/* The largest sum, of 2^28 squared Laplacians of 16-bit samples, still fits `exact`. */
typedef union {
    uint64_t exact;
    double real;
} TileTotal;

/* Floats are summed as distances from `pivot`, one of themselves, so that nothing cancels. */
typedef struct {
    TileTotal sum, squares;
    float pivot;
    uint32_t count;
} TileMoments;

typedef struct {
    TileMoments values, laplacians;
    TileTotal change;
    uint32_t samples, compared, clipped; /* `samples` counts the invalid ones too */
    float minimum, maximum;
    float nearest[TILE_NEAREST_RANK]; /* ascending; disparities are negated */
} TileSums;

CVIS_INLINE TileSums tile_no_sums(void)
{
    const TileMoments none = {{0}, {0}, 0, 0};
    const TileSums sums = {
        none, none, {0}, 0, 0, 0, INFINITY, -INFINITY, {INFINITY, INFINITY, INFINITY}};
    return sums;
}

CVIS_INLINE void tile_add_total(TileTotal *total, TileTotal more, bool floats)
{
    if (floats)
        total->real += more.real;
    else
        total->exact += more.exact;
}

CVIS_INLINE void tile_merge_moments(TileMoments *moments, TileMoments more, bool floats)
{
    if (floats) {
        moments->pivot = moments->count ? moments->pivot : more.pivot;
        const double shift = (double)more.pivot - moments->pivot;
        const double shifted_sum = more.sum.real + shift * more.count;
        more.squares.real += shift * (more.sum.real + shifted_sum);
        more.sum.real = shifted_sum;
    }
    tile_add_total(&moments->sum, more.sum, floats);
    tile_add_total(&moments->squares, more.squares, floats);
    moments->count += more.count;
}

CVIS_INLINE void tile_add_nearest(TileSums *sums, float distance)
{
    for (int rank = 0; rank < TILE_NEAREST_RANK; rank++) {
        const float farther = fmaxf(sums->nearest[rank], distance);
        sums->nearest[rank] = fminf(sums->nearest[rank], distance);
        distance = farther;
    }
}

/* Reads only the sums that `stats` need. */
CVIS_INLINE void tile_merge(TileSums *sums, const TileSums *more, unsigned stats, bool floats)
{
    tile_merge_moments(&sums->values, more->values, floats);
    sums->samples += more->samples;
    if (stats & TILE_EXTREME_STATS) {
        sums->minimum = fminf(sums->minimum, more->minimum);
        sums->maximum = fmaxf(sums->maximum, more->maximum);
    }
    if (stats & CVIS_TILE_SHARPNESS)
        tile_merge_moments(&sums->laplacians, more->laplacians, floats);
    if (stats & CVIS_TILE_CHANGE) {
        tile_add_total(&sums->change, more->change, floats);
        sums->compared += more->compared;
    }
    if (stats & CVIS_TILE_CLIPPED)
        sums->clipped += more->clipped;
    if (stats & CVIS_TILE_NEAREST)
        for (int rank = 0; rank < TILE_NEAREST_RANK; rank++)
            tile_add_nearest(sums, more->nearest[rank]);
}

/* A GPU takes a slow path to divide 0, which is common here. */
CVIS_INLINE float tile_divide(float value, float count)
{
    const float quotient = (value == 0 ? 1 : value) / count;
    return value == 0 ? 0 * quotient : quotient;
}

CVIS_INLINE double tile_mean(TileMoments moments, bool floats)
{
    return floats ? moments.pivot + moments.sum.real / moments.count
                  : (double)moments.sum.exact / moments.count;
}

CVIS_INLINE float tile_variance(TileMoments moments, bool floats)
{
    const float count = (float)moments.count;
    if (floats) {
        const double spread =
            moments.squares.real * moments.count - moments.sum.real * moments.sum.real;
        return spread < 0 ? 0 : tile_divide((float)spread, count * count);
    }
    const uint64_t sum = (int64_t)moments.sum.exact < 0 ? -moments.sum.exact : moments.sum.exact;
    const __uint128_t spread =
        (__uint128_t)moments.squares.exact * moments.count - (__uint128_t)sum * sum;
    return tile_divide((float)(uint32_t)(spread >> 64) * 0x1p64F + (float)(uint64_t)spread,
                       count * count);
}
