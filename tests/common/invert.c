#include "invert.h"

#include "common/filter.h"
#include "core/image.h"

typedef struct {
    int mask;
    int mode;  /* a GstCvisMode */
    bool crop; /* to the top left corner that downstream asks for */
} Settings;

G_DECLARE_FINAL_TYPE(GstCvisInvert, gst_cvis_invert, GST, CVIS_INVERT, GstCvisFilter)
struct _GstCvisInvert {
    GstCvisFilter parent;
    Settings pending, active;
};
G_DEFINE_TYPE(GstCvisInvert, gst_cvis_invert, GST_TYPE_CVIS_FILTER)

static GstCaps *transform_caps(GstCvisFilter *filter, GstPadDirection direction, GstCaps *caps)
{
    GST_OBJECT_LOCK(filter);
    const bool crop = GST_CVIS_INVERT(filter)->pending.crop;
    GST_OBJECT_UNLOCK(filter);
    GstCaps *other = gst_caps_copy(caps);
    if (crop)
        gst_caps_set_simple(other, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height",
                            GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
    return other;
}

static CvisStatus prepare(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out)
{
    if (out->width > in->width || out->height > in->height)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the output is larger than the input");
    filter->mode = GST_CVIS_INVERT(filter)->active.mode;
    return CVIS_OK;
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    if (filter->mode == GST_CVIS_MODE_INSPECT) {
        gst_buffer_add_video_region_of_interest_meta(frame->output, "seen", 0, 0, 1, 1);
        return CVIS_OK;
    }
    const int mask = GST_CVIS_INVERT(filter)->active.mask;
    const GstCvisFormat *format = &filter->out.format;
    for (int plane = 0; plane < format->planes; plane++) {
        const CvisPlane in = frame->in.planes[plane];
        const CvisPlane out = frame->out.planes[plane];
        const int row_bytes = (int)format->row_bytes[plane];
        if (frame->in.memory == CVIS_MEMORY_CUDA) {
            CVIS_TRY(invert_cuda(in, out, row_bytes, format->rows[plane], mask, frame->stream));
            continue;
        }
        for (int y = 0; y < format->rows[plane]; y++)
            for (int x = 0; x < row_bytes; x++)
                ((uint8_t *)cvis_row(out, y))[x] = ((uint8_t *)cvis_row(in, y))[x] ^ mask;
    }
    return CVIS_OK;
}

static void gst_cvis_invert_class_init(GstCvisInvertClass *klass)
{
    gst_cvis_filter_class_setup(klass, GST_CVIS_IMAGE_CAPS, GST_CVIS_IMAGE_CAPS);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Invert", "Filter/Video",
                                          "Flips bits", "cudavision");
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    g_object_class_install_property(
        object_class, GST_CVIS_SETTING(Settings, mask),
        g_param_spec_int("mask", NULL, NULL, 0, 255, 255, GST_CVIS_PARAM_CONTROLLABLE));
    g_object_class_install_property(
        object_class, GST_CVIS_SETTING(Settings, mode),
        g_param_spec_int("mode", NULL, NULL, 0, GST_CVIS_MODE_PASSTHROUGH, 0, GST_CVIS_PARAM));
    g_object_class_install_property(
        object_class, GST_CVIS_SETTING(Settings, crop),
        g_param_spec_boolean("crop", NULL, NULL, FALSE,
                             GST_CVIS_PARAM | GST_CVIS_PARAM_CHANGES_CAPS));
    GST_CVIS_FILTER_CLASS(klass)->transform_caps = transform_caps;
    GST_CVIS_FILTER_CLASS(klass)->prepare = prepare;
    GST_CVIS_FILTER_CLASS(klass)->process = process;
}

static void gst_cvis_invert_init(GstCvisInvert *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof(Settings));
}

void invert_register(void)
{
    gst_cvis_init();
    gst_element_register(NULL, "invert", GST_RANK_NONE, gst_cvis_invert_get_type());
}
