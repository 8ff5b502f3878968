#include "core/launch.cuh"
#include "core/random.h"
#include "frames.h"

namespace
{

constexpr unsigned THREADS = 256;

__global__ void fill_noise(uint32_t *words, size_t count, bool floats)
{
    const size_t index = size_t{blockIdx.x} * THREADS + threadIdx.x;
    const auto bits = uint32_t(cvis_scramble(index));
    if (index < count)
        words[index] = floats ? __float_as_uint(float(bits >> 8) * 0x1p-24F) : bits;
}

template <unsigned DEPTH>
__global__ void move_words(const uint4 *source, unsigned reads, uint4 *target, unsigned writes)
{
    const unsigned first = blockIdx.x * THREADS * DEPTH + threadIdx.x;
    uint4 words[DEPTH];
    for (unsigned step = 0; step < DEPTH; step++) {
        const unsigned index = first + step * THREADS;
        words[step] = index < reads ? source[index] : make_uint4(index, ~index, first, 1);
    }
    for (unsigned step = 0; step < DEPTH; step++) {
        const unsigned index = first + step * THREADS;
        const uint4 word = words[step];
        if (index < writes)
            target[index] = word;
        else if ((word.x | word.y | word.z | word.w) == 0) /* never, but it keeps the read */
            target[0] = word;
    }
}

} // namespace

CvisStatus bench_fill_noise(void *data, size_t bytes, bool floats)
{
    const size_t words = bytes / sizeof(uint32_t);
    return launch(fill_noise, {unsigned(words / THREADS + 1), THREADS}, nullptr,
                  static_cast<uint32_t *>(data), words, floats);
}

CvisStatus bench_move_bytes(const void *source, size_t bytes_read, void *target,
                            size_t bytes_written, int depth, CvisStream stream)
{
    const int reads = int((bytes_read + 15) / 16);
    const int writes = int((bytes_written + 15) / 16);
    const unsigned blocks = cvis_div_up(cvis_max(reads, writes), int(THREADS) * depth);
    const decltype(&move_words<1>) kernels[] = {move_words<1>, move_words<2>, move_words<4>};
    return launch(kernels[depth / 2], {blocks, THREADS}, stream, static_cast<const uint4 *>(source),
                  reads, static_cast<uint4 *>(target), writes);
}
