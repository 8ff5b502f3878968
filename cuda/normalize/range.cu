/* One launch does all passes, each in a layer of the grid. A layer's blocks stride over the frame,
 * 16 bytes to a thread, count in shared memory, and add their counts to the frame's. Each block of
 * the next layer works out from those what to look for, and the very last block is there to draw
 * the conclusion. Minimum and maximum take one pass for any type. For 16 bits the first pass also
 * counts what the second would have in the frame before, which in video is seldom a wrong guess.
 * Up to 4K the time is mostly the latency from a pass to the next. */
#include "core/overlap.cuh"
#include "normalize/range.h"

namespace
{

constexpr int THREADS = 512;
constexpr int MOST_BLOCKS = 256; /* of a pass */
constexpr int GUESSED = 2;       /* which of the frame's bins hold the guess */
constexpr int DEPTH = 4;         /* loads in flight for each thread */

/* The grid's last column of blocks counts nothing. Of those, one warp draws the conclusion. */
__device__ unsigned counting_columns()
{
    return gridDim.x - 1;
}

__device__ bool concludes()
{
    return blockIdx.y == gridDim.y - 1 && blockIdx.z == gridDim.z - 1 && threadIdx.x < WARP;
}

/* Sixteen aligned bytes that meet a row. Bit i of `counted` is set if the i-th sample counts. */
struct Chunk {
    uint32_t words[4];
    unsigned counted;
};

/* Enough for any row, wherever in a chunk it starts. */
__host__ __device__ int chunks_in_row(const SurfacePlane &plane, int row_bytes)
{
    return cvis_div_up(row_bytes, 16) + ((uintptr_t(plane.data) | plane.pitch) % 16 != 0);
}

__device__ Chunk whole_chunk(const char *first, unsigned counted)
{
    const uint4 words = *reinterpret_cast<const uint4 *>(first);
    return {{words.x, words.y, words.z, words.w}, counted};
}

template <int BYTES>
__device__ Chunk load_chunk(const RangeJob &job, const SurfacePlane &plane, unsigned index,
                            unsigned row_chunks)
{
    if (index >= row_chunks * plane.rows)
        return {};
    const bool is_dense =
        plane.pitch == size_t{row_chunks} * 16 && int(plane.pitch) == job.row_samples * BYTES;
    if (is_dense)
        return whole_chunk(plane.data + size_t{index} * 16,
                           job.counted * 0x1111 & ((1U << 16 / BYTES) - 1));
    const unsigned row = index / row_chunks;
    const char *start = plane.data + row * plane.pitch;
    const int offset = int(index - row * row_chunks) * 16 - int(uintptr_t(start) % 16);
    const int begin = max(-offset, 0);
    const int end = cvis_clamp(job.row_samples * BYTES - offset, 0, 16);
    const unsigned skipped = unsigned(begin) / BYTES;
    Chunk chunk = {{},
                   job.counted * 0x11111 >> unsigned(offset) / BYTES % 4 >> skipped << skipped &
                       ((1U << unsigned(end) / BYTES) - 1)};
    if (end == 0)
        return chunk;
    /* Only at the two ends of the plane may the rest of a chunk not be there. */
    if ((begin == 0 || row * plane.pitch >= 16) &&
        (end == 16 || (plane.rows - 1 - row) * plane.pitch >= 16))
        return whole_chunk(start + offset, chunk.counted);
#pragma unroll
    for (int byte = 0; byte < 16; byte++)
        if (byte >= begin && byte < end)
            chunk.words[byte / 4] |= uint32_t(uint8_t(start[offset + byte])) << byte % 4 * 8;
    return chunk;
}

/* Of what the first pass will load at once, while the kernel before may still be running. */
template <int BYTES>
__device__ void prefetch_chunks(const RangeJob &job)
{
    static_assert(DEPTH == 4);
    const SurfacePlane &plane = job.input.plane[blockIdx.y];
    const unsigned row_chunks = chunks_in_row(plane, job.row_samples * BYTES);
    const unsigned index =
        (threadIdx.x % 4 * counting_columns() + blockIdx.x) * THREADS + threadIdx.x / 4 * 4;
    const int offset = int(index % row_chunks) * 16;
    if (blockIdx.z == 0 && int(index / row_chunks) < plane.rows && offset < plane.row_bytes)
        prefetch_before_waiting(plane.data + index / row_chunks * plane.pitch + offset);
}

template <CvisSampleType TYPE, typename Visit>
__device__ void visit_keys(const RangeJob &job, Visit visit)
{
    constexpr int BYTES = SAMPLE_BYTES(TYPE);
    const SurfacePlane &plane = job.input.plane[blockIdx.y];
    const unsigned row_chunks = chunks_in_row(plane, job.row_samples * BYTES);
    const unsigned stride = counting_columns() * THREADS;
    const auto visit_chunk = [&](const Chunk &chunk, unsigned counted, bool zero_is_invalid) {
#pragma unroll
        for (int byte = 0; byte < 16; byte += BYTES) {
            const uint32_t bits = chunk.words[byte / 4] >> byte % 4 * 8 & ~0U >> (32 - 8 * BYTES);
            if (counted >> byte / BYTES & 1 && is_valid(TYPE, bits, zero_is_invalid))
                visit(key_of(TYPE, bits));
        }
    };
    for (unsigned start = 0; start < row_chunks * plane.rows; start += stride * DEPTH) {
        Chunk chunks[DEPTH];
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            chunks[step] = load_chunk<BYTES>(
                job, plane, start + step * stride + blockIdx.x * THREADS + threadIdx.x, row_chunks);
#pragma unroll
        for (const Chunk &chunk : chunks) {
            if (chunk.counted == (1U << 16 / BYTES) - 1 && !job.zero_is_invalid)
                visit_chunk(chunk, ~0U, false);
            else if (chunk.counted != 0)
                visit_chunk(chunk, chunk.counted, job.zero_is_invalid);
        }
    }
}

/* For a whole block, once it has added to the frame's counts. */
__device__ void finish_pass(Measurements *measurements, int pass)
{
    __syncthreads();
    if (threadIdx.x != THREADS - 1)
        return;
    uint32_t *done = &measurements->blocks_done[pass];
#if __CUDA_ARCH__ >= 900 /* the portable fence orders more, and takes longer */
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(done) : "memory");
#else
    __threadfence();
    atomicAdd(done, 1U);
#endif
}

