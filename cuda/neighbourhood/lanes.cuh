/* The samples in one 32-bit word, in the form in which they are quickest to compare. */
#pragma once

#include <cstdint>

template <typename Sample>
struct Lanes;

/* Floats. NaN never wins. */
template <>
struct Lanes<uint32_t> {
    float value;

    static __device__ __forceinline__ Lanes from(uint32_t word)
    {
        return {__uint_as_float(word)};
    }
    __device__ __forceinline__ uint32_t word() const
    {
        return __float_as_uint(value);
    }
    template <bool LARGER>
    __device__ __forceinline__ Lanes pick(Lanes other) const
    {
        return {LARGER ? fmaxf(value, other.value) : fminf(value, other.value)};
    }
};

template <>
struct Lanes<uint16_t> {
    uint32_t halves;

    static __device__ __forceinline__ Lanes from(uint32_t word)
    {
        return {word};
    }
    __device__ __forceinline__ uint32_t word() const
    {
        return halves;
    }
    template <bool LARGER>
    __device__ __forceinline__ Lanes pick(Lanes other) const
    {
        return {LARGER ? __vmaxu2(halves, other.halves) : __vminu2(halves, other.halves)};
    }
};

/* GPUs compare halves of words, but not bytes. So each byte is the top of a half, where what lies
 * below it only decides ties. */
template <>
struct Lanes<uint8_t> {
    Lanes<uint16_t> even, odd;

    static __device__ __forceinline__ Lanes from(uint32_t word)
    {
        return {{word << 8}, {word}};
    }
    __device__ __forceinline__ uint32_t word() const
    {
        return __byte_perm(even.halves, odd.halves, 0x7351);
    }
    template <bool LARGER>
    __device__ __forceinline__ Lanes pick(Lanes other) const
    {
        return {even.pick<LARGER>(other.even), odd.pick<LARGER>(other.odd)};
    }
};

/* The word that starts `offset` bytes from `word`. It reads the next aligned word in any case. */
__device__ __forceinline__ uint32_t word_at(const uint32_t *word, int offset)
{
    return __funnelshift_r(word[offset >> 2], word[(offset >> 2) + 1], 8 * offset);
}
