/* What cudastereo says on the bus about its cameras: a message for each interval, and warnings.
 * Times are running times, and may be GST_CLOCK_TIME_NONE. */
#pragma once

#include "stereo/warnings.h"

typedef struct {
    GstCvisMatcher *matcher;
    GstClockTime latest;
    bool ever_paired;

    GstClockTime inspected; /* when a pair last was */
    guint64 pairs_since_inspection;
    GstClockTime frame_time; /* as last measured, or 0 */
    GstCvisWarnings warnings;

    struct {
        GstClockTime start;
        guint64 pairs, late, dropped[GST_CVIS_EYES];
        GstClockTimeDiff skew_sum;
        GstClockTime widest_skew;
        bool inspected;
        CvisDepthReport report;
    } interval;

    /* A second that starts with a dropped frame. */
    struct {
        GstClockTime start;
        guint64 pairs, dropped[GST_CVIS_EYES];
        GstClockTime nearest; /* that any came to a frame of the other eye */
    } unpaired;
    bool unpaired_reported;
} GstCvisMonitor;

void gst_cvis_monitor_reset(GstCvisMonitor *monitor, GstCvisMatcher *matcher);

/* `late` if QoS skipped the pair. */
void gst_cvis_monitor_pair(GstCvisMonitor *monitor, GstClockTime left, GstClockTime right,
                           bool late);

/* Whether the pair that is about to be matched is to be inspected too. */
bool gst_cvis_monitor_inspects(GstCvisMonitor *monitor, GstClockTime time);

/* Takes the matcher's report, if there is one. */
void gst_cvis_monitor_collect(GstCvisMonitor *monitor, bool wait);

/* `other` is the time of the other eye's oldest frame, if it has one. */
void gst_cvis_monitor_drop(GstCvisMonitor *monitor, GstCvisEye eye, GstClockTime time,
                           GstClockTime other);

/* A pair that is dropped because its eyes differ in size. */
void gst_cvis_monitor_mismatch(GstCvisMonitor *monitor, GstClockTime time);

/* At the end of the stream. */
void gst_cvis_monitor_finish(GstCvisMonitor *monitor);
