/* The properties of cudatilestats, and what they mean to the library. */
#pragma once

#include "common/format.h"
#include "tilestats/results.h"

typedef enum {
    GST_CVIS_TILE_PASSTHROUGH,
    GST_CVIS_TILE_MAP,
    GST_CVIS_TILE_OVERLAY,
} GstCvisTileOutput;

typedef struct {
    CvisTileParams params;
    GstCvisTileTrigger trigger; /* its `stat` is 0 for the first that is measured */
    GstCvisTileOutput output;
    bool post_messages;
    guint64 interval;
    float overlay_min, overlay_max, overlay_opacity;
} GstCvisTileSettings;

void gst_cvis_tile_install_properties(GObjectClass *klass);

bool gst_cvis_tile_has_threshold(const GstCvisTileSettings *settings);

/* With its statistic settled. */
GstCvisTileTrigger gst_cvis_tile_trigger(const GstCvisTileSettings *settings);

/* Fills in every byte of `params`, so that two can be compared. */
void gst_cvis_tile_params(const GstCvisTileSettings *settings, const GstCvisDescription *input,
                          CvisTileParams *params);

CvisTileOverlay gst_cvis_tile_overlay(const GstCvisTileSettings *settings);
