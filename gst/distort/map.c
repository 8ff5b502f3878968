#include "distort/map.h"

#include "common/format.h"
#include "common/report.h"
#include "core/image.h"

static CvisStatus check_sample(GstSample *sample, GstCvisFormat *format)
{
    const char *wanted = "`map` must be a float32 tensor with dimensions width:height:2";
    const GstCaps *caps = gst_sample_get_caps(sample);
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    if (!buffer || !caps || !gst_caps_is_fixed(caps))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s, but lacks a buffer or fixed caps", wanted);
    const CvisStatus status = gst_cvis_format_from_caps(caps, "the map", format);
    if (status != CVIS_OK)
        return cvis_fail(status, "%s: %s", wanted, cvis_error_message());
    const GstCvisTensor *tensor = &format->tensor;
    if (tensor->type != CVIS_SAMPLE_FLOAT32 || tensor->channels != 2 || !tensor->planar)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s", wanted);
    if (gst_buffer_get_size(buffer) != format->layout.size)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "`map` has %zu bytes, but its dimensions need %zu",
                         gst_buffer_get_size(buffer), format->layout.size);
    return CVIS_OK;
}

static CvisStatus read_planes(GstSample *sample, CvisImage planes[2])
{
    GstCvisFormat format = {0};
    CVIS_TRY(check_sample(sample, &format));
    const size_t row_bytes = format.row_bytes[0];
    size_t offset = 0;
    for (int axis = 0; axis < 2; axis++) {
        CVIS_TRY(cvis_image_alloc(CVIS_FORMAT_GRAY_F32, format.width, format.height,
                                  CVIS_MEMORY_HOST, &planes[axis]));
        for (int y = 0; y < format.height; y++, offset += row_bytes)
            gst_buffer_extract(gst_sample_get_buffer(sample), offset,
                               cvis_row(planes[axis].planes[0], y), row_bytes);
    }
    return CVIS_OK;
}

CvisStatus distort_map_load(DistortMap *map, GstSample *sample)
{
    CvisImage planes[2] = {0};
    const CvisStatus status = sample ? read_planes(sample, planes) : CVIS_OK;
    for (int axis = 0; axis < 2; axis++)
        cvis_image_free(status == CVIS_OK ? &map->host[axis] : &planes[axis]);
    CVIS_TRY(status);
    memcpy(map->host, planes, sizeof planes);
    map->uploaded = false;
    return CVIS_OK;
}

static CvisStatus upload(DistortMap *map, CvisStream stream)
{
    const CvisImage *host = map->host;
    if (map->device->width != host->width || map->device->height != host->height)
        distort_map_release(map);
    for (int axis = 0; axis < 2 && host->width > 0; axis++) {
        if (map->device[axis].width == 0)
            CVIS_TRY(cvis_image_alloc(host->format, host->width, host->height, CVIS_MEMORY_CUDA,
                                      &map->device[axis]));
        CVIS_TRY(cvis_image_copy(&host[axis], &map->device[axis], stream));
    }
    map->uploaded = true;
    return CVIS_OK;
}

CvisStatus distort_map_planes(DistortMap *map, CvisMemory memory, CvisStream stream,
                              CvisImage *map_x, CvisImage *map_y)
{
    if (memory == CVIS_MEMORY_CUDA && !map->uploaded)
        CVIS_TRY(upload(map, stream));
    const CvisImage *planes = memory == CVIS_MEMORY_CUDA ? map->device : map->host;
    *map_x = planes[0];
    *map_y = planes[1];
    return CVIS_OK;
}

void distort_map_release(DistortMap *map)
{
    for (int axis = 0; axis < 2; axis++)
        cvis_image_free(&map->device[axis]);
    map->uploaded = false;
}

void distort_map_clear(DistortMap *map)
{
    distort_map_load(map, NULL);
    distort_map_release(map);
}
