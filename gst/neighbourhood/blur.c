/* cudablur: Gaussian, box and median blur. Invalid depth takes no part, and stays invalid.
 *
 *   gst-launch-1.0 videotestsrc ! cudablur sigma=2 ! videoconvert ! autovideosink
 */
#include <cudavision/blur.h>

#include "base.h"

typedef struct {
    CvisBlurParams params;
    unsigned border_color;
} Settings;
#define SETTING(field) GST_CVIS_SETTING(Settings, field)

G_DECLARE_FINAL_TYPE(GstCvisBlur, gst_cvis_blur, GST, CVIS_BLUR, GstCvisNeighbourhood)
struct _GstCvisBlur {
    GstCvisNeighbourhood parent;
    Settings pending, active;
};
G_DEFINE_TYPE(GstCvisBlur, gst_cvis_blur, GST_TYPE_CVIS_NEIGHBOURHOOD)
GST_ELEMENT_REGISTER_DEFINE(cudablur, "cudablur", GST_RANK_NONE, gst_cvis_blur_get_type())

static GST_CVIS_DEFINE_ENUM(method_get_type, "GstCvisBlurMethod",
                            {CVIS_BLUR_GAUSSIAN, "A mean with Gaussian weights", "gaussian"},
                            {CVIS_BLUR_BOX, "The mean of a square", "box"},
                            {CVIS_BLUR_MEDIAN, "The median of a square", "median"});

static CvisStatus blur_part(GstCvisFilter *filter, const GstCvisPart *part)
{
    CvisBlurParams params = GST_CVIS_BLUR(filter)->active.params;
    params.border_color = part->border_color;
    params.frame = part->frame;
    const GstCvisKind kind = filter->in.format.description.kind;
    if (kind != GST_CVIS_KIND_PICTURE)
        params.invalid =
            kind == GST_CVIS_KIND_POINTS ? CVIS_BLUR_NAN_INVALID : CVIS_BLUR_ZERO_INVALID;
    return cvis_blur(&params, &part->in, &part->out, part->scratch, part->stream);
}

static CvisStatus process(GstCvisFilter *filter, GstCvisFrame *frame)
{
    return gst_cvis_filter_parts(filter, frame, GST_CVIS_BLUR(filter)->active.border_color,
                                 blur_part);
}

static void install_sigma(GObjectClass *klass, guint id, const char *name, const char *blurb)
{
    g_object_class_install_property(klass, id,
                                    gst_cvis_param_spec_number(name, NULL, blurb, 0, G_MAXDOUBLE, 0,
                                                               GST_CVIS_PARAM_CONTROLLABLE));
}

static void gst_cvis_blur_class_init(GstCvisBlurClass *klass)
{
    gst_cvis_filter_class_setup(klass, GST_CVIS_IMAGE_CAPS, GST_CVIS_IMAGE_CAPS);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "CUDA blur",
                                          "Filter/Effect/Video/Hardware",
                                          "Gaussian, box and median blur", "cudavision");
    GST_CVIS_FILTER_CLASS(klass)->process = process;

    GObjectClass *object = G_OBJECT_CLASS(klass);
    g_object_class_install_property(object, SETTING(params.method),
                                    g_param_spec_enum("method", NULL, "How to blur",
                                                      method_get_type(), CVIS_BLUR_GAUSSIAN,
                                                      GST_CVIS_PARAM_CONTROLLABLE));
    gst_cvis_install_count(
        object, SETTING(params.size), "size",
        "The window's side in pixels: to 255, odd for a Gaussian, 3 or 5 for a median. 0 "
        "is three sigmas either way, or 3 with no sigma",
        0);
    install_sigma(object, SETTING(params.sigma), "sigma",
                  "The Gaussian's deviation in pixels, to 42. 0 is 0.15 * size + 0.35");
    gst_cvis_install_border_properties(object, SETTING(params.border), SETTING(border_color),
                                       cvis_blur_params().border);
    install_sigma(object, SETTING(params.random_sigma), "random-sigma",
                  "Each frame's sigma differs by up to so many pixels either way");
    gst_cvis_install_random_properties(object, SETTING(params.random_size), SETTING(params.seed));
}

static void gst_cvis_blur_init(GstCvisBlur *self)
{
    gst_cvis_filter_use_settings(self, &self->pending, &self->active, sizeof(Settings));
}
