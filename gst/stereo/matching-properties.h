/* The properties that become CvisStereoParams. */
#pragma once

#include <cudavision/stereo.h>

#include "common/settings.h"

typedef struct {
    CvisStereoPreset preset;
    CvisStereoParams params; /* with -1 where the preset chooses */
} GstCvisMatching;

/* `setting` is the GST_CVIS_SETTING() of the element's GstCvisMatching. */
void gst_cvis_matching_install_properties(GObjectClass *klass, guint setting);

CvisStereoParams gst_cvis_matching_params(const GstCvisMatching *matching);
