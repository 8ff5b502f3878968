/* Tiles past a threshold as region-of-interest metas. */
#include <gst/video/video.h>

#include "tilestats/results.h"

typedef struct {
    const CvisTileLayout *layout;
    const GstCvisTileTrigger *trigger;
    const float *figures;
    bool *waiting;   /* past the threshold, and in no region yet */
    GArray *members; /* the tiles of the region at hand */
} Search;

/* In tiles, with the last column and row. */
typedef struct {
    int left, top, right, bottom;
    int tiles;
    float peak;
} Region;

static void extend(Region *region, int column, int row, float figure, bool below)
{
    region->left = MIN(region->left, column);
    region->top = MIN(region->top, row);
    region->right = MAX(region->right, column);
    region->bottom = MAX(region->bottom, row);
    region->peak = below ? MIN(region->peak, figure) : MAX(region->peak, figure);
    region->tiles++;
}

static void join(const Search *search, int tile)
{
    if (search->waiting[tile])
        g_array_append_val(search->members, tile);
    search->waiting[tile] = false;
}

/* Tiles touch at their sides and at their corners. */
static Region take_region(const Search *search, int first)
{
    const int columns = search->layout->x.count;
    const int rows = search->layout->y.count;
    const int reach = search->trigger->merge;
    Region region = {columns, rows, 0, 0, 0, search->figures[first]};
    g_array_set_size(search->members, 0);
    join(search, first);
    for (guint index = 0; index < search->members->len; index++) {
        const int tile = g_array_index(search->members, int, index);
        const int column = tile % columns;
        const int row = tile / columns;
        extend(&region, column, row, search->figures[tile], search->trigger->below);
        for (int y = MAX(row - reach, 0); y <= MIN(row + reach, rows - 1); y++)
            for (int x = MAX(column - reach, 0); x <= MIN(column + reach, columns - 1); x++)
                join(search, y * columns + x);
    }
    return region;
}

static void add_meta(GstBuffer *buffer, const Search *search, Region region, int id)
{
    const CvisTileLayout *layout = search->layout;
    const int x = cvis_tile_edge(layout->x, region.left);
    const int y = cvis_tile_edge(layout->y, region.top);
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta(
        buffer, cvis_tile_stat_name(search->trigger->stat), x, y,
        cvis_tile_edge(layout->x, region.right + 1) - x,
        cvis_tile_edge(layout->y, region.bottom + 1) - y);
    meta->id = id;
    meta->parent_id = -1;
    gst_video_region_of_interest_meta_add_param(
        meta, gst_structure_new("cudatilestats", "peak", G_TYPE_DOUBLE, (double)region.peak,
                                "tiles", G_TYPE_INT, region.tiles, NULL));
}

int gst_cvis_tile_regions_add(GstBuffer *buffer, const GstCvisTileResults *results,
                              const GstCvisTileTrigger *trigger)
{
    const int tiles = results->layout.x.count * results->layout.y.count;
    const float *figures = gst_cvis_tile_results_tiles(results, trigger->stat, 0);
    g_return_val_if_fail(figures, 0);
    g_autoptr(GArray) flags = g_array_sized_new(FALSE, FALSE, sizeof(bool), tiles);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    bool *waiting = (bool *)g_array_set_size(flags, tiles)->data;
    const Search search = {&results->layout, trigger, figures, waiting, members};
    const float sign = trigger->below ? -1 : 1;
    const float threshold = sign * (float)trigger->threshold;
    for (int tile = 0; tile < tiles; tile++)
        waiting[tile] = sign * figures[tile] > threshold;

    int regions = 0;
    for (bool *next = waiting; (next = memchr(next, true, waiting + tiles - next));)
        add_meta(buffer, &search, take_region(&search, (int)(next - waiting)), regions++);
    return regions;
}
