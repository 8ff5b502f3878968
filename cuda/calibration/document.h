/* A calibration file as a tree of keys, whichever syntax it has. */
#pragma once

#include <cudavision/status.h>
#include <glib.h>

#include "core/portable.h"

#define CVIS_DOCUMENT_MAX_BYTES (64 << 20)
#define CVIS_DOCUMENT_MAX_DEPTH 32
#define CVIS_DOCUMENT_MAX_KEYS 50000
#define CVIS_DOCUMENT_MAX_NODES 1000000

typedef struct CvisNode CvisNode;
struct CvisNode {
    const char *file;
    const char *key;  /* as written; NULL for the root and for the items of a list */
    const char *name; /* the key's letters and digits, in lower case; never NULL */
    const char *text; /* NULL for a map or a list */
    CvisNode *parent, *first, *last, *next;
    int child_count;
    int weight; /* the nodes from here down, with aliases expanded */
};

typedef struct {
    CvisNode *root;
    GPtrArray *nodes;
    GStringChunk *strings;
    CvisNode *open; /* the map or list that is being filled */
    int depth, key_count, weight;
    bool has_tabs; /* each counts as one space */
} CvisDocument;

/* Clear `document` after either, also when it fails. */
CVIS_INTERNAL CvisStatus cvis_document_load(const char *path, CvisDocument *document);
CVIS_INTERNAL CvisStatus cvis_document_parse(const char *file, const char *bytes, size_t size,
                                             CvisDocument *document);
CVIS_INTERNAL void cvis_document_clear(CvisDocument *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CvisDocument, cvis_document_clear)

/* The letters and digits of `text`, in lower case. */
CVIS_INTERNAL char *cvis_plain_name(const char *text);

/* The rest is for the parsers. Each addition becomes the last child of the open node. */
CVIS_INTERNAL CvisStatus cvis_document_add(CvisDocument *document, const char *key,
                                           const char *text);
CVIS_INTERNAL CvisStatus cvis_document_add_alias(CvisDocument *document, const char *key,
                                                 const CvisNode *original);
CVIS_INTERNAL CvisStatus cvis_document_open(CvisDocument *document, const char *key);
CVIS_INTERNAL CvisNode *cvis_document_close(CvisDocument *document);

/* Replaces each match of a regular expression, in which ^ and $ mark lines. */
CVIS_INTERNAL void cvis_text_replace(char **text, const char *pattern, const char *replacement);

/* They may replace `*text`. YAML includes JSON. */
CVIS_INTERNAL CvisStatus cvis_parse_yaml(char **text, CvisDocument *document);
CVIS_INTERNAL CvisStatus cvis_parse_ini(char **text, CvisDocument *document);
CVIS_INTERNAL CvisStatus cvis_parse_xml(const char *text, CvisDocument *document);
