#include "common/tensor.h"

#include "common/report.h"

#define MAX_RANK 16 /* NNStreamer's */

static const struct {
    const char *name;
    size_t bytes;
} types[] = {
    [CVIS_SAMPLE_FLOAT32] = {"float32", 4}, [CVIS_SAMPLE_FLOAT16] = {"float16", 2},
    [CVIS_SAMPLE_UINT8] = {"uint8", 1},     [CVIS_SAMPLE_INT8] = {"int8", 1},
    [CVIS_SAMPLE_UINT16] = {"uint16", 2},
};

size_t gst_cvis_tensor_sample_bytes(CvisSampleType type)
{
    return types[type].bytes;
}

/* NNStreamer fills the dimensions past the rank with ones or with zeros. */
static bool parse_dimensions(const char *text, int dimensions[3])
{
    g_auto(GStrv) words = g_strsplit(text, ":", MAX_RANK);
    dimensions[0] = dimensions[1] = dimensions[2] = 1;
    for (int index = 0; words[index]; index++) {
        guint64 value = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(words[index]), 10, index < 3,
                                        index < 3 ? G_MAXINT : 1, &value, NULL))
            return false;
        if (index < 3)
            dimensions[index] = (int)value;
    }
    return words[0] != NULL;
}

CvisStatus gst_cvis_tensor_parse(const GstStructure *fields, GstCvisTensor *tensor)
{
    const char *type = gst_structure_get_string(fields, "types");
    const char *text = gst_structure_get_string(fields, "dimensions");
    if (!text && gst_structure_has_field(fields, "dimensions"))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "GStreamer did not read the tensor's dimensions as text: give three, "
                         "as in 640:480:1, or write (string) before them");
    if (!type || !text)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "tensor caps need \"types\" and \"dimensions\"");

    *tensor = (GstCvisTensor){0};
    while (!g_str_equal(type, types[tensor->type].name))
        if (++tensor->type == G_N_ELEMENTS(types))
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "the tensor's type is %s, not float32, float16, uint8, int8 or uint16",
                             type);
    int dimensions[3];
    if (!parse_dimensions(text, dimensions))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the tensor's dimensions are %s, but one image has "
                         "channels:width:height or width:height:channels, and then only ones",
                         text);

    tensor->planar = dimensions[0] == 2 || dimensions[0] > 4;
    tensor->width = dimensions[tensor->planar ? 0 : 1];
    tensor->height = dimensions[tensor->planar ? 1 : 2];
    tensor->channels = dimensions[tensor->planar ? 2 : 0];
    return CVIS_OK;
}

GstStructure *gst_cvis_tensor_to_structure(const GstCvisTensor *tensor)
{
    g_autofree char *dimensions =
        tensor->planar
            ? g_strdup_printf("%d:%d:%d:1", tensor->width, tensor->height, tensor->channels)
            : g_strdup_printf("%d:%d:%d:1", tensor->channels, tensor->width, tensor->height);
    return gst_structure_new(GST_CVIS_TENSORS, "format", G_TYPE_STRING, "static", "num_tensors",
                             G_TYPE_INT, 1, "types", G_TYPE_STRING, types[tensor->type].name,
                             "dimensions", G_TYPE_STRING, dimensions, NULL);
}

static void append_string(GValue *list, const char *text)
{
    GValue value = G_VALUE_INIT;
    g_value_set_string(g_value_init(&value, G_TYPE_STRING), text);
    gst_value_list_append_and_take_value(list, &value);
}

void gst_cvis_tensor_allow_trailing_ones(GstStructure *fields)
{
    const char *given = gst_structure_get_string(fields, "dimensions");
    if (!given)
        return;
    GValue spellings = G_VALUE_INIT;
    append_string(g_value_init(&spellings, GST_TYPE_LIST), given);

    g_autoptr(GString) spelling = g_string_new(given);
    while (g_str_has_suffix(spelling->str, ":1"))
        g_string_truncate(spelling, spelling->len - 2);
    for (int ones = 0; ones < MAX_RANK; ones++) {
        if (!g_str_equal(spelling->str, given))
            append_string(&spellings, spelling->str);
        g_string_append(spelling, ":1");
    }
    gst_structure_take_value(fields, "dimensions", &spellings);
}
