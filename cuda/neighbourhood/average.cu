/* Gaussian and box blur of any samples, where the halo fits a tile. A thread sums runs of 16
 * outputs (see line.cuh): first down a column into floats in shared memory, then across. A warp's
 * lanes take lines side by side, so no banks conflict. Bound by instructions, mostly one FMA a tap.
 * For a LARGE_BOX a thread sums its whole column at once, so the sums can take the tile's place. */
#include "neighbourhood/line.cuh"
#include "neighbourhood/pass.cuh"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */

namespace
{

constexpr int RUN = 16;
constexpr int TILE_ROWS = 32;
constexpr int MAX_THREADS = 256;

/* Only a large box has runs longer than RUN. `blocks` is as for sum_weighted(). */
template <int LENGTH, typename Cell, typename Read>
__device__ __forceinline__ void sum_run(const Line &line, int position, Read read,
                                        Cell (&sums)[LENGTH], int blocks = 0)
{
    if (LENGTH > RUN || line.shares_sums)
        sum_box(line.axis.taps, read, sums);
    else
        sum_weighted(line.axis, read, sums, blocks);
    finish_run(line, position, read, sums);
}

struct BothWays {
    Line down, across;
    Output output;
    int columns = 0;        /* samples across a tile, without its halo */
    int left = 0, halo = 0; /* samples before those, and before and after together */
    int tile_pitch = 0, cell_pitch = 0;
    int cells_start = 0, finished_start = 0; /* bytes */
};

/* Sums the thread's column of the tile, which starts at `top`, into that of the cells. */
template <bool LARGE_BOX, typename Sample, typename Cell>
__device__ __forceinline__ void sum_down(const BothWays &job, CvisTileArea area, const Sample *top,
                                         Cell *cells)
{
    constexpr int LENGTH = LARGE_BOX ? TILE_ROWS : RUN;
    const bool has_column = int(threadIdx.x) < area.columns + job.halo;
#pragma unroll 1
    for (int row = 0; row < area.rows; row += LENGTH) {
        const auto read = [&](int tap) {
            return to_cell<Cell>(top[(row + tap) * job.tile_pitch], job.output.invalid);
        };
        Cell sums[LENGTH];
        if (has_column)
            sum_run(job.down, area.y + row, read, sums);
        if (LARGE_BOX)
            __syncthreads();
        if (has_column)
#pragma unroll
            for (int index = 0; index < LENGTH; index++)
                cells[(row + index) * job.cell_pitch] = sums[index];
    }
}

template <bool LARGE_BOX, typename Sample, typename Cell>
__global__ void __launch_bounds__(MAX_THREADS)
    average_both_ways(const __grid_constant__ CvisPass pass, const __grid_constant__ BothWays job)
{
    extern __shared__ uint4 shared[];
    auto *tile = reinterpret_cast<Sample *>(shared);
    auto *cells = reinterpret_cast<Cell *>(reinterpret_cast<char *>(shared) + job.cells_start);
    auto *finished =
        reinterpret_cast<Sample *>(reinterpret_cast<char *>(shared) + job.finished_start);
    const int channels = pass.image.channels;
    const CvisTileArea area = block_area(pass, job.columns, TILE_ROWS);

    load_source(pass, pass.image,
                {area.x - job.left, area.y - job.down.axis.before, area.columns + job.halo,
                 area.rows + job.down.axis.taps - 1},
                tile, job.tile_pitch);
    sum_down<LARGE_BOX>(job, area, tile + (-job.left & (CHUNK_SAMPLES<Sample> - 1)) + threadIdx.x,
                        cells + threadIdx.x);
    __syncthreads();

    const int row = int(threadIdx.x % WARP);
#pragma unroll 1
    for (int run = int(threadIdx.x / WARP); run < job.columns / RUN;
         run += int(blockDim.x / WARP)) {
        const int pixel = run / channels * RUN;
        const int first = pixel * channels + run % channels;
        if (first >= area.columns)
            break;
        const Cell *start = cells + row * job.cell_pitch + first;
        const auto read = [&](int tap) { return start[tap * channels]; };
        Cell sums[RUN];
        sum_run(job.across, area.x / channels + pixel, read, sums,
                LARGE_BOX ? (job.across.axis.taps - 1) / RUN : 0);
        Sample *target = finished + row * job.output.pitch + first;
#pragma unroll
        for (int index = 0; index < RUN; index++)
            target[index * channels] = job.output.from<Sample>(sums[index]);
    }
    store_tile<Sample, uint32_t>(pass, area, finished, job.output.pitch * int(sizeof(Sample)));
}

/* Takes the widest tile that fits. Returns its shared bytes, or 0 if it would be mostly halo. */
template <typename Sample, typename Cell>
size_t fit_tile(const CvisPass &pass, bool large_box, BothWays &job)
{
    const int channels = pass.image.channels;
    const int finest = large_box && channels == 1 ? 32 : 64;
    const int step = channels == 3 ? 48 : finest;
    for (job.columns = 192; job.columns >= cvis_max(job.halo, step); job.columns -= step) {
        job.tile_pitch = int(cvis_round_up(job.left, CHUNK_SAMPLES<Sample>)) * 2 + job.columns;
        job.cell_pitch = conflict_free_pitch<Cell>(job.columns + job.halo);
        job.output.pitch = conflict_free_pitch<Sample>(job.columns);
        const int tile =
            job.tile_pitch * (TILE_ROWS + job.down.axis.taps - 1) * int(sizeof(Sample));
        const int cells = job.cell_pitch * TILE_ROWS * int(sizeof(Cell));
        const int finished = job.output.pitch * TILE_ROWS * int(sizeof(Sample));
        job.cells_start = large_box ? 0 : cvis_max(tile, finished);
        job.finished_start = large_box ? cells : 0;
        const size_t bytes = large_box ? cvis_max(tile, cells + finished) : job.cells_start + cells;
        if (bytes <= (large_box ? TURING_SHARED_BYTES : SHARED_BYTES_WITHOUT_ASKING) &&
            job.columns + job.halo <= MAX_THREADS)
            return bytes;
    }
    return 0;
}

template <typename Sample, typename Cell>
CvisStatus average_samples(const CvisPass &pass, const CvisAverage &average, CvisScratch *scratch,
                           CvisStream stream)
{
    BothWays job = {
        line_along(pass, average, true, RUN), line_along(pass, average, false, RUN),
        Output{average.down.scale * average.across.scale, pass.spare_bits, average.invalid}};
    job.left = average.across.before * pass.image.channels;
    job.halo = (average.across.taps - 1) * pass.image.channels;
    const bool large_box = job.down.shares_sums && average.down.taps >= TILE_ROWS - 1;
    const size_t shared_bytes = fit_tile<Sample, Cell>(pass, large_box, job);
    const bool slow_box = !large_box && average.across.is_box && !job.across.shares_sums &&
                          average.across.taps > 2 * RUN;
    if (shared_bytes == 0 || slow_box)
        return cvis_average_by_strips(&pass, &average, scratch, stream);
    const LaunchShape shape = {grid_over(pass, job.columns, TILE_ROWS),
                               dim3(cvis_round_up(job.columns + job.halo, WARP)), shared_bytes};
    return large_box
               ? launch_overlapped<average_both_ways<true, Sample, Cell>>(shape, stream, pass, job)
               : launch_overlapped<average_both_ways<false, Sample, Cell>>(shape, stream, pass,
                                                                           job);
}

} // namespace

CvisStatus cvis_average_cuda(const CvisPass *pass, const CvisAverage *average, CvisScratch *scratch,
                             CvisStream stream)
{
    if (cvis_suits_matrices(pass, average))
        return cvis_average_by_matrices(pass, average, stream);
    return with_types(*pass, average->invalid, [&](auto sample, auto cell) {
        return average_samples<decltype(sample), decltype(cell)>(*pass, *average, scratch, stream);
    });
}

/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */
