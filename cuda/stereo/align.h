/* Real rigs are a fraction of a pixel out vertically, and more once they are warm or knocked. That
 * costs more accuracy than most of the matcher's choices. So a grid of patches is sought in two
 * dimensions, a plane is fitted to how far each has dropped, and the right eye is resampled.
 * The same patches tell how the cameras' exposures differ. */
#pragma once

#include "stereo/job.h"
#include "stereo/regression.h"
#include "stereo/unpack.h"

#define STEREO_PROBE_COLUMNS 24
#define STEREO_PROBE_ROWS 16
#define STEREO_PROBES (STEREO_PROBE_COLUMNS * STEREO_PROBE_ROWS)
#define STEREO_PATCH_WIDTH 16
#define STEREO_PATCH_HEIGHT 8
#define STEREO_PATCH_PIXELS (STEREO_PATCH_WIDTH * STEREO_PATCH_HEIGHT)
#define STEREO_MOST_DROP 3
#define STEREO_DROPS (2 * STEREO_MOST_DROP + 1)
#define STEREO_DROP_ROUNDS 4

CVIS_INLINE bool stereo_aligns(const StereoJob *job)
{
    return job->params.align_eyes &&
           cvis_min(job->width, job->image_height) >= 2 * STEREO_PATCH_WIDTH;
}

typedef struct {
    int x, y;
    int first_column, columns; /* where the right eye may have it */
} StereoPatch;

CVIS_INLINE StereoPatch stereo_patch(const StereoJob *job, int probe)
{
    const int last_column = job->width - STEREO_PATCH_WIDTH;
    const int rows = job->image_height - STEREO_PATCH_HEIGHT - 2 * STEREO_MOST_DROP;
    const int x =
        last_column * (2 * (probe % STEREO_PROBE_COLUMNS) + 1) / (2 * STEREO_PROBE_COLUMNS);
    const int y = STEREO_MOST_DROP +
                  rows * (2 * (probe / STEREO_PROBE_COLUMNS) + 1) / (2 * STEREO_PROBE_ROWS);
    const int farthest = x - job->params.min_disparity;
    const int first = cvis_max(farthest - job->params.disparities + 1, 0);
    const StereoPatch patch = {x, y, first, cvis_min(farthest, last_column) + 1 - first};
    return patch;
}

/* A candidate is a column and a drop. Drops count 0, 1, -1, 2, ..., so that a tie goes to the
 * least. */
CVIS_INLINE int stereo_candidate_drop(int candidate)
{
    const int order = candidate % 8;
    return order % 2 ? (order + 1) / 2 : -order / 2;
}

#define STEREO_CANDIDATE_BITS 13
#define STEREO_NO_CANDIDATE UINT32_MAX

/* From the sum of the differences and of their squares: a cost above the candidate's number. */
CVIS_INLINE uint32_t stereo_rank_candidate(int column, int drop_order, int sum, int squares)
{
    /* Most rigs are within a pixel, so a match further off must be clearly better. */
    const int doubt = 8 + 3 * cvis_abs(stereo_candidate_drop(drop_order));
    const int spread = ((squares - sum * sum / STEREO_PATCH_PIXELS) * doubt) >> 9;
    return (uint32_t)spread << STEREO_CANDIDATE_BITS | column << 3 | drop_order;
}

CVIS_INLINE const uint8_t *stereo_candidate_patch(const StereoJob *job, StereoPatch patch,
                                                  int column, int drop_order)
{
    return job->unaligned_luma + stereo_index(job, patch.first_column + column,
                                              patch.y + stereo_candidate_drop(drop_order));
}

/* One pixel's part in the Lucas-Kanade step from the best candidate. */
CVIS_INLINE void stereo_add_patch_pixel(const StereoJob *job, StereoPatch patch, uint32_t best,
                                        int pixel, StereoMoments *moments)
{
    const int candidate = best % (1U << STEREO_CANDIDATE_BITS);
    const int pitch = job->pitch;
    const int offset = stereo_index(job, pixel % STEREO_PATCH_WIDTH, pixel / STEREO_PATCH_WIDTH);
    const uint8_t *left = job->luma[STEREO_LEFT] + stereo_index(job, patch.x, patch.y) + offset;
    const uint8_t *right =
        stereo_candidate_patch(job, patch, candidate / 8, candidate % 8) + offset;
    stereo_add_sample(moments, 1, left[1] - left[-1] + right[1] - right[-1],
                      left[pitch] - left[-pitch] + right[pitch] - right[-pitch], *left - *right);
    moments->spare += *right;
}

