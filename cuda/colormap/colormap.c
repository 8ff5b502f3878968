#include <cudavision/colormap.h>

#include "colormap/colormap.h"
#include "core/error.h"

CvisStatus cvis_colormap(const CvisImage *values, float dark, float bright,
                         const CvisImage *picture, CvisStream stream)
{
    CVIS_TRY(cvis_check_image("the input", values));
    CVIS_TRY(cvis_check_format("the input", values, CVIS_FORMAT_GRAY16));
    CVIS_TRY(
        cvis_check_image_is("the picture", picture, values->width, values->height, values->memory));
    CVIS_TRY(cvis_check_format("the picture", picture, CVIS_FORMAT_RGBA));
    const float steps_per_value = COLORMAP_SEGMENTS * COLORMAP_STEPS / (bright - dark);
    if (!isnormal(steps_per_value))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the colour range from %g to %g is empty or endless",
                         dark, bright);

    const ColormapJob job = {
        .values = values->planes[0],
        .picture = picture->planes[0],
        .width = values->width,
        .height = values->height,
        .dark = dark,
        .steps_per_value = steps_per_value,
        /* Even steps in Oklab, of lightness from 0.30 to 0.96 and of hue from 255 to 110 degrees.
         */
        .stops = {0x042d5b, 0x172293, 0x3c269e, 0x5a2ba3, 0x7630a4, 0x9236a0, 0xad3c99, 0xc6448d,
                  0xdc4f80, 0xef5d6f, 0xfb7260, 0xfb8d5f, 0xfca564, 0xfcbb6d, 0xfdd076, 0xfde477,
                  0xfafc56},
    };
    if (values->memory == CVIS_MEMORY_CUDA)
        return colormap_cuda(&job, stream);
#pragma omp parallel for
    for (int y = 0; y < job.height; y++)
        for (int x = 0; x < job.width; x++)
            colormap_pixel(&job, x, y);
    return CVIS_OK;
}
