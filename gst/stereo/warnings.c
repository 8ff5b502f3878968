#include "stereo/warnings.h"

#include <math.h>

enum {
    REPORTS_TO_END_AN_EPISODE = 3
};

/* A fault counts once it is in so many reports in a row, or in the stream's first: a still has no
 * other. */
static const struct {
    const char *name;
    guint64 reports;
} faults[CVIS_FAULT_COUNT] = {
    [CVIS_FAULT_SAME_PICTURE] = {"same-picture", 2}, [CVIS_FAULT_LEFT_DARK] = {"left-dark", 2},
    [CVIS_FAULT_RIGHT_DARK] = {"right-dark", 2},     [CVIS_FAULT_LEFT_FROZEN] = {"left-frozen", 3},
    [CVIS_FAULT_RIGHT_FROZEN] = {"right-frozen", 3}, [CVIS_FAULT_SWAPPED] = {"swapped", 2},
    [CVIS_FAULT_MISALIGNED] = {"misaligned", 2},     [CVIS_FAULT_TOO_NEAR] = {"too-near", 2},
};

static char *explain_swapped(const GstCvisMatcher *matcher)
{
    return g_strdup_printf("The left and right eyes are swapped: exchange the %s.%s",
                           matcher->caps[GST_CVIS_RIGHT]
                               ? "cameras on sink_left and sink_right"
                               : "halves of the frame, or set right-view-first in the "
                                 "caps' multiview-flags",
                           matcher->cameras.present
                               ? ""
                               : " If instead the cameras converge, make min-disparity negative.");
}

static char *explain_misaligned(const GstCvisMatcher *matcher, const CvisDepthReport *report)
{
    const GstCvisCameras *cameras = &matcher->cameras;
    const CvisBaselineDirection direction = cameras->rectification.direction;
    const bool vertical = direction == CVIS_BASELINE_DOWN || direction == CVIS_BASELINE_UP;
    const bool even = fabs(report->worst_misalignment - report->misalignment) < 0.5;
    return g_strdup_printf(
        "The %s of the two eyes are misaligned %s by %.1f px%s: %s.", vertical ? "columns" : "rows",
        vertical ? "horizontally" : "vertically",
        fabs(even ? report->misalignment : report->worst_misalignment),
        even ? "" : " at one side of the picture",
        cameras->present ? "a camera has moved or the calibration is another rig's, so calibrate "
                           "again"
                         : "calibrate the cameras, and set calibration to their file");
}

static char *explain_too_near(const GstCvisMatcher *matcher, const CvisDepthReport *report)
{
    const CvisStereoParams searched = cvis_depth_matching(matcher->depth);
    /* What is found is the middle of a patch, and its edge may be nearer. */
    const double room = 1.1;
    const int needed =
        GST_ROUND_UP_16((int)((report->too_near_disparity - searched.min_disparity) * room) + 4);
    g_autofree char *place =
        isnan(report->too_near_depth)
            ? g_strdup_printf("a disparity of %.0f px", report->too_near_disparity)
            : g_strdup_printf("%.3g m, or a disparity of %.0f px", report->too_near_depth,
                              report->too_near_disparity);
    g_autofree char *cure = NULL;
    if (needed > CVIS_STEREO_MAX_DISPARITIES)
        cure = g_strdup_printf("min-disparity=%d disparities=%d",
                               searched.min_disparity + needed - CVIS_STEREO_MAX_DISPARITIES,
                               CVIS_STEREO_MAX_DISPARITIES);
    else if (matcher->settings->min_depth > 0)
        cure = g_strdup_printf("min-depth=%.3g", report->too_near_depth / room);
    else
        cure = g_strdup_printf("disparities=%d", needed);
    return g_strdup_printf("Something is nearer than the range allows, at %s: set %s.", place,
                           cure);
}

static char *explain(CvisFault fault, const GstCvisMatcher *matcher, const CvisDepthReport *report)
{
    const char *eye =
        fault == CVIS_FAULT_LEFT_DARK || fault == CVIS_FAULT_LEFT_FROZEN ? "left" : "right";
    switch (fault) {
    case CVIS_FAULT_SAME_PICTURE:
        return g_strdup("Both eyes have the same picture: give each its own camera.");
    case CVIS_FAULT_LEFT_DARK:
    case CVIS_FAULT_RIGHT_DARK:
        return g_strdup_printf("The %s camera is dark: uncover its lens, or raise its exposure.",
                               eye);
    case CVIS_FAULT_LEFT_FROZEN:
    case CVIS_FAULT_RIGHT_FROZEN:
        return g_strdup_printf("The %s camera is frozen on one picture: check its cable and its "
                               "decoder, or restart it.",
                               eye);
    case CVIS_FAULT_SWAPPED:
        return explain_swapped(matcher);
    case CVIS_FAULT_MISALIGNED:
        return explain_misaligned(matcher, report);
    default:
        return explain_too_near(matcher, report);
    }
}

void gst_cvis_post_fault(GstElement *element, const char *fault, char *text)
{
    GST_WARNING_OBJECT(element, "%s", text);
    gst_element_message_full_with_details(
        element, GST_MESSAGE_WARNING, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text, NULL,
        __FILE__, GST_FUNCTION, __LINE__,
        gst_structure_new("details", "fault", G_TYPE_STRING, fault, NULL));
}

void gst_cvis_warnings_note(GstCvisWarnings *warnings, const GstCvisMatcher *matcher,
                            const CvisDepthReport *report)
{
    warnings->reports++;
    for (CvisFault fault = 0; fault < CVIS_FAULT_COUNT; fault++) {
        __auto_type episode = &warnings->episodes[fault];
        episode->with = report->faults[fault] ? episode->with + 1 : 0;
        /* Facing a blank wall cures no fault of the rig's geometry. */
        const bool judged = !isnan(report->misalignment) ||
                            (fault != CVIS_FAULT_SWAPPED && fault != CVIS_FAULT_MISALIGNED);
        episode->without = report->faults[fault] ? 0 : episode->without + judged;
        if (episode->without >= REPORTS_TO_END_AN_EPISODE)
            episode->posted = false;
        if (episode->posted || episode->with < MIN(faults[fault].reports, warnings->reports))
            continue;
        episode->posted = true;
        gst_cvis_post_fault(matcher->device->element, faults[fault].name,
                            explain(fault, matcher, report));
    }
}
