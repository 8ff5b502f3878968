/* What is compared between the eyes, and what a difference costs. */
#pragma once

#include "stereo/job.h"

#define STEREO_INSIDE 0x80000000U
#define STEREO_CENSUS_RADIUS 2

/* Each term is capped, so that no single one can rule out the true match. */
#define STEREO_CENSUS_WEIGHT 8
#define STEREO_CENSUS_CAP 11
#define STEREO_SLOPE_WEIGHT 3
#define STEREO_SLOPE_CAP 10
#define STEREO_LUMA_WEIGHT 1
#define STEREO_LUMA_CAP 20
/* Middling, so that paths carry a surface on to where its match is out of view. */
#define STEREO_OUTSIDE_COST 72

CVIS_INLINE uint32_t stereo_census(const uint8_t *centre, int pitch)
{
    uint32_t census = 0;
    CVIS_UNROLL
    for (int y = -STEREO_CENSUS_RADIUS; y <= STEREO_CENSUS_RADIUS; y++) {
        CVIS_UNROLL
        for (int x = -STEREO_CENSUS_RADIUS; x <= STEREO_CENSUS_RADIUS; x++)
            if (x || y)
                census = census << 1 | (uint32_t)(centre[y * pitch + x] - *centre) >> 31;
    }
    return census;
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
    const StereoFeatures features = {STEREO_INSIDE | stereo_census(luma, job->pitch),
                                     (uint32_t)((slope + 128) | *luma << 16)};
    job->slopes[eye][stereo_index(job, x, y)] = (int8_t)slope;
    return features;
}

CVIS_INLINE void stereo_describe(const StereoJob *job, int x, int y)
{
    job->left_features[stereo_index(job, x, y)] = stereo_describe_eye(job, STEREO_LEFT, x, y);
    const StereoFeatures right = stereo_describe_eye(job, STEREO_RIGHT, x, y);
    const int entry = x + job->params.min_disparity;
    if (entry >= -job->right_margin && entry < job->width)
        job->right_features[y * job->right_pitch + entry] = right;
}

#ifdef __CUDA_ARCH__
#include "stereo/gpu/pairs.cuh"
#endif

CVIS_INLINE int stereo_level_cost(uint32_t left, uint32_t right)
{
#ifdef __CUDA_ARCH__
    const uint32_t capped =
        pair_min(__vabsdiffu4(left, right), STEREO_SLOPE_CAP | STEREO_LUMA_CAP << 16);
    return (int)__dp2a_lo(capped, uint32_t{STEREO_SLOPE_WEIGHT | STEREO_LUMA_WEIGHT << 8}, 0U);
#else
    const int slope = cvis_abs((int)(left & 255) - (int)(right & 255));
    const int luma = cvis_abs((int)(left >> 16) - (int)(right >> 16));
    return STEREO_SLOPE_WEIGHT * cvis_min(slope, STEREO_SLOPE_CAP) +
           STEREO_LUMA_WEIGHT * cvis_min(luma, STEREO_LUMA_CAP);
#endif
}

CVIS_INLINE int stereo_cost(StereoFeatures left, StereoFeatures right)
{
    const int census = cvis_min(cvis_count_bits(left.census ^ right.census), STEREO_CENSUS_CAP);
    const int cost = STEREO_CENSUS_WEIGHT * census + stereo_level_cost(left.levels, right.levels);
    return right.census & STEREO_INSIDE ? cost : STEREO_OUTSIDE_COST;
}
