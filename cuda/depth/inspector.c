#include "depth/inspector.h"

#include <glib.h>

#include "core/error.h"
#include "core/format.h"
#include "core/memory.h"
#include "depth/diagnose.h"
#include "depth/stages.h"

typedef enum {
    MOMENT_BEGUN,
    MOMENT_RECTIFIED,
    MOMENT_COMPUTED,
    MOMENT_SURVEYED,
    MOMENT_INSPECTED,
    MOMENT_COUNT,
} Moment;

struct Inspector {
    Rectifier *rectifier;
    CvisMemory memory;
    SurveyJob survey;
    Findings *findings; /* on the host, where kernels too can write them */
    Evidence evidence;
    Sample earlier[SAMPLES];
    bool pending;
    bool in_order;       /* the last inspection left no doubt about which eye is which */
    cudaStream_t beside; /* surveys run in the gaps that the matcher leaves */
    cudaEvent_t events[MOMENT_COUNT];
    gint64 microseconds[MOMENT_COUNT];
};

static SurveyShape shape_for(int width, int height, int min_disparity)
{
    const int scale = cvis_div_up(cvis_max(width, height), THUMBNAIL_SIDE);
    return (SurveyShape){
        .scale = scale,
        .width = width / scale,
        .height = height / scale,
        .columns = width / scale / PROBE_SIDE,
        .rows = cvis_max(height / scale - 2 * (PROBE_REACH + 1), 0) / PROBE_SIDE,
        .min_disparity = -cvis_div_up(cvis_max(-min_disparity, 0), scale) - 2,
    };
}

static CvisStatus allocate(Inspector *self)
{
    SurveyJob *job = &self->survey;
    const size_t pixels = (size_t)2 * job->shape.width * job->shape.height;
    const size_t columns = (size_t)count_probes(&job->shape) * job->shape.width;
    const size_t bytes = pixels * (sizeof *job->blocks + sizeof *job->thumbnails + 1) +
                         columns * sizeof *job->columns;
    CVIS_TRY(cvis_alloc(self->memory, MAX(bytes, 1), "inspections", (void **)&job->blocks));
    job->thumbnails = (uint16_t *)(job->blocks + pixels);
    job->columns = job->thumbnails + pixels;
    job->signs = (uint8_t *)(job->columns + columns);

    if (self->memory == CVIS_MEMORY_HOST)
        return cvis_alloc(self->memory, sizeof(Findings), "inspections", (void **)&self->findings);
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++) {
        const bool timed = moment == MOMENT_BEGUN || moment == MOMENT_COMPUTED;
        CVIS_TRY(cvis_cuda_status(
            cudaEventCreateWithFlags(&self->events[moment],
                                     timed ? cudaEventDefault : cudaEventDisableTiming),
            "create an event"));
    }
    CVIS_TRY(cvis_cuda_status(cudaStreamCreateWithFlags(&self->beside, cudaStreamNonBlocking),
                              "create a stream"));
    return cvis_cuda_status(
        cudaHostAlloc((void **)&self->findings, sizeof(Findings), cudaHostAllocMapped),
        "allocate pinned system memory");
}

CvisStatus inspector_new(Rectifier *rectifier, const CvisStereoParams *matching, CvisMemory memory,
                         Inspector **inspector)
{
    Inspector *self = g_new0(Inspector, 1);
    self->rectifier = rectifier;
    self->memory = memory;
    self->survey.shape = shape_for(rectifier->width, rectifier->height, matching->min_disparity);
    const CvisStatus status = allocate(self);
    self->evidence = (Evidence){.findings = self->findings,
                                .warped = rectifier->warps[0] != NULL,
                                .shape = self->survey.shape,
                                .min_disparity = matching->min_disparity,
                                .disparities = matching->disparities};
    if (status != CVIS_OK)
        g_clear_pointer(&self, inspector_free);
    *inspector = self;
    return status;
}

void inspector_free(Inspector *inspector)
{
    cvis_free(inspector->memory, inspector->survey.blocks);
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        g_clear_pointer(&inspector->events[moment], cudaEventDestroy);
    g_clear_pointer(&inspector->beside, cudaStreamDestroy);
    if (inspector->memory == CVIS_MEMORY_HOST)
        cvis_free(CVIS_MEMORY_HOST, inspector->findings);
    else
        cudaFreeHost(inspector->findings);
    g_free(inspector);
}

static CvisStatus mark(Inspector *self, Moment moment, CvisStream stream)
{
    self->microseconds[moment] = g_get_monotonic_time();
    if (self->memory == CVIS_MEMORY_HOST)
        return CVIS_OK;
    return cvis_cuda_status(cudaEventRecord(self->events[moment], stream), "record an event");
}

static CvisStatus await(const Inspector *self, Moment moment, CvisStream stream)
{
    if (self->memory == CVIS_MEMORY_HOST)
        return CVIS_OK;
    return cvis_cuda_status(cudaStreamWaitEvent(stream, self->events[moment], 0),
                            "order two streams");
}

