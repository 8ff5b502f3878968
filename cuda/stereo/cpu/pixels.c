#include "stereo/pixel-stages.h"

typedef void PixelFunction(const StereoJob *job, int x, int y);

CVIS_INLINE void run_along(PixelFunction *function, const StereoJob *job, int width, int y)
{
    for (int x = 0; function && x < width; x++)
        function(job, x, y);
}

#define RUN_FOUR(first, second, third, fourth, ...)                                                \
    run_along(first, &job, width, y);                                                              \
    run_along(second, &job, width, y);                                                             \
    run_along(third, &job, width, y);                                                              \
    run_along(fourth, &job, width, y);                                                             \
    break
#define RUN(...) RUN_FOUR(__VA_ARGS__, NULL, NULL, NULL, NULL)

/* The job is a copy, so that the compiler knows that no store changes it. */
CVIS_VECTORIZED static void run_row(StereoJob job, StereoPixelStage stage, int width, int y)
{
    switch (stage) {
        STEREO_PIXEL_STAGE_CASES(RUN);
    }
}

CvisStatus stereo_pixels_cpu(const StereoJob *job, StereoPixelStage stage, int width, int height,
                             CvisStream stream)
{
#pragma omp parallel for schedule(dynamic, 8)
    for (int y = 0; y < height; y++)
        run_row(*job, stage, width, y);
    return CVIS_OK;
}
