/* The one allocation that holds a job's planes and volume. */
#pragma once

#include "stereo/job.h"

/* Sets the job's sizes and pointers from its params, width and image_height. */
CVIS_INTERNAL CvisStatus stereo_alloc_scratch(StereoJob *job, CvisMemory memory, void **scratch,
                                              size_t *bytes);
