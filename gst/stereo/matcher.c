#include "stereo/matcher.h"

#include <cudavision/colormap.h>

#include "common/metas.h"

static void free_scratch(GstCvisMatcher *matcher)
{
    gst_cvis_device_push(matcher->device);
    g_clear_pointer(&matcher->depth, cvis_depth_free);
    cvis_image_free(&matcher->disparity);
    gst_cvis_device_pop(matcher->device);
    matcher->inspecting = false;
}

void gst_cvis_matcher_restart(GstCvisMatcher *matcher)
{
    gst_cvis_device_drain(matcher->device);
    if (matcher->depth)
        cvis_depth_restart(matcher->depth);
    matcher->inspecting = false;
}

void gst_cvis_matcher_clear(GstCvisMatcher *matcher)
{
    gst_cvis_device_drain(matcher->device);
    free_scratch(matcher);
    gst_cvis_port_clear(&matcher->out);
    gst_cvis_port_clear(&matcher->confidence);
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++) {
        gst_cvis_port_clear(&matcher->in[eye]);
        gst_clear_caps(&matcher->caps[eye]);
    }
}

/* If the eyes are in two contexts, the left one's is taken and the right eye is copied. */
static CvisStatus follow_context(GstCvisMatcher *matcher, const GstCvisStereoFrame pair[])
{
    GstBuffer *leader = pair[GST_CVIS_LEFT].buffer;
    if (!gst_cvis_cuda_memory_of(leader) && pair[GST_CVIS_RIGHT].buffer)
        leader = pair[GST_CVIS_RIGHT].buffer;
    GstCudaContext *context = gst_cvis_device_better_context(matcher->device, leader);
    if (!context)
        return CVIS_OK;
    gst_cvis_matcher_clear(matcher);
    return gst_cvis_device_move(matcher->device, context);
}

static CvisStatus read_caps(GstCvisMatcher *matcher, const GstCvisStereoFrame pair[])
{
    const char *const names[] = {"the frame on sink_left", "the frame on sink_right"};
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES; eye++) {
        GstCaps *caps = pair[eye].caps;
        if (pair[eye].buffer && !caps)
            return cvis_fail(CVIS_ERROR_ARGUMENT, "%s came with no caps", names[eye]);
        if (caps && caps != matcher->caps[eye])
            CVIS_TRY(gst_cvis_port_set_caps(&matcher->in[eye], caps, names[eye]));
        gst_caps_replace(&matcher->caps[eye], caps);
    }
    return CVIS_OK;
}

CvisStatus gst_cvis_matcher_configure(GstCvisMatcher *matcher,
                                      const GstCvisStereoFrame pair[GST_CVIS_EYES])
{
    CVIS_TRY(follow_context(matcher, pair));
    CVIS_TRY(read_caps(matcher, pair));
    GstCvisFormat *left = &matcher->in[GST_CVIS_LEFT].format;
    const GstCvisFormat *right =
        matcher->caps[GST_CVIS_RIGHT] ? &matcher->in[GST_CVIS_RIGHT].format : NULL;
    GstCvisPacking packing;
    CVIS_TRY(gst_cvis_packing_find(matcher->settings->layout, left, right, &packing));
    left->description = (GstCvisDescription){0};
    gst_cvis_description_from_buffer(pair[GST_CVIS_LEFT].buffer, packing.width, packing.height,
                                     &left->description);
    matcher->stale |=
        packing.width != matcher->packing.width || packing.height != matcher->packing.height;
    matcher->packing = packing;
    return CVIS_OK;
}

CvisStatus gst_cvis_matcher_check_sizes(const GstCvisMatcher *matcher)
{
    const GstCvisFormat *left = &matcher->in[GST_CVIS_LEFT].format;
    const GstCvisFormat *right = &matcher->in[GST_CVIS_RIGHT].format;
    if (!matcher->caps[GST_CVIS_RIGHT] ||
        (left->width == right->width && left->height == right->height))
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT,
                     "the left eye is %dx%d and the right is %dx%d, but they must have one size",
                     left->width, left->height, right->width, right->height);
}

static CvisStatus make_scratch(GstCvisMatcher *matcher)
{
    const GstCvisStereoSettings *settings = matcher->settings;
    const CvisMemory memory = gst_cvis_device_memory(matcher->device);
    const int width = matcher->packing.width;
    const int height = matcher->packing.height;
    const CvisDepthParams params = {
        .matching = gst_cvis_matching_params(&settings->matching),
        .rectification = matcher->cameras.present ? &matcher->cameras.rectification : NULL,
        .min_depth = settings->min_depth,
        .max_depth = settings->max_depth,
        .depth_unit = settings->depth_unit,
        .min_confidence = settings->min_confidence,
        .temporal_filter = settings->temporal_filter,
    };
    if (settings->output == GST_CVIS_OUTPUT_PREVIEW)
        CVIS_TRY(cvis_image_alloc(CVIS_FORMAT_GRAY16, width, height, memory, &matcher->disparity));
    return cvis_depth_new(&params, width, height, memory, &matcher->depth);
}

