/* What the CPU and the kernel share of the way to make pixels that is right for everything. It
 * works on short columns: first where each pixel comes from, then how far the picture shrinks
 * there, which the neighbouring columns tell, and then the pixels, straight from the input. */
#pragma once

#include "distort/job.h"

/* Columns have their neighbours in a band of a tile. */
#define BAND_WIDTH 32
#define BAND_HEIGHT 4

typedef struct {
    Point sources[BAND_HEIGHT];
} Column;

/* Puts `last` at the bottom. A loop that is not unrolled keeps a column in registers this way. */
CVIS_INLINE void push_source(Column *column, Point last)
{
    CVIS_UNROLL
    for (int y = 0; y < BAND_HEIGHT; y++)
        column->sources[y] = y + 1 < BAND_HEIGHT ? column->sources[(y + 1) % BAND_HEIGHT] : last;
}

CVIS_INLINE void add_elastic(const DistortJob *job, const LayerJob *layer, const Tile *tile,
                             Column *column)
{
    ElasticCell cell = {{NAN, NAN}, {{{0, 0}}}};
    CVIS_NO_UNROLL
    for (int y = 0; y < BAND_HEIGHT; y++) {
        const Point at = image_point(layer, layer->input_site, column->sources[0]);
        push_source(column,
                    input_layer_point(
                        layer, elastic_source_near(&job->geometry, &tile->placement, &cell, at)));
    }
}

CVIS_INLINE float float_at(CvisPlane small, unsigned row, unsigned offset)
{
    return *(const float *)((const char *)small.data + (row * (unsigned)small.pitch + offset));
}

CVIS_INLINE Column map_column(const Geometry *map, int x, int top)
{
    Column column;
    const unsigned offset = cvis_min(x, map->map_width - 1) * sizeof(float);
    CVIS_UNROLL
    for (int y = 0; y < BAND_HEIGHT; y++) {
        const unsigned row = cvis_min(top + y, map->map_height - 1);
        column.sources[y] =
            point(float_at(map->map_x, row, offset), float_at(map->map_y, row, offset));
    }
    return column;
}

/* The column that starts at (x, top) of its tile. */
CVIS_INLINE Column locate_column(const DistortJob *job, const LayerJob *layer, const Tile *tile,
                                 int x, int top)
{
    Column column = {{{0, 0}}};
    if (tile->patched) {
        const PatchColumn line = patch_column(&tile->patch, (float)x / TILE_WIDTH);
        CVIS_UNROLL
        for (int y = 0; y < BAND_HEIGHT; y++)
            column.sources[y] = patch_column_at(&line, (float)(top + y) * layer->row_share);
    } else if (job->only_map && layer->subsampling.x == 1) {
        column = map_column(&job->geometry, tile->left + x, tile->top + top);
    } else {
        CVIS_NO_UNROLL
        for (int y = top; y < top + BAND_HEIGHT; y++)
            push_source(&column,
                        layer_source(job, layer, &tile->placement,
                                     point((float)(tile->left + x), (float)(tile->top + y))));
    }
    return column;
}

/* The samples whose mean is a pixel: a grid about its source. */
typedef struct {
    Point across, down;
    int columns, rows;
} Footprint;

CVIS_INLINE Footprint single_sample(void)
{
    const Footprint footprint = {{0, 0}, {0, 0}, 1, 1};
    return footprint;
}

/* Spreads samples along one side of a footprint, given three sources in a line, and returns how
 * many. They spread gradually above SHRINK_LIMIT, so that no seam shows where that begins. */
CVIS_INLINE int spread_samples(const Point line[3], int most, Point *step)
{
    const Point side = point_minus(line[1], line[0]);
    const Point bend = point_minus(point_minus(line[2], line[1]), side);
    const float square = point_square(side);
    /* Long steps that disagree are a jump in the geometry, and no sign of shrinking. */
    const bool shrinks = square > SHRINK_LIMIT * SHRINK_LIMIT && point_square(bend) < square / 4;
    if (!shrinks)
        return 1;
    const float length = sqrtf(square);
    const int count = length < (float)most ? (int)(length + 0.99F) : most;
    const float share = (length < 2 ? 2 * (length - SHRINK_LIMIT) : 1) / (float)count;
    *step = point(side.x * share, side.y * share);
    return count;
}

