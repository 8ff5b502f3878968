#include "stereo/pairing.h"

#include <stdlib.h>

/* Jitter may widen half a period by at most this part of a period. */
#define MOST_SLACK 8
#define ROUNDING_SLACK (10 * GST_USECOND)

static GstClockTime distance(GstClockTime a, GstClockTime b)
{
    return a > b ? a - b : b - a;
}

void gst_cvis_cadence_reset(GstCvisCadence *cadence, GstClockTime period)
{
    *cadence = (GstCvisCadence){.period = period};
    for (size_t index = 0; index < G_N_ELEMENTS(cadence->intervals); index++)
        cadence->intervals[index] = period;
}

static int compare_times(const void *first, const void *second)
{
    const GstClockTime a = *(const GstClockTime *)first;
    const GstClockTime b = *(const GstClockTime *)second;
    return (a > b) - (a < b);
}

/* A median, so that drops and stalls do not count. */
static void note_interval(GstCvisCadence *cadence, GstClockTime interval)
{
    if (cadence->period == 0)
        gst_cvis_cadence_reset(cadence, interval);
    const size_t count = G_N_ELEMENTS(cadence->intervals);
    cadence->intervals[cadence->seen % count] = interval;
    GstCvisCadence sorted = *cadence;
    qsort(sorted.intervals, count, sizeof *sorted.intervals, compare_times);
    cadence->period = sorted.intervals[count / 2];

    const GstClockTime error = distance(interval, cadence->period);
    if (error < cadence->period / 2)
        cadence->jitter = MAX(error, cadence->jitter - cadence->jitter / 32);
}

void gst_cvis_cadence_note(GstCvisCadence *cadence, GstClockTime time)
{
    if (!GST_CLOCK_TIME_IS_VALID(time) || (cadence->seen > 0 && time == cadence->latest))
        return;
    if (cadence->seen > 0 && time > cadence->latest)
        note_interval(cadence, time - cadence->latest);
    cadence->latest = time;
    cadence->seen++;
}

/* Cameras that are half a period out of phase have two partners that are equally near. Without the
 * slack, jitter would keep changing the choice, and each change loses a frame. */
static GstClockTime half_period(GstClockTime period, const GstCvisOffer offers[GST_CVIS_EYES])
{
    const GstClockTime slack = ROUNDING_SLACK + offers[GST_CVIS_LEFT].cadence.jitter +
                               offers[GST_CVIS_RIGHT].cadence.jitter;
    return period / 2 + MIN(slack, period / MOST_SLACK);
}

static GstClockTime shorter_period(const GstCvisCadence *left, const GstCvisCadence *right)
{
    return left->period && right->period ? MIN(left->period, right->period)
                                         : MAX(left->period, right->period);
}

GstCvisVerdict gst_cvis_pairing_decide(const GstCvisOffer offers[GST_CVIS_EYES],
                                       GstClockTime max_skew)
{
    const GstCvisOffer *left = &offers[GST_CVIS_LEFT];
    const GstCvisOffer *right = &offers[GST_CVIS_RIGHT];
    if (left->count == 0 || right->count == 0)
        return (GstCvisVerdict){GST_CVIS_WAIT, left->count == 0 ? GST_CVIS_LEFT : GST_CVIS_RIGHT};
    if (!GST_CLOCK_TIME_IS_VALID(left->times[0]) || !GST_CLOCK_TIME_IS_VALID(right->times[0]))
        return (GstCvisVerdict){.action = GST_CVIS_PAIR};

    const GstCvisEye eye = left->times[0] <= right->times[0] ? GST_CVIS_LEFT : GST_CVIS_RIGHT;
    const GstCvisOffer *early = &offers[eye];
    const GstClockTime partner = offers[GST_CVIS_OTHER_EYE(eye)].times[0];
    const GstClockTime skew = partner - early->times[0];
    const GstClockTime period = shorter_period(&left->cadence, &right->cadence);
    if (!GST_CLOCK_TIME_IS_VALID(max_skew) && period > 0)
        max_skew = half_period(period, offers);

    if (skew > max_skew)
        return (GstCvisVerdict){GST_CVIS_DROP, eye};
    if (skew <= half_period(early->cadence.period, offers))
        return (GstCvisVerdict){.action = GST_CVIS_PAIR};
    if (early->count == 1)
        return (GstCvisVerdict){early->final ? GST_CVIS_PAIR : GST_CVIS_LOOK_AHEAD, eye};
    return (GstCvisVerdict){
        distance(early->times[1], partner) < skew ? GST_CVIS_DROP : GST_CVIS_PAIR, eye};
}

GstClockTime gst_cvis_pairing_latency(const GstCvisCadence *left, const GstCvisCadence *right,
                                      GstClockTime max_skew)
{
    const GstClockTime period = shorter_period(left, right);
    return GST_CLOCK_TIME_IS_VALID(max_skew) ? max_skew : period / 2 + period / MOST_SLACK;
}
