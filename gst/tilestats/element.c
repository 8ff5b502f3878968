/* cudatilestats: a frame's statistics by tile, as a meta, messages, a map or an overlay.
 *
 *     gst-launch-1.0 -m videotestsrc ! cudatilestats stats=mean+sharpness post-messages=true !
 * fakesink
 *
 * A message is named "cudatilestats". It has `columns`, `rows`, `timestamp`, `running-time`,
 * `stream-time`, `regions` if there is a threshold, and for each statistic NAME (the frame's
 * figure), NAME-channels (with per-channel) and NAME-tiles (for up to 256 tiles). */
#include "common/filter.h"
#include "common/metas.h"
#include "tilestats/properties.h"

#define INPUT_CAPS GST_CVIS_VIDEO_CAPS "; " GST_CVIS_TENSOR_CAPS("{ float32, uint8 }")
#define MAP_CAPS GST_CVIS_TENSOR_CAPS("float32")

#define FEW_RESULT_BYTES (256 << 10)

G_DECLARE_FINAL_TYPE(GstCvisTileStats, gst_cvis_tile_stats, GST, CVIS_TILE_STATS, GstCvisFilter)
struct _GstCvisTileStats {
    GstCvisFilter parent;
    GstCvisTileSettings pending, active;

    CvisTileStats *stats;
    struct Made {
        CvisTileParams params;
        CvisFormat format;
        int width, height;
    } made; /* what `stats` is for */
    GstCvisPort results;

    bool posted, had_regions, had_threshold;
    guint64 posted_period;
};
G_DEFINE_TYPE(GstCvisTileStats, gst_cvis_tile_stats, GST_TYPE_CVIS_FILTER)
GST_ELEMENT_REGISTER_DEFINE(cudatilestats, "cudatilestats", GST_RANK_NONE,
                            gst_cvis_tile_stats_get_type())

static bool is_byte_tensor(const GstCvisFormat *in)
{
    return in->is_tensor && in->tensor.type == CVIS_SAMPLE_UINT8;
}

/* A tensor counts as the interleaved image that has its colours. */
static CvisStatus measured_format(const GstCvisFormat *in, CvisFormat *format)
{
    *format = in->format == GST_CVIS_FORMAT_OTHER ? CVIS_FORMAT_RGB_F32 : in->format;
    const int channels = in->tensor.channels;
    if (in->is_tensor && channels != 1 && channels != 3 && channels != 4)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the tensor has %d channels, not 1, 3 or 4",
                         channels);
    if (!is_byte_tensor(in))
        return CVIS_OK;
    if (in->tensor.planar && channels > 1)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "a uint8 tensor must be interleaved, as in %d:%d:%d, but is planar",
                         channels, in->width, in->height);
    const CvisFormat formats[] = {
        [1] = CVIS_FORMAT_GRAY8, [3] = CVIS_FORMAT_RGB, [4] = CVIS_FORMAT_RGBA};
    *format = formats[channels];
    return CVIS_OK;
}

/* Negotiation */

static void copy_field(const GstStructure *from, GstCaps *to, const char *name)
{
    if (gst_structure_has_field(from, name))
        gst_caps_set_value(to, name, gst_structure_get_value(from, name));
}

static GstCaps *transform_caps(GstCvisFilter *filter, GstPadDirection direction, GstCaps *caps)
{
    GST_OBJECT_LOCK(filter);
    const GstCvisTileSettings *settings = gst_cvis_filter_caps_settings(filter);
    const GstCvisTileOutput output = settings->output;
    GST_OBJECT_UNLOCK(filter);
    if (output == GST_CVIS_TILE_PASSTHROUGH)
        return gst_caps_ref(caps);

    const char *source = output == GST_CVIS_TILE_MAP ? MAP_CAPS : GST_VIDEO_CAPS_MAKE("RGBA");
    GstCaps *all = gst_caps_new_empty();
    for (guint index = 0; index < gst_caps_get_size(caps); index++) {
        const GstStructure *fields = gst_caps_get_structure(caps, index);
        GstCaps *other = gst_caps_from_string(direction == GST_PAD_SINK ? source : INPUT_CAPS);
        copy_field(fields, other, "framerate");
        if (output == GST_CVIS_TILE_OVERLAY) {
            g_autoptr(GstCaps) tensors = gst_caps_copy_nth(other, gst_caps_get_size(other) - 1);
            other = gst_caps_truncate(other);
            const char *const kept[] = {"width",          "height",      "pixel-aspect-ratio",
                                        "interlace-mode", "field-order", "multiview-mode",
                                        "multiview-flags"};
            for (size_t field = 0; field < G_N_ELEMENTS(kept); field++)
                copy_field(fields, other, kept[field]);
            if (direction == GST_PAD_SRC)
                gst_caps_append(other, g_steal_pointer(&tensors));
        }
        all = gst_caps_merge(all, other);
    }
    return all;
}

