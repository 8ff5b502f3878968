#include "normalize/negotiation.h"

static bool is_video(const GstStructure *fields)
{
    return !gst_structure_has_name(fields, GST_CVIS_TENSORS);
}

GstCaps *normalize_transform_caps(GstCaps *caps)
{
    static GstStaticCaps any_frame = GST_STATIC_CAPS(NORMALIZE_CAPS);
    g_autoptr(GstCaps) all = gst_static_caps_get(&any_frame);
    GstCaps *same = gst_caps_new_empty();
    GstCaps *others = gst_caps_new_empty();
    for (guint index = 0; index < gst_caps_get_size(caps); index++) {
        const GstStructure *given = gst_caps_get_structure(caps, index);
        if (is_video(given))
            gst_caps_append_structure(same, gst_structure_copy(given));
        for (guint kind = 0; kind < gst_caps_get_size(all); kind++) {
            GstStructure *other = gst_structure_copy(gst_caps_get_structure(all, kind));
            const char *const kept[] = {"framerate", "interlace-mode", "field-order",
                                        "multiview-mode", "multiview-flags"};
            for (size_t field = 0; field < (is_video(other) ? G_N_ELEMENTS(kept) : 1); field++)
                if (gst_structure_has_field(given, kept[field]))
                    gst_structure_set_value(other, kept[field],
                                            gst_structure_get_value(given, kept[field]));
            others = gst_caps_merge_structure(others, other);
        }
    }
    return gst_caps_merge(same, others);
}

static int channels_of(const GstCvisFormat *format)
{
    return format->is_tensor ? format->tensor.channels
                             : (int)GST_VIDEO_INFO_N_COMPONENTS(&format->video);
}

/* The video format that holds what the input does. */
static const char *likeness_of(const GstCvisFormat *in)
{
    if (!in->is_tensor)
        return GST_VIDEO_INFO_NAME(&in->video);
    if (in->tensor.type == CVIS_SAMPLE_UINT16)
        return in->tensor.channels == 1 ? "GRAY16_LE" : "RGBA64_LE";
    if (in->tensor.channels == 1)
        return "GRAY8";
    return in->tensor.channels == 3 ? "RGB" : "RGBA";
}

/* Returns false if downstream takes no video. */
static bool choose_video_format(const GstCvisFormat *in, bool paints, GstCaps **outputs)
{
    const bool gray = channels_of(in) == 1 && !paints;
    const char *const formats[] = {paints ? NULL : likeness_of(in),
                                   gray ? "GRAY16_LE" : NULL,
                                   gray ? "GRAY8" : NULL,
                                   "RGBA",
                                   "BGRA",
                                   "RGBx",
                                   "BGRx",
                                   "RGB",
                                   "BGR",
                                   "RGBA64_LE",
                                   "BGRA64_LE",
                                   "NV12",
                                   "I420",
                                   "YUY2",
                                   "UYVY",
                                   "P010_10LE",
                                   "GRAY8",
                                   "GRAY16_LE"};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (formats[index] &&
            gst_cvis_caps_prefer(outputs, "format", G_TYPE_STRING, formats[index], NULL))
            return true;
    return false;
}

/* A side that is left open follows the other, so that the picture keeps its shape on a screen. */
static void choose_size(const GstCvisFormat *in, GstStructure *fields)
{
    int par_n = in->par_n;
    int par_d = in->par_d;
    gst_structure_fixate_field_nearest_fraction(fields, "pixel-aspect-ratio", par_n, par_d);
    gst_structure_get_fraction(fields, "pixel-aspect-ratio", &par_n, &par_d);
    const double stretch = (double)in->par_n * par_d / ((double)in->par_d * MAX(par_n, 1));
    gst_cvis_caps_keep_aspect(fields, in->width * stretch, in->height);
}

static void choose_colorimetry(const GstCvisFormat *in, GstCaps **outputs)
{
    const GstStructure *fields = gst_caps_get_structure(*outputs, 0);
    const GstVideoFormatInfo *out = gst_video_format_get_info(
        gst_video_format_from_string(gst_structure_get_string(fields, "format")));
    const GstVideoFormatFlags models =
        GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
    const bool same_model = !in->is_tensor && (in->video.finfo->flags & out->flags & models);
    int width = 0;
    int height = 0;
    gst_structure_get(fields, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);

    g_autofree char *colorimetry =
        same_model ? gst_video_colorimetry_to_string(&in->video.colorimetry) : NULL;
    if (colorimetry)
        gst_cvis_caps_prefer(outputs, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
    if (!GST_VIDEO_FORMAT_INFO_IS_YUV(out))
        return;
    /* Chroma that is not just carried over is the mean of its pixels, and lies at their centre. */
    const bool carried = same_model && width == in->width && height == in->height;
    g_autofree char *site = gst_video_chroma_site_to_string(carried ? in->video.chroma_site
                                                                    : GST_VIDEO_CHROMA_SITE_JPEG);
    if (site)
        gst_cvis_caps_prefer(outputs, "chroma-site", G_TYPE_STRING, site, NULL);
}

static GstCaps *first_of(GstCaps *caps)
{
    return gst_caps_make_writable(gst_caps_truncate(caps));
}

static GstCaps *fixate_tensor(const GstCvisFormat *in, bool paints, GstCaps *outputs)
{
    const GstCvisTensor usual = {CVIS_SAMPLE_FLOAT32, in->width, in->height,
                                 channels_of(in) == 1 && !paints ? 1 : 3, true};
    g_autoptr(GstStructure) open = gst_cvis_tensor_to_structure(&usual);
    outputs = first_of(outputs);
    GstStructure *fields = gst_caps_get_structure(outputs, 0);
    gst_structure_fixate_field_string(fields, "types", "float32");
    const char *dimensions = gst_structure_get_string(open, "dimensions");
    if (gst_structure_has_field(fields, "dimensions"))
        gst_structure_fixate_field_string(fields, "dimensions", dimensions);
    else
        gst_structure_set(fields, "dimensions", G_TYPE_STRING, dimensions, NULL);
    return outputs;
}

GstCaps *normalize_fixate(const GstCvisFormat *in, bool paints, GstCaps *outputs)
{
    if (gst_caps_is_empty(outputs))
        return outputs;
    gst_cvis_caps_prefer(&outputs, "width", G_TYPE_INT, in->width, "height", G_TYPE_INT, in->height,
                         "pixel-aspect-ratio", GST_TYPE_FRACTION, in->par_n, in->par_d, NULL);
    if (!choose_video_format(in, paints, &outputs))
        return fixate_tensor(in, paints, outputs);
    gst_cvis_caps_prefer(&outputs, "pixel-aspect-ratio", GST_TYPE_FRACTION, in->par_n, in->par_d,
                         NULL);
    outputs = first_of(outputs);
    choose_size(in, gst_caps_get_structure(outputs, 0));
    choose_colorimetry(in, &outputs);
    return outputs;
}

GstCvisFormat normalize_settle_layout(const GstCvisFormat *in, const GstCvisFormat *out)
{
    const GstCvisTensor *read = &out->tensor;
    const GstCvisTensor planar = {read->type, read->channels, read->width, read->height, true};
    const bool could_be_planar = out->is_tensor && !read->planar && planar.width == in->width &&
                                 planar.height == in->height &&
                                 (planar.channels == 1 || planar.channels == 3);
    return could_be_planar ? gst_cvis_format_from_tensor(&planar) : *out;
}
