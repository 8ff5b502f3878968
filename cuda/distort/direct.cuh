/* A tile with no window. A warp takes a band at a time and a lane one of its columns, whose four
 * pixels gather from the input through the cache, side by side. The few pixels that straddle the
 * input's edge are then dealt out over all the lanes. */
#pragma once

#include "distort/blend.cuh"
#include "distort/general.h"
#include "distort/window.cuh"

__device__ __forceinline__ Point from_lane(Point at, int lane)
{
    return point(__shfl_sync(~0U, at.x, lane), __shfl_sync(~0U, at.y, lane));
}

__device__ __forceinline__ int2 fixed_point(Point at)
{
    return {__float2int_rn(at.x * 0x1p16F), __float2int_rn(at.y * 0x1p16F)};
}

/* A column's samples in fixed point. */
struct Gather {
    int2 first[BAND_HEIGHT], across, down;
    int2 last; /* the furthest position whose taps are inside */
    int columns, rows;
    CvisPlane input;
};

/* Positions are clamped, which makes any of them safe and is all that an extended border needs. */
template <typename Pixel, int COUNT>
__device__ __forceinline__ void gather_pixels(const Gather &gather, const int2 *first, Pixel *pixels)
{
    const int columns = Pixel::TAPS == 1 ? 1 : gather.columns;
    const int count = Pixel::TAPS == 1 ? 1 : columns * gather.rows;
    const float share = count == 1 ? 1 : __frcp_rn(float(count));
    const auto pitch = unsigned(gather.input.pitch);
    uint2 line = {0, 0};
    uint2 offset = line;
    int column = 0;
#pragma unroll 1
    for (int sample = 0; sample < count; sample++) {
#pragma unroll
        for (int y = 0; y < COUNT; y++) {
            const uint2 at = {unsigned(max(min(int(first[y].x + offset.x), gather.last.x), 0)),
                              unsigned(max(min(int(first[y].y + offset.y), gather.last.y), 0))};
            const char *corner = static_cast<const char *>(gather.input.data) +
                                 ((at.y >> 16) * pitch + (at.x >> 16) * Pixel::PIXEL_BYTES);
            __builtin_assume(__isGlobal(corner));
            pixels[y].template add<false>(corner, pitch, at, share);
        }
        offset = {offset.x + gather.across.x, offset.y + gather.across.y};
        if (++column == columns) {
            column = 0;
            offset = line = {line.x + gather.down.x, line.y + gather.down.y};
        }
    }
}

/* Makes the pixels whose bits are set in `rows`. */
template <typename Pixel>
__device__ __forceinline__ void gather_column(Gather gather, unsigned rows, int unused_bits,
                                              CvisPlane output)
{
    /* As many at once as there are registers for. */
    constexpr int COUNT = Pixel::TAPS * Pixel::TAPS * Pixel::PIXEL_BYTES <= 16 && Pixel::TAPS < 4 ? BAND_HEIGHT : 1;
    char *target = static_cast<char *>(output.data);
#pragma unroll 1
    for (int top = 0; top < BAND_HEIGHT; top += COUNT) {
        Pixel pixels[COUNT];
        gather_pixels<Pixel, COUNT>(gather, gather.first, pixels);
#pragma unroll
        for (int y = 0; y < COUNT; y++, rows >>= 1, target += output.pitch)
            if (rows & 1)
                pixels[y].store(unused_bits, target);
#pragma unroll
        for (int y = COUNT; y < BAND_HEIGHT; y++)
            gather.first[y - COUNT] = gather.first[y];
    }
}

/* A warp's pixels that straddle the edge, waiting in shared memory. */
struct Stragglers {
    Footprint footprints[BAND_WIDTH];
    struct {
        Point source;
        uint16_t x, y; /* in the tile */
    } pixels[BAND_WIDTH * BAND_HEIGHT];
};

constexpr int DIRECT_BYTES = THREADS / 32 * sizeof(Stragglers);

/* One lane's column, at (x, top) of its tile. */
class DirectColumn
{
  public:
    __device__ __forceinline__ DirectColumn(const DistortJob &job, const LayerJob &layer,
                                            const Tile &tile, int x, int top)
        : job(job), layer(layer), tile(tile), x(x), top(top),
          column(locate_column(&job, &layer, &tile, x, top)), footprint(single_sample())
    {
        if (tile.may_shrink) {
            const int first = first_neighbour(lane());
            const Point source = column.sources[0];
            const Point neighbours[3] = {from_lane(source, first), from_lane(source, first + 1),
                                         from_lane(source, first + 2)};
            footprint = column_footprint(&layer, &column, neighbours);
        }
        if (tile.placement.elastic != 0)
            add_elastic(&job, &layer, &tile, &column);
    }

