/* Gaussian and box blur of 8-bit pictures on the tensor cores, as two products with band matrices:
 * down * tile * across. The window's size and the step between pixels are only in those matrices.
 *
 * A warp takes 16 rows and walks along them in blocks of 16 bytes. The first product's result has
 * the layout of the second's operand, so it never leaves the registers. Bound by device memory.
 *
 * Weights are multiples of 2^-12 and the values between the products multiples of 1/4. Every sum
 * is therefore exact, and does not depend on where in a block its pixel lies. */
#include <cuda_fp16.h>

#include "core/overlap.cuh"
#include "neighbourhood/blur.h"
#include "neighbourhood/store.cuh"

namespace
{

constexpr int BLOCK = 16;
constexpr int TILE_BYTES = 256;
constexpr int WARP_BLOCKS = 8;
constexpr int WARPS_ACROSS = TILE_BYTES / BLOCK / WARP_BLOCKS;
constexpr int FINISHED_PITCH = TILE_BYTES + CHUNK_BYTES; /* odd in chunks, so no banks conflict */
constexpr int WEIGHT_UNIT = 4096;
constexpr float BYTE_BIAS = 1024;  /* a half with a byte as its low bits */
constexpr float MIDDLE_BIAS = 256; /* from here on, halves are multiples of 1/4 */

/* The window spans DEPTH blocks of rows, and reaches REACH blocks to either side. */
template <int DEPTH_, int REACH_, int ROWS_>
struct Bands {
    static constexpr int DEPTH = DEPTH_, REACH = REACH_, ROWS = ROWS_;
    static constexpr int THREADS = ROWS / BLOCK * WARPS_ACROSS * 32;
    static constexpr int PITCH = FINISHED_PITCH + 2 * REACH * BLOCK;
    static constexpr int ACROSS = (DEPTH + 1) * BLOCK;
    static constexpr int COUNT = ACROSS + (2 * REACH + 2) * BLOCK;

    /* From BLOCK on, the taps down; from ACROSS + (REACH + 1) * BLOCK, either way, those across,
     * by their distance in bytes. */
    __half weights[COUNT + 2];
    int left, halo, up, taps_down;
    float middle_start, final_start, scale;
};

/* sums += a * b, for 16 x 16 and 16 x 8 halves. */
__device__ __forceinline__ void multiply(float (&sums)[4], uint4 a, uint32_t b0, uint32_t b1)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#elif defined(__CUDA_ARCH__)
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(half ? a.z : a.x), "r"(half ? a.w : a.y), "r"(half ? b1 : b0));
#endif
}

/* Of 16 rows of a block, whose addresses the first 16 lanes give. Lane 4 * g + t gets bytes 2 * g
 * and 2 * g + 1 of rows 2 * t and 2 * t + 1, and of the two rows 8 further down. */
__device__ __forceinline__ uint2 read_block(const uint8_t *row)
{
    uint2 words = {};
#ifdef __CUDA_ARCH__
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(words.x), "=r"(words.y)
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
#endif
    return words;
}

__device__ __forceinline__ uint32_t pack_halves(float low, float high)
{
    const __half2 halves = __floats2half2_rn(low, high);
    return reinterpret_cast<const uint32_t &>(halves);
}

/* A block summed down, with its even columns before its odd ones. */
template <int PITCH, int DEPTH>
__device__ __forceinline__ uint4 sum_down(const uint8_t *row, const uint4 (&band)[DEPTH],
                                          float start)
{
    constexpr uint32_t BIAS_BITS = 0x64;
    float even[4] = {start, start, start, start};
    float odd[4] = {start, start, start, start};
#pragma unroll
    for (int block = 0; block < DEPTH; block++) {
        const uint2 bytes = read_block(row + block * BLOCK * PITCH);
        multiply(even, band[block], __byte_perm(bytes.x, BIAS_BITS, 0x4240),
                 __byte_perm(bytes.y, BIAS_BITS, 0x4240));
        multiply(odd, band[block], __byte_perm(bytes.x, BIAS_BITS, 0x4341),
                 __byte_perm(bytes.y, BIAS_BITS, 0x4341));
    }
    return make_uint4(pack_halves(even[0], even[1]), pack_halves(even[2], even[3]),
                      pack_halves(odd[0], odd[1]), pack_halves(odd[2], odd[3]));
}