CVIS_INLINE bool is_within(const LayerJob *layer, Point at, Point margin)
{
    const Point middle = layer->input_middle;
    const bool across = fabsf(at.x - middle.x) < middle.x - margin.x;
    const bool down = fabsf(at.y - middle.y) < middle.y - margin.y;
    return across & down;
}

/* The first of the three columns of a band whose top sources tell the footprint of column `x`. */
CVIS_INLINE int first_neighbour(int x)
{
    return cvis_clamp(x - 1, 0, BAND_WIDTH - 3);
}

CVIS_INLINE Footprint column_footprint(const LayerJob *layer, const Column *column,
                                       const Point neighbours[3])
{
    /* Footprints inside the input add up to its area, which bounds their work. Outside it only this
     * limit does. */
    const bool inside = is_within(layer, column->sources[0], point(-1, -1)) ||
                        is_within(layer, column->sources[BAND_HEIGHT - 1], point(-1, -1));
    Footprint footprint = single_sample();
    footprint.columns = spread_samples(neighbours, inside ? 64 : 4, &footprint.across);
    footprint.rows = spread_samples(column->sources, inside ? 64 : 4, &footprint.down);
    return footprint;
}

/* From a source to its first sample. */
CVIS_INLINE Point footprint_start(const Footprint *footprint)
{
    return point_along(
        point_along(point(0, 0), 0.5F * (float)(1 - footprint->columns), footprint->across),
        0.5F * (float)(1 - footprint->rows), footprint->down);
}

/* How far inside the input a source must lie for all its taps to, with room for rounding. */
CVIS_INLINE Point footprint_margin(const Footprint *footprint, int taps)
{
    const float reach = taps == 4 ? 1.01F : 0.01F;
    const float columns = 0.5F * (float)(footprint->columns - 1);
    const float rows = 0.5F * (float)(footprint->rows - 1);
    return point(reach + columns * fabsf(footprint->across.x) + rows * fabsf(footprint->down.x),
                 reach + columns * fabsf(footprint->across.y) + rows * fabsf(footprint->down.y));
}

CVIS_INLINE Point sample_point(const Footprint *footprint, Point first, int column, int row)
{
    return point_along(point_along(first, (float)row, footprint->down), (float)column,
                       footprint->across);
}

/* Where a border stops repeating the picture: further out, a float cannot place a sample in it. */
#define FARTHEST_REPEAT 0x1p15F

/* Whether a pixel is all border colour. */
CVIS_INLINE bool is_blank(const DistortJob *job, const LayerJob *layer, Point source, Point margin)
{
    const bool ends = job->border == CVIS_BORDER_CONSTANT || job->border == CVIS_BORDER_IGNORE;
    const Point reach = ends ? point(1 + margin.x, 1 + margin.y)
                             : point(FARTHEST_REPEAT * layer->inverse_subsampling.x,
                                     FARTHEST_REPEAT * layer->inverse_subsampling.y);
    return job->border == CVIS_BORDER_EXTEND ? !point_exists(source)
                                             : !is_within(layer, source, point(-reach.x, -reach.y));
}

/* For any shape, and a source anywhere. */
CVIS_INLINE void outer_pixel(const DistortJob *job, const LayerJob *layer, CvisPlane input,
                             const Footprint *footprint, Point source, char *output)
{
    const CvisBorder row_border =
        job->border == CVIS_BORDER_WRAP_X ? CVIS_BORDER_EXTEND : job->border;
    const Point first = point_along(source, 1, footprint_start(footprint));
    float values[CVIS_MAX_CHANNELS] = {0};
    float found = 0;
    for (int row = 0; row < footprint->rows; row++) {
        for (int column = 0; column < footprint->columns; column++) {
            const Point at = sample_point(footprint, first, column, row);
            const CvisTaps across = cvis_taps_at(job->taps, at.x, job->border, layer->input_width);
            const CvisTaps down = cvis_taps_at(job->taps, at.y, row_border, layer->input_height);
            if (across.total != 0 && down.total != 0)
                cvis_blend(layer->shape, input, job->taps, &across, &down, values);
            found += across.total * down.total;
        }
    }
    const float count = (float)(footprint->rows * footprint->columns);
    const float total = job->border == CVIS_BORDER_IGNORE && found != 0 ? found : count;
    const float share = 1 / total;
    const float missing = (total - found) * share;
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        values[channel] =
            values[channel] * share + (missing != 0 ? missing * layer->color[channel] : 0);
    store_pixel(layer->shape, layer->spare_bits, output, values);
}
