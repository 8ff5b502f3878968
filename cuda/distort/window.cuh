/* The part of the input that a tile reads, copied into shared memory with its border filled in.
 * Rows are whole 16-byte chunks that line up with the chunks of the input's rows. */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "core/chunk.cuh"
#include "core/overlap.cuh"
#include "distort/general.h"

constexpr int THREADS = 128;
constexpr int WINDOW_MAX_SIDE = 128; /* pixels that a position's 7 whole bits can reach */

/* One pixel of a constant border, repeated to fill a chunk. */
struct BorderBytes {
    uint4 chunk;
    bool repeats; /* whether every chunk of a row of such pixels is this one */
};

/* A window, or what a tile without one needs. */
__device__ __forceinline__ char *workspace()
{
    extern __shared__ uint4 chunks[];
    return reinterpret_cast<char *>(chunks);
}

struct __align__(16) Window {
    const char *source; /* the first chunk, if `inner` */
    int chunks, rows;
    int pitch;      /* 0 for no window */
    int corner;     /* the first pixel's byte in the window */
    unsigned share; /* 2^16 / chunks, rounded up */
    int inner;      /* whether all of it is chunks of the input */
    int left, top;  /* the first pixel */
    int first_byte; /* of the first chunk, in the input's row */
};

/* The lanes of a warp read along a row of the tile. Where that nearly follows the input's rows,
 * whole words have banks to themselves if all rows start in the same one. Else rows start in as
 * many as they can. */
__device__ __forceinline__ int window_pitch(const Patch &patch, int pixel_bytes, int chunks)
{
    const Point along = patch.terms[0][1];
    const bool level = pixel_bytes == 4 && fabsf(along.y) < fabsf(along.x);
    return (level ? (chunks + 7) & -8 : chunks | 1) * CHUNK_BYTES;
}

__device__ __forceinline__ bool has_aligned_rows(const LayerJob &layer, CvisPlane input)
{
    return is_chunk_aligned({static_cast<char *>(input.data) - layer.first_byte, input.pitch});
}

__device__ __forceinline__ Window window_for(const Patch &patch, const DistortJob &job,
                                             const LayerJob &layer, CvisPlane input, int capacity)
{
    Point low;
    Point high;
    patch_bounds(&patch, &low, &high);
    const float lead = cvis_taps_lead(job.taps);
    Window window;
    window.left = __float2int_rd(low.x + lead);
    window.top = __float2int_rd(low.y + lead);
    const int right = __float2int_rd(high.x + lead) + job.taps;
    const int bottom = __float2int_rd(high.y + lead) + job.taps;
    window.rows = bottom - window.top;
    window.first_byte = window.left * layer.pixel_bytes & -CHUNK_BYTES;
    window.corner = window.left * layer.pixel_bytes - window.first_byte + layer.first_byte;
    window.chunks = (right * layer.pixel_bytes - window.first_byte + CHUNK_BYTES - 1) >> 4;
    window.share = unsigned(__fdividef(0x1p16F, float(window.chunks))) + 1;
    window.pitch = window_pitch(patch, layer.pixel_bytes, window.chunks);
    if (window.pitch * window.rows >= capacity)
        window.pitch = (window.chunks | 1) * CHUNK_BYTES;

    const bool inside = min(window.left, window.top) >= 0 && right <= layer.input_width &&
                        bottom <= layer.input_height;
    window.inner =
        inside && has_aligned_rows(layer, input) &&
        window.first_byte + window.chunks * CHUNK_BYTES <= layer.input_width * layer.pixel_bytes;
    window.source = static_cast<const char *>(input.data) - layer.first_byte +
                    (window.top * unsigned(input.pitch) + window.first_byte);

    const bool near = fabsf(low.x) + fabsf(low.y) + fabsf(high.x) + fabsf(high.y) <
                      2 * (FARTHEST_REPEAT - WINDOW_MAX_SIDE);
    const bool fits = max(right - window.left, window.rows) <= WINDOW_MAX_SIDE &&
                      window.chunks <= THREADS && window.pitch * window.rows < capacity;
    if (!near || !fits || (job.border == CVIS_BORDER_IGNORE && !inside))
        window.pitch = 0;
    return window;
}

/* A thread keeps to one column of chunks, and takes every `stride`th row of it. */
struct ChunkColumn {
    int first_row, stride, offset;

    __device__ __forceinline__ explicit ChunkColumn(const Window &window)
        : first_row(int(threadIdx.x * window.share >> 16)),
          stride(int(THREADS * window.share >> 16)),
          offset((int(threadIdx.x) - first_row * window.chunks) * CHUNK_BYTES)
    {
        first_row = first_row < stride ? first_row : WINDOW_MAX_SIDE;
    }
};

/* Both loaders wait for the previous kernel. The block's threads all call one, and then wait for
 * the pipeline and for each other. An `early` block may be kept waiting, and prefetches. */
__device__ __forceinline__ void copy_inner_window(const Window &window, unsigned pitch, bool early)
{
    const ChunkColumn column(window);
    const char *source = window.source + (column.first_row * pitch + column.offset);
    char *target = workspace();
    const int end = window.rows * window.pitch;
    const int step = column.stride * window.pitch;
    int at = column.first_row * window.pitch + column.offset;
    pitch *= column.stride;
    if (early) {
        const char *ahead = source;
#pragma unroll 1
        for (int next = at; next < end; next += step, ahead += pitch)
            prefetch_before_waiting(ahead);
    }
    wait_for_previous_kernel();
#pragma unroll 1
    for (; at < end; at += step, source += pitch)
        __pipeline_memcpy_async(target + at, source, CHUNK_BYTES);
    __pipeline_commit();
}

/* For windows that cross the input's edge, and for rows that are not aligned. */
class EdgeLoader
{
  public:
    __device__ EdgeLoader(const Window &window, const LayerJob &layer, CvisPlane input,
                          CvisBorder border, const BorderBytes &color)
        : window(window), layer(layer), border(border), color(color),
          input{static_cast<char *>(input.data) - layer.first_byte, unsigned(input.pitch)},
          pixel_bytes(layer.pixel_bytes), row_bytes(layer.input_width * pixel_bytes)
    {
        const bool crosses_rows = window.top < 0 || window.top + window.rows > layer.input_height;
        fills = border == CVIS_BORDER_CONSTANT && color.repeats;
        const bool rows_need_bytes = border == CVIS_BORDER_CONSTANT && !fills && crosses_rows;
        aligned = has_aligned_rows(layer, input);
        /* An unaligned chunk reads up to a word to either side. */
        copied_from = aligned ? 0 : CHUNK_BYTES;
        copied_to =
            max(rows_need_bytes ? 0 : (row_bytes - (aligned ? 0 : 4)) & -CHUNK_BYTES, copied_from);
    }

    __device__ void start(bool early) const
    {
        char *shared = workspace();
        load_chunks(shared, early);
        const int end = window.first_byte + window.chunks * CHUNK_BYTES;
        const bool rest_before = window.first_byte < copied_from && (!fills || !aligned);
        const bool rest_after = end > copied_to && (!fills || copied_to != row_bytes);
        if (rest_before || rest_after) {
            if (((uintptr_t(input.data) | input.pitch | pixel_bytes) & 3) == 0)
                load_the_rest<uint32_t>(shared);
            else
                load_the_rest<uint8_t>(shared);
        }
        __pipeline_commit();
    }

  private:
    __device__ const char *in_row(const char *column, unsigned y) const
    {
        const unsigned offset = y * unsigned(input.pitch);
        return column + offset;
    }

    __device__ bool is_copied(int byte) const
    {
        return byte >= copied_from && byte < copied_to;
    }

    __device__ bool in_chunk(int byte) const
    {
        return is_copied(byte) || (fills && unsigned(byte & -CHUNK_BYTES) >= unsigned(row_bytes));
    }

