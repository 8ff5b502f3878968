#include "core/layer.h"

#include <math.h>

#include "core/color.h"
#include "core/format.h"

static int spare_bits(CvisFormat format)
{
    return format == CVIS_FORMAT_P010 ? 6 : 0;
}

static CvisLayer layer_at(const CvisImage *image, int component, int channels, int channel_step)
{
    const CvisFormatInfo *info = cvis_format_info(image->format);
    const CvisComponent first = info->component[component];
    const CvisPlane plane = image->planes[first.plane];
    const size_t offset = info->model == CVIS_MODEL_RGB ? 0 : first.offset;
    return (CvisLayer){
        .plane = {(char *)plane.data + offset * info->sample_bytes, plane.pitch},
        .width = (image->width + first.shift_x) >> first.shift_x,
        .height = (image->height + first.shift_y) >> first.shift_y,
        .sample_bytes = info->sample_bytes,
        .spare_bits = spare_bits(image->format),
        .channels = channels,
        .step = first.step,
        .channel_step = channel_step,
        .shift_x = first.shift_x,
        .shift_y = first.shift_y,
    };
}

int cvis_image_layers(const CvisImage *image, CvisLayer layers[CVIS_MAX_LAYERS])
{
    const CvisFormatInfo *info = cvis_format_info(image->format);
    if (info->model != CVIS_MODEL_YUV) {
        layers[0] = layer_at(image, 0, info->component[0].step, 1);
        return 1;
    }
    const CvisComponent u = info->component[1];
    const CvisComponent v = info->component[2];
    layers[0] = layer_at(image, 0, 1, 1);
    if (u.plane == v.plane) {
        layers[1] = layer_at(image, 1, 2, v.offset - u.offset);
        return 2;
    }
    layers[1] = layer_at(image, 1, 1, 1);
    layers[2] = layer_at(image, 2, 1, 1);
    return 3;
}

static float stored_sample(CvisFormat format, float value)
{
    const int bytes = cvis_format_info(format)->sample_bytes;
    if (bytes == sizeof(float))
        return value;
    const float unit = (float)(1 << spare_bits(format));
    return fminf(fmaxf(roundf(value / unit) * unit, 0), (float)(1 << 8 * bytes) - unit);
}

void cvis_layer_color(const CvisImage *image, int layer, CvisColor color,
                      float samples[CVIS_MAX_CHANNELS])
{
    const CvisFormatInfo *info = cvis_format_info(image->format);
    const CvisColorTransform coding = cvis_color_from_rgb(image->format, image->colorimetry);
    const bool rgb = info->model == CVIS_MODEL_RGB;
    for (int channel = 0; channel < 3; channel++) {
        const float value = cvis_color_apply(&coding, cvis_clamp(layer + channel, 0, 2), color.red,
                                             color.green, color.blue);
        samples[rgb ? info->component[channel].offset : channel] =
            stored_sample(image->format, value);
    }
    samples[3] = stored_sample(image->format, cvis_color_apply(&coding, 0, color.alpha, 0, 0));
}
