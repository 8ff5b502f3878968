/* The warp that is in force: the properties, the calibration and the map, fitted to the frames.
 * Where new settings are bad, it reports them once and keeps the last good ones. */
#pragma once

#include "calibration-properties.h"
#include "common/format.h"
#include "distort/map.h"
#include "distort/properties.h"

typedef struct {
    GstElement *element;
    GstCvisCalibration *calibration;

    /* The streaming thread holds this to change `distort` or `map`, and other threads to read. */
    GMutex lock;
    CvisDistort *distort; /* with the map on the host; NULL until settings have been good */
    DistortMap map;

    CvisDistortParams params; /* of `distort` */
    DistortProperties good;
    GstSample *new_map;
    bool has_new_map;
    bool settled; /* clear it when a property has changed */
    GstCvisKind kind;
    char *refusal; /* the error that was posted for the present settings */
} DistortWarp;

void distort_warp_init(DistortWarp *warp, gpointer element, GstCvisCalibrationChanged changed);
void distort_warp_clear(DistortWarp *warp);

/* Forgets the last good settings, for when the element stops. */
void distort_warp_reset(DistortWarp *warp);

/* Keeps a reference to `map`, which may be NULL, until the next call below reads it. */
void distort_warp_set_map(DistortWarp *warp, GstSample *map);
CvisStatus distort_warp_read_map(DistortWarp *warp);

/* Cheap while nothing changes. */
CvisStatus distort_warp_settle(DistortWarp *warp, const DistortProperties *properties,
                               const GstCvisFormat *in, const GstCvisFormat *out);

bool distort_warp_is_random(const DistortWarp *warp);

/* Makes the draws of a frame. */
CvisStatus distort_warp_seek(DistortWarp *warp, guint64 frame);

/* For any thread. False where the point has no counterpart, or no warp is in force. */
bool distort_warp_map_point(DistortWarp *warp, bool to_output, double point[2]);