/* For one warp. Blocks start in order, so those that it waits for are running. */
__device__ void await_pass(const Measurements *measurements, int pass)
{
    const uint32_t *done = &measurements->blocks_done[pass];
    for (uint32_t blocks = 0; blocks < counting_columns() * gridDim.y;) {
#if __CUDA_ARCH__ >= 900
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(blocks) : "l"(done) : "memory");
#else
        __nanosleep(20);
        blocks = *static_cast<const volatile uint32_t *>(done);
        __threadfence();
#endif
    }
}

__device__ void conclude(CvisSampleType type, const RangeJob &job, Range last, uint32_t low,
                         uint32_t high)
{
    const Range smoothed = smooth_range(type, &job, last, low, high);
    __syncwarp();
    if (threadIdx.x == 0)
        job.measurements->smoothed = smoothed;

    if (threadIdx.x < 3 && !measures_moments(&job.recipe))
        settle_line(&job, smoothed, int(threadIdx.x));
}

__device__ uint32_t warp_maximum(uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

__device__ void conclude_extremes(CvisSampleType type, const RangeJob &job)
{
    Measurements *measurements = job.measurements;
    const Range last = measurements->smoothed;
    await_pass(measurements, 0);
    const uint32_t found =
        threadIdx.x < 2 ? atomicExch(&measurements->extremes[threadIdx.x], 0U) : 0;
    conclude(type, job, last, ~__shfl_sync(ALL_LANES, found, 0), __shfl_sync(ALL_LANES, found, 1));
    measurements->blocks_done[0] = 0;
}

template <CvisSampleType TYPE>
__global__ __launch_bounds__(THREADS, 2) void find_extremes(const __grid_constant__ RangeJob job)
{
    __shared__ uint32_t extremes[2];
    if (threadIdx.x < 2)
        extremes[threadIdx.x] = 0;
    prefetch_chunks<SAMPLE_BYTES(TYPE)>(job);
    __syncthreads();
    follow_previous_kernel();

    Measurements *measurements = job.measurements;
    if (blockIdx.x == counting_columns()) {
        if (concludes())
            conclude_extremes(TYPE, job);
        return;
    }
    const unsigned end = threadIdx.x % 2;
    uint32_t low = ~0U;
    uint32_t high = 0;
    visit_keys<TYPE>(job, [&](uint32_t key) {
        low = min(low, key);
        high = max(high, key);
    });
    const uint32_t of_warp[] = {warp_maximum(~low), warp_maximum(high)};
    if (threadIdx.x % WARP < 2)
        atomicMax(&extremes[end], end ? of_warp[1] : of_warp[0]);
    __syncthreads();
    if (threadIdx.x < 2)
        atomicMax(&measurements->extremes[end], extremes[end]);
    finish_pass(measurements, 0);
}

/* For one warp: takes both searches a byte further by the counts of a pass. */
__device__ void follow_counts(const RangeJob &job, int pass, Search searches[2])
{
    constexpr size_t SHARE = BINS / 16;
    const int end = int(threadIdx.x / 16);
    const int lane = int(threadIdx.x % 16);
    /* Searches that agree so far share the first bins. */
    const int counted_in = searches[0].key == searches[1].key ? 0 : end;
    const auto *counts =
        reinterpret_cast<const uint4 *>(&job.measurements->bins[pass][counted_in][lane * SHARE]);
    alignas(uint4) uint32_t bins[SHARE];
    FOR_EACH (index, int{SHARE / 4})
        reinterpret_cast<uint4 *>(bins)[index] = counts[index];
    uint32_t own = 0;
    for (const uint32_t count : bins)
        own += count;
    uint32_t so_far = own;
    for (int distance = 1; distance < 16; distance *= 2) {
        const uint32_t earlier = __shfl_up_sync(ALL_LANES, so_far, distance, 16);
        so_far += lane >= distance ? earlier : 0;
    }
    const uint32_t all = __shfl_sync(ALL_LANES, so_far, 15, 16);
    const Search from = pass > 0 ? searches[end] : Search{0, rank_of(job.fractions[end], all)};
    __syncwarp();
    descend(from, bins, int(lane * SHARE), SHARE, so_far - own, &searches[end]);
    __syncwarp();
}

__device__ void prefetch(const uint32_t *counts)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("prefetch.global.L1 [%0];" ::"l"(counts));
    asm volatile("prefetch.global.L1 [%0 + 32];" ::"l"(counts));
#endif
}

