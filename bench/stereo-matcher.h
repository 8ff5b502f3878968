/* What the stereo tables and the demo share. */
#pragma once

#include "support/score.h"

/* A matcher with a scene's images in its memory. */
typedef struct {
    CvisStereo *stereo;
    CvisImage left, right, disparity;
} BenchMatcher;

BenchMatcher bench_matcher_new(const Scene *scene, CvisStereoPreset preset, CvisMemory memory);
void bench_matcher_free(BenchMatcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BenchMatcher, bench_matcher_free)

/* A BenchWork. */
void bench_matcher_run(void *data, int round, CvisStream stream);

double bench_matcher_milliseconds(BenchMatcher *matcher);
