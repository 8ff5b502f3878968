/* cudastereo's streaming thread: it takes frames off the pads as pairing decides, and sends each
 * pair through the matcher. */
#include "stereo/element.h"
#include "stereo/links.h"

/* Two cameras never change their resolution at the same moment. */
#define SIZE_CHANGE_PATIENCE (3 * GST_SECOND)
#define LINK_PATIENCE_MICROSECONDS G_TIME_SPAN_SECOND

static GstCvisStereoPad *get_right_pad(GstCvisStereo *self)
{
    GST_OBJECT_LOCK(self);
    GstCvisStereoPad *pad = self->right ? gst_object_ref(self->right) : NULL;
    GST_OBJECT_UNLOCK(self);
    return pad;
}

static bool is_live(GstCvisStereo *self)
{
    return GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(&self->parent));
}

static void commit_settings(GstCvisStereo *self)
{
    GST_OBJECT_LOCK(self);
    self->settings = self->pending;
    self->matcher.stale |= self->stale;
    self->stale = false;
    GST_OBJECT_UNLOCK(self);
}

static void sync_controller(GstCvisStereo *self, const GstCvisStereoFrame *left)
{
    if (!GST_CLOCK_TIME_IS_VALID(left->time))
        return;
    const GstClockTime time =
        gst_segment_to_stream_time(&left->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(left->buffer));
    if (GST_CLOCK_TIME_IS_VALID(time))
        gst_object_sync_values(GST_OBJECT(self), time);
    commit_settings(self);
}

/* One pair */

static bool sizes_may_be_changing(GstCvisStereo *self, GstClockTime time)
{
    self->sizes_differ_since = MIN(self->sizes_differ_since, time);
    return self->monitor.ever_paired && GST_CLOCK_TIME_IS_VALID(time) &&
           time - self->sizes_differ_since < SIZE_CHANGE_PATIENCE;
}

/* When a pair would be ready if it were matched now, in place of the live one behind it. */
static GstClockTime ready_time(GstCvisStereo *self)
{
    if (!gst_aggregator_pad_has_buffer(&self->left->parent) || !is_live(self))
        return 0;
    const GstClockTime now = gst_element_get_current_running_time(GST_ELEMENT(self));
    return GST_CLOCK_TIME_IS_VALID(now) ? now + self->monitor.frame_time : 0;
}

/* Leaves `output` NULL for a pair that is dropped. */
static CvisStatus match(GstCvisStereo *self, const GstCvisStereoFrame pair[], GstBuffer **output)
{
    const GstCvisStereoFrame *left = &pair[GST_CVIS_LEFT];
    const GstCvisStereoFrame *right = &pair[GST_CVIS_RIGHT];
    sync_controller(self, left);
    CVIS_TRY(gst_cvis_matcher_configure(&self->matcher, pair));
    const CvisStatus sizes = gst_cvis_matcher_check_sizes(&self->matcher);
    if (sizes != CVIS_OK) {
        if (!sizes_may_be_changing(self, left->time))
            return sizes;
        gst_cvis_monitor_mismatch(&self->monitor, left->time);
        return CVIS_OK;
    }
    self->sizes_differ_since = GST_CLOCK_TIME_NONE;

    const bool late =
        self->settings.qos && gst_cvis_outlet_skips(&self->outlet, left, ready_time(self));
    gst_cvis_monitor_pair(&self->monitor, left->time, right->buffer ? right->time : left->time,
                          late);
    if (late)
        return CVIS_OK;
    CVIS_TRY(gst_cvis_matcher_prepare(&self->matcher));
    CVIS_TRY(gst_cvis_outlet_negotiate(&self->outlet, &self->matcher));
    const bool inspect = gst_cvis_monitor_inspects(&self->monitor, left->time);
    return gst_cvis_matcher_run(&self->matcher, pair, inspect, output);
}

