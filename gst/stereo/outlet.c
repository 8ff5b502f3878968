#include "stereo/outlet.h"

#include "common/caps.h"

void gst_cvis_outlet_reset(GstCvisOutlet *outlet)
{
    gst_clear_caps(&outlet->offered);
    gst_segment_init(&outlet->segment, GST_FORMAT_UNDEFINED);
    outlet->discont = true;
    outlet->pushed = outlet->skipped = 0;
    GST_OBJECT_LOCK(outlet->aggregator);
    outlet->earliest = GST_CLOCK_TIME_NONE;
    GST_OBJECT_UNLOCK(outlet->aggregator);
}

static CvisStatus agree_on_caps(const GstCvisOutlet *outlet, GstCvisMatcher *matcher,
                                const GstCaps *offered)
{
    GstPad *pad = outlet->aggregator->srcpad;
    g_autoptr(GstCaps) possible =
        gst_cvis_caps_with_memories(offered, matcher->device, GST_PAD_SRC);
    g_autoptr(GstCaps) allowed = gst_pad_peer_query_caps(pad, possible);
    if (gst_caps_is_empty(allowed)) {
        g_autofree char *text = gst_caps_to_string(offered);
        return cvis_fail(CVIS_ERROR_ARGUMENT, "downstream does not take the output, which is %s%s",
                         text, matcher->device->context ? "" : ", in system memory");
    }
    g_autoptr(GstCaps) plain = gst_caps_fixate(gst_cvis_caps_plain(allowed));
    g_autoptr(GstCaps) caps = gst_cvis_caps_choose_memory(plain, matcher->device, pad);
    gst_cvis_description_to_caps(&outlet->description, matcher->packing.width,
                                 matcher->packing.height, caps);
    CVIS_TRY(gst_cvis_matcher_set_output_caps(matcher, caps));
    gst_aggregator_set_src_caps(outlet->aggregator, caps);
    return CVIS_OK;
}

CvisStatus gst_cvis_outlet_negotiate(GstCvisOutlet *outlet, GstCvisMatcher *matcher)
{
    g_autoptr(GstCaps) offered = gst_cvis_matcher_output_caps(matcher);
    const GstCvisDescription description = gst_cvis_matcher_describe(matcher);
    if (outlet->offered && gst_caps_is_strictly_equal(offered, outlet->offered) &&
        gst_cvis_description_equal(&description, &outlet->description))
        return CVIS_OK;
    gst_clear_caps(&outlet->offered);
    outlet->description = description;
    CVIS_TRY(agree_on_caps(outlet, matcher, offered));
    outlet->offered = g_steal_pointer(&offered);
    return CVIS_OK;
}

GstFlowReturn gst_cvis_outlet_push(GstCvisOutlet *outlet, const GstSegment *segment,
                                   GstBuffer *output)
{
    if (segment->format == GST_FORMAT_TIME && !gst_segment_is_equal(segment, &outlet->segment)) {
        outlet->segment = *segment;
        gst_aggregator_update_segment(outlet->aggregator, &outlet->segment);
    }
    if (outlet->discont)
        GST_BUFFER_FLAG_SET(output, GST_BUFFER_FLAG_DISCONT);
    outlet->discont = false;
    outlet->pushed++;
    gst_aggregator_selected_samples(outlet->aggregator, GST_BUFFER_PTS(output),
                                    GST_BUFFER_DTS(output), GST_BUFFER_DURATION(output), NULL);
    return gst_aggregator_finish_buffer(outlet->aggregator, output);
}

void gst_cvis_outlet_note_qos(GstCvisOutlet *outlet, GstEvent *event)
{
    double proportion = 1;
    GstClockTimeDiff lateness = 0;
    GstClockTime time = 0;
    gst_event_parse_qos(event, NULL, &proportion, &lateness, &time);
    /* Skipping only as much as we are behind would leave the next frame late again. */
    const GstClockTimeDiff margin = CLAMP(lateness, 0, GST_SECOND);
    GST_OBJECT_LOCK(outlet->aggregator);
    outlet->proportion = proportion;
    outlet->earliest = GST_CLOCK_TIME_IS_VALID(time) ? time + lateness + margin : time;
    GST_OBJECT_UNLOCK(outlet->aggregator);
}

void gst_cvis_outlet_note_latency(GstCvisOutlet *outlet, GstEvent *event)
{
    GST_OBJECT_LOCK(outlet->aggregator);
    gst_event_parse_latency(event, &outlet->pipeline_latency);
    GST_OBJECT_UNLOCK(outlet->aggregator);
}

bool gst_cvis_outlet_skips(GstCvisOutlet *outlet, const GstCvisStereoFrame *left,
                           GstClockTime ready)
{
    GST_OBJECT_LOCK(outlet->aggregator);
    const GstClockTime earliest =
        MAX(outlet->earliest, ready - MIN(ready, outlet->pipeline_latency));
    const double proportion = outlet->proportion;
    GST_OBJECT_UNLOCK(outlet->aggregator);
    if (!GST_CLOCK_TIME_IS_VALID(earliest) || left->time >= earliest)
        return false;

    outlet->discont = true;
    const GstClockTime pts = GST_BUFFER_PTS(left->buffer);
    GstMessage *message =
        gst_message_new_qos(GST_OBJECT(outlet->aggregator), FALSE, left->time,
                            gst_segment_to_stream_time(&left->segment, GST_FORMAT_TIME, pts), pts,
                            GST_BUFFER_DURATION(left->buffer));
    gst_message_set_qos_values(message, GST_CLOCK_DIFF(left->time, earliest), proportion, 1000000);
    gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, outlet->pushed, ++outlet->skipped);
    gst_element_post_message(GST_ELEMENT(outlet->aggregator), message);
    return true;
}