    __device__ __forceinline__ void make() const
    {
        const int height = x < tile.width ? min(BAND_HEIGHT, tile.height - top) : 0;
        const unsigned wanted = (1U << height) - 1;
        const Point margin = footprint_margin(&footprint, job.taps);
        const unsigned inner = wanted & inner_rows(margin);
        const int stragglers = __any_sync(~0U, inner != wanted) ? sort_outer(wanted & ~inner, margin) : 0;
        if (inner != 0)
            make_inner(inner);
        if (stragglers > 0)
            make_stragglers(stragglers);
    }

  private:
    static __device__ __forceinline__ int lane()
    {
        return int(threadIdx.x % 32);
    }

    static __device__ __forceinline__ Stragglers &queue()
    {
        return reinterpret_cast<Stragglers *>(workspace())[threadIdx.x / 32];
    }

    __device__ __forceinline__ unsigned inner_rows(Point margin) const
    {
        const float reach = CVIS_MAX_SIDE - 4; /* past the input, within fixed point */
        if (job.border == CVIS_BORDER_EXTEND && job.taps <= 2)
            margin = point(margin.x - reach, margin.y - reach);
        unsigned rows = 0;
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++)
            rows |= unsigned(is_within(&layer, column.sources[y], margin)) << y;
        return tile.fast_planes ? rows : 0;
    }

    __device__ __forceinline__ void make_inner(unsigned rows) const
    {
        Gather gather;
        const int2 start = fixed_point(
            point_along(footprint_start(&footprint), cvis_taps_lead(job.taps), point(1, 1)));
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++) {
            const int2 source = fixed_point(column.sources[y]);
            gather.first[y] = {int(unsigned(source.x) + start.x), int(unsigned(source.y) + start.y)};
        }
        gather.across = fixed_point(footprint.across);
        gather.down = fixed_point(footprint.down);
        gather.last = {((layer.input_width - job.taps + 1) << 16) - 1,
                       ((layer.input_height - job.taps + 1) << 16) - 1};
        gather.columns = footprint.columns;
        gather.rows = footprint.rows;
        gather.input = tile.input;
        const CvisPlane output = {tile_pixel(&layer, &tile, x, top), tile.output.pitch};
        with_blend(layer.kind, [&](auto pixel) {
            gather_column<decltype(pixel)>(gather, rows, layer.unused_bits, output);
        });
    }

    /* Paints the blank pixels among `rows`, and returns how many others the warp has queued. */
    __device__ __forceinline__ int sort_outer(unsigned rows, Point margin) const
    {
        queue().footprints[lane()] = footprint;
        int count = 0;
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++) {
            const bool straddles = (rows >> y & 1) && !is_blank(&job, &layer, column.sources[y], margin);
            const unsigned lanes = __ballot_sync(~0U, straddles);
            if (straddles)
                queue().pixels[count + __popc(lanes & ((1U << lane()) - 1))] = {
                    column.sources[y], uint16_t(x), uint16_t(top + y)};
            count += __popc(lanes);
            rows ^= unsigned(straddles) << y;
        }
#pragma unroll 1
        for (; rows != 0; rows &= rows - 1)
            store_pixel(layer.shape, 0, tile_pixel(&layer, &tile, x, top + __ffs(int(rows)) - 1),
                        layer.color);
        return count;
    }

    __device__ __forceinline__ void make_stragglers(int count) const
    {
        __syncwarp();
#pragma unroll 1
        for (int index = lane(); index < count; index += 32) {
            const auto &pixel = queue().pixels[index];
            outer_pixel(&job, &layer, tile.input, &queue().footprints[pixel.x % BAND_WIDTH],
                        pixel.source, tile_pixel(&layer, &tile, pixel.x, pixel.y));
        }
        __syncwarp();
    }

    const DistortJob &job;
    const LayerJob &layer;
    const Tile &tile;
    const int x, top;
    Column column;
    Footprint footprint;
};

__device__ __forceinline__ void direct_tile(const DistortJob &job, const LayerJob &layer,
                                            const Tile &tile)
{
    wait_for_previous_kernel();
#pragma unroll 1
    for (int top = int(threadIdx.x / TILE_WIDTH) * BAND_HEIGHT; top < tile.height; top += 2 * BAND_HEIGHT)
        DirectColumn(job, layer, tile, int(threadIdx.x % TILE_WIDTH), top).make();
}
