/* A running pipeline for an element's tests. Every function aborts if it fails, and none waits for
 * more than a minute. */
#pragma once

#include "support/buffers.h"

typedef enum {
    PLACE_CPU,
    PLACE_GPU,         /* from and to system memory */
    PLACE_CUDA_MEMORY, /* on the GPU, from and to CUDA memory */
} Place;

/* In place of g_test_init(). */
void rig_init(int *argc, char ***argv);

/* Adds PATH/cpu, PATH/gpu and PATH/cuda-memory. The last two skip where there is no GPU. */
void add_test_in_each_place(const char *path, void (*test)(Place place));

typedef struct {
    Place place;
    GstElement *pipeline;
    GstElement *element; /* one of the pipeline's cudavision elements; the first, in a chain */
    int pushed;
} Rig;

/* Plays "appsrc name=in ! ELEMENTS ! OUTPUT_CAPS ! appsink name=out". `output_caps` may be NULL,
 * and gets the memory feature of `place`. */
Rig *rig_new(Place place, const char *elements, const char *output_caps);

/* Plays any pipeline, with `device` set for `place` wherever it was left at auto. */
Rig *rig_launch(Place place, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, but not yet playing. */
Rig *rig_parse(Place place, const char *description);

/* "OUTPUT_CAPS ! appsink name=out", for such a pipeline. */
char *rig_sink(Place place, const char *output_caps);

/* Fails if an error is left on the bus. */
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* A frame can come out before the pipeline has finished starting. A flush that falls in between
 * leaves the sink paused for good, so call this before each flush or seek. */
void rig_wait_until_playing(const Rig *rig);

/* Not a new reference. */
GstElement *rig_get(const Rig *rig, const char *name);

/* A host image in the rig's memory, to be changed and then pushed. */
GstCaps *rig_caps(const Rig *rig, const CvisImage *image);
GstBuffer *rig_buffer(const Rig *rig, const CvisImage *image);

/* Takes `caps` and `buffer`. */
void rig_push_buffer(const Rig *rig, const char *source, GstCaps *caps, GstBuffer *buffer);

/* Into "in", as the next frame at 30 a second. */
void rig_push(Rig *rig, const CvisImage *image);

/* From "out". NULL at the end of the stream. */
GstSample *rig_pull(const Rig *rig);
CvisImage rig_pull_image(const Rig *rig);

/* The next message of one of `types`; earlier ones of other types are dropped. */
GstMessage *rig_wait(const Rig *rig, GstMessageType types);

/* The first error must be a cudavision element's only one, and contain `words`. Stops the rig. */
void rig_assert_error(const Rig *rig, const char *words);
