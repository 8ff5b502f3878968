/* The stages that do the same to each pixel, which both back ends run from this one list. */
#pragma once

#include "stereo/cost.h"
#include "stereo/output.h"
#include "stereo/refine.h"
#include "stereo/stages.h"
#include "stereo/subpixel.h"
#include "stereo/support.h"
#include "stereo/unpack.h"

CVIS_INLINE void stereo_prepare(const StereoJob *job, int x, int y)
{
    stereo_describe(job, x, y);
    stereo_find_axis(job, STEREO_ROWS, x, y);
    stereo_find_axis(job, STEREO_COLUMNS, x, y);
    if (x == 0 && y == 0)
        *job->used_bits = 0;
}

/* RUN gets the functions of a stage. Each has done a whole row before the next starts on it. */
#define STEREO_PIXEL_STAGE_CASES(RUN)                                                              \
    case STEREO_FIND_USED_BITS:                                                                    \
        RUN(stereo_find_used_bits);                                                                \
    case STEREO_UNPACK:                                                                            \
        RUN(stereo_unpack);                                                                        \
    case STEREO_ALIGN:                                                                             \
        RUN(stereo_align);                                                                         \
    case STEREO_FIND_REPEATS:                                                                      \
        RUN(stereo_find_repeat);                                                                   \
    case STEREO_PREPARE:                                                                           \
        RUN(stereo_prepare);                                                                       \
    case STEREO_FIND_RIGHT_EDGES:                                                                  \
        RUN(stereo_find_right_edges);                                                              \
    case STEREO_FIND_AREAS:                                                                        \
        RUN(stereo_find_areas);                                                                    \
    case STEREO_CHECK:                                                                             \
        RUN(stereo_clear_claim, stereo_claim, stereo_estimate_pixel, stereo_pool_across);          \
    case STEREO_POOL_DOWN:                                                                         \
        RUN(stereo_pool_down);                                                                     \
    case STEREO_ENCLOSE:                                                                           \
        RUN(stereo_enclose);                                                                       \
    case STEREO_VOTE:                                                                              \
        RUN(stereo_vote);                                                                          \
    case STEREO_ADJUST_EDGES:                                                                      \
        RUN(stereo_adjust_edges);                                                                  \
    case STEREO_SMOOTH_ACROSS:                                                                     \
        RUN(stereo_smooth_across);                                                                 \
    case STEREO_SMOOTH_DOWN:                                                                       \
        RUN(stereo_smooth_down);                                                                   \
    case STEREO_INTERPOLATE:                                                                       \
        RUN(stereo_interpolate);                                                                   \
    case STEREO_WRITE_DISPARITY:                                                                   \
        RUN(stereo_write_disparity);                                                               \
    case STEREO_WRITE_CONFIDENCE:                                                                  \
        RUN(stereo_write_confidence)
