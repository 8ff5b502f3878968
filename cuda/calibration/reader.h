/* What each calibration format provides. */
#pragma once

#include "calibration/camera-keys.h"
#include "calibration/pose.h"

typedef struct {
    const CvisCalibrationParams *params;
    const CvisNode *first;
    const CvisNode *second; /* NULL with one file */
} CvisSource;

typedef struct {
    const char *name;
    bool takes_second_file;
    bool numbers_cameras;
    bool is_cropped; /* so principal points may lie anywhere */
    bool (*recognises)(const CvisNode *scope);
    /* `calibration` comes zeroed, with one rig. A rotation left at zero means that there is none.
     */
    CvisStatus (*read)(const CvisSource *source, CvisCalibration *calibration);
} CvisReader;

extern const CvisReader cvis_depthai_reader, cvis_euroc_reader, cvis_kalibr_reader,
    cvis_kitti_reader, cvis_middlebury_reader, cvis_opencv_reader, cvis_ros_reader, cvis_zed_reader;

/* Writes the numbers of the cameras to take and returns how many. Unless the user chose, they are
 * `left` and, if it is not negative, `right`. */
CVIS_INTERNAL int cvis_choose_cameras(const CvisSource *source, int left, int right, int ids[2]);

/* cvis_calibration_load() for files that are parsed already. */
CVIS_INTERNAL CvisStatus cvis_calibration_read(CvisSource source, CvisCalibration *calibration);
