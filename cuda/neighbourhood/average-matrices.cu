/* Gaussian and box blur of 8-bit pictures on the tensor cores, as two products with band matrices:
 * down * tile * across. The window's size and the step between pixels are only in those matrices.
 *
 * A warp takes 16 rows and walks along them in blocks of 16 bytes. The first product's result has
 * the layout of the second's operand, so it never leaves the registers. Bound by device memory.
 *
 * Weights are multiples of a power of two, and the values between the products multiples of 1/4, so
 * coarse that every sum is exact and does not depend on where in a block its pixel lies. The worst
 * picture for the worst window is still off by less than a level before it is rounded. */
#include <cuda_fp16.h>

#include "neighbourhood/blur.h"
#include "neighbourhood/pass.cuh"

namespace
{

constexpr int BLOCK = 16;
constexpr int TILE_BYTES = 256;
constexpr int WARP_BLOCKS = 8;
constexpr int WARPS_ACROSS = TILE_BYTES / BLOCK / WARP_BLOCKS;
constexpr int FINISHED_PITCH = TILE_BYTES + CHUNK_BYTES; /* odd in chunks, so no banks conflict */
/* The most parts into which a weight of 1 can be cut, with the sums in 24 bits. */
constexpr int MOST_PARTS_DOWN = 1 << 15;
constexpr int MOST_PARTS_ACROSS = 1 << 13;
/* A byte is read as the bits of a subnormal half, and weighted down so that it stands for LEVEL.
 * Halves from MIDDLE_BIAS on are multiples of a quarter of that. */
constexpr float LEVEL = 0x1p-9F;
constexpr float DOWN_GAIN = LEVEL / 0x1p-24F;
constexpr float MIDDLE_BIAS = 256 * LEVEL;

/* The window spans DEPTH blocks of rows, and reaches REACH blocks to either side. */
template <int DEPTH_, int REACH_>
struct Bands {
    static constexpr int DEPTH = DEPTH_, REACH = REACH_;
    /* A tall window gets a taller tile, if that still fits Turing's shared memory. */
    static constexpr int TILE_ROWS = DEPTH >= 5 && REACH <= 2 ? 64 : 32;
    static constexpr int THREADS = TILE_ROWS / BLOCK * WARPS_ACROSS * WARP;
    static constexpr int LOADED_ROWS = TILE_ROWS + (DEPTH - 1) * BLOCK;
    static constexpr int PITCH = FINISHED_PITCH + 2 * REACH * BLOCK;
    static constexpr int ACROSS = (DEPTH + 1) * BLOCK;
    static constexpr int COUNT = ACROSS + (2 * REACH + 2) * BLOCK;

    /* From BLOCK on, the taps down; from ACROSS + (REACH + 1) * BLOCK, either way, those across,
     * by their distance in bytes. */
    __half weights[COUNT + 2];
    int left, halo, up, taps_down;
    float scale;
    float4 middle_start, final_start; /* four times the same, as the products take them */
};

/* a * b + c, for 16 x 16 and 16 x 8 halves. */
__device__ __forceinline__ float4 multiply(uint4 a, uint32_t b0, uint32_t b1, float4 c)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%10, %11, %12, %13};"
        : "=f"(c.x), "=f"(c.y), "=f"(c.z), "=f"(c.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1), "f"(c.x), "f"(c.y), "f"(c.z),
          "f"(c.w));
#elif defined(__CUDA_ARCH__)
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
            : "r"(half ? a.z : a.x), "r"(half ? a.w : a.y), "r"(half ? b1 : b0));
#endif
    return c;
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
                                          float4 start)
{
    float4 even = start;
    float4 odd = start;
#pragma unroll
    for (int block = 0; block < DEPTH; block++) {
        const uint2 bytes = read_block(row + ptrdiff_t{block} * BLOCK * PITCH);
        even = multiply(band[block], bytes.x & 0x00ff00ff, bytes.y & 0x00ff00ff, even);
        odd = multiply(band[block], __byte_perm(bytes.x, 0, 0x4341),
                       __byte_perm(bytes.y, 0, 0x4341), odd);
    }
    return make_uint4(pack_halves(even.x, even.y), pack_halves(even.z, even.w),
                      pack_halves(odd.x, odd.y), pack_halves(odd.z, odd.w));
}

