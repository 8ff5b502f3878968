/* What every filter's table needs: frames that are never in the cache, and the floor. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

/* True, and says so, where there is no GPU. */
CVIS_INTERNAL bool bench_skips_without_gpu(void);

/* 512 MB of noise on the GPU, cut into frames. Floats lie in [0, 1). */
typedef struct {
    CvisImage first;
    size_t bytes;  /* of one frame's pixels */
    size_t stride; /* from a frame to the next */
    int count;
} BenchFrames;

/* Rows are dense. A buffer that is no image is a GRAY8 or float grey frame of as many bytes. */
CVIS_INTERNAL BenchFrames bench_frames_new(CvisFormat format, int width, int height);
CVIS_INTERNAL void bench_frames_free(BenchFrames *frames);

/* The frame to use in a round of a BenchWork. */
CVIS_INTERNAL CvisImage bench_frame(const BenchFrames *frames, int round);

/* Microseconds for a kernel that only reads and writes so many bytes, timed as filters are. */
CVIS_INTERNAL double bench_floor_microseconds(size_t bytes_read, size_t bytes_written);

/* The kernels behind these. Each thread of the floor moves `depth` (1, 2 or 4) 16-byte words. */
CVIS_INTERNAL CvisStatus bench_fill_noise(void *data, size_t bytes, bool floats);
CVIS_INTERNAL CvisStatus bench_move_bytes(const void *source, size_t bytes_read, void *target,
                                          size_t bytes_written, int depth, CvisStream stream);
