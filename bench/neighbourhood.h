/* The cases of the morphology and blur tables, and NPP's time for them. */
#pragma once

#include "frames.h"

typedef enum {
    DILATE,
    GAUSSIAN,
    BOX,
    MEDIAN,
    ELLIPSE,
    OPEN,
    DEPTH_GAUSSIAN,
    DEPTH_BOX,
    DEPTH_MEDIAN,
} Filter;

typedef struct {
    Filter filter;
    int size; /* 0 ends a list */
} Case;

/* That of its quickest way, or NaN where it is not timed. */
double npp_microseconds(Case what, const BenchFrames *in, const BenchFrames *out);
