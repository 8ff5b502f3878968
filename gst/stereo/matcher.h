/* From a pair of buffers to the output buffer: all that cudastereo does with pixels. */
#pragma once

#include <cudavision/depth.h>

#include "calibration-properties.h"
#include "common/job.h"
#include "stereo/packing.h"
#include "stereo/pad.h"

/* All zero but for the first three is a cleared one. */
typedef struct {
    GstCvisDevice *device;
    GstCvisCalibration *calibration;
    const GstCvisStereoSettings *settings;
    bool stale; /* the settings or the calibration have changed */

    GstCaps *caps[GST_CVIS_EYES]; /* the right is NULL for packed frames */
    GstCvisPort in[GST_CVIS_EYES], out, confidence;
    GstCvisPacking packing;
    GstCvisCameras cameras;

    CvisDepth *depth;
    CvisImage disparity; /* for the preview */
    bool inspecting;     /* a report is still to be taken */
} GstCvisMatcher;

/* Reads the pair's caps, and moves to its CUDA context. For a packed frame, the right one is all
 * zero. */
CvisStatus gst_cvis_matcher_configure(GstCvisMatcher *matcher,
                                      const GstCvisStereoFrame pair[GST_CVIS_EYES]);

/* Fails if the eyes of the configured pair differ in size. */
CvisStatus gst_cvis_matcher_check_sizes(const GstCvisMatcher *matcher);

/* Makes all that the configured pair needs. The next three need this. */
CvisStatus gst_cvis_matcher_prepare(GstCvisMatcher *matcher);

/* The output, as fixed plain caps and a description. */
GstCaps *gst_cvis_matcher_output_caps(const GstCvisMatcher *matcher);
GstCvisDescription gst_cvis_matcher_describe(const GstCvisMatcher *matcher);

/* Those caps as downstream took them, with their memory. */
CvisStatus gst_cvis_matcher_set_output_caps(GstCvisMatcher *matcher, const GstCaps *output);

/* Queues the work, once `out` has its format. The caller owns `output` even on failure. */
CvisStatus gst_cvis_matcher_run(GstCvisMatcher *matcher,
                                const GstCvisStereoFrame pair[GST_CVIS_EYES], bool inspect,
                                GstBuffer **output);

/* Returns whether there was a report to take. */
bool gst_cvis_matcher_take_report(GstCvisMatcher *matcher, bool wait, CvisDepthReport *report);

/* For a flush, and for the end. */
void gst_cvis_matcher_restart(GstCvisMatcher *matcher);
void gst_cvis_matcher_clear(GstCvisMatcher *matcher);
