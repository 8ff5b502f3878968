/* A match is a chain of short kernels, so each is launched while the one before it ends. */
#pragma once

#include "core/overlap.cuh"
#include "stereo/gpu/pairs.cuh"
#include "stereo/stages.h"

#define STEREO_JOB const __grid_constant__ StereoJob

/* Every kernel of the chain starts with this. */
__device__ __forceinline__ void follow_previous_stage()
{
    wait_for_previous_kernel();
    let_next_kernel_start();
}
