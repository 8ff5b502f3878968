/* The two ends of every kernel here: a tile comes from the pass's source, and a finished one goes
 * from shared memory to its target, in 16-byte chunks where the rows allow it. */
#pragma once

#include "core/overlap.cuh"
#include "neighbourhood/pass.h"
#include "neighbourhood/tile.cuh"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */

__device__ __forceinline__ CvisPlane block_plane(CvisPlanes planes)
{
    return cvis_plane_of(planes, int(blockIdx.z));
}

namespace tile_store
{

template <typename Sample>
__device__ __forceinline__ uint32_t subtract(uint32_t from, uint32_t what)
{
    if constexpr (sizeof(Sample) == 1)
        return __vsubus4(from, what);
    else if constexpr (sizeof(Sample) == 2)
        return __vsubus2(from, what);
    else
        return __float_as_uint(__uint_as_float(from) - __uint_as_float(what));
}

/* A piece of a row, from one sample to one chunk. */
template <typename Piece>
union Words {
    Piece piece;
    uint32_t word[(sizeof(Piece) + 3) / 4];
};

template <typename Piece, typename Read>
__device__ __forceinline__ Words<Piece> read_piece(const char *shared)
{
    Words<Piece> value = {};
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the two may be one type */
    for (int part = 0; part < int(sizeof(Piece) / sizeof(Read)); part++)
        reinterpret_cast<Read *>(&value)[part] = reinterpret_cast<const Read *>(shared)[part];
    return value;
}

/* What a pass that does more than store makes of the piece at byte `x` of row `y`. */
template <typename Sample, typename Piece>
__device__ __forceinline__ Piece combine(const CvisPass &pass, int x, int y, Words<Piece> value)
{
    const auto read = [&](CvisPlanes planes) {
        return Words<Piece>{
            *reinterpret_cast<Piece *>(static_cast<char *>(cvis_row(block_plane(planes), y)) + x)};
    };
    if (pass.store != CVIS_STORE_VALUE) {
        const Words<Piece> other = read(pass.reference);
        const bool value_first = pass.store == CVIS_STORE_VALUE_MINUS_REFERENCE;
        for (int index = 0; index < int(sizeof value / 4); index++)
            value.word[index] =
                subtract<Sample>(value_first ? value.word[index] : other.word[index],
                                 value_first ? other.word[index] : value.word[index]);
    }
    if (sizeof(Sample) == 1 && pass.kept_bits != 0) {
        const Words<Piece> old = read(pass.target);
        const uint32_t kept = pass.kept_bits >> x % 4 * 8;
        for (int index = 0; index < int(sizeof value / 4); index++)
            value.word[index] = (old.word[index] & kept) | (value.word[index] & ~kept);
    }
    return value.piece;
}

/* Stores the whole pieces from byte `first` to byte `end` of each row, and returns their end. */
template <typename Sample, typename Piece, typename Read>
__device__ __forceinline__ int store_pieces(const CvisPass &pass, CvisTileArea area, int first,
                                            int end, const char *tile, int pitch)
{
    const int pieces = int(unsigned(end - first) / sizeof(Piece));
    const CvisPlane target = block_plane(pass.target);
    const CellWalk walk(pieces);
#pragma unroll 1
    for (int piece = walk.column; piece < pieces; piece += walk.lanes) {
        const int column = first + piece * int(sizeof(Piece));
        const int x = area.x * int(sizeof(Sample)) + column;
        char *global =
            static_cast<char *>(target.data) + unsigned(area.y + walk.row) * target.pitch + x;
        const auto store_rows = [&](auto finish) {
#pragma unroll 1
            for (int row = walk.row; row < area.rows; row += walk.step) {
                *reinterpret_cast<Piece *>(global) =
                    finish(row, read_piece<Piece, Read>(tile + row * pitch + column));
                global += unsigned(walk.step) * target.pitch;
            }
        };
        if (pass.store == CVIS_STORE_VALUE && pass.kept_bits == 0)
            store_rows([](int, Words<Piece> value) { return value.piece; });
        else
            store_rows([&](int row, Words<Piece> value) {
                return combine<Sample>(pass, x, area.y + row, value);
            });
    }
    return first + pieces * int(sizeof(Piece));
}

} // namespace tile_store

