#include "core/format.h"

/* clang-format off */
static const CvisFormatInfo formats[CVIS_FORMAT_COUNT] = {
    [CVIS_FORMAT_GRAY8]    = {"GRAY8",      CVIS_MODEL_GRAY, 1, 1, 1, {{0, 0, 1, 0, 0}}},
    [CVIS_FORMAT_GRAY16]   = {"GRAY16",     CVIS_MODEL_GRAY, 2, 1, 1, {{0, 0, 1, 0, 0}}},
    [CVIS_FORMAT_NV12]     = {"NV12",       CVIS_MODEL_YUV,  1, 2, 3, {{0, 0, 1, 0, 0}, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}}},
    [CVIS_FORMAT_I420]     = {"I420",       CVIS_MODEL_YUV,  1, 3, 3, {{0, 0, 1, 0, 0}, {1, 0, 1, 1, 1}, {2, 0, 1, 1, 1}}},
    [CVIS_FORMAT_P010]     = {"P010",       CVIS_MODEL_YUV,  2, 2, 3, {{0, 0, 1, 0, 0}, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}}},
    [CVIS_FORMAT_YUY2]     = {"YUY2",       CVIS_MODEL_YUV,  1, 1, 3, {{0, 0, 2, 0, 0}, {0, 1, 4, 1, 0}, {0, 3, 4, 1, 0}}},
    [CVIS_FORMAT_UYVY]     = {"UYVY",       CVIS_MODEL_YUV,  1, 1, 3, {{0, 1, 2, 0, 0}, {0, 0, 4, 1, 0}, {0, 2, 4, 1, 0}}},
    [CVIS_FORMAT_RGB]      = {"RGB",        CVIS_MODEL_RGB,  1, 1, 3, {{0, 0, 3, 0, 0}, {0, 1, 3, 0, 0}, {0, 2, 3, 0, 0}}},
    [CVIS_FORMAT_BGR]      = {"BGR",        CVIS_MODEL_RGB,  1, 1, 3, {{0, 2, 3, 0, 0}, {0, 1, 3, 0, 0}, {0, 0, 3, 0, 0}}},
    [CVIS_FORMAT_RGBA]     = {"RGBA",       CVIS_MODEL_RGB,  1, 1, 4, {{0, 0, 4, 0, 0}, {0, 1, 4, 0, 0}, {0, 2, 4, 0, 0}, {0, 3, 4, 0, 0}}},
    [CVIS_FORMAT_BGRA]     = {"BGRA",       CVIS_MODEL_RGB,  1, 1, 4, {{0, 2, 4, 0, 0}, {0, 1, 4, 0, 0}, {0, 0, 4, 0, 0}, {0, 3, 4, 0, 0}}},
    [CVIS_FORMAT_RGBX]     = {"RGBx",       CVIS_MODEL_RGB,  1, 1, 3, {{0, 0, 4, 0, 0}, {0, 1, 4, 0, 0}, {0, 2, 4, 0, 0}}},
    [CVIS_FORMAT_BGRX]     = {"BGRx",       CVIS_MODEL_RGB,  1, 1, 3, {{0, 2, 4, 0, 0}, {0, 1, 4, 0, 0}, {0, 0, 4, 0, 0}}},
    [CVIS_FORMAT_GRAY_F32] = {"float grey", CVIS_MODEL_GRAY, 4, 1, 1, {{0, 0, 1, 0, 0}}},
    [CVIS_FORMAT_RGB_F32]  = {"float RGB",  CVIS_MODEL_RGB,  4, 1, 3, {{0, 0, 3, 0, 0}, {0, 1, 3, 0, 0}, {0, 2, 3, 0, 0}}},
    [CVIS_FORMAT_RGBA_F32] = {"float RGBA", CVIS_MODEL_RGB,  4, 1, 4, {{0, 0, 4, 0, 0}, {0, 1, 4, 0, 0}, {0, 2, 4, 0, 0}, {0, 3, 4, 0, 0}}},
};
/* clang-format on */

const CvisFormatInfo *cvis_format_info(CvisFormat format)
{
    return (unsigned)format < CVIS_FORMAT_COUNT ? &formats[format] : NULL;
}

const char *cvis_format_name(CvisFormat format)
{
    const CvisFormatInfo *info = cvis_format_info(format);
    return info ? info->name : "unknown";
}

int cvis_format_planes(CvisFormat format)
{
    const CvisFormatInfo *info = cvis_format_info(format);
    return info ? info->planes : 0;
}

/* The most subsampled component of a plane, which decides the plane's size. */
static const CvisComponent *coarsest_component(CvisFormat format, int plane)
{
    const CvisFormatInfo *info = cvis_format_info(format);
    for (int index = info ? info->components - 1 : -1; index >= 0; index--)
        if (info->component[index].plane == plane)
            return &info->component[index];
    return NULL;
}

size_t cvis_plane_row_bytes(CvisFormat format, int plane, int width)
{
    const CvisComponent *component = coarsest_component(format, plane);
    if (!component)
        return 0;
    const size_t groups = cvis_div_up(width, 1 << component->shift_x);
    return groups * component->step * formats[format].sample_bytes;
}

int cvis_plane_rows(CvisFormat format, int plane, int height)
{
    const CvisComponent *component = coarsest_component(format, plane);
    return component ? cvis_div_up(height, 1 << component->shift_y) : 0;
}
