#include <glib.h>

#include "core/error.h"
#include "depth/inspector.h"
#include "depth/stages.h"

struct CvisDepth {
    CvisMemory memory;
    CvisStereoParams matching;
    double focal_baseline; /* pixels times metres; 0 where there is no depth */
    double disparity_offset;
    bool temporal_filter;
    ConvertJob convert; /* without its planes */

    Rectifier rectifier;
    CvisStereo *stereo;
    CvisImage disparity, confidence, history;
    Inspector *inspector;
};

CvisDepthParams cvis_depth_params(void)
{
    return (CvisDepthParams){.matching = cvis_stereo_params(CVIS_STEREO_BALANCED),
                             .depth_unit = 0.001};
}

static CvisStatus check_metric(const CvisDepth *self, const char *what)
{
    if (self->focal_baseline > 0)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s needs a calibration with a baseline in metres", what);
}

static double depth_at(const CvisDepth *self, double disparity)
{
    const double parallax = disparity + self->disparity_offset;
    return self->focal_baseline > 0 && parallax > 0 ? self->focal_baseline / parallax : NAN;
}

/* No match lies further away than the picture is long. */
static double disparity_at(const CvisDepth *self, double metres)
{
    const double length = self->rectifier.width;
    return CLAMP(self->focal_baseline / metres - self->disparity_offset, -length, length);
}

/* Each end gets one more disparity, which the subpixel fit needs. */
static CvisStatus choose_range(CvisDepth *self, double min_depth, double max_depth)
{
    CVIS_TRY(check_metric(self, "a depth range"));
    CvisStereoParams *matching = &self->matching;
    Matches *matches = &self->convert.matches;
    if (max_depth > 0) {
        if (min_depth >= max_depth)
            return cvis_fail(CVIS_ERROR_ARGUMENT, "min-depth, %g m, must be below max-depth, %g m",
                             min_depth, max_depth);
        const double far = disparity_at(self, max_depth);
        matching->min_disparity = MAX((int)floor(far) - 1, -CVIS_MAX_SIDE);
        matches->lowest = (int)ceil((far - matching->min_disparity) * CVIS_DISPARITY_SCALE);
    }
    if (min_depth == 0)
        return CVIS_OK;
    const double span = disparity_at(self, min_depth) - matching->min_disparity;
    matching->disparities = (int)ceil(span) + 2;
    matches->highest = (int)floor(span * CVIS_DISPARITY_SCALE);
    if (span <= 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "min-depth, %g m, lies beyond min-disparity, %d",
                         min_depth, matching->min_disparity);
    if (matching->disparities > CVIS_STEREO_MAX_DISPARITIES)
        return cvis_fail(
            CVIS_ERROR_ARGUMENT,
            "min-depth, %g m, needs %d disparities, and the limit of %d reaches to about %.3g m",
            min_depth, matching->disparities, CVIS_STEREO_MAX_DISPARITIES,
            depth_at(self, matching->min_disparity + CVIS_STEREO_MAX_DISPARITIES - 2));
    return CVIS_OK;
}

static void take_geometry(CvisDepth *self, const CvisRectification *rectification, double unit)
{
    ConvertJob *job = &self->convert;
    const CvisCamera *camera = &rectification->views[0].ideal;
    self->focal_baseline = rectification->focal_length * rectification->baseline;
    self->disparity_offset = rectification->disparity_offset;
    job->matches.direction = rectification->direction;
    job->metres_numerator = (float)(self->focal_baseline * CVIS_DISPARITY_SCALE);
    job->depth_numerator = (float)(self->focal_baseline * CVIS_DISPARITY_SCALE / unit);
    job->cx = (float)camera->cx;
    job->cy = (float)camera->cy;
    job->inverse_fx = (float)(1 / camera->fx);
    job->inverse_fy = (float)(1 / camera->fy);
}

