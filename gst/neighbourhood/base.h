/* What cudamorphology and cudablur share: scratch memory, planar tensors, borders and seeds. */
#pragma once

#include <cudavision/scratch.h>

#include "common/border.h"
#include "common/filter.h"

typedef struct {
    GstCvisFilter parent;
    CvisScratch *scratch;
} GstCvisNeighbourhood;

/* A whole frame, or one channel of a planar tensor. */
typedef struct {
    CvisImage in, out;
    CvisColor border_color;
    guint64 frame;
    CvisScratch *scratch;
    CvisStream stream;
} GstCvisPart;

typedef CvisStatus (*GstCvisPartFilter)(GstCvisFilter *filter, const GstCvisPart *part);

#define GST_TYPE_CVIS_NEIGHBOURHOOD (gst_cvis_neighbourhood_get_type())
GType gst_cvis_neighbourhood_get_type(void);
typedef GstCvisFilterClass GstCvisNeighbourhoodClass;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstCvisNeighbourhood, gst_object_unref)

/* For a subclass's process(). */
CvisStatus gst_cvis_filter_parts(GstCvisFilter *filter, const GstCvisFrame *frame,
                                 unsigned border_argb, GstCvisPartFilter filter_part);

/* A controllable number whose limits the library checks, so that a value past them is an error on
 * the bus, and is not ignored. */
void gst_cvis_install_count(GObjectClass *klass, guint id, const char *name, const char *blurb,
                            int default_value);

void gst_cvis_install_random_properties(GObjectClass *klass, guint random_size_id, guint seed_id);
