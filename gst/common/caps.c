#include "common/caps.h"

#include "common/description.h"
#include "common/tensor.h"
#include <math.h>

static GstCaps *in_cuda_memory(const GstCaps *plain)
{
    GstCaps *caps = gst_caps_copy(plain);
    gst_caps_set_features_simple(caps,
                                 gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
    return caps;
}

void gst_cvis_add_pad_template(GstElementClass *klass, const char *name, GstPadDirection direction,
                               GstPadPresence presence, GType pad_type, const char *plain)
{
    GstCaps *system = gst_caps_from_string(plain);
    g_autoptr(GstCaps) caps = in_cuda_memory(system);
    gst_caps_append(caps, system);
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype(name, direction, presence, caps, pad_type));
}

GstCaps *gst_cvis_caps_plain(const GstCaps *caps)
{
    GstCaps *plain = gst_caps_new_empty();
    for (guint index = 0; index < gst_caps_get_size(caps); index++) {
        GstStructure *fields = gst_structure_copy(gst_caps_get_structure(caps, index));
        gst_cvis_description_remove_fields(fields);
        plain = gst_caps_merge_structure(plain, fields);
    }
    return plain;
}

GstCaps *gst_cvis_caps_with_memories(const GstCaps *plain, GstCvisDevice *device,
                                     GstPadDirection direction)
{
    GstCaps *system = gst_caps_copy(plain);
    for (guint index = 0; index < gst_caps_get_size(system); index++)
        gst_cvis_tensor_allow_trailing_ones(gst_caps_get_structure(system, index));
    if (!gst_cvis_device_is_cpu(device))
        return gst_caps_merge(in_cuda_memory(system), system);
    /* The CPU can read CUDA memory, which downloads itself, but makes none. */
    return direction == GST_PAD_SINK ? gst_caps_merge(system, in_cuda_memory(system)) : system;
}

static bool takes_any_memory(const GstCaps *caps)
{
    bool any = gst_caps_is_any(caps);
    for (guint index = 0; index < gst_caps_get_size(caps); index++)
        any |= gst_caps_features_is_any(gst_caps_get_features(caps, index));
    return any;
}

/* Whether a tee downstream has a branch that takes anything. Its caps then show only what the other
 * branches want, but a file or an application there would get CUDA memory's padded rows. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the pipeline is long. */
static bool feeds_branch_for_anything(GstPad *source)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(source);
    g_autoptr(GstCaps) template = peer ? gst_pad_get_pad_template_caps(peer) : NULL;
    if (!template || !gst_caps_is_any(template))
        return false;
    GstIterator *links = gst_pad_iterate_internal_links(peer);
    GValue link = G_VALUE_INIT;
    int branches = 0;
    bool takes_anything = false;
    bool further_on = false;
    for (; links && gst_iterator_next(links, &link) == GST_ITERATOR_OK; branches++) {
        g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(g_value_get_object(&link), NULL);
        takes_anything |= takes_any_memory(wanted);
        further_on |= feeds_branch_for_anything(g_value_get_object(&link));
        g_value_unset(&link);
    }
    g_clear_pointer(&links, gst_iterator_free);
    return further_on || (takes_anything && branches > 1);
}

static bool peer_prefers_cuda(const GstCaps *plain, GstPad *source)
{
    /* With a filter, a peer that takes anything would seem to name what the filter names. */
    g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(source, NULL);
    bool names_cuda = false;
    for (guint index = 0; index < gst_caps_get_size(wanted); index++) {
        const GstCapsFeatures *features = gst_caps_get_features(wanted, index);
        if (!gst_structure_can_intersect(gst_caps_get_structure(wanted, index),
                                         gst_caps_get_structure(plain, 0)))
            continue;
        if (gst_caps_features_is_equal(features, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY))
            return names_cuda && !feeds_branch_for_anything(source);
        names_cuda |= gst_caps_features_contains(features, GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY);
    }
    return names_cuda;
}

CvisStatus gst_cvis_caps_check_memory(GstCvisDevice *device, GstPad *source)
{
    if (!gst_cvis_device_is_cpu(device))
        return CVIS_OK;
    g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(source, NULL);
    bool only_cuda = gst_caps_get_size(wanted) > 0;
    for (guint index = 0; index < gst_caps_get_size(wanted); index++)
        only_cuda &= gst_caps_features_contains(gst_caps_get_features(wanted, index),
                                                GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY);
    if (only_cuda)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "downstream takes only CUDA memory, but the element runs on the CPU");
    return CVIS_OK;
}

GstCaps *gst_cvis_caps_choose_memory(const GstCaps *plain, GstCvisDevice *device, GstPad *source)
{
    const bool cuda = !gst_cvis_device_is_cpu(device) && peer_prefers_cuda(plain, source);
    return cuda ? in_cuda_memory(plain) : gst_caps_copy(plain);
}

bool gst_cvis_caps_prefer(GstCaps **outputs, const char *first_field, ...)
{
    va_list fields;
    va_start(fields, first_field);
    g_autoptr(GstCaps) wanted =
        gst_caps_new_full(gst_structure_new_valist("video/x-raw", first_field, fields), NULL);
    va_end(fields);
    if (!gst_caps_can_intersect(*outputs, wanted))
        return false;
    gst_caps_take(outputs, gst_caps_intersect_full(*outputs, wanted, GST_CAPS_INTERSECT_FIRST));
    return true;
}

static int settle_side(GstStructure *fields, const char *name, double wanted)
{
    int side = (int)CLAMP(round(wanted), 1, G_MAXINT);
    gst_structure_fixate_field_nearest_int(fields, name, side);
    gst_structure_get_int(fields, name, &side);
    return side;
}

void gst_cvis_caps_keep_aspect(GstStructure *fields, double width, double height)
{
    g_autoptr(GstStructure) trial = gst_structure_copy(fields);
    const int across = settle_side(trial, "width", width);
    const double wanted = fmax(round(across * height / width), 1);
    const int down = settle_side(fields, "height", wanted);
    settle_side(fields, "width", down == wanted ? across : down * width / height);
}