CvisStatus gst_cvis_matcher_prepare(GstCvisMatcher *matcher)
{
    if (matcher->depth && !matcher->stale)
        return CVIS_OK;
    CVIS_TRY(gst_cvis_device_drain(matcher->device));
    free_scratch(matcher);
    matcher->stale = false;

    const GstCvisStereoSettings *settings = matcher->settings;
    const bool metric = settings->output == GST_CVIS_OUTPUT_DEPTH ||
                        settings->output == GST_CVIS_OUTPUT_POINTS || settings->min_depth > 0 ||
                        settings->max_depth > 0;
    CVIS_TRY(gst_cvis_calibration_resolve(
        matcher->calibration, metric ? GST_CVIS_USE_DEPTH : GST_CVIS_USE_RECTIFICATION,
        matcher->packing.width, matcher->packing.height, &matcher->cameras));
    gst_cvis_device_push(matcher->device);
    const CvisStatus status = make_scratch(matcher);
    gst_cvis_device_pop(matcher->device);
    return status;
}

static GstCaps *caps_of(const GstCvisPacking *packing, GstCvisStereoOutput output)
{
    static const char *const formats[] = {[GST_CVIS_OUTPUT_DISPARITY] = "GRAY16_LE",
                                          [GST_CVIS_OUTPUT_DEPTH] = "GRAY16_LE",
                                          [GST_CVIS_OUTPUT_PREVIEW] = "RGBA",
                                          [GST_CVIS_OUTPUT_CONFIDENCE] = "GRAY8"};
    const GstCvisTensor points = {
        .width = packing->width, .height = packing->height, .channels = 3};
    if (output == GST_CVIS_OUTPUT_POINTS)
        return gst_caps_new_full(gst_cvis_tensor_to_structure(&points), NULL);
    return gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, formats[output], "width",
                               G_TYPE_INT, packing->width, "height", G_TYPE_INT, packing->height,
                               "pixel-aspect-ratio", GST_TYPE_FRACTION, packing->par_n,
                               packing->par_d, NULL);
}

GstCaps *gst_cvis_matcher_output_caps(const GstCvisMatcher *matcher)
{
    const bool right_is_slower = gst_cvis_caps_period(matcher->caps[GST_CVIS_RIGHT]) >
                                 gst_cvis_caps_period(matcher->caps[GST_CVIS_LEFT]);
    const GstVideoInfo *slower =
        &matcher->in[right_is_slower ? GST_CVIS_RIGHT : GST_CVIS_LEFT].format.video;
    GstCaps *caps = caps_of(&matcher->packing, matcher->settings->output);
    gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION, slower->fps_n, slower->fps_d, NULL);
    return caps;
}

GstCvisDescription gst_cvis_matcher_describe(const GstCvisMatcher *matcher)
{
    GstCvisDescription description = {.camera =
                                          matcher->in[GST_CVIS_LEFT].format.description.camera};
    const CvisRectification *rig = &matcher->cameras.rectification;
    const CvisCamera *ideal = &rig->views[GST_CVIS_LEFT].ideal;
    if (matcher->cameras.present)
        description.camera = (GstCvisIntrinsics){ideal->fx, ideal->fy, ideal->cx, ideal->cy};
    switch (matcher->settings->output) {
    case GST_CVIS_OUTPUT_DISPARITY:
        description.kind = GST_CVIS_KIND_DISPARITY;
        description.scale = 1.0 / CVIS_DISPARITY_SCALE;
        description.offset = cvis_depth_matching(matcher->depth).min_disparity;
        break;
    case GST_CVIS_OUTPUT_DEPTH:
        description.kind = GST_CVIS_KIND_DEPTH;
        description.scale = matcher->settings->depth_unit;
        break;
    case GST_CVIS_OUTPUT_POINTS:
        description.kind = GST_CVIS_KIND_POINTS;
        description.scale = 1;
        break;
    default:
        return description;
    }
    description.baseline = rig->baseline;
    description.doffs = rig->disparity_offset;
    return description;
}

static CvisStatus read_eyes(GstCvisMatcher *matcher, GstCvisJob *job,
                            const GstCvisStereoFrame pair[], CvisImage eyes[GST_CVIS_EYES])
{
    for (GstCvisEye eye = 0; eye < GST_CVIS_EYES && pair[eye].buffer; eye++)
        CVIS_TRY(gst_cvis_job_read(job, &matcher->in[eye], pair[eye].buffer, &eyes[eye]));
    if (pair[GST_CVIS_RIGHT].buffer)
        return CVIS_OK;
    const CvisImage packed = eyes[GST_CVIS_LEFT];
    return gst_cvis_packing_split(&matcher->packing, &packed, eyes);
}

