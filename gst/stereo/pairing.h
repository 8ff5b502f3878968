/* Which frames of two free-running cameras belong together. This deals only in running times.
 *
 * Of the two oldest frames, the earlier pairs with the later unless they are too far apart, or its
 * own successor is nearer. Within half a period the successor cannot be, so there is no waiting for
 * it; cameras in step never cost any latency. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

typedef enum {
    GST_CVIS_LEFT,
    GST_CVIS_RIGHT,
    GST_CVIS_EYES,
} GstCvisEye;

#define GST_CVIS_OTHER_EYE(eye) ((eye) == GST_CVIS_LEFT ? GST_CVIS_RIGHT : GST_CVIS_LEFT)

/* One camera's rate as measured, since caps give only what it aims for. All zero is unknown. */
typedef struct {
    GstClockTime intervals[5];
    unsigned seen;
    GstClockTime latest, period, jitter;
} GstCvisCadence;

/* Starts again from the stated period, which may be 0. */
void gst_cvis_cadence_reset(GstCvisCadence *cadence, GstClockTime period);

/* The same frame may be noted again. */
void gst_cvis_cadence_note(GstCvisCadence *cadence, GstClockTime time);

/* What one eye has to offer. */
typedef struct {
    GstCvisCadence cadence;
    int count;             /* of `times` */
    GstClockTime times[2]; /* of its oldest frames; GST_CLOCK_TIME_NONE for a still */
    bool final;            /* no other frame will come, or not in time */
} GstCvisOffer;

typedef struct {
    enum {
        GST_CVIS_PAIR,       /* the oldest frame of each */
        GST_CVIS_DROP,       /* the oldest frame of `eye` has no partner */
        GST_CVIS_LOOK_AHEAD, /* it depends on the second frame of `eye` */
        GST_CVIS_WAIT,       /* `eye` has no frame */
    } action;
    GstCvisEye eye;
} GstCvisVerdict;

/* A `max_skew` of GST_CLOCK_TIME_NONE is half the faster camera's period, and its jitter. */
GstCvisVerdict gst_cvis_pairing_decide(const GstCvisOffer offers[GST_CVIS_EYES],
                                       GstClockTime max_skew);

/* The longest that a frame waits for its partner; 0 while that is unknown. */
GstClockTime gst_cvis_pairing_latency(const GstCvisCadence *left, const GstCvisCadence *right,
                                      GstClockTime max_skew);
