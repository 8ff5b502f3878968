/* cudanormalize: maps ranges of values, and turns video into tensors and back.
 *
 *     gst-launch-1.0 videotestsrc ! cudanormalize fit=letterbox mean=imagenet std=imagenet ! \
 *         other/tensors,types=float32,dimensions=640:640:3:1 ! fakesink
 */
#include <math.h>

#include "common/border.h"
#include "common/filter.h"
#include "normalize/meta.h"
#include "normalize/negotiation.h"
#include "normalize/properties.h"

G_DECLARE_FINAL_TYPE(GstCvisNormalize, gst_cvis_normalize, GST, CVIS_NORMALIZE, GstCvisFilter)
struct _GstCvisNormalize {
    GstCvisFilter parent;
    NormalizeSettings pending, active;
    char *pending_texts[2], *active_texts[2]; /* `mean` and `std` */

    /* From prepare(). */
    CvisNormalizeParams params;
    CvisPlacement place;
    GstCvisFormat in, out;

    CvisNormalizer *normalizer; /* for settings that measure */
    GstCvisPort levels;
};
G_DEFINE_TYPE(GstCvisNormalize, gst_cvis_normalize, GST_TYPE_CVIS_FILTER)
GST_ELEMENT_REGISTER_DEFINE(cudanormalize, "cudanormalize", GST_RANK_NONE,
                            gst_cvis_normalize_get_type())

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    if (id >= GST_CVIS_FIRST_SETTING) {
        gst_cvis_filter_set_setting(object, id, value, spec);
        return;
    }
    char **text = &GST_CVIS_NORMALIZE(object)->pending_texts[id - NORMALIZE_PROP_MEAN];
    GST_OBJECT_LOCK(object);
    g_free(*text);
    *text = g_value_dup_string(value);
    gst_cvis_filter_mark_changed(object, spec);
    GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    if (id >= GST_CVIS_FIRST_SETTING) {
        gst_cvis_filter_get_setting(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(object);
    g_value_set_string(value, GST_CVIS_NORMALIZE(object)->pending_texts[id - NORMALIZE_PROP_MEAN]);
    GST_OBJECT_UNLOCK(object);
}

static void commit(GstCvisFilter *filter)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(filter);
    for (int index = 0; index < 2; index++) {
        g_free(self->active_texts[index]);
        self->active_texts[index] = g_strdup(self->pending_texts[index]);
    }
}

static GstCaps *transform_caps(GstCvisFilter *filter, GstPadDirection direction, GstCaps *caps)
{
    return normalize_transform_caps(caps);
}

static GstCaps *fixate(GstCvisFilter *filter, const GstCvisFormat *in, GstCaps *outputs)
{
    return normalize_fixate(in, GST_CVIS_NORMALIZE(filter)->active.params.colormap, outputs);
}

static double pixel_aspect_of(const GstCvisFormat *format)
{
    return (double)format->par_n / format->par_d;
}

static bool is_measurement(const GstCvisFormat *format)
{
    return format->description.kind == GST_CVIS_KIND_DEPTH ||
           format->description.kind == GST_CVIS_KIND_DISPARITY;
}

static CvisStatus params_for(const GstCvisNormalize *self, const GstCvisFormat *in,
                             const GstCvisFormat *out, CvisNormalizeParams *params)
{
    *params = self->active.params;
    params->pixel_aspect = pixel_aspect_of(in) / pixel_aspect_of(out);
    params->zero_is_invalid = is_measurement(in);
    params->pad = gst_cvis_color_from_argb(self->active.pad_color);
    CVIS_TRY(normalize_parse_values("mean", self->active_texts[0], &params->mean));
    CVIS_TRY(normalize_parse_values("std", self->active_texts[1], &params->deviation));
    params->restores = in->is_tensor && !out->is_tensor &&
                       params->mean.source != CVIS_VALUES_FRAME &&
                       params->deviation.source != CVIS_VALUES_FRAME;
    return CVIS_OK;
}

