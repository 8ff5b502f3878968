/* The weighted least-squares fit of e = constant + a * per_a + b * per_b. It is in integers, so that
 * every machine gets the same bits. */
#pragma once

#include "core/portable.h"

enum { SUM_1, SUM_A, SUM_B, SUM_E, SUM_AA, SUM_AB, SUM_BB, SUM_AE, SUM_BE, SUM_EE, STEREO_SUMS };

typedef struct {
    int sums[STEREO_SUMS];
} StereoMoments;

CVIS_INLINE void stereo_add_sample(StereoMoments *moments, int weight, int a, int b, int e)
{
    const int terms[STEREO_SUMS] = {1, a, b, e, a * a, a * b, b * b, a * e, b * e, e * e};
    for (int index = 0; index < STEREO_SUMS; index++)
        moments->sums[index] += weight * terms[index];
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
    const int64_t aa = sums[SUM_AA] - a * a / count + damping;
    const int64_t ab = sums[SUM_AB] - a * b / count;
    const int64_t ae = sums[SUM_AE] - a * e / count;
    const int64_t bb = sums[SUM_BB] - b * b / count - ab * ab / aa + damping;
    const int64_t be = sums[SUM_BE] - b * e / count - ab * ae / aa;

    StereoFit fit;
    fit.b_spread = bb > 1 ? bb : 1;
    fit.residual = sums[SUM_EE] - e * e / count - ae * ae / aa - be * be / fit.b_spread;
    fit.per_b = (int)(STEREO_FIT_ONE * be / fit.b_spread);
    fit.per_a = (int)((STEREO_FIT_ONE * ae - ab * fit.per_b) / aa);
    fit.constant = (int)((STEREO_FIT_ONE * e - a * fit.per_a - b * fit.per_b) / count);
    return fit;
}
