#include "common/description.h"

#include <gst/video/video.h>
#include <math.h>

#define VERSION 1
/* Kernels multiply these numbers with each other as floats. */
#define LARGEST 1e12
#define CAPS_PREFIX "cvis-"

static const struct {
    const char *name, *unit;
} kinds[] = {
    [GST_CVIS_KIND_PICTURE] = {"picture", NULL},
    [GST_CVIS_KIND_DISPARITY] = {"disparity", "pixel"},
    [GST_CVIS_KIND_DEPTH] = {"depth", "metre"},
    [GST_CVIS_KIND_POINTS] = {"points", "metre"},
};

typedef enum {
    GROUP_VALUES,
    GROUP_CAMERA,
    GROUP_RIG,
} Group;

static const struct {
    const char *name;
    size_t offset;
    Group group;
} numbers[] = {
    {CAPS_PREFIX "scale", offsetof(GstCvisDescription, scale), GROUP_VALUES},
    {CAPS_PREFIX "offset", offsetof(GstCvisDescription, offset), GROUP_VALUES},
    {CAPS_PREFIX "fx", offsetof(GstCvisDescription, camera.fx), GROUP_CAMERA},
    {CAPS_PREFIX "fy", offsetof(GstCvisDescription, camera.fy), GROUP_CAMERA},
    {CAPS_PREFIX "cx", offsetof(GstCvisDescription, camera.cx), GROUP_CAMERA},
    {CAPS_PREFIX "cy", offsetof(GstCvisDescription, camera.cy), GROUP_CAMERA},
    {CAPS_PREFIX "baseline", offsetof(GstCvisDescription, baseline), GROUP_RIG},
    {CAPS_PREFIX "doffs", offsetof(GstCvisDescription, doffs), GROUP_RIG},
};

/* Caps and metas have the same fields, but a meta's names lack the prefix. */
typedef enum {
    IN_CAPS = 0,
    IN_META = sizeof CAPS_PREFIX - 1,
} Naming;
#define FIELD(name) (&(CAPS_PREFIX name)[naming])

static double number_at(const GstCvisDescription *description, size_t index)
{
    return G_STRUCT_MEMBER(double, description, numbers[index].offset);
}

void gst_cvis_description_register(void)
{
    static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
    /* An application registers them itself to deserialise them before the plugin has loaded. */
    const char *const names[] = {GST_CVIS_DEPTH_META, GST_CVIS_CAMERA_META,
                                 GST_CVIS_CONFIDENCE_META};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        if (!gst_meta_get_info(names[index]))
            gst_meta_register_custom(names[index], tags, NULL, NULL, NULL);
}

bool gst_cvis_description_equal(const GstCvisDescription *a, const GstCvisDescription *b)
{
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        if (number_at(a, index) != number_at(b, index))
            return false;
    return a->kind == b->kind;
}

static bool has_int(const GstStructure *fields, const char *name, int expected)
{
    int value = 0;
    return gst_structure_get_int(fields, name, &value) && value == expected;
}

static bool read_fields(const GstStructure *fields, Naming naming, int width, int height,
                        GstCvisDescription *description)
{
    const char *kind = gst_structure_get_string(fields, FIELD("kind"));
    if (!kind || !has_int(fields, FIELD("version"), VERSION))
        return false;
    GstCvisDescription read = {0};
    while (!g_str_equal(kind, kinds[read.kind].name))
        if (++read.kind == G_N_ELEMENTS(kinds))
            return false;

    const bool same_size =
        has_int(fields, FIELD("width"), width) && has_int(fields, FIELD("height"), height);
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++) {
        double *number = G_STRUCT_MEMBER_P(&read, numbers[index].offset);
        if (same_size || numbers[index].group == GROUP_VALUES)
            gst_structure_get_double(fields, numbers[index].name + naming, number);
        if (!(fabs(*number) <= LARGEST))
            return false;
    }
    if (read.kind != GST_CVIS_KIND_PICTURE && read.scale < 1 / LARGEST)
        return false;
    *description = read;
    return true;
}

static void write_fields(const GstCvisDescription *description, Naming naming, int width,
                         int height, GstStructure *fields)
{
    const bool known[] = {
        [GROUP_VALUES] = description->kind != GST_CVIS_KIND_PICTURE,
        [GROUP_CAMERA] = description->camera.fx != 0,
        [GROUP_RIG] = description->baseline != 0,
    };
    gst_structure_set(fields, FIELD("version"), G_TYPE_INT, VERSION, FIELD("kind"), G_TYPE_STRING,
                      kinds[description->kind].name, FIELD("width"), G_TYPE_INT, width,
                      FIELD("height"), G_TYPE_INT, height, NULL);
    if (known[GROUP_VALUES])
        gst_structure_set(fields, FIELD("unit"), G_TYPE_STRING, kinds[description->kind].unit,
                          NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        if (known[numbers[index].group])
            gst_structure_set(fields, numbers[index].name + naming, G_TYPE_DOUBLE,
                              number_at(description, index), NULL);
}

bool gst_cvis_description_from_caps(const GstCaps *caps, int width, int height,
                                    GstCvisDescription *description)
{
    return read_fields(gst_caps_get_structure(caps, 0), IN_CAPS, width, height, description);
}

static GstCustomMeta *find_meta(GstBuffer *buffer)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_CVIS_DEPTH_META);
    return meta ? meta : gst_buffer_get_custom_meta(buffer, GST_CVIS_CAMERA_META);
}

bool gst_cvis_description_from_buffer(GstBuffer *buffer, int width, int height,
                                      GstCvisDescription *description)
{
    GstCustomMeta *meta = find_meta(buffer);
    return meta &&
           read_fields(gst_custom_meta_get_structure(meta), IN_META, width, height, description);
}

void gst_cvis_description_to_caps(const GstCvisDescription *description, int width, int height,
                                  GstCaps *caps)
{
    GstStructure *fields = gst_caps_get_structure(caps, 0);
    gst_cvis_description_remove_fields(fields);
    if (description->kind != GST_CVIS_KIND_PICTURE)
        write_fields(description, IN_CAPS, width, height, fields);
}

void gst_cvis_description_to_buffer(const GstCvisDescription *description, int width, int height,
                                    GstBuffer *buffer)
{
    GstCustomMeta *meta = find_meta(buffer);
    while (meta && gst_buffer_remove_meta(buffer, &meta->meta))
        meta = find_meta(buffer);

    const bool picture = description->kind == GST_CVIS_KIND_PICTURE;
    if (picture && description->camera.fx == 0)
        return;
    meta = gst_buffer_add_custom_meta(buffer, picture ? GST_CVIS_CAMERA_META : GST_CVIS_DEPTH_META);
    write_fields(description, IN_META, width, height, gst_custom_meta_get_structure(meta));
}

void gst_cvis_description_remove_fields(GstStructure *caps_structure)
{
    for (int index = gst_structure_n_fields(caps_structure) - 1; index >= 0; index--) {
        const char *name = gst_structure_nth_field_name(caps_structure, index);
        if (g_str_has_prefix(name, CAPS_PREFIX))
            gst_structure_remove_field(caps_structure, name);
    }
}
