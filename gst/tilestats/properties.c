#include "tilestats/properties.h"

#include <math.h>

#include "common/settings.h"

#define NO_THRESHOLD G_MAXDOUBLE

/* clang-format off */
#define FIGURES                                                                                    \
    {CVIS_TILE_DEVIATION, "Standard deviation", "deviation"},                                      \
    {CVIS_TILE_MEAN, "Mean", "mean"},                                                              \
    {CVIS_TILE_MINIMUM, "Minimum", "minimum"},                                                     \
    {CVIS_TILE_MAXIMUM, "Maximum", "maximum"},                                                     \
    {CVIS_TILE_SHARPNESS, "Variance of the Laplacian", "sharpness"},                               \
    {CVIS_TILE_CHANGE, "Mean absolute difference from the last frame", "change"},                  \
    {CVIS_TILE_CLIPPED, "Share of samples at either end of the range", "clipped"},                 \
    {CVIS_TILE_VALID, "Share of valid samples", "valid"},                                          \
    {CVIS_TILE_NEAREST, "Distance of the third nearest pixel of depth or disparity", "nearest"}
/* clang-format on */

static GType stats_get_type(void)
{
    static const GFlagsValue values[] = {
        FIGURES, {CVIS_TILE_HISTOGRAM, "Histogram", "histogram"}, {0}};
    static gsize type;
    if (g_once_init_enter(&type))
        g_once_init_leave(&type, g_flags_register_static("GstCvisTileStatFlags", values));
    return type;
}

static GST_CVIS_DEFINE_ENUM(watch_get_type, "GstCvisTileWatch",
                            {0, "The first of the statistics", "auto"}, FIGURES);

static GST_CVIS_DEFINE_ENUM(output_get_type, "GstCvisTileOutput",
                            {GST_CVIS_TILE_PASSTHROUGH, "The input, as it is", "passthrough"},
                            {GST_CVIS_TILE_MAP,
                             "A float32 tensor with a value a tile for each statistic", "map"},
                            {GST_CVIS_TILE_OVERLAY, "The picture under a heat map, as RGBA",
                             "overlay"});

