/* XML as OpenCV's FileStorage writes it: elements are keys, and <_> is an item of a list. */
#include <string.h>

#include "calibration/document.h"
#include "core/error.h"

typedef struct {
    CvisDocument *document;
    GString *text;
    int depth;
    CvisStatus status;
} Builder;

static void start_element(GMarkupParseContext *context, const char *name, const char **attributes,
                          const char **values, void *data, GError **error)
{
    Builder *builder = data;
    g_string_truncate(builder->text, 0);
    if (builder->depth++ == 0)
        return;
    builder->status = cvis_document_open(builder->document, strcmp(name, "_") == 0 ? NULL : name);
    if (builder->status != CVIS_OK)
        g_set_error_literal(error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "past a limit");
}

static void end_element(GMarkupParseContext *context, const char *name, void *data, GError **error)
{
    Builder *builder = data;
    if (builder->status != CVIS_OK || --builder->depth == 0)
        return;
    CvisNode *closed = cvis_document_close(builder->document);
    if (!closed->first)
        closed->text = g_strstrip(g_string_chunk_insert(
            builder->document->strings, g_strdelimit(builder->text->str, "\"", ' ')));
}

static void add_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                     GError **error)
{
    const Builder *builder = data;
    g_string_append_len(builder->text, text, (gssize)length);
}

CvisStatus cvis_parse_xml(const char *text, CvisDocument *document)
{
    static const GMarkupParser parser = {
        .start_element = start_element,
        .end_element = end_element,
        .text = add_text,
    };
    g_autoptr(GString) element_text = g_string_new(NULL);
    Builder builder = {.document = document, .text = element_text};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &builder, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_markup_parse_context_parse(context, text, -1, &error)) {
        CVIS_TRY(builder.status);
        return cvis_fail(CVIS_ERROR_FILE, "%s: is not valid XML: %s", document->root->file,
                         error->message);
    }
    if (!g_markup_parse_context_end_parse(context, &error))
        return cvis_fail(CVIS_ERROR_FILE, "%s: seems truncated: %s", document->root->file,
                         error->message);
    return CVIS_OK;
}
