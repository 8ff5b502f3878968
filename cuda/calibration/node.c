#include "calibration/node.h"

#include <math.h>
#include <string.h>

#include "calibration/packed.h"
#include "core/error.h"

#define SEPARATORS " \n,;[]()"
#define MAX_NAME_LENGTH 80
#define MAX_MATRIX_KEYS 7

static GRegex *compile(const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", pattern);
    return g_regex_new(whole, G_REGEX_RAW, 0, NULL);
}

static bool matches(const GRegex *regex, const char *name)
{
    return strnlen(name, MAX_NAME_LENGTH) < MAX_NAME_LENGTH && g_regex_match(regex, name, 0, NULL);
}

bool cvis_name_matches(const char *name, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    return matches(regex, name);
}

static const CvisNode *first_named(const CvisNode *scope, const char *key)
{
    g_autofree char *name = cvis_plain_name(key);
    for (const CvisNode *child = scope->first; child; child = child->next)
        if (strcmp(child->name, name) == 0)
            return child;
    return NULL;
}

const CvisNode *cvis_node_child(const CvisNode *scope, const char *key)
{
    return scope ? first_named(scope, key) : NULL;
}

CvisNodeShape cvis_node_shape(const CvisNode *node)
{
    if (node->text)
        return *node->text && !strpbrk(node->text, " \n[") ? CVIS_NODE_WORD : CVIS_NODE_NUMBERS;
    if (!node->first || !node->first->key)
        return CVIS_NODE_NUMBERS;
    /* A camera's map may have `rows` or `data` too, but among more keys than a matrix has. */
    const bool is_matrix = node->child_count <= MAX_MATRIX_KEYS &&
                           (cvis_node_child(node, "data") || cvis_node_child(node, "rows") ||
                            cvis_node_child(node, "z") || cvis_is_numpy_array(node));
    return is_matrix ? CVIS_NODE_NUMBERS : CVIS_NODE_MAP;
}

const CvisNode *cvis_node_find(const CvisNode *scope, CvisNodeShape shape, const char *patterns)
{
    if (!scope)
        return NULL;
    g_auto(GStrv) choices = g_strsplit(patterns, " ", -1);
    for (char **choice = choices; *choice; choice++) {
        g_autoptr(GRegex) regex = compile(*choice);
        for (const CvisNode *child = scope->first; child; child = child->next)
            if (child->key && matches(regex, child->name) &&
                (shape == CVIS_NODE_ANY || shape == cvis_node_shape(child)))
                return child;
    }
    return NULL;
}

CvisStatus cvis_node_fail(const CvisNode *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const char *file = node->file;
    g_autoptr(GString) path = g_string_new(NULL);
    for (const CvisNode *step = node; step; step = step->parent) {
        if (!step->key)
            continue;
        g_autofree char *part = g_strdup_printf("%.60s%s", step->key, path->len ? "." : "");
        g_string_prepend(path, part);
    }
    if (path->len == 0)
        return cvis_fail(CVIS_ERROR_FILE, "%s: %s", file, cause);
    return cvis_fail(CVIS_ERROR_FILE, "%s: `%s` %s", file, path->str, cause);
}

CvisStatus cvis_node_require(const CvisNode *scope, const char *key, const CvisNode **child)
{
    *child = first_named(scope, key);
    if (*child)
        return CVIS_OK;
    cvis_node_fail(scope, "has no `%s`", key);
    return CVIS_ERROR_FILE;
}

static CvisStatus gather_text(const CvisNode *node, CvisNumbers *numbers)
{
    const char *text = node->text;
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        const size_t length = strcspn(text, SEPARATORS);
        char *end = NULL;
        const double value = g_ascii_strtod(text, &end);
        if (end != text + length || !isfinite(value))
            return cvis_node_fail(node, "holds \"%.*s\", which is not a finite number",
                                  (int)MIN(length, 40), text);
        if (numbers->count == CVIS_NODE_MAX_NUMBERS)
            return cvis_node_fail(node, "has more than %d numbers", CVIS_NODE_MAX_NUMBERS);
        numbers->values[numbers->count++] = value;
        text = end;
    }
    return CVIS_OK;
}

