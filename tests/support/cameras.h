/* Made-up stereo rigs, and their calibration files. */
#pragma once

#include <cudavision/calibration.h>
#include <glib.h>

/* Two ideal cameras, of which the second stands at (x, y) metres. */
CvisRig ideal_rig(int width, int height, double focal_length, double x, double y);

/* Gives the cameras lenses that differ, and turns one a little. */
void make_rig_real(CvisRig *rig);

/* Writes a temporary Kalibr file, which unlink_and_free() removes. */
typedef char TemporaryFile;
TemporaryFile *write_rig(const CvisRig *rig);
void unlink_and_free(TemporaryFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryFile, unlink_and_free)
