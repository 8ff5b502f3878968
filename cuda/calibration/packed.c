#include "calibration/packed.h"

#include <math.h>
#include <string.h>

#define MAX_TEXT 1024
#define OPENCV_HEADER 24

/* `type` is OpenCV's letter for a double, a float or an int, or 'l' for an int of 64 bits. */
static bool unpack(const guchar *bytes, size_t size, char type, CvisNumbers *numbers)
{
    const size_t width = type == 'd' || type == 'l' ? 8 : 4;
    if (size % width != 0 || numbers->count + size / width > CVIS_NODE_MAX_NUMBERS)
        return false;
    for (size_t at = 0; at < size; at += width) {
        union {
            double d;
            float f;
            int32_t i;
            int64_t l;
        } packed;
        memcpy(&packed, bytes + at, width);
        const double narrow = type == 'f' ? packed.f : (double)packed.i;
        const double wide = type == 'd' ? packed.d : (double)packed.l;
        const double value = width == 8 ? wide : narrow;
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

static bool unpack_as(const CvisNode *dtype, const CvisNode *data, CvisNumbers *numbers)
{
    const CvisNode *type = item(cvis_node_child(dtype, "args"), 0);
    if (!data || !says(type, "[fi][48]") || !says(item(cvis_node_child(dtype, "state"), 1), "<"))
        return false;
    gsize size = 0;
    g_autofree guchar *bytes = decode(data->text, &size);
    const char *letters = type->text[0] == 'f' ? "fd" : "il";
    return size > 0 && unpack(bytes, size, letters[type->text[1] == '8'], numbers);
}

/* The state is (version, shape, dtype, whether stored by columns, bytes). */
bool cvis_unpack_numpy(const CvisNode *array, CvisNumbers *numbers)
{
    const CvisNode *state = cvis_node_child(array, "state");
    return says(item(state, 3), "false") && unpack_as(item(state, 2), item(state, 4), numbers);
}

/* It is the list (dtype, bytes). */
void cvis_unpack_numpy_scalar(CvisDocument *document, CvisNode *node)
{
    CvisNumbers numbers = {0};
    if (node->child_count != 2 || node->first->key ||
        !unpack_as(node->first, node->last, &numbers) || numbers.count != 1)
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    node->text = g_string_chunk_insert(document->strings,
                                       g_ascii_dtostr(text, sizeof text, numbers.values[0]));
    node->first = node->last = NULL;
    node->child_count = 0;
}