/* A threshold can add a statistic, and so a plane to the map. Its mere value must not renegotiate,
 * as a controller changes that on every frame. */
static void commit(GstCvisFilter *filter)
{
    GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    const bool has_threshold = gst_cvis_tile_has_threshold(&self->active);
    if (self->active.output == GST_CVIS_TILE_MAP && has_threshold != self->had_threshold)
        gst_base_transform_reconfigure_src(&filter->parent);
    self->had_threshold = has_threshold;
}

static CvisStatus narrow_to_map(const GstCvisTileStats *self, const GstCvisFormat *in,
                                GstCaps *outputs, GstCaps *narrowed)
{
    CvisTileParams params;
    CvisTileLayout layout;
    CvisFormat format = 0;
    gst_cvis_tile_params(&self->active, &in->description, &params);
    CVIS_TRY(measured_format(in, &format));
    CVIS_TRY(cvis_tile_layout(&params, format, in->width, in->height, &layout));
    const GstCvisTensor tensor = {CVIS_SAMPLE_FLOAT32, layout.x.count, layout.y.count,
                                  cvis_tile_planes(&layout), true};
    GstStructure *fields = gst_cvis_tensor_to_structure(&tensor);
    gst_cvis_tensor_allow_trailing_ones(fields);
    /* Tensor caps with no dimensions count as fixed, so downstream has not been asked yet. */
    g_autoptr(GstCaps) peer = gst_pad_peer_query_caps(GST_BASE_TRANSFORM_SRC_PAD(self), NULL);
    g_autoptr(GstCaps) plain =
        gst_caps_is_any(peer) ? gst_caps_ref(outputs) : gst_cvis_caps_plain(peer);
    g_autoptr(GstCaps) allowed = gst_caps_intersect(outputs, plain);
    g_autoptr(GstCaps) map = gst_caps_new_full(fields, NULL);
    gst_caps_append(narrowed, gst_caps_intersect_full(map, allowed, GST_CAPS_INTERSECT_FIRST));
    if (gst_caps_is_empty(narrowed))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the map has the dimensions %d:%d:%d, which downstream does not take",
                         tensor.width, tensor.height, tensor.channels);
    return CVIS_OK;
}

static GstCaps *fixate(GstCvisFilter *filter, const GstCvisFormat *in, GstCaps *outputs)
{
    const GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    /* The input's caps do not pass its shape on if it is a tensor, or leaves square pixels unsaid.
     */
    if (self->active.output == GST_CVIS_TILE_OVERLAY)
        gst_cvis_caps_prefer(&outputs, "width", G_TYPE_INT, in->width, "height", G_TYPE_INT,
                             in->height, "pixel-aspect-ratio", GST_TYPE_FRACTION, in->par_n,
                             in->par_d, NULL);
    if (self->active.output != GST_CVIS_TILE_MAP)
        return outputs;
    GstCaps *narrowed = gst_caps_new_empty();
    gst_cvis_device_check(&filter->device, narrow_to_map(self, in, outputs, narrowed));
    gst_caps_unref(outputs);
    return narrowed;
}

static void describe(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out,
                     GstCvisDescription *description)
{
    if (GST_CVIS_TILE_STATS(filter)->active.output == GST_CVIS_TILE_MAP)
        *description = (GstCvisDescription){0};
}

/* Frames */

static void release(GstCvisFilter *filter)
{
    GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    g_clear_pointer(&self->stats, cvis_tilestats_free);
    gst_cvis_port_clear(&self->results);
    self->posted = false;
}

