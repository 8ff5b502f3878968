#include "common/report.h"

static gboolean plugin_init(GstPlugin *plugin)
{
    gst_cvis_init();
    gboolean registered = TRUE;
    return registered;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
                  "Stereo depth, warps and image filters on CUDA", plugin_init, PACKAGE_VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
