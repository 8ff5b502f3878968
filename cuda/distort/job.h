/* One call's work, cut into tiles of one layer of one image, for the CPU and the kernel alike. */
#pragma once

#include "distort/patch.h"

#define TILE_WIDTH 64
#define SHRINK_LIMIT 1.5F /* input pixels for each output pixel, where antialiasing begins */

/* The shapes that layers have, as X(index, sample_bytes, channels, step, channel_step). */
/* clang-format off */
#define FOR_EACH_SHAPE(X)                                                                          \
    X(0, 1, 1, 1, 1) X(1, 1, 4, 4, 1) X(2, 1, 2, 2, 1) X(3, 1, 3, 3, 1) X(4, 1, 1, 2, 1)           \
    X(5, 1, 2, 4, 2) X(6, 2, 1, 1, 1) X(7, 2, 2, 2, 1) X(8, 4, 1, 1, 1) X(9, 4, 3, 3, 1)           \
    X(10, 4, 4, 4, 1)
/* clang-format on */

/* Numbers each shape with each count of taps, which have loops of their own. */
#define LAYER_KIND(shape_index, taps) (3 * (shape_index) + (taps) / 2)

typedef struct {
    CvisPixelShape shape;
    int kind, pixel_bytes;
    int input_width, input_height, output_width, output_height;
    Point input_middle; /* half of its last pixel's position */
    int tile_height;    /* a multiple of 8 */
    float row_share;    /* its inverse */
    /* Pixel p of the layer lies at p * subsampling + site in the image. */
    Point subsampling, inverse_subsampling, input_site, output_site;
    int first_byte; /* of the layer's first sample, within a pixel of the plane */
    int spare_bits;
    float color[CVIS_MAX_CHANNELS]; /* of the border */
} LayerJob;

typedef struct {
    CvisPlane input[CVIS_MAX_LAYERS], output[CVIS_MAX_LAYERS];
    Placement placement;
    bool fast_planes[CVIS_MAX_LAYERS]; /* aligned, large enough for a sample's taps, and under 4 GB
                                        */
} ImageJob;

typedef struct {
    Geometry geometry;
    int taps;
    CvisBorder border;
    bool antialias;
    bool smooth;   /* no detail of the geometry can hide between a patch's probes */
    bool only_map; /* each pixel's entry of the map is where it comes from */
    int layer_count;
    LayerJob layers[CVIS_MAX_LAYERS];
} DistortJob;

typedef struct {
    Patch patch;
    CvisPlane input, output; /* the latter from the tile's first pixel */
    int left, top, width, height;
    Placement placement;
    bool patched;
    bool may_shrink;
    bool fast_planes;
} Tile;

/* With which all the channels of a pixel move in one instruction. */
#define PIXEL_ALIGNMENT(sample_bytes, channels, step)                                              \
    ((sample_bytes) * ((channels) == (step) && (step) != 3 ? (step) : 1))

CVIS_INLINE Point image_point(const LayerJob *layer, Point site, Point at)
{
    return point(at.x * layer->subsampling.x + site.x, at.y * layer->subsampling.y + site.y);
}

CVIS_INLINE Point input_layer_point(const LayerJob *layer, Point at)
{
    return point((at.x - layer->input_site.x) * layer->inverse_subsampling.x,
                 (at.y - layer->input_site.y) * layer->inverse_subsampling.y);
}

/* smooth_source() in the pixels of a layer. */
CVIS_INLINE Point layer_source(const DistortJob *job, const LayerJob *layer,
                               const Placement *placement, Point at)
{
    return input_layer_point(layer, smooth_source(&job->geometry, placement,
                                                  image_point(layer, layer->output_site, at)));
}

/* The output pixel at a tile's (u, v). */
CVIS_INLINE Point tile_point(const LayerJob *layer, int left, int top, Point at)
{
    return point((float)left + at.x * TILE_WIDTH, (float)top + at.y * (float)layer->tile_height);
}

CVIS_INLINE bool patch_shrinks(const Patch *patch, int tile_height)
{
    const Point edges = patch_edges_squared(patch);
    const Point limit = point(SHRINK_LIMIT * TILE_WIDTH, SHRINK_LIMIT * (float)tile_height);
    return edges.x > limit.x * limit.x || edges.y > limit.y * limit.y;
}

CVIS_INLINE bool is_short(Point step)
{
    return point_square(step) <= SHRINK_LIMIT * SHRINK_LIMIT;
}

/* The tile at (left, top), before any patch is fitted. */
CVIS_INLINE void start_tile(const DistortJob *job, const ImageJob *image, int index, int left,
                            int top, Tile *tile)
{
    const LayerJob *layer = &job->layers[index];
    tile->input = image->input[index];
    tile->output.pitch = image->output[index].pitch;
    tile->output.data =
        (char *)cvis_row(image->output[index], top) + (size_t)left * layer->pixel_bytes;
    tile->left = left;
    tile->top = top;
    tile->width = cvis_min(TILE_WIDTH, layer->output_width - left);
    tile->height = cvis_min(layer->tile_height, layer->output_height - top);
    tile->placement = image->placement;
    tile->patched = false;
    tile->may_shrink = job->antialias;
    tile->fast_planes = image->fast_planes[index];
}

CVIS_INLINE void store_pixel(CvisPixelShape shape, int spare_bits, char *pixel, const float *values)
{
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        if (channel < shape.channels)
            cvis_store_sample(pixel, channel * shape.channel_step, shape.sample_bytes, spare_bits,
                              values[channel]);
}

CVIS_INLINE char *tile_pixel(const LayerJob *layer, const Tile *tile, int x, int y)
{
    return (char *)cvis_row(tile->output, y) + (size_t)x * layer->pixel_bytes;
}

typedef struct {
    Geometry geometry;
    Placement placement;
    int input_width, input_height, width, height;
    CvisPlane mask;
} MaskJob;

CVIS_INLINE void mask_pixel(const MaskJob *job, int x, int y)
{
    const Point at = exact_source(&job->geometry, &job->placement, point((float)x, (float)y));
    const bool inside = at.x >= -0.5F && at.x <= (float)job->input_width - 0.5F && at.y >= -0.5F &&
                        at.y <= (float)job->input_height - 0.5F;
    const bool endless = job->geometry.projection == CVIS_PROJECTION_EQUIRECTANGULAR;
    ((uint8_t *)cvis_row(job->mask, y))[x] = inside || (endless && point_exists(at)) ? 255 : 0;
}

/* These choose the tiles' height. `device_images` is a copy of `images` on the GPU, or NULL for
 * one image. */
CVIS_INTERNAL void distort_cpu(DistortJob *job, const ImageJob *images, int count);
CVIS_INTERNAL CvisStatus distort_cuda(const DistortJob *job, const ImageJob *images,
                                      const ImageJob *device_images, int count, CvisStream stream);
CVIS_INTERNAL CvisStatus distort_mask_cuda(const MaskJob *job, CvisStream stream);
