/* The elements that every fault is tried on, and pipelines around them. */
#pragma once

#include "support/rig.h"

typedef struct {
    const char *name;
    const char *element; /* with its properties */
    const char *changes; /* property=value, any of which may be set at any time */
    bool two_eyes;
} Subject;

/* Adds PATH/SUBJECT/PLACE for every subject in every place. */
void add_fault_test(const char *path, void (*test)(const Subject *subject, Place place));

void add_soak_tests(void);
void add_crowd_tests(void);
void add_upheaval_tests(void);
void add_cuda_failure_tests(void);
void add_bad_input_tests(void);

typedef struct {
    Rig *rig;
    GstElement *element; /* the subject */

    GMutex lock; /* for the rest */
    GCond changed;
    guint64 frames, awaited;
    GChecksum *checksum; /* of all that reached the sink */
    bool ended, unreadable, stopping;
    GPtrArray *errors; /* messages */
} Trial;

/* Makes "SOURCE ! SUBJECT ! AFTER ! fakesink", and does not start it. */
Trial *trial_new(const Subject *subject, Place place, const char *source, const char *after);

/* The same with a moving picture, in CUDA memory if `place` says so. `options` are those of
 * "videotestsrc name=source", and "capsfilter name=caps" follows it. */
Trial *trial_new_moving(const Subject *subject, Place place, const char *options, const char *caps,
                        const char *after);

void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

void trial_set_state(Trial *trial, GstState state);

/* Plays until so many more frames have come, or the end, or an error. Aborts after a minute without
 * a frame. */
void trial_play(Trial *trial, guint64 frames);

/* Plays to the end or an error, and stops. Returns the checksum, or NULL if it failed. */
char *trial_finish(Trial *trial);

void trial_assert_no_error(Trial *trial);

/* After trial_finish(): the first error came from one of our elements, and none of them posted two.
 * Returns how many did post one. */
int trial_assert_clear_errors(const Trial *trial);
