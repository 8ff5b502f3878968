#include "common/positions.h"

#include <gst/analytics/analytics.h>
#include <gst/video/video.h>
#include <math.h>
#include <stdbool.h>

typedef struct {
    GstCvisMapPoints map;
    const void *data;
    int width, height;
} Mapping;

/* Maps a grid over the box, since a warp may bend its edges or see only its middle. Returns whether
 * any of it is in the output. */
static bool map_box(const Mapping *mapping, GstVideoRectangle *box)
{
    enum {
        CELLS = 8,
        POINTS = (CELLS + 1) * (CELLS + 1)
    };
    double points[POINTS][2];
    for (int index = 0; index < POINTS; index++) {
        const div_t at = div(index, CELLS + 1);
        points[index][0] = box->x - 0.5 + (double)box->w * at.rem / CELLS;
        points[index][1] = box->y - 0.5 + (double)box->h * at.quot / CELLS;
    }
    mapping->map(mapping->data, *points, POINTS);

    const int sides[2] = {mapping->width, mapping->height};
    int first[2];
    int length[2];
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int index = 0; index < POINTS; index++) {
            low = fmin(low, points[index][axis] + 0.5);
            high = fmax(high, points[index][axis] + 0.5);
        }
        if (high <= 0 || low >= sides[axis])
            return false;
        first[axis] = (int)CLAMP(round(low), 0, sides[axis] - 1);
        length[axis] = (int)CLAMP(round(high), first[axis] + 1, sides[axis]) - first[axis];
    }
    *box = (GstVideoRectangle){first[0], first[1], length[0], length[1]};
    return true;
}

static void map_region(const Mapping *mapping, const GstVideoRegionOfInterestMeta *region,
                       GstBuffer *output)
{
    GstVideoRectangle box = {(int)region->x, (int)region->y, (int)region->w, (int)region->h};
    if (!map_box(mapping, &box))
        return;
    GstVideoRegionOfInterestMeta *mapped = gst_buffer_add_video_region_of_interest_meta_id(
        output, region->roi_type, box.x, box.y, box.w, box.h);
    mapped->id = region->id;
    mapped->parent_id = region->parent_id;
    for (const GList *param = region->params; param; param = param->next)
        gst_video_region_of_interest_meta_add_param(mapped, gst_structure_copy(param->data));
}

/* One item of an analytics meta. Boxes cannot be edited there, so the meta is made anew. */
typedef struct {
    GstAnalyticsMtd old, copy;
    bool is_box, kept;
} Item;

static bool map_detection(const Mapping *mapping, Item *item, GstAnalyticsRelationMeta *to)
{
    GstVideoRectangle box;
    float confidence = 0;
    gst_analytics_od_mtd_get_location(&item->old, &box.x, &box.y, &box.w, &box.h, &confidence);
    return map_box(mapping, &box) && gst_analytics_relation_meta_add_od_mtd(
                                         to, gst_analytics_od_mtd_get_obj_type(&item->old), box.x,
                                         box.y, box.w, box.h, confidence, &item->copy);
}

/* Classes and tracks have no positions, and are plain bytes. */
static bool copy_label(Item *item, GstAnalyticsRelationMeta *to)
{
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&item->old);
    if (type != gst_analytics_cls_mtd_get_mtd_type() &&
        type != gst_analytics_tracking_mtd_get_mtd_type())
        return false;
    const size_t bytes = gst_analytics_mtd_get_size(&item->old);
    memcpy(gst_analytics_relation_meta_add_mtd(to, GSIZE_TO_POINTER(type), bytes, &item->copy),
           gst_analytics_relation_meta_get_mtd_data(item->old.meta, item->old.id), bytes);
    return true;
}

static GstAnalyticsRelTypes relation(const Item *from, const Item *to)
{
    return gst_analytics_relation_meta_get_relation(from->old.meta, from->old.id, to->old.id);
}

/* Whether `label` belongs to boxes, and none of them is left. */
static bool is_orphan(const Item *label, const Item *items, size_t count)
{
    bool lost = false;
    for (const Item *box = items; box < items + count; box++) {
        if (!box->is_box || !(relation(box, label) || relation(label, box)))
            continue;
        if (box->kept)
            return false;
        lost = true;
    }
    return lost;
}

static void map_analytics(const Mapping *mapping, GstAnalyticsRelationMeta *from, GstBuffer *output)
{
    GstAnalyticsRelationMeta *to = gst_buffer_add_analytics_relation_meta(output);
    const size_t count = gst_analytics_relation_get_length(from);
    Item *items = g_new0(Item, count);
    for (guint id = 0; id < count; id++) {
        Item *item = &items[id];
        item->is_box = gst_analytics_relation_meta_get_od_mtd(from, id, &item->old);
        item->old = (GstAnalyticsMtd){id, from};
        item->kept = item->is_box && map_detection(mapping, item, to);
    }
    for (Item *item = items; item < items + count; item++)
        if (!item->is_box)
            item->kept = !is_orphan(item, items, count) && copy_label(item, to);
    for (const Item *a = items; a < items + count; a++)
        for (const Item *b = items; a->kept && b < items + count; b++)
            if (b->kept && relation(a, b))
                gst_analytics_relation_meta_set_relation(to, relation(a, b), a->copy.id,
                                                         b->copy.id);
    g_free(items);
}

void gst_cvis_map_positions(GstBuffer *input, GstBuffer *output, GstCvisMapPoints map,
                            const void *data, int width, int height)
{
    const Mapping mapping = {map, data, width, height};
    gpointer state = NULL;
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta(input, &state));) {
        if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
            map_region(&mapping, (GstVideoRegionOfInterestMeta *)meta, output);
        else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
            map_analytics(&mapping, (GstAnalyticsRelationMeta *)meta, output);
    }
}
