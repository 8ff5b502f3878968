/* Timing elements in a running pipeline. */
#pragma once

#include <cudavision/image.h>

typedef enum {
    BENCH_CUDA_MEMORY, /* from and to CUDA memory */
    BENCH_PINNED,   /* system memory from the pool that the element offers, as most sources use */
    BENCH_PAGEABLE, /* the source's own system memory, as from appsrc or a camera */
} BenchMemory;

typedef struct {
    const char *element;        /* with its properties, or a chain, as on a launch line */
    const char *output_caps;    /* with no memory feature; may be NULL */
    const CvisImage *inputs[2]; /* on the host; two go to sink_left and sink_right */
    BenchMemory memory;
    /* Output in system memory is read by the sink. With a queue before it, frames overlap; without,
     * the time is also each frame's latency. */
    bool queued;
} BenchPipeline;

/* Microseconds a frame by the wall clock, on the GPU: the median over several batches of `frames`.
 */
double bench_pipeline_microseconds(const BenchPipeline *pipeline, int frames);

/* Print a table's cells, and choose `memory` and `queued` themselves: CUDA, pinned and pageable
 * memory for the first, and the last two for the second. */
void bench_print_throughputs(BenchPipeline pipeline);
void bench_print_latencies(BenchPipeline pipeline);
