/* A strip, which is what a thread sums at a time: four samples across and a few rows down. All of
 * its loads are issued before the first is used. */
#pragma once

#include <type_traits>

#include "tilestats/plan.h"

template <typename Sample>
using Widened = std::conditional_t<std::is_same_v<Sample, float>, float, int>;

/* `width` and `height` say how much of it lies in the tile. */
struct Strip {
    int x, y, width, height;
    bool inner; /* it is whole, starts at a multiple of QUAD, and has rows above and below it */

    __device__ __forceinline__ bool holds(int row, int column) const
    {
        return (row < height) & (column < width);
    }
};

template <typename Sample>
struct alignas(QUAD * sizeof(Sample)) Quad {
    Sample at[QUAD];
};

template <>
struct Quad<uint8_t> {
    uint32_t word;
};

/* Four pixels of STEP samples each, as they lie in memory. */
template <typename Sample, int STEP>
struct alignas(STEP == 3 || sizeof(Sample) > 1 ? sizeof(Quad<Sample>) : sizeof(Quad<Sample>) * STEP)
    Pixels {
    Quad<Sample> quads[STEP];
};

template <int STEP>
__device__ __forceinline__ Quad<uint8_t> channel_of(const Pixels<uint8_t, STEP> &pixels, int offset)
{
    const Quad<uint8_t> *quads = pixels.quads;
    if constexpr (STEP == 1) {
        return quads[0];
    } else if constexpr (STEP == 2) {
        return {__byte_perm(quads[0].word, quads[1].word, 0x6420 + 0x1111 * offset)};
    } else {
        const unsigned pair = 0x10 * STEP + 0x11 * offset;
        return {__byte_perm(
            __byte_perm(quads[0].word, quads[1].word, pair),
            __byte_perm(quads[STEP - 2].word, quads[STEP - 1].word, pair + (STEP == 3 ? 0x22 : 0)),
            0x5410)};
    }
}

/* Here `offset` must be a constant. */
template <typename Sample, int STEP>
__device__ __forceinline__ Quad<Sample> channel_of(const Pixels<Sample, STEP> &pixels, int offset)
{
    Quad<Sample> quad;
#pragma unroll
    for (int index = 0; index < QUAD; index++)
        quad.at[index] =
            pixels.quads[(index * STEP + offset) / QUAD].at[(index * STEP + offset) % QUAD];
    return quad;
}

template <typename Sample>
__device__ __forceinline__ Quad<Sample> make_quad(Sample a, Sample b, Sample c, Sample d)
{
    if constexpr (sizeof(Sample) == 1)
        return {a + b * 0x100U + c * 0x10000U + d * 0x1000000U};
    else
        return {{a, b, c, d}};
}

template <typename Sample>
__device__ __forceinline__ Sample sample_of(const Quad<Sample> &quad, int index)
{
    if constexpr (sizeof(Sample) == 1)
        return Sample(quad.word >> 8 * index);
    else
        return quad.at[index];
}

/* One instruction, where cvis_row() takes five. */
template <typename Sample>
__device__ __forceinline__ Sample *row_of(CvisPlane plane, int y)
{
    return reinterpret_cast<Sample *>(static_cast<char *>(plane.data) +
                                      uint64_t{unsigned(y)} * unsigned(plane.pitch));
}

/* A plane that starts at the sample of any column. */
template <typename Sample>
__device__ __forceinline__ CvisPlane column_of(const TileChannel &channel, int x)
{
    const unsigned index = channel.offset + tile_reflect(x, channel.width) * channel.step;
    return {static_cast<Sample *>(channel.plane.data) + index, channel.plane.pitch};
}

template <int ROWS, typename Sample, typename ColumnAt, typename RowAt>
__device__ __forceinline__ void gather(ColumnAt column_at, RowAt row_at,
                                       Quad<Sample> (&quads)[ROWS])
{
    const CvisPlane columns[] = {column_at(0), column_at(1), column_at(2), column_at(3)};
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const int y = row_at(row);
        quads[row] = make_quad(*row_of<Sample>(columns[0], y), *row_of<Sample>(columns[1], y),
                               *row_of<Sample>(columns[2], y), *row_of<Sample>(columns[3], y));
    }
}

template <typename Sample, int STEP>
__host__ __device__ __forceinline__ bool can_load_vectors(const TileChannel &channel, int x)
{
    const uintptr_t first =
        reinterpret_cast<uintptr_t>(channel.plane.data) + sizeof(Sample) * STEP * x;
    return channel.step == STEP && x + QUAD <= channel.width &&
           (first | channel.plane.pitch) % alignof(Pixels<Sample, STEP>) == 0;
}