__device__ __forceinline__ uint32_t pack_bytes(float4 sums, float scale)
{
    const auto pair = [&](float low, float high) {
        return __byte_perm(cvis_sample_bits(low * scale, 1, 0),
                           cvis_sample_bits(high * scale, 1, 0), 0x40);
    };
    return __byte_perm(pair(sums.x, sums.y), pair(sums.z, sums.w), 0x5410);
}

template <typename Shape>
struct Shared {
    uint8_t tile[Shape::LOADED_ROWS * Shape::PITCH];
    uint32_t finished[Shape::TILE_ROWS * FINISHED_PITCH / 4];
    __half2 pairs[Shape::COUNT]; /* each weight, and that of the next row or like column */
};

template <typename Shape>
__global__ void __launch_bounds__(Shape::THREADS)
    average_by_matrices(const __grid_constant__ CvisPass pass, const __grid_constant__ Shape bands)
{
    constexpr int SPAN = 2 * Shape::REACH + 1;
    extern __shared__ uint4 shared[];
    auto &[tile, finished, pairs] = *reinterpret_cast<Shared<Shape> *>(shared);
    const CvisTileArea area = block_area(pass, TILE_BYTES, Shape::TILE_ROWS);

#pragma unroll 1
    for (int index = int(threadIdx.x); index < Shape::COUNT; index += Shape::THREADS)
        pairs[index] = __halves2half2(bands.weights[index],
                                      bands.weights[index + 1 + (index >= Shape::ACROSS)]);
    load_source(pass, pass.image,
                {area.x - bands.left, area.y - bands.up, area.columns + bands.halo,
                 area.rows + bands.taps_down - 1},
                tile + Shape::REACH * BLOCK + (-bands.left & -CHUNK_BYTES), Shape::PITCH);

    const int lane = int(threadIdx.x % WARP);
    const int group = lane / 4;
    const int member = lane % 4;
    const int x = int(threadIdx.x / WARP % WARPS_ACROSS) * WARP_BLOCKS * BLOCK;
    const int y = int(threadIdx.x / WARP / WARPS_ACROSS) * BLOCK;
    /* Operands are neighbouring registers, so a value that two need is better read twice. */
    const auto *words = reinterpret_cast<const volatile uint32_t *>(pairs);
    uint4 down[Shape::DEPTH];
#pragma unroll
    for (int block = 0; block < Shape::DEPTH; block++) {
        const auto *at = words + ((block + 1) * BLOCK + 2 * member - group);
        down[block] = make_uint4(at[0], at[-8], at[8], at[0]);
    }
    uint4 across[SPAN];
#pragma unroll
    for (int block = 0; block < SPAN; block++) {
        const auto *at = words + (Shape::ACROSS + (block + 1) * BLOCK + 4 * member - 2 * group);
        across[block] = make_uint4(at[-1], at[0], at[0], at[1]);
    }

    const uint8_t *row = tile + (y + lane % BLOCK) * Shape::PITCH + x;
    auto *target = finished + ((y + group) * FINISHED_PITCH + x) / 4 + member;
    uint4 middles[WARP_BLOCKS + SPAN - 1];
#pragma unroll
    for (int block = 1 - SPAN; block < WARP_BLOCKS; block++) {
        const int newest = block + SPAN - 1;
        middles[newest] =
            sum_down<Shape::PITCH>(row + ptrdiff_t{newest} * BLOCK, down, bands.middle_start);
        if (block < 0)
            continue;
        float4 even = bands.final_start;
        float4 odd = bands.final_start;
#pragma unroll
        for (int step = 0; step < SPAN; step++) {
            even = multiply(middles[block + step], across[step].z, across[step].w, even);
            odd = multiply(middles[block + step], across[step].x, across[step].y, odd);
        }
        target[block * BLOCK / 4] = pack_bytes({even.x, odd.x, even.y, odd.y}, bands.scale);
        target[(block * BLOCK + 8 * FINISHED_PITCH) / 4] =
            pack_bytes({even.z, odd.z, even.w, odd.w}, bands.scale);
    }
    store_tile<uint8_t, uint4>(pass, area, finished, FINISHED_PITCH);
}

