/* Brings a tile and its halo into shared memory, under any border.
 *
 * The whole block takes part. What lies inside the image's rows moves in 16-byte chunks, from
 * Ampere on without passing through registers. Only the samples left and right of those go one by
 * one, spread over all threads. An inner tile has none, and tests no border. */
#pragma once

#include "core/chunk.cuh"
#include "neighbourhood/tile.h"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */

template <typename Sample>
constexpr int CHUNK_SAMPLES = CHUNK_BYTES / sizeof(Sample);

/* A thread's part of a grid of cells: every `lanes`th column and every `step`th row. */
struct CellWalk {
    int column, lanes, row, step;

    __device__ __forceinline__ explicit CellWalk(int columns)
    {
        const int threads = int(blockDim.x * blockDim.y);
        const int thread = int(threadIdx.y * blockDim.x + threadIdx.x);
        const int shift = min(32 - __clz(columns - 1), 31 - __clz(threads));
        lanes = 1 << shift;
        step = threads >> shift;
        row = thread >> shift;
        column = row < step ? thread & (lanes - 1) : columns;
    }
};

namespace tile_loader
{

__device__ __forceinline__ void copy_chunk(void *shared, const void *global)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     unsigned(__cvta_generic_to_shared(shared))),
                 "l"(global));
#else
    *static_cast<uint4 *>(shared) = *static_cast<const uint4 *>(global);
#endif
}

template <typename Sample>
__device__ __forceinline__ uint4 filled_chunk(const CvisTileImage &image, int x)
{
    uint32_t words[4] = {};
    constexpr int PER_WORD = CHUNK_SAMPLES<Sample> / 4;
    int channel = x % image.channels;
#pragma unroll
    for (int index = 0; index < CHUNK_SAMPLES<Sample>; index++) {
        words[index / PER_WORD] |= image.fill[channel] << index % PER_WORD * (32 / PER_WORD);
        channel = channel + 1 == image.channels ? 0 : channel + 1;
    }
    return make_uint4(words[0], words[1], words[2], words[3]);
}

/* A thread's cells in one column of the tile. */
struct Column {
    CvisPlane source, tile;
    int y, rows;    /* of the area */
    int first, end; /* its rows that lie in the image */
    int row, step;

    template <typename Sample>
    __device__ __forceinline__ Column(CvisPlane plane, int height, CvisTileArea area, int x,
                                      Sample *top, int pitch, const CellWalk &walk)
        : source{static_cast<Sample *>(plane.data) + x, plane.pitch},
          tile{top, pitch * sizeof(Sample)}, y(area.y), rows(area.rows),
          first(cvis_clamp(-area.y, 0, area.rows)),
          end(cvis_clamp(height - area.y, first, area.rows)), row(walk.row), step(walk.step)
    {
    }

    __device__ __forceinline__ const char *from(int image_row) const
    {
        return static_cast<const char *>(source.data) + unsigned(image_row) * source.pitch;
    }

    template <typename Cell>
    __device__ __forceinline__ Cell *to(int tile_row) const
    {
        return reinterpret_cast<Cell *>(static_cast<char *>(tile.data) +
                                        tile_row * int(tile.pitch));
    }

    __device__ __forceinline__ void copy_inside() const
    {
        const char *global = from(y + first + row);
#pragma unroll 1
        for (int at = first + row; at < end; at += step, global += unsigned(step) * source.pitch)
            copy_chunk(to<uint4>(at), global);
    }

    /* Through registers, DEPTH reads at once. place(cell) is a row of the tile. */
    template <int DEPTH, typename Place, typename Read>
    __device__ __forceinline__ void read_cells(int count, Place place, Read read) const
    {
        using Cell = decltype(read(0));
#pragma unroll 1
        for (int cell = row; cell < count; cell += DEPTH * step) {
            Cell cells[DEPTH];
#pragma unroll
            for (int index = 0; index < DEPTH; index++)
                cells[index] = read(y + place(min(cell + index * step, count - 1)));
#pragma unroll
            for (int index = 0; index < DEPTH; index++)
                if (cell + index * step < count)
                    *to<Cell>(place(cell + index * step)) = cells[index];
        }
    }

    template <int DEPTH, typename Read>
    __device__ __forceinline__ void read_inside(Read read) const
    {
        read_cells<DEPTH>(
            end - first, [&](int cell) { return first + cell; },
            [&](int image_row) { return read(from(image_row)); });
    }