__device__ __forceinline__ uint32_t pack_bytes(const float *even, const float *odd, float scale)
{
    const auto pair = [&](int index) {
        return __byte_perm(cvis_sample_bits(even[index] * scale, 1, 0),
                           cvis_sample_bits(odd[index] * scale, 1, 0), 0x40);
    };
    return __byte_perm(pair(0), pair(1), 0x5410);
}

template <typename Shape>
__global__ void __launch_bounds__(Shape::THREADS)
    average_by_matrices(const __grid_constant__ CvisPass pass, const __grid_constant__ Shape bands)
{
    constexpr int SPAN = 2 * Shape::REACH + 1;
    __shared__ uint4
        loaded[(Shape::ROWS + (Shape::DEPTH - 1) * BLOCK) * Shape::PITCH / CHUNK_BYTES];
    __shared__ uint4 finished[Shape::ROWS * FINISHED_PITCH / CHUNK_BYTES];
    __shared__ __half2 pairs[Shape::COUNT]; /* each weight, and that of the next row or column */
    auto *tile = reinterpret_cast<uint8_t *>(loaded);
    const CvisTileArea area = block_area(pass, TILE_BYTES, Shape::ROWS);

    let_next_kernel_start();
    for (int index = int(threadIdx.x); index < Shape::COUNT; index += Shape::THREADS)
        pairs[index] = {bands.weights[index], bands.weights[index + 1 + (index >= Shape::ACROSS)]};
    wait_for_previous_kernel();
    load_tile(block_plane(pass.source), pass.image,
              {area.x - bands.left, area.y - bands.up, area.columns + bands.halo,
               area.rows + bands.taps_down - 1},
              tile + Shape::REACH * BLOCK + (-bands.left & -CHUNK_BYTES), Shape::PITCH);

    const int lane = int(threadIdx.x % 32);
    const int group = lane / 4;
    const int member = lane % 4;
    const int x = int(threadIdx.x / 32 % WARPS_ACROSS) * WARP_BLOCKS * BLOCK;
    const int y = int(threadIdx.x / 32 / WARPS_ACROSS) * BLOCK;
    const auto *words = reinterpret_cast<const uint32_t *>(pairs);
    uint4 down[Shape::DEPTH];
#pragma unroll
    for (int block = 0; block < Shape::DEPTH; block++) {
        const uint32_t *at = words + (block + 1) * BLOCK + 2 * member - group;
        down[block] = make_uint4(at[0], at[-8], at[8], at[0]);
    }
    uint3 across[SPAN];
#pragma unroll
    for (int block = 0; block < SPAN; block++) {
        const uint32_t *at = words + Shape::ACROSS + (block + 1) * BLOCK + 4 * member - 2 * group;
        across[block] = make_uint3(at[-1], at[0], at[1]);
    }

    const uint8_t *row = tile + (y + lane % BLOCK) * Shape::PITCH + x;
    auto *target =
        reinterpret_cast<uint32_t *>(finished) + ((y + group) * FINISHED_PITCH + x) / 4 + member;
    uint4 middles[WARP_BLOCKS + SPAN - 1];
#pragma unroll
    for (int block = 1 - SPAN; block < WARP_BLOCKS; block++) {
        const int newest = block + SPAN - 1;
        middles[newest] = sum_down<Shape::PITCH>(row + newest * BLOCK, down, bands.middle_start);
        if (block < 0)
            continue;
        const float start = bands.final_start;
        float even[4] = {start, start, start, start};
        float odd[4] = {start, start, start, start};
#pragma unroll
        for (int step = 0; step < SPAN; step++) {
            multiply(even, middles[block + step], across[step].y, across[step].z);
            multiply(odd, middles[block + step], across[step].x, across[step].y);
        }
        target[block * BLOCK / 4] = pack_bytes(even, odd, bands.scale);
        target[(block * BLOCK + 8 * FINISHED_PITCH) / 4] =
            pack_bytes(even + 2, odd + 2, bands.scale);
    }
    store_tile<uint8_t, uint4>(pass, area, finished, FINISHED_PITCH);
}

