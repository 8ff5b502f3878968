/* One output pixel as a sum of samples whose taps all lie in memory. A sample's position is fixed
 * point: its low 16 bits are the fraction past the first tap.
 *
 * 8-bit rows are blended by dot products of 16-bit weights. Their sums stay under 2^24, where an
 * integer's bits read as a float are that integer times 2^-149. So float instructions, which run at
 * twice the rate of integer ones, blend the rows with no conversion either way. */
#pragma once

#include <type_traits>

#include "distort/job.h"

/* The bits of a float from here to twice this are such a position, with the first tap in byte 2. */
constexpr float POSITION_BIAS = 128;

template <int BYTES, int CHANNELS, int STEP, int CHANNEL_STEP, int TAP_COUNT>
class Blend
{
  public:
    static constexpr int PIXEL_BYTES = BYTES * STEP;
    static constexpr int TAPS = TAP_COUNT;

    __device__ __forceinline__ Blend()
    {
        constexpr int START = TAPS == 4 ? (1 << 13) - LIFT : int(HALF);
        for (float &sum : sums)
            sum = BYTES > 1 ? 0 : 0x1p-149F * START;
    }

    /* `corner` is the first tap, and the shares of all samples add up to 1. From a WINDOW comes one
     * sample alone, whose position is a biased float, and rows may be read a word past the taps. */
    template <bool WINDOW>
    __device__ __forceinline__ void add(const char *corner, unsigned pitch, uint2 at, float share)
    {
        const Point past = point(fraction<WINDOW>(at.x), fraction<WINDOW>(at.y));
        if constexpr (BYTES > 1)
            add_floats(corner, pitch, past, share);
        else if constexpr (TAPS == 1)
            add_nearest(corner);
        else if constexpr (TAPS == 2)
            add_linear<WINDOW>(corner, pitch, at.x, past.y, share);
        else
            add_cubic<WINDOW>(corner, pitch, past, share);
    }

    __device__ __forceinline__ void store(int spare_bits, char *output) const
    {
        __builtin_assume(__isGlobal(output));
        if constexpr (BYTES > 1) {
            Samples pixel;
            store_pixel(shape(), spare_bits, reinterpret_cast<char *>(&pixel), sums);
            *reinterpret_cast<Samples *>(output) = pixel;
        } else if constexpr (TAPS == 1 && IS_WORD) {
            *reinterpret_cast<Word *>(output) = __float_as_uint(sums[0]);
        } else {
            store_bytes(output);
        }
    }

  private:
    static constexpr bool IS_WORD = CHANNELS == STEP && (STEP == 2 || STEP == 4);
    using Word = std::conditional_t<STEP == 2, uint16_t, uint32_t>;
    struct alignas(PIXEL_ALIGNMENT(BYTES, CHANNELS, STEP)) Samples {
        std::conditional_t<BYTES == 2, uint16_t, float> channels[CHANNELS];
    };
    static constexpr uint32_t HALF = 1 << 15;
    /* Cubic weights have 14 fractional bits, and this keeps a row that undershoots above zero. */
    static constexpr int LIFT = 1 << 20;

    float sums[CVIS_MAX_CHANNELS]; /* of bytes, they start at a half for rounding */

    static __device__ __forceinline__ CvisPixelShape shape()
    {
        return {BYTES, CHANNELS, STEP, CHANNEL_STEP};
    }

    template <bool BIASED>
    static __device__ __forceinline__ float fraction(unsigned position)
    {
        const unsigned bits = BIASED ? position & 0xff00ffff : (position & 0xffff) | 0x43000000;
        return __uint_as_float(bits) - POSITION_BIAS;
    }

    static __device__ __forceinline__ uint32_t load(const char *pixel, int channel)
    {
        if constexpr (IS_WORD)
            return *reinterpret_cast<const Word *>(pixel);
        return uint8_t(pixel[ptrdiff_t{channel} * CHANNEL_STEP]);
    }

    /* A channel of a pixel and of its right neighbour, in the half that is_high() names. */
    static __device__ __forceinline__ uint32_t load_pair(const char *pixel, int channel)
    {
        return __byte_perm(load(pixel, channel), load(pixel + STEP, channel),
                           IS_WORD && channel >= 2 ? 0x7362 : 0x5140);
    }

    static __device__ __forceinline__ bool is_high(int channel)
    {
        return IS_WORD && channel % 2;
    }

    /* sum + two signed 16-bit weights times two unsigned bytes, for which CUDA has no function */
    static __device__ __forceinline__ uint32_t signed_dot(uint32_t weights, uint32_t pairs,
                                                          bool high, uint32_t sum)
    {
#ifdef __CUDA_ARCH__
        uint32_t low_sum;
        uint32_t high_sum;
        asm("dp2a.lo.s32.u32 %0, %1, %2, %3;" : "=r"(low_sum) : "r"(weights), "r"(pairs), "r"(sum));
        asm("dp2a.hi.s32.u32 %0, %1, %2, %3;"
            : "=r"(high_sum)
            : "r"(weights), "r"(pairs), "r"(sum));
        return high ? high_sum : low_sum;
#else
        pairs >>= high ? 16 : 0;
        return sum + int16_t(weights) * uint8_t(pairs) +
               int16_t(weights >> 16) * uint8_t(pairs >> 8);
#endif
    }

