/* The entry points: they run a call's passes where the images are. */
#include <glib.h>

#include "core/error.h"
#include "core/memory.h"
#include "normalize/plan.h"

struct CvisNormalizer {
    CvisMemory memory;
    Measurements *measurements;
    bool cleared;
};

CvisStatus cvis_normalizer_new(CvisMemory memory, CvisNormalizer **normalizer)
{
    *normalizer = NULL;
    CVIS_TRY(cvis_check_range("the memory", memory, CVIS_MEMORY_HOST, CVIS_MEMORY_CUDA));
    void *measurements = NULL;
    CVIS_TRY(cvis_alloc(memory, sizeof(Measurements), "a normalizer", &measurements));
    *normalizer = g_new(CvisNormalizer, 1);
    **normalizer = (CvisNormalizer){.memory = memory, .measurements = measurements};
    return CVIS_OK;
}

void cvis_normalizer_free(CvisNormalizer *normalizer)
{
    if (normalizer)
        cvis_free(normalizer->memory, normalizer->measurements);
    g_free(normalizer);
}

void cvis_normalizer_reset(CvisNormalizer *normalizer)
{
    normalizer->cleared = false;
}

CvisNormalizeParams cvis_normalize_params(void)
{
    return (CvisNormalizeParams){
        .input_min = -INFINITY,
        .input_max = INFINITY,
        .output_min = -INFINITY,
        .output_max = INFINITY,
        .low_percentile = 0.1,
        .high_percentile = 99.9,
        .smoothing = 0.9,
        .pixel_aspect = 1,
        .pad = {.alpha = 1},
    };
}

bool cvis_normalize_measures(const CvisNormalizeParams *params)
{
    return params->auto_range || params->mean.source == CVIS_VALUES_FRAME ||
           params->deviation.source == CVIS_VALUES_FRAME;
}

static void measure_on_cpu(const RangeJob *range, const ConvertJob *job)
{
    if (range->finds_range)
        find_range_cpu(range);
    if (!measures_moments(&range->recipe))
        return;
    convert_cpu(job, range->measurements->moments);
    for (int channel = 0; channel < 3; channel++)
        settle_line(range, range->measurements->smoothed, channel);
}

static CvisStatus measure_on_gpu(const RangeJob *range, const ConvertJob *job, CvisStream stream)
{
    if (range->finds_range)
        CVIS_TRY(find_range_cuda(range, stream));
    if (!measures_moments(&range->recipe))
        return CVIS_OK;
    CVIS_TRY(convert_cuda(job, range->measurements->moments, stream));
    return settle_lines_cuda(range, stream);
}

static CvisStatus measure(CvisNormalizer *normalizer, RangeJob *range, ConvertJob *job,
                          CvisStream stream)
{
    if (!normalizer || normalizer->memory != job->input.memory)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "measuring needs a normalizer in the images' memory");
    Measurements *measurements = range->measurements = normalizer->measurements;
    job->measured_lines = measurements->lines;
    const bool on_gpu = normalizer->memory == CVIS_MEMORY_CUDA;
    if (!normalizer->cleared && on_gpu)
        CVIS_TRY(cvis_cuda_status(cudaMemsetAsync(measurements, 0, sizeof *measurements, stream),
                                  "clear a normalizer"));
    else if (!normalizer->cleared)
        *measurements = (Measurements){0};

    normalizer->cleared = false;
    if (on_gpu)
        CVIS_TRY(measure_on_gpu(range, job, stream));
    else
        measure_on_cpu(range, job);
    normalizer->cleared = true;
    return CVIS_OK;
}

static CvisStatus plan_lines(const Recipe *recipe, ConvertJob *job, CvisLevels *levels)
{
    const Range given = {recipe->input_min, recipe->input_max};
    for (int channel = 0; channel < 3; channel++) {
        job->lines[channel] = line_of(recipe, channel, given, (Moments){0}, levels);
        if (!isfinite(job->lines[channel].gain))
            return cvis_fail(
                CVIS_ERROR_ARGUMENT,
                "the ranges and the standard deviation give a gain that no float holds");
    }
    return CVIS_OK;
}

CvisStatus cvis_normalize_levels(const CvisNormalizeParams *params, CvisPixels input,
                                 CvisPixels output, CvisLevels *levels)
{
    ConvertJob job;
    Recipe recipe;
    CVIS_TRY(plan_conversion(params, input, output, &job, &recipe));
    return plan_lines(&recipe, &job, levels);
}

CvisStatus cvis_normalize(CvisNormalizer *normalizer, const CvisNormalizeParams *params,
                          CvisPixels input, CvisPixels output, CvisLevels *levels,
                          CvisStream stream)
{
    ConvertJob job;
    Recipe recipe;
    CVIS_TRY(plan_conversion(params, input, output, &job, &recipe));
    if (cvis_normalize_measures(params)) {
        RangeJob range = plan_range(params, &job);
        range.recipe = recipe;
        range.levels = levels;
        CVIS_TRY(measure(normalizer, &range, &job, stream));
    } else {
        CVIS_TRY(plan_lines(&recipe, &job, levels));
    }
    if (job.input.memory == CVIS_MEMORY_CUDA)
        return convert_cuda(&job, NULL, stream);
    convert_cpu(&job, NULL);
    return CVIS_OK;
}
