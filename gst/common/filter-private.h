/* What the three files of the base class share. */
#pragma once

#include "common/filter.h"

#define HOOKS(filter) GST_CVIS_FILTER_CLASS(G_OBJECT_GET_CLASS(filter))
#define INPUT_KIND_AUTO (-1)

static inline bool same_size(const GstCvisFormat *in, const GstCvisFormat *out)
{
    return in->width == out->width && in->height == out->height;
}

/* filter-caps.c */
void gst_cvis_filter_install_negotiation(GstBaseTransformClass *base);
GstCvisDescription gst_cvis_filter_with_input_kind(const GstCvisFilter *self,
                                                   const GstCvisFormat *in,
                                                   GstCvisDescription description);
GstCvisDescription gst_cvis_filter_describe_output(GstCvisFilter *self, const GstCvisFormat *in,
                                                   const GstCvisFormat *out);
bool gst_cvis_filter_source_caps_are_stale(GstCvisFilter *self);

/* filter-frame.c */
GstFlowReturn gst_cvis_filter_generate_output(GstBaseTransform *base, GstBuffer **output);
void gst_cvis_filter_release(GstCvisFilter *self);
