/* The base class's output: its caps, its memory, and what its values mean. */
#include "common/filter-private.h"
#include "common/pool.h"

GstCvisDescription gst_cvis_filter_with_input_kind(const GstCvisFilter *self,
                                                   const GstCvisFormat *in,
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

GstCvisDescription gst_cvis_filter_describe_output(GstCvisFilter *self, const GstCvisFormat *in,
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

bool gst_cvis_filter_source_caps_are_stale(GstCvisFilter *self)
{
    GstCvisFormat in = self->in.format;
    in.description = gst_cvis_filter_with_input_kind(self, &in, self->caps_description);
    const GstCvisDescription now = gst_cvis_filter_describe_output(self, &in, &self->out.format);
    const GstCvisDescription *stated = &self->out.format.description;
    return (now.kind != GST_CVIS_KIND_PICTURE || stated->kind != GST_CVIS_KIND_PICTURE) &&
           !gst_cvis_description_equal(&now, stated);
}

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
    if (gst_structure_has_field(fields, "pixel-aspect-ratio"))
        gst_structure_fixate_field_nearest_fraction(fields, "pixel-aspect-ratio", in->par_n,
                                                    in->par_d);
    const GstStructure *given = gst_caps_get_structure(input, 0);
    const char *const kept[] = {"format", "framerate", "types", "dimensions"};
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
    in.description = gst_cvis_filter_with_input_kind(self, &in, in.description);
    g_autoptr(GstCaps) plain = gst_cvis_caps_plain(allowed);
    if (HOOKS(self)->fixate)
        plain = HOOKS(self)->fixate(self, &in, plain);
    if (gst_caps_is_empty(plain))
        return CVIS_OK;
    plain = fixate_like_input(plain, input, &in);
    CVIS_TRY(gst_cvis_format_from_caps(plain, "the output", &out));

    *output = gst_cvis_caps_choose_memory(plain, &self->device, self->parent.srcpad);
    const GstCvisDescription description = gst_cvis_filter_describe_output(self, &in, &out);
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

void gst_cvis_filter_install_negotiation(GstBaseTransformClass *base)
{
    base->transform_caps = transform_caps;
    base->fixate_caps = fixate_caps;
    base->set_caps = set_caps;
    base->propose_allocation = propose_allocation;
    base->decide_allocation = decide_allocation;
}