    __device__ __forceinline__ int rows_outside() const
    {
        return rows - (end - first);
    }

    __device__ __forceinline__ int row_outside(int cell) const
    {
        return cell < first ? cell : cell + end - first;
    }
};

/* `area` is whole chunks within the image's width, and starts at `tile`. */
template <typename Sample>
__device__ __forceinline__ void load_chunks(CvisPlane source, const CvisTileImage &image,
                                            CvisTileArea area, Sample *tile, int pitch)
{
    const bool aligned = is_chunk_aligned(source);
    const CellWalk walk(area.columns / CHUNK_SAMPLES<Sample>);
#pragma unroll 1
    for (int x = walk.column * CHUNK_SAMPLES<Sample>; x < area.columns;
         x += walk.lanes * CHUNK_SAMPLES<Sample>) {
        const Column column(source, image.height, area, area.x + x, tile + x, pitch, walk);
        if (aligned)
            column.copy_inside();
        else
            column.read_inside<4>([](const char *global) { return read_unaligned_chunk(global); });
#pragma unroll 1
        for (int cell = walk.row; cell < column.rows_outside(); cell += walk.step) {
            const int row = column.row_outside(cell);
            const int y = cvis_border_y(image.border, area.y + row, image.height);
            if (y == CVIS_OUTSIDE)
                *column.to<uint4>(row) = filled_chunk<Sample>(image, area.x + x);
            else if (aligned)
                copy_chunk(column.to<uint4>(row), column.from(y));
            else
                *column.to<uint4>(row) = read_unaligned_chunk(column.from(y));
        }
    }
}

/* The columns of `area` but for `skipped` of them, which come after the first `left`. */
template <typename Sample>
__device__ __forceinline__ void load_samples(CvisPlane source, const CvisTileImage &image,
                                             CvisTileArea area, int left, int skipped, Sample *tile,
                                             int pitch)
{
    const CellWalk walk(area.columns - skipped);
#pragma unroll 1
    for (int cell = walk.column; cell < area.columns - skipped; cell += walk.lanes) {
        const int x = cell < left ? cell : cell + skipped;
        const CvisTileColumn stand_in = cvis_tile_column(&image, area.x + x);
        const Column column(source, image.height, area, stand_in.index, tile + x, pitch, walk);
        const auto fill = Sample(image.fill[stand_in.channel]);
        if (stand_in.index == CVIS_OUTSIDE) {
#pragma unroll 1
            for (int row = walk.row; row < area.rows; row += walk.step)
                *column.to<Sample>(row) = fill;
            continue;
        }
        const auto read = [](const char *global) {
            return *reinterpret_cast<const Sample *>(global);
        };
        column.read_inside<8>(read);
        column.read_cells<4>(
            column.rows_outside(), [&](int outside) { return column.row_outside(outside); },
            [&](int row) {
                const int y = cvis_border_y(image.border, row, image.height);
                return y == CVIS_OUTSIDE ? fill : read(column.from(y));
            });
    }
}

} // namespace tile_loader

/* Sample is uint8_t, uint16_t or uint32_t (also for floats). `tile` and its `pitch`, in samples,
 * are aligned to a chunk, and columns keep their place within chunks: sample (area.x, area.y) goes
 * to tile[area.x mod CHUNK_SAMPLES]. Ends with a barrier. */
template <typename Sample>
__device__ __forceinline__ void load_tile(CvisPlane source, const CvisTileImage &image,
                                          CvisTileArea area, Sample *tile, int pitch)
{
    constexpr int CHUNK = CHUNK_SAMPLES<Sample>;
    const int origin = area.x & -CHUNK;
    const int area_end = area.x + area.columns;
    /* The word after an unaligned chunk must lie in its row too. */
    const int margin = is_chunk_aligned(source) ? 0 : CHUNK / 4;
    const int first = max(origin, 0);
    const int end = min(area_end + CHUNK - 1, image.width * image.channels - margin) & -CHUNK;

    int left = 0;
    int chunked = 0;
    if (first < end) {
        tile_loader::load_chunks(source, image, {first, area.y, end - first, area.rows},
                                 tile + first - origin, pitch);
        left = max(first - area.x, 0);
        chunked = min(end, area_end) - area.x - left;
    }
    if (chunked < area.columns)
        tile_loader::load_samples(source, image, area, left, chunked, tile + area.x - origin,
                                  pitch);
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */
