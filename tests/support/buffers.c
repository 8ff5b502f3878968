#include "support/buffers.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "core/format.h"
#include "core/memory.h"

GstCudaContext *shared_cuda_context(void)
{
    static GstCudaContext *context;
    if (!context) {
        g_assert_true(gst_cuda_load_library());
        gst_cuda_memory_init_once();
        context = gst_cuda_context_new(0);
        g_assert_nonnull(context);
    }
    return context;
}

static bool is_float(CvisFormat format)
{
    return cvis_format_info(format)->sample_bytes == sizeof(float);
}

static GstVideoFormat video_format(CvisFormat format)
{
    if (format == CVIS_FORMAT_GRAY16)
        return GST_VIDEO_FORMAT_GRAY16_LE;
    if (format == CVIS_FORMAT_P010)
        return GST_VIDEO_FORMAT_P010_10LE;
    return gst_video_format_from_string(cvis_format_name(format));
}

/* A tensor is described as dense rows of bytes. */
static GstVideoInfo video_info(const CvisImage *image)
{
    GstVideoInfo info;
    if (is_float(image->format)) {
        const size_t row_bytes = cvis_plane_row_bytes(image->format, 0, image->width);
        gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, row_bytes, image->height);
        return info;
    }
    gst_video_info_set_format(&info, video_format(image->format), image->width, image->height);
    info.fps_n = 30;
    if (GST_VIDEO_INFO_IS_YUV(&info)) {
        const char *const names[] = {"bt601", "bt709", "bt2020"};
        const CvisColorimetry given = image->colorimetry;
        gst_video_colorimetry_from_string(&info.colorimetry, names[given.matrix]);
        if (given.full_range)
            info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
        info.chroma_site = (given.chroma_cosited_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
                           (given.chroma_cosited_y ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
        if (!info.chroma_site)
            info.chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
    }
    return info;
}

GstCaps *caps_for_image(const CvisImage *image, CvisMemory memory)
{
    GstCaps *caps = NULL;
    if (is_float(image->format)) {
        g_autofree char *text = g_strdup_printf(
            "other/tensors,num_tensors=1,types=float32,dimensions=%d:%d:%d:1,framerate=30/1",
            cvis_format_info(image->format)->components, image->width, image->height);
        caps = gst_caps_from_string(text);
    } else {
        const GstVideoInfo info = video_info(image);
        caps = gst_video_info_to_caps(&info);
    }
    if (memory == CVIS_MEMORY_CUDA)
        gst_caps_set_features_simple(
            caps, gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
    return caps;
}

static CvisImage view_of(CvisImage shape, void *data, const gsize *offsets, const int *strides)
{
    for (int plane = 0; plane < cvis_format_planes(shape.format); plane++)
        shape.planes[plane] = (CvisPlane){(char *)data + offsets[plane], strides[plane]};
    return shape;
}

static void free_cuda(gpointer data)
{
    cvis_free(CVIS_MEMORY_CUDA, data);
}

/* GStreamer downloads CUDA memory as rows of one pitch, each as long as the first. */
static GstVideoInfo cuda_video_info(const CvisImage *image)
{
    GstVideoInfo info = video_info(image);
    if (!GST_VIDEO_INFO_IS_YUV(&info))
        return info;
    info.width = GST_ROUND_UP_2(info.width);
    info.size = 0;
    for (int plane = 0; plane < cvis_format_planes(image->format); plane++) {
        info.stride[plane] = info.stride[0];
        info.offset[plane] = info.size;
        info.size += (gsize)info.stride[0] * cvis_plane_rows(image->format, plane, image->height);
    }
    return info;
}

GstBuffer *buffer_from_image(const CvisImage *image, GstCudaContext *context)
{
    GstVideoInfo info = context ? cuda_video_info(image) : video_info(image);
    void *pixels = g_malloc0(info.size);
    const CvisImage target = view_of(*image, pixels, info.offset, info.stride);
    assert_ok(cvis_image_copy(image, &target, NULL));
    if (!context)
        return gst_buffer_new_wrapped(pixels, info.size);

    void *on_gpu = NULL;
    gst_cuda_context_push(context);
    assert_ok(cvis_alloc(CVIS_MEMORY_CUDA, info.size, "the buffer", &on_gpu));
    g_assert_cmpint(cudaMemcpy(on_gpu, pixels, info.size, cudaMemcpyDefault), ==, cudaSuccess);
    g_assert_cmpint(cudaStreamSynchronize(NULL), ==, cudaSuccess);
    gst_cuda_context_pop(NULL);
    g_free(pixels);
    GstBuffer *buffer = gst_buffer_new();
    gst_buffer_append_memory(buffer, gst_cuda_allocator_alloc_wrapped(NULL, context, NULL, &info,
                                                                      (CUdeviceptr)on_gpu, on_gpu,
                                                                      free_cuda));
    if (GST_VIDEO_INFO_IS_YUV(&info))
        gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                       GST_VIDEO_INFO_FORMAT(&info), image->width, image->height,
                                       GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
    return buffer;
}

static CvisImage tensor_shape(const GstStructure *fields)
{
    g_assert_cmpstr(gst_structure_get_string(fields, "types"), ==, "float32");
    g_auto(GStrv) words = g_strsplit(gst_structure_get_string(fields, "dimensions"), ":", -1);
    int sizes[3] = {1, 1, 1};
    for (int index = 0; index < 3 && words[index]; index++)
        sizes[index] = (int)g_ascii_strtoll(words[index], NULL, 10);
    for (CvisFormat format = CVIS_FORMAT_GRAY_F32; format <= CVIS_FORMAT_RGBA_F32; format++)
        if (cvis_format_info(format)->components == sizes[0])
            return (CvisImage){.format = format, .width = sizes[1], .height = sizes[2]};
    g_assert_cmpint(sizes[2], ==, 1);
    return (CvisImage){.format = CVIS_FORMAT_GRAY_F32, .width = sizes[0], .height = sizes[1]};
}

static CvisImage shape_of(const GstCaps *caps)
{
    const GstStructure *fields = gst_caps_get_structure(caps, 0);
    if (gst_structure_has_name(fields, "other/tensors"))
        return tensor_shape(fields);
    GstVideoInfo info;
    g_assert_true(gst_video_info_from_caps(&info, caps));
    CvisImage shape = {.width = info.width, .height = info.height};
    while (video_format(shape.format) != GST_VIDEO_INFO_FORMAT(&info))
        g_assert_cmpint(++shape.format, <, CVIS_FORMAT_GRAY_F32);
    return shape;
}

CvisImage image_from_sample(GstSample *sample)
{
    const CvisImage shape = shape_of(gst_sample_get_caps(sample));
    const GstVideoInfo info = video_info(&shape);
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    GstMapInfo map;
    g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
    if (!meta)
        g_assert_cmpuint(map.size, ==, info.size);
    const CvisImage view = view_of(shape, map.data, meta ? meta->offset : info.offset,
                                   meta ? meta->stride : info.stride);
    const CvisImage copy = image_copy_to(&view, CVIS_MEMORY_HOST);
    gst_buffer_unmap(buffer, &map);
    return copy;
}

bool sample_is_in_cuda_memory(GstSample *sample)
{
    return gst_is_cuda_memory(gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0));
}

const GstStructure *meta_fields(GstSample *sample, const char *name)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), name);
    return meta ? gst_custom_meta_get_structure(meta) : NULL;
}

void assert_caps_within(GstSample *sample, const char *allowed)
{
    g_autoptr(GstCaps) wanted = gst_caps_from_string(allowed);
    if (!gst_caps_is_subset(gst_sample_get_caps(sample), wanted))
        g_error("%s is not %s", gst_caps_to_string(gst_sample_get_caps(sample)), allowed);
}
