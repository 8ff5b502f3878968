/* A team of adjacent threads has a tile, and takes its strips in reading order, a channel at a time
 * (or all three at once, for the moments of interleaved RGB). A block has some tiles of one row, or
 * one part (blockIdx.z) of a large tile. Teams merge their sums by shuffles and leave them in
 * shared memory, where one thread a tile turns them into figures. Where a tile has parts, or the
 * frame's figures are wanted, the last block to finish makes those. Bandwidth bounds the moments,
 * and instruction issue the other statistics. */
#include "core/overlap.cuh"
#include "tilestats/histogram.cuh"
#include "tilestats/partial-sums.cuh"
#include "tilestats/sum-bytes.cuh"

namespace
{

constexpr unsigned MOMENTS = TILE_MOMENT_STATS;
template <typename Sample>
constexpr unsigned ALL = tile_kept_stats(sizeof(Sample), CVIS_TILE_ALL);

/* An entry in shared memory has the sums of a team, or of one warp of it. */
constexpr __host__ __device__ int entry_shift(const TileTeams &teams)
{
    return teams.team_shift < WARP_SHIFT ? teams.team_shift : WARP_SHIFT;
}

/* Calls visit(strip) for this thread's strips of the tile in `column`. */
template <int ROWS, typename Visit>
__device__ __forceinline__ void for_each_strip(const TileJob &job, const TileChannel &channel,
                                               int column, Visit visit)
{
    const TileRect rect = tile_rect(&job, &channel, column, int(blockIdx.y));
    /* Where only some of a tile's strips are whole, its warps would have to run both codes. */
    const bool whole = (rect.left | rect.right) % QUAD == 0 && (rect.bottom - rect.top) % ROWS == 0;
    const int team = 1 << job.teams.team_shift;
#pragma unroll 1
    for (int index = int(blockIdx.z * team + (threadIdx.x & (team - 1))); index < channel.strips;
         index += job.teams.parts * team) {
        const int down = tile_scale(index, channel.per_strips_across);
        const int x = rect.left + (index - down * channel.strips_across) * QUAD;
        const int y = rect.top + down * ROWS;
        if (x < rect.right && y < rect.bottom)
            visit(Strip{x, y, cvis_min(rect.right - x, QUAD), cvis_min(rect.bottom - y, ROWS),
                        whole && y > 0 && y + ROWS < channel.height});
    }
}

template <typename Sample, int ROWS>
__device__ __forceinline__ void add_all(const TileJob &job, int index, const Strip &strip,
                                        TileSums &sums, BlockCounts counts)
{
    const TileChannel &channel = job.channel[index];
    const Surroundings<Sample, ROWS> around(job, channel, strip);
    add_moments<ROWS>(job, &around.row(0), strip, sums);
    if (channel.stats & TILE_EXTREME_STATS)
        add_extremes<ROWS>(job, around, strip, sums);
    if (channel.stats & CVIS_TILE_CLIPPED)
        add_clipped<ROWS>(job, channel, around, strip, sums);
    if (channel.stats & CVIS_TILE_CHANGE && job.has_previous)
        add_change<ROWS>(job, around, strip, sums);
    if (channel.stats & CVIS_TILE_SHARPNESS)
        add_laplacians<ROWS>(job, around, Sides<Sample, ROWS>(channel, strip), strip, sums);
    if (channel.stats & CVIS_TILE_CHANGE)
        around.keep(channel, strip);
    if (channel.stats & ALL<Sample> & CVIS_TILE_NEAREST)
        for_each_sample<ROWS>(job, &around.row(0), strip, [&](auto value, bool counts, int, int) {
            tile_add_nearest(&sums, counts ? tile_distance_order(&job, float(value)) : INFINITY);
        });
    if (channel.stats & CVIS_TILE_HISTOGRAM)
        counts.add<ROWS>(job, int(threadIdx.x) >> job.teams.team_shift, index, &around.row(0),
                         strip);
}

/* Adds a strip of the channels from `first` to their sums. */
template <typename Sample, unsigned KEPT, int RGB_STEP, int ROWS, int CHANNELS>
__device__ __forceinline__ void add_strip(const TileJob &job, int first, const Strip &strip,
                                          TileSums (&sums)[CHANNELS], BlockCounts counts)
{
    if constexpr (KEPT == MOMENTS) {
        const auto row_at = [&](int row) { return strip.y + cvis_min(row, strip.height - 1); };
        Quad<Sample> quads[CHANNELS][ROWS];
        if constexpr (RGB_STEP != 0)
            load_vectors<RGB_STEP, CHANNELS>(job.channel, strip.x, row_at, quads);
        else
            load_quads(job.channel[first], strip.x, row_at, quads[0]);
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++)
            add_moments<ROWS>(job, quads[channel], strip, sums[channel]);
    } else {
        add_all<Sample, ROWS>(job, first, strip, sums[0], counts);
    }
#pragma unroll
    for (TileSums &channel : sums)
        channel.samples += strip.width * strip.height;
}

