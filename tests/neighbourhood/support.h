/* What the tests of morphology and blur share. */
#pragma once

#include <cudavision/scratch.h>

#include "core/layer.h"
#include "support/images.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CvisScratch, cvis_scratch_free)

/* Adds PATH/cpu and PATH/gpu. The latter skips where there is no GPU. */
void add_seeded_test(const char *path, void (*test)(CvisMemory memory, GRand *random));

int random_between(GRand *random, int low, int high);
CvisColor random_color(GRand *random);

double sample_of(const CvisLayer *layer, int x, int y, int channel);
void set_sample(const CvisLayer *layer, int x, int y, int channel, double value);

#define FOR_EACH_SAMPLE(layer)                                                                     \
    for (int y = 0; y < (layer)->height; y++)                                                      \
        for (int x = 0; x < (layer)->width; x++)                                                   \
            for (int channel = 0; channel < (layer)->channels; channel++)

/* One layer of a host image, continued by a border. */
typedef struct {
    CvisLayer layer;
    CvisBorder border;
    float color[CVIS_MAX_CHANNELS];
} Surrounded;

int count_layers(const CvisImage *image);
CvisLayer layer_of(const CvisImage *image, int index);
Surrounded surround(const CvisImage *image, int index, CvisBorder border, CvisColor color);

/* False where the border is ignored. */
bool look_up(const Surrounded *image, int x, int y, int channel, double *value);

/* Sets one sample in `one_in` to `value`. */
void sprinkle(const CvisImage *image, double value, int one_in, GRand *random);

/* Moved right by `shift` pixels, with what leaves coming back in. */
CvisImage image_rolled(const CvisImage *image, int shift);

/* Runs a filter in `memory`, on rows that are aligned or not at random, into an output of noise.
 * The images are on the host. */
typedef CvisStatus (*Filter)(const void *params, const CvisImage *input, const CvisImage *output,
                             CvisScratch *scratch);
CvisImage run_filter(Filter filter, const void *params, const CvisImage *input, CvisMemory memory,
                     GRand *random);

/* Host images agree within `levels`, of which a float's unit has 100000. NaN equals NaN. */
void assert_within(const CvisImage *actual, const CvisImage *expected, int levels);
