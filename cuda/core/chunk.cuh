/* Chunks: the 16 bytes that a thread moves in one instruction. */
#pragma once

#include <cudavision/image.h>
#include <stdint.h>

constexpr int CHUNK_BYTES = 16;

__device__ __forceinline__ bool is_chunk_aligned(CvisPlane plane)
{
    return (reinterpret_cast<uintptr_t>(plane.data) | plane.pitch) % CHUNK_BYTES == 0;
}

/* Reads the five aligned words around the chunk. */
__device__ __forceinline__ uint4 read_unaligned_chunk(const char *global)
{
    const auto offset = unsigned(reinterpret_cast<uintptr_t>(global) % 4);
    const auto *words = reinterpret_cast<const uint32_t *>(global - offset);
    __builtin_assume(__isGlobal(words));
    const auto word = [&](int at) { return __funnelshift_r(words[at], words[at + 1], 8 * offset); };
    return make_uint4(word(0), word(1), word(2), word(3));
}
