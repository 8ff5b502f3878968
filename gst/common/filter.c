#include "common/filter.h"

#include "common/metas.h"
#include "common/pool.h"

G_DEFINE_ABSTRACT_TYPE(GstCvisFilter, gst_cvis_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_cvis_filter_parent_class)
#define HOOKS(filter) GST_CVIS_FILTER_CLASS(G_OBJECT_GET_CLASS(filter))

enum {
    PROP_INPUT_KIND = GST_CVIS_PROP_AFTER_DEVICE,
    INPUT_KIND_AUTO = -1,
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

/* Descriptions */

static GstCvisDescription with_input_kind(const GstCvisFilter *self, const GstCvisFormat *in,
                                          GstCvisDescription description)
{
    const int kind = self->active_input_kind;
    if (kind != INPUT_KIND_AUTO && kind != (int)description.kind) {
        description = (GstCvisDescription){.kind = kind, .camera = description.camera};
        if (kind != GST_CVIS_KIND_PICTURE)
            description.scale = in->is_tensor ? 1 : 1.0 / (kind == GST_CVIS_KIND_DEPTH ? 1000 : 64);
    }
    gst_cvis_format_limit_description(in, &description);
    return description;
}

static bool same_size(const GstCvisFormat *in, const GstCvisFormat *out)
{
    return in->width == out->width && in->height == out->height;
}

static GstCvisDescription describe_output(GstCvisFilter *self, const GstCvisFormat *in,
                                          const GstCvisFormat *out)
{
    GstCvisDescription description = in->description;
    if (HOOKS(self)->describe)
        HOOKS(self)->describe(self, in, out, &description);
    else if (!same_size(in, out))
        description.camera = (GstCvisIntrinsics){0};
    gst_cvis_format_limit_description(out, &description);
    return description;
}

static bool source_caps_are_stale(GstCvisFilter *self)
{
    GstCvisFormat in = self->in.format;
    in.description = with_input_kind(self, &in, self->caps_description);
    const GstCvisDescription now = describe_output(self, &in, &self->out.format);
    const GstCvisDescription *stated = &self->out.format.description;
    return (now.kind != GST_CVIS_KIND_PICTURE || stated->kind != GST_CVIS_KIND_PICTURE) &&
           !gst_cvis_description_equal(&now, stated);
}

static void read_description(GstCvisFilter *self, GstBuffer *input)
{
    GstCvisFormat *in = &self->in.format;
    GstCvisDescription read = self->caps_description;
    gst_cvis_description_from_buffer(input, in->width, in->height, &read);
    read = with_input_kind(self, in, read);
    if (read.kind != in->description.kind || read.scale != in->description.scale ||
        read.offset != in->description.offset)
        self->prepared = false;
    in->description = read;
}

/* Negotiation */

static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                               GstCaps *filter)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    g_autoptr(GstCaps) plain = gst_cvis_caps_plain(caps);
    g_autoptr(GstCaps) other = HOOKS(self)->transform_caps
                                   ? HOOKS(self)->transform_caps(self, direction, plain)
                                   : gst_caps_ref(plain);
    g_autoptr(GstCaps) all = gst_cvis_caps_with_memories(
        other, &self->device, direction == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK);
    return filter ? gst_caps_intersect_full(filter, all, GST_CAPS_INTERSECT_FIRST)
                  : gst_caps_ref(all);
}

/* Takes `outputs`. */
static GstCaps *fixate_like_input(GstCaps *outputs, const GstCaps *input, const GstCvisFormat *in)
{
    outputs = gst_caps_make_writable(gst_caps_truncate(outputs));
    GstStructure *fields = gst_caps_get_structure(outputs, 0);
    if (!gst_structure_has_name(fields, GST_CVIS_TENSORS)) {
        gst_structure_fixate_field_nearest_int(fields, "width", in->width);
        gst_structure_fixate_field_nearest_int(fields, "height", in->height);
    }
    const GstStructure *given = gst_caps_get_structure(input, 0);
    const char *const kept[] = {"format", "framerate", "pixel-aspect-ratio", "types", "dimensions"};
    for (size_t index = 0; index < G_N_ELEMENTS(kept); index++) {
        const GValue *value = gst_structure_get_value(given, kept[index]);
        const GValue *allowed = gst_structure_get_value(fields, kept[index]);
        if (value && (allowed ? gst_value_intersect(NULL, value, allowed)
                              : g_str_equal(kept[index], "framerate")))
            gst_structure_set_value(fields, kept[index], value);
    }
    return gst_caps_fixate(outputs);
}

