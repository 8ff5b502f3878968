/* The stages of a match, each with a CPU and a CUDA version of one signature. */
#pragma once

#include "stereo/paths.h"
#include "stereo/support.h"

typedef enum {
    STEREO_FIND_USED_BITS,
    STEREO_UNPACK,
    STEREO_ALIGN,
    STEREO_FIND_REPEATS,
    STEREO_PREPARE,
    STEREO_FIND_RIGHT_EDGES,
    STEREO_FIND_AREAS,
    STEREO_CHECK,
    STEREO_POOL_DOWN,
    STEREO_ENCLOSE,
    STEREO_VOTE,
    STEREO_ADJUST_EDGES,
    STEREO_SMOOTH_ACROSS,
    STEREO_SMOOTH_DOWN,
    STEREO_INTERPOLATE,
    STEREO_WRITE_DISPARITY,
    STEREO_WRITE_CONFIDENCE,
} StereoPixelStage;

typedef size_t StereoWorkspaceBytes(const StereoJob *job);
typedef CvisStatus StereoPixels(const StereoJob *job, StereoPixelStage stage, int width, int height,
                                CvisStream stream);
typedef CvisStatus StereoAverage(const StereoJob *job, StereoAveraging how, CvisStream stream);
typedef CvisStatus StereoStage(const StereoJob *job, CvisStream stream);

#define STEREO_DECLARE(Type, name)                                                                 \
    CVIS_INTERNAL Type stereo_##name##_cpu;                                                        \
    CVIS_INTERNAL Type stereo_##name##_cuda

STEREO_DECLARE(StereoWorkspaceBytes, workspace_bytes);
STEREO_DECLARE(StereoPixels, pixels);
STEREO_DECLARE(StereoAverage, average);
STEREO_DECLARE(StereoStage, find_alignment);
STEREO_DECLARE(StereoStage, costs);
STEREO_DECLARE(StereoStage, sweep_rows);
STEREO_DECLARE(StereoStage, sweep_columns);
STEREO_DECLARE(StereoStage, find_runs);
STEREO_DECLARE(StereoStage, despeckle);
STEREO_DECLARE(StereoStage, fill);
