/* Reading the meta of the cudatilestats element. This header needs GStreamer 1.24, and no other
 * library. docs/cudatilestats.md gives the meta's fields, for other languages. */
#pragma once

#include <gst/gst.h>

#include <cudavision/tilestats.h>

#define GST_CVIS_TILE_STATS_META "GstCvisTileStatsMeta"
#define GST_CVIS_TILE_STATS_VERSION 1

typedef struct {
    CvisTileLayout layout;
    const float *figures; /* as CvisTileLayout describes */

    /*< private >*/
    GstBuffer *data;
    GstMapInfo map;
} GstCvisTileResults;

/* Needed only to deserialise the meta in a process that has not loaded the plugin. */
static inline void gst_cvis_tile_stats_meta_register(void)
{
    static const char *tags[] = {"video", "size", "orientation", NULL};
    if (!gst_meta_get_info(GST_CVIS_TILE_STATS_META))
        gst_meta_register_custom(GST_CVIS_TILE_STATS_META, tags, NULL, NULL, NULL);
}

static inline bool gst_cvis_tile_axis_is_sound(CvisTileAxis axis)
{
    if (axis.pixels < 1 || axis.pixels > CVIS_MAX_SIDE || axis.tile < 0 || axis.tile > axis.pixels)
        return false;
    return axis.tile ? axis.count == (axis.pixels + axis.tile - 1) / axis.tile
                     : axis.count >= 1 && axis.count <= axis.pixels;
}

static inline bool gst_cvis_tile_layout_read(const GstStructure *fields, CvisTileLayout *layout)
{
    int version = 0;
    gboolean whole_frame = FALSE;
    const bool complete = gst_structure_get(
        fields, "version", G_TYPE_INT, &version, "width", G_TYPE_INT, &layout->x.pixels, "height",
        G_TYPE_INT, &layout->y.pixels, "tile-width", G_TYPE_INT, &layout->x.tile, "tile-height",
        G_TYPE_INT, &layout->y.tile, "columns", G_TYPE_INT, &layout->x.count, "rows", G_TYPE_INT,
        &layout->y.count, "stats", G_TYPE_UINT, &layout->stats, "channels", G_TYPE_INT,
        &layout->channels, "bins", G_TYPE_INT, &layout->bins, "whole-frame", G_TYPE_BOOLEAN,
        &whole_frame, NULL);
    layout->whole_frame = whole_frame;
    return complete && version == GST_CVIS_TILE_STATS_VERSION &&
           gst_cvis_tile_axis_is_sound(layout->x) && gst_cvis_tile_axis_is_sound(layout->y) &&
           layout->stats != 0 && layout->stats <= CVIS_TILE_ALL &&
           (layout->channels == 1 || layout->channels == 4) && layout->bins >= 1 &&
           layout->bins <= CVIS_TILE_MAX_BINS;
}

static inline void gst_cvis_tile_results_unmap(GstCvisTileResults *results)
{
    if (results->figures)
        gst_buffer_unmap(results->data, &results->map);
    results->figures = NULL;
    gst_clear_buffer(&results->data);
}

/* Waits until the GPU has delivered the figures, which then last until they are unmapped, even if
 * `buffer` does not. Returns false if it has no such meta, a damaged one, or one of a later
 * version. Any thread may call it. */
static inline bool gst_cvis_tile_results_map(GstBuffer *buffer, GstCvisTileResults *results)
{
    results->figures = NULL;
    results->data = NULL;
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_CVIS_TILE_STATS_META);
    const GstStructure *fields = meta ? gst_custom_meta_get_structure(meta) : NULL;
    if (!fields || !gst_cvis_tile_layout_read(fields, &results->layout) ||
        !gst_structure_get(fields, "data", GST_TYPE_BUFFER, &results->data, NULL) || !results->data)
        return false;
    if (gst_buffer_get_size(results->data) == cvis_tile_result_bytes(&results->layout) &&
        gst_buffer_map(results->data, &results->map, GST_MAP_READ))
        results->figures = (const float *)(const void *)results->map.data;
    else
        gst_cvis_tile_results_unmap(results);
    return results->figures != NULL;
}

/* The rows of tiles of one statistic. NULL if it, or the channel, was not measured. */
static inline const float *gst_cvis_tile_results_tiles(const GstCvisTileResults *results,
                                                       CvisTileStat stat, int channel)
{
    const CvisTileLayout *layout = &results->layout;
    if (!(layout->stats & stat) || channel < 0 || channel >= layout->channels)
        return NULL;
    return results->figures + cvis_tile_plane_start(layout, cvis_tile_plane(layout, stat, channel));
}

/* The frame's figure, or the bins of its histogram. NULL if it was not measured. */
static inline const float *gst_cvis_tile_results_frame(const GstCvisTileResults *results,
                                                       CvisTileStat stat, int channel)
{
    const CvisTileLayout *layout = &results->layout;
    if (!layout->whole_frame || !gst_cvis_tile_results_tiles(results, stat, channel))
        return NULL;
    return results->figures + cvis_tile_plane_start(layout, cvis_tile_planes(layout)) +
           cvis_tile_plane(layout, stat, channel);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GstCvisTileResults, gst_cvis_tile_results_unmap)