/* Leaves `output` NULL if the subclass takes none of `allowed`. */
static CvisStatus choose_output(GstCvisFilter *self, const GstCaps *input, const GstCaps *allowed,
                                GstCaps **output)
{
    GstCvisFormat in;
    GstCvisFormat out;
    CVIS_TRY(gst_cvis_format_from_caps(input, "the input", &in));
    in.description = with_input_kind(self, &in, in.description);
    g_autoptr(GstCaps) plain = gst_cvis_caps_plain(allowed);
    if (HOOKS(self)->fixate)
        plain = HOOKS(self)->fixate(self, &in, plain);
    if (gst_caps_is_empty(plain))
        return CVIS_OK;
    plain = fixate_like_input(plain, input, &in);
    CVIS_TRY(gst_cvis_format_from_caps(plain, "the output", &out));

    *output = gst_cvis_caps_choose_memory(plain, &self->device, self->parent.srcpad);
    const GstCvisDescription description = describe_output(self, &in, &out);
    gst_cvis_description_to_caps(&description, out.width, out.height, *output);
    return CVIS_OK;
}

static GstCaps *fixate_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *input,
                            GstCaps *allowed)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    GstCaps *output = NULL;
    gst_cvis_device_check(&self->device, choose_output(self, input, allowed, &output));
    gst_caps_unref(allowed);
    return output ? output : gst_caps_new_empty();
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    self->prepared = false;
    const bool taken = gst_cvis_device_check(
                           &self->device, gst_cvis_port_set_caps(&self->in, input, "the input")) &&
                       gst_cvis_device_check(
                           &self->device, gst_cvis_port_set_caps(&self->out, output, "the output"));
    self->caps_description = self->in.format.description;
    return taken;
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
    return gst_cvis_propose_allocation(&GST_CVIS_FILTER(base)->device, query);
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    GST_CVIS_FILTER(base)->downstream_reads_strides =
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    gst_cvis_decline_pools(query);
    return TRUE;
}

/* Frames */

static void release(GstCvisFilter *self)
{
    gst_cvis_device_drain(&self->device);
    gst_cvis_device_push(&self->device);
    if (HOOKS(self)->release)
        HOOKS(self)->release(self);
    gst_cvis_device_pop(&self->device);
    gst_cvis_port_clear(&self->in);
    gst_cvis_port_clear(&self->out);
    self->prepared = false;
}

static CvisStatus prepare(GstCvisFilter *self, GstBuffer *input)
{
    GstCudaContext *context = gst_cvis_device_better_context(&self->device, input);
    if (context) {
        release(self);
        CVIS_TRY(gst_cvis_device_move(&self->device, context));
    }
    read_description(self, input);
    if (self->prepared || !HOOKS(self)->prepare)
        return CVIS_OK;
    gst_cvis_device_push(&self->device);
    const CvisStatus status = HOOKS(self)->prepare(self, &self->in.format, &self->out.format);
    gst_cvis_device_pop(&self->device);
    self->prepared = status == CVIS_OK;
    return status;
}

/* Whether downstream can take the input's own memory. */
static bool can_forward(const GstCvisFilter *self, GstBuffer *input)
{
    const bool cuda = gst_cvis_cuda_memory_of(input) != NULL;
    return cuda == self->out.format.cuda && (cuda || self->downstream_reads_strides ||
                                             gst_cvis_has_default_layout(&self->in.format, input));
}

static CvisStatus map_frame(GstCvisFilter *self, GstCvisFrame *frame)
{
    const GstCvisFormat *in = &self->in.format;
    const GstCvisFormat *out = &self->out.format;
    if (frame->output && self->mode == GST_CVIS_MODE_IN_PLACE) {
        CVIS_TRY(gst_cvis_job_edit(frame->job, &self->in, frame->input, &frame->in));
        frame->out = frame->in;
        frame->out.colorimetry = out->colorimetry;
        return CVIS_OK;
    }
    CVIS_TRY(gst_cvis_job_read(frame->job, &self->in, frame->input, &frame->in));
    if (frame->output)
        return CVIS_OK;
    CVIS_TRY(gst_cvis_job_write(frame->job, &self->out, &frame->output, &frame->out));
    const GstCvisUnchanged unchanged = {.positions = !self->moves_pixels && same_size(in, out),
                                        .colours = in->format == out->format};
    gst_cvis_carry_metas(frame->input, frame->output, unchanged);
    if (self->mode == GST_CVIS_MODE_INSPECT || self->mode == GST_CVIS_MODE_PASSTHROUGH)
        return gst_cvis_job_copy(frame->job, in, &frame->in, &frame->out);
    return CVIS_OK;
}

