/* cudastereo: disparity, depth or points from two cameras, or from one stream that holds both eyes.
 *
 *     gst-launch-1.0 cudastereo name=s calibration=rig.yml output=preview ! videoconvert ! \
 *         autovideosink  v4l2src device=/dev/video0 ! s.sink_left \
 *         v4l2src device=/dev/video2 ! s.sink_right
 *
 * docs/cudastereo.md lists the fields of its message, and its warnings. This file is the pads,
 * events and queries; frames.c is the streaming thread. */
#include "stereo/element.h"

#include "common/caps.h"
#include "common/pool.h"
#include "stereo/links.h"

G_DEFINE_TYPE(GstCvisStereo, gst_cvis_stereo, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE(cudastereo, "cudastereo", GST_RANK_NONE, gst_cvis_stereo_get_type());
#define PARENT_CLASS GST_AGGREGATOR_CLASS(gst_cvis_stereo_parent_class)

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstCvisStereo *self = GST_CVIS_STEREO(object);
    if (id < GST_CVIS_PROP_AFTER_DEVICE) {
        gst_cvis_device_set_property(&self->device, id, value);
        return;
    }
    if (gst_cvis_calibration_set_property(self->matcher.calibration, id, value, spec))
        return;
    GST_OBJECT_LOCK(self);
    if (gst_cvis_setting_store(&self->pending, id, value) && id >= GST_CVIS_STEREO_SETTING(output))
        self->stale = true;
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GstCvisStereo *self = GST_CVIS_STEREO(object);
    if (id < GST_CVIS_PROP_AFTER_DEVICE) {
        gst_cvis_device_get_property(&self->device, id, value);
        return;
    }
    if (gst_cvis_calibration_get_property(self->matcher.calibration, id, value, spec))
        return;
    GST_OBJECT_LOCK(self);
    gst_cvis_setting_load(&self->pending, id, value);
    GST_OBJECT_UNLOCK(self);
}

static void calibration_changed(gpointer element, const GParamSpec *spec)
{
    GST_CVIS_STEREO(element)->stale = true;
}

/* Pads */

static GstCvisStereoPad *new_pad(GstCvisStereo *self, const char *name)
{
    return g_object_new(gst_cvis_stereo_pad_get_type(), "name", name, "direction", GST_PAD_SINK,
                        "template", gst_element_get_pad_template(GST_ELEMENT(self), name), NULL);
}

static GstAggregatorPad *create_new_pad(GstAggregator *aggregator, GstPadTemplate *template,
                                        const char *name, const GstCaps *caps)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    GstCvisStereoPad *pad = NULL;
    GST_OBJECT_LOCK(self);
    if (!self->right)
        pad = self->right = new_pad(self, "sink_right");
    GST_OBJECT_UNLOCK(self);
    return (GstAggregatorPad *)pad;
}

static void release_pad(GstElement *element, GstPad *pad)
{
    GST_OBJECT_LOCK(element);
    GST_CVIS_STEREO(element)->right = NULL;
    GST_OBJECT_UNLOCK(element);
    GST_ELEMENT_CLASS(PARENT_CLASS)->release_pad(element, pad);
}

/* Events and queries */

static void warn_if_left_is_unlinked(GstCvisStereo *self)
{
    if (!gst_pad_is_linked(GST_PAD(self->left)) &&
        gst_cvis_links_to_come(GST_ELEMENT(self)) == GST_CVIS_LINKS_SETTLED)
        gst_cvis_post_fault(GST_ELEMENT(self), "unpaired",
                            g_strdup("Frames find no partner: nothing is linked to sink_left."));
}

static gboolean sink_event(GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
        GstCaps *caps = NULL;
        gst_event_parse_caps(event, &caps);
        gst_cvis_stereo_pad_set_caps(GST_CVIS_STEREO_PAD(pad), caps);
        warn_if_left_is_unlinked(self);
        gst_event_unref(event);
        return TRUE;
    }
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
        self->eos_seqnum = gst_event_get_seqnum(event);
    return PARENT_CLASS->sink_event(aggregator, pad, event);
}

