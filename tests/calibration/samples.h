/* One made-up rig, as each tool would write it, and the means to load such text. */
#pragma once

#include <cudavision/calibration.h>

#include "support/images.h"

typedef struct {
    const char *name;
    const char *first, *second; /* the files' text */
    bool has_size, has_unit;
} Sample;

/* Each holds sample_rig(), whose translation is in metres. */
extern const Sample samples[];
extern const int sample_count;

CvisRig sample_rig(void);
const Sample *sample_named(const char *name);

/* Through files called first.txt and second.txt. `second` may be NULL. */
CvisStatus load_text(const char *first, const char *second, CvisCalibrationParams params,
                     CvisCalibration *calibration);

/* A file that is removed when the program ends. */
char *write_scratch_file(const char *name, const char *bytes, gssize size);

/* `text` with every match of a regular expression replaced. There must be one. */
char *edited(const char *text, const char *pattern, const char *replacement);

void assert_numbers_near(const double *actual, const double *expected, int count, double tolerance);
