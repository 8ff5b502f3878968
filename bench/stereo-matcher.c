#include "stereo-matcher.h"

#include "bench.h"

BenchMatcher bench_matcher_new(const Scene *scene, CvisStereoPreset preset, CvisMemory memory)
{
    const int width = scene->left.width;
    const int height = scene->left.height;
    BenchMatcher matcher = {.left = image_copy_to(&scene->left, memory),
                            .right = image_copy_to(&scene->right, memory),
                            .disparity = image_new(CVIS_FORMAT_GRAY16, width, height, memory)};
    CvisStereoParams params = cvis_stereo_params(preset);
    params.disparities = scene->disparities;
    assert_ok(cvis_stereo_new(&params, width, height, memory, &matcher.stereo));
    return matcher;
}

void bench_matcher_free(BenchMatcher *matcher)
{
    cvis_stereo_free(matcher->stereo);
    cvis_image_free(&matcher->left);
    cvis_image_free(&matcher->right);
    cvis_image_free(&matcher->disparity);
}

void bench_matcher_run(void *data, int round, CvisStream stream)
{
    const BenchMatcher *matcher = data;
    assert_ok(cvis_stereo_match(matcher->stereo, &matcher->left, &matcher->right,
                                &matcher->disparity, stream));
}

double bench_matcher_milliseconds(BenchMatcher *matcher)
{
    if (matcher->left.memory == CVIS_MEMORY_HOST)
        return bench_cpu_microseconds(bench_matcher_run, matcher, 3) / 1000;
    const bool large = cvis_stereo_scratch_bytes(matcher->stereo) > (size_t)1 << 30;
    return bench_gpu_microseconds(bench_matcher_run, matcher, large ? 1 : 4) / 1000;
}
