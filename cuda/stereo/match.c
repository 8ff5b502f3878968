#include "stereo/match.h"

#include "core/error.h"
#include "stereo/stages.h"
#include "stereo/unpack.h"

typedef struct {
    StereoPixels *pixels;
    StereoAverage *average;
    StereoWalk *walk;
    StereoFilter *despeckle, *fill;
} Backend;

static const Backend backends[] = {
    [CVIS_MEMORY_HOST] = {stereo_pixels_cpu, stereo_average_cpu, stereo_walk_cpu,
                          stereo_despeckle_cpu, stereo_fill_cpu},
    [CVIS_MEMORY_CUDA] = {stereo_pixels_cuda, stereo_average_cuda, stereo_walk_cuda,
                          stereo_despeckle_cuda, stereo_fill_cuda},
};

typedef struct {
    const StereoJob *job;
    const Backend *backend;
    StereoObserver observer;
    CvisStream stream;
    CvisStatus status; /* once a stage has failed, the rest do nothing */
} Run;

static void report(Run *run, const char *name, CvisStatus status)
{
    run->status = status;
    if (run->observer.stage_queued)
        run->observer.stage_queued(run->observer.data, name, run->stream);
}

static void cover(Run *run, const char *name, StereoPixelStage stage, int width, int height)
{
    if (run->status == CVIS_OK)
        report(run, name, run->backend->pixels(run->job, stage, width, height, run->stream));
}

static void each_matched_pixel(Run *run, const char *name, StereoPixelStage stage)
{
    cover(run, name, stage, run->job->width, run->job->height);
}

static void average(Run *run, const char *name, StereoAveraging how)
{
    if (run->status == CVIS_OK)
        report(run, name, run->backend->average(run->job, how, run->stream));
}

static void walk(Run *run, const char *name, StereoSweep sweep)
{
    if (run->status == CVIS_OK)
        report(run, name, run->backend->walk(run->job, sweep, run->stream));
}

static void filter(Run *run, const char *name, StereoFilter *stage)
{
    if (run->status == CVIS_OK)
        report(run, name, stage(run->job, run->stream));
}

static void read_inputs(Run *run)
{
    const StereoJob *job = run->job;
    if (job->inputs[STEREO_LEFT].format == CVIS_FORMAT_GRAY16 ||
        job->inputs[STEREO_RIGHT].format == CVIS_FORMAT_GRAY16)
        cover(run, "unpack", STEREO_FIND_USED_BITS, job->width, job->image_height);
    cover(run, "unpack", STEREO_UNPACK, job->width + 2 * STEREO_UNPACKED_MARGIN,
          job->image_height + 2 * STEREO_UNPACKED_MARGIN);
    each_matched_pixel(run, "census and arms", STEREO_PREPARE);
}

static void aggregate(Run *run)
{
    const CvisStereoParams *params = &run->job->params;
    const bool wide = stereo_has_wide_support(params);
    if (wide)
        each_matched_pixel(run, "census and arms", STEREO_FIND_AREAS);
    average(run, "cost", (StereoAveraging){STEREO_ROWS, .from_features = true, .wide = wide});
    for (int pass = 0; pass < params->aggregation_passes && params->arm_length > 0; pass++) {
        const StereoAxis first = pass % 2 ? STEREO_COLUMNS : STEREO_ROWS;
        if (pass > 0)
            average(run, "aggregation", (StereoAveraging){first, .wide = wide});
        average(run, "aggregation",
                (StereoAveraging){stereo_other_axis(first), .wide = wide, .weighted = wide});
    }
}

CvisStatus stereo_match(const StereoJob *job, CvisMemory memory, StereoObserver observer,
                        CvisStream stream)
{
    Run run = {job, &backends[memory], observer, stream, CVIS_OK};
    read_inputs(&run);
    aggregate(&run);
    walk(&run, "row paths", (StereoSweep){.axis = STEREO_ROWS});
    walk(&run, "column paths", (StereoSweep){STEREO_COLUMNS, .picks_winners = true});
    each_matched_pixel(&run, "checks and subpixel", STEREO_CHECK);
    each_matched_pixel(&run, "checks and subpixel", STEREO_POOL_DOWN);
    filter(&run, "median and speckles", run.backend->despeckle);
    cover(&run, "output", STEREO_WRITE_DISPARITY, job->width, job->image_height);
    if (job->params.fill_holes)
        filter(&run, "filling", run.backend->fill);
    return run.status;
}

CvisStatus stereo_confidence(const StereoJob *job, CvisMemory memory, CvisStream stream)
{
    return backends[memory].pixels(job, STEREO_WRITE_CONFIDENCE, job->width, job->image_height,
                                   stream);
}
