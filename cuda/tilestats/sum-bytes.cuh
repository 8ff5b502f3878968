/* The sums of a strip of 8-bit samples, four at a time in a word. All of them are valid. */
#pragma once

#include "tilestats/strip.cuh"

/* The bytes of a row that lie in the tile. */
__device__ __forceinline__ uint32_t inside_mask(const Strip &strip, int row)
{
    return row < strip.height ? 0xffffffffU >> 8 * (QUAD - strip.width) : 0;
}

template <int ROWS>
__device__ __forceinline__ void add_moments(const TileJob &job, const Quad<uint8_t> *rows,
                                            const Strip &strip, TileSums &sums)
{
    uint32_t sum = 0;
    uint32_t squares = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const uint32_t word = rows[row].word & inside_mask(strip, row);
        sum = __dp4a(word, 0x01010101U, sum);
        squares = __dp4a(word, word, squares);
    }
    tile_merge_moments(&sums.values, {{sum}, {squares}, 0, uint32_t(strip.width * strip.height)},
                       false);
}

/* Of two 16-bit halves, the upper byte decides. */
template <int ROWS>
__device__ __forceinline__ void add_extremes(const TileJob &job,
                                             const Surroundings<uint8_t, ROWS> &around,
                                             const Strip &strip, TileSums &sums)
{
    uint32_t lowest = 0xffffffffU;
    uint32_t highest = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const uint32_t low = around.row(row).word | ~inside_mask(strip, row);
        const uint32_t high = around.row(row).word & inside_mask(strip, row);
        lowest = __vminu2(lowest, __vminu2(low, low << 8));
        highest = __vmaxu2(highest, __vmaxu2(high, high << 8));
    }
    sums.minimum = fminf(sums.minimum, float(min(lowest >> 24, lowest >> 8 & 255)));
    sums.maximum = fmaxf(sums.maximum, float(max(highest >> 24, highest >> 8 & 255)));
}

/* The even and the odd columns are each two 16-bit halves. A bias keeps them positive, and does not
 * change the variance. */
template <int ROWS>
__device__ __forceinline__ void
add_laplacians(const TileJob &job, const Surroundings<uint8_t, ROWS> &around,
               const Sides<uint8_t, ROWS> &sides, const Strip &strip, TileSums &sums)
{
    constexpr uint32_t BIAS = 4 * 255 * 0x10001U;
    const auto even = [&](int row) { return __byte_perm(around.row(row).word, 0, 0x4240); };
    const auto odd = [&](int row) { return __byte_perm(around.row(row).word, 0, 0x4341); };
    uint32_t halves = 0;
    uint32_t squares = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const uint32_t before = __byte_perm(sides.left[row], odd(row), 0x5410);
        const uint32_t after = __byte_perm(even(row), sides.right[row], 0x5432);
        const uint32_t inside = inside_mask(strip, row);
        const uint32_t evens =
            (BIAS + even(row - 1) + even(row + 1) + before + odd(row) - 4 * even(row)) &
            __byte_perm(inside, 0, 0x2200);
        const uint32_t odds =
            (BIAS + odd(row - 1) + odd(row + 1) + even(row) + after - 4 * odd(row)) &
            __byte_perm(inside, 0, 0x3311);
        const uint32_t each[] = {evens & 0xffff, evens >> 16, odds & 0xffff, odds >> 16};
        halves += evens + odds;
        for (const uint32_t laplacian : each)
            squares += laplacian * laplacian;
    }
    static_assert(ROWS * 2 * 8 * 255 <= 0xffff, "the halves must not overflow");
    tile_merge_moments(
        &sums.laplacians,
        {{(halves & 0xffff) + (halves >> 16)}, {squares}, 0, uint32_t(strip.width * strip.height)},
        false);
}

template <int ROWS>
__device__ __forceinline__ void add_change(const TileJob &job,
                                           const Surroundings<uint8_t, ROWS> &around,
                                           const Strip &strip, TileSums &sums)
{
    uint32_t change = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        change = __dp4a(__vabsdiffu4(around.row(row).word, around.previous[row].word),
                        inside_mask(strip, row) & 0x01010101U, change);
    sums.change.exact += change;
    sums.compared += strip.width * strip.height;
}

template <int ROWS>
__device__ __forceinline__ void add_clipped(const TileJob &job, const TileChannel &channel,
                                            const Surroundings<uint8_t, ROWS> &around,
                                            const Strip &strip, TileSums &sums)
{
    const uint32_t low = uint32_t(channel.clip_low) * 0x01010101U;
    const uint32_t high = uint32_t(channel.clip_high) * 0x01010101U;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const uint32_t word = around.row(row).word;
        sums.clipped = __dp4a(__vsetleu4(word, low) | __vsetgeu4(word, high),
                              inside_mask(strip, row) & 0x01010101U, sums.clipped);
    }
}
