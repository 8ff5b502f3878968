/* The benchmark's sections, and the clocks that they share. Each prints Markdown tables. */
#pragma once

#include <cudavision/image.h>

void bench_copy(void);
void bench_stereo(void);
void bench_stereo_error(void);
void bench_stereo_element(void);
void bench_depth(void);
void bench_distort(void);
void bench_distort_element(void);
void bench_normalize(void);
void bench_normalize_formats(void);
void bench_normalize_element(void);
void bench_tilestats(void);
void bench_tilestats_element(void);
void bench_neighbourhood(void);
void bench_neighbourhood_element(void);
void bench_pipelines(void);
void bench_chains(void);

/* Queues, or on the CPU does, the work to be timed. `round` counts up, for rotating buffers. */
typedef void (*BenchWork)(void *data, int round, CvisStream stream);

/* Microseconds a call on the GPU: the median over several batches of `rounds` queued calls. */
double bench_gpu_microseconds(BenchWork work, void *data, int rounds);

/* Microseconds a call by the wall clock: the median of `rounds` calls. */
double bench_cpu_microseconds(BenchWork work, void *data, int rounds);

/* Sorts `values`. */
double bench_median(double *values, int count);
