#include "common/report.h"

__attribute__((weak)) gboolean gst_element_register_cudastereo(GstPlugin *plugin);
__attribute__((weak)) gboolean gst_element_register_cudadistort(GstPlugin *plugin);
__attribute__((weak)) gboolean gst_element_register_cudanormalize(GstPlugin *plugin);
__attribute__((weak)) gboolean gst_element_register_cudatilestats(GstPlugin *plugin);
__attribute__((weak)) gboolean gst_element_register_cudamorphology(GstPlugin *plugin);
__attribute__((weak)) gboolean gst_element_register_cudablur(GstPlugin *plugin);

static gboolean plugin_init(GstPlugin *plugin)
{
    gst_cvis_init();
    gboolean registered = TRUE;
    if (gst_element_register_cudastereo)
        registered &= GST_ELEMENT_REGISTER(cudastereo, plugin);
    if (gst_element_register_cudadistort)
        registered &= GST_ELEMENT_REGISTER(cudadistort, plugin);
    if (gst_element_register_cudanormalize)
        registered &= GST_ELEMENT_REGISTER(cudanormalize, plugin);
    if (gst_element_register_cudatilestats)
        registered &= GST_ELEMENT_REGISTER(cudatilestats, plugin);
    if (gst_element_register_cudamorphology)
        registered &= GST_ELEMENT_REGISTER(cudamorphology, plugin);
    if (gst_element_register_cudablur)
        registered &= GST_ELEMENT_REGISTER(cudablur, plugin);
    return registered;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
                  "Stereo depth, warps and image filters on CUDA", plugin_init, PACKAGE_VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
