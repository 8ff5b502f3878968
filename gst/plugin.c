#include "common/report.h"

GST_ELEMENT_REGISTER_DECLARE(cudastereo);
GST_ELEMENT_REGISTER_DECLARE(cudadistort);
GST_ELEMENT_REGISTER_DECLARE(cudanormalize);
GST_ELEMENT_REGISTER_DECLARE(cudatilestats);
GST_ELEMENT_REGISTER_DECLARE(cudamorphology);
GST_ELEMENT_REGISTER_DECLARE(cudablur);

static gboolean plugin_init(GstPlugin *plugin)
{
    gst_cvis_init();
    gboolean registered = TRUE;
    registered &= GST_ELEMENT_REGISTER(cudastereo, plugin);
    registered &= GST_ELEMENT_REGISTER(cudadistort, plugin);
    registered &= GST_ELEMENT_REGISTER(cudanormalize, plugin);
    registered &= GST_ELEMENT_REGISTER(cudatilestats, plugin);
    registered &= GST_ELEMENT_REGISTER(cudamorphology, plugin);
    registered &= GST_ELEMENT_REGISTER(cudablur, plugin);
    return registered;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
                  "Stereo depth, warps and image filters on CUDA", plugin_init, PACKAGE_VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