CvisStatus gst_cvis_matcher_set_output_caps(GstCvisMatcher *matcher, const GstCaps *output)
{
    CVIS_TRY(gst_cvis_port_set_caps(&matcher->out, output, "the output"));
    /* The confidence meta holds a frame in the output's memory. */
    g_autoptr(GstCaps) caps = caps_of(&matcher->packing, GST_CVIS_OUTPUT_CONFIDENCE);
    if (matcher->out.format.cuda)
        gst_caps_set_features(caps, 0,
                              gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
    return gst_cvis_port_set_caps(&matcher->confidence, caps, "the confidence");
}

static CvisStatus attach_confidence(GstCvisMatcher *matcher, GstCvisJob *job, GstBuffer *output,
                                    CvisImage *image)
{
    g_autoptr(GstBuffer) buffer = NULL;
    const CvisStatus status = gst_cvis_job_write(job, &matcher->confidence, &buffer, image);
    const GstVideoMeta *layout = buffer ? gst_buffer_get_video_meta(buffer) : NULL;
    if (layout)
        gst_structure_set(gst_custom_meta_get_structure(
                              gst_buffer_add_custom_meta(output, GST_CVIS_CONFIDENCE_META)),
                          "version", G_TYPE_INT, 1, "width", G_TYPE_INT, matcher->packing.width,
                          "height", G_TYPE_INT, matcher->packing.height, "stride", G_TYPE_INT,
                          layout->stride[0], "buffer", GST_TYPE_BUFFER, buffer, NULL);
    return status;
}

static CvisStatus queue_work(GstCvisMatcher *matcher, GstCvisJob *job,
                             const GstCvisStereoFrame pair[], bool inspect, GstBuffer **output)
{
    CvisImage eyes[GST_CVIS_EYES] = {0};
    CvisImage out;
    CvisImage confidence;
    CVIS_TRY(read_eyes(matcher, job, pair, eyes));
    CVIS_TRY(gst_cvis_job_write(job, &matcher->out, output, &out));

    const GstCvisStereoOutput kind = matcher->settings->output;
    CvisDepthOutputs outputs = {
        .disparity = kind == GST_CVIS_OUTPUT_DISPARITY ? &out : NULL,
        .depth = kind == GST_CVIS_OUTPUT_DEPTH ? &out : NULL,
        .points = kind == GST_CVIS_OUTPUT_POINTS ? &out : NULL,
        .confidence = kind == GST_CVIS_OUTPUT_CONFIDENCE ? &out : NULL,
        .inspection = inspect,
    };
    if (kind == GST_CVIS_OUTPUT_PREVIEW)
        outputs.disparity = &matcher->disparity;
    if (matcher->settings->confidence && !outputs.confidence) {
        CVIS_TRY(attach_confidence(matcher, job, *output, &confidence));
        outputs.confidence = &confidence;
    }
    CVIS_TRY(cvis_depth_compute(matcher->depth, &eyes[GST_CVIS_LEFT], &eyes[GST_CVIS_RIGHT],
                                &outputs, job->stream));
    matcher->inspecting |= inspect;
    if (kind != GST_CVIS_OUTPUT_PREVIEW)
        return CVIS_OK;
    const int nearest = cvis_depth_matching(matcher->depth).disparities * CVIS_DISPARITY_SCALE;
    return cvis_colormap(&matcher->disparity, 0, (float)nearest, &out, job->stream);
}

CvisStatus gst_cvis_matcher_run(GstCvisMatcher *matcher,
                                const GstCvisStereoFrame pair[GST_CVIS_EYES], bool inspect,
                                GstBuffer **output)
{
    GstCvisJob job;
    CvisStatus status = gst_cvis_job_begin(&job, matcher->device);
    if (status == CVIS_OK)
        status = queue_work(matcher, &job, pair, inspect, output);
    CVIS_TRY(gst_cvis_job_end(&job, status));

    const GstCvisCameras *cameras = &matcher->cameras;
    const bool warped = cameras->present && !cameras->rectification.views[GST_CVIS_LEFT].unchanged;
    const GstCvisUnchanged unchanged = {.positions = pair[GST_CVIS_RIGHT].buffer && !warped};
    gst_cvis_carry_metas(pair[GST_CVIS_LEFT].buffer, *output, unchanged);
    const GstCvisDescription description = gst_cvis_matcher_describe(matcher);
    gst_cvis_description_to_buffer(&description, matcher->packing.width, matcher->packing.height,
                                   *output);
    return CVIS_OK;
}

bool gst_cvis_matcher_take_report(GstCvisMatcher *matcher, bool wait, CvisDepthReport *report)
{
    if (!matcher->inspecting)
        return false;
    gst_cvis_device_push(matcher->device);
    matcher->inspecting = !wait && !cvis_depth_report_is_ready(matcher->depth);
    /* If the GPU failed, the next frame or the end of the stream says so. */
    const bool taken = !matcher->inspecting && cvis_depth_report(matcher->depth, report) == CVIS_OK;
    gst_cvis_device_pop(matcher->device);
    return taken;
}
