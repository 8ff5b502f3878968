/* One call's work, cut into tiles of one layer of one image, for the CPU and the kernel alike. */
#pragma once

#include "distort/patch.h"

#define TILE_WIDTH 64
#define SHRINK_LIMIT 1.5F /* input pixels for each output pixel, where antialiasing begins */

/* The shapes that layers have, as X(sample_bytes, channels, step, channel_step). */
#define FOR_EACH_SHAPE(X)                                                                          \
    X(1, 1, 1, 1)                                                                                  \
    X(1, 4, 4, 1)                                                                                  \
    X(1, 2, 2, 1)                                                                                  \
    X(1, 3, 3, 1) X(1, 1, 2, 1) X(1, 2, 4, 2) X(2, 1, 1, 1) X(2, 2, 2, 1) X(4, 1, 1, 1)            \
        X(4, 3, 3, 1) X(4, 4, 4, 1)
#define SHAPE_KEY(sample_bytes, channels, step) ((sample_bytes) * 64 + (channels) * 8 + (step))

typedef struct {
    CvisPixelShape shape;
    int input_width, input_height, output_width, output_height;
    int tile_height; /* a power of two */
    float row_share; /* its inverse */
    /* Pixel p of the layer lies at p * subsampling + site in the image. */
    Point subsampling, inverse_subsampling, input_site, output_site;
    int first_byte; /* of the layer's first sample, within a pixel of the plane */
    int unused_bits;
    float color[CVIS_MAX_CHANNELS]; /* of the border */
} LayerJob;

typedef struct {
    CvisPlane input[CVIS_MAX_LAYERS], output[CVIS_MAX_LAYERS];
    Placement placement;
} ImageJob;

typedef struct {
    Geometry geometry;
    int taps;
    CvisBorder border;
    bool antialias;
    bool smooth; /* no detail of the geometry can hide between a patch's probes */
    int layer_count;
    LayerJob layers[CVIS_MAX_LAYERS];
} DistortJob;

typedef struct {
    Patch patch;
    CvisPlane input, output;
    Placement placement;
    int left, top;
    bool patched;
    bool may_shrink;
    bool whole_pixels;
} Tile;

CVIS_INLINE int shape_key(CvisPixelShape shape)
{
    return SHAPE_KEY(shape.sample_bytes, shape.channels, shape.step);
}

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

/* Whether the planes are aligned for cvis_whole_pixel(). */
CVIS_INLINE bool has_whole_pixels(CvisPixelShape shape, CvisPlane input, CvisPlane output)
{
    const uintptr_t bits =
        (uintptr_t)input.data | input.pitch | (uintptr_t)output.data | output.pitch;
    return (bits & (cvis_pixel_alignment(shape) - 1)) == 0;
}

CVIS_INLINE void store_pixel(CvisPixelShape shape, int unused_bits, char *pixel,
                             const float *values)
{
    CVIS_UNROLL
    for (int channel = 0; channel < CVIS_MAX_CHANNELS; channel++)
        if (channel < shape.channels)
            cvis_store_sample(pixel, channel * shape.channel_step, shape.sample_bytes, unused_bits,
                              values[channel]);
}

CVIS_INLINE char *tile_pixel(CvisPixelShape shape, const Tile *tile, int x, int y)
{
    return (char *)cvis_row(tile->output, tile->top + y) +
           (size_t)(tile->left + x) * shape.step * shape.sample_bytes;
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
