/* The part of the input that a tile reads, copied into shared memory with its border filled in.
 * Rows are whole 16-byte chunks that line up with the chunks of the input's rows. */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "core/overlap.cuh"
#include "distort/job.h"

constexpr int THREADS = 128;
constexpr int CHUNK = 16;
constexpr int WINDOW_MAX_SIDE = 128; /* pixels that a position's 7 whole bits can reach */

/* One pixel of a constant border, repeated to fill a chunk. */
struct BorderBytes {
    uint4 chunk;
    bool repeats; /* whether every chunk of a row of such pixels is this one */
};

struct Window {
    int left, top;  /* the first pixel */
    int first_byte; /* of the first chunk, in the input's row */
    int chunks, rows;
    int pitch; /* 0 for no window */
};

__device__ __forceinline__ Window window_for(const Patch &patch, const DistortJob &job,
                                             const LayerJob &layer, int capacity)
{
    Point low;
    Point high;
    patch_bounds(&patch, &low, &high);
    const float lead = cvis_taps_lead(job.taps);
    Window window;
    window.left = __float2int_rd(low.x + lead);
    window.top = __float2int_rd(low.y + lead);
    const int columns = __float2int_rd(high.x + lead) + job.taps - window.left;
    window.rows = __float2int_rd(high.y + lead) + job.taps - window.top;

    const int pixel_bytes = layer.shape.step * layer.shape.sample_bytes;
    window.first_byte = window.left * pixel_bytes & -CHUNK;
    window.chunks = ((window.left + columns) * pixel_bytes - window.first_byte + CHUNK - 1) >> 4;
    window.pitch = (window.chunks | 1) * CHUNK; /* odd, to spread rows over the banks */

    const bool near = fabsf(low.x) + fabsf(low.y) + fabsf(high.x) + fabsf(high.y) < 1e5F;
    const bool fits = max(columns, window.rows) <= WINDOW_MAX_SIDE && window.chunks <= THREADS &&
                      window.pitch * window.rows <= capacity;
    const bool inside = min(window.left, window.top) >= 0 &&
                        window.left + columns <= layer.input_width &&
                        window.top + window.rows <= layer.input_height;
    if (!near || !fits || (job.border == CVIS_BORDER_IGNORE && !inside))
        window.pitch = 0;
    return window;
}

class WindowLoader
{
  public:
    __device__ WindowLoader(const Window &window, const LayerJob &layer, CvisPlane input,
                            CvisBorder border, const BorderBytes &color)
        : window(window), layer(layer), border(border), color(color),
          input{static_cast<char *>(input.data) - layer.first_byte, input.pitch},
          pixel_bytes(layer.shape.step * layer.shape.sample_bytes),
          row_bytes(layer.input_width * pixel_bytes)
    {
        const bool aligned = ((uintptr_t(this->input.data) | input.pitch) & (CHUNK - 1)) == 0;
        const bool crosses_rows = window.top < 0 || window.top + window.rows > layer.input_height;
        fills = border == CVIS_BORDER_CONSTANT && color.repeats;
        const bool rows_need_bytes = border == CVIS_BORDER_CONSTANT && !fills && crosses_rows;
        copied_bytes = aligned && !rows_need_bytes ? row_bytes & -CHUNK : 0;
        inner = !crosses_rows && window.first_byte >= 0 &&
                window.first_byte + window.chunks * CHUNK <= copied_bytes;
    }

    /* Waits for the previous kernel. The block's threads all call it, and then wait for the
     * pipeline and for each other. */
    __device__ void start(char *shared) const
    {
        load_chunks(shared);
        __pipeline_commit();
        const int last = window.first_byte + window.chunks * CHUNK - 1;
        const bool ragged = copied_bytes < row_bytes && last >= copied_bytes;
        if (!ragged && (fills || (window.first_byte >= 0 && last < row_bytes)))
            return;
        if (((uintptr_t(input.data) | input.pitch | pixel_bytes) & 3) == 0)
            load_the_rest<uint32_t>(shared);
        else
            load_the_rest<uint8_t>(shared);
    }

