#include "stereo/links.h"

static void look_at_sibling(const GValue *item, gpointer data)
{
    GstCvisLinks *links = data;
    GstElement *sibling = g_value_get_object(item);
    GST_OBJECT_LOCK(sibling);
    const GstCvisLinks its =
        sibling->numsrcpads ? GST_CVIS_LINKS_POSSIBLE : GST_CVIS_LINKS_EXPECTED;
    GST_OBJECT_UNLOCK(sibling);
    for (const GList *each = gst_element_get_pad_template_list(sibling); each; each = each->next)
        if (GST_PAD_TEMPLATE_PRESENCE(each->data) == GST_PAD_SOMETIMES)
            *links = MAX(*links, its);
}

GstCvisLinks gst_cvis_links_to_come(GstElement *element)
{
    GstCvisLinks links = GST_CVIS_LINKS_SETTLED;
    g_autoptr(GstObject) bin = gst_object_get_parent(GST_OBJECT(element));
    if (GST_IS_BIN(bin)) {
        g_autoptr(GstIterator) siblings = gst_bin_iterate_elements(GST_BIN(bin));
        gst_iterator_foreach(siblings, look_at_sibling, &links);
    }
    return links;
}
