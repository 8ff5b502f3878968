/* Queues an inspection beside a pair's other work, and keeps what it finds until it is asked for.
 */
#pragma once

#include "depth/convert.h"
#include "depth/rectifier.h"

typedef struct Inspector Inspector;

/* For the pictures that `rectifier` makes, which must outlast it. */
CvisStatus inspector_new(Rectifier *rectifier, const CvisStereoParams *matching, CvisMemory memory,
                         Inspector **inspector);
void inspector_free(Inspector *inspector);

/* These go before the pair's work, after its rectifying, and after all of it. The last overwrites
 * the rectified pictures. */
CvisStatus inspector_begin(Inspector *inspector, CvisStream stream);
CvisStatus inspector_rectified(Inspector *inspector, CvisStream stream);
CvisStatus inspector_end(Inspector *inspector, const CvisImage raw[2], const CvisImage rectified[2],
                         const Matches *matches, CvisStream stream);

void inspector_restart(Inspector *inspector);
bool inspector_is_ready(const Inspector *inspector);

/* Leaves the depths to the caller. Takes NULL, which has nothing to report. */
CvisStatus inspector_report(Inspector *inspector, CvisDepthReport *report);
