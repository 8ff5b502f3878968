#include "calibration/document.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/error.h"

#define LINE_REGEX (G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF)

char *cvis_plain_name(const char *text)
{
    GString *name = g_string_new(NULL);
    for (; *text; text++)
        if (g_ascii_isalnum(*text))
            g_string_append_c(name, g_ascii_tolower(*text));
    return g_string_free(name, FALSE);
}

static CvisNode *new_node(CvisDocument *document, const char *file)
{
    CvisNode *node = g_new(CvisNode, 1);
    *node = (CvisNode){.file = file, .name = "", .parent = document->open, .weight = 1};
    g_ptr_array_add(document->nodes, node);
    return node;
}

static CvisStatus add_node(CvisDocument *document, const char *key, int weight)
{
    CvisNode *parent = document->open;
    document->weight += weight;
    document->key_count += key != NULL;
    if (document->weight > CVIS_DOCUMENT_MAX_NODES || document->key_count > CVIS_DOCUMENT_MAX_KEYS)
        return cvis_fail(CVIS_ERROR_FILE, "%s: has more than %d keys or %d values", parent->file,
                         CVIS_DOCUMENT_MAX_KEYS, CVIS_DOCUMENT_MAX_NODES);

    CvisNode *node = new_node(document, parent->file);
    if (key) {
        g_autofree char *name = cvis_plain_name(key);
        node->key = g_string_chunk_insert(document->strings, key);
        node->name = g_string_chunk_insert(document->strings, name);
    }
    node->weight = weight;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->child_count++;
    parent->weight += weight;
    return CVIS_OK;
}

CvisStatus cvis_document_add(CvisDocument *document, const char *key, const char *text)
{
    /* Files may hold whole undistortion maps. No reader wants a list this long. */
    if (!key && document->open->child_count > 64)
        return CVIS_OK;
    CVIS_TRY(add_node(document, key, 1));
    document->open->last->text = g_string_chunk_insert(document->strings, text);
    return CVIS_OK;
}

CvisStatus cvis_document_add_alias(CvisDocument *document, const char *key,
                                   const CvisNode *original)
{
    CVIS_TRY(add_node(document, key, original->weight));
    CvisNode *alias = document->open->last;
    alias->text = original->text;
    alias->first = original->first;
    alias->child_count = original->child_count;
    return CVIS_OK;
}

CvisStatus cvis_document_open(CvisDocument *document, const char *key)
{
    if (++document->depth > CVIS_DOCUMENT_MAX_DEPTH)
        return cvis_fail(CVIS_ERROR_FILE, "%s: is nested more than %d levels deep",
                         document->root->file, CVIS_DOCUMENT_MAX_DEPTH);
    CVIS_TRY(add_node(document, key, 1));
    document->open = document->open->last;
    return CVIS_OK;
}

CvisNode *cvis_document_close(CvisDocument *document)
{
    CvisNode *closed = document->open;
    document->depth--;
    document->open = closed->parent;
    document->open->weight += closed->weight - 1;
    return closed;
}

void cvis_document_clear(CvisDocument *document)
{
    if (document->nodes) {
        g_ptr_array_unref(document->nodes);
        g_string_chunk_free(document->strings);
    }
    *document = (CvisDocument){0};
}

void cvis_text_replace(char **text, const char *pattern, const char *replacement)
{
    /* Compiling to machine code pays only for files that hold whole maps. */
    const GRegexCompileFlags speed = strlen(*text) > 100000 ? G_REGEX_OPTIMIZE : 0;
    g_autoptr(GRegex) regex = g_regex_new(pattern, LINE_REGEX | speed, 0, NULL);
    char *replaced = g_regex_replace(regex, *text, -1, 0, replacement, 0, NULL);
    if (replaced) {
        g_free(*text);
        *text = replaced;
    }
}

/* NULL for a binary file. Keys and numbers are ASCII, so comments in any encoding do no harm. */
static char *decode(const char *bytes, size_t size)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL);
    return memchr(bytes, 0, size) ? NULL : g_utf8_make_valid(bytes, (gssize)size);
}

static const char *skip_comments(const char *text)
{
    for (text += strspn(text, " \n"); *text == '#' || *text == ';'; text += strspn(text, " \n"))
        text += strcspn(text, "\n");
    return text;
}

CvisStatus cvis_document_parse(const char *file, const char *bytes, size_t size,
                               CvisDocument *document)
{
    *document = (CvisDocument){
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(4096),
    };
    document->root = new_node(document, g_string_chunk_insert(document->strings, file));
    document->open = document->root;

    g_autofree char *text = decode(bytes, size);
    if (!text)
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: is not a text file; unpack it if it is compressed, and save "
                         "NumPy's, pickle's or MATLAB's data as JSON or YAML",
                         file);
    /* What editors add, and what comes along when a file is copied from a web page. */
    cvis_text_replace(&text, "\ufeff|\u200b|\\x1a|^```\\w*+", "");
    cvis_text_replace(&text, "\\r\\n?", "\n");
    cvis_text_replace(&text, "\u00a0", " ");
    cvis_text_replace(&text, "\u2212", "-");
    document->has_tabs = strchr(text, '\t') != NULL;
    if (document->has_tabs)
        g_strdelimit(text, "\t", ' ');

    const char *start = skip_comments(text);
    if (!*start)
        return cvis_fail(CVIS_ERROR_FILE, "%s: is empty", file);
    if (*start == '<')
        return cvis_parse_xml(text, document);
    if (g_regex_match_simple("\\[[\\w/ .-]++\\]|\\w++ *+=", start, LINE_REGEX,
                             G_REGEX_MATCH_ANCHORED))
        return cvis_parse_ini(&text, document);
    return cvis_parse_yaml(&text, document);
}

CvisStatus cvis_document_load(const char *path, CvisDocument *document)
{
    *document = (CvisDocument){0};
    GStatBuf info;
    if (g_stat(path, &info) != 0)
        return cvis_fail(CVIS_ERROR_FILE, "%s: cannot be opened: %s", path, g_strerror(errno));
    if (!S_ISREG(info.st_mode))
        return cvis_fail(CVIS_ERROR_FILE, "%s: is a %s, not a file", path,
                         S_ISDIR(info.st_mode) ? "directory" : "device, pipe or socket");
    /* This also stops at the kernel's endless files, which claim a size of 0. */
    if (info.st_size == 0)
        return cvis_fail(CVIS_ERROR_FILE, "%s: is empty", path);
    if (info.st_size > CVIS_DOCUMENT_MAX_BYTES)
        return cvis_fail(CVIS_ERROR_FILE, "%s: is larger than the limit of %d MiB", path,
                         CVIS_DOCUMENT_MAX_BYTES >> 20);

    g_autofree char *bytes = NULL;
    g_autoptr(GError) error = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, &error))
        return cvis_fail(CVIS_ERROR_FILE, "%s: cannot be read: %s", path, error->message);
    return cvis_document_parse(path, bytes, size, document);
}
