#include "stereo/monitor.h"

#include <math.h>

#define UNPAIRED_FOR_TOO_LONG GST_SECOND
#define INSPECTION_PERIOD (190 * GST_MSECOND)
#define INSPECTION_PAIRS 6 /* where frames have no times */

static void start_interval(GstCvisMonitor *monitor, GstClockTime start)
{
    memset(&monitor->interval, 0, sizeof monitor->interval);
    monitor->interval.start = start;
    CvisDepthReport *report = &monitor->interval.report;
    report->valid_share = report->misalignment = NAN;
    report->nearest_disparity = report->median_disparity = NAN;
    report->nearest_depth = report->median_depth = NAN;
}

static void forget_unpaired(GstCvisMonitor *monitor)
{
    memset(&monitor->unpaired, 0, sizeof monitor->unpaired);
    monitor->unpaired.start = monitor->unpaired.nearest = GST_CLOCK_TIME_NONE;
}

void gst_cvis_monitor_reset(GstCvisMonitor *monitor, GstCvisMatcher *matcher)
{
    *monitor = (GstCvisMonitor){.matcher = matcher};
    start_interval(monitor, GST_CLOCK_TIME_NONE);
    forget_unpaired(monitor);
}

/* Inspections */

void gst_cvis_monitor_collect(GstCvisMonitor *monitor, bool wait)
{
    CvisDepthReport *report = &monitor->interval.report;
    if (!gst_cvis_matcher_take_report(monitor->matcher, wait, report))
        return;
    monitor->frame_time = (GstClockTime)(report->seconds * GST_SECOND);
    if (monitor->matcher->settings->diagnose)
        gst_cvis_warnings_note(&monitor->warnings, monitor->matcher, report);
}

bool gst_cvis_monitor_inspects(GstCvisMonitor *monitor, GstClockTime time)
{
    const GstCvisStereoSettings *settings = monitor->matcher->settings;
    const bool due = GST_CLOCK_TIME_IS_VALID(time)
                         ? time - monitor->inspected >= INSPECTION_PERIOD
                         : ++monitor->pairs_since_inspection >= INSPECTION_PAIRS;
    if ((!due && monitor->interval.inspected) || !(settings->diagnose || settings->post_messages))
        return false;
    gst_cvis_monitor_collect(monitor, true);
    monitor->inspected = time;
    monitor->pairs_since_inspection = 0;
    monitor->interval.inspected = true;
    return true;
}

/* Intervals */

static void post_interval(GstCvisMonitor *monitor, GstClockTime end)
{
    gst_cvis_monitor_collect(monitor, true);
    GstElement *element = monitor->matcher->device->element;
    const CvisDepthReport *report = &monitor->interval.report;
    const GstClockTime start = monitor->interval.start;
    const guint64 pairs = monitor->interval.pairs;
    if (monitor->matcher->settings->post_messages) {
        /* clang-format off */
        GstStructure *fields = gst_structure_new("cudastereo",
            "running-time", G_TYPE_UINT64, start,
            "duration", G_TYPE_UINT64, GST_CLOCK_TIME_IS_VALID(start) ? end - start : start,
            "pairs", G_TYPE_UINT64, pairs,
            "late-pairs", G_TYPE_UINT64, monitor->interval.late,
            "dropped-left", G_TYPE_UINT64, monitor->interval.dropped[GST_CVIS_LEFT],
            "dropped-right", G_TYPE_UINT64, monitor->interval.dropped[GST_CVIS_RIGHT],
            "skew", G_TYPE_INT64, pairs ? monitor->interval.skew_sum / (gint64)pairs : 0,
            "widest-skew", G_TYPE_UINT64, monitor->interval.widest_skew,
            "valid-share", G_TYPE_DOUBLE, report->valid_share,
            "nearest-depth", G_TYPE_DOUBLE, report->nearest_depth,
            "median-depth", G_TYPE_DOUBLE, report->median_depth,
            "nearest-disparity", G_TYPE_DOUBLE, report->nearest_disparity,
            "median-disparity", G_TYPE_DOUBLE, report->median_disparity,
            "misalignment", G_TYPE_DOUBLE, report->misalignment,
            "frame-time", G_TYPE_UINT64, monitor->frame_time,
            NULL);
        /* clang-format on */
        gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields));
    }
    start_interval(monitor, end);
}

/* Frames with no partner */

