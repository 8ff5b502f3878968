/* The benchmark's sections, and the clocks that they share. Each prints Markdown tables. */
#pragma once

#include <cudavision/image.h>

void bench_copy(void);

/* Queues, or on the CPU does, the work to be timed. `round` counts up, for rotating buffers. */
typedef void (*BenchWork)(void *data, int round, CvisStream stream);

/* Microseconds a call on the GPU: the median over several batches of `rounds` queued calls. */
double bench_gpu_microseconds(BenchWork work, void *data, int rounds);

/* Microseconds a call by the wall clock: the median of `rounds` calls. */
double bench_cpu_microseconds(BenchWork work, void *data, int rounds);

/* Sorts `values`. */
double bench_median(double *values, int count);
