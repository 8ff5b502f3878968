/* A thread's share of a Gaussian or box: a run of neighbouring sums along one line, in registers.
 */
#pragma once

#include <type_traits>

#include "neighbourhood/blur.h"

/* A sum over the valid samples, with their weight. That is negative, or -0, if the sample in the
 * middle is invalid. */
struct __align__(8) Partial {
    float sum, weight;
};

__device__ __forceinline__ float add(float total, float value, float weight = 1)
{
    return fmaf(value, weight, total);
}

__device__ __forceinline__ uint32_t add(uint32_t total, uint32_t value)
{
    return total + value;
}

__device__ __forceinline__ Partial add(Partial total, Partial value, float weight = 1)
{
    return {fmaf(value.sum, weight, total.sum), fmaf(fabsf(value.weight), weight, total.weight)};
}

/* Equal weights on `blocks` * RUN taps, added in the same order wherever a window lies: first every
 * RUNth cell, and then RUN neighbouring sums of those, in pairs. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void sum_blocks(int blocks, Read read, Cell (&sums)[RUN])
{
    Cell combs[2 * RUN] = {};
#pragma unroll
    for (int index = 0; index < RUN; index++)
        combs[index] = add(combs[index], read(index));
#pragma unroll 1
    for (int block = 1; block < blocks; block++) {
#pragma unroll
        for (int index = 0; index < RUN; index++) {
            const Cell cell = read(block * RUN + index);
            combs[index] = add(combs[index], cell);
            combs[RUN + index] = add(combs[RUN + index], cell);
        }
    }
#pragma unroll
    for (int index = 0; index < RUN - 1; index++)
        combs[RUN + index] = add(combs[RUN + index], read(blocks * RUN + index));
#pragma unroll
    for (int span = 1; span < RUN; span *= 2)
#pragma unroll
        for (int index = 0; index < 2 * RUN; index++)
            if (index < 2 * (RUN - span))
                combs[index] = add(combs[index], combs[index + span]);
#pragma unroll
    for (int index = 0; index < RUN; index++)
        sums[index] = combs[index];
}

/* Any weights, in the same order wherever a window lies. Each cell is read once, into a ring of
 * registers. The first `blocks` * RUN taps, of a box, go to sum_blocks(). */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void sum_weighted(const CvisAxis &axis, Read read, Cell (&sums)[RUN],
                                             int blocks = 0)
{
#pragma unroll
    for (Cell &sum : sums)
        sum = {};
    if (blocks > 0)
        sum_blocks(blocks, read, sums);
    Cell ring[RUN];
#pragma unroll
    for (int index = 0; index < RUN - 1; index++)
        ring[index] = read(blocks * RUN + index);
    float next_weight = axis.weights[axis.before];
#pragma unroll 1
    for (int first = blocks * RUN;; first += RUN) {
#pragma unroll
        for (int turn = 0; turn < RUN; turn++) {
            const int tap = first + turn;
            ring[(turn + RUN - 1) % RUN] = read(tap + RUN - 1);
            const float weight = next_weight;
            next_weight = axis.weights[abs(tap + 1 - axis.before)];
#pragma unroll
            for (int index = 0; index < RUN; index++)
                sums[index] = add(sums[index], ring[(turn + index) % RUN], weight);
            if (tap + 1 == axis.taps)
                return;
        }
    }
}

/* Equal weights, on at least RUN - 1 taps. The windows share their middle, and add to it a suffix
 * of the cells before and a prefix of those after. Nothing is subtracted, so floats stay exact to
 * rounding, and a NaN stays in its windows. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void sum_box(int taps, Read read, Cell (&sums)[RUN])
{
    Cell middle = {};
#pragma unroll 8
    for (int index = RUN - 1; index < taps; index++)
        middle = add(middle, read(index));
    sums[RUN - 1] = middle;
#pragma unroll
    for (int index = RUN - 2; index >= 0; index--)
        sums[index] = add(sums[index + 1], read(index));
    Cell prefix = {};
#pragma unroll
    for (int index = 1; index < RUN; index++) {
        prefix = add(prefix, read(taps + index - 1));
        sums[index] = add(sums[index], prefix);
    }
}

/* What a run needs to know about its line. */
struct Line {
    CvisAxis axis;
    bool shares_sums;  /* sum_box() may be used */
    bool renormalizes; /* for a picture whose border is ignored */
    int length;        /* pixels */
};

