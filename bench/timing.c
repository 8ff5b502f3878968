#include "bench.h"

#include <stdlib.h>

#include "core/error.h"
#include "support/images.h"

#define assert_cuda(call) assert_ok(cvis_cuda_status((call), "time the benchmark"))

static int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

double bench_median(double *values, int count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

double bench_gpu_microseconds(BenchWork work, void *data, int rounds)
{
    enum {
        WARM_UP = 1,
        BATCHES = 7
    };
    cudaStream_t stream = NULL;
    cudaEvent_t start = NULL;
    cudaEvent_t stop = NULL;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    assert_cuda(cudaEventCreate(&start));
    assert_cuda(cudaEventCreate(&stop));

    double times[WARM_UP + BATCHES];
    for (int batch = 0; batch < WARM_UP + BATCHES; batch++) {
        assert_cuda(cudaEventRecord(start, stream));
        for (int round = 0; round < rounds; round++)
            work(data, batch * rounds + round, stream);
        assert_cuda(cudaEventRecord(stop, stream));
        assert_cuda(cudaEventSynchronize(stop));
        float milliseconds = 0;
        assert_cuda(cudaEventElapsedTime(&milliseconds, start, stop));
        times[batch] = 1000.0 * milliseconds / rounds;
    }

    assert_cuda(cudaEventDestroy(stop));
    assert_cuda(cudaEventDestroy(start));
    assert_cuda(cudaStreamDestroy(stream));
    return bench_median(times + WARM_UP, BATCHES);
}

double bench_cpu_microseconds(BenchWork work, void *data, int rounds)
{
    g_autofree double *times = g_new(double, rounds);
    work(data, 0, NULL);
    for (int round = 0; round < rounds; round++) {
        const gint64 start = g_get_monotonic_time();
        work(data, round + 1, NULL);
        times[round] = (double)(g_get_monotonic_time() - start);
    }
    return bench_median(times, rounds);
}
