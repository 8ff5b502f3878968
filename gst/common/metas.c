#include "common/metas.h"

#include <gst/video/video.h>

static bool tag_holds(const char *tag, GstCvisUnchanged unchanged)
{
    if (g_str_equal(tag, GST_META_TAG_VIDEO_SIZE_STR) ||
        g_str_equal(tag, GST_META_TAG_VIDEO_ORIENTATION_STR))
        return unchanged.positions;
    if (g_str_equal(tag, GST_META_TAG_VIDEO_COLORSPACE_STR))
        return unchanged.colours;
    return g_str_equal(tag, GST_META_TAG_VIDEO_STR);
}

static bool meta_holds(const GstMeta *meta, GstCvisUnchanged unchanged)
{
    /* It holds boxes, but older versions of GStreamer do not tag it so. */
    if (g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI"))
        return unchanged.positions;
    for (const char *const *tag = gst_meta_api_type_get_tags(meta->info->api); tag && *tag; tag++)
        if (!tag_holds(*tag, unchanged))
            return false;
    return true;
}

void gst_cvis_carry_metas(GstBuffer *input, GstBuffer *output, GstCvisUnchanged unchanged)
{
    gst_buffer_copy_into(output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    GST_BUFFER_FLAG_UNSET(output, GST_BUFFER_FLAG_GAP);
    gpointer state = NULL;
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta(input, &state));) {
        GstMetaTransformCopy whole = {.region = FALSE, .size = -1};
        if (meta->info->transform_func && meta_holds(meta, unchanged))
            meta->info->transform_func(output, meta, input, _gst_meta_transform_copy, &whole);
    }
}

GstBuffer *gst_cvis_buffer_for_metas(GstBuffer *input)
{
    if (gst_buffer_is_writable(input))
        return input;
    GstBuffer *copy = gst_buffer_copy(input);
    /* A pool throws away a buffer that returns while its memory is still in use. */
    if (input->pool)
        gst_buffer_add_parent_buffer_meta(copy, input);
    gst_buffer_unref(input);
    return copy;
}
