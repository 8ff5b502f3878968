/* One output pixel from a window. Positions arrive as floats from 128 to 256, whose bits are fixed
 * point: the first tap in byte 2, and the fraction in the two bytes below it.
 *
 * 8-bit rows are blended by dot products of 16-bit weights. Their sums stay under 2^24, where an
 * integer's bits read as a float are that integer times 2^-149. So float instructions, which run at
 * twice the rate of integer ones, blend the rows with no conversion either way. */
#pragma once

#include "distort/job.h"

constexpr float POSITION_BIAS = 128;

__device__ __forceinline__ float position_fraction(float position)
{
    return __uint_as_float(__byte_perm(__float_as_uint(position), 0x43000000, 0x7610)) -
           POSITION_BIAS;
}

template <int BYTES, int CHANNELS, int STEP, int CHANNEL_STEP>
struct WindowPixel {
    static constexpr int PIXEL_BYTES = BYTES * STEP;
    static constexpr bool IS_WORD = CHANNELS == STEP && (STEP == 2 || STEP == 4);
    using Word = std::conditional_t<STEP == 2, uint16_t, uint32_t>;

    template <int TAPS>
    static __device__ __forceinline__ void make(const char *corner, int pitch, Point at,
                                                int unused_bits, char *output)
    {
        if constexpr (BYTES > 1)
            blend_floats<TAPS>(corner, pitch, at, unused_bits, output);
        else if constexpr (TAPS == 1)
            copy(corner, output);
        else if constexpr (TAPS == 2)
            blend_linear(corner, pitch, at, output);
        else
            blend_cubic(corner, pitch, at, output);
    }

  private:
    template <int TAPS>
    static __device__ __forceinline__ void blend_floats(const char *corner, int pitch, Point at,
                                                        int unused_bits, char *output)
    {
        constexpr CvisPixelShape shape = {BYTES, CHANNELS, STEP, CHANNEL_STEP};
        float values[CVIS_MAX_CHANNELS] = {};
        cvis_blend_inside(shape, {const_cast<char *>(corner), unsigned(pitch)}, TAPS, 0, 0,
                          position_fraction(at.x), position_fraction(at.y), values);
        store_pixel(shape, unused_bits, cvis_whole_pixel(shape, output), values);
    }

    static __device__ __forceinline__ uint32_t load(const char *pixel, int channel)
    {
        if constexpr (IS_WORD)
            return *reinterpret_cast<const Word *>(pixel);
        return uint8_t(pixel[channel * CHANNEL_STEP]);
    }

    static __device__ __forceinline__ void copy(const char *pixel, char *output)
    {
        if constexpr (IS_WORD)
            *reinterpret_cast<Word *>(output) = load(pixel, 0);
        else
            for (int channel = 0; channel < CHANNELS; channel++)
                output[channel * CHANNEL_STEP] = char(load(pixel, channel));
    }

    /* sum + a channel of a pixel and of its right neighbour, times two 16-bit weights */
    template <bool SIGNED>
    static __device__ __forceinline__ uint32_t dot(const char *pixel, int channel, uint32_t weights,
                                                   uint32_t sum)
    {
        const int part = IS_WORD ? channel : 0;
        const uint32_t pairs = __byte_perm(load(pixel, channel), load(pixel + STEP, channel),
                                           part < 2 ? 0x5140 : 0x7362);
        if constexpr (!SIGNED)
            return part % 2 ? __dp2a_hi(weights, pairs, sum) : __dp2a_lo(weights, pairs, sum);
        if (part % 2)
            asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(pairs));
        else
            asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(pairs));
        return sum;
    }

    /* Stores byte `BYTE` of each level. */
    template <int BYTE>
    static __device__ __forceinline__ void store(const uint32_t (&levels)[4], char *output)
    {
        if constexpr (IS_WORD) {
            constexpr int PAIR = BYTE * 0x11 + 0x40;
            const uint32_t low = __byte_perm(levels[0], levels[1], PAIR);
            *reinterpret_cast<Word *>(output) =
                STEP == 2 ? low : __byte_perm(low, __byte_perm(levels[2], levels[3], PAIR), 0x5410);
        } else {
            for (int channel = 0; channel < CHANNELS; channel++)
                output[channel * CHANNEL_STEP] = char(levels[channel] >> 8 * BYTE);
        }
    }

    static __device__ __forceinline__ void blend_linear(const char *corner, int pitch, Point at,
                                                        char *output)
    {
        constexpr uint32_t HALF = 1 << 15;
        const uint32_t weights = __byte_perm(__float_as_uint(at.x), 0, 0x1010) ^ 0xffff;
        const float down = position_fraction(at.y);
        uint32_t levels[4] = {};
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            const float top = __uint_as_float(dot<false>(corner, channel, weights, HALF));
            const float low = __uint_as_float(dot<false>(corner + pitch, channel, weights, HALF));
            levels[channel] = __float_as_uint(fmaf(low - top, down, top));
        }
        store<2>(levels, output);
    }

    /* Weights have 14 fractional bits, and LIFT keeps a row that undershoots above zero. */
    static __device__ __forceinline__ void blend_cubic(const char *corner, int pitch, Point at,
                                                       char *output)
    {
        constexpr uint32_t LIFT = 1 << 20;
        constexpr uint32_t HALF = 1 << 13;
        const CvisTaps across = cvis_taps(4, position_fraction(at.x));
        const CvisTaps down = cvis_taps(4, position_fraction(at.y));
        uint32_t fixed[4];
        for (int tap = 0; tap < 4; tap++)
            fixed[tap] = __float_as_uint(fmaf(across.weight[tap], 0x1p14F, 0x1.8p23F));
        const uint32_t left = __byte_perm(fixed[0], fixed[1], 0x5410);
        const uint32_t right = __byte_perm(fixed[2], fixed[3], 0x5410);

        uint32_t levels[4] = {};
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            float sum = -__uint_as_float(LIFT - HALF);
#pragma unroll
            for (int row = 0; row < 4; row++) {
                const char *pixel = corner + row * pitch;
                const uint32_t line = dot<true>(pixel + 2 * STEP, channel, right,
                                                dot<true>(pixel, channel, left, LIFT));
                sum = fmaf(__uint_as_float(line), down.weight[row], sum);
            }
            levels[channel] = cvis_clamp(__float_as_int(sum) >> 14, 0, UINT8_MAX);
        }
        store<0>(levels, output);
    }
};
