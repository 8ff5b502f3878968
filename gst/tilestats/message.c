/* The figures as the fields of a bus message. */
#include "tilestats/results.h"

/* More tiles than this would be unreadable, and slow: they are in the meta. */
#define MAX_LISTED_TILES 256

static GValue array_of(const float *figures, int count)
{
    GValue array = G_VALUE_INIT;
    gst_value_array_init(&array, count);
    for (int index = 0; index < count; index++) {
        GValue figure = G_VALUE_INIT;
        g_value_set_double(g_value_init(&figure, G_TYPE_DOUBLE), figures[index]);
        gst_value_array_append_and_take_value(&array, &figure);
    }
    return array;
}

static GValue rows_of(const float *figures, int rows, int columns)
{
    GValue array = G_VALUE_INIT;
    gst_value_array_init(&array, rows);
    for (int index = 0; index < rows; index++) {
        GValue row = array_of(figures + (size_t)index * columns, columns);
        gst_value_array_append_and_take_value(&array, &row);
    }
    return array;
}

static void take_field(GstStructure *fields, CvisTileStat stat, const char *suffix, GValue value)
{
    g_autofree char *name = g_strconcat(cvis_tile_stat_name(stat), suffix, NULL);
    gst_structure_take_value(fields, name, &value);
}

static void add_stat(GstStructure *fields, const GstCvisTileResults *results, CvisTileStat stat)
{
    const CvisTileLayout *layout = &results->layout;
    const float *frame = gst_cvis_tile_results_frame(results, stat, 0);
    const float *channels = gst_cvis_tile_results_frame(results, stat, 1);
    if (stat == CVIS_TILE_HISTOGRAM) {
        take_field(fields, stat, "", array_of(frame, layout->bins));
        if (channels)
            take_field(fields, stat, "-channels", rows_of(channels, 3, layout->bins));
        return;
    }
    gst_structure_set(fields, cvis_tile_stat_name(stat), G_TYPE_DOUBLE, (double)*frame, NULL);
    if (channels)
        take_field(fields, stat, "-channels", array_of(channels, 3));
    if (layout->x.count * layout->y.count <= MAX_LISTED_TILES)
        take_field(fields, stat, "-tiles",
                   rows_of(gst_cvis_tile_results_tiles(results, stat, 0), layout->y.count,
                           layout->x.count));
}

GstStructure *gst_cvis_tile_message_fields(const GstCvisTileResults *results)
{
    GstStructure *fields =
        gst_structure_new("cudatilestats", "columns", G_TYPE_INT, results->layout.x.count, "rows",
                          G_TYPE_INT, results->layout.y.count, NULL);
    for (unsigned stat = 1; stat <= results->layout.stats; stat *= 2)
        if (results->layout.stats & stat)
            add_stat(fields, results, stat);
    return fields;
}