static gboolean src_event(GstAggregator *aggregator, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_LATENCY)
        gst_cvis_outlet_note_latency(&GST_CVIS_STEREO(aggregator)->outlet, event);
    if (GST_EVENT_TYPE(event) != GST_EVENT_QOS)
        return PARENT_CLASS->src_event(aggregator, event);
    /* It goes no further: two decoders would skip different frames, and leave none to pair. */
    gst_cvis_outlet_note_qos(&GST_CVIS_STEREO(aggregator)->outlet, event);
    gst_event_unref(event);
    return TRUE;
}

static GstCaps *prefer_calibrated_size(GstCvisStereo *self, const GstCaps *caps)
{
    GST_OBJECT_LOCK(self);
    const GstCvisStereoLayout layout = self->pending.layout;
    GST_OBJECT_UNLOCK(self);
    return gst_cvis_calibration_prefer_size(self->matcher.calibration, caps,
                                            layout == GST_CVIS_LAYOUT_SIDE_BY_SIDE ? 2 : 1,
                                            layout == GST_CVIS_LAYOUT_TOP_BOTTOM ? 2 : 1);
}

static gboolean answer_caps_query(GstCvisStereo *self, GstPad *pad, GstQuery *query)
{
    GstCaps *filter = NULL;
    gst_query_parse_caps(query, &filter);
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);
    g_autoptr(GstCaps) plain = gst_cvis_caps_plain(template);
    g_autoptr(GstCaps) all =
        gst_cvis_caps_with_memories(plain, &self->device, GST_PAD_DIRECTION(pad));
    g_autoptr(GstCaps) allowed =
        filter ? gst_caps_intersect_full(filter, all, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref(all);
    g_autoptr(GstCaps) result =
        GST_PAD_IS_SINK(pad) ? prefer_calibrated_size(self, allowed) : gst_caps_ref(allowed);
    gst_query_set_caps_result(query, result);
    return TRUE;
}

static gboolean sink_query(GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
        return answer_caps_query(self, GST_PAD(pad), query);
    return gst_cvis_device_answer_query(&self->device, query) ||
           PARENT_CLASS->sink_query(aggregator, pad, query);
}

/* The aggregator is told only of pairing, as it would wait for a partner for all that it is told.
 */
static gboolean answer_latency_query(GstCvisStereo *self, GstQuery *query)
{
    if (!PARENT_CLASS->src_query(&self->parent, query))
        return FALSE;
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    GST_OBJECT_LOCK(self);
    const GstClockTime work = live ? self->work_latency : 0;
    GST_OBJECT_UNLOCK(self);
    gst_query_set_latency(query, live, least + work,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + work : most);
    return TRUE;
}

static gboolean src_query(GstAggregator *aggregator, GstQuery *query)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
        return answer_latency_query(self, query);
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
        return answer_caps_query(self, aggregator->srcpad, query);
    if (GST_QUERY_TYPE(query) == GST_QUERY_SEEKING)
        return gst_pad_peer_query(GST_PAD(self->left), query);
    return gst_cvis_device_answer_query(&self->device, query) ||
           PARENT_CLASS->src_query(aggregator, query);
}

static gboolean propose_allocation(GstAggregator *aggregator, GstAggregatorPad *pad,
                                   GstQuery *decided, GstQuery *query)
{
    return gst_cvis_propose_allocation(&GST_CVIS_STEREO(aggregator)->device, query);
}

/* The caps depend on the pair, so they wait for the next one. */
static gboolean negotiate(GstAggregator *aggregator)
{
    gst_clear_caps(&GST_CVIS_STEREO(aggregator)->outlet.offered);
    return TRUE;
}

static void set_context(GstElement *element, GstContext *context)
{
    gst_cvis_device_set_context(&GST_CVIS_STEREO(element)->device, context);
    GST_ELEMENT_CLASS(PARENT_CLASS)->set_context(element, context);
}

/* States */

static gboolean reset_pad(GstElement *element, GstPad *pad, gpointer forgets_caps)
{
    if (forgets_caps)
        gst_cvis_stereo_pad_set_caps(GST_CVIS_STEREO_PAD(pad), NULL);
    gst_cvis_stereo_pad_reset(GST_CVIS_STEREO_PAD(pad));
    return TRUE;
}

