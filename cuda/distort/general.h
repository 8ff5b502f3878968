/* The general way to make pixels, which is right for everything. It works on a band of a tile:
 * first where every pixel comes from, so that neighbours tell each how far the picture shrinks
 * there, and then the pixels, straight from the input. */
#pragma once

#include "distort/job.h"

#define BAND_WIDTH 32
#define BAND_HEIGHT 4

typedef struct {
    Point sources[BAND_HEIGHT][BAND_WIDTH];
} Band;

/* Fills one column of the band that starts at (left, top) of its tile. */
CVIS_INLINE void locate_column(const DistortJob *job, const LayerJob *layer, const Tile *tile,
                               int left, int top, int x, Band *band)
{
    if (tile->patched) {
        const PatchColumn column = patch_column(&tile->patch, (float)(left + x) / TILE_WIDTH);
        for (int y = 0; y < BAND_HEIGHT; y++)
            band->sources[y][x] = patch_column_at(&column, (float)(top + y) * layer->row_share);
    } else {
        CVIS_NO_UNROLL
        for (int y = 0; y < BAND_HEIGHT; y++)
            band->sources[y][x] =
                layer_source(job, layer, &tile->placement,
                             point((float)(tile->left + left + x), (float)(tile->top + top + y)));
    }
    if (tile->placement.elastic == 0)
        return;
    CVIS_NO_UNROLL
    for (int y = 0; y < BAND_HEIGHT; y++)
        band->sources[y][x] = input_layer_point(
            layer, elastic_source(&job->geometry, &tile->placement,
                                  image_point(layer, layer->input_site, band->sources[y][x])));
}

/* The samples whose mean is a pixel: a grid over its footprint in the input. */
typedef struct {
    Point first, across, down;
    int columns, rows;
} Samples;

/* Spreads samples along one side of a footprint, given three sources in a line, and returns how
 * many. They spread gradually above SHRINK_LIMIT, so that no seam shows where that begins. */
CVIS_INLINE int spread_samples(Point before, Point middle, Point after, int most, Point *step)
{
    const Point side = point_minus(middle, before);
    const Point next = point_minus(after, middle);
    const float square = point_square(side);
    /* Long steps that disagree are a jump in the geometry, and no sign of shrinking. */
    if (!(square > SHRINK_LIMIT * SHRINK_LIMIT &&
          point_square(point_minus(next, side)) < square / 4))
        return 1;
    const float length = sqrtf(square);
    const int count = length < (float)most ? (int)(length + 0.99F) : most;
    const float spread = length < 2 ? 2 * (length - SHRINK_LIMIT) : 1;
    *step = point(side.x * (spread / (float)count), side.y * (spread / (float)count));
    return count;
}

CVIS_INLINE bool is_within(const LayerJob *layer, Point at, Point margin)
{
    return at.x >= margin.x && at.x + margin.x < (float)(layer->input_width - 1) &&
           at.y >= margin.y && at.y + margin.y < (float)(layer->input_height - 1);
}

CVIS_INLINE Samples antialiased_samples(const LayerJob *layer, const Band *band, int x, int y)
{
    Samples samples = {band->sources[y][x], {0, 0}, {0, 0}, 1, 1};
    /* Footprints inside the input add up to its area, which bounds their work. Outside it only this
     * limit does. */
    const int most = is_within(layer, samples.first, point(-1, -1)) ? 64 : 4;
    const Point *row = &band->sources[y][cvis_clamp(x, 1, BAND_WIDTH - 2)];
    const int middle = cvis_clamp(y, 1, BAND_HEIGHT - 2);
    samples.columns = spread_samples(row[-1], row[0], row[1], most, &samples.across);
    samples.rows = spread_samples(band->sources[middle - 1][x], band->sources[middle][x],
                                  band->sources[middle + 1][x], most, &samples.down);
    samples.first = point_along(samples.first, 0.5F * (float)(1 - samples.columns), samples.across);
    samples.first = point_along(samples.first, 0.5F * (float)(1 - samples.rows), samples.down);
    return samples;
}

CVIS_INLINE bool all_taps_inside(const LayerJob *layer, int taps, const Samples *samples,
                                 Point centre)
{
    const float reach = taps == 4 ? 1.01F : 0.01F;
    const float columns = 0.5F * (float)(samples->columns - 1);
    const float rows = 0.5F * (float)(samples->rows - 1);
    return is_within(
        layer, centre,
        point(reach + columns * fabsf(samples->across.x) + rows * fabsf(samples->down.x),
              reach + columns * fabsf(samples->across.y) + rows * fabsf(samples->down.y)));
}