/* Each change makes the pipeline redo its sums, so the figure has room, and falls late. */
static void update_work_latency(GstCvisStereo *self)
{
    const GstClockTime measured = self->monitor.frame_time;
    GST_OBJECT_LOCK(self);
    const bool changes =
        measured > self->work_latency || self->work_latency > 3 * measured + GST_MSECOND;
    if (changes)
        self->work_latency = measured * 3 / 2;
    GST_OBJECT_UNLOCK(self);
    if (changes && is_live(self))
        gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

static GstFlowReturn push(GstCvisStereo *self, const GstSegment *segment, GstBuffer *output)
{
    /* The first report is worth a wait: there may be no second pair. */
    gst_cvis_monitor_collect(&self->monitor, self->outlet.pushed == 0);
    update_work_latency(self);
    return gst_cvis_outlet_push(&self->outlet, segment, output);
}

/* `right` is NULL for packed frames. */
static GstFlowReturn process(GstCvisStereo *self, GstCvisStereoPad *right)
{
    GstCvisStereoFrame pair[GST_CVIS_EYES] = {gst_cvis_stereo_pad_take(self->left)};
    if (right)
        pair[GST_CVIS_RIGHT] = gst_cvis_stereo_pad_take(right);
    GstBuffer *output = NULL;
    const bool flushed = !pair[GST_CVIS_LEFT].buffer || (right && !pair[GST_CVIS_RIGHT].buffer);
    const CvisStatus status = flushed ? CVIS_OK : match(self, pair, &output);
    /* The cameras get their buffers back before the push, which may block. */
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++)
        gst_cvis_stereo_frame_clear(&pair[eye]);

    if (status == CVIS_OK)
        return output ? push(self, &pair[GST_CVIS_LEFT].segment, output) : GST_FLOW_OK;
    gst_clear_buffer(&output);
    /* A pad that is flushing agrees on no caps. */
    if (GST_PAD_IS_FLUSHING(self->parent.srcpad))
        return GST_FLOW_FLUSHING;
    gst_cvis_device_check(&self->device, status);
    return GST_FLOW_ERROR;
}

/* The end */

static bool finish(GstCvisStereo *self)
{
    gst_cvis_monitor_finish(&self->monitor);
    CvisStatus status = gst_cvis_device_drain(&self->device);
    if (status == CVIS_OK && GST_CLOCK_TIME_IS_VALID(self->sizes_differ_since))
        status = gst_cvis_matcher_check_sizes(&self->matcher);
    return gst_cvis_device_check(&self->device, status);
}

static void drop(GstCvisStereo *self, GstCvisStereoPad *pad, GstClockTime other)
{
    g_auto(GstCvisStereoFrame) frame = gst_cvis_stereo_pad_take(pad);
    if (frame.buffer && !self->ended)
        gst_cvis_monitor_drop(&self->monitor, pad == self->left ? GST_CVIS_LEFT : GST_CVIS_RIGHT,
                              frame.time, other);
}

/* With one eye at its end there are no more pairs. The other is still read and thrown away, as a
 * tee before it may feed something else. */
static GstFlowReturn end_with_one_eye(GstCvisStereo *self, GstCvisStereoPad *other)
{
    for (int frames = other->held_count + 1; frames > 0; frames--)
        drop(self, other, GST_CLOCK_TIME_NONE);
    if (!self->ended && !finish(self))
        return GST_FLOW_ERROR;
    if (gst_aggregator_pad_is_eos(&other->parent) || self->outlet.pushed == 0) {
        self->ended = false;
        return GST_FLOW_EOS;
    }
    if (!self->ended) {
        GstEvent *eos = gst_event_new_eos();
        gst_event_set_seqnum(eos, self->eos_seqnum);
        gst_pad_push_event(self->parent.srcpad, eos);
    }
    self->ended = true;
    return GST_FLOW_OK;
}

/* Two streams */

/* Returns whether it changed, and with it the time when frames are due. */
static bool update_latency(GstCvisStereo *self, const GstCvisStereoPad *right)
{
    const GstClockTime needed =
        gst_cvis_pairing_latency(&self->left->cadence, &right->cadence, self->settings.max_skew);
    /* Each change makes the pipeline redo its sums, so a measured period has some room. */
    const GstClockTime room = GST_CLOCK_TIME_IS_VALID(self->settings.max_skew) ? 0 : needed / 8;
    if (self->latency + room >= needed && self->latency <= needed + 4 * room)
        return false;
    /* Latency also lengthens the pads' queues, without limit for frames that have no times. */
    if (!is_live(self))
        return false;
    self->latency = needed;
    gst_aggregator_set_latency(&self->parent, needed, needed);
    return true;
}

