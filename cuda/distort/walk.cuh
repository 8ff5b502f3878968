/* A tile with a window. Each thread walks down half a column, where four additions give the next
 * position and two dot products its address. */
#pragma once

#include "distort/blend.cuh"
#include "distort/window.cuh"

struct Walk {
    Point at, step, bend;
    unsigned window; /* the address of its first pixel in shared memory */
    unsigned pitch;
    char *output;
    unsigned output_pitch;
    int rows, spare_bits;
};

/* Moves a patch to where a walk's positions are: from the window's corner, plus POSITION_BIAS. */
__device__ __forceinline__ void bias_patch(Patch &patch, const Window &window, int taps)
{
    const Point within =
        point_minus(patch.terms[0][0], point(float(window.left), float(window.top)));
    patch.terms[0][0] = point_along(within, POSITION_BIAS + cvis_taps_lead(taps), point(1, 1));
}

__device__ __forceinline__ Walk start_walk(const Tile &tile, const Window &window,
                                           const LayerJob &layer)
{
    const int x = int(threadIdx.x % TILE_WIDTH);
    const int rows = layer.tile_height >> 1;
    const bool lower = threadIdx.x >= TILE_WIDTH;
    const int y = lower ? rows : 0;
    const float v = lower ? 0.5F : 0;
    const float dv = layer.row_share;
    const PatchColumn column = patch_column(&tile.patch, float(x) / TILE_WIDTH);

    Walk walk;
    walk.at = patch_column_at(&column, v);
    walk.step = point_along(point(column.drop.x * dv, column.drop.y * dv),
                            4 * dv * (1 - 2 * v - dv), column.bulge);
    walk.bend = point(-8 * dv * dv * column.bulge.x, -8 * dv * dv * column.bulge.y);
    walk.window = unsigned(__cvta_generic_to_shared(workspace())) + window.corner;
    walk.pitch = window.pitch;
    walk.output_pitch = tile.output.pitch;
    walk.output =
        static_cast<char *>(tile.output.data) + (y * walk.output_pitch + x * layer.pixel_bytes);
    walk.rows = x < tile.width ? min(rows, tile.height - y) : 0;
    walk.spare_bits = layer.spare_bits;
    return walk;
}

/* One instruction, which the compiler would turn into two additions. */
__device__ __forceinline__ char *row_below(char *pixel, unsigned rows, unsigned pitch)
{
#ifdef __CUDA_ARCH__
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(pixel) : "r"(rows), "r"(pitch));
    return pixel;
#else
    return pixel + size_t{rows} * pitch;
#endif
}

template <typename Pixel>
__device__ __forceinline__ void step_down(Walk &walk, unsigned row)
{
    const uint2 at = {__float_as_uint(walk.at.x), __float_as_uint(walk.at.y)};
    const unsigned across = __dp4a(at.x, unsigned(Pixel::PIXEL_BYTES) << 16, walk.window);
    const unsigned corner = __dp2a_hi(walk.pitch, at.y, across);
    Pixel pixel;
    pixel.template add<true>(static_cast<const char *>(__cvta_shared_to_generic(corner)),
                             walk.pitch, at, 1);
    pixel.store(walk.spare_bits, row_below(walk.output, row, walk.output_pitch));
    walk.at = point_along(walk.at, 1, walk.step);
    walk.step = point_along(walk.step, 1, walk.bend);
}

template <typename Pixel>
__device__ __forceinline__ void walk_down(Walk walk)
{
    constexpr int CUBIC = Pixel::PIXEL_BYTES == 1 ? 4 : 1;
    constexpr int SIMPLER = Pixel::PIXEL_BYTES <= 2 ? 8 : 4;
    constexpr int AT_ONCE = Pixel::TAPS == 4 ? CUBIC : SIMPLER;
    if constexpr (AT_ONCE > 1) {
#pragma unroll 1
        for (; walk.rows >= AT_ONCE; walk.rows -= AT_ONCE) {
#pragma unroll
            for (int row = 0; row < AT_ONCE; row++)
                step_down<Pixel>(walk, row);
            walk.output = row_below(walk.output, AT_ONCE, walk.output_pitch);
        }
    }
#pragma unroll 1
    for (int row = 0; row < walk.rows; row++)
        step_down<Pixel>(walk, row);
}

__device__ __forceinline__ void window_tile(const DistortJob &job, const LayerJob &layer,
                                            const Tile &tile, const Window &window,
                                            const BorderBytes &color, bool early)
{
    if (window.inner)
        copy_inner_window(window, unsigned(tile.input.pitch), early);
    else
        EdgeLoader(window, layer, tile.input, job.border, color).start(early);
    const Walk walk = start_walk(tile, window, layer);
    __pipeline_wait_prior(0);
    __syncthreads();
    with_blend(layer.kind, [&](auto pixel) { walk_down<decltype(pixel)>(walk); });
}
