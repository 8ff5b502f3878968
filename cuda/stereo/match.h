/* The order of the stages. */
#pragma once

#include "stereo/job.h"

/* Is told the name of each stage once that is queued. The benchmark times them by it. */
typedef struct {
    void (*stage_queued)(void *data, const char *name, CvisStream stream);
    void *data;
} StereoObserver;

CVIS_INTERNAL void cvis_stereo_observe(CvisStereo *stereo, StereoObserver observer);

CVIS_INTERNAL CvisStatus stereo_match(StereoJob *job, CvisMemory memory, StereoObserver observer,
                                      CvisStream stream);
CVIS_INTERNAL CvisStatus stereo_confidence(StereoJob *job, CvisMemory memory, CvisStream stream);
