#include "calibration/packed.h"

#include <math.h>
#include <string.h>

#define MAX_TEXT 1024
#define OPENCV_HEADER 24

/* `type` is OpenCV's letter for a double, a float or an int. */
static bool unpack(const guchar *bytes, size_t size, char type, CvisNumbers *numbers)
{
    const size_t width = type == 'd' ? 8 : 4;
    if (size % width != 0 || numbers->count + size / width > CVIS_NODE_MAX_NUMBERS)
        return false;
    for (size_t at = 0; at < size; at += width) {
        union {
            double d;
            float f;
            int32_t i;
        } packed;
        memcpy(&packed, bytes + at, width);
        const double narrow = type == 'f' ? packed.f : (double)packed.i;
        const double value = type == 'd' ? packed.d : narrow;
        if (!isfinite(value))
            return false;
        numbers->values[numbers->count++] = value;
    }
    return true;
}

static guchar *decode(const char *text, gsize *size)
{
    return g_base64_decode(text && strnlen(text, MAX_TEXT) < MAX_TEXT ? text : "", size);
}

bool cvis_unpack_opencv(const char *text, CvisNumbers *numbers)
{
    gsize size = 0;
    const char *mark = "$base64$";
    g_autofree guchar *bytes =
        decode(g_str_has_prefix(text, mark) ? text + strlen(mark) : text, &size);
    if (size < OPENCV_HEADER)
        return false;
    g_autofree char *type = g_strchomp(g_strndup((const char *)bytes, OPENCV_HEADER));
    return cvis_name_matches(type, "\\d?[dfi]") &&
           unpack(bytes + OPENCV_HEADER, size - OPENCV_HEADER, type[strlen(type) - 1], numbers);
}

static const CvisNode *item(const CvisNode *list, int index)
{
    const CvisNode *node = list ? list->first : NULL;
    for (; node && index > 0; index--)
        node = node->next;
    return node;
}

static bool says(const CvisNode *node, const char *pattern)
{
    return node && node->text && cvis_name_matches(node->text, pattern);
}

bool cvis_is_numpy_array(const CvisNode *node)
{
    return cvis_node_child(node, "args") && cvis_node_child(node, "state");
}

/* The state is (version, shape, dtype, whether stored by columns, bytes). */
bool cvis_unpack_numpy(const CvisNode *array, CvisNumbers *numbers)
{
    const CvisNode *state = cvis_node_child(array, "state");
    const CvisNode *dtype = item(state, 2);
    const CvisNode *type = item(cvis_node_child(dtype, "args"), 0);
    const CvisNode *data = item(state, 4);
    if (!data || !says(type, "f[48]") || !says(item(cvis_node_child(dtype, "state"), 1), "<") ||
        !says(item(state, 3), "false"))
        return false;
    gsize size = 0;
    g_autofree guchar *bytes = decode(data->text, &size);
    return size > 0 && unpack(bytes, size, says(type, "f8") ? 'd' : 'f', numbers);
}
