#include "neighbourhood/tile.h"

#include <string.h>

/* Samples `first` to `end` of a row, which is NULL outside the image. */
static char *load_samples(const char *row, const CvisTileImage *image, size_t sample_bytes,
                          int first, int end, char *target)
{
    for (int x = first; x < end; x++, target += sample_bytes) {
        const CvisTileColumn column = cvis_tile_column(image, x);
        if (row && column.index != CVIS_OUTSIDE)
            memcpy(target, row + column.index * sample_bytes, sample_bytes);
        else
            memcpy(target, &image->fill[column.channel], sample_bytes);
    }
    return target;
}

void cvis_load_tile(CvisPlane source, const CvisTileImage *image, int sample_bytes,
                    CvisTileArea area, CvisPlane tile)
{
    if (image->width < 1 || image->height < 1)
        __builtin_unreachable();
    const int end = area.x + area.columns;
    const int first_inside = cvis_clamp(0, area.x, end);
    const int end_inside = cvis_clamp(image->width * image->channels, first_inside, end);
    const size_t inside_bytes = (size_t)(end_inside - first_inside) * sample_bytes;
    const char *filled_row = NULL;
    for (int line = 0; line < area.rows; line++) {
        char *target = cvis_row(tile, line);
        const int y = cvis_border_y(image->border, area.y + line, image->height);
        if (y != CVIS_OUTSIDE) {
            const char *row = cvis_row(source, y);
            target = load_samples(row, image, sample_bytes, area.x, first_inside, target);
            if (inside_bytes > 0)
                memcpy(target, row + (size_t)first_inside * sample_bytes, inside_bytes);
            load_samples(row, image, sample_bytes, end_inside, end, target + inside_bytes);
        } else if (filled_row) {
            memcpy(target, filled_row, (size_t)area.columns * sample_bytes);
        } else {
            load_samples(NULL, image, sample_bytes, area.x, end, target);
            filled_row = target;
        }
    }
}
