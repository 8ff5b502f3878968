/* The base class as a GObject and an element: settings, events, queries and states. */
#include "common/filter-private.h"

G_DEFINE_ABSTRACT_TYPE(GstCvisFilter, gst_cvis_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_cvis_filter_parent_class)

enum {
    PROP_INPUT_KIND = GST_CVIS_PROP_AFTER_DEVICE,
};

static GST_CVIS_DEFINE_ENUM(
    input_kind_get_type, "GstCvisInputKind",
    {INPUT_KIND_AUTO, "As the meta or the caps say, and else a picture", "auto"},
    {GST_CVIS_KIND_PICTURE, "An ordinary picture", "picture"},
    {GST_CVIS_KIND_DEPTH, "Depth, in millimetres or in float metres; 0 is invalid", "depth"},
    {GST_CVIS_KIND_DISPARITY, "Disparity, in 1/64 pixels or in float pixels; 0 is invalid",
     "disparity"});

/* Settings */

void gst_cvis_filter_use_settings(gpointer filter, void *pending, void *active, size_t size)
{
    GstCvisFilter *self = filter;
    self->pending = pending;
    self->active = active;
    self->settings_size = size;
}

/* One negotiation asks several times, and the frame after it must fit every answer. */
const void *gst_cvis_filter_caps_settings(GstCvisFilter *filter)
{
    const bool negotiating = g_atomic_pointer_get(&filter->negotiator) == g_thread_self();
    return negotiating ? filter->active : filter->pending;
}

void gst_cvis_filter_mark_changed(gpointer filter, const GParamSpec *spec)
{
    GstCvisFilter *self = filter;
    self->settings_changed = true;
    if (spec->flags & GST_CVIS_PARAM_CHANGES_CAPS) {
        self->caps_changed = true;
        self->caps_changes++;
    }
}

void gst_cvis_filter_set_setting(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    if (gst_cvis_setting_store(GST_CVIS_FILTER(object)->pending, id, value))
        gst_cvis_filter_mark_changed(object, spec);
    GST_OBJECT_UNLOCK(object);
}

void gst_cvis_filter_get_setting(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    gst_cvis_setting_load(GST_CVIS_FILTER(object)->pending, id, value);
    GST_OBJECT_UNLOCK(object);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstCvisFilter *self = GST_CVIS_FILTER(object);
    if (id != PROP_INPUT_KIND) {
        gst_cvis_device_set_property(&self->device, id, value);
        return;
    }
    GST_OBJECT_LOCK(self);
    self->input_kind = g_value_get_enum(value);
    gst_cvis_filter_mark_changed(self, spec);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GstCvisFilter *self = GST_CVIS_FILTER(object);
    if (id != PROP_INPUT_KIND) {
        gst_cvis_device_get_property(&self->device, id, value);
        return;
    }
    GST_OBJECT_LOCK(self);
    g_value_set_enum(value, self->input_kind);
    GST_OBJECT_UNLOCK(self);
}

/* Returns whether any had changed. */
static bool commit_settings(GstCvisFilter *self)
{
    GST_OBJECT_LOCK(self);
    const bool changed = self->settings_changed;
    const bool caps_changed = self->caps_changed;
    if (changed) {
        if (self->active)
            memcpy(self->active, self->pending, self->settings_size);
        self->active_input_kind = self->input_kind;
        if (HOOKS(self)->commit)
            HOOKS(self)->commit(self);
        self->prepared = self->settings_changed = self->caps_changed = false;
    }
    GST_OBJECT_UNLOCK(self);
    if (caps_changed)
        gst_base_transform_reconfigure_src(&self->parent);
    return changed;
}

/* The element */

/* Runs before GstBaseTransform looks for the need to renegotiate. */
static void before_transform(GstBaseTransform *base, GstBuffer *input)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    if (base->segment.format == GST_FORMAT_TIME) {
        const GstClockTime time =
            gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(input));
        if (GST_CLOCK_TIME_IS_VALID(time))
            gst_object_sync_values(GST_OBJECT(self), time);
    }
    if (commit_settings(self) && self->in.format.planes > 0 &&
        gst_cvis_filter_source_caps_are_stale(self))
        gst_base_transform_reconfigure_src(base);
}

/* Also runs for the buffers that QoS drops. */
static GstFlowReturn submit_input_buffer(GstBaseTransform *base, gboolean discont, GstBuffer *input)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    self->buffers++;
    g_atomic_pointer_set(&self->negotiator, g_thread_self());
    const GstFlowReturn flow = PARENT_CLASS->submit_input_buffer(base, discont, input);
    g_atomic_pointer_set(&self->negotiator, NULL);
    return flow;
}

