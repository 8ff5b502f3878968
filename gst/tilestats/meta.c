#include "tilestats/results.h"

void gst_cvis_tile_meta_add(GstBuffer *buffer, const CvisTileLayout *layout,
                            const char *nearest_unit, GstBuffer *data)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_CVIS_TILE_STATS_META);
    if (meta)
        gst_buffer_remove_meta(buffer, &meta->meta);
    meta = gst_buffer_add_custom_meta(buffer, GST_CVIS_TILE_STATS_META);

    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned stat = 1; stat <= layout->stats; stat *= 2)
        if (layout->stats & stat)
            g_string_append(g_string_append(names, names->len ? "+" : ""),
                            cvis_tile_stat_name(stat));
    GstStructure *fields = gst_custom_meta_get_structure(meta);
    /* clang-format off */
    gst_structure_set(fields,
                      "version", G_TYPE_INT, GST_CVIS_TILE_STATS_VERSION,
                      "width", G_TYPE_INT, layout->x.pixels,
                      "height", G_TYPE_INT, layout->y.pixels,
                      "tile-width", G_TYPE_INT, layout->x.tile,
                      "tile-height", G_TYPE_INT, layout->y.tile,
                      "columns", G_TYPE_INT, layout->x.count,
                      "rows", G_TYPE_INT, layout->y.count,
                      "stats", G_TYPE_UINT, layout->stats,
                      "names", G_TYPE_STRING, names->str,
                      "channels", G_TYPE_INT, layout->channels,
                      "bins", G_TYPE_INT, layout->bins,
                      "whole-frame", G_TYPE_BOOLEAN, layout->whole_frame,
                      "data", GST_TYPE_BUFFER, data, NULL);
    /* clang-format on */
    if (nearest_unit)
        gst_structure_set(fields, "nearest-unit", G_TYPE_STRING, nearest_unit, NULL);
}