/* A frame is due and its partner is not there. It makes way for its successors, so that its camera
 * never blocks, but is kept a little longer: sources often understate their latency. */
static void set_aside(GstCvisStereo *self, GstCvisStereoPad *pad)
{
    if (pad->held_count == GST_CVIS_MOST_HELD_FRAMES)
        drop(self, pad, GST_CLOCK_TIME_NONE);
    gst_cvis_stereo_pad_hold(pad);

    /* After a hitch both cameras catch up in bursts, and one must not outrun the other. */
    const GstClockTime next =
        gst_element_get_current_running_time(GST_ELEMENT(self)) + pad->cadence.period / 2;
    const GstClockTime latency = gst_aggregator_get_latency(&self->parent);
    self->earliest_due = next - MIN(latency, next);
}

/* With no clock to make frames due, a gap in one eye must free the other eye's frames, or the
 * demuxer or tee that feeds both would block. The gap stays in its queue, so that each of them
 * wakes the element. Returns whether it dropped one. */
static bool drop_beside_gap(GstCvisStereo *self, GstCvisStereoPad *silent, GstCvisStereoPad *other)
{
    const GstClockTime end = gst_cvis_stereo_pad_gap_end(silent);
    if (!GST_CLOCK_TIME_IS_VALID(end) || silent->held_count > 0 || is_live(self))
        return false;
    const GstCvisOffer offer = gst_cvis_stereo_pad_offer(other);
    const GstClockTime reach =
        gst_cvis_pairing_latency(&silent->cadence, &other->cadence, self->settings.max_skew);
    if (offer.count == 0 || offer.times[0] >= end - MIN(end, reach))
        return false;
    drop(self, other, GST_CLOCK_TIME_NONE);
    return true;
}

/* Sets `stuck` if nothing more can be done until a frame comes. */
static GstFlowReturn step(GstCvisStereo *self, GstCvisStereoPad *pads[], bool timeout, bool *stuck)
{
    *stuck = true;
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++)
        if (drop_beside_gap(self, pads[eye], pads[GST_CVIS_OTHER_EYE(eye)]))
            return GST_FLOW_OK;

    GstCvisOffer offers[GST_CVIS_EYES];
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++) {
        const bool gap_follows = pads[eye]->held_count > 0 &&
                                 GST_CLOCK_TIME_IS_VALID(gst_cvis_stereo_pad_gap_end(pads[eye]));
        gst_cvis_stereo_pad_skip_blanks(pads[eye]);
        offers[eye] = gst_cvis_stereo_pad_offer(pads[eye]);
        offers[eye].final |= gap_follows;
    }
    timeout &= !update_latency(self, pads[GST_CVIS_RIGHT]);
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++)
        if (offers[eye].count == 0 && offers[eye].final)
            return end_with_one_eye(self, pads[GST_CVIS_OTHER_EYE(eye)]);

    const GstCvisVerdict verdict = gst_cvis_pairing_decide(offers, self->settings.max_skew);
    GstCvisStereoPad *pad = pads[verdict.eye];
    const GstCvisEye other = GST_CVIS_OTHER_EYE(verdict.eye);
    if (verdict.action == GST_CVIS_WAIT) {
        if (timeout)
            set_aside(self, pads[other]);
        return GST_FLOW_OK;
    }
    if (verdict.action == GST_CVIS_LOOK_AHEAD && pad->held_count > 0 && !timeout)
        return GST_FLOW_OK;

    *stuck = false;
    if (verdict.action == GST_CVIS_DROP)
        drop(self, pad, offers[other].times[0]);
    else if (verdict.action == GST_CVIS_LOOK_AHEAD && pad->held_count == 0)
        gst_cvis_stereo_pad_hold(pad);
    else
        return process(self, pads[GST_CVIS_RIGHT]);
    return GST_FLOW_OK;
}