__device__ __noinline__ inline float renormalizer(const Line &line, int position)
{
    return cvis_renormalizer(&line.axis, position, line.length);
}

/* The unscaled sums for the pixels from `position` on. read(0) is the first tap of the first. */
template <int RUN, typename Cell, typename Read>
__device__ __forceinline__ void finish_run(const Line &line, int position, Read read,
                                           Cell (&sums)[RUN])
{
    if constexpr (sizeof(Cell) == sizeof(Partial)) {
#pragma unroll
        for (int index = 0; index < RUN; index++)
            sums[index].weight =
                copysignf(sums[index].weight, read(index + line.axis.before).weight);
    } else if (line.renormalizes &&
               (position < line.axis.before || position + RUN + line.axis.before > line.length)) {
#pragma unroll
        for (int index = 0; index < RUN; index++)
            sums[index] *= renormalizer(line, position + index);
    }
}

template <typename Cell, typename Stored>
__device__ __forceinline__ Cell to_cell(Stored stored, CvisBlurInvalid invalid)
{
    if constexpr (std::is_same_v<Stored, Partial>) {
        return stored;
    } else {
        const float value = cvis_sample_value(stored, sizeof(Stored));
        if constexpr (std::is_same_v<Cell, float>)
            return value;
        else
            return cvis_is_valid(value, invalid) ? Partial{value, 1} : Partial{0, -0.0F};
    }
}

struct Output {
    float scale;
    int spare_bits;
    CvisBlurInvalid invalid;
    int pitch = 0; /* of the finished tile: an odd number of words, or of Partials */

    template <typename Stored, typename Cell>
    __device__ __forceinline__ Stored from(Cell cell) const
    {
        if constexpr (std::is_same_v<Stored, Partial>)
            return {cell.sum * scale, cell.weight * scale};
        else if constexpr (std::is_same_v<Cell, float>)
            return Stored(cvis_sample_bits(cell * scale, sizeof(Stored), spare_bits));
        else
            return Stored(cell.weight > 0 ? cvis_sample_bits(__fdividef(cell.sum, cell.weight),
                                                             sizeof(Stored), 0)
                                          : cvis_invalid_bits(invalid));
    }
};

/* Shared sums are added in an order that depends on the position. For a rolled image to give the
 * rolled result they must be exact, as those of 8-bit samples are, and 16-bit ones in one
 * direction. */
inline Line line_along(const CvisPass &pass, const CvisAverage &average, bool down, int run)
{
    const CvisAxis &axis = down ? average.down : average.across;
    const CvisBorder border = pass.image.border;
    const bool rolls = border == CVIS_BORDER_WRAP || (border == CVIS_BORDER_WRAP_X && !down);
    const bool exact = pass.sample_bytes == 1 || (pass.sample_bytes == 2 && down);
    return {axis, axis.is_box && axis.taps >= run - 1 && (exact || !rolls),
            border == CVIS_BORDER_IGNORE, down ? pass.image.height : pass.image.width};
}

/* The least pitch for `count` values with which the rows of a warp fall into different banks. */
template <typename Value>
int conflict_free_pitch(int count)
{
    constexpr int PER_WORD = sizeof(Value) < 4 ? 4 / sizeof(Value) : 1;
    return (cvis_div_up(count, PER_WORD) | 1) * PER_WORD;
}

/* Calls run(Sample{}, Cell{}), with the types that the pass needs. */
template <typename Run>
CvisStatus with_types(const CvisPass &pass, CvisBlurInvalid invalid, Run run)
{
    const bool all_valid = invalid == CVIS_BLUR_ALL_VALID;
    if (pass.sample_bytes == 1)
        return run(uint8_t{}, float{});
    if (pass.sample_bytes == 2)
        return all_valid ? run(uint16_t{}, float{}) : run(uint16_t{}, Partial{});
    return all_valid ? run(uint32_t{}, float{}) : run(uint32_t{}, Partial{});
}