  private:
    __device__ bool in_chunk(int byte) const
    {
        return unsigned(byte) < unsigned(copied_bytes) ||
               (fills && unsigned(byte & -CHUNK) >= unsigned(row_bytes));
    }

    /* A thread keeps to one column of chunks. */
    __device__ void load_chunks(char *shared) const
    {
        const float share = __fdividef(1.0001F, float(window.chunks));
        const int stride = int(THREADS * share);
        const int first_row = int(float(threadIdx.x) * share);
        const int offset = (int(threadIdx.x) - first_row * window.chunks) * CHUNK;
        const int byte = window.first_byte + offset;
        const int rows = first_row < stride && in_chunk(byte) ? window.rows : 0;
        const bool copies = unsigned(byte) < unsigned(copied_bytes);
        const CvisPlane column = {static_cast<char *>(input.data) + byte, input.pitch};
        if (inner) {
            copy_column(static_cast<char *>(cvis_row(column, window.top + first_row)),
                        shared + (first_row * window.pitch + offset), rows - first_row, stride);
            return;
        }
        wait_for_previous_kernel();
#pragma unroll 1
        for (int row = first_row; row < rows; row += stride) {
            char *target = shared + (row * window.pitch + offset);
            const int y = cvis_border_y(border, window.top + row, layer.input_height);
            if (copies && y != CVIS_OUTSIDE)
                __pipeline_memcpy_async(target, cvis_row(column, y), CHUNK);
            else
                *reinterpret_cast<uint4 *>(target) = color.chunk;
        }
    }

    __device__ void copy_column(const char *source, char *target, int rows, int stride) const
    {
        const size_t source_step = input.pitch * unsigned(stride);
        const int target_step = window.pitch * stride;
        wait_for_previous_kernel();
#pragma unroll 1
        for (; rows > 0; rows -= stride, source += source_step, target += target_step)
            __pipeline_memcpy_async(target, source, CHUNK);
    }

    /* Borders that mirror or wrap, ragged ends and unaligned images: a lane takes a column of
     * units, and a warp every fourth row. */
    template <typename Unit>
    __device__ void load_the_rest(char *shared) const
    {
        constexpr int UNIT = sizeof(Unit);
#pragma unroll 1
        for (int offset = int(threadIdx.x % 32) * UNIT; offset < window.chunks * CHUNK;
             offset += 32 * UNIT) {
            const int byte = window.first_byte + offset;
            if (in_chunk(byte))
                continue;
            const int part = cvis_modulo(byte, pixel_bytes);
            const int x = cvis_border_x(border, (byte - part) / pixel_bytes, layer.input_width);
            const Unit constant = reinterpret_cast<const Unit *>(&color.chunk)[part / UNIT];
            const CvisPlane column = {static_cast<char *>(input.data) + (x * pixel_bytes + part),
                                      input.pitch};
            load_column(column, x != CVIS_OUTSIDE, constant, shared + offset);
        }
    }

    template <typename Unit>
    __device__ void load_column(CvisPlane column, bool exists, Unit constant, char *target) const
    {
        constexpr int WARPS = THREADS / 32;
        constexpr int IN_FLIGHT = 5;
#pragma unroll 1
        for (int first = int(threadIdx.x / 32); first < window.rows; first += WARPS * IN_FLIGHT) {
            Unit units[IN_FLIGHT];
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
                const int y =
                    cvis_border_y(border, window.top + first + turn * WARPS, layer.input_height);
                units[turn] = exists && y != CVIS_OUTSIDE
                                  ? *static_cast<Unit *>(cvis_row(column, y))
                                  : constant;
            }
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++)
                if (const int row = first + turn * WARPS; row < window.rows)
                    *reinterpret_cast<Unit *>(target + unsigned(row * window.pitch)) = units[turn];
        }
    }

    const Window window;
    const LayerJob &layer;
    const CvisBorder border;
    const BorderBytes &color;
    const CvisPlane input; /* from the start of the first pixel */
    const int pixel_bytes, row_bytes;
    int copied_bytes; /* of each row, from its start, that go as chunks */
    bool fills;       /* whether chunks beside the image go as chunks too */
    bool inner;       /* whether the whole window is chunks of the input */
};