template <CvisSampleType TYPE>
constexpr bool GUESSES = SAMPLE_BYTES(TYPE) == 2;

/* Whether the searches, after the first pass, are where the guess has counted. */
template <CvisSampleType TYPE>
__device__ bool is_guessed(const Search searches[2], const uint32_t guesses[2])
{
    return GUESSES<TYPE> && searches[0].key == guesses[0] && searches[1].key == guesses[1];
}

/* For one warp: follows the passes before `end`, as each is done. */
template <CvisSampleType TYPE>
__device__ void follow_passes(const RangeJob &job, int end, const uint32_t guesses[2],
                              Search searches[2])
{
#pragma unroll 1
    for (int pass = 0; pass < end; pass++) {
        const bool guessed = pass == 1 && is_guessed<TYPE>(searches, guesses);
        if (!guessed)
            await_pass(job.measurements, pass);
        if (pass == 0 && GUESSES<TYPE>)
            prefetch(&job.measurements
                          ->bins[GUESSED][threadIdx.x / 16][threadIdx.x % 16 * size_t{BINS / 16}]);
        follow_counts(job, guessed ? GUESSED : pass, searches);
    }
}

/* Counts the last byte of `key` if the others are one of the two prefixes. A branch would cost more
 * than counting the rest in a spare bin. */
__device__ void count_if_wanted(uint32_t key, uint32_t low, uint32_t high, uint32_t *bins)
{
    const uint32_t in_low = key - low * BINS;
    atomicAdd(&bins[in_low < BINS ? in_low : BINS + min(key - high * BINS, uint32_t{BINS})], 1U);
}

__device__ void add_to_frame(const uint32_t *bins, uint32_t frame_bins[2][BINS])
{
    static_assert(THREADS == 2 * BINS);
    if (bins[threadIdx.x])
        atomicAdd(&frame_bins[threadIdx.x / BINS][threadIdx.x % BINS], bins[threadIdx.x]);
}