static char *explain_unpaired(const GstCvisMonitor *monitor)
{
    const bool left_lost = monitor->unpaired.dropped[GST_CVIS_LEFT] > 0;
    const bool both_lost = left_lost && monitor->unpaired.dropped[GST_CVIS_RIGHT] > 0;
    const char *silent = left_lost ? "right" : "left";
    const double milliseconds = (double)monitor->unpaired.nearest / GST_MSECOND;
    if (!GST_CLOCK_TIME_IS_VALID(monitor->unpaired.nearest))
        return g_strdup_printf("the %s camera sends none. Check that it runs", silent);
    if (!both_lost)
        return g_strdup_printf("the %s camera's next one is %.1f ms later. It started late or has "
                               "stalled, or its timestamps are on another clock",
                               silent, milliseconds);
    return g_strdup_printf("the nearest were %.1f ms apart. Synchronise the cameras or raise "
                           "max-skew; if one camera's frames arrive late, raise latency",
                           milliseconds);
}

/* A faster camera loses frames by nature; pairing fails when the slower one loses most too. */
static void judge_unpaired(GstCvisMonitor *monitor)
{
    const guint64 *dropped = monitor->unpaired.dropped;
    const guint64 pairs = monitor->unpaired.pairs;
    const bool failing = pairs == 0 || MIN(dropped[GST_CVIS_LEFT], dropped[GST_CVIS_RIGHT]) > pairs;
    if (failing && !monitor->unpaired_reported) {
        g_autofree char *cause = explain_unpaired(monitor);
        gst_cvis_post_fault(monitor->matcher->device->element, "unpaired",
                            g_strdup_printf("Frames find no partner, and are dropped: %s.", cause));
    }
    monitor->unpaired_reported = failing;
    forget_unpaired(monitor);
}

/* Events */

static void advance(GstCvisMonitor *monitor, GstClockTime time)
{
    if (!GST_CLOCK_TIME_IS_VALID(time))
        return;
    monitor->latest = MAX(monitor->latest, time);
    if (!GST_CLOCK_TIME_IS_VALID(monitor->interval.start))
        monitor->interval.start = monitor->latest;
    else if (monitor->latest - monitor->interval.start >= monitor->matcher->settings->interval)
        post_interval(monitor, monitor->latest);
    if (GST_CLOCK_TIME_IS_VALID(monitor->unpaired.start) &&
        monitor->latest - monitor->unpaired.start >= UNPAIRED_FOR_TOO_LONG)
        judge_unpaired(monitor);
}

void gst_cvis_monitor_pair(GstCvisMonitor *monitor, GstClockTime left, GstClockTime right,
                           bool late)
{
    advance(monitor, left);
    if (monitor->unpaired_reported)
        monitor->unpaired.start = MIN(monitor->unpaired.start, monitor->latest);
    monitor->unpaired.pairs += GST_CLOCK_TIME_IS_VALID(monitor->unpaired.start);
    monitor->ever_paired = true;
    monitor->interval.pairs++;
    monitor->interval.late += late;
    if (GST_CLOCK_TIME_IS_VALID(left) && GST_CLOCK_TIME_IS_VALID(right)) {
        const GstClockTimeDiff skew = GST_CLOCK_DIFF(left, right);
        monitor->interval.skew_sum += skew;
        monitor->interval.widest_skew = MAX(monitor->interval.widest_skew, (GstClockTime)ABS(skew));
    }
}

void gst_cvis_monitor_mismatch(GstCvisMonitor *monitor, GstClockTime time)
{
    advance(monitor, time);
    monitor->interval.dropped[GST_CVIS_LEFT]++;
    monitor->interval.dropped[GST_CVIS_RIGHT]++;
}

void gst_cvis_monitor_drop(GstCvisMonitor *monitor, GstCvisEye eye, GstClockTime time,
                           GstClockTime other)
{
    advance(monitor, time);
    monitor->interval.dropped[eye]++;
    monitor->unpaired.dropped[eye]++;
    if (!GST_CLOCK_TIME_IS_VALID(time))
        return;
    monitor->unpaired.start = MIN(monitor->unpaired.start, monitor->latest);
    if (GST_CLOCK_TIME_IS_VALID(other))
        monitor->unpaired.nearest =
            MIN(monitor->unpaired.nearest, (GstClockTime)ABS(GST_CLOCK_DIFF(time, other)));
}

void gst_cvis_monitor_finish(GstCvisMonitor *monitor)
{
    const guint64 *unpaired = monitor->unpaired.dropped;
    if (!monitor->ever_paired && unpaired[GST_CVIS_LEFT] + unpaired[GST_CVIS_RIGHT] > 0)
        judge_unpaired(monitor);
    const guint64 *dropped = monitor->interval.dropped;
    if (monitor->interval.pairs + dropped[GST_CVIS_LEFT] + dropped[GST_CVIS_RIGHT] > 0)
        post_interval(monitor, monitor->latest);
}