static CvisStatus prepare(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out)
{
    const GstCvisTileOutput output = GST_CVIS_TILE_STATS(filter)->active.output;
    filter->mode =
        output == GST_CVIS_TILE_PASSTHROUGH ? GST_CVIS_MODE_INSPECT : GST_CVIS_MODE_TRANSFORM;
    filter->moves_pixels = output == GST_CVIS_TILE_MAP;
    return CVIS_OK;
}

/* For each frame, as its meta may bring another camera. Other settings keep the last frame. */
static CvisStatus update_stats(GstCvisTileStats *self)
{
    const GstCvisFormat *in = &self->parent.in.format;
    struct Made wanted;
    memset(&wanted, 0, sizeof wanted);
    gst_cvis_tile_params(&self->active, &in->description, &wanted.params);
    CVIS_TRY(measured_format(in, &wanted.format));
    wanted.width = in->width;
    wanted.height = in->height;
    if (self->stats && memcmp((const void *)&wanted, (const void *)&self->made, sizeof wanted) == 0)
        return CVIS_OK;

    release(&self->parent);
    memcpy(&self->made, &wanted, sizeof wanted);
    CVIS_TRY(cvis_tilestats_new(&wanted.params, wanted.format, in->width, in->height,
                                gst_cvis_device_memory(&self->parent.device), &self->stats));
    const size_t bytes = cvis_tile_result_bytes(cvis_tilestats_layout(self->stats));
    self->results.format = gst_cvis_format_from_tensor(
        &(GstCvisTensor){CVIS_SAMPLE_FLOAT32, (int)(bytes / sizeof(float)), 1, 1, true});
    return CVIS_OK;
}

static const char *nearest_unit(const CvisTileParams *params)
{
    if (!(params->stats & CVIS_TILE_NEAREST))
        return NULL;
    return params->input == CVIS_TILE_DEPTH || params->units.focal_baseline != 0 ? "metre"
                                                                                 : "pixel";
}

static CvisStatus write_output(GstCvisTileStats *self, GstCvisFrame *frame, float *figures)
{
    if (self->active.output == GST_CVIS_TILE_OVERLAY) {
        const CvisTileOverlay overlay = gst_cvis_tile_overlay(&self->active);
        return cvis_tilestats_overlay(self->stats, &overlay, figures, &frame->out, frame->stream);
    }
    if (self->active.output == GST_CVIS_TILE_PASSTHROUGH)
        return CVIS_OK;
    const GstCvisFormat *map = &self->parent.out.format;
    if (map->layout.size > self->results.format.layout.size)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "downstream has not taken the map's new dimensions");
    const CvisImage source = {.planes = {{figures, map->row_bytes[0]}}};
    return gst_cvis_job_copy(frame->job, map, &source, &frame->out);
}

static CvisStatus new_results(GstCvisTileStats *self, GstCvisJob *job, GstBuffer **data,
                              CvisImage *results)
{
    /* A histogram's writes are too scattered for the bus. */
    const bool directly = self->active.output == GST_CVIS_TILE_PASSTHROUGH &&
                          !(self->made.params.stats & CVIS_TILE_HISTOGRAM) &&
                          self->results.format.layout.size <= FEW_RESULT_BYTES;
    return (directly ? gst_cvis_job_write_directly : gst_cvis_job_write)(job, &self->results, data,
                                                                         results);
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    CVIS_TRY(update_stats(self));
    CvisImage images[4] = {frame->in};
    int count = 1;
    if (is_byte_tensor(&filter->in.format))
        images[0].format = self->made.format;
    else
        CVIS_TRY(gst_cvis_format_split(&filter->in.format, &frame->in, images, &count));

    GstBuffer *data = NULL;
    CvisImage results;
    const CvisStatus status = new_results(self, frame->job, &data, &results);
    if (data) {
        /* From here on the meta keeps it, beyond the job's end. */
        gst_cvis_tile_meta_add(frame->output, cvis_tilestats_layout(self->stats),
                               nearest_unit(&self->made.params), data);
        gst_buffer_unref(data);
    }
    CVIS_TRY(status);
    float *figures = results.planes[0].data;
    CVIS_TRY(count == 1
                 ? cvis_tilestats_measure(self->stats, images, figures, frame->stream)
                 : cvis_tilestats_measure_planar(self->stats, images, figures, frame->stream));
    return write_output(self, frame, figures);
}

