/* The base class's work on one frame. */
#include "common/filter-private.h"
#include "common/metas.h"

static void read_description(GstCvisFilter *self, GstBuffer *input)
{
    GstCvisFormat *in = &self->in.format;
    GstCvisDescription read = self->caps_description;
    gst_cvis_description_from_buffer(input, in->width, in->height, &read);
    read = gst_cvis_filter_with_input_kind(self, in, read);
    if (read.kind != in->description.kind || read.scale != in->description.scale ||
        read.offset != in->description.offset)
        self->prepared = false;
    in->description = read;
}

void gst_cvis_filter_release(GstCvisFilter *self)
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
        gst_cvis_filter_release(self);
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
    frame->description = gst_cvis_filter_describe_output(self, &self->in.format, &self->out.format);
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

static bool is_flushing(GstPad *pad)
{
    GST_OBJECT_LOCK(pad);
    const bool flushing = GST_PAD_IS_FLUSHING(pad);
    GST_OBJECT_UNLOCK(pad);
    return flushing;
}

GstFlowReturn gst_cvis_filter_generate_output(GstBaseTransform *base, GstBuffer **output)
{
    GstCvisFilter *self = GST_CVIS_FILTER(base);
    GstCvisFrame frame = {.input = g_steal_pointer(&base->queued_buf), .number = self->buffers - 1};
    if (!frame.input)
        return GST_FLOW_OK;
    /* A pad that stops forgets the need to renegotiate, so the caps may not suit the settings. */
    if (is_flushing(base->srcpad)) {
        gst_buffer_unref(frame.input);
        return GST_FLOW_FLUSHING;
    }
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