template <CvisSampleType TYPE>
__device__ void conclude_percentiles(const RangeJob &job, const uint32_t guesses[2],
                                     Search searches[2])
{
    constexpr int PASSES = SAMPLE_BYTES(TYPE);
    Measurements *measurements = job.measurements;
    const Range last = measurements->smoothed;
    follow_passes<TYPE>(job, PASSES, guesses, searches);
    conclude(TYPE, job, last, searches[0].key, searches[1].key);
    await_pass(measurements, PASSES - 1);
    __syncwarp();
    for (unsigned index = threadIdx.x; index < sizeof measurements->bins / sizeof(uint4);
         index += WARP)
        reinterpret_cast<uint4 *>(measurements->bins)[index] = {};
    measurements->blocks_done[threadIdx.x % MOST_PASSES] = 0;
    measurements->guesses[threadIdx.x % 2] = searches[threadIdx.x % 2].key / BINS;
}

template <CvisSampleType TYPE>
__global__ __launch_bounds__(THREADS, 2) void find_percentiles(const __grid_constant__ RangeJob job)
{
    constexpr int PASSES = SAMPLE_BYTES(TYPE);
    __shared__ uint32_t bins[2][2 * BINS + 1]; /* the pass's, and the guess's */
    __shared__ Search searches[2];
    bins[0][threadIdx.x] = bins[1][threadIdx.x] = 0;
    if (threadIdx.x < 2)
        searches[threadIdx.x] = {};
    prefetch_chunks<PASSES>(job);
    __syncthreads();
    follow_previous_kernel();

    Measurements *measurements = job.measurements;
    const uint32_t guesses[] = {measurements->guesses[0], measurements->guesses[1]};
    if (blockIdx.x == counting_columns()) {
        if (concludes())
            conclude_percentiles<TYPE>(job, guesses, searches);
        return;
    }
    const int pass = int(blockIdx.z % PASSES);
    if (pass == 0) {
        visit_keys<TYPE>(job, [&](uint32_t key) {
            atomicAdd(&bins[0][(key >> 8 * (PASSES - 1)) % BINS], 1U);
            if (GUESSES<TYPE>)
                count_if_wanted(key, guesses[0], guesses[1], bins[1]);
        });
    } else if constexpr (PASSES > 1) {
        if (threadIdx.x < WARP)
            follow_passes<TYPE>(job, pass, guesses, searches);
        __syncthreads();
        const uint32_t low = searches[0].key;
        const uint32_t high = searches[1].key;
        if (!is_guessed<TYPE>(searches, guesses))
            visit_keys<TYPE>(job, [&](uint32_t key) {
                count_if_wanted(key >> 8 * (PASSES - 1 - pass), low, high, bins[0]);
            });
    }
    __syncthreads();
    add_to_frame(bins[0], measurements->bins[pass]);
    add_to_frame(bins[1], measurements->bins[GUESSED]);
    finish_pass(measurements, pass);
}

__global__ void settle_lines(const __grid_constant__ RangeJob job)
{
    follow_previous_kernel();
    settle_line(&job, job.measurements->smoothed, int(threadIdx.x));
}

template <CvisSampleType TYPE>
CvisStatus find_range(const RangeJob &job, CvisStream stream)
{
    constexpr int BYTES = SAMPLE_BYTES(TYPE);
    const int chunks =
        chunks_in_row(job.input.plane[0], job.row_samples * BYTES) * job.input.height;
    /* The fewer blocks end a pass, the sooner; but a thread should not go round many times. */
    const int most =
        chunks * job.planes <= MOST_BLOCKS / 2 * THREADS * DEPTH ? MOST_BLOCKS / 2 : MOST_BLOCKS;
    const dim3 layer(cvis_min(cvis_div_up(chunks, THREADS), most / job.planes) + 1, job.planes);
    if (job.fractions[0] == 0 && job.fractions[1] == 1)
        return launch_overlapped<find_extremes<TYPE>>({layer, THREADS}, stream, job);
    return launch_overlapped<find_percentiles<TYPE>>({dim3(layer.x, layer.y, BYTES), THREADS},
                                                     stream, job);
}

} // namespace

CvisStatus find_range_cuda(const RangeJob *job, CvisStream stream)
{
    WITH_CONSTANT_TYPE(job->input.type, return find_range<TYPE>(*job, stream))
    return CVIS_OK;
}

CvisStatus settle_lines_cuda(const RangeJob *job, CvisStream stream)
{
    return launch_overlapped<settle_lines>({1, 3}, stream, *job);
}
