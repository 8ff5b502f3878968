/* What cvis_normalize() should give, from the definitions, in double precision. */
#pragma once

#include "normalize/frames.h"

/* Frames from here own their pixels, which end where their allocation does. */
Frame frame_new(Frame form, int width, int height, int slack, CvisMemory memory);
Frame frame_copy(const Frame *frame, int slack, CvisMemory memory);
void frame_free(Frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frame, frame_free)

Surface surface_of(const Frame *frame);

/* The level of a host frame's sample, at a position in the channel's own samples. */
double surface_level(const Surface *surface, int channel, int x, int y);
double level_at(const Frame *frame, int channel, int x, int y);
void set_level(const Frame *frame, int channel, int x, int y, double level);

/* Any level of an integer type, and floats from -0.25 to 1.25. */
void fill_with_noise(const Frame *frame, GRand *random);

/* Of the input's valid colour samples, in levels. False if there is none. */
bool exact_percentiles(const CvisNormalizeParams *params, const Frame *input, double ends[2]);

/* Both are on the host, and `output` was made of a first frame. Each sample must be within rounding
 * of the exact value, give or take 2e-6 of the input's range. */
void assert_matches_definition(const CvisNormalizeParams *params, const Frame *input,
                               const Frame *output);

/* Runs in `memory` on copies of two host frames, whose rows are `slack` samples apart, and leaves
 * the result in `output`. */
CvisLevels normalize_in(CvisMemory memory, CvisNormalizer *normalizer,
                        const CvisNormalizeParams *params, const Frame *input, const Frame *output,
                        int slack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CvisNormalizer, cvis_normalizer_free)
CvisNormalizer *normalizer_new(CvisMemory memory);
