/* Lines of key=value, with or without [sections]. */
#include <string.h>

#include "calibration/document.h"
#include "core/error.h"

#define MAX_BYTES (1 << 20)

/* Holds the keys that come before any section, which GKeyFile does not allow. */
#define TOP "top of the file"

static void make_standard(char **text)
{
    /* Comments, also after a value. Middlebury's matrices have semicolons between numbers. */
    cvis_text_replace(text, "#.*|^ *+;.*|;(?! *+[-+.\\d]).*", "");
    /* A program in a locale with decimal commas writes no decimal point at all. */
    if (!g_regex_match_simple("\\d\\.\\d", *text, G_REGEX_RAW, 0))
        cvis_text_replace(text, "(= *+-?\\d++),(\\d++(?:[eE][-+]?\\d++)? *+)$", "\\1.\\2");
    /* ROS puts a key's numbers on the lines below it. */
    cvis_text_replace(text, "\\n\\s*+(*SKIP)(?=[-+.\\d])", " ");
    cvis_text_replace(text, "^(?![^=\\n]*+=)( *+[A-Za-z][\\w ]*?)(?: (?=[-+.\\d])|:)", "\\1=");
}

static CvisStatus add_section(GKeyFile *file, const char *section, CvisDocument *document)
{
    const bool nested = strcmp(section, TOP) != 0;
    if (nested)
        CVIS_TRY(cvis_document_open(document, section));
    g_auto(GStrv) keys = g_key_file_get_keys(file, section, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value(file, section, *key, NULL);
        CVIS_TRY(cvis_document_add(document, *key, g_strstrip(g_strdelimit(value, "\"", ' '))));
    }
    if (nested)
        cvis_document_close(document);
    return CVIS_OK;
}

CvisStatus cvis_parse_ini(char **text, CvisDocument *document)
{
    if (strlen(*text) > MAX_BYTES)
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: is larger than the limit of %d MiB for key=value text",
                         document->root->file, MAX_BYTES >> 20);
    make_standard(text);
    g_autofree char *whole = g_strconcat("[" TOP "]\n", *text, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (!g_key_file_load_from_data(file, whole, -1, G_KEY_FILE_NONE, &error))
        return cvis_fail(CVIS_ERROR_FILE, "%s: is not valid key=value text: %s",
                         document->root->file, error->message);

    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++)
        CVIS_TRY(add_section(file, *section, document));
    return CVIS_OK;
}
