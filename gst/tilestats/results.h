/* The ways in which figures leave the element: the meta, regions of interest and messages. */
#pragma once

#include <cudavision/gst/tilestats-meta.h>

/* Replaces any earlier meta, and references `data`. `nearest_unit` may be NULL. */
void gst_cvis_tile_meta_add(GstBuffer *buffer, const CvisTileLayout *layout,
                            const char *nearest_unit, GstBuffer *data);

/* Which tiles are of interest. */
typedef struct {
    CvisTileStat stat;
    double threshold;
    bool below;
    bool merge; /* touching tiles make one region */
} GstCvisTileTrigger;

/* Returns how many regions it added to the writable `buffer`. */
int gst_cvis_tile_regions_add(GstBuffer *buffer, const GstCvisTileResults *results,
                              const GstCvisTileTrigger *trigger);

/* The figures as the fields of a message. The results must have the frame's. */
GstStructure *gst_cvis_tile_message_fields(const GstCvisTileResults *results);