static GstFlowReturn flush(GstAggregator *aggregator)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    gst_element_foreach_sink_pad(GST_ELEMENT(self), reset_pad, GINT_TO_POINTER(FALSE));
    gst_cvis_outlet_reset(&self->outlet);
    gst_cvis_matcher_restart(&self->matcher);
    gst_cvis_monitor_reset(&self->monitor, &self->matcher);
    self->earliest_due = 0;
    self->sizes_differ_since = GST_CLOCK_TIME_NONE;
    self->ended = self->device.failed = false;
    return GST_FLOW_OK;
}

static gboolean start(GstAggregator *aggregator)
{
    GstCvisDevice *device = &GST_CVIS_STEREO(aggregator)->device;
    flush(aggregator);
    return gst_cvis_device_check(device, gst_cvis_device_open(device));
}

static gboolean stop(GstAggregator *aggregator)
{
    GstCvisStereo *self = GST_CVIS_STEREO(aggregator);
    gst_element_foreach_sink_pad(GST_ELEMENT(self), reset_pad, GINT_TO_POINTER(TRUE));
    gst_cvis_outlet_reset(&self->outlet);
    gst_cvis_matcher_clear(&self->matcher);
    gst_cvis_device_close(&self->device);
    gst_cvis_calibration_reset(self->matcher.calibration);
    GST_OBJECT_LOCK(self);
    self->latency = self->work_latency = 0;
    GST_OBJECT_UNLOCK(self);
    gst_aggregator_set_latency(aggregator, 0, 0);
    return TRUE;
}

static void finalize(GObject *object)
{
    gst_cvis_device_close(&GST_CVIS_STEREO(object)->device);
    gst_cvis_calibration_free(GST_CVIS_STEREO(object)->matcher.calibration);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void gst_cvis_stereo_class_init(GstCvisStereoClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_cvis_device_install_properties(object_class);
    gst_cvis_stereo_install_settings(object_class);
    gst_cvis_calibration_install_properties(object_class, false);

    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    element_class->set_context = set_context;
    element_class->release_pad = release_pad;
    gst_element_class_set_static_metadata(
        element_class, "CUDA stereo matcher", "Filter/Analyzer/Video/Hardware",
        "Finds disparity and depth in the pictures of two cameras", "cudavision");
    /* A link that names no pad takes a free one, and else asks for the first template. */
    gst_cvis_add_pad_template(element_class, "sink_right", GST_PAD_SINK, GST_PAD_REQUEST,
                              gst_cvis_stereo_pad_get_type(), GST_CVIS_VIDEO_CAPS);
    gst_cvis_add_pad_template(element_class, "sink_left", GST_PAD_SINK, GST_PAD_ALWAYS,
                              gst_cvis_stereo_pad_get_type(), GST_CVIS_VIDEO_CAPS);
    gst_cvis_add_pad_template(
        element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_TYPE_AGGREGATOR_PAD,
        GST_VIDEO_CAPS_MAKE("{ GRAY16_LE, RGBA, GRAY8 }") "; " GST_CVIS_TENSOR_CAPS("float32"));

    GstAggregatorClass *base = GST_AGGREGATOR_CLASS(klass);
    base->start = start;
    base->stop = stop;
    base->flush = flush;
    base->create_new_pad = create_new_pad;
    base->sink_event = sink_event;
    base->src_event = src_event;
    base->sink_query = sink_query;
    base->src_query = src_query;
    base->propose_allocation = propose_allocation;
    base->negotiate = negotiate;
    base->aggregate = gst_cvis_stereo_aggregate;
    base->get_next_time = gst_cvis_stereo_get_next_time;
}

static void gst_cvis_stereo_init(GstCvisStereo *self)
{
    gst_cvis_device_init(&self->device, self);
    self->matcher.device = &self->device;
    self->matcher.settings = &self->settings;
    self->matcher.calibration = gst_cvis_calibration_new(self, calibration_changed);
    self->outlet.aggregator = &self->parent;
    self->outlet.pipeline_latency = GST_CLOCK_TIME_NONE;
    self->left = new_pad(self, "sink_left");
    gst_element_add_pad(GST_ELEMENT(self), GST_PAD(self->left));
}
