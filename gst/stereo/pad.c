#include "stereo/pad.h"

G_DEFINE_TYPE(GstCvisStereoPad, gst_cvis_stereo_pad, GST_TYPE_AGGREGATOR_PAD)

void gst_cvis_stereo_frame_clear(GstCvisStereoFrame *frame)
{
    gst_clear_buffer(&frame->buffer);
    gst_clear_caps(&frame->caps);
}

GstClockTime gst_cvis_caps_period(const GstCaps *caps)
{
    int frames = 0;
    int seconds = 1;
    if (caps)
        gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
    return frames > 0 ? gst_util_uint64_scale_int(GST_SECOND, seconds, frames) : 0;
}

void gst_cvis_stereo_pad_set_caps(GstCvisStereoPad *pad, GstCaps *caps)
{
    if (gst_cvis_caps_period(caps) != gst_cvis_caps_period(pad->caps))
        gst_cvis_cadence_reset(&pad->cadence, gst_cvis_caps_period(caps));
    gst_caps_replace(&pad->caps, caps);
}

void gst_cvis_stereo_pad_reset(GstCvisStereoPad *pad)
{
    while (pad->held_count > 0)
        gst_cvis_stereo_frame_clear(&pad->held[--pad->held_count]);
    gst_cvis_cadence_reset(&pad->cadence, gst_cvis_caps_period(pad->caps));
}

/* False for a frame that lies outside the segment. */
static bool running_time(const GstSegment *segment, GstBuffer *buffer, GstClockTime *time)
{
    *time = GST_CLOCK_TIME_NONE;
    guint64 start = GST_BUFFER_PTS(buffer);
    if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(start))
        return true;
    guint64 stop = start + (GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0);
    if (!gst_segment_clip(segment, GST_FORMAT_TIME, start, stop, &start, &stop))
        return false;
    *time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, segment->rate < 0 ? stop : start);
    return true;
}

/* The aggregator makes these of gap events, and clips them to the segment. */
static bool is_gap(GstBuffer *buffer)
{
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

static bool is_blank(const GstCvisStereoPad *pad, GstBuffer *buffer)
{
    GstClockTime time = 0;
    return is_gap(buffer) || !running_time(&pad->parent.segment, buffer, &time);
}

GstClockTime gst_cvis_stereo_pad_gap_end(GstCvisStereoPad *pad)
{
    g_autoptr(GstBuffer) buffer = gst_aggregator_pad_peek_buffer(&pad->parent);
    const GstSegment *segment = &pad->parent.segment;
    if (!buffer || !is_gap(buffer) || segment->format != GST_FORMAT_TIME)
        return GST_CLOCK_TIME_NONE;
    GstClockTime end = GST_BUFFER_PTS(buffer);
    if (segment->rate > 0 && GST_CLOCK_TIME_IS_VALID(end) && GST_BUFFER_DURATION_IS_VALID(buffer))
        end += GST_BUFFER_DURATION(buffer);
    return gst_segment_to_running_time(segment, GST_FORMAT_TIME, end);
}

void gst_cvis_stereo_pad_skip_blanks(GstCvisStereoPad *pad)
{
    for (;;) {
        g_autoptr(GstBuffer) buffer = gst_aggregator_pad_peek_buffer(&pad->parent);
        if (!buffer || !is_blank(pad, buffer))
            return;
        gst_aggregator_pad_drop_buffer(&pad->parent);
    }
}

bool gst_cvis_stereo_pad_peek(GstCvisStereoPad *pad, GstClockTime *time)
{
    g_autoptr(GstBuffer) buffer = gst_aggregator_pad_peek_buffer(&pad->parent);
    return buffer && !is_gap(buffer) && running_time(&pad->parent.segment, buffer, time);
}

GstCvisOffer gst_cvis_stereo_pad_offer(GstCvisStereoPad *pad)
{
    GstCvisOffer offer = {.count = MIN(pad->held_count, 2),
                          .times = {pad->held[0].time, pad->held[1].time},
                          .final = gst_aggregator_pad_is_eos(&pad->parent)};
    GstClockTime queued = 0;
    if (gst_cvis_stereo_pad_peek(pad, &queued)) {
        gst_cvis_cadence_note(&pad->cadence, queued);
        if (offer.count < 2)
            offer.times[offer.count++] = queued;
    }
    offer.cadence = pad->cadence;
    return offer;
}

static GstCvisStereoFrame pop(GstCvisStereoPad *pad)
{
    GstCvisStereoFrame frame = {.buffer = gst_aggregator_pad_pop_buffer(&pad->parent),
                                .caps = pad->caps ? gst_caps_ref(pad->caps) : NULL,
                                .segment = pad->parent.segment,
                                .time = GST_CLOCK_TIME_NONE};
    if (frame.buffer)
        running_time(&frame.segment, frame.buffer, &frame.time);
    return frame;
}

void gst_cvis_stereo_pad_hold(GstCvisStereoPad *pad)
{
    GstClockTime time = 0;
    if (gst_cvis_stereo_pad_peek(pad, &time))
        pad->held[pad->held_count++] = pop(pad);
}

GstCvisStereoFrame gst_cvis_stereo_pad_take(GstCvisStereoPad *pad)
{
    if (pad->held_count == 0)
        return pop(pad);
    const GstCvisStereoFrame oldest = pad->held[0];
    memmove(pad->held, pad->held + 1, --pad->held_count * sizeof *pad->held);
    return oldest;
}

static void finalize(GObject *object)
{
    GstCvisStereoPad *pad = GST_CVIS_STEREO_PAD(object);
    gst_cvis_stereo_pad_reset(pad);
    gst_clear_caps(&pad->caps);
    G_OBJECT_CLASS(gst_cvis_stereo_pad_parent_class)->finalize(object);
}

static void gst_cvis_stereo_pad_class_init(GstCvisStereoPadClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
}

static void gst_cvis_stereo_pad_init(GstCvisStereoPad *pad)
{
    GST_PAD_SET_ACCEPT_TEMPLATE(pad);
    GST_PAD_SET_ACCEPT_INTERSECT(pad);
}
