/* A sink pad of cudastereo: one eye's frames, the oldest first. A frame stays in the aggregator's
 * queue for as long as it can, since that is what wakes the element when its partner comes. All of
 * this is for the aggregator's thread. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "stereo/pairing.h"

/* A buffer, with what was in force when it came. */
typedef struct {
    GstBuffer *buffer;
    GstCaps *caps;
    GstSegment segment;
    GstClockTime time; /* running time, or GST_CLOCK_TIME_NONE */
} GstCvisStereoFrame;

void gst_cvis_stereo_frame_clear(GstCvisStereoFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GstCvisStereoFrame, gst_cvis_stereo_frame_clear)

#define GST_CVIS_MOST_HELD_FRAMES 4

G_DECLARE_FINAL_TYPE(GstCvisStereoPad, gst_cvis_stereo_pad, GST, CVIS_STEREO_PAD, GstAggregatorPad)
struct _GstCvisStereoPad {
    GstAggregatorPad parent;
    GstCaps *caps;
    GstCvisCadence cadence;
    GstCvisStereoFrame held[GST_CVIS_MOST_HELD_FRAMES]; /* older than those in the queue */
    int held_count;
};

/* The period that the caps state, or 0. */
GstClockTime gst_cvis_caps_period(const GstCaps *caps);

void gst_cvis_stereo_pad_set_caps(GstCvisStereoPad *pad, GstCaps *caps);

/* Forgets the held frames and the measured rate. */
void gst_cvis_stereo_pad_reset(GstCvisStereoPad *pad);

/* The running time at which a gap at the front of the queue ends, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_cvis_stereo_pad_gap_end(GstCvisStereoPad *pad);

/* Drops gaps, and frames outside the segment, from the front of the queue. */
void gst_cvis_stereo_pad_skip_blanks(GstCvisStereoPad *pad);

/* Whether the queue has a frame, and then its running time. */
bool gst_cvis_stereo_pad_peek(GstCvisStereoPad *pad, GstClockTime *time);

GstCvisOffer gst_cvis_stereo_pad_offer(GstCvisStereoPad *pad);

/* Takes a frame out of the queue, to let the next one in. There must be room to hold it. */
void gst_cvis_stereo_pad_hold(GstCvisStereoPad *pad);

/* The oldest frame. Its buffer is NULL if there is none. */
GstCvisStereoFrame gst_cvis_stereo_pad_take(GstCvisStereoPad *pad);
