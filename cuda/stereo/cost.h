/* What is compared between the eyes, and what a difference costs. */
#pragma once

#include "stereo/align.h"
#include "stereo/colour.h"

#ifdef __CUDA_ARCH__
#include "stereo/gpu/pairs.cuh"
#endif

#define STEREO_CENSUS_RADIUS 2

/* Each term is capped, so that no single one can rule out the true match. */
#define STEREO_CENSUS_CAP 9
#define STEREO_SLOPE_CAP 7
#define STEREO_LUMA_CAP 32

typedef struct {
    uint32_t census;
    uint32_t levels; /* the slope plus 128, and the luma, in the low bytes of the two halves */
} StereoFeatures;

/* Neighbour 12 is the centre, whose bit is the same for every pixel. */
#define STEREO_NEIGHBOURS 25

CVIS_INLINE int stereo_neighbour(int index, int pitch)
{
    return (index / 5 - STEREO_CENSUS_RADIUS) * pitch + index % 5 - STEREO_CENSUS_RADIUS;
}

/* Reads through the cache: a tile in shared memory is no quicker. */
CVIS_INLINE uint32_t stereo_census(const uint8_t *centre, int pitch)
{
    uint32_t census = 0;
    CVIS_UNROLL
    for (int index = 0; index < STEREO_NEIGHBOURS; index++)
        census = census << 1 | (uint32_t)(centre[stereo_neighbour(index, pitch)] - *centre) >> 31;
    return census;
}

/* A neighbour of another colour may lie on another surface, and would fatten that. */
CVIS_INLINE uint32_t stereo_census_mask(const uint32_t *centre, int pitch, int threshold)
{
    uint32_t mask = 0;
    CVIS_UNROLL
    for (int index = 0; index < STEREO_NEIGHBOURS; index++)
        mask = mask << 1 |
               stereo_colours_close(*centre, centre[stereo_neighbour(index, pitch)], threshold);
    return mask;
}

/* The horizontal Sobel filter. */
CVIS_INLINE int stereo_slope(const uint8_t *centre, int pitch)
{
    const int slope = centre[1 - pitch] - centre[-1 - pitch] + 2 * (centre[1] - centre[-1]) +
                      centre[1 + pitch] - centre[pitch - 1];
    return cvis_clamp(slope, -INT8_MAX, INT8_MAX);
}

CVIS_INLINE StereoFeatures stereo_describe_eye(const StereoJob *job, StereoEye eye, int x, int y)
{
    const uint8_t *luma = job->luma[eye] + stereo_image_index(job, x, y);
    const int slope = stereo_slope(luma, job->pitch);
    const int level = eye == STEREO_LEFT ? *luma : stereo_equalised(job, *luma);
    const StereoFeatures features = {stereo_census(luma, job->pitch),
                                     (uint32_t)((slope + 128) | level << 16)};
    job->slopes[eye][stereo_index(job, x, y)] = (int8_t)slope;
    return features;
}

CVIS_INLINE void stereo_describe(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    const int threshold = job->params.census_threshold;
    const uint32_t *colour = job->colours[STEREO_LEFT] + stereo_image_index(job, x, y);
    job->census_masks[index] =
        threshold < UINT8_MAX ? stereo_census_mask(colour, job->pitch, threshold) : UINT32_MAX;
    const StereoFeatures left = stereo_describe_eye(job, STEREO_LEFT, x, y);
    job->census[index] = left.census;
    job->levels[index] = left.levels;

    const StereoFeatures right = stereo_describe_eye(job, STEREO_RIGHT, x, y);
    const int entry = x + job->params.min_disparity;
    if (entry >= -job->depth && entry < job->width) {
        job->right_census[stereo_right_index(job, entry, y)] = right.census;
        job->right_levels[stereo_right_index(job, entry, y)] = right.levels;
    }
}

CVIS_INLINE int stereo_cost(const CvisStereoParams *params, StereoFeatures left, uint32_t mask,
                            StereoFeatures right)
{
    const int bits =
        cvis_min(cvis_count_bits((left.census ^ right.census) & mask), STEREO_CENSUS_CAP);
#ifdef __CUDA_ARCH__
    const uint32_t levels = pair_capped(__vabsdiffu4(left.levels, right.levels),
                                        STEREO_SLOPE_CAP | STEREO_LUMA_CAP << 16);
    return int(__dp2a_lo(levels, uint32_t(params->slope_weight | params->luma_weight << 8),
                         uint32_t(params->census_weight * bits)));
#else
    const int slope = cvis_abs((int)(left.levels & 255) - (int)(right.levels & 255));
    const int luma = cvis_abs((int)(left.levels >> 16) - (int)(right.levels >> 16));
    return params->census_weight * bits + params->slope_weight * cvis_min(slope, STEREO_SLOPE_CAP) +
           params->luma_weight * cvis_min(luma, STEREO_LUMA_CAP);
#endif
}

/* Middling, so that paths carry a surface on to where its match is out of view. */
CVIS_INLINE int stereo_outside_cost(const CvisStereoParams *params)
{
    return (params->census_weight * STEREO_CENSUS_CAP + params->slope_weight * STEREO_SLOPE_CAP +
            params->luma_weight * STEREO_LUMA_CAP) *
           9 / 16;
}

CVIS_INLINE bool stereo_match_in_view(const StereoJob *job, int x, int disparity)
{
    return stereo_in_view(job, x - job->params.min_disparity - disparity);
}
