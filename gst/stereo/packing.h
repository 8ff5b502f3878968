/* Where the two eyes are: on two pads, or in the halves of one frame. */
#pragma once

#include "common/format.h"
#include "stereo/pairing.h"
#include "stereo/settings.h"

typedef struct {
    GstCvisStereoLayout layout; /* GST_CVIS_LAYOUT_AUTO if each eye has a frame of its own */
    bool right_first;
    int width, height; /* of an eye */
    int par_n, par_d;
} GstCvisPacking;

/* Whether `layout` or the caps put both eyes in one frame. */
bool gst_cvis_is_packed(GstCvisStereoLayout layout, const GstCaps *caps);

/* `right` is NULL if there is one stream. The eyes' sizes are not compared. */
CvisStatus gst_cvis_packing_find(GstCvisStereoLayout layout, const GstCvisFormat *left,
                                 const GstCvisFormat *right, GstCvisPacking *packing);

CvisStatus gst_cvis_packing_split(const GstCvisPacking *packing, const CvisImage *frame,
                                  CvisImage eyes[GST_CVIS_EYES]);
