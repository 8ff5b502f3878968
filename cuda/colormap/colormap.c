#include "colormap/colormap.h"

#include <cudavision/normalize.h>
#include <math.h>

#include "core/error.h"
#include "core/image.h"

const uint32_t *colormap_stops(CvisColormap map)
{
    static const uint32_t stops[][COLORMAP_STOPS] = {
        /* Even steps in Oklab: lightness from 0.30 to 0.96, hue from 255 to 110 degrees. */
        [CVIS_COLORMAP_DUSK] = {0x042d5b, 0x172293, 0x3c269e, 0x5a2ba3, 0x7630a4, 0x9236a0,
                                0xad3c99, 0xc6448d, 0xdc4f80, 0xef5d6f, 0xfb7260, 0xfb8d5f,
                                0xfca564, 0xfcbb6d, 0xfdd076, 0xfde477, 0xfafc56},
        /* Samples of Matplotlib's two maps and of Google's Turbo, true to 7 levels in 255. */
        [CVIS_COLORMAP_VIRIDIS] = {0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d,
                                   0x2c728e, 0x26828e, 0x21908c, 0x1f9f88, 0x27ad81, 0x3ebc74,
                                   0x5cc863, 0x82d34d, 0xaadc32, 0xd5e21a, 0xfde725},
        [CVIS_COLORMAP_INFERNO] = {0x000004, 0x0b0724, 0x210c4a, 0x3d0965, 0x56106e, 0x70196e,
                                   0x89226a, 0xa32c61, 0xbb3654, 0xd14545, 0xe35932, 0xf1721e,
                                   0xf98c0a, 0xfcaa0f, 0xf9c932, 0xf2e865, 0xfcffa4},
        [CVIS_COLORMAP_TURBO] = {0x30123b, 0x4040a2, 0x466be3, 0x4293ff, 0x28bbec, 0x18dcc3,
                                 0x31f299, 0x6bfe64, 0xa2fc3c, 0xcced34, 0xedd03a, 0xfdad35,
                                 0xfb8022, 0xec520f, 0xd23105, 0xac1701, 0x7a0403},
    };
    return map > CVIS_COLORMAP_NONE && map <= CVIS_COLORMAP_TURBO ? stops[map] : NULL;
}

CvisStatus cvis_colormap(const CvisImage *values, float dark, float bright,
                         const CvisImage *picture, CvisStream stream)
{
    CVIS_TRY(cvis_check_image("the input", values));
    CVIS_TRY(cvis_check_format("the input", values, CVIS_FORMAT_GRAY16));
    CVIS_TRY(
        cvis_check_image_is("the picture", picture, values->width, values->height, values->memory));
    CVIS_TRY(cvis_check_format("the picture", picture, CVIS_FORMAT_RGBA));
    if (!isnormal(bright - dark))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the colour range from %g to %g is empty or endless",
                         dark, bright);

    CvisNormalizeParams params = cvis_normalize_params();
    params.input_min = dark;
    params.input_max = bright;
    params.zero_is_invalid = true;
    params.colormap = CVIS_COLORMAP_DUSK;
    return cvis_normalize(NULL, &params, (CvisPixels){.image = values},
                          (CvisPixels){.image = picture}, NULL, stream);
}