/* Writers swap rows and columns and forget to raise them, but too few numbers mean lost ones. */
static CvisStatus check_declared_count(const CvisNode *matrix, int count)
{
    const CvisNode *rows = cvis_node_child(matrix, "rows");
    const CvisNode *columns = cvis_node_child(matrix, "cols");
    if (!rows || !columns || !rows->text || !columns->text)
        return CVIS_OK;
    if (count < g_ascii_strtod(rows->text, NULL) * g_ascii_strtod(columns->text, NULL))
        return cvis_node_fail(matrix, "is declared %.9s x %.9s, but has only %d numbers",
                              rows->text, columns->text, count);
    return CVIS_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): it stops after a few levels. */
static CvisStatus gather(const CvisNode *node, int depth, CvisNumbers *numbers)
{
    if (node->text)
        return cvis_unpack_opencv(node->text, numbers) ? CVIS_OK : gather_text(node, numbers);
    if (cvis_is_numpy_array(node))
        return cvis_unpack_numpy(node, numbers)
                   ? CVIS_OK
                   : cvis_node_fail(node, "is a NumPy array, but no small one of finite floats "
                                          "in rows; save it with tolist()");
    if (depth > 4)
        return cvis_node_fail(node, "is nested too deeply for a matrix");
    if (!node->first || !node->first->key) {
        for (const CvisNode *item = node->first; item; item = item->next)
            CVIS_TRY(gather(item, depth + 1, numbers));
        return CVIS_OK;
    }

    static const char *const vector[] = {"x", "y", "z", NULL};
    static const char *const matrix[] = {"data", NULL};
    const int before = numbers->count;
    for (const char *const *key = cvis_node_child(node, "z") ? vector : matrix; *key; key++) {
        const CvisNode *part = NULL;
        CVIS_TRY(cvis_node_require(node, *key, &part));
        CVIS_TRY(gather(part, depth + 1, numbers));
    }
    return check_declared_count(node, numbers->count - before);
}

CvisStatus cvis_node_numbers(const CvisNode *node, CvisNumbers *numbers)
{
    *numbers = (CvisNumbers){0};
    CVIS_TRY(gather(node, 0, numbers));

    /* OpenCV takes the first of two equal keys and Python the last. A dump of a ROS topic repeats
     * one message many times, so a few repeats are enough to check. */
    int repeats = 0;
    for (const CvisNode *other = node->next; other && node->key && repeats < 8;
         other = other->next) {
        if (g_strcmp0(other->key, node->key) != 0)
            continue;
        repeats++;
        CvisNumbers again = {0};
        CVIS_TRY(gather(other, 0, &again));
        bool same = again.count == numbers->count;
        for (int i = 0; i < again.count; i++)
            same = same && again.values[i] == numbers->values[i];
        if (!same)
            return cvis_node_fail(node, "is there twice, with different numbers; remove one");
    }
    return CVIS_OK;
}

CvisStatus cvis_node_read(const CvisNode *node, int count, double *values)
{
    CvisNumbers numbers;
    CVIS_TRY(cvis_node_numbers(node, &numbers));
    memcpy(values, numbers.values, count * sizeof *values);
    if (numbers.count == count)
        return CVIS_OK;
    if (count == 1 && numbers.count > 1 && node->text)
        return cvis_node_fail(node,
                              "is \"%.40s\", but must be one number, with a decimal point "
                              "and no comma",
                              node->text);
    return cvis_node_fail(node, "has %d numbers, but must have %d", numbers.count, count);
}

CvisStatus cvis_node_read_child(const CvisNode *scope, const char *key, int count, double *values)
{
    const CvisNode *child = NULL;
    CVIS_TRY(cvis_node_require(scope, key, &child));
    return cvis_node_read(child, count, values);
}
