/* cudastereo's source pad: its caps, its segment, and what QoS asks of it. */
#pragma once

#include "stereo/matcher.h"

typedef struct {
    GstAggregator *aggregator;
    GstCaps *offered; /* what was last negotiated from; NULL to negotiate again */
    GstCvisDescription description;
    GstSegment segment; /* as last sent */
    bool discont;
    guint64 pushed, skipped;

    /* Under the object lock. */
    GstClockTime earliest, pipeline_latency;
    double proportion;
} GstCvisOutlet;

/* For the start, a flush, and the end. */
void gst_cvis_outlet_reset(GstCvisOutlet *outlet);

/* Makes sure that downstream has the caps of the configured pair, and gives them to `matcher`. */
CvisStatus gst_cvis_outlet_negotiate(GstCvisOutlet *outlet, GstCvisMatcher *matcher);

/* Takes `output`, whose timestamps are in `segment`. */
GstFlowReturn gst_cvis_outlet_push(GstCvisOutlet *outlet, const GstSegment *segment,
                                   GstBuffer *output);

/* From any thread. */
void gst_cvis_outlet_note_qos(GstCvisOutlet *outlet, GstEvent *event);
void gst_cvis_outlet_note_latency(GstCvisOutlet *outlet, GstEvent *event);

/* Whether the frame would come too late for a sink that cares, which is then said on the bus. The
 * sink complains only after a pair was matched in vain, so `ready` foretells it, unless it is 0. */
bool gst_cvis_outlet_skips(GstCvisOutlet *outlet, const GstCvisStereoFrame *left,
                           GstClockTime ready);