static gboolean take_caps(GstCvisFilter *self, GstEvent *event)
{
    commit_settings(self);
    g_atomic_pointer_set(&self->negotiator, g_thread_self());
    const gboolean taken = PARENT_CLASS->sink_event(&self->parent, event);
    g_atomic_pointer_set(&self->negotiator, NULL);
    return taken;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    const GstEventType type = GST_EVENT_TYPE(event);
    if (type == GST_EVENT_CAPS)
        return take_caps(self, event);
    if ((type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START) && HOOKS(self)->forget)
        HOOKS(self)->forget(self);
    /* A failure in the last frames has no later frame to report it. */
    if (type == GST_EVENT_EOS)
        gst_cvis_device_check(&self->device, gst_cvis_device_drain(&self->device));
    return PARENT_CLASS->sink_event(base, event);
}

static guint count_caps_changes(GstCvisFilter *self)
{
    GST_OBJECT_LOCK(self);
    const guint changes = self->caps_changes;
    GST_OBJECT_UNLOCK(self);
    return changes;
}

/* The answer takes several steps, and is worthless if a setting changed between them. */
static gboolean answer_caps_query(GstCvisFilter *self, GstPadDirection direction,
                                  GstQuery *question)
{
    for (;;) {
        const guint changes = count_caps_changes(self);
        const gboolean answered = PARENT_CLASS->query(&self->parent, direction, question);
        if (changes == count_caps_changes(self))
            return answered;
    }
}

static gboolean query(GstBaseTransform *base, GstPadDirection direction, GstQuery *question)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    if (GST_QUERY_TYPE(question) == GST_QUERY_CAPS)
        return answer_caps_query(self, direction, question);
    if (GST_QUERY_TYPE(question) != GST_QUERY_ALLOCATION)
        return gst_cvis_device_answer_query(&self->device, question) ||
               PARENT_CLASS->query(base, direction, question);
    /* GstBaseTransform may renegotiate before it answers. */
    g_atomic_pointer_set(&self->negotiator, g_thread_self());
    const gboolean answered = PARENT_CLASS->query(base, direction, question);
    g_atomic_pointer_set(&self->negotiator, NULL);
    return answered;
}

static void set_context(GstElement *element, GstContext *context)
{
    gst_cvis_device_set_context(&GST_CVIS_FILTER(element)->device, context);
    GST_ELEMENT_CLASS(PARENT_CLASS)->set_context(element, context);
}

static gboolean start(GstBaseTransform *base)
{
    GstCvisDevice *device = &GST_CVIS_FILTER(base)->device;
    if (!gst_cvis_device_check(device, gst_cvis_device_open(device)))
        return FALSE;
    /* Negotiation would fail before any caps came here, and name no cause. */
    if (gst_cvis_device_check(device, gst_cvis_caps_check_memory(device, base->srcpad)))
        return TRUE;
    gst_cvis_device_close(device);
    return FALSE;
}

static gboolean stop(GstBaseTransform *base)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    self->buffers = 0;
    gst_cvis_filter_release(self);
    gst_cvis_device_close(&self->device);
    return TRUE;
}

static void finalize(GObject *object)
{
    gst_cvis_device_close(&GST_CVIS_FILTER(object)->device);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

/* GstBaseTransform takes a class with no such function to be always in passthrough. */
static GstFlowReturn never_called(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    g_return_val_if_reached(GST_FLOW_ERROR);
}

void gst_cvis_filter_class_setup(gpointer klass, const char *sink_caps, const char *source_caps)
{
    G_OBJECT_CLASS(klass)->set_property = gst_cvis_filter_set_setting;
    G_OBJECT_CLASS(klass)->get_property = gst_cvis_filter_get_setting;
    gst_cvis_add_pad_template(klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_TYPE_PAD, sink_caps);
    gst_cvis_add_pad_template(klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_TYPE_PAD, source_caps);
}

static void gst_cvis_filter_class_init(GstCvisFilterClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_cvis_device_install_properties(object_class);
    g_object_class_install_property(
        object_class, PROP_INPUT_KIND,
        g_param_spec_enum("input-kind", "Input kind",
                          "What the values of GRAY16 or of a one-channel float32 tensor mean",
                          input_kind_get_type(), INPUT_KIND_AUTO, GST_CVIS_PARAM));
    GST_ELEMENT_CLASS(klass)->set_context = set_context;

    GstBaseTransformClass *base = &klass->parent;
    base->start = start;
    base->stop = stop;
    base->query = query;
    base->sink_event = sink_event;
    gst_cvis_filter_install_negotiation(base);
    base->before_transform = before_transform;
    base->submit_input_buffer = submit_input_buffer;
    base->generate_output = gst_cvis_filter_generate_output;
    base->transform = never_called;
}

static void gst_cvis_filter_init(GstCvisFilter *self)
{
    gst_cvis_device_init(&self->device, self);
    gst_base_transform_set_qos_enabled(&self->parent, TRUE);
    /* It would put downstream's memory first, where ours belongs. */
    gst_base_transform_set_prefer_passthrough(&self->parent, FALSE);
    /* Tensor caps often leave out fields that the template has. */
    GST_PAD_SET_ACCEPT_INTERSECT(self->parent.sinkpad);
}