CVIS_INLINE Point sample_point(const Samples *samples, int column, int row)
{
    return point_along(point_along(samples->first, (float)row, samples->down), (float)column,
                       samples->across);
}

CVIS_INLINE void scale_channels(float *values, float factor)
{
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        values[channel] *= factor;
}

/* For a constant shape and count of taps, in planes of whole pixels. */
CVIS_INLINE void inner_pixel(CvisPixelShape shape, int taps, int unused_bits, CvisPlane input,
                             const Samples *samples, char *output)
{
    float values[CVIS_MAX_CHANNELS] = {0};
    CVIS_NO_UNROLL
    for (int row = 0; row < samples->rows; row++) {
        CVIS_NO_UNROLL
        for (int column = 0; column < samples->columns; column++) {
            const Point at =
                point_along(sample_point(samples, column, row), cvis_taps_lead(taps), point(1, 1));
            const int x = (int)at.x;
            const int y = (int)at.y;
            cvis_blend_inside(shape, input, taps, x, y, at.x - (float)x, at.y - (float)y, values);
        }
    }
    if (samples->rows * samples->columns > 1)
        scale_channels(values, 1 / (float)(samples->rows * samples->columns));
    store_pixel(shape, unused_bits, cvis_whole_pixel(shape, output), values);
}

/* For any shape, and samples anywhere or nowhere. */
CVIS_INLINE void outer_pixel(const DistortJob *job, const LayerJob *layer, CvisPlane input,
                             const Samples *samples, char *output)
{
    const CvisBorder row_border =
        job->border == CVIS_BORDER_WRAP_X ? CVIS_BORDER_EXTEND : job->border;
    const int count = point_exists(samples->first) ? samples->rows * samples->columns : 0;
    float values[CVIS_MAX_CHANNELS] = {0};
    float found = 0;
    for (int row = 0; row < samples->rows && count > 0; row++) {
        for (int column = 0; column < samples->columns; column++) {
            const Point at = sample_point(samples, column, row);
            const CvisTaps across = cvis_taps_at(job->taps, at.x, job->border, layer->input_width);
            const CvisTaps down = cvis_taps_at(job->taps, at.y, row_border, layer->input_height);
            if (across.total != 0 && down.total != 0)
                cvis_blend(layer->shape, input, job->taps, &across, &down, values);
            found += across.total * down.total;
        }
    }
    const bool renormalise = job->border == CVIS_BORDER_IGNORE && found != 0;
    const float share = 1 / (renormalise ? found : (float)cvis_max(count, 1));
    const float missing =
        renormalise || (count > 0 && found == (float)count) ? 0 : 1 - found * share;
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        values[channel] =
            values[channel] * share + (missing != 0 ? missing * layer->color[channel] : 0);
    store_pixel(layer->shape, layer->unused_bits, output, values);
}

CVIS_INLINE void inner_pixel_with_taps(CvisPixelShape shape, int taps, int unused_bits,
                                       CvisPlane input, const Samples *samples, char *output)
{
    if (taps == 2)
        inner_pixel(shape, 2, unused_bits, input, samples, output);
    else if (taps == 1)
        inner_pixel(shape, 1, unused_bits, input, samples, output);
    else
        inner_pixel(shape, 4, unused_bits, input, samples, output);
}

/* Makes pixel (x, y) of a band, once all its columns are located. */
CVIS_INLINE void general_pixel(const DistortJob *job, const LayerJob *layer, const Tile *tile,
                               const Band *band, int x, int y, char *output)
{
    const Point centre = band->sources[y][x];
    Samples samples = {centre, {0, 0}, {0, 0}, 1, 1};
    if (tile->may_shrink)
        samples = antialiased_samples(layer, band, x, y);
    if (!tile->whole_pixels || !all_taps_inside(layer, job->taps, &samples, centre)) {
        outer_pixel(job, layer, tile->input, &samples, output);
        return;
    }
#define INNER_PIXEL(sample_bytes, channels, step, channel_step)                                    \
    case SHAPE_KEY(sample_bytes, channels, step): {                                                \
        const CvisPixelShape shape = {sample_bytes, channels, step, channel_step};                 \
        inner_pixel_with_taps(shape, job->taps, layer->unused_bits, tile->input, &samples,         \
                              output);                                                             \
        break;                                                                                     \
    }
    switch (shape_key(layer->shape)) {
        FOR_EACH_SHAPE(INNER_PIXEL)
    default:
        break;
    }
}
