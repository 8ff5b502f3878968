/* Runs: the samples of a few neighbouring pixels, moved as whole words. */
#pragma once

#include <type_traits>

#include "normalize/convert.h"

constexpr int MOST_RUN_BYTES = 64;

/* The widest access that divides a run, to which runs must be aligned. */
__host__ __device__ constexpr int unit_bytes(int run_bytes)
{
    return run_bytes % 16 == 0 ? 16 : run_bytes & -run_bytes;
}

template <int BYTES>
using Unit = std::conditional_t<
    BYTES == 16, uint4,
    std::conditional_t<BYTES == 8, uint2,
                       std::conditional_t<BYTES == 4, uint32_t,
                                          std::conditional_t<BYTES == 2, uint16_t, uint8_t>>>>;

#if __CUDA_ARCH__ >= 900
/* Rounds, clamps and packs two levels in one instruction. */
__device__ __forceinline__ uint32_t shift_in_bytes(uint32_t word, float high, float low)
{
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(__float2int_rn(high)), "r"(__float2int_rn(low)));
    return word;
}
#endif

template <CvisSampleType TYPE, int SAMPLES>
struct Run {
    static constexpr int SAMPLE = SAMPLE_BYTES(TYPE);
    static constexpr int BYTES = SAMPLES * SAMPLE;
    static constexpr int WORDS = (BYTES + 3) / 4;
    static constexpr int UNITS = BYTES / unit_bytes(BYTES);
    using Piece = Unit<unit_bytes(BYTES)>;

    alignas(Piece) alignas(uint32_t) uint32_t words[WORDS];

    __device__ __forceinline__ static Run load(const char *first)
    {
        const auto *pieces = reinterpret_cast<const Piece *>(first);
        Run run;
        if constexpr (BYTES < 4)
            run.words[0] = *pieces;
        else
            FOR_EACH (index, UNITS)
                reinterpret_cast<Piece *>(run.words)[index] = pieces[index];
        return run;
    }

    /* As load_sample(), but an integer goes into its carrier in the step that extracts it. */
    __device__ __forceinline__ float operator[](int index) const
    {
        const uint32_t word = words[index * SAMPLE / 4];
        const int byte = index * SAMPLE % 4;
        if (TYPE == CVIS_SAMPLE_FLOAT32)
            return __uint_as_float(word);
        if (TYPE == CVIS_SAMPLE_FLOAT16)
            return __half2float(__ushort_as_half(uint16_t(word >> 8 * byte)));
        const bool is_signed = TYPE == CVIS_SAMPLE_INT8;
        const uint32_t carried =
            __byte_perm(is_signed ? word ^ 0x80808080 : word, __float_as_uint(INTEGER_CARRIER),
                        SAMPLE == 1 ? 0x7650 + byte : 0x7610 + 0x11 * byte);
        return __uint_as_float(carried) - (INTEGER_CARRIER + (is_signed ? 128 : 0));
    }

    /* As store_sample(), but for the level step. `value(i)` gives sample i. */
    template <typename Values>
    __device__ __forceinline__ static Run of(const Surface &surface, Values value)
    {
        const auto level = [&](int index) {
            return round_to_level(&surface, value(index % SAMPLES));
        };
        Run run;
        FOR_EACH (index, WORDS) {
            const int first = index * 4 / SAMPLE;
            uint32_t &word = run.words[index];
            if constexpr (TYPE == CVIS_SAMPLE_FLOAT32) {
                word = __float_as_uint(value(first));
            } else if constexpr (TYPE == CVIS_SAMPLE_FLOAT16) {
                const __half2 pair = __floats2half2_rn(value(first), value(first + 1));
                word = reinterpret_cast<const uint32_t &>(pair);
            } else if constexpr (SAMPLE == 2) {
                word = __byte_perm(level(first), level(first + 1), 0x5410) * surface.level_step;
#if __CUDA_ARCH__ >= 900
            } else if constexpr (SAMPLE == 1) {
                word = SAMPLES > 2 ? shift_in_bytes(0, value(first + 3), value(first + 2)) : 0;
                word = shift_in_bytes(word, value(first + 1), value(first));
                word ^= TYPE == CVIS_SAMPLE_INT8 ? 0x80808080 : 0;
#endif
            } else {
                word = __byte_perm(__byte_perm(level(first), level(first + 1), 0x40),
                                   __byte_perm(level(first + 2), level(first + 3), 0x40), 0x5410);
            }
        }
        return run;
    }

    /* All lanes of a warp call this, and the first `lanes` of them store their runs end to end from
     * `start`. A run of several units would fill only part of a sector with each, so those change
     * hands in shared memory first. */
    __device__ __forceinline__ void store(char *start, int lanes, uint4 *exchange) const
    {
        const int lane = int(threadIdx.x);
        Piece *target = reinterpret_cast<Piece *>(start) + threadIdx.x;
        const auto *own = reinterpret_cast<const Piece *>(words);
        if constexpr (BYTES < 4) {
            if (lane < lanes)
                *target = Piece(words[0]);
        } else if constexpr (UNITS == 1) {
            if (lane < lanes)
                *target = *own;
        } else {
            auto *pieces = reinterpret_cast<Piece *>(exchange);
            __syncwarp();
            FOR_EACH (index, UNITS)
                pieces[lane * UNITS + index] = own[index];
            __syncwarp();
            FOR_EACH (index, UNITS) {
                const Piece piece = pieces[lane + index * WARP];
                if (lane + index * WARP < lanes * UNITS)
                    target[size_t(index) * WARP] = piece;
            }
        }
    }
};
