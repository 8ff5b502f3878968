/* What is wrong with a rig, said on the bus once for each episode, with its cure. */
#pragma once

#include "stereo/matcher.h"

/* All zero is the start of a stream. */
typedef struct {
    guint64 reports;
    struct {
        guint64 with, without; /* how many of the latest reports had the fault, or had not */
        bool posted;
    } episodes[CVIS_FAULT_COUNT];
} GstCvisWarnings;

void gst_cvis_warnings_note(GstCvisWarnings *warnings, const GstCvisMatcher *matcher,
                            const CvisDepthReport *report);

/* Programs can tell warnings apart by `fault`, which goes into the message's details. Takes `text`.
 */
void gst_cvis_post_fault(GstElement *element, const char *fault, char *text);