static GstFlowReturn aggregate_two(GstCvisStereo *self, GstCvisStereoPad *right, bool timeout)
{
    if (self->settings.layout != GST_CVIS_LAYOUT_AUTO) {
        gst_cvis_device_check(&self->device,
                              cvis_fail(CVIS_ERROR_ARGUMENT,
                                        "layout puts both eyes on sink_left, but there is a "
                                        "sink_right too: remove it, or set layout to auto"));
        return GST_FLOW_ERROR;
    }
    GstCvisStereoPad *pads[] = {self->left, right};
    bool stuck = false;
    GstFlowReturn flow = step(self, pads, timeout, &stuck);
    /* The aggregator calls again for the frames in its queues, but knows nothing of held ones. */
    while (flow == GST_FLOW_OK && !stuck && self->left->held_count + right->held_count > 0)
        flow = step(self, pads, false, &stuck);
    return flow;
}

GstClockTime gst_cvis_stereo_get_next_time(GstAggregator *aggregator)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    g_autoptr(GstCvisStereoPad) right = get_right_pad(self);
    if (!right)
        return GST_CLOCK_TIME_NONE;
    GstCvisStereoPad *pads[] = {self->left, right};
    GstClockTime queued[] = {GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};
    GstClockTime oldest[GST_CVIS_EYES];
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++) {
        /* A blank is due at once, to make way for the frames behind it. */
        if (gst_aggregator_pad_has_buffer(&pads[eye]->parent) &&
            !gst_cvis_stereo_pad_peek(pads[eye], &queued[eye]))
            return 0;
        oldest[eye] = pads[eye]->held_count > 0 ? pads[eye]->held[0].time : queued[eye];
    }
    /* A held frame is due only once the other eye has something to pair it with. */
    const bool both = GST_CLOCK_TIME_IS_VALID(oldest[0]) && GST_CLOCK_TIME_IS_VALID(oldest[1]);
    return both ? MIN(oldest[0], oldest[1]) : MAX(MIN(queued[0], queued[1]), self->earliest_due);
}

/* One stream */

/* Returns whether there is still hope of it. A live camera is not kept waiting for long. */
static bool wait_for_right_pad(GstCvisStereo *self)
{
    const gint64 end = g_get_monotonic_time() + LINK_PATIENCE_MICROSECONDS;
    for (;; g_usleep(5 * G_TIME_SPAN_MILLISECOND)) {
        const GstCvisLinks links = gst_cvis_links_to_come(GST_ELEMENT(self));
        g_autoptr(GstCvisStereoPad) right = get_right_pad(self);
        if (right || GST_PAD_IS_FLUSHING(self->parent.srcpad))
            return true;
        if (links == GST_CVIS_LINKS_EXPECTED) {
            if (is_live(self))
                drop(self, self->left, GST_CLOCK_TIME_NONE);
            g_usleep(G_TIME_SPAN_MILLISECOND);
            return true;
        }
        if (links == GST_CVIS_LINKS_SETTLED || g_get_monotonic_time() > end)
            return false;
    }
}

static GstFlowReturn aggregate_one(GstCvisStereo *self)
{
    gst_cvis_stereo_pad_skip_blanks(self->left);
    const GstCvisOffer offer = gst_cvis_stereo_pad_offer(self->left);
    if (offer.count == 0 && offer.final)
        return finish(self) ? GST_FLOW_EOS : GST_FLOW_ERROR;
    if (offer.count == 0 ||
        (!gst_cvis_is_packed(self->settings.layout, self->left->caps) && wait_for_right_pad(self)))
        return GST_FLOW_OK;
    return process(self, NULL);
}

GstFlowReturn gst_cvis_stereo_aggregate(GstAggregator *aggregator, gboolean timeout)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    commit_settings(self);
    g_autoptr(GstCvisStereoPad) right = get_right_pad(self);
    return right ? aggregate_two(self, right, timeout) : aggregate_one(self);
}
