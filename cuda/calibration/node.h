/* Finding keys in a document and reading their numbers. */
#pragma once

#include "calibration/document.h"

#define CVIS_NODE_MAX_NUMBERS 16

typedef enum {
    CVIS_NODE_ANY,
    CVIS_NODE_WORD,    /* text without spaces: one number, say */
    CVIS_NODE_NUMBERS, /* a list, a matrix with its "data", or text with spaces */
    CVIS_NODE_MAP,     /* any other keys */
} CvisNodeShape;

typedef struct {
    int count;
    double values[CVIS_NODE_MAX_NUMBERS];
} CvisNumbers;

/* Whether the whole of `name` matches a regular expression. */
CVIS_INTERNAL bool cvis_name_matches(const char *name, const char *pattern);

CVIS_INTERNAL CvisNodeShape cvis_node_shape(const CvisNode *node);

/* The child of `scope` whose plain name matches one of `patterns`, or NULL. Those are regular
 * expressions with spaces between them, the preferred one first. `scope` may be NULL. */
CVIS_INTERNAL const CvisNode *cvis_node_find(const CvisNode *scope, CvisNodeShape shape,
                                             const char *patterns);

/* The child that is spelled like `key`, apart from case and punctuation, or NULL. */
CVIS_INTERNAL const CvisNode *cvis_node_child(const CvisNode *scope, const char *key);

/* The same, but its absence is an error. */
CVIS_INTERNAL CvisStatus cvis_node_require(const CvisNode *scope, const char *key,
                                           const CvisNode **child);

/* Fails with "FILE: `KEY` " and the words given. */
CVIS_INTERNAL CvisStatus cvis_node_fail(const CvisNode *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* All the numbers under a node, in order. They are finite, and read alike in every locale. */
CVIS_INTERNAL CvisStatus cvis_node_numbers(const CvisNode *node, CvisNumbers *numbers);

/* Exactly `count` of them. */
CVIS_INTERNAL CvisStatus cvis_node_read(const CvisNode *node, int count, double *values);

/* Exactly `count` from a child that must be there. */
CVIS_INTERNAL CvisStatus cvis_node_read_child(const CvisNode *scope, const char *key, int count,
                                              double *values);
