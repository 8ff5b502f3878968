#include "core/layer.h"

#include <math.h>

#include "core/format.h"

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

/* Luma from 0 to 1, and the two colour differences from -0.5 to 0.5. */
static void to_yuv(CvisColor color, CvisColorMatrix matrix, double yuv[3])
{
    static const double red_and_blue[][2] = {
        [CVIS_MATRIX_BT601] = {0.299, 0.114},
        [CVIS_MATRIX_BT709] = {0.2126, 0.0722},
        [CVIS_MATRIX_BT2020] = {0.2627, 0.0593},
    };
    const double red = red_and_blue[matrix][0];
    const double blue = red_and_blue[matrix][1];
    yuv[0] = color.green + red * (color.red - color.green) + blue * (color.blue - color.green);
    yuv[1] = (color.blue - yuv[0]) / (2 * (1 - blue));
    yuv[2] = (color.red - yuv[0]) / (2 * (1 - red));
}

static float quantize(double level, double largest)
{
    return (float)round(fmin(fmax(level, 0), largest));
}

static float yuv_sample(const CvisImage *image, CvisColor color, int component)
{
    double yuv[3];
    to_yuv(color, image->colorimetry.matrix, yuv);
    const bool ten_bits = image->format == CVIS_FORMAT_P010;
    const double unit = ten_bits ? 4 : 1;
    const double largest = 256 * unit - 1;
    const bool full = image->colorimetry.full_range;
    const double luma = full ? yuv[0] * largest : (16 + 219 * yuv[0]) * unit;
    const double chroma = 128 * unit + yuv[component == 1 ? 1 : 2] * (full ? largest : 224 * unit);
    return quantize(component == 0 ? luma : chroma, largest) * (ten_bits ? 64.0F : 1.0F);
}

void cvis_layer_color(const CvisImage *image, int layer, CvisColor color,
                      float samples[CVIS_MAX_CHANNELS])
{
    const CvisFormatInfo *info = cvis_format_info(image->format);
    double parts[CVIS_MAX_CHANNELS] = {0, 0, 0, color.alpha};
    if (info->model == CVIS_MODEL_GRAY) {
        to_yuv(color, CVIS_MATRIX_BT601, parts);
    } else if (info->model == CVIS_MODEL_RGB) {
        parts[info->component[0].offset] = color.red;
        parts[info->component[1].offset] = color.green;
        parts[info->component[2].offset] = color.blue;
    }
    const double largest = info->sample_bytes == 1 ? UINT8_MAX : UINT16_MAX;
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++) {
        if (info->model == CVIS_MODEL_YUV)
            samples[channel] = yuv_sample(image, color, layer + channel);
        else if (info->sample_bytes == sizeof(float))
            samples[channel] = (float)parts[channel];
        else
            samples[channel] = quantize(parts[channel] * largest, largest);
    }
}
