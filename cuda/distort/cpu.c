/* The warp on the CPU, a tile at a time. */
#include "distort/general.h"

#define TILE_HEIGHT 32

static void fit_patch(const DistortJob *job, const LayerJob *layer, Tile *tile)
{
    Point exact[PATCH_PROBES];
    for (int probe = 0; probe < PATCH_PROBES; probe++)
        exact[probe] = layer_source(job, layer, &tile->placement,
                                    tile_point(layer, tile->left, tile->top, patch_probe(probe)));
    tile->patch = patch_through(exact);
    tile->patched = true;
    for (int probe = 0; probe < PATCH_PROBES; probe++)
        tile->patched &= patch_meets(&tile->patch, patch_probe(probe), exact[probe]);
    if (tile->patched)
        tile->may_shrink &= patch_shrinks(&tile->patch, layer->tile_height);
}

/* Whether each pixel is one sample at its patch's position, with every tap inside the input. */
static bool is_plain(const DistortJob *job, const LayerJob *layer, const Tile *tile)
{
    if (!tile->patched || tile->may_shrink || !tile->fast_planes || tile->placement.elastic != 0)
        return false;
    Point low;
    Point high;
    patch_bounds(&tile->patch, &low, &high);
    const float reach = 0.5F * (float)job->taps;
    return low.x >= reach - 1 && low.y >= reach - 1 && high.x + reach < (float)layer->input_width &&
           high.y + reach < (float)layer->input_height;
}

/* A row of a plain tile: each pixel's first tap, and how far past it the pixel lies. */
typedef struct {
    int column[TILE_WIDTH], row[TILE_WIDTH];
    float across[TILE_WIDTH], down[TILE_WIDTH];
} RowTaps;

CVIS_VECTORIZED static void find_taps(const Patch *patch, float v, int taps, RowTaps *found)
{
    Point terms[4];
    for (int term = 0; term < 4; term++)
        terms[term] = patch_column_at(
            &(PatchColumn){patch->terms[0][term], patch->terms[1][term], patch->terms[2][term]}, v);
    terms[0] = point_along(terms[0], cvis_taps_lead(taps), point(1, 1));
    for (int x = 0; x < TILE_WIDTH; x++) {
        const Point at = patch_across(terms, (float)x / TILE_WIDTH);
        found->column[x] = (int)at.x;
        found->row[x] = (int)at.y;
        found->across[x] = at.x - (float)found->column[x];
        found->down[x] = at.y - (float)found->row[x];
    }
}

enum {
    ROW_SAMPLES = TILE_WIDTH * CVIS_MAX_CHANNELS
};

/* Each tap of a row's samples in a line of its own, which lets the blend run in vectors. */
typedef struct {
    char taps[sizeof(float) * CVIS_MAX_TAPS * CVIS_MAX_TAPS * ROW_SAMPLES];
    float across[ROW_SAMPLES], down[ROW_SAMPLES];
} Gathered;

CVIS_INLINE void blend_samples(int bytes, int taps, int spare_bits, int count,
                               const Gathered *restrict gathered, char *restrict samples)
{
    const CvisPixelShape shape = {bytes, 1, ROW_SAMPLES, 1};
    for (int index = 0; index < count; index++) {
        const CvisPlane own = {(char *)gathered->taps + (size_t)index * bytes,
                               (size_t)taps * ROW_SAMPLES * bytes};
        float values[CVIS_MAX_CHANNELS] = {0};
        cvis_blend_inside(shape, own, taps, 0, 0, gathered->across[index], gathered->down[index],
                          values);
        cvis_store_sample(samples, index, bytes, spare_bits, values[0]);
    }
}

CVIS_INLINE void blend_with_taps(int bytes, int taps, int spare_bits, int count,
                                 const Gathered *gathered, char *samples)
{
    if (taps == 1)
        blend_samples(bytes, 1, spare_bits, count, gathered, samples);
    else if (taps == 2)
        blend_samples(bytes, 2, spare_bits, count, gathered, samples);
    else
        blend_samples(bytes, 4, spare_bits, count, gathered, samples);
}

CVIS_VECTORIZED static void blend_gathered(int bytes, int taps, int spare_bits, int count,
                                           const Gathered *restrict gathered,
                                           char *restrict samples)
{
    if (bytes == 1)
        blend_with_taps(1, taps, 0, count, gathered, samples);
    else if (bytes == 2)
        blend_with_taps(2, taps, spare_bits, count, gathered, samples);
    else
        blend_with_taps(4, taps, 0, count, gathered, samples);
}

/* Between a pixel's own layout and channels side by side. */
CVIS_INLINE void copy_channels(CvisPixelShape shape, char *to, int to_step, const char *from,
                               int from_step)
{
    const size_t bytes = shape.sample_bytes;
    if (shape.channel_step == 1)
        memcpy(to, from, bytes * shape.channels);
    for (size_t channel = 0; shape.channel_step != 1 && channel < (size_t)shape.channels; channel++)
        memcpy(to + channel * to_step * bytes, from + channel * from_step * bytes, bytes);
}

CVIS_INLINE void blend_row(CvisPixelShape shape, int taps, const LayerJob *layer, const Tile *tile,
                           const RowTaps *found, char *restrict output)
{
    const CvisPlane input = tile->input;
    const size_t width = tile->width;
    const size_t bytes = shape.sample_bytes;
    const size_t pixel_bytes = shape.step * bytes;
    Gathered gathered;
    for (size_t x = 0; x < TILE_WIDTH; x++) {
        const size_t first = x * shape.channels;
        const char *corner =
            (char *)cvis_row(input, found->row[x]) + found->column[x] * pixel_bytes;
#pragma GCC unroll 16
        for (size_t tap = 0; tap < (size_t)taps * taps; tap++)
            copy_channels(shape, gathered.taps + (tap * ROW_SAMPLES + first) * bytes, 1,
                          corner + tap / taps * input.pitch + tap % taps * pixel_bytes,
                          shape.channel_step);
        for (int channel = 0; channel < shape.channels; channel++) {
            gathered.across[first + channel] = found->across[x];
            gathered.down[first + channel] = found->down[x];
        }
    }
    float line[ROW_SAMPLES];
    const bool dense = shape.step == shape.channels;
    blend_gathered(shape.sample_bytes, taps, layer->spare_bits, tile->width * shape.channels,
                   &gathered, dense ? output : (char *)line);
    for (size_t x = 0; !dense && x < width; x++)
        copy_channels(shape, output + x * pixel_bytes, shape.channel_step,
                      (char *)line + x * shape.channels * bytes, 1);
}

/* For a footprint whose taps all lie inside the input. */
CVIS_INLINE void inner_pixel(CvisPixelShape shape, int taps, const LayerJob *layer, CvisPlane input,
                             const Footprint *footprint, Point source, char *output)
{
    const Point first = point_along(point_along(source, 1, footprint_start(footprint)),
                                    cvis_taps_lead(taps), point(1, 1));
    float values[CVIS_MAX_CHANNELS] = {0};
    for (int row = 0; row < footprint->rows; row++) {
        for (int column = 0; column < footprint->columns; column++) {
            const Point at = sample_point(footprint, first, column, row);
            const int x = (int)at.x;
            const int y = (int)at.y;
            cvis_blend_inside(shape, input, taps, x, y, at.x - (float)x, at.y - (float)y, values);
        }
    }
    const float share = 1 / (float)(footprint->rows * footprint->columns);
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        values[channel] *= share;
    store_pixel(shape, layer->spare_bits, output, values);
}

/* The two above for each kind of layer, with the shape and the taps as constants. */
#define DEFINE_LOOPS(index, taps, ...)                                                             \
    static void blend_row_##index##_##taps(const LayerJob *layer, const Tile *tile,                \
                                           const RowTaps *found, char *output)                     \
    {                                                                                              \
        blend_row((CvisPixelShape){__VA_ARGS__}, taps, layer, tile, found, output);                \
    }                                                                                              \
    static void inner_pixel_##index##_##taps(const LayerJob *layer, CvisPlane input,               \
                                             const Footprint *footprint, Point source,             \
                                             char *output)                                         \
    {                                                                                              \
        inner_pixel((CvisPixelShape){__VA_ARGS__}, taps, layer, input, footprint, source, output); \
    }
#define DEFINE_SHAPE(index, ...)                                                                   \
    DEFINE_LOOPS(index, 1, __VA_ARGS__)                                                            \
    DEFINE_LOOPS(index, 2, __VA_ARGS__) DEFINE_LOOPS(index, 4, __VA_ARGS__)
FOR_EACH_SHAPE(DEFINE_SHAPE)

#define LOOPS(index, taps)                                                                         \
    [LAYER_KIND(index, taps)] = {blend_row_##index##_##taps, inner_pixel_##index##_##taps},
#define LOOPS_OF_SHAPE(index, ...) LOOPS(index, 1) LOOPS(index, 2) LOOPS(index, 4)
static const struct {
    void (*blend_row)(const LayerJob *, const Tile *, const RowTaps *, char *);
    void (*inner_pixel)(const LayerJob *, CvisPlane, const Footprint *, Point, char *);
} loops[] = {FOR_EACH_SHAPE(LOOPS_OF_SHAPE)};

static void general_column(const DistortJob *job, const LayerJob *layer, const Tile *tile,
                           Column column, const Point neighbours[3], int x, int top)
{
    const Footprint footprint =
        tile->may_shrink ? column_footprint(layer, &column, neighbours) : single_sample();
    const Point margin = footprint_margin(&footprint, job->taps);
    if (tile->placement.elastic != 0)
        add_elastic(job, layer, tile, &column);
    for (int y = 0; y < cvis_min(BAND_HEIGHT, tile->height - top); y++) {
        const Point source = column.sources[y];
        char *output = tile_pixel(layer, tile, x, top + y);
        if (tile->fast_planes && is_within(layer, source, margin))
            loops[layer->kind].inner_pixel(layer, tile->input, &footprint, source, output);
        else if (is_blank(job, layer, source, margin))
            store_pixel(layer->shape, 0, output, layer->color);
        else
            outer_pixel(job, layer, tile->input, &footprint, source, output);
    }
}

static void general_band(const DistortJob *job, const LayerJob *layer, const Tile *tile, int left,
                         int top)
{
    Column columns[BAND_WIDTH];
    Point tops[BAND_WIDTH];
    for (int x = 0; x < BAND_WIDTH; x++) {
        columns[x] = locate_column(job, layer, tile, left + x, top);
        tops[x] = columns[x].sources[0];
    }
    for (int x = 0; x < cvis_min(BAND_WIDTH, tile->width - left); x++)
        general_column(job, layer, tile, columns[x], &tops[first_neighbour(x)], left + x, top);
}

static void distort_tile(const DistortJob *job, const ImageJob *image, int index, int left, int top)
{
    const LayerJob *layer = &job->layers[index];
    Tile tile;
    start_tile(job, image, index, left, top, &tile);
    if (job->smooth)
        fit_patch(job, layer, &tile);
    if (is_plain(job, layer, &tile)) {
        for (int y = 0; y < tile.height; y++) {
            RowTaps found;
            find_taps(&tile.patch, (float)y * layer->row_share, job->taps, &found);
            loops[layer->kind].blend_row(layer, &tile, &found, tile_pixel(layer, &tile, 0, y));
        }
        return;
    }
    for (int y = 0; y < tile.height; y += BAND_HEIGHT)
        for (int x = 0; x < tile.width; x += BAND_WIDTH)
            general_band(job, layer, &tile, x, y);
}

void distort_cpu(DistortJob *job, const ImageJob *images, int count)
{
    for (int index = 0; index < job->layer_count; index++) {
        LayerJob *layer = &job->layers[index];
        layer->tile_height = TILE_HEIGHT;
        layer->row_share = 1.0F / TILE_HEIGHT;
#pragma omp parallel for collapse(2) schedule(dynamic)
        for (int image = 0; image < count; image++)
            for (int top = 0; top < layer->output_height; top += layer->tile_height)
                for (int left = 0; left < layer->output_width; left += TILE_WIDTH)
                    distort_tile(job, &images[image], index, left, top);
    }
}