static void write_description(const GstCvisFilter *self, GstCvisFrame *frame)
{
    gst_cvis_description_to_buffer(&frame->description, self->out.format.width,
                                   self->out.format.height, frame->output);
}

static CvisStatus run_job(GstCvisFilter *self, GstCvisFrame *frame)
{
    GstCvisJob job;
    CvisStatus status = gst_cvis_job_begin(&job, &self->device);
    frame->job = &job;
    frame->stream = job.stream;
    if (status == CVIS_OK)
        status = map_frame(self, frame);
    if (status == CVIS_OK && self->mode != GST_CVIS_MODE_PASSTHROUGH)
        status = HOOKS(self)->process(self, frame);
    if (status == CVIS_OK)
        write_description(self, frame);
    frame->job = NULL;
    return gst_cvis_job_end(&job, status);
}

static bool meta_says(const GstCvisFilter *self, const GstCvisFrame *frame)
{
    GstCvisDescription stated = {0};
    gst_cvis_description_from_buffer(frame->input, self->in.format.width, self->in.format.height,
                                     &stated);
    return gst_cvis_description_equal(&stated, &frame->description);
}

/* If the input itself goes on, both of the frame's buffers are it, with one reference. */
static CvisStatus filter_frame(GstCvisFilter *self, GstCvisFrame *frame)
{
    CVIS_TRY(prepare(self, frame->input));
    frame->description = describe_output(self, &self->in.format, &self->out.format);
    if (self->mode == GST_CVIS_MODE_TRANSFORM)
        return run_job(self, frame);
    if (!gst_cvis_format_same_pixels(&self->in.format, &self->out.format))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the output must have the input's size and format");
    if (!can_forward(self, frame->input) || (self->mode == GST_CVIS_MODE_IN_PLACE &&
                                             !gst_cvis_job_can_edit(&self->device, frame->input)))
        return run_job(self, frame);

    if (self->mode == GST_CVIS_MODE_PASSTHROUGH && meta_says(self, frame)) {
        frame->output = frame->input;
        return CVIS_OK;
    }
    frame->output = frame->input = gst_cvis_buffer_for_metas(frame->input);
    if (self->mode != GST_CVIS_MODE_PASSTHROUGH)
        return run_job(self, frame);
    write_description(self, frame);
    return CVIS_OK;
}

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
    if (commit_settings(self) && self->in.format.planes > 0 && source_caps_are_stale(self))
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

static GstFlowReturn generate_output(GstBaseTransform *base, GstBuffer **output)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    GstCvisFrame frame = {.input = g_steal_pointer(&base->queued_buf), .number = self->buffers - 1};
    if (!frame.input)
        return GST_FLOW_OK;
    CvisStatus status = filter_frame(self, &frame);
    if (frame.input != frame.output)
        gst_buffer_unref(frame.input);
    if (status == CVIS_OK && self->mode != GST_CVIS_MODE_PASSTHROUGH && HOOKS(self)->finish)
        status = HOOKS(self)->finish(self, &frame.output);
    const bool done = gst_cvis_device_check(&self->device, status);
    if (!done)
        gst_clear_buffer(&frame.output);
    *output = frame.output;
    return done ? GST_FLOW_OK : GST_FLOW_ERROR;
}

/* The element */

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
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
        return take_caps(GST_CVIS_FILTER(base), event);
    GstCvisDevice *device = &GST_CVIS_FILTER(base)->device;
    /* A failure in the last frames has no later frame to report it. */
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
        gst_cvis_device_check(device, gst_cvis_device_drain(device));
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
    release(self);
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
                          "What the values of GRAY16 or of a one-channel tensor mean",
                          input_kind_get_type(), INPUT_KIND_AUTO, GST_CVIS_PARAM));
    GST_ELEMENT_CLASS(klass)->set_context = set_context;

    GstBaseTransformClass *base = &klass->parent;
    base->start = start;
    base->stop = stop;
    base->query = query;
    base->sink_event = sink_event;
    base->transform_caps = transform_caps;
    base->fixate_caps = fixate_caps;
    base->set_caps = set_caps;
    base->propose_allocation = propose_allocation;
    base->decide_allocation = decide_allocation;
    base->before_transform = before_transform;
    base->submit_input_buffer = submit_input_buffer;
    base->generate_output = generate_output;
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
