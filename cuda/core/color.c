#include "core/color.h"

#include "core/format.h"

/* The shares of red, green and blue in luma. */
static const double luma_weights[][3] = {
    [CVIS_MATRIX_BT601] = {0.299, 0.587, 0.114},
    [CVIS_MATRIX_BT709] = {0.2126, 0.7152, 0.0722},
    [CVIS_MATRIX_BT2020] = {0.2627, 0.678, 0.0593},
};

/* A sample is zero + span * value, for values from 0 to 1 and colour differences within 0.5. */
typedef struct {
    double zero[3], span[3];
} Coding;

static Coding coding_of(CvisFormat format, bool full_range)
{
    const CvisFormatInfo *info = cvis_format_info(format);
    const double unit = info->sample_bytes == 2 ? 256 : 1;
    const double lowest_bit = format == CVIS_FORMAT_P010 ? 64 : 1;
    const double white = info->sample_bytes == sizeof(float) ? 1 : 256 * unit - lowest_bit;
    if (info->model != CVIS_MODEL_YUV)
        return (Coding){{0, 0, 0}, {white, white, white}};
    if (full_range)
        return (Coding){{0, 128 * unit, 128 * unit}, {white, white, white}};
    return (Coding){{16 * unit, 128 * unit, 128 * unit}, {219 * unit, 224 * unit, 224 * unit}};
}

CvisColorTransform cvis_color_to_rgb(CvisFormat format, CvisColorimetry colorimetry)
{
    const double *luma = luma_weights[colorimetry.matrix];
    const double red = 2 * (1 - luma[0]);
    const double blue = 2 * (1 - luma[2]);
    const double mixes[][3][3] = {
        [CVIS_MODEL_GRAY] = {{1, 0, 0}, {1, 0, 0}, {1, 0, 0}},
        [CVIS_MODEL_RGB] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        [CVIS_MODEL_YUV] = {{1, 0, red},
                            {1, -blue * luma[2] / luma[1], -red * luma[0] / luma[1]},
                            {1, blue, 0}},
    };
    const CvisColorModel model = cvis_format_info(format)->model;
    const Coding coding = coding_of(format, colorimetry.full_range);
    CvisColorTransform transform;
    for (int row = 0; row < 3; row++) {
        double constant = 0;
        for (int column = 0; column < 3; column++) {
            transform.rows[row][column] = (float)(mixes[model][row][column] / coding.span[column]);
            constant -= transform.rows[row][column] * coding.zero[column];
        }
        transform.rows[row][3] = (float)constant;
    }
    return transform;
}

CvisColorTransform cvis_color_from_rgb(CvisFormat format, CvisColorimetry colorimetry)
{
    const CvisColorModel model = cvis_format_info(format)->model;
    const double *luma = luma_weights[model == CVIS_MODEL_YUV ? colorimetry.matrix : 0];
    const Coding coding = coding_of(format, colorimetry.full_range);
    CvisColorTransform transform;
    for (int row = 0; row < 3; row++) {
        const int primary = row == 1 ? 2 : 0; /* U is the blue difference, V the red */
        for (int column = 0; column < 3; column++) {
            double mix = luma[column];
            if (model == CVIS_MODEL_RGB)
                mix = row == column;
            else if (model == CVIS_MODEL_YUV && row > 0)
                mix = ((column == primary) - luma[column]) / (2 * (1 - luma[primary]));
            transform.rows[row][column] = (float)(mix * coding.span[row]);
        }
        transform.rows[row][3] = (float)coding.zero[row];
    }
    return transform;
}