    __device__ void load_chunks(char *shared, bool early) const
    {
        const ChunkColumn column(window);
        const int byte = window.first_byte + column.offset;
        const int rows = in_chunk(byte) ? window.rows : 0;
        const bool copies = is_copied(byte);
        const char *source = static_cast<char *>(input.data) + byte;
#pragma unroll 1
        for (int row = column.first_row; (early || !aligned) && copies && row < rows;
             row += column.stride)
            if (const unsigned y = window.top + row; y < unsigned(layer.input_height))
                prefetch_before_waiting(in_row(source, y));
        wait_for_previous_kernel();
#pragma unroll 1
        for (int row = column.first_row; row < rows; row += column.stride) {
            char *target = shared + (row * window.pitch + column.offset);
            const int y =
                fills ? cvis_border_y(CVIS_BORDER_CONSTANT, window.top + row, layer.input_height)
                      : cvis_border_y(border, window.top + row, layer.input_height);
            if (!copies || y == CVIS_OUTSIDE)
                *reinterpret_cast<uint4 *>(target) = color.chunk;
            else if (aligned)
                __pipeline_memcpy_async(target, in_row(source, y), CHUNK_BYTES);
            else
                *reinterpret_cast<uint4 *>(target) = read_unaligned_chunk(in_row(source, y));
        }
    }

    /* Borders that mirror or wrap, and the ragged ends of rows. Only the columns of units
     * before and after the chunks are left, and the threads share them out. */
    template <typename Unit>
    __device__ void load_the_rest(char *shared) const
    {
        constexpr int UNIT = sizeof(Unit);
        const int bytes = window.chunks * CHUNK_BYTES;
        const int before = cvis_clamp(copied_from - window.first_byte, 0, bytes);
        const int after = cvis_clamp(copied_to - window.first_byte, before, bytes);
        const int units = (bytes - after + before) / UNIT;
        const int lanes = 1 << min(32 - __clz(units - 1), 7); /* along a row */
        const int stride = THREADS / lanes;
#pragma unroll 1
        for (int unit = int(threadIdx.x) & (lanes - 1); unit < units; unit += lanes) {
            const int offset = unit * UNIT + (unit * UNIT < before ? 0 : after - before);
            const int byte = window.first_byte + offset;
            if (in_chunk(byte))
                continue;
            const int part = cvis_modulo(byte, pixel_bytes);
            const int x = cvis_border_x(border, (byte - part) / pixel_bytes, layer.input_width);
            const Unit constant = reinterpret_cast<const Unit *>(&color.chunk)[part / UNIT];
            const char *column = static_cast<char *>(input.data) + (x * pixel_bytes + part);
            load_column(x == CVIS_OUTSIDE ? nullptr : column, constant, int(threadIdx.x) / lanes,
                        stride, shared + offset);
        }
    }

    template <typename Unit>
    __device__ void load_column(const char *column, Unit constant, int first, int stride,
                                char *target) const
    {
        constexpr int IN_FLIGHT = 4;
#pragma unroll 1
        for (; first < window.rows; first += stride * IN_FLIGHT) {
            Unit units[IN_FLIGHT];
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
                const int row = min(first + turn * stride, window.rows - 1);
                const int y = cvis_border_y(border, window.top + row, layer.input_height);
                units[turn] = column && y != CVIS_OUTSIDE
                                  ? *reinterpret_cast<const Unit *>(in_row(column, y))
                                  : constant;
            }
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++)
                if (const int row = first + turn * stride; row < window.rows)
                    *reinterpret_cast<Unit *>(target + unsigned(row * window.pitch)) = units[turn];
        }
    }

    const Window window;
    const LayerJob &layer;
    const CvisBorder border;
    const BorderBytes &color;
    const CvisPlane input; /* from the start of the first pixel */
    const int pixel_bytes, row_bytes;
    int copied_from, copied_to; /* the bytes of each row that go as chunks */
    bool aligned;
    bool fills; /* whether chunks beside the image go as chunks too */
};
