/* The median. A block has a tile 256 bytes wide, and a thread selects for all the samples of a word
 * at once. Floats, and pictures beside an ignored border, go a sample at a time, as keys. Bound by
 * the comparisons. */
#include "neighbourhood/lanes.cuh"
#include "neighbourhood/median.h"
#include "neighbourhood/pass.cuh"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */
namespace
{

constexpr int THREADS = 256;
constexpr int TILE_BYTES = 256;
constexpr int TILE_ROWS = 16;
constexpr int HALO_BYTES = 32; /* two pixels of any format */
constexpr int PITCH_BYTES = TILE_BYTES + 2 * HALO_BYTES;

/* cvis_median_key() for the two depths in a word, where a gap is 0. `parity` starts as 0. */
__device__ __forceinline__ uint32_t fill_gaps(uint32_t depths, uint32_t &parity)
{
    constexpr uint32_t ONES = 0x00010001;
    const uint32_t gaps = __vminu2(depths, ONES) ^ ONES;
    parity ^= gaps;
    return depths + (gaps & ~parity) * UINT16_MAX;
}

/* `top` is the word in the first row of the window, in the column of the result. */
template <int SIZE, typename Sample>
__device__ __forceinline__ uint32_t median_of_words(const uint32_t *top, int pixel_bytes,
                                                    bool is_depth)
{
    Lanes<Sample> values[SIZE * SIZE];
#pragma unroll
    for (int tap = 0; tap < SIZE * SIZE; tap++)
        values[tap] = Lanes<Sample>::from(
            word_at(top + tap / SIZE * (PITCH_BYTES / 4), (tap % SIZE - SIZE / 2) * pixel_bytes));
    uint32_t valid = ~0U;
    if constexpr (sizeof(Sample) == 2) {
        if (is_depth) {
            valid = __vcmpne2(values[SIZE * SIZE / 2].halves, 0);
            uint32_t parity = 0;
#pragma unroll
            for (Lanes<Sample> &value : values)
                value.halves = fill_gaps(value.halves, parity);
        }
    }
    const auto order = [&](int lesser, int greater) {
        const Lanes<Sample> held = values[lesser];
        values[lesser] = held.template pick<false>(values[greater]);
        values[greater] = held.template pick<true>(values[greater]);
    };
    CVIS_SELECT_MEDIAN(SIZE * SIZE, order)
    return values[SIZE * SIZE - 1].word() & valid;
}

template <int SIZE, typename Sample>
__device__ __forceinline__ Sample median_of_samples(const Sample *top, const CvisTileImage &image,
                                                    CvisBlurInvalid invalid, int x, int y)
{
    constexpr int PITCH = PITCH_BYTES / sizeof(Sample);
    uint32_t keys[SIZE * SIZE];
    uint32_t gap_key = 0;
#pragma unroll
    for (int tap = 0; tap < SIZE * SIZE; tap++) {
        const int offset = (tap % SIZE - SIZE / 2) * image.channels;
        /* Where samples may be invalid, those of an ignored border are. */
        const bool ignored = invalid == CVIS_BLUR_ALL_VALID &&
                             cvis_is_ignored(&image, x + offset, y + tap / SIZE - SIZE / 2);
        keys[tap] = cvis_median_key(top[tap / SIZE * PITCH + offset], sizeof(Sample), invalid,
                                    ignored, &gap_key);
    }
    const auto order = [&](int lesser, int greater) {
        const uint32_t held = keys[lesser];
        keys[lesser] = min(held, keys[greater]);
        keys[greater] = max(held, keys[greater]);
    };
    CVIS_SELECT_MEDIAN(SIZE * SIZE, order)
    return Sample(
        cvis_median_bits(keys[SIZE * SIZE - 1], top[SIZE / 2 * PITCH], sizeof(Sample), invalid));
}

template <int SIZE, typename Sample>
__global__ void __launch_bounds__(THREADS)
    median(const __grid_constant__ CvisPass pass, CvisBlurInvalid invalid)
{
    constexpr int COLUMNS = TILE_BYTES / sizeof(Sample);
    constexpr int PITCH = PITCH_BYTES / sizeof(Sample);
    constexpr int WORDS = TILE_BYTES / 4;
    __shared__ uint4 loaded[(TILE_ROWS + SIZE) * PITCH_BYTES / CHUNK_BYTES];
    __shared__ uint4 finished[TILE_ROWS * TILE_BYTES / CHUNK_BYTES];
    constexpr int HALO = HALO_BYTES / sizeof(Sample);
    Sample *tile = reinterpret_cast<Sample *>(loaded) + HALO;
    const CvisTileImage &image = pass.image;
    const CvisTileArea output = block_area(pass, COLUMNS, TILE_ROWS);
    const int left = SIZE / 2 * image.channels;
    const CvisTileArea area = {output.x - left, output.y - SIZE / 2, output.columns + 2 * left,
                               output.rows + SIZE - 1};

    load_source(pass, image, area, tile + (-left & -CHUNK_SAMPLES<Sample>), PITCH);

    const bool is_depth = invalid == CVIS_BLUR_ZERO_INVALID;
    const bool meets_ignored =
        cvis_is_ignored(&image, area.x, area.y) ||
        cvis_is_ignored(&image, area.x + area.columns - 1, area.y + area.rows - 1);
    if (sizeof(Sample) < 4 && (is_depth || !meets_ignored)) {
#pragma unroll 1
        for (unsigned cell = threadIdx.x; cell < output.rows * WORDS; cell += THREADS)
            reinterpret_cast<uint32_t *>(finished)[cell] = median_of_words<SIZE, Sample>(
                reinterpret_cast<const uint32_t *>(tile + cell / WORDS * PITCH) + cell % WORDS,
                image.channels * int(sizeof(Sample)), is_depth);
    } else {
#pragma unroll 1
        for (unsigned cell = threadIdx.x; cell < output.rows * COLUMNS; cell += THREADS) {
            const int column = int(cell % COLUMNS);
            const int row = int(cell / COLUMNS);
            reinterpret_cast<Sample *>(finished)[cell] = median_of_samples<SIZE>(
                tile + row * PITCH + column, image, invalid, output.x + column, output.y + row);
        }
    }
    store_tile<Sample, uint4>(pass, output, finished, TILE_BYTES);
}

template <typename Sample>
CvisStatus launch_median(const CvisPass &pass, int size, CvisBlurInvalid invalid, CvisStream stream)
{
    const LaunchShape shape = {grid_over(pass, TILE_BYTES / sizeof(Sample), TILE_ROWS), THREADS};
    return size == 3 ? launch_overlapped<median<3, Sample>>(shape, stream, pass, invalid)
                     : launch_overlapped<median<5, Sample>>(shape, stream, pass, invalid);
}

} // namespace
/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */

CvisStatus cvis_median_cuda(const CvisPass *pass, int size, CvisBlurInvalid invalid,
                            CvisStream stream)
{
    if (pass->sample_bytes == 1)
        return launch_median<uint8_t>(*pass, size, invalid, stream);
    if (pass->sample_bytes == 2)
        return launch_median<uint16_t>(*pass, size, invalid, stream);
    return launch_median<uint32_t>(*pass, size, invalid, stream);
}
