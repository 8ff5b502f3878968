#include "stereo/match.h"

#include "core/error.h"
#include "stereo/stages.h"

typedef struct {
    StereoJob *job;
    CvisMemory memory;
    StereoObserver observer;
    CvisStream stream;
    CvisStatus status; /* once a stage has failed, the rest do nothing */
} Run;

#define QUEUE(run, stage, ...)                                                                     \
    if ((run)->status == CVIS_OK)                                                                  \
    (run)->status = ((run)->memory == CVIS_MEMORY_CUDA                                             \
                         ? stereo_##stage##_cuda                                                   \
                         : stereo_##stage##_cpu)((run)->job, ##__VA_ARGS__, (run)->stream)

static void mark(const Run *run, const char *name)
{
    if (run->observer.stage_queued)
        run->observer.stage_queued(run->observer.data, name, run->stream);
}

static void each_pixel(Run *run, StereoPixelStage stage)
{
    QUEUE(run, pixels, stage, run->job->width, run->job->height);
}

static void swap_disparities(StereoJob *job)
{
    uint16_t *written = job->filtered;
    job->filtered = job->disparities;
    job->disparities = written;
}

static void filter(Run *run, StereoPixelStage stage)
{
    each_pixel(run, stage);
    swap_disparities(run->job);
}

static void read_inputs(Run *run)
{
    const StereoJob *job = run->job;
    const int width = job->width + 2 * STEREO_UNPACKED_MARGIN;
    const int height = job->image_height + 2 * STEREO_UNPACKED_MARGIN;
    if (job->inputs[STEREO_LEFT].format == CVIS_FORMAT_GRAY16 ||
        job->inputs[STEREO_RIGHT].format == CVIS_FORMAT_GRAY16)
        QUEUE(run, pixels, STEREO_FIND_USED_BITS, job->width, job->image_height);
    QUEUE(run, pixels, STEREO_UNPACK, width, height);
    mark(run, "unpacking");
    if (stereo_aligns(job)) {
        QUEUE(run, find_alignment);
        QUEUE(run, pixels, STEREO_ALIGN, width, height);
    }
    mark(run, "aligning rows");
}

static void compute_costs(Run *run)
{
    const StereoJob *job = run->job;
    if (job->params.repeat_penalty && stereo_whole_strips(job))
        QUEUE(run, pixels, STEREO_FIND_REPEATS, stereo_whole_strips(job), stereo_strip_rows(job));
    mark(run, "repeating patterns");
    each_pixel(run, STEREO_PREPARE);
    if (job->right_edges)
        QUEUE(run, pixels, STEREO_FIND_RIGHT_EDGES, job->depth + job->width, job->height);
    if (job->params.aggregation_passes)
        each_pixel(run, STEREO_FIND_AREAS);
    mark(run, "census and arms");

    QUEUE(run, costs);
    for (int pass = 0; pass < job->params.aggregation_passes; pass++) {
        const StereoAxis first = pass % 2 ? STEREO_COLUMNS : STEREO_ROWS;
        QUEUE(run, average, (StereoAveraging){.axis = first});
        QUEUE(run, average, (StereoAveraging){stereo_other_axis(first), .second = true});
    }
    mark(run, "costs and aggregation");
}

static void check_winners(Run *run)
{
    each_pixel(run, STEREO_CHECK);
    filter(run, STEREO_POOL_DOWN);
    mark(run, "checks and subpixel");
    QUEUE(run, find_runs);
    QUEUE(run, pixels, STEREO_ENCLOSE, cvis_max(run->job->width, run->job->height), 2);
    mark(run, "blank areas");
    QUEUE(run, despeckle);
    swap_disparities(run->job);
    mark(run, "median and speckles");
}

static void refine(Run *run)
{
    const CvisStereoParams *params = &run->job->params;
    for (int pass = 0; pass < params->voting_passes; pass++)
        filter(run, STEREO_VOTE);
    if (params->adjust_edges)
        filter(run, STEREO_ADJUST_EDGES);
    if (params->smoothing_length) {
        filter(run, STEREO_SMOOTH_ACROSS);
        filter(run, STEREO_SMOOTH_DOWN);
    }
    run->job->measured = run->job->disparities;
    if (params->fill_holes && params->fill_reach)
        filter(run, STEREO_INTERPOLATE);
}

CvisStatus stereo_match(StereoJob *job, CvisMemory memory, StereoObserver observer,
                        CvisStream stream)
{
    Run run = {job, memory, observer, stream, CVIS_OK};
    read_inputs(&run);
    compute_costs(&run);
    QUEUE(&run, sweep_rows);
    mark(&run, "row paths");
    QUEUE(&run, sweep_columns);
    mark(&run, "column paths and winners");
    check_winners(&run);
    refine(&run);
    QUEUE(&run, pixels, STEREO_WRITE_DISPARITY, job->width, job->image_height);
    if (job->params.fill_holes)
        QUEUE(&run, fill);
    mark(&run, "refinement and output");
    return run.status;
}

CvisStatus stereo_confidence(StereoJob *job, CvisMemory memory, CvisStream stream)
{
    Run run = {.job = job, .memory = memory, .stream = stream};
    QUEUE(&run, pixels, STEREO_WRITE_CONFIDENCE, job->width, job->image_height);
    return run.status;
}