CvisStatus inspector_begin(Inspector *inspector, CvisStream stream)
{
    return mark(inspector, MOMENT_BEGUN, stream);
}

CvisStatus inspector_rectified(Inspector *inspector, CvisStream stream)
{
    return mark(inspector, MOMENT_RECTIFIED, stream);
}

static Brightness brightness_of(const CvisImage *image)
{
    const CvisFormatInfo *format = cvis_format_info(image->format);
    Brightness brightness = {.plane = image->planes[0],
                             .step = format->component[0].step * format->sample_bytes,
                             .wide = format->sample_bytes > 1};
    for (int part = 0; part < 3; part++)
        brightness.offsets[part] =
            format->component[format->model == CVIS_MODEL_RGB ? part : 0].offset;
    return brightness;
}

static CvisStatus survey(const Inspector *self, const CvisImage rectified[2], Probe *probes)
{
    SurveyJob job = self->survey;
    job.eyes[0] = brightness_of(&rectified[0]);
    job.eyes[1] = brightness_of(&rectified[1]);
    job.probes = probes;
    return depth_survey(&job, self->memory, self->beside);
}

static CvisStatus survey_beside(Inspector *self, const CvisImage raw[2],
                                const CvisImage rectified[2], CvisStream stream)
{
    CVIS_TRY(await(self, MOMENT_RECTIFIED, self->beside));
    CVIS_TRY(survey(self, rectified, self->findings->probes));
    self->evidence.has_exchanged_probes = !self->in_order;
    if (!self->in_order) {
        CvisImage exchanged[2];
        /* Warping overwrites the pictures that the matcher reads. */
        if (self->evidence.warped)
            CVIS_TRY(await(self, MOMENT_COMPUTED, self->beside));
        CVIS_TRY(rectifier_run(self->rectifier, raw, true, exchanged, self->beside));
        CVIS_TRY(survey(self, exchanged, self->findings->exchanged_probes));
    }
    CVIS_TRY(mark(self, MOMENT_SURVEYED, self->beside));
    return await(self, MOMENT_SURVEYED, stream);
}

CvisStatus inspector_end(Inspector *inspector, const CvisImage raw[2], const CvisImage rectified[2],
                         const Matches *matches, CvisStream stream)
{
    const SampleJob job = {
        {brightness_of(&raw[0]), brightness_of(&raw[1])}, *matches, inspector->findings->samples};
    CVIS_TRY(mark(inspector, MOMENT_COMPUTED, stream));
    CVIS_TRY(depth_sample(&job, inspector->memory, stream));
    const CvisStatus status = survey_beside(inspector, raw, rectified, stream);
    /* The caller can wait only for its own stream, before it frees the eyes. */
    if (status != CVIS_OK && inspector->beside)
        cudaStreamSynchronize(inspector->beside);
    CVIS_TRY(status);
    for (int eye = 0; eye < 2; eye++)
        inspector->evidence.wide[eye] = job.eyes[eye].wide;
    inspector->pending = true;
    return mark(inspector, MOMENT_INSPECTED, stream);
}

void inspector_restart(Inspector *inspector)
{
    inspector->evidence.earlier = NULL;
    inspector->pending = inspector->in_order = false;
}

bool inspector_is_ready(const Inspector *inspector)
{
    return inspector->memory == CVIS_MEMORY_HOST ||
           cudaEventQuery(inspector->events[MOMENT_INSPECTED]) != cudaErrorNotReady;
}

static CvisStatus wait_for_time(const Inspector *self, float *milliseconds)
{
    const cudaEvent_t *events = self->events;
    *milliseconds =
        (float)(self->microseconds[MOMENT_COMPUTED] - self->microseconds[MOMENT_BEGUN]) / 1000;
    if (self->memory == CVIS_MEMORY_HOST)
        return CVIS_OK;
    CVIS_TRY(cvis_cuda_status(cudaEventSynchronize(events[MOMENT_INSPECTED]), "finish a frame"));
    return cvis_cuda_status(
        cudaEventElapsedTime(milliseconds, events[MOMENT_BEGUN], events[MOMENT_COMPUTED]),
        "time a frame");
}

CvisStatus inspector_report(Inspector *inspector, CvisDepthReport *report)
{
    if (!inspector || !inspector->pending)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "no pair has been inspected since the last report");
    inspector->pending = false;
    float milliseconds = 0;
    CVIS_TRY(wait_for_time(inspector, &milliseconds));
    inspector->in_order = diagnose(&inspector->evidence, report);
    report->seconds = milliseconds / 1000;
    memcpy(inspector->earlier, inspector->findings->samples, sizeof inspector->earlier);
    inspector->evidence.earlier = inspector->earlier;
    return CVIS_OK;
}
