#include "depth/stages.h"

/* Defines element_everywhere(), which applies `element` to a grid. */
#define DEFINE_LOOP(element, Job)                                                                  \
    CVIS_VECTORIZED static void element##_row(const Job job, int width, int y)                     \
    {                                                                                              \
        for (int x = 0; x < width; x++)                                                            \
            element(&job, x, y);                                                                   \
    }                                                                                              \
    static void element##_everywhere(const Job *job, int width, int height)                        \
    {                                                                                              \
        _Pragma("omp parallel for") for (int y = 0; y < height; y++)                               \
            element##_row(*job, width, y);                                                         \
    }

CVIS_INLINE void convert_pixel(const ConvertJob *job, int x, int y)
{
    convert_match(job, match_at(&job->matches, x, y), x, y);
}

DEFINE_LOOP(convert_pixel, ConvertJob)
DEFINE_LOOP(take_sample, SampleJob)
DEFINE_LOOP(shrink, SurveyJob)
DEFINE_LOOP(take_sign, SurveyJob)
DEFINE_LOOP(pack_block, SurveyJob)
DEFINE_LOOP(search_column, SurveyJob)

CvisStatus depth_convert(const ConvertJob *job, CvisMemory memory, CvisStream stream)
{
    if (memory == CVIS_MEMORY_CUDA)
        return depth_convert_cuda(job, stream);
    convert_pixel_everywhere(job, job->matches.width, job->matches.height);
    return CVIS_OK;
}

CvisStatus depth_sample(const SampleJob *job, CvisMemory memory, CvisStream stream)
{
    if (memory == CVIS_MEMORY_CUDA)
        return depth_sample_cuda(job, stream);
    take_sample_everywhere(job, SAMPLE_COLUMNS, SAMPLE_ROWS);
    return CVIS_OK;
}

CvisStatus depth_survey(const SurveyJob *job, CvisMemory memory, CvisStream stream)
{
    const SurveyShape *shape = &job->shape;
    const int probes = count_probes(shape);
    if (probes == 0)
        return CVIS_OK;
    if (memory == CVIS_MEMORY_CUDA)
        return depth_survey_cuda(job, stream);
    shrink_everywhere(job, shape->width, 2 * shape->height);
    take_sign_everywhere(job, shape->width, 2 * shape->height);
    pack_block_everywhere(job, shape->width, 2 * shape->height);
    search_column_everywhere(job, shape->width, probes);
    for (int probe = 0; probe < probes; probe++) {
        const int best = best_column(job, probe, 0, 1, -RIVAL_DISTANCE);
        record_probe(job, probe, best, best_column(job, probe, 0, 1, column_of(best)));
    }
    return CVIS_OK;
}
