/* What a frame's values mean and which camera saw them. It travels as a meta and, for measurements,
 * as caps fields too; docs/formats.md gives the stored form. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

#define GST_CVIS_DEPTH_META "GstCvisDepthMeta"   /* on disparity, depth and points */
#define GST_CVIS_CAMERA_META "GstCvisCameraMeta" /* on pictures whose intrinsics are known */
#define GST_CVIS_CONFIDENCE_META "GstCvisConfidenceMeta"

typedef enum {
    GST_CVIS_KIND_PICTURE,
    GST_CVIS_KIND_DISPARITY, /* in pixels */
    GST_CVIS_KIND_DEPTH,     /* in metres */
    GST_CVIS_KIND_POINTS,    /* in metres */
} GstCvisKind;

/* An ideal pinhole, in pixels whose centres are at whole numbers. Unknown if fx is 0. */
typedef struct {
    double fx, fy, cx, cy;
} GstCvisIntrinsics;

/* All zero is a picture of which nothing is known. */
typedef struct {
    GstCvisKind kind;
    double scale,
        offset; /* a measurement is stored value * scale + offset; a stored 0 is invalid */
    GstCvisIntrinsics camera;
    double baseline; /* metres; 0 if unknown */
    double doffs;    /* depth = fx * baseline / (disparity + doffs) */
} GstCvisDescription;

void gst_cvis_description_register(void);

bool gst_cvis_description_equal(const GstCvisDescription *a, const GstCvisDescription *b);

/* The readers return false, and leave `description` alone, where there is none that they can read.
 * `width` and `height` are the frame's: geometry that was stored for another size is left out, as
 * something has scaled or cropped the frame since. */
bool gst_cvis_description_from_caps(const GstCaps *caps, int width, int height,
                                    GstCvisDescription *description);
bool gst_cvis_description_from_buffer(GstBuffer *buffer, int width, int height,
                                      GstCvisDescription *description);

/* The writers replace what was there, and need a writable target. */
void gst_cvis_description_to_caps(const GstCvisDescription *description, int width, int height,
                                  GstCaps *caps);
void gst_cvis_description_to_buffer(const GstCvisDescription *description, int width, int height,
                                    GstBuffer *buffer);

void gst_cvis_description_remove_fields(GstStructure *caps_structure);
