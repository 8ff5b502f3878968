/* The cudastereo element, as element.c and frames.c share it. */
#pragma once

#include "stereo/monitor.h"
#include "stereo/outlet.h"

G_DECLARE_FINAL_TYPE(GstCvisStereo, gst_cvis_stereo, GST, CVIS_STEREO, GstAggregator)
struct _GstCvisStereo {
    GstAggregator parent;
    GstCvisDevice device;
    GstCvisStereoPad *left;

    /* Under the object lock. */
    GstCvisStereoPad *right;
    GstCvisStereoSettings pending;
    bool stale;                /* the matcher has yet to hear of a change */
    GstClockTime work_latency; /* for matching a pair */

    /* The aggregator thread's. */
    GstCvisStereoSettings settings;
    GstCvisMatcher matcher;
    GstCvisOutlet outlet;
    GstCvisMonitor monitor;
    GstClockTime latency;      /* for pairing */
    GstClockTime earliest_due; /* a frame with no partner counts as no older than this */
    GstClockTime sizes_differ_since;
    guint32 eos_seqnum;
    bool ended; /* one eye has ended, and so has the output */
};

GST_ELEMENT_REGISTER_DECLARE(cudastereo);

/* GstAggregator's functions of these names. */
GstFlowReturn gst_cvis_stereo_aggregate(GstAggregator *aggregator, gboolean timeout);
GstClockTime gst_cvis_stereo_get_next_time(GstAggregator *aggregator);