/* Which interval a frame is in. One with no time goes by the clock on the wall. */
static guint64 period_of(const GstCvisTileStats *self, GstBuffer *buffer)
{
    if (self->active.interval == 0)
        return self->posted_period + 1;
    const guint64 time =
        GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : gst_util_get_timestamp();
    return time / self->active.interval;
}

static void post_message(GstCvisTileStats *self, GstBuffer *buffer,
                         const GstCvisTileResults *results, int regions)
{
    GstStructure *fields = gst_cvis_tile_message_fields(results);
    const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;
    const GstClockTime time = GST_BUFFER_PTS(buffer);
    const bool timed = segment->format == GST_FORMAT_TIME;
    gst_structure_set(fields, "timestamp", G_TYPE_UINT64, time, "running-time", G_TYPE_UINT64,
                      timed ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, time) : time,
                      "stream-time", G_TYPE_UINT64,
                      timed ? gst_segment_to_stream_time(segment, GST_FORMAT_TIME, time) : time,
                      NULL);
    if (gst_cvis_tile_has_threshold(&self->active))
        gst_structure_set(fields, "regions", G_TYPE_INT, regions, NULL);
    if (nearest_unit(&self->made.params))
        gst_structure_set(fields, "nearest-unit", G_TYPE_STRING, nearest_unit(&self->made.params),
                          NULL);
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_element(GST_OBJECT(self), fields));
}

/* The only place that waits for the GPU, and only if the CPU needs this frame's figures. */
static CvisStatus finish(GstCvisFilter *filter, GstBuffer **output)
{
    GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    const guint64 period = period_of(self, *output);
    const bool due = self->active.post_messages && (!self->posted || period != self->posted_period);
    if (!due && !gst_cvis_tile_has_threshold(&self->active))
        return CVIS_OK;
    g_auto(GstCvisTileResults) results = {0};
    if (!gst_cvis_tile_results_map(*output, &results))
        return cvis_fail(CVIS_ERROR_CUDA, "CUDA failed to deliver the figures");

    int regions = 0;
    if (gst_cvis_tile_has_threshold(&self->active)) {
        const GstCvisTileTrigger trigger = gst_cvis_tile_trigger(&self->active);
        *output = gst_cvis_buffer_for_metas(*output);
        regions = gst_cvis_tile_regions_add(*output, &results, &trigger);
    }
    /* An alarm must not fall between two messages. */
    if (due || (self->active.post_messages && self->had_regions != (regions > 0))) {
        post_message(self, *output, &results, regions);
        self->posted = true;
        self->posted_period = period;
    }
    self->had_regions = regions > 0;
    return CVIS_OK;
}

/* The jump of a seek, or to another stream, is no change in the scene. */
static void forget(GstCvisFilter *filter)
{
    GstCvisTileStats *self = GST_CVIS_TILE_STATS(filter);
    if (self->stats)
        cvis_tilestats_forget(self->stats);
    self->posted = false;
}

static void gst_cvis_tile_stats_class_init(GstCvisTileStatsClass *klass)
{
    gst_cvis_filter_class_setup(klass, INPUT_CAPS, INPUT_CAPS);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "CUDA tile statistics", "Filter/Analyzer/Video/Hardware",
        "Measures deviation, sharpness, change, distance and more for each tile of a frame",
        "cudavision");
    gst_cvis_tile_install_properties(G_OBJECT_CLASS(klass));
    gst_cvis_tile_stats_meta_register();

    GstCvisFilterClass *filter = GST_CVIS_FILTER_CLASS(klass);
    filter->transform_caps = transform_caps;
    filter->fixate = fixate;
    filter->describe = describe;
    filter->commit = commit;
    filter->forget = forget;
    filter->prepare = prepare;
    filter->process = process;
    filter->finish = finish;
    filter->release = release;
}

static void gst_cvis_tile_stats_init(GstCvisTileStats *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof self->active);
}
