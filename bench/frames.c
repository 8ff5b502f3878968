#include "frames.h"

#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "core/error.h"
#include "core/format.h"
#include "core/memory.h"
#include "support/images.h"

#define ROTATED_BYTES ((size_t)512 << 20)

bool bench_skips_without_gpu(void)
{
    if (!gpu_present())
        puts("Skipped: no GPU.");
    return !gpu_present();
}

BenchFrames bench_frames_new(CvisFormat format, int width, int height)
{
    BenchFrames frames = {
        .first = {.format = format, .memory = CVIS_MEMORY_CUDA, .width = width, .height = height},
    };
    size_t offsets[CVIS_MAX_PLANES] = {0};
    for (int plane = 0; plane < cvis_format_planes(format); plane++) {
        frames.first.planes[plane].pitch = cvis_plane_row_bytes(format, plane, width);
        offsets[plane] = frames.bytes;
        frames.bytes += frames.first.planes[plane].pitch * cvis_plane_rows(format, plane, height);
    }
    frames.stride = cvis_round_up(MAX(frames.bytes, 1), 512);
    frames.count = (int)(ROTATED_BYTES / frames.stride) + 1;

    const size_t total = frames.stride * frames.count;
    void *data = NULL;
    assert_ok(cvis_alloc(CVIS_MEMORY_CUDA, total, "the benchmark", &data));
    assert_ok(bench_fill_noise(data, total, cvis_format_info(format)->sample_bytes == 4));
    assert_ok(cvis_cuda_status(cudaDeviceSynchronize(), "fill the frames"));
    for (int plane = 0; plane < cvis_format_planes(format); plane++)
        frames.first.planes[plane].data = (char *)data + offsets[plane];
    return frames;
}

void bench_frames_free(BenchFrames *frames)
{
    cvis_image_free(&frames->first);
}

CvisImage bench_frame(const BenchFrames *frames, int round)
{
    CvisImage frame = frames->first;
    const size_t offset = frames->stride * (round % frames->count);
    for (int plane = 0; plane < CVIS_MAX_PLANES && frame.planes[plane].data; plane++)
        frame.planes[plane].data = (char *)frame.planes[plane].data + offset;
    return frame;
}

typedef struct {
    BenchFrames sources, targets;
    size_t bytes_read, bytes_written;
    int depth;
} Floor;

static void move_bytes(void *data, int round, CvisStream stream)
{
    const Floor *job = data;
    assert_ok(bench_move_bytes(bench_frame(&job->sources, round).planes[0].data, job->bytes_read,
                               bench_frame(&job->targets, round).planes[0].data, job->bytes_written,
                               job->depth, stream));
}

static BenchFrames frames_holding(size_t bytes)
{
    enum {
        ROW_BYTES = 16384
    };
    return bench_frames_new(CVIS_FORMAT_GRAY8, ROW_BYTES, (int)(bytes / ROW_BYTES) + 1);
}

double bench_floor_microseconds(size_t bytes_read, size_t bytes_written)
{
    Floor job = {frames_holding(bytes_read), frames_holding(bytes_written), bytes_read,
                 bytes_written, 0};
    double best = INFINITY;
    for (job.depth = 1; job.depth <= 4; job.depth *= 2)
        best = fmin(best, bench_gpu_microseconds(move_bytes, &job, 200));
    bench_frames_free(&job.sources);
    bench_frames_free(&job.targets);
    return best;
}