template <typename Sample, int ROWS>
__device__ __forceinline__ void prefetch(const TileChannel &channel, const Strip &strip)
{
    const CvisPlane samples = column_of<Sample>(channel, strip.x);
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        if (row < strip.height)
            prefetch_before_waiting(row_of<Sample>(samples, strip.y + row));
}

/* Leaves the sums of the channels from `first` in `entry`. */
template <typename Sample, unsigned KEPT, int RGB_STEP, int CHANNELS, int ROWS>
__device__ __forceinline__ void sum_channels(const TileJob &job, int first, int column,
                                             BlockCounts counts, TileSums *entry)
{
    using Sums = Merger<std::is_same_v<Sample, float>, KEPT>;
    TileSums sums[CHANNELS];
#pragma unroll
    for (TileSums &channel : sums)
        channel = tile_no_sums();
    for_each_strip<ROWS>(job, job.channel[first], column, [&](const Strip &strip) {
        /* While one block finishes a tile with parts, the bus would be idle. */
        if (KEPT == MOMENTS && job.teams.parts > 1)
            prefetch<Sample, ROWS>(job.channel[first], strip);
        follow_previous_kernel();
        /* Inner strips get a copy of the code with no masks and no edges, where that pays. */
        const Strip inner = {strip.x, strip.y, QUAD, ROWS, true};
        const Strip any = {strip.x, strip.y, RGB_STEP ? QUAD : strip.width, strip.height, false};
        if ((KEPT != MOMENTS || sizeof(Sample) == 2) && strip.inner)
            add_strip<Sample, KEPT, RGB_STEP, ROWS>(job, first, inner, sums, counts);
        else
            add_strip<Sample, KEPT, RGB_STEP, ROWS>(job, first, any, sums, counts);
    });
    const int lanes = 1 << entry_shift(job.teams);
    Sums::merge_lanes(sums, lanes);
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++)
        if ((threadIdx.x & (lanes - 1)) == 0)
            Sums::store(sums[channel], entry[first + channel]);
}

/* Caps a kernel's registers, near the least at which it does not spill. */
constexpr int fewest_blocks(int sample_bytes, unsigned kept, int rgb_step)
{
    if (kept != MOMENTS)
        return sample_bytes == 2 ? 4 : 5;
    if (sample_bytes == 2)
        return 6;
    return sample_bytes == sizeof(float) && rgb_step ? 4 : 8;
}