static CvisStatus set_up(CvisDepth *self, const CvisDepthParams *params, int width, int height)
{
    CVIS_TRY(cvis_check_size("the picture", width, height));
    CVIS_TRY(cvis_check_range("min-depth", params->min_depth, 0, G_MAXDOUBLE));
    CVIS_TRY(cvis_check_range("max-depth", params->max_depth, 0, G_MAXDOUBLE));
    CVIS_TRY(cvis_check_range("depth-unit", params->depth_unit, 1e-9, 1e3));
    CVIS_TRY(cvis_check_range("min-confidence", params->min_confidence, 0, UINT8_MAX));
    CVIS_TRY(rectifier_init(&self->rectifier, params->rectification, width, height));
    self->matching = params->matching;
    self->temporal_filter = params->temporal_filter;
    self->convert.matches = (Matches){.width = width,
                                      .height = height,
                                      .lowest = 1,
                                      .highest = UINT16_MAX,
                                      .min_confidence = params->min_confidence};
    if (params->rectification)
        take_geometry(self, params->rectification, params->depth_unit);
    if (params->min_depth > 0 || params->max_depth > 0)
        CVIS_TRY(choose_range(self, params->min_depth, params->max_depth));
    self->convert.matches.min_disparity = self->matching.min_disparity;
    self->convert.offset =
        (float)((self->matching.min_disparity + self->disparity_offset) * CVIS_DISPARITY_SCALE);
    return cvis_stereo_new(&self->matching, self->rectifier.width, self->rectifier.height,
                           self->memory, &self->stereo);
}

CvisStatus cvis_depth_new(const CvisDepthParams *params, int width, int height, CvisMemory memory,
                          CvisDepth **depth)
{
    CvisDepth *self = g_new0(CvisDepth, 1);
    self->memory = memory;
    const CvisStatus status = set_up(self, params, width, height);
    if (status != CVIS_OK)
        g_clear_pointer(&self, cvis_depth_free);
    *depth = self;
    return status;
}

void cvis_depth_free(CvisDepth *depth)
{
    if (!depth)
        return;
    cvis_stereo_free(depth->stereo);
    g_clear_pointer(&depth->inspector, inspector_free);
    rectifier_clear(&depth->rectifier);
    cvis_image_free(&depth->disparity);
    cvis_image_free(&depth->confidence);
    cvis_image_free(&depth->history);
    g_free(depth);
}

CvisStereoParams cvis_depth_matching(const CvisDepth *depth)
{
    return depth->matching;
}

/* One pair */

static CvisStatus check_fits(const CvisDepth *self, const char *name, const CvisImage *image)
{
    const Matches *matches = &self->convert.matches;
    return cvis_check_image_is(name, image, matches->width, matches->height, self->memory);
}

static CvisStatus take_output(const CvisDepth *self, const char *name, const CvisImage *image,
                              CvisFormat format, CvisPlane *plane)
{
    if (!image)
        return CVIS_OK;
    CVIS_TRY(check_fits(self, name, image));
    *plane = image->planes[0];
    return cvis_check_format(name, image, format);
}

static CvisStatus take_outputs(const CvisDepth *self, const CvisDepthOutputs *outputs,
                               ConvertJob *job)
{
    if (outputs->depth || outputs->points)
        CVIS_TRY(check_metric(self, "depth"));
    CVIS_TRY(take_output(self, "the disparity", outputs->disparity, CVIS_FORMAT_GRAY16,
                         &job->disparity));
    CVIS_TRY(take_output(self, "the depth", outputs->depth, CVIS_FORMAT_GRAY16, &job->depth));
    CVIS_TRY(take_output(self, "the points", outputs->points, CVIS_FORMAT_RGB_F32, &job->points));
    return take_output(self, "the confidence", outputs->confidence, CVIS_FORMAT_GRAY8,
                       &job->confidence);
}

static CvisStatus ensure(const CvisDepth *self, CvisImage *scratch, CvisFormat format, int width,
                         int height)
{
    return scratch->planes[0].data ? CVIS_OK
                                   : cvis_image_alloc(format, width, height, self->memory, scratch);
}