/* Four columns from `x` of interleaved channels, in the rows that `row_at` names. */
template <int STEP, int CHANNELS, int ROWS, typename Sample, typename RowAt>
__device__ __forceinline__ void load_vectors(const TileChannel *channels, int x, RowAt row_at,
                                             Quad<Sample> (*quads)[ROWS])
{
    using Vector = Pixels<Sample, STEP>;
    const CvisPlane columns = {static_cast<Sample *>(channels->plane.data) + unsigned(x * STEP),
                               channels->plane.pitch};
    Vector vectors[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        vectors[row] = *row_of<Vector>(columns, row_at(row));
#pragma unroll
    for (int row = 0; row < ROWS; row++)
#pragma unroll
        for (int index = 0; index < CHANNELS; index++)
            quads[index][row] =
                channel_of(vectors[row], sizeof(Sample) == 1 ? channels[index].offset : index);
}

/* The same for one channel in any layout. Columns past the frame hold the reflected neighbour. */
template <int STEP = 1, int ROWS, typename Sample, typename RowAt>
__device__ __forceinline__ void load_quads(const TileChannel &channel, int x, RowAt row_at,
                                           Quad<Sample> (&quads)[ROWS])
{
    if (can_load_vectors<Sample, STEP>(channel, x)) {
        load_vectors<STEP, 1>(&channel, x, row_at, &quads);
    } else if constexpr (sizeof(Sample) == 1 && STEP < 4) {
        load_quads<STEP + 1>(channel, x, row_at, quads);
    } else {
        gather([&](int column) { return column_of<Sample>(channel, x + column); }, row_at, quads);
    }
}

/* Row -1 is the one above the strip. */
__device__ __forceinline__ int row_in_frame(const TileChannel &channel, const Strip &strip, int row)
{
    const int y = strip.y + row;
    if (strip.inner)
        return y;
    if (row < 0)
        return tile_reflect(y, channel.height);
    return y < channel.height ? y : tile_reflect(channel.height, channel.height);
}

/* The columns on either side of a strip. Other threads have brought them into the cache; with the
 * tile loader, sharpness takes 22 to 38 % longer. */
template <typename Sample, int ROWS>
struct Sides {
    Widened<Sample> left[ROWS], right[ROWS];

    __device__ __forceinline__ Sides(const TileChannel &channel, const Strip &strip)
    {
        const CvisPlane before = column_of<Sample>(channel, strip.x - 1);
        const CvisPlane after = column_of<Sample>(channel, strip.x + QUAD);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            left[row] = *row_of<Sample>(before, row_in_frame(channel, strip, row));
            right[row] = *row_of<Sample>(after, row_in_frame(channel, strip, row));
        }
    }
};

/* One channel of a strip, with the rows above and below it and its samples in the last frame. */
template <typename Sample, int ROWS>
struct Surroundings {
    Quad<Sample> rows[ROWS + 2]; /* from the row above */
    Quad<Sample> previous[ROWS] = {};

    __device__ __forceinline__ Surroundings(const TileJob &job, const TileChannel &channel,
                                            const Strip &strip)
    {
        const auto row_at = [&](int row) { return row_in_frame(channel, strip, row); };
        load_quads(channel, strip.x, [&](int row) { return row_at(row - 1); }, rows);
        if (channel.stats & CVIS_TILE_CHANGE && job.has_previous) {
            if (is_whole_quad(strip)) {
#pragma unroll
                for (int row = 0; row < ROWS; row++)
                    previous[row] = *row_of<Quad<Sample>>(kept(channel, strip, 0), row_at(row));
            } else {
                gather(
                    [&](int column) {
                        return kept(channel, strip, cvis_min(column, strip.width - 1));
                    },
                    row_at, previous);
            }
        }
    }

    __device__ __forceinline__ const Quad<Sample> &row(int index) const
    {
        return rows[index + 1];
    }

    /* For the next frame; no other thread uses these samples of the kept one. Call it well after
     * `previous` was used: a store to where a load is still under way is very slow. */
    __device__ __forceinline__ void keep(const TileChannel &channel, const Strip &strip) const
    {
        if (is_whole_quad(strip) && strip.height == ROWS) {
#pragma unroll
            for (int index = 0; index < ROWS; index++)
                *row_of<Quad<Sample>>(kept(channel, strip, 0), strip.y + index) = row(index);
            return;
        }
#pragma unroll
        for (int index = 0; index < ROWS; index++) {
            Sample *samples = row_of<Sample>(kept(channel, strip, 0), strip.y + index);
#pragma unroll
            for (int column = 0; column < QUAD; column++)
                if (strip.holds(index, column))
                    samples[column] = sample_of(row(index), column);
        }
    }

  private:
    static __device__ __forceinline__ bool is_whole_quad(const Strip &strip)
    {
        return strip.inner || (strip.width == QUAD && strip.x % QUAD == 0);
    }

    static __device__ __forceinline__ CvisPlane kept(const TileChannel &channel, const Strip &strip,
                                                     int column)
    {
        return {static_cast<Sample *>(channel.previous.data) + unsigned(strip.x + column),
                channel.previous.pitch};
    }
};
