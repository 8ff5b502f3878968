#include "common/format.h"

#include <gst/cuda/gstcuda.h>

#include "common/report.h"
#include "core/image.h"

static const GstVideoFormat video_formats[] = {
    [CVIS_FORMAT_GRAY8] = GST_VIDEO_FORMAT_GRAY8,
    [CVIS_FORMAT_GRAY16] = GST_VIDEO_FORMAT_GRAY16_LE,
    [CVIS_FORMAT_NV12] = GST_VIDEO_FORMAT_NV12,
    [CVIS_FORMAT_I420] = GST_VIDEO_FORMAT_I420,
    [CVIS_FORMAT_P010] = GST_VIDEO_FORMAT_P010_10LE,
    [CVIS_FORMAT_YUY2] = GST_VIDEO_FORMAT_YUY2,
    [CVIS_FORMAT_UYVY] = GST_VIDEO_FORMAT_UYVY,
    [CVIS_FORMAT_RGB] = GST_VIDEO_FORMAT_RGB,
    [CVIS_FORMAT_BGR] = GST_VIDEO_FORMAT_BGR,
    [CVIS_FORMAT_RGBA] = GST_VIDEO_FORMAT_RGBA,
    [CVIS_FORMAT_BGRA] = GST_VIDEO_FORMAT_BGRA,
    [CVIS_FORMAT_RGBX] = GST_VIDEO_FORMAT_RGBx,
    [CVIS_FORMAT_BGRX] = GST_VIDEO_FORMAT_BGRx,
};

static CvisColorMatrix matrix_of(const GstVideoInfo *video)
{
    switch (video->colorimetry.matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT709:
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
        return CVIS_MATRIX_BT709;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
        return CVIS_MATRIX_BT2020;
    default:
        return CVIS_MATRIX_BT601;
    }
}

static CvisStatus parse_video(const GstCaps *caps, const char *name, GstCvisFormat *format)
{
    *format = (GstCvisFormat){0};
    const GstStructure *fields = gst_caps_get_structure(caps, 0);
    gst_structure_get_int(fields, "width", &format->width);
    gst_structure_get_int(fields, "height", &format->height);
    CVIS_TRY(cvis_check_size(name, format->width, format->height));
    GstVideoInfo *video = &format->video;
    if (!gst_video_info_from_caps(video, caps))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s has caps that do not describe video", name);
    if (GST_VIDEO_INFO_FORMAT(video) == GST_VIDEO_FORMAT_RGBA64_LE ||
        GST_VIDEO_INFO_FORMAT(video) == GST_VIDEO_FORMAT_BGRA64_LE) {
        const GstVideoInfo kept = *video;
        *format = gst_cvis_format_from_tensor(
            &(GstCvisTensor){CVIS_SAMPLE_UINT16, format->width, format->height, 4, false});
        format->is_tensor = false;
        format->video = kept;
        return CVIS_OK;
    }
    while (video_formats[format->format] != GST_VIDEO_INFO_FORMAT(video))
        if (++format->format == G_N_ELEMENTS(video_formats))
            return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %s, which is not supported", name,
                             GST_VIDEO_INFO_NAME(video));

    if (GST_VIDEO_INFO_IS_YUV(video))
        format->colorimetry = (CvisColorimetry){
            .matrix = matrix_of(video),
            .full_range = video->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
            .chroma_cosited_x = video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED,
            .chroma_cosited_y = video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED,
        };
    format->planes = cvis_format_planes(format->format);
    for (int plane = 0; plane < format->planes; plane++) {
        format->row_bytes[plane] = cvis_plane_row_bytes(format->format, plane, format->width);
        format->rows[plane] = cvis_plane_rows(format->format, plane, format->height);
        format->layout.offset[plane] = video->offset[plane];
        format->layout.stride[plane] = video->stride[plane];
    }
    format->layout.size = video->size;
    return CVIS_OK;
}