/* Puts the weights `step` apart about `centre`, and returns their sum, which is at most 1. A
 * Gaussian is rounded as a running sum, so that the errors do not add up at an edge. */
float place_weights(const CvisAxis &axis, int step, int most_parts, float gain, __half *centre)
{
    /* A half holds whole numbers to 2048, and the even one in the centre to 4096. */
    int parts = 4096;
    while (parts < most_parts && axis.scale * float(parts) < 1000)
        parts *= 2;
    const auto place = [&](int tap, int units) {
        centre[ptrdiff_t{tap} * step] = __float2half(gain * float(units) / float(parts));
    };
    if (axis.is_box) {
        const int units = parts / axis.taps;
        for (int tap = 0; tap < axis.taps; tap++)
            place(tap - axis.before, units);
        return float(units * axis.taps) / float(parts);
    }
    float tail = 0;
    int placed = 0;
    for (int distance = axis.before; distance > 0; distance--) {
        tail += axis.weights[distance];
        const int units = int(lrintf(tail * axis.scale * float(parts))) - placed;
        place(distance, units);
        place(-distance, units);
        placed += units;
    }
    place(0, parts - 2 * placed);
    return 1;
}

template <int DEPTH, int REACH>
CvisStatus launch_bands(const CvisPass &pass, const CvisAverage &average, CvisStream stream)
{
    using Shape = Bands<DEPTH, REACH>;
    static_assert(sizeof(Shared<Shape>) <= TURING_SHARED_BYTES);
    const int channels = pass.image.channels;
    Shape bands = {};
    bands.left = average.across.before * channels;
    bands.halo = (average.across.taps - 1) * channels;
    bands.up = average.down.before;
    bands.taps_down = average.down.taps;
    const float down = place_weights(average.down, 1, MOST_PARTS_DOWN, DOWN_GAIN,
                                     &bands.weights[BLOCK + bands.up]);
    const float across = place_weights(average.across, channels, MOST_PARTS_ACROSS, 1,
                                       &bands.weights[Shape::ACROSS + (REACH + 1) * BLOCK]);
    const float unbias = -MIDDLE_BIAS * across;
    bands.middle_start = {MIDDLE_BIAS, MIDDLE_BIAS, MIDDLE_BIAS, MIDDLE_BIAS};
    bands.final_start = {unbias, unbias, unbias, unbias};
    bands.scale = 1 / (LEVEL * down * across);
    return launch_overlapped<average_by_matrices<Shape>>(
        {grid_over(pass, TILE_BYTES, Shape::TILE_ROWS), Shape::THREADS, sizeof(Shared<Shape>)},
        stream, pass, bands);
}

using Launcher = CvisStatus (*)(const CvisPass &, const CvisAverage &, CvisStream);

/* The smallest kernel that holds the window, or NULL. */
Launcher find_launcher(const CvisPass &pass, const CvisAverage &average)
{
    const int depth = cvis_div_up(average.down.taps - 1, BLOCK) + 1;
    const int reach = cvis_div_up(average.across.before * pass.image.channels, BLOCK);
    if (depth <= 2 && reach <= 2)
        return reach <= 1 ? launch_bands<2, 1> : launch_bands<2, 2>;
    if (depth <= 3 && reach <= 1)
        return launch_bands<3, 1>;
    if (depth <= 5 && reach <= 2)
        return launch_bands<5, 2>;
    if (depth <= 3 && reach <= 4)
        return launch_bands<3, 4>;
    return depth <= 5 && reach <= 8 && !average.across.is_box ? launch_bands<5, 8> : nullptr;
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