/* Unless RGB_STEP is 0, it is the samples of a pixel, and every strip can be loaded as vectors. */
template <typename Sample, unsigned KEPT, int RGB_STEP>
__global__ void __launch_bounds__(THREADS, fewest_blocks(sizeof(Sample), KEPT, RGB_STEP))
    measure_tiles(const __grid_constant__ TileJob job)
{
    constexpr bool FLOATS = std::is_same_v<Sample, float>;
    constexpr int CHANNELS = RGB_STEP ? 3 : 1;
    constexpr int ROWS = tile_strip_rows(sizeof(Sample), KEPT);
    constexpr bool SHORTENS = RGB_STEP == 0 && tile_has_short_strips(sizeof(Sample), KEPT);
    extern __shared__ TileSums entries[];
    const int thread = int(threadIdx.x);
    const int channels = RGB_STEP ? CHANNELS : job.channels;
    const int entry_count = THREADS >> entry_shift(job.teams);
    const int tiles = THREADS >> job.teams.team_shift;
    const int first_column = int(blockIdx.x) * tiles;
    const int column = first_column + (thread >> job.teams.team_shift);
    const auto entry = [&](int index) { return entries + ptrdiff_t{index} * channels; };
    const BlockCounts counts = {reinterpret_cast<uint32_t *>(entry(entry_count)), tiles};
    const bool counting = job.layout.stats & KEPT & CVIS_TILE_HISTOGRAM;
    if (counting) {
        counts.clear(job);
        __syncthreads();
    }

#pragma unroll 1
    for (int first = 0; first < channels; first += CHANNELS) {
        TileSums *own = entry(thread >> entry_shift(job.teams));
        if (SHORTENS && job.channel[first].shift_y > 0)
            sum_channels<Sample, KEPT, RGB_STEP, CHANNELS, ROWS / 2>(job, first, column, counts,
                                                                     own);
        else
            sum_channels<Sample, KEPT, RGB_STEP, CHANNELS, ROWS>(job, first, column, counts, own);
    }
    follow_previous_kernel(); /* also in a thread that had no strip */
    __syncthreads();

    if (counting)
        counts.write(job, first_column, int(blockIdx.y));
    if (job.teams.team_shift > WARP_SHIFT && job.teams.parts == 1)
        Merger<FLOATS, KEPT>::merge_entries(entries, channels, entry_count);
    if (job.teams.parts == 1 && thread < tiles && first_column + thread < job.layout.x.count)
        tile_write_figures(&job, KEPT, entry(thread),
                           tile_target(&job, first_column + thread, int(blockIdx.y)), FLOATS);
    if (job.teams.parts > 1 || job.layout.whole_frame)
        finish_across_blocks<FLOATS, KEPT, CHANNELS>(job, entries, channels,
                                                     job.teams.parts == 1 ? tiles : entry_count);
}

template <typename Sample, unsigned KEPT, int RGB_STEP = 0>
CvisStatus measure(const TileJob &job, CvisStream stream)
{
    const TileTeams &teams = job.teams;
    const size_t shared_bytes =
        (THREADS >> entry_shift(teams)) * sizeof(TileSums) * job.channels +
        (THREADS >> teams.team_shift) * sizeof(uint32_t) * tile_counters(&job.layout);
    return launch_overlapped<measure_tiles<Sample, KEPT, RGB_STEP>>(
        {dim3(teams.blocks_across, job.layout.y.count, teams.parts), THREADS, shared_bytes}, stream,
        job);
}

template <typename Sample>
CvisStatus measure_samples(const TileJob &job, CvisStream stream)
{
    if (tile_kept_stats(sizeof(Sample), job.layout.stats) != MOMENTS)
        return measure<Sample, ALL<Sample>>(job, stream);
    if constexpr (sizeof(Sample) != 2) {
        const CvisTileAxis across = job.layout.x;
        const bool rgb_quads =
            job.pooled == 3 && across.tile && (across.tile | across.pixels) % QUAD == 0;
        if (rgb_quads && can_load_vectors<Sample, 3>(job.channel[0], 0))
            return measure<Sample, MOMENTS, 3>(job, stream);
        if (rgb_quads && can_load_vectors<Sample, 4>(job.channel[0], 0))
            return measure<Sample, MOMENTS, 4>(job, stream);
    }
    return measure<Sample, MOMENTS>(job, stream);
}

} // namespace

CvisStatus tile_measure_cuda(const TileJob *job, CvisStream stream)
{
    if (job->sample_bytes == 1)
        return measure_samples<uint8_t>(*job, stream);
    return job->sample_bytes == 2 ? measure_samples<uint16_t>(*job, stream)
                                  : measure_samples<float>(*job, stream);
}
