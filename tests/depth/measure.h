/* One pair through cvis_depth_compute(), with every result on the host. */
#pragma once

#include "support/wall.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CvisDepth, cvis_depth_free)

typedef struct {
    CvisImage disparity, confidence;
    CvisImage depth, points; /* where there is a baseline */
    CvisDepthReport report;
} Measurement;

void measurement_clear(Measurement *measurement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)

/* The eyes may be in any memory. */
Measurement measure_next(CvisDepth *depth, CvisMemory memory, bool metric, const CvisImage *left,
                         const CvisImage *right);

/* With a CvisDepth of its own, on the CPU. */
Measurement measure(const CvisDepthParams *params, const CvisImage *left, const CvisImage *right);

/* `fault` must be the only one, or CVIS_FAULT_COUNT for none. */
void assert_fault(const CvisDepthReport *report, CvisFault fault);
