/* From what an inspection gathered to what it means. This runs on the host. */
#pragma once

#include "depth/survey.h"

typedef struct {
    Sample samples[SAMPLES];
    Probe probes[MOST_PROBES];
    Probe exchanged_probes[MOST_PROBES]; /* with the eyes exchanged */
} Findings;

typedef struct {
    const Findings *findings;
    const Sample *earlier; /* the samples of the inspection before, or NULL */
    bool has_exchanged_probes;
    bool warped;
    bool wide[2]; /* brightness has up to 16 bits */
    SurveyShape shape;
    int min_disparity, disparities; /* the matcher's */
} Evidence;

/* Fills in all but the depths and the time. Returns whether the eyes are plainly in order. */
bool diagnose(const Evidence *evidence, CvisDepthReport *report);
