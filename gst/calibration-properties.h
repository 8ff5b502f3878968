/* The properties that describe the cameras, for any element that embeds a GstCvisCalibration:
 * calibration, calibration-extra, calibration-size, calibration-cameras, lens-model, baseline,
 * alpha, and for one camera with no file, intrinsics and distortion. */
#pragma once

#include <cudavision/calibration.h>
#include <gst/gst.h>

/* The ids from here to 99 above it belong to these properties. */
#define GST_CVIS_FIRST_CALIBRATION_PROP 900

typedef enum {
    GST_CVIS_USE_UNDISTORTION,
    GST_CVIS_USE_RECTIFICATION,
    GST_CVIS_USE_DEPTH, /* rectification, with a baseline in metres */
} GstCvisCalibrationUse;

typedef struct {
    bool present;                    /* false where no calibration is set */
    CvisRectification rectification; /* undistortion fills in views[0] alone */
} GstCvisCameras;

typedef struct GstCvisCalibration GstCvisCalibration;

/* Runs under the element's object lock, once all the properties of one g_object_set() are stored.
 * gst_cvis_filter_mark_changed() is one. */
typedef void (*GstCvisCalibrationChanged)(gpointer element, const GParamSpec *spec);

/* `with_numbers` adds `intrinsics` and `distortion`. */
void gst_cvis_calibration_install_properties(GObjectClass *klass, bool with_numbers);

/* Returns the length of a GstValueArray, which may be NULL, and copies what there is room for. What
 * is no number becomes NaN. */
int gst_cvis_array_to_numbers(const GValue *array, double *numbers, int room);

/* For the element's init and finalize. */
GstCvisCalibration *gst_cvis_calibration_new(gpointer element, GstCvisCalibrationChanged changed);
void gst_cvis_calibration_free(GstCvisCalibration *self);

/* Call none of the rest under the object lock. */

/* These two return false for a property that is not one of the above. */
bool gst_cvis_calibration_set_property(GstCvisCalibration *self, guint id, const GValue *value,
                                       GParamSpec *spec);
bool gst_cvis_calibration_get_property(GstCvisCalibration *self, guint id, GValue *value,
                                       GParamSpec *spec);

/* New caps that allow what `caps` do, with the calibrated sizes first. A frame holds `columns` x
 * `rows` pictures. For a sink pad's caps query, in any thread. */
GstCaps *gst_cvis_calibration_prefer_size(GstCvisCalibration *self, const GstCaps *caps,
                                          int columns, int rows);

/* The cameras for pictures of this size. Cheap while nothing changes. If new settings are bad and
 * earlier ones were good, it posts the error once and succeeds with the earlier ones. */
CvisStatus gst_cvis_calibration_resolve(GstCvisCalibration *self, GstCvisCalibrationUse use,
                                        int width, int height, GstCvisCameras *cameras);

/* For when the element stops: forgets the last good settings, and reads the files anew. */
void gst_cvis_calibration_reset(GstCvisCalibration *self);