/* A block for each tile of this size, in samples, in each image. */
inline dim3 grid_over(const CvisPass &pass, int columns, int rows)
{
    return dim3(cvis_div_up(cvis_pass_row_samples(&pass), columns), cvis_div_up(pass.rows, rows),
                pass.count);
}

/* The part of a tile of this size that lies in the image. */
__device__ __forceinline__ CvisTileArea block_area(const CvisPass &pass, int columns, int rows)
{
    const int x = int(blockIdx.x) * columns;
    /* The last two rows of tiles go first: edges take longest, and should not be what is left. */
    const int row = int(blockIdx.y) - min(int(gridDim.y), 2);
    const int y = (row < 0 ? row + int(gridDim.y) : row) * rows;
    return {x, y, min(columns, cvis_pass_row_samples(&pass) - x), min(rows, pass.rows - y)};
}

/* Only the first blocks of a grid have a kernel to wait for, and time for this. */
template <typename Sample>
__device__ __forceinline__ void prefetch_tile(CvisPlane source, const CvisTileImage &image,
                                              CvisTileArea area)
{
    constexpr unsigned FIRST_BLOCKS = 1024;
    constexpr int STEP = 64 / sizeof(Sample);
    if ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x >= FIRST_BLOCKS)
        return;
    const int x = max(area.x, 0) + int(threadIdx.x % 8) * STEP;
    const int end_y = min(area.y + area.rows, image.height);
    if (x >= min(area.x + area.columns, image.width * image.channels))
        return;
#pragma unroll 1
    for (int y = max(area.y, 0) + int(threadIdx.x / 8); y < end_y; y += int(blockDim.x + 7) / 8)
        prefetch_before_waiting(static_cast<Sample *>(cvis_row(source, y)) + x);
}

/* As load_tile(). The next kernel starts only once the last has ended: if more than two grids are
 * under way, their blocks spread unevenly. */
template <typename Sample>
__device__ __forceinline__ void load_source(const CvisPass &pass, const CvisTileImage &image,
                                            CvisTileArea area, Sample *tile, int pitch)
{
    if (!pass.beside_previous) {
        prefetch_tile<Sample>(block_plane(pass.source), image, area);
        wait_for_previous_kernel();
    }
    let_next_kernel_start();
    load_tile(block_plane(pass.source), image, area, tile, pitch);
}

/* Starts with a barrier. `area` starts on a chunk. The tile's rows are `pitch` bytes apart, and
 * aligned for Read, which is uint4 or uint32_t. */
template <typename Sample, typename Read>
__device__ __forceinline__ void store_tile(const CvisPass &pass, CvisTileArea area,
                                           const void *tile, int pitch)
{
    using tile_store::store_pieces;
    __syncthreads();
    const auto *bytes = static_cast<const char *>(tile);
    const int end = area.columns * int(sizeof(Sample));
    const auto low_bits = [](CvisPlanes planes) {
        return unsigned(reinterpret_cast<uintptr_t>(planes.first.data) | planes.first.pitch |
                        planes.spacing);
    };
    const unsigned addresses = low_bits(pass.target) | low_bits(pass.reference);
    int done = 0;
    if (addresses % CHUNK_BYTES == 0)
        done = store_pieces<Sample, uint4, Read>(pass, area, 0, end, bytes, pitch);
    else if (sizeof(Sample) < 4 && addresses % 4 == 0)
        done = store_pieces<Sample, uint32_t, uint32_t>(pass, area, 0, end, bytes, pitch);
    if (done < end)
        store_pieces<Sample, Sample, Sample>(pass, area, done, end, bytes, pitch);
    /* What follows waits for this kernel alone. */
    if (pass.beside_previous && (blockIdx.x | blockIdx.y | blockIdx.z) == 0)
        wait_for_previous_kernel();
}

/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */
