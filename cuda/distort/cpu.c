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
    if (!tile->patched || tile->may_shrink || !tile->whole_pixels || tile->placement.elastic != 0)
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

CVIS_INLINE void blend_row(CvisPixelShape shape, int taps, int unused_bits, CvisPlane input,
                           const RowTaps *found, int width, char *restrict output)
{
    const size_t pixel_bytes = (size_t)shape.step * shape.sample_bytes;
    for (int x = 0; x < width; x++) {
        float values[CVIS_MAX_CHANNELS] = {0};
        cvis_blend_inside(shape, input, taps, found->column[x], found->row[x], found->across[x],
                          found->down[x], values);
        store_pixel(shape, unused_bits, output + x * pixel_bytes, values);
    }
}

CVIS_INLINE void blend_row_taps(CvisPixelShape shape, int taps, int unused_bits, CvisPlane input,
                                const RowTaps *found, int width, char *output)
{
    if (taps == 1)
        blend_row(shape, 1, unused_bits, input, found, width, output);
    else if (taps == 2)
        blend_row(shape, 2, unused_bits, input, found, width, output);
    else
        blend_row(shape, 4, unused_bits, input, found, width, output);
}

static void plain_row(const DistortJob *job, const LayerJob *layer, const Tile *tile, int width,
                      int y)
{
    RowTaps found;
    find_taps(&tile->patch, (float)y * layer->row_share, job->taps, &found);
    char *output = tile_pixel(layer->shape, tile, 0, y);
#define BLEND_ROW(sample_bytes, channels, step, channel_step)                                      \
    case SHAPE_KEY(sample_bytes, channels, step):                                                  \
        blend_row_taps((CvisPixelShape){sample_bytes, channels, step, channel_step}, job->taps,    \
                       layer->unused_bits, tile->input, &found, width, output);                    \
        break;
    switch (shape_key(layer->shape)) {
        FOR_EACH_SHAPE(BLEND_ROW)
    default:
        break;
    }
}

static void general_band(const DistortJob *job, const LayerJob *layer, const Tile *tile, int left,
                         int top)
{
    Band band;
    for (int x = 0; x < BAND_WIDTH; x++)
        locate_column(job, layer, tile, left, top, x, &band);
    const int width = cvis_min(BAND_WIDTH, layer->output_width - tile->left - left);
    const int height = cvis_min(BAND_HEIGHT, layer->output_height - tile->top - top);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            general_pixel(job, layer, tile, &band, x, y,
                          tile_pixel(layer->shape, tile, left + x, top + y));
}

static void distort_tile(const DistortJob *job, const ImageJob *image, int index, int left, int top)
{
    const LayerJob *layer = &job->layers[index];
    Tile tile = {
        .input = image->input[index],
        .output = image->output[index],
        .placement = image->placement,
        .left = left,
        .top = top,
        .may_shrink = job->antialias,
        .whole_pixels = has_whole_pixels(layer->shape, image->input[index], image->output[index]),
    };
    if (job->smooth)
        fit_patch(job, layer, &tile);
    const int width = cvis_min(TILE_WIDTH, layer->output_width - left);
    const int height = cvis_min(layer->tile_height, layer->output_height - top);
    if (is_plain(job, layer, &tile)) {
        for (int y = 0; y < height; y++)
            plain_row(job, layer, &tile, width, y);
        return;
    }
    for (int y = 0; y < height; y += BAND_HEIGHT)
        for (int x = 0; x < width; x += BAND_WIDTH)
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
