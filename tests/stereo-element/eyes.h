/* A cudastereo between two appsrcs, "left" and "right", and an appsink. */
#pragma once

#include "support/rig.h"
#include "support/wall.h"

#define PERIOD (GST_SECOND / 30)

Rig *eyes_new(Place place, const char *properties, ...) G_GNUC_PRINTF(2, 3);

void push_eye(const Rig *rig, const char *eye, const CvisImage *picture, GstClockTime time);

/* As the next frames at 30 a second. */
void push_pair(Rig *rig, const CvisImage *left, const CvisImage *right);
void push_wall(Rig *rig, int width, int height, double disparity);

/* Ends both streams, and waits for the end. Returns the element's messages of `type`. */
GPtrArray *eyes_finish(const Rig *rig, GstMessageType type);

/* The median of a sample of disparity, in pixels, by what its meta says. */
double disparity_of(GstSample *sample);

const GstStructure *meta_of(GstSample *sample, const char *name);
double number_in(const GstStructure *fields, const char *name);

/* The warning must be of this fault, and contain `words`. */
void assert_warning(GstMessage *message, const char *fault, const char *words);
