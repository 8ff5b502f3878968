/* The weighted least-squares fit of e = constant + a * per_a + b * per_b. It is in integers, so
 * that every machine gets the same bits. */
#pragma once

#include "core/portable.h"

enum {
    SUM_1,
    SUM_A,
    SUM_B,
    SUM_E,
    SUM_AA,
    SUM_AB,
    SUM_BB,
    SUM_AE,
    SUM_BE,
    SUM_EE,
    STEREO_SUMS
};

typedef struct {
    int sums[STEREO_SUMS];
    int spare; /* the caller's, and added up with the rest */
} StereoMoments;

CVIS_INLINE void stereo_add_sample(StereoMoments *moments, int weight, int a, int b, int e)
{
    const int terms[STEREO_SUMS] = {1, a, b, e, a * a, a * b, b * b, a * e, b * e, e * e};
    for (int index = 0; index < STEREO_SUMS; index++)
        moments->sums[index] += weight * terms[index];
}

/* Rounded the same way everywhere, and on a GPU much quicker than a division of 64-bit integers. */
CVIS_INLINE int64_t stereo_quotient(int64_t value, int64_t divisor)
{
    return (int64_t)((double)value * (1 / (double)divisor));
}

#define STEREO_FIT_ONE 256

typedef struct {
    int constant, per_a, per_b; /* in 1 / STEREO_FIT_ONE */
    int64_t b_spread;           /* the sum of squares of b that a does not explain */
    int64_t residual;           /* the sum of squares of e that neither explains */
} StereoFit;

/* `damping` is added to the sums of squares of a and b, and must be positive. */
CVIS_INLINE StereoFit stereo_fit(const StereoMoments *moments, int damping)
{
    const int *sums = moments->sums;
    const int64_t count = cvis_max(sums[SUM_1], 1);
    const int64_t a = sums[SUM_A];
    const int64_t b = sums[SUM_B];
    const int64_t e = sums[SUM_E];
    const int64_t aa = sums[SUM_AA] - stereo_quotient(a * a, count) + damping;
    const int64_t ab = sums[SUM_AB] - stereo_quotient(a * b, count);
    const int64_t ae = sums[SUM_AE] - stereo_quotient(a * e, count);
    const int64_t bb =
        sums[SUM_BB] - stereo_quotient(b * b, count) - stereo_quotient(ab * ab, aa) + damping;
    const int64_t be = sums[SUM_BE] - stereo_quotient(b * e, count) - stereo_quotient(ab * ae, aa);

    StereoFit fit;
    fit.b_spread = bb > 1 ? bb : 1;
    fit.residual = sums[SUM_EE] - stereo_quotient(e * e, count) - stereo_quotient(ae * ae, aa) -
                   stereo_quotient(be * be, fit.b_spread);
    fit.per_b = (int)stereo_quotient(STEREO_FIT_ONE * be, fit.b_spread);
    fit.per_a = (int)stereo_quotient(STEREO_FIT_ONE * ae - ab * fit.per_b, aa);
    fit.constant = (int)stereo_quotient(STEREO_FIT_ONE * e - a * fit.per_a - b * fit.per_b, count);
    return fit;
}