#define INSTALL(field, type, ...)                                                                  \
    g_object_class_install_property(klass, GST_CVIS_SETTING(GstCvisTileSettings, field),           \
                                    g_param_spec_##type(__VA_ARGS__))

static void install_measuring(GObjectClass *klass)
{
    const CvisTileParams defaults = cvis_tile_params();
    const GParamFlags shapes = GST_CVIS_PARAM | GST_CVIS_PARAM_CHANGES_CAPS;
    INSTALL(params.tile_width, int, "tile-width", "Tile width",
            "The width of a tile in pixels, from 2; 0 is the frame's", 0, G_MAXINT,
            defaults.tile_width, shapes);
    INSTALL(params.tile_height, int, "tile-height", "Tile height",
            "The height of a tile in pixels, from 2; 0 is the frame's", 0, G_MAXINT,
            defaults.tile_height, shapes);
    INSTALL(params.columns, int, "columns", "Columns",
            "Tiles across the frame, in place of tile-width unless 0", 0, G_MAXINT, 0, shapes);
    INSTALL(params.rows, int, "rows", "Rows",
            "Tiles down the frame, in place of tile-height unless 0", 0, G_MAXINT, 0, shapes);
    INSTALL(params.stats, flags, "stats", "Statistics", "What is measured", stats_get_type(),
            defaults.stats, shapes);
    INSTALL(params.per_channel, boolean, "per-channel", "Per channel",
            "Give the figures of each colour channel too", FALSE, shapes);
    INSTALL(params.whole_frame, boolean, "whole-frame", "Whole frame",
            "Give the figures of the whole frame too, as post-messages does", FALSE,
            GST_CVIS_PARAM);
    INSTALL(params.bins, int, "bins", "Bins", "Bins of the histogram", 1, CVIS_TILE_MAX_BINS,
            defaults.bins, shapes);
    INSTALL(params.low, double, "input-min", "Input minimum",
            "The low clipping level and the start of the histogram, in levels", -G_MAXFLOAT,
            G_MAXFLOAT, 0, GST_CVIS_PARAM);
    INSTALL(params.high, double, "input-max", "Input maximum",
            "The high clipping level and the end of the histogram, in levels; 0 is the format's",
            -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CVIS_PARAM);
    INSTALL(output, enum, "output", "Output", "What goes downstream", output_get_type(),
            GST_CVIS_TILE_PASSTHROUGH, shapes);
    INSTALL(trigger.stat, enum, "watch", "Watch",
            "The statistic of the threshold and the overlay; it is added to stats",
            watch_get_type(), 0, shapes);
}

void gst_cvis_tile_install_properties(GObjectClass *klass)
{
    install_measuring(klass);
    INSTALL(post_messages, boolean, "post-messages", "Post messages", "Post the figures on the bus",
            FALSE, GST_CVIS_PARAM);
    INSTALL(interval, uint64, "interval", "Interval",
            "Nanoseconds between messages; 0 posts one for every frame", 0, G_MAXUINT64,
            GST_SECOND / 10, GST_CVIS_PARAM);
    INSTALL(trigger.threshold, double, "threshold", "Threshold",
            "Tiles whose watched statistic is above this, in its unit, become regions of interest; "
            "the default is none",
            -G_MAXDOUBLE, G_MAXDOUBLE, NO_THRESHOLD, GST_CVIS_PARAM_CONTROLLABLE);
    INSTALL(trigger.below, boolean, "below", "Below", "Take the tiles below the threshold instead",
            FALSE, GST_CVIS_PARAM);
    INSTALL(trigger.merge, boolean, "merge-regions", "Merge regions",
            "Tiles that touch make one region", TRUE, GST_CVIS_PARAM);
    INSTALL(overlay_min, float, "overlay-min", "Overlay minimum",
            "The figure with the coldest colour", -G_MAXFLOAT, G_MAXFLOAT, 0,
            GST_CVIS_PARAM_CONTROLLABLE);
    INSTALL(overlay_max, float, "overlay-max", "Overlay maximum",
            "The figure with the hottest colour; if it is overlay-min, each frame sets both",
            -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CVIS_PARAM_CONTROLLABLE);
    INSTALL(overlay_opacity, float, "overlay-opacity", "Overlay opacity",
            "How much the heat map hides the picture, from 0 to 1", 0, 1, 0.5F,
            GST_CVIS_PARAM_CONTROLLABLE);
}

bool gst_cvis_tile_has_threshold(const GstCvisTileSettings *settings)
{
    return settings->trigger.threshold != NO_THRESHOLD;
}

GstCvisTileTrigger gst_cvis_tile_trigger(const GstCvisTileSettings *settings)
{
    GstCvisTileTrigger trigger = settings->trigger;
    const unsigned figures = settings->params.stats & ~CVIS_TILE_HISTOGRAM;
    if (!trigger.stat)
        trigger.stat = figures ? figures & -figures : CVIS_TILE_DEVIATION;
    return trigger;
}

void gst_cvis_tile_params(const GstCvisTileSettings *settings, const GstCvisDescription *input,
                          CvisTileParams *params)
{
    memcpy(params, &settings->params, sizeof *params);
    params->whole_frame |= settings->post_messages;
    if (settings->trigger.stat || gst_cvis_tile_has_threshold(settings) ||
        settings->output == GST_CVIS_TILE_OVERLAY)
        params->stats |= gst_cvis_tile_trigger(settings).stat;
    if (input->kind == GST_CVIS_KIND_DEPTH)
        params->input = CVIS_TILE_DEPTH;
    if (input->kind == GST_CVIS_KIND_DISPARITY)
        params->input = CVIS_TILE_DISPARITY;
    if (params->input != CVIS_TILE_PICTURE)
        params->units = (CvisTileUnits){input->scale, input->offset,
                                        fmax(input->camera.fx * input->baseline, 0), input->doffs};
}

CvisTileOverlay gst_cvis_tile_overlay(const GstCvisTileSettings *settings)
{
    const GstCvisTileTrigger trigger = gst_cvis_tile_trigger(settings);
    CvisTileOverlay overlay = {
        trigger.stat, settings->overlay_min,    settings->overlay_max, -INFINITY,
        INFINITY,     settings->overlay_opacity};
    if (gst_cvis_tile_has_threshold(settings) && trigger.below)
        overlay.tint_to = nextafterf((float)trigger.threshold, -INFINITY);
    else if (gst_cvis_tile_has_threshold(settings))
        overlay.tint_from = nextafterf((float)trigger.threshold, INFINITY);
    return overlay;
}
