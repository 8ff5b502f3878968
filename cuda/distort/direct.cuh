/* A tile with no window. A warp takes a band at a time and a lane one of its columns, whose four
 * pixels gather from the input through the cache, side by side. The few pixels that straddle the
 * input's edge are then dealt out over all the lanes. */
#pragma once

#include "distort/blend.cuh"
#include "distort/general.h"
#include "distort/window.cuh"

__device__ __forceinline__ Point from_lane(Point at, int lane)
{
    return point(__shfl_sync(ALL_LANES, at.x, lane), __shfl_sync(ALL_LANES, at.y, lane));
}

__device__ __forceinline__ int2 fixed_point(Point at)
{
    return {__float2int_rn(at.x * 0x1p16F), __float2int_rn(at.y * 0x1p16F)};
}

/* Whether any column of a warp's band can have a footprint. */
__device__ __forceinline__ bool has_long_steps(const Column &column)
{
    const Point source = column.sources[0];
    const Point across =
        point_minus(from_lane(source, max(int(threadIdx.x % WARP) - 1, 0)), source);
    const Point down = point_minus(column.sources[1], source);
    return __any_sync(ALL_LANES, fmaxf(point_square(across), point_square(down)) >
                                     SHRINK_LIMIT * SHRINK_LIMIT);
}

/* A footprint in fixed point. */
struct Grid {
    int2 start = {0, 0}, across = {0, 0}, down = {0, 0};
    int columns = 1, count = 1;
    float share = 1;

    Grid() = default;
    __device__ __forceinline__ explicit Grid(const Footprint &footprint)
        : start(fixed_point(footprint_start(&footprint))), across(fixed_point(footprint.across)),
          down(fixed_point(footprint.down)), columns(footprint.columns),
          count(footprint.columns * footprint.rows), share(1 / float(count))
    {
    }
};

/* A column's samples. */
struct Gather {
    int2 sources[BAND_HEIGHT];
    Grid grid;
    int2 size; /* of the input */
    CvisPlane input;
};

/* Positions are clamped, which makes any of them safe and is all that an extended border needs. */
template <typename Pixel, int COUNT>
__device__ __forceinline__ void gather_pixels(const Gather &gather, Pixel *pixels)
{
    constexpr int LEAD = (2 - Pixel::TAPS) * (1 << 15);
    const Grid &grid = gather.grid;
    const int2 last = {((gather.size.x - Pixel::TAPS + 1) << 16) - 1,
                       ((gather.size.y - Pixel::TAPS + 1) << 16) - 1};
    const auto pitch = unsigned(gather.input.pitch);
    uint2 line = {unsigned(grid.start.x + LEAD), unsigned(grid.start.y + LEAD)};
    uint2 offset = line;
    int column = 0;
    int sample = 0;
#pragma unroll 1
    do {
#pragma unroll
        for (int y = 0; y < COUNT; y++) {
            const uint2 at = {unsigned(max(min(int(gather.sources[y].x + offset.x), last.x), 0)),
                              unsigned(max(min(int(gather.sources[y].y + offset.y), last.y), 0))};
            const char *corner = static_cast<const char *>(gather.input.data) +
                                 ((at.y >> 16) * pitch + (at.x >> 16) * Pixel::PIXEL_BYTES);
            __builtin_assume(__isGlobal(corner));
            pixels[y].template add<false>(corner, pitch, at, grid.share);
        }
        offset = {offset.x + grid.across.x, offset.y + grid.across.y};
        if (++column == grid.columns) {
            column = 0;
            offset = line = {line.x + grid.down.x, line.y + grid.down.y};
        }
    } while (Pixel::TAPS > 1 && ++sample < grid.count);
}

/* Makes the pixels whose bits are set in `rows`. Inlined, the kinds would spill each other's
 * registers. */