/* Whether the matcher's own result is all that is asked for. */
static bool needs_no_conversion(const CvisDepth *self, const ConvertJob *job)
{
    const Matches *matches = &job->matches;
    return job->disparity.data && !job->depth.data && !job->points.data && !job->confidence.data &&
           !self->rectifier.warps[0] && !self->temporal_filter && matches->lowest == 1 &&
           matches->highest == UINT16_MAX && matches->min_confidence == 0;
}

static CvisStatus match_and_convert(CvisDepth *self, const CvisImage eyes[2], ConvertJob *job,
                                    CvisStream stream)
{
    const Rectifier *rectifier = &self->rectifier;
    Matches *matches = &job->matches;
    CVIS_TRY(ensure(self, &self->disparity, CVIS_FORMAT_GRAY16, eyes->width, eyes->height));
    CVIS_TRY(cvis_stereo_match(self->stereo, &eyes[0], &eyes[1], &self->disparity, stream));
    matches->disparity = self->disparity.planes[0];
    matches->left_seen = rectifier->seen[0].planes[0];
    /* What the right camera missed is a hole like any other, which may be filled. */
    if (!self->matching.fill_holes)
        matches->right_seen = rectifier->seen[1].planes[0];
    if (job->confidence.data || matches->min_confidence > 0) {
        CVIS_TRY(ensure(self, &self->confidence, CVIS_FORMAT_GRAY8, eyes->width, eyes->height));
        CVIS_TRY(cvis_stereo_confidence(self->stereo, &self->confidence, stream));
        matches->confidence = self->confidence.planes[0];
    }
    if (self->temporal_filter)
        CVIS_TRY(
            ensure(self, &self->history, CVIS_FORMAT_GRAY_F32, matches->width, matches->height));
    job->history = self->history.planes[0];
    CVIS_TRY(depth_convert(job, self->memory, stream));
    self->convert.has_history = true;
    return CVIS_OK;
}

CvisStatus cvis_depth_compute(CvisDepth *depth, const CvisImage *left, const CvisImage *right,
                              const CvisDepthOutputs *outputs, CvisStream stream)
{
    ConvertJob job = depth->convert;
    CVIS_TRY(check_fits(depth, "the left eye", left));
    CVIS_TRY(check_fits(depth, "the right eye", right));
    CVIS_TRY(take_outputs(depth, outputs, &job));
    if (outputs->inspection && !depth->inspector)
        CVIS_TRY(
            inspector_new(&depth->rectifier, &depth->matching, depth->memory, &depth->inspector));
    if (outputs->inspection)
        CVIS_TRY(inspector_begin(depth->inspector, stream));

    const CvisImage raw[] = {*left, *right};
    CvisImage eyes[2];
    CVIS_TRY(rectifier_run(&depth->rectifier, raw, false, eyes, stream));
    if (outputs->inspection)
        CVIS_TRY(inspector_rectified(depth->inspector, stream));
    job.matches.disparity = job.disparity;
    CVIS_TRY(needs_no_conversion(depth, &job)
                 ? cvis_stereo_match(depth->stereo, left, right, outputs->disparity, stream)
                 : match_and_convert(depth, eyes, &job, stream));
    return outputs->inspection ? inspector_end(depth->inspector, raw, eyes, &job.matches, stream)
                               : CVIS_OK;
}

void cvis_depth_restart(CvisDepth *depth)
{
    depth->convert.has_history = false;
    if (depth->inspector)
        inspector_restart(depth->inspector);
}

bool cvis_depth_report_is_ready(const CvisDepth *depth)
{
    return !depth->inspector || inspector_is_ready(depth->inspector);
}

CvisStatus cvis_depth_report(CvisDepth *depth, CvisDepthReport *report)
{
    CVIS_TRY(inspector_report(depth->inspector, report));
    report->median_depth = depth_at(depth, report->median_disparity);
    report->nearest_depth = depth_at(depth, report->nearest_disparity);
    report->too_near_depth = depth_at(depth, report->too_near_disparity);
    return CVIS_OK;
}
