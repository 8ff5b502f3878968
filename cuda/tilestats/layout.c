/* From parameters to the tiles and the planes of the results. */
#include <cudavision/tilestats.h>

#include "core/error.h"
#include "core/format.h"
#include "core/image.h"

const char *cvis_tile_stat_name(CvisTileStat stat)
{
    static const char *const names[] = {"deviation", "mean",    "minimum", "maximum", "sharpness",
                                        "change",    "clipped", "valid",   "nearest", "histogram"};
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (stat == 1U << bit)
            return names[bit];
    return NULL;
}

CvisTileParams cvis_tile_params(void)
{
    return (CvisTileParams){.tile_width = 8,
                            .tile_height = 8,
                            .stats = CVIS_TILE_DEVIATION,
                            .bins = 16,
                            .units = {.scale = 1}};
}

static CvisStatus divide(int pixels, int tile, int count, const char *side, const char *tiles,
                         CvisTileAxis *axis)
{
    if (count != 0) {
        const int most = cvis_max(pixels / 2, 1);
        *axis = (CvisTileAxis){pixels, 0, count};
        if (count < 0 || count > most)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "a grid of %d %s does not fit a frame %s of %d, which has room for 1 "
                             "to %d",
                             count, tiles, side, pixels, most);
        axis->tile = pixels % count == 0 ? pixels / count : 0;
        return CVIS_OK;
    }
    if (tile < 0 || tile == 1)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the tile %s is %d, but must be at least 2, or 0 for the frame's", side,
                         tile);
    tile = tile == 0 ? pixels : cvis_min(tile, pixels);
    *axis = (CvisTileAxis){pixels, tile, cvis_div_up(pixels, tile)};
    return CVIS_OK;
}

CvisStatus cvis_tile_layout(const CvisTileParams *params, CvisFormat format, int width, int height,
                            CvisTileLayout *layout)
{
    const CvisFormatInfo *info = cvis_format_info(format);
    if (!params || !layout)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the parameters or the layout are NULL");
    if (!info)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the frame has an unknown format (%d)", format);
    CVIS_TRY(cvis_check_size("the frame", width, height));
    if (params->stats == 0 || params->stats > CVIS_TILE_ALL)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "stats must name at least one statistic, and no "
                                              "unknown one");
    CVIS_TRY(cvis_check_range("the number of bins", params->bins, 1, CVIS_TILE_MAX_BINS));

    *layout = (CvisTileLayout){
        .stats = params->stats,
        .channels = params->per_channel && info->model != CVIS_MODEL_GRAY ? 4 : 1,
        .bins = params->bins,
        .whole_frame = params->whole_frame,
    };
    CVIS_TRY(divide(width, params->tile_width, params->columns, "width", "columns", &layout->x));
    CVIS_TRY(divide(height, params->tile_height, params->rows, "height", "rows", &layout->y));
    const size_t bytes = cvis_tile_result_bytes(layout);
    if (bytes > CVIS_TILE_MAX_RESULT_BYTES)
        return cvis_fail(CVIS_ERROR_MEMORY,
                         "%d figures for each of %dx%d tiles would take %zu MiB a frame, and the "
                         "limit is %zu MiB: use larger tiles, or fewer statistics or bins",
                         cvis_tile_planes(layout), layout->x.count, layout->y.count,
                         ((bytes - 1) >> 20) + 1, CVIS_TILE_MAX_RESULT_BYTES >> 20);
    return CVIS_OK;
}