/* With no samples it has no weight. Gradients are four times their size. */
CVIS_INLINE StereoProbe stereo_probe(const StereoJob *job, StereoPatch patch, uint32_t best,
                                     const StereoMoments *moments)
{
    const StereoFit fit = stereo_fit(moments, 1);
    /* Below 12, the best of many wrong places fits as well. */
    const int64_t sharpness =
        fit.b_spread / ((fit.residual > 0 ? fit.residual : 0) + STEREO_PATCH_PIXELS / 2);
    const int weight = cvis_max((int)(sharpness < 76 ? sharpness : 76) - 12, 0);
    const int fraction = cvis_clamp(4 * 64 * fit.per_b / STEREO_FIT_ONE, -64, 64);
    const StereoProbe probe = {
        (int16_t)(64 * (patch.x + STEREO_PATCH_WIDTH / 2) / job->width - 32),
        (int16_t)(64 * (patch.y + STEREO_PATCH_HEIGHT / 2) / job->image_height - 32),
        (int16_t)(64 * stereo_candidate_drop(best % 8) + fraction),
        (int16_t)weight,
        (int16_t)(moments->spare / STEREO_PATCH_PIXELS),
        (int16_t)(moments->sums[SUM_E] / STEREO_PATCH_PIXELS)};
    return probe;
}

/* Each round narrows which probes count, around the plane of the round before. */
CVIS_INLINE int stereo_probe_weight(StereoProbe probe, StereoFit plane, int round)
{
    const int expected =
        (plane.constant + plane.per_a * probe.x + plane.per_b * probe.y) / STEREO_FIT_ONE;
    const int miss = cvis_min(cvis_abs(probe.drop - expected) << round >> 3, 64);
    const int doubt = round ? 256 + miss * miss : 256;
    return probe.weight * 65536 / (doubt * doubt);
}

CVIS_INLINE void stereo_add_drop(StereoMoments *moments, StereoProbe probe, StereoFit plane,
                                 int round)
{
    stereo_add_sample(moments, stereo_probe_weight(probe, plane, round), probe.x, probe.y,
                      probe.drop);
}

CVIS_INLINE void stereo_add_dimness(StereoMoments *moments, StereoProbe probe, StereoFit plane)
{
    const int centred = probe.level - 128;
    stereo_add_sample(moments, stereo_probe_weight(probe, plane, STEREO_DROP_ROUNDS - 1),
                      centred / 4, centred * centred / 256, probe.dimness);
}

/* As if half a good probe had seen no difference, so that a blank picture is left alone. */
CVIS_INLINE StereoFit stereo_fit_probes(StereoMoments moments)
{
    moments.sums[SUM_1] += 32;
    return stereo_fit(&moments, 8 * 64 * 64);
}

CVIS_INLINE void stereo_set_alignment(const StereoJob *job, StereoFit plane, StereoFit dimness)
{
    const int unit = 65536 / 64 / STEREO_FIT_ONE;
    const StereoAlignment alignment = {unit * (plane.constant - 32 * (plane.per_a + plane.per_b)),
                                       unit * 64 * plane.per_a / job->width,
                                       unit * 64 * plane.per_b / job->image_height,
                                       {dimness.constant, dimness.per_a, dimness.per_b}};
    *job->alignment = alignment;
}

/* A luma of the right eye, as the left would have it. The fit is not good to a few levels, and on a
 * bare wall those would decide the match, so they are left alone. */
CVIS_INLINE int stereo_equalised(const StereoJob *job, int luma)
{
    const int *dimness = job->alignment->dimness;
    const int centred = luma - 128;
    const int change =
        (256 * dimness[0] + centred * (64 * dimness[1] + centred * dimness[2]) + 32768) >> 16;
    return cvis_clamp(luma + change - cvis_clamp(change, -4, 4), 0, UINT8_MAX);
}

/* In 1/32 px. */
CVIS_INLINE int stereo_drop_at(const StereoJob *job, int x, int y)
{
    const StereoAlignment *alignment = job->alignment;
    return (alignment->drop + alignment->drop_per_column * x + alignment->drop_per_row * y +
            1024) >>
           11;
}

CVIS_INLINE int stereo_unaligned_row(const StereoJob *job, int x, int y)
{
    return cvis_clamp(y + ((stereo_drop_at(job, x, y) + 16) >> 5), 0, job->image_height - 1);
}

/* Catmull-Rom. Covers the margin that stereo_unpack() does. */
CVIS_INLINE void stereo_align(const StereoJob *job, int x, int y)
{
    x -= STEREO_UNPACKED_MARGIN;
    y -= STEREO_UNPACKED_MARGIN;
    const int position =
        cvis_clamp(32 * y + stereo_drop_at(job, x, y), 0, 32 * (job->image_height - 1));
    const int t = position % 32;
    const ptrdiff_t pitch = job->pitch;
    const uint8_t *luma = job->unaligned_luma + stereo_index(job, x, position / 32);
    const int a = luma[-pitch];
    const int b = luma[0];
    const int c = luma[pitch];
    const int d = luma[2 * pitch];
    const int change =
        t * (1024 * (c - a) + t * (32 * (2 * a - 5 * b + 4 * c - d) + t * (3 * (b - c) + d - a)));
    job->luma[STEREO_RIGHT][stereo_index(job, x, y)] =
        (uint8_t)cvis_clamp(b + ((change + 32768) >> 16), 0, UINT8_MAX);
}