/* Whether the two ranges alone say what becomes of a value. */
static bool only_maps_range(const CvisNormalizeParams *params)
{
    return !params->auto_range && !params->clamp && !params->colormap && !params->mean.source &&
           !params->mean.count && !params->deviation.source && !params->deviation.count;
}

static bool keeps_values(const CvisNormalizeParams *params)
{
    return only_maps_range(params) && params->input_min == params->output_min &&
           params->input_max == params->output_max && params->input_min != params->input_max;
}

static double end_or(double end, double own)
{
    return isinf(end) ? own : end;
}

/* The factor on every stored value if they stay measurements, which nothing clips; else 0. */
static double measurement_gain(const CvisNormalizeParams *params, const GstCvisFormat *in,
                               const GstCvisFormat *out, bool has_bars)
{
    if (has_bars &&
        (params->pad.red || params->pad.green || params->pad.blue || !is_measurement(in)))
        return 0;
    if (in->format == out->format && keeps_values(params))
        return 1;
    if (out->format != CVIS_FORMAT_GRAY_F32 || !only_maps_range(params) ||
        end_or(params->input_min, 0) != 0 || end_or(params->output_min, 0) != 0)
        return 0;
    return end_or(params->output_max, 1) /
           end_or(params->input_max, in->is_tensor ? 1 : UINT16_MAX);
}

static void describe(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out,
                     GstCvisDescription *description)
{
    if (description->kind == GST_CVIS_KIND_PICTURE && description->camera.fx == 0)
        return;
    CvisNormalizeParams params;
    const GstCvisFormat settled = normalize_settle_layout(in, out);
    const bool understood = params_for(GST_CVIS_NORMALIZE(filter), in, out, &params) == CVIS_OK;
    const CvisPlacement place =
        cvis_normalize_placement(&params, in->width, in->height, settled.width, settled.height);
    normalize_move_description(&place, description);
    const double gain =
        understood ? measurement_gain(&params, in, &settled, params.fit == CVIS_FIT_LETTERBOX) : 0;
    const bool swaps =
        description->kind == GST_CVIS_KIND_POINTS && GST_CVIS_NORMALIZE(filter)->active.bgr;
    if (isfinite(gain) && gain > 0 && !swaps)
        description->scale /= gain;
    else
        *description = (GstCvisDescription){.camera = description->camera};
}

static GstCvisMode mode_of(const GstCvisNormalize *self)
{
    if (self->parent.moves_pixels ||
        !gst_cvis_format_same_pixels(&self->in, &self->parent.out.format))
        return GST_CVIS_MODE_TRANSFORM;
    const CvisColorimetry from = self->in.colorimetry;
    const CvisColorimetry to = self->out.colorimetry;
    const bool changes = !keeps_values(&self->params) || from.matrix != to.matrix ||
                         from.full_range != to.full_range ||
                         (self->in.is_tensor && self->active.bgr);
    return changes ? GST_CVIS_MODE_IN_PLACE : GST_CVIS_MODE_INSPECT;
}

static void forget(GstCvisFilter *filter)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(filter);
    if (self->normalizer)
        cvis_normalizer_reset(self->normalizer);
}

static CvisStatus prepare(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(filter);
    if (!self->params.auto_range || !gst_cvis_format_same_pixels(in, &self->in) ||
        in->description.kind != self->in.description.kind)
        forget(filter);
    self->in = *in;
    self->out = normalize_settle_layout(in, out);
    CVIS_TRY(params_for(self, in, out, &self->params));
    self->place = cvis_normalize_placement(&self->params, in->width, in->height, self->out.width,
                                           self->out.height);
    filter->moves_pixels = self->place.scale_x != 1 || self->place.scale_y != 1 ||
                           in->width != out->width || in->height != out->height;
    filter->mode = mode_of(self);
    if (self->normalizer || !cvis_normalize_measures(&self->params))
        return CVIS_OK;
    return cvis_normalizer_new(gst_cvis_device_memory(&filter->device), &self->normalizer);
}