    __device__ __forceinline__ void add_floats(const char *pixel, unsigned pitch, Point past,
                                               float share)
    {
        Samples taps[TAPS][TAPS];
#pragma unroll
        for (int row = 0; row < TAPS; row++, pixel += pitch)
#pragma unroll
            for (int column = 0; column < TAPS; column++)
                taps[row][column] = reinterpret_cast<const Samples *>(pixel)[column];
        float values[CVIS_MAX_CHANNELS] = {};
        cvis_blend_inside(shape(), {taps, sizeof *taps}, TAPS, 0, 0, past.x, past.y, values);
        for (int channel = 0; channel < CHANNELS; channel++)
            sums[channel] += share * values[channel];
    }

    __device__ __forceinline__ void add_nearest(const char *pixel)
    {
        for (int channel = 0; channel < CHANNELS; channel++)
            sums[channel] = __uint_as_float(load(pixel, channel));
    }

    /* The bits of a channel's blend with its right neighbour, plus `start`. */
    static __device__ __forceinline__ float line(const char *pixel, int channel, uint32_t weights,
                                                 uint32_t start)
    {
        const uint32_t pairs = load_pair(pixel, channel);
        return __uint_as_float(is_high(channel) ? __dp2a_hi(weights, pairs, start)
                                                : __dp2a_lo(weights, pairs, start));
    }

    template <bool ALONE>
    __device__ __forceinline__ void add_linear(const char *corner, unsigned pitch, unsigned x,
                                               float down, float share)
    {
        const uint32_t weights = __byte_perm(x, 0, 0x1010) ^ 0xffff;
        const float lower = share * down;
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            const float top = line(corner, channel, weights, ALONE ? HALF : 0);
            const float bottom = line(corner + pitch, channel, weights, ALONE ? HALF : 0);
            sums[channel] = ALONE ? fmaf(bottom - top, down, top)
                                  : fmaf(bottom, lower, fmaf(top, share - lower, sums[channel]));
        }
    }

    template <bool PADDED>
    __device__ __forceinline__ void add_cubic(const char *pixel, unsigned pitch, Point past,
                                              float share)
    {
        const CvisTaps across = cvis_taps(4, past.x);
        const CvisTaps down = cvis_taps(4, past.y);
        uint32_t fixed[4];
        for (int tap = 0; tap < 4; tap++)
            fixed[tap] = __float_as_uint(fmaf(across.weight[tap], 0x1p14F, 0x1.8p23F));
        const uint32_t left = __byte_perm(fixed[0], fixed[1], 0x5410);
        const uint32_t right = __byte_perm(fixed[2], fixed[3], 0x5410);

        /* Four grey taps are two words, where loading is what takes the time. */
        constexpr bool BY_WORDS = PADDED && STEP == 1;
        const unsigned skipped = BY_WORDS ? __cvta_generic_to_shared(pixel) % 4 : 0;
        pixel -= skipped;
#pragma unroll
        for (int row = 0; row < 4; row++, pixel += pitch) {
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                const auto *words = reinterpret_cast<const uint32_t *>(pixel);
                const uint32_t first = BY_WORDS ? __funnelshift_r(words[0], words[1], 8 * skipped)
                                                : load_pair(pixel, channel);
                const uint32_t second =
                    BY_WORDS ? first : load_pair(pixel + ptrdiff_t{2} * STEP, channel);
                const uint32_t sum = signed_dot(right, second, BY_WORDS || is_high(channel),
                                                signed_dot(left, first, is_high(channel), LIFT));
                sums[channel] = fmaf(__uint_as_float(sum), share * down.weight[row], sums[channel]);
            }
        }
    }

    __device__ __forceinline__ void store_bytes(char *output) const
    {
        constexpr int BYTE = TAPS == 2 ? 2 : 0; /* that holds the result */
        uint32_t levels[4] = {};
        for (int channel = 0; channel < CHANNELS; channel++) {
            const int level = __float_as_int(sums[channel]);
            levels[channel] = TAPS == 4 ? cvis_clamp(level >> 14, 0, UINT8_MAX) : level;
        }
        if constexpr (IS_WORD) {
            constexpr int PAIR = BYTE * 0x11 + 0x40;
            const uint32_t low = __byte_perm(levels[0], levels[1], PAIR);
            *reinterpret_cast<Word *>(output) =
                STEP == 2 ? low : __byte_perm(low, __byte_perm(levels[2], levels[3], PAIR), 0x5410);
        } else {
            for (int channel = 0; channel < CHANNELS; channel++)
                output[ptrdiff_t{channel} * CHANNEL_STEP] = char(levels[channel] >> 8 * BYTE);
        }
    }
};

/* Calls work(blend) with a new Blend of a layer's `kind`. */
template <typename Work>
__device__ __forceinline__ void with_blend(int kind, const Work &work)
{
#define BLEND_WITH_TAPS(index, taps, ...)                                                          \
    case LAYER_KIND(index, taps):                                                                  \
        work(Blend<__VA_ARGS__, taps>());                                                          \
        break;
#define BLEND_OF_SHAPE(index, ...)                                                                 \
    BLEND_WITH_TAPS(index, 1, __VA_ARGS__)                                                         \
    BLEND_WITH_TAPS(index, 2, __VA_ARGS__) BLEND_WITH_TAPS(index, 4, __VA_ARGS__)
    switch (kind) {
        FOR_EACH_SHAPE(BLEND_OF_SHAPE)
    default:
        __builtin_unreachable();
    }
}
