/* cudastereo's properties. */
#pragma once

#include "stereo/matching-properties.h"

typedef enum {
    GST_CVIS_LAYOUT_AUTO,
    GST_CVIS_LAYOUT_SIDE_BY_SIDE,
    GST_CVIS_LAYOUT_TOP_BOTTOM,
} GstCvisStereoLayout;

typedef enum {
    GST_CVIS_OUTPUT_DISPARITY,
    GST_CVIS_OUTPUT_DEPTH,
    GST_CVIS_OUTPUT_POINTS,
    GST_CVIS_OUTPUT_PREVIEW,
    GST_CVIS_OUTPUT_CONFIDENCE,
} GstCvisStereoOutput;

typedef struct {
    GstCvisStereoLayout layout;
    bool confidence;
    GstClockTime max_skew;
    bool qos;
    bool post_messages, diagnose;
    GstClockTime interval;

    /* A change from here on needs a new CvisDepth. */
    GstCvisStereoOutput output;
    GstCvisMatching matching;
    double min_depth, max_depth, depth_unit;
    int min_confidence;
    bool temporal_filter;
} GstCvisStereoSettings;

#define GST_CVIS_STEREO_SETTING(field) GST_CVIS_SETTING(GstCvisStereoSettings, field)

void gst_cvis_stereo_install_settings(GObjectClass *klass);
