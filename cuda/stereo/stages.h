/* The stages of a match, each with a CPU and a CUDA version of one signature. */
#pragma once

#include "stereo/paths.h"
#include "stereo/support.h"

typedef enum {
    STEREO_FIND_USED_BITS,
    STEREO_UNPACK,
    STEREO_PREPARE,
    STEREO_FIND_AREAS,
    STEREO_CHECK,
    STEREO_POOL_DOWN,
    STEREO_WRITE_DISPARITY,
    STEREO_WRITE_CONFIDENCE,
} StereoPixelStage;

typedef size_t StereoWorkspaceBytes(const StereoJob *job);
typedef CvisStatus StereoPixels(const StereoJob *job, StereoPixelStage stage, int width, int height,
                                CvisStream stream);
typedef CvisStatus StereoAverage(const StereoJob *job, StereoAveraging how, CvisStream stream);
typedef CvisStatus StereoWalk(const StereoJob *job, StereoSweep sweep, CvisStream stream);
typedef CvisStatus StereoFilter(const StereoJob *job, CvisStream stream);

CVIS_INTERNAL StereoWorkspaceBytes stereo_workspace_bytes_cpu;
CVIS_INTERNAL StereoWorkspaceBytes stereo_workspace_bytes_cuda;
CVIS_INTERNAL StereoPixels stereo_pixels_cpu;
CVIS_INTERNAL StereoPixels stereo_pixels_cuda;
CVIS_INTERNAL StereoAverage stereo_average_cpu;
CVIS_INTERNAL StereoAverage stereo_average_cuda;
CVIS_INTERNAL StereoWalk stereo_walk_cpu;
CVIS_INTERNAL StereoWalk stereo_walk_cuda;
CVIS_INTERNAL StereoFilter stereo_despeckle_cpu;
CVIS_INTERNAL StereoFilter stereo_despeckle_cuda;
CVIS_INTERNAL StereoFilter stereo_fill_cpu;
CVIS_INTERNAL StereoFilter stereo_fill_cuda;