static CvisFormat image_format_of(const GstCvisTensor *tensor)
{
    if (tensor->type != CVIS_SAMPLE_FLOAT32 || (tensor->planar && tensor->channels > 1))
        return GST_CVIS_FORMAT_OTHER;
    switch (tensor->channels) {
    case 1:
        return CVIS_FORMAT_GRAY_F32;
    case 3:
        return CVIS_FORMAT_RGB_F32;
    case 4:
        return CVIS_FORMAT_RGBA_F32;
    default:
        return GST_CVIS_FORMAT_OTHER;
    }
}

GstCvisFormat gst_cvis_format_from_tensor(const GstCvisTensor *tensor)
{
    const size_t row_bytes = gst_cvis_tensor_sample_bytes(tensor->type) * tensor->width *
                             (tensor->planar ? 1 : tensor->channels);
    const int rows = tensor->height * (tensor->planar ? tensor->channels : 1);
    return (GstCvisFormat){
        .format = image_format_of(tensor),
        .width = tensor->width,
        .height = tensor->height,
        .par_n = 1,
        .par_d = 1,
        .is_tensor = true,
        .tensor = *tensor,
        .planes = 1,
        .row_bytes = {row_bytes},
        .rows = {rows},
        .layout = {.stride = {(int)row_bytes}, .size = row_bytes * rows},
    };
}

static CvisStatus parse_tensor(const GstStructure *fields, const char *name, GstCvisFormat *format)
{
    GstCvisTensor tensor;
    CVIS_TRY(gst_cvis_tensor_parse(fields, &tensor));
    CVIS_TRY(cvis_check_size(name, tensor.width, tensor.height));
    CVIS_TRY(
        cvis_check_range("the tensor's number of channels", tensor.channels, 1, CVIS_MAX_SIDE));
    *format = gst_cvis_format_from_tensor(&tensor);
    return CVIS_OK;
}

CvisStatus gst_cvis_format_from_caps(const GstCaps *caps, const char *name, GstCvisFormat *format)
{
    const GstStructure *fields = gst_caps_get_structure(caps, 0);
    CVIS_TRY(gst_structure_has_name(fields, GST_CVIS_TENSORS) ? parse_tensor(fields, name, format)
                                                              : parse_video(caps, name, format));
    if (!format->is_tensor) {
        format->par_n = format->video.par_n;
        format->par_d = format->video.par_d;
    }
    format->cuda = gst_caps_features_contains(gst_caps_get_features(caps, 0),
                                              GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY);
    gst_cvis_description_from_caps(caps, format->width, format->height, &format->description);
    gst_cvis_format_limit_description(format, &format->description);
    return CVIS_OK;
}

bool gst_cvis_format_same_pixels(const GstCvisFormat *a, const GstCvisFormat *b)
{
    if (a->format != b->format || a->width != b->width || a->height != b->height)
        return false;
    return a->format != GST_CVIS_FORMAT_OTHER ||
           (a->video.finfo == b->video.finfo && a->tensor.type == b->tensor.type &&
            a->tensor.channels == b->tensor.channels && a->tensor.planar == b->tensor.planar);
}

void gst_cvis_format_limit_description(const GstCvisFormat *format, GstCvisDescription *description)
{
    const bool fits =
        description->kind == GST_CVIS_KIND_POINTS
            ? format->format == CVIS_FORMAT_RGB_F32
            : format->format == CVIS_FORMAT_GRAY16 || format->format == CVIS_FORMAT_GRAY_F32;
    if (!fits)
        *description = (GstCvisDescription){.camera = description->camera};
}

CvisStatus gst_cvis_format_split(const GstCvisFormat *format, const CvisImage *frame,
                                 CvisImage images[4], int *count)
{
    images[0] = *frame;
    *count = 1;
    if (format->format != GST_CVIS_FORMAT_OTHER)
        return CVIS_OK;
    if (format->tensor.type != CVIS_SAMPLE_FLOAT32 || format->tensor.channels > 4)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the tensor is not a float32 image of at most 4 channels");
    *count = format->tensor.channels;
    for (int channel = 0; channel < *count; channel++) {
        images[channel] = *frame;
        images[channel].format = CVIS_FORMAT_GRAY_F32;
        images[channel].planes[0].data = cvis_row(frame->planes[0], channel * format->height);
    }
    return CVIS_OK;
}