template <typename Pixel>
__device__ __noinline__ void gather_column(Gather gather, unsigned rows, int spare_bits,
                                           CvisPlane output)
{
    /* As many at once as there are registers for. */
    constexpr int TAP_BYTES = Pixel::TAPS * Pixel::TAPS * Pixel::PIXEL_BYTES;
    constexpr int COUNT = Pixel::TAPS == 4 || TAP_BYTES > 16 ? 1 : BAND_HEIGHT;
    char *target = static_cast<char *>(output.data);
#pragma unroll 1
    for (int top = 0; top < BAND_HEIGHT; top += COUNT) {
        Pixel pixels[COUNT];
        gather_pixels<Pixel, COUNT>(gather, pixels);
#pragma unroll
        for (int y = 0; y < COUNT; y++, rows >>= 1, target += output.pitch)
            if (rows & 1)
                pixels[y].store(spare_bits, target);
#pragma unroll
        for (int y = COUNT; y < BAND_HEIGHT; y++)
            gather.sources[y - COUNT] = gather.sources[y];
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

constexpr int DIRECT_BYTES = THREADS / WARP * sizeof(Stragglers);

/* One lane's column, at (x, top) of its tile. */
class DirectColumn
{
  public:
    __device__ __forceinline__ DirectColumn(const DistortJob &job, const LayerJob &layer,
                                            const Tile &tile, int x, int top)
        : job(job), layer(layer), tile(tile), x(x), top(top),
          column(locate_column(&job, &layer, &tile, x, top)), footprint(single_sample())
    {
        margin = footprint_margin(&footprint, job.taps);
        if (tile.may_shrink && has_long_steps(column)) {
            const int first = first_neighbour(lane());
            const Point source = column.sources[0];
            const Point neighbours[3] = {from_lane(source, first), from_lane(source, first + 1),
                                         from_lane(source, first + 2)};
            footprint = column_footprint(&layer, &column, neighbours);
            margin = footprint_margin(&footprint, job.taps);
            grid = Grid(footprint);
        }
        if (tile.placement.elastic != 0)
            add_elastic(&job, &layer, &tile, &column);
    }

    __device__ __forceinline__ void make() const
    {
        const int height = x < tile.width ? min(BAND_HEIGHT, tile.height - top) : 0;
        const unsigned wanted = (1U << height) - 1;
        const unsigned inner = wanted & inner_rows();
        const int stragglers =
            __any_sync(ALL_LANES, inner != wanted) ? sort_outer(wanted & ~inner) : 0;
        if (inner != 0)
            make_inner(inner);
        if (stragglers > 0)
            make_stragglers(stragglers);
    }

  private:
    static __device__ __forceinline__ int lane()
    {
        return int(threadIdx.x % WARP);
    }

    static __device__ __forceinline__ Stragglers &queue()
    {
        return reinterpret_cast<Stragglers *>(workspace())[threadIdx.x / WARP];
    }

    __device__ __forceinline__ unsigned inner_rows() const
    {
        /* How far past the input clamping is right, and fixed point holds. */
        const float reach =
            job.border == CVIS_BORDER_EXTEND && job.taps <= 2 ? CVIS_MAX_SIDE - 4 : 0;
        unsigned rows = 0;
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++)
            if (is_within(&layer, column.sources[y], point(margin.x - reach, margin.y - reach)))
                rows |= 1U << y;
        return tile.fast_planes ? rows : 0;
    }

    __device__ __forceinline__ void make_inner(unsigned rows) const
    {
        Gather gather = {{}, grid, {layer.input_width, layer.input_height}, tile.input};
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++)
            gather.sources[y] = fixed_point(column.sources[y]);
        const CvisPlane output = {tile_pixel(&layer, &tile, x, top), tile.output.pitch};
        with_blend(layer.kind, [&](auto pixel) {
            gather_column<decltype(pixel)>(gather, rows, layer.spare_bits, output);
        });
    }

    /* Paints the blank pixels among `rows`, and returns how many others the warp has queued. */
    __device__ __forceinline__ int sort_outer(unsigned rows) const
    {
        queue().footprints[lane()] = footprint;
        int count = 0;
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++) {
            const bool straddles =
                (rows >> y & 1) && !is_blank(&job, &layer, column.sources[y], margin);
            const unsigned lanes = __ballot_sync(ALL_LANES, straddles);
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
        for (int index = lane(); index < count; index += WARP) {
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
    Point margin;
    Grid grid;
};

__device__ __forceinline__ void direct_tile(const DistortJob &job, const LayerJob &layer,
                                            const Tile &tile)
{
    wait_for_previous_kernel();
#pragma unroll 1
    for (int top = int(threadIdx.x / TILE_WIDTH) * BAND_HEIGHT; top < tile.height;
         top += 2 * BAND_HEIGHT)
        DirectColumn(job, layer, tile, int(threadIdx.x % TILE_WIDTH), top).make();
}

constexpr int GRAY_MAP_TILE_HEIGHT = 16;

/* A short cut for linear 8-bit grey under nothing but a map, which has all of a thread's loads in
 * flight together. False if the thread's pixels shrink or meet an edge, and are still to be made.
 */
__device__ __forceinline__ bool map_gray_tile(const DistortJob &job, const ImageJob &image,
                                              int left, int top)
{
    using Gray = Blend<1, 1, 1, 1, 2>;
    const LayerJob &layer = job.layers[0];
    const int x = left + int(threadIdx.x % TILE_WIDTH);
    top += int(threadIdx.x / TILE_WIDTH) * 2 * BAND_HEIGHT;
    if (top >= layer.output_height)
        return true;
    wait_for_previous_kernel();
    const Column columns[] = {map_column(&job.geometry, x, top),
                              map_column(&job.geometry, x, top + BAND_HEIGHT)};
    bool plain = true;
    Gray pixels[2][BAND_HEIGHT];
#pragma unroll
    for (int band = 0; band < 2; band++) {
        Gather gather = {{}, {}, {layer.input_width, layer.input_height}, image.input[0]};
        plain &= !(job.antialias && has_long_steps(columns[band]));
#pragma unroll
        for (int y = 0; y < BAND_HEIGHT; y++) {
            plain &= is_within(&layer, columns[band].sources[y], point(0, 0));
            gather.sources[y] = fixed_point(columns[band].sources[y]);
        }
        gather_pixels<Gray, BAND_HEIGHT>(gather, pixels[band]);
    }
    char *output = static_cast<char *>(cvis_row(image.output[0], top)) + x;
    const int rows = plain && x < layer.output_width ? layer.output_height - top : 0;
#pragma unroll
    for (int y = 0; y < 2 * BAND_HEIGHT; y++, output += image.output[0].pitch)
        if (y < rows)
            pixels[y / BAND_HEIGHT][y % BAND_HEIGHT].store(0, output);
    return plain;
}