/* Puts the weights `step` apart about `centre`, and returns their sum, which is at most 1. A
 * Gaussian is rounded as a running sum, so that the errors do not add up at an edge. */
float place_weights(const CvisAxis &axis, int step, __half *centre)
{
    const auto place = [&](int tap, int units) {
        centre[ptrdiff_t{tap} * step] = __float2half(float(units) / WEIGHT_UNIT);
    };
    if (axis.is_box) {
        const int units = WEIGHT_UNIT / axis.taps;
        for (int tap = 0; tap < axis.taps; tap++)
            place(tap - axis.before, units);
        return float(units * axis.taps) / WEIGHT_UNIT;
    }
    float tail = 0;
    int placed = 0;
    for (int distance = axis.before; distance > 0; distance--) {
        tail += axis.weights[distance];
        const int units = int(lrintf(tail * axis.scale * WEIGHT_UNIT)) - placed;
        place(distance, units);
        place(-distance, units);
        placed += units;
    }
    place(0, WEIGHT_UNIT - 2 * placed);
    return 1;
}

template <int DEPTH, int REACH, int ROWS>
CvisStatus launch_bands(const CvisPass &pass, const CvisAverage &average, CvisStream stream)
{
    using Shape = Bands<DEPTH, REACH, ROWS>;
    const int channels = pass.image.channels;
    Shape bands = {};
    bands.left = average.across.before * channels;
    bands.halo = (average.across.taps - 1) * channels;
    bands.up = average.down.before;
    bands.taps_down = average.down.taps;
    const float down = place_weights(average.down, 1, &bands.weights[BLOCK + bands.up]);
    const float across = place_weights(average.across, channels,
                                       &bands.weights[Shape::ACROSS + (REACH + 1) * BLOCK]);
    bands.middle_start = MIDDLE_BIAS - BYTE_BIAS * down;
    bands.final_start = -MIDDLE_BIAS * across;
    bands.scale = 1 / (down * across);
    return launch_overlapped<average_by_matrices<Shape>>(
        {grid_over(pass, TILE_BYTES, ROWS), Shape::THREADS}, stream, pass, bands);
}

using Launcher = CvisStatus (*)(const CvisPass &, const CvisAverage &, CvisStream);

/* The smallest kernel that holds the window, or NULL. */
Launcher find_launcher(const CvisPass &pass, const CvisAverage &average)
{
    const int depth = cvis_div_up(average.down.taps - 1, BLOCK) + 1;
    const int reach = cvis_div_up(average.across.before * pass.image.channels, BLOCK);
    if (depth <= 2 && reach <= 2)
        return reach <= 1 ? launch_bands<2, 1, 32> : launch_bands<2, 2, 32>;
    if (depth <= 5 && reach <= 2)
        return launch_bands<5, 2, 32>;
    return depth <= 3 && reach <= 4 ? launch_bands<3, 4, 32> : nullptr;
}

} // namespace

bool cvis_suits_matrices(const CvisPass *pass, const CvisAverage *average)
{
    return pass->sample_bytes == 1 && pass->image.border != CVIS_BORDER_IGNORE &&
           find_launcher(*pass, *average);
}

CvisStatus cvis_average_by_matrices(const CvisPass *pass, const CvisAverage *average,
                                    CvisStream stream)
{
    return find_launcher(*pass, *average)(*pass, *average, stream);
}