/* `tensor` is room for the description of one. */
static CvisPixels pixels_of(const GstCvisFormat *format, const CvisImage *image, bool tensor_is_bgr,
                            CvisTensor *tensor)
{
    if (!format->is_tensor && format->format != GST_CVIS_FORMAT_OTHER)
        return (CvisPixels){.image = image};
    *tensor = (CvisTensor){
        .type = format->tensor.type,
        .memory = image->memory,
        .width = format->width,
        .height = format->height,
        .channels = format->tensor.channels,
        .planar = format->tensor.planar,
        .bgr = format->is_tensor
                   ? tensor_is_bgr
                   : GST_VIDEO_INFO_FORMAT(&format->video) == GST_VIDEO_FORMAT_BGRA64_LE,
        .data = image->planes[0].data,
        .pitch = format->is_tensor ? 0 : image->planes[0].pitch,
    };
    return (CvisPixels){.tensor = tensor};
}

static CvisStatus convert(const GstCvisNormalize *self, const GstCvisFrame *frame,
                          CvisLevels *levels)
{
    CvisTensor tensors[2];
    const bool bgr = self->active.bgr;
    const CvisPixels input =
        pixels_of(&self->in, &frame->in, bgr && !self->out.is_tensor, &tensors[0]);
    if (self->parent.mode == GST_CVIS_MODE_INSPECT)
        return cvis_normalize_levels(&self->params, input, input, levels);
    return cvis_normalize(self->normalizer, &self->params, input,
                          pixels_of(&self->out, &frame->out, bgr, &tensors[1]), levels,
                          frame->stream);
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(filter);
    g_autoptr(GstBuffer) levels = NULL;
    if (cvis_normalize_measures(&self->params)) {
        CvisImage measured;
        const CvisStatus status = gst_cvis_job_write(frame->job, &self->levels, &levels, &measured);
        /* The meta keeps it beyond the job's end, whatever fails. */
        normalize_add_meta(frame->output, &self->in, &self->out, &self->place, levels);
        CVIS_TRY(status);
        CVIS_TRY(convert(self, frame, measured.planes[0].data));
    } else {
        CvisLevels given;
        CVIS_TRY(convert(self, frame, &given));
        levels = gst_buffer_new_memdup(&given, sizeof given);
        normalize_add_meta(frame->output, &self->in, &self->out, &self->place, levels);
    }
    if (filter->moves_pixels)
        normalize_move_boxes(frame->input, frame->output, &self->out, &self->place);
    return CVIS_OK;
}

static void release(GstCvisFilter *filter)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(filter);
    g_clear_pointer(&self->normalizer, cvis_normalizer_free);
    gst_cvis_port_clear(&self->levels);
}

static void finalize(GObject *object)
{
    GstCvisNormalize *self = GST_CVIS_NORMALIZE(object);
    for (int index = 0; index < 2; index++) {
        g_free(self->pending_texts[index]);
        g_free(self->active_texts[index]);
    }
    G_OBJECT_CLASS(gst_cvis_normalize_parent_class)->finalize(object);
}

static void gst_cvis_normalize_class_init(GstCvisNormalizeClass *klass)
{
    gst_cvis_filter_class_setup(klass, NORMALIZE_CAPS, NORMALIZE_CAPS);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "CUDA normalize", "Filter/Converter/Video/Scaler/Hardware",
        "Maps ranges of values, and turns video into tensors and back", "cudavision");
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    normalize_install_properties(object_class);
    normalize_register_meta();

    GstCvisFilterClass *hooks = GST_CVIS_FILTER_CLASS(klass);
    hooks->transform_caps = transform_caps;
    hooks->fixate = fixate;
    hooks->describe = describe;
    hooks->commit = commit;
    hooks->forget = forget;
    hooks->prepare = prepare;
    hooks->process = process;
    hooks->release = release;
}

static void gst_cvis_normalize_init(GstCvisNormalize *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof self->pending);
    self->levels.format = gst_cvis_format_from_tensor(
        &(GstCvisTensor){CVIS_SAMPLE_FLOAT32, sizeof(CvisLevels) / sizeof(float), 1, 1, true});
}
