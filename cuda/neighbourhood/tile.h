/* An image as tile loaders see it: rows of interleaved samples, continued for ever by a border. */
#pragma once

#include "core/border.h"
#include "core/image.h"

#define CVIS_MAX_TILE_CHANNELS 8

typedef struct {
    int width, height; /* pixels */
    int channels;
    CvisBorder border;
    /* The bits of each channel's sample where the border is constant or ignored. */
    uint32_t fill[CVIS_MAX_TILE_CHANNELS];
} CvisTileImage;

/* May reach any distance past the image. `x` and `columns` count samples, not pixels. */
typedef struct {
    int x, y, columns, rows;
} CvisTileArea;

typedef struct {
    int index; /* in its row, or CVIS_OUTSIDE */
    int channel;
} CvisTileColumn;

/* The sample that stands in for sample `x` of any row. */
CVIS_INLINE CvisTileColumn cvis_tile_column(const CvisTileImage *image, int x)
{
    const int remainder = x % image->channels;
    const int channel = remainder < 0 ? remainder + image->channels : remainder;
    const int pixel =
        cvis_border_x(image->border, x / image->channels - (remainder < 0), image->width);
    const CvisTileColumn column = {
        pixel == CVIS_OUTSIDE ? CVIS_OUTSIDE : pixel * image->channels + channel, channel};
    return column;
}

/* The CPU's loader. Sample (area.x, area.y) goes to tile.data. */
CVIS_INTERNAL void cvis_load_tile(CvisPlane source, const CvisTileImage *image, int sample_bytes,
                                  CvisTileArea area, CvisPlane tile);
