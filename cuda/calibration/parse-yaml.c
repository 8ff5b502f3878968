/* YAML and JSON, with the liberties that OpenCV's FileStorage takes in both. */
#include <string.h>
#include <yaml.h>

#include "calibration/packed.h"
#include "core/error.h"

typedef struct {
    CvisDocument *document;
    GHashTable *anchors;
    char *key; /* read, and waiting for its value */
    int depth;
    struct {
        bool is_map;
        char *anchor;
    } levels[CVIS_DOCUMENT_MAX_DEPTH + 2];
} Builder;

static void make_standard(char **text)
{
    /* "%YAML:1.0" is no valid directive, and JSON has no comments. */
    cvis_text_replace(text, "^ *+%.*|(?<![^ \\n])//[^\"\\n]*+(*SKIP)$", "");
    /* "data:[" lacks a space. */
    cvis_text_replace(text, "^( *+[A-Za-z_][\\w.]*+):(?=[^ \\n])", "\\1: ");
    /* KITTI's tracking files leave out some colons. */
    cvis_text_replace(text, "^([A-Za-z]\\w*+)((?: ++[-+.\\deE]++){9,16} *+)$", "\\1:\\2");
    /* \' and Windows paths are no valid escapes; values that are read hold none but \n. */
    cvis_text_replace(text, "\\\\\\\\|\\\\(?![\"n\\n])", "/");
}

/* The outermost map of each YAML document is the root, since OpenCV appends by adding one. */
static CvisStatus open_level(Builder *builder, const char *key, bool is_map,
                             const yaml_char_t *anchor)
{
    if (builder->depth > 0)
        CVIS_TRY(cvis_document_open(builder->document, key));
    builder->depth++;
    builder->levels[builder->depth].is_map = is_map;
    builder->levels[builder->depth].anchor = g_strdup((const char *)anchor);
    return CVIS_OK;
}

/* `<<: *other`, or a list of those, gives the open map the keys that it lacks. */
static CvisStatus merge_keys(CvisDocument *document)
{
    const CvisNode *merged = document->open->first;
    while (merged && g_strcmp0(merged->key, "<<") != 0)
        merged = merged->next;
    if (!merged || !merged->first)
        return CVIS_OK;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (const CvisNode *own = document->open->first; own; own = own->next)
        g_hash_table_add(present, (char *)own->name);
    const bool is_list = !merged->first->key;
    for (const CvisNode *map = is_list ? merged->first : merged; map;
         map = is_list ? map->next : NULL)
        for (const CvisNode *entry = map->first; entry; entry = entry->next)
            if (g_hash_table_add(present, (char *)entry->name))
                CVIS_TRY(cvis_document_add_alias(document, entry->key, entry));
    return CVIS_OK;
}

/* An anchor counts only once its node is closed, so aliases make no cycles. */
static CvisStatus close_level(Builder *builder)
{
    if (builder->depth > 1)
        CVIS_TRY(merge_keys(builder->document));
    char *anchor = g_steal_pointer(&builder->levels[builder->depth].anchor);
    CvisNode *closed = --builder->depth > 0 ? cvis_document_close(builder->document) : NULL;
    if (closed)
        cvis_unpack_numpy_scalar(builder->document, closed);
    if (anchor)
        g_hash_table_insert(builder->anchors, anchor, closed);
    return CVIS_OK;
}

static CvisStatus add_scalar(Builder *builder, const char *key, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (!key && builder->levels[builder->depth].is_map) {
        builder->key = g_strdup(text);
        return CVIS_OK;
    }
    CvisNode *parent = builder->document->open;
    const CvisNode *previous = parent->last;
    CVIS_TRY(cvis_document_add(builder->document, key, text));
    if (event->data.scalar.anchor && parent->last != previous)
        g_hash_table_insert(builder->anchors, g_strdup((const char *)event->data.scalar.anchor),
                            parent->last);
    return CVIS_OK;
}

static CvisStatus add_alias(Builder *builder, const char *key, const yaml_event_t *event)
{
    const CvisNode *original = g_hash_table_lookup(builder->anchors, event->data.alias.anchor);
    if (!original)
        return cvis_fail(CVIS_ERROR_FILE, "%s: line %zu: the alias *%.40s has no anchor before it",
                         builder->document->root->file, event->start_mark.line + 1,
                         event->data.alias.anchor);
    return cvis_document_add_alias(builder->document, key, original);
}

static CvisStatus take_event(Builder *builder, const yaml_event_t *event)
{
    g_autofree char *key = g_steal_pointer(&builder->key);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, key, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, key, event);
    case YAML_MAPPING_START_EVENT:
        return open_level(builder, key, true, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return open_level(builder, key, false, event->data.sequence_start.anchor);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return close_level(builder);
    case YAML_STREAM_END_EVENT:
        return merge_keys(builder->document);
    default:
        return CVIS_OK;
    }
}

static CvisStatus fail_syntax(const Builder *builder, const yaml_parser_t *parser, const char *text)
{
    const CvisNode *node = builder->document->open;
    while (node->parent && node->parent->parent)
        node = node->parent;
    g_autofree char *where = node->key ? g_strdup_printf(", in `%.60s`", node->key) : g_strdup("");
    const char *hint = builder->document->has_tabs ? "; are tabs and spaces mixed?" : "";
    if (parser->problem_mark.index >= (size_t)g_utf8_strlen(text, -1))
        hint = "; the file seems truncated";
    return cvis_fail(CVIS_ERROR_FILE, "%s: is not valid YAML or JSON at line %zu%s: %s%s",
                     node->file, parser->problem_mark.line + 1, where,
                     parser->problem ? parser->problem : "out of memory", hint);
}

CvisStatus cvis_parse_yaml(char **text, CvisDocument *document)
{
    make_standard(text);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return cvis_fail(CVIS_ERROR_MEMORY, "too little memory for a YAML parser");
    yaml_parser_set_input_string(&parser, (const unsigned char *)*text, strlen(*text));

    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = {.document = document, .anchors = anchors};
    CvisStatus status = CVIS_OK;
    for (bool more = true; more && status == CVIS_OK;) {
        yaml_event_t event;
        status = yaml_parser_parse(&parser, &event) ? take_event(&builder, &event)
                                                    : fail_syntax(&builder, &parser, *text);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }

    for (int depth = 0; depth <= builder.depth; depth++)
        g_free(builder.levels[depth].anchor);
    g_free(builder.key);
    yaml_parser_delete(&parser);
    return status;
}
