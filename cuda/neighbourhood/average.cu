/* Gaussian and box blur. Threads sum runs of 16 or 32 outputs along a line (see line.cuh), in
 * floats, and a warp's lanes take lines side by side, so no read of shared memory conflicts.
 *
 * A window whose halo fits takes one kernel: down the columns of a tile into floats in shared
 * memory, then across. A larger one takes two launches of a kernel that sums down and stores the
 * result transposed. Both are bound by instructions: one read a cell and one FMA a tap. */
#include <type_traits>

#include "core/overlap.cuh"
#include "neighbourhood/line.cuh"
#include "neighbourhood/store.cuh"

namespace
{

constexpr int RUN = 16;
constexpr int LONG_RUN = 32;
constexpr int TILE_ROWS = 32;
constexpr int STRIP_BYTES = 64; /* across a tile that is only summed down */
constexpr int MAX_THREADS = 256;
constexpr int MAX_SHARED_BYTES = 48 * 1024;

/* What loads and stores move, for what the image holds. */
template <typename Stored>
using Moved = std::conditional_t<sizeof(Stored) == sizeof(Partial), uint32_t, Stored>;

template <typename Cell, typename Stored>
__device__ __forceinline__ Cell to_cell(Stored stored, CvisBlurInvalid invalid)
{
    if constexpr (std::is_same_v<Stored, Partial>) {
        return stored;
    } else {
        const float value = cvis_sample_value(stored, sizeof(Stored));
        if constexpr (std::is_same_v<Cell, float>)
            return value;
        else
            return cvis_is_valid(value, invalid) ? Partial{value, 1} : Partial{0, -0.0F};
    }
}

struct Output {
    float scale;
    int spare_bits;
    CvisBlurInvalid invalid;
    int pitch = 0; /* of the finished tile: an odd number of words, or of Partials */

    template <typename Stored, typename Cell>
    __device__ __forceinline__ Stored from(Cell cell) const
    {
        if constexpr (std::is_same_v<Stored, Partial>)
            return {cell.sum * scale, cell.weight * scale};
        else if constexpr (std::is_same_v<Cell, float>)
            return Stored(cvis_sample_bits(cell * scale, sizeof(Stored), spare_bits));
        else
            return Stored(cell.weight > 0 ? cvis_sample_bits(__fdividef(cell.sum, cell.weight),
                                                             sizeof(Stored), 0)
                                          : cvis_invalid_bits(invalid));
    }
};

template <typename Cell, typename Read>
__device__ __forceinline__ void sum_run(const Line &line, int position, Read read,
                                        Cell (&sums)[RUN])
{
    if (line.shares_sums)
        sum_box(line.axis.taps, read, sums);
    else
        sum_weighted(line.axis, read, sums);
    finish_run(line, position, read, sums);
}

struct BothWays {
    Line down, across;
    Output output;
    int columns = 0;        /* samples across a tile, without its halo */
    int left = 0, halo = 0; /* samples before those, and before and after together */
    int tile_pitch = 0, cell_pitch = 0;
    int cells_start = 0; /* bytes */
};

template <typename Sample, typename Cell>
__global__ void __launch_bounds__(MAX_THREADS)
    average_both_ways(const __grid_constant__ CvisPass pass, const __grid_constant__ BothWays job)
{
    extern __shared__ uint4 shared[];
    auto *tile = reinterpret_cast<Sample *>(shared);
    auto *cells = reinterpret_cast<Cell *>(reinterpret_cast<char *>(shared) + job.cells_start);
    const int channels = pass.image.channels;
    const CvisTileArea area = block_area(pass, job.columns, TILE_ROWS);

    let_next_kernel_start();
    wait_for_previous_kernel();
    load_tile(block_plane(pass.source), pass.image,
              {area.x - job.left, area.y - job.down.axis.before, area.columns + job.halo,
               area.rows + job.down.axis.taps - 1},
              tile, job.tile_pitch);

    Cell sums[RUN];
    const int column = int(threadIdx.x);
#pragma unroll 1
    for (int row = 0; row < area.rows && column < area.columns + job.halo; row += RUN) {
        const Sample *top =
            tile + row * job.tile_pitch + (-job.left & (CHUNK_SAMPLES<Sample> - 1)) + column;
        const auto read = [&](int tap) {
            return to_cell<Cell>(top[tap * job.tile_pitch], job.output.invalid);
        };
        sum_run(job.down, area.y + row, read, sums);
#pragma unroll
        for (int index = 0; index < RUN; index++)
            cells[(row + index) * job.cell_pitch + column] = sums[index];
    }
    __syncthreads();

    const int row = int(threadIdx.x % 32);
#pragma unroll 1
    for (int run = int(threadIdx.x / 32); run < job.columns / RUN; run += int(blockDim.x / 32)) {
        const int pixel = run / channels * RUN;
        const int first = pixel * channels + run % channels;
        if (first >= area.columns)
            break;
        const Cell *start = cells + row * job.cell_pitch + first;
        sum_run(
            job.across, area.x / channels + pixel, [&](int tap) { return start[tap * channels]; },
            sums);
        Sample *target = tile + row * job.output.pitch + first;
#pragma unroll
        for (int index = 0; index < RUN; index++)
            target[index * channels] = job.output.from<Sample>(sums[index]);
    }
    store_tile<Sample, uint32_t>(pass, area, tile, job.output.pitch * int(sizeof(Sample)));
}

struct OneWay {
    CvisTileImage source; /* the pass's image is the target */
    Line down;
    Output output;
    int first_row, rows; /* of the source, to be the target's columns */
    int channels;
    int tile_pixels = 0, tile_rows = 0;
    int finished_start = 0; /* bytes */
};

template <int LENGTH, typename In, typename Out, typename Cell>
__device__ __forceinline__ void sum_and_transpose(const OneWay &job, int y, int rows,
                                                  const In *tile, Out *finished)
{
    constexpr int PITCH = STRIP_BYTES / sizeof(In);
    const int columns = job.tile_pixels * job.channels;
    const int column = int(threadIdx.x) % columns;
    Out *target = finished + column / job.channels * job.output.pitch + column % job.channels;
#pragma unroll 1
    for (int row = int(threadIdx.x) / columns * LENGTH; row < rows;
         row += int(blockDim.x) / columns * LENGTH) {
        const In *top = tile + row * PITCH + column;
        const auto read = [&](int tap) {
            return to_cell<Cell>(top[tap * PITCH], job.output.invalid);
        };
        Cell sums[LENGTH];
        if constexpr (LENGTH != LONG_RUN) {
            sum_weighted(job.down.axis, read, sums);
        } else if constexpr (sizeof(In) < 4 && std::is_same_v<Cell, float>) {
            int whole[LENGTH];
            sum_box(job.down.axis.taps, [&](int tap) { return int(top[tap * PITCH]); }, whole);
            for (int index = 0; index < LENGTH; index++)
                sums[index] = float(whole[index]);
        } else {
            sum_box(job.down.axis.taps, read, sums);
        }
        finish_run(job.down, y + row, read, sums);
#pragma unroll
        for (int index = 0; index < LENGTH; index++)
            target[(row + index) * job.channels] = job.output.from<Out>(sums[index]);
    }
}

template <typename In, typename Out, typename Cell>
__global__ void __launch_bounds__(MAX_THREADS)
    average_one_way(const __grid_constant__ CvisPass pass, const __grid_constant__ OneWay job)
{
    extern __shared__ uint4 shared[];
    auto *finished = reinterpret_cast<Out *>(reinterpret_cast<char *>(shared) + job.finished_start);
    const int x = int(blockIdx.x) * job.tile_pixels;
    const int y = int(blockIdx.y) * job.tile_rows;
    const int pixels = min(job.tile_pixels, job.source.width - x);
    const int rows = min(job.tile_rows, job.rows - y);
    const int in_channels = job.source.channels;

    let_next_kernel_start();
    wait_for_previous_kernel();
    load_tile(block_plane(pass.source), job.source,
              {x * in_channels, job.first_row + y - job.down.axis.before, pixels * in_channels,
               rows + job.down.axis.taps - 1},
              reinterpret_cast<Moved<In> *>(shared), STRIP_BYTES / sizeof(Moved<In>));

    const auto *tile = reinterpret_cast<const In *>(shared);
    if (job.down.shares_sums)
        sum_and_transpose<LONG_RUN, In, Out, Cell>(job, job.first_row + y, rows, tile, finished);
    else
        sum_and_transpose<RUN, In, Out, Cell>(job, job.first_row + y, rows, tile, finished);
    const int out_channels = pass.image.channels;
    store_tile<Moved<Out>, uint32_t>(pass, {y * out_channels, x, rows * out_channels, pixels},
                                     finished, job.output.pitch * int(sizeof(Out)));
}

/* Shared sums are added in an order that depends on the position. Only 8-bit ones are exact in any
 * order, as they must be for a rolled image to give the rolled result. */
Line line_along(const CvisPass &pass, const CvisAverage &average, bool down, int run)
{
    const CvisAxis &axis = down ? average.down : average.across;
    const CvisBorder border = pass.image.border;
    const bool rolls = border == CVIS_BORDER_WRAP || (border == CVIS_BORDER_WRAP_X && !down);
    return {axis, axis.is_box && axis.taps >= run - 1 && (pass.sample_bytes == 1 || !rolls),
            border == CVIS_BORDER_IGNORE, down ? pass.image.height : pass.image.width};
}

/* The least pitch for `count` values with which the rows of a warp fall into different banks. */
template <typename Value>
int conflict_free_pitch(int count)
{
    constexpr int PER_WORD = sizeof(Value) < 4 ? 4 / sizeof(Value) : 1;
    return (cvis_div_up(count, PER_WORD) | 1) * PER_WORD;
}

/* Takes the widest tile that fits. Returns its shared bytes, or 0 if it would be mostly halo. */
template <typename Sample, typename Cell>
size_t fit_tile(const CvisPass &pass, BothWays &job)
{
    const int step = pass.image.channels == 3 ? 48 : 64;
    for (job.columns = 192; job.columns >= cvis_max(job.halo, step); job.columns -= step) {
        job.tile_pitch = int(cvis_round_up(job.left, CHUNK_SAMPLES<Sample>)) * 2 + job.columns;
        job.cell_pitch = conflict_free_pitch<Cell>(job.columns + job.halo);
        job.output.pitch = conflict_free_pitch<Sample>(job.columns);
        job.cells_start = cvis_max(job.tile_pitch * (TILE_ROWS + job.down.axis.taps - 1),
                                   job.output.pitch * TILE_ROWS) *
                          int(sizeof(Sample));
        const size_t bytes = job.cells_start + sizeof(Cell) * job.cell_pitch * TILE_ROWS;
        if (bytes <= MAX_SHARED_BYTES && job.columns + job.halo <= MAX_THREADS)
            return bytes;
    }
    return 0;
}

template <typename In, typename Out, typename Cell>
CvisStatus launch_one_way(const CvisPass &pass, OneWay job, CvisStream stream)
{
    const int row_bytes = job.channels == 3 ? STRIP_BYTES / 4 * 3 : STRIP_BYTES;
    const int columns = row_bytes / int(sizeof(In));
    job.tile_pixels = columns / job.channels;
    size_t shared_bytes = 0;
    for (job.tile_rows = 256;; job.tile_rows -= LONG_RUN) {
        job.output.pitch = conflict_free_pitch<Out>(job.tile_rows * job.channels);
        job.finished_start = STRIP_BYTES * (job.tile_rows + job.down.axis.taps - 1);
        shared_bytes = job.finished_start + sizeof(Out) * job.output.pitch * job.tile_pixels;
        if (shared_bytes <= MAX_SHARED_BYTES)
            break;
    }
    dim3 grid = grid_covering(job.source.width, job.rows, dim3(job.tile_pixels, job.tile_rows));
    grid.z = pass.count;
    const int runs =
        cvis_min(MAX_THREADS / columns, job.tile_rows / (job.down.shares_sums ? LONG_RUN : RUN));
    return launch_overlapped<average_one_way<In, Out, Cell>>(
        {grid, dim3(runs * columns), shared_bytes}, stream, pass, job);
}

/* The image between the two passes, where `pass` has `rows` rows. */
template <typename Middle>
CvisTileImage transposed(const CvisPass &pass, CvisBlurInvalid invalid, int rows)
{
    CvisTileImage image = pass.image;
    image.width = rows;
    image.height = pass.image.width;
    if (image.border == CVIS_BORDER_WRAP_X)
        image.border = CVIS_BORDER_WRAP;
    if (std::is_same_v<Middle, Partial>) {
        image.channels *= 2;
        for (size_t channel = 0; channel < CVIS_MAX_TILE_CHANNELS / 2; channel++) {
            const float value = cvis_sample_value(pass.image.fill[channel], pass.sample_bytes);
            const Partial fill = cvis_is_valid(value, invalid) ? Partial{value, 1} : Partial{};
            memcpy(&image.fill[2 * channel], &fill, sizeof fill);
        }
    }
    return image;
}

/* Partials are larger than samples, so they go in bands of rows that fit one frame. */
template <typename Sample, typename Cell>
CvisStatus average_in_two_passes(const CvisPass &pass, const CvisAverage &average,
                                 CvisScratch *scratch, CvisStream stream)
{
    using Middle = std::conditional_t<std::is_same_v<Cell, Partial>, Partial, Sample>;
    const int channels = pass.image.channels;
    const int band = cvis_max(pass.image.height / int(sizeof(Middle) / sizeof(Sample)), 1);
    CvisPlanes middle;
    CVIS_TRY(cvis_scratch_planes(scratch, CVIS_MEMORY_CUDA, band * channels * int(sizeof(Middle)),
                                 pass.image.width, pass.count, &middle));
    for (int y = 0; y < pass.image.height; y += band) {
        const int rows = cvis_min(band, pass.image.height - y);
        CvisPass down = pass;
        CvisPass across = pass;
        down.image = transposed<Middle>(pass, average.invalid, rows);
        down.kept_bits = 0;
        down.target = across.source = middle;
        across.target.first.data = cvis_row(pass.target.first, y);
        CVIS_TRY((launch_one_way<Sample, Middle, Cell>(
            down,
            {pass.image, line_along(pass, average, true, LONG_RUN),
             Output{average.down.scale, 0, average.invalid}, y, rows, channels},
            stream)));
        CVIS_TRY((launch_one_way<Middle, Sample, Cell>(
            across,
            {down.image, line_along(pass, average, false, LONG_RUN),
             Output{average.across.scale, pass.spare_bits, average.invalid}, 0, pass.image.width,
             channels},
            stream)));
    }
    return CVIS_OK;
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
    const size_t shared_bytes = fit_tile<Sample, Cell>(pass, job);
    if (shared_bytes == 0)
        return average_in_two_passes<Sample, Cell>(pass, average, scratch, stream);
    return launch_overlapped<average_both_ways<Sample, Cell>>(
        {grid_over(pass, job.columns, TILE_ROWS), dim3(cvis_round_up(job.columns + job.halo, 32)),
         shared_bytes},
        stream, pass, job);
}

} // namespace

CvisStatus cvis_average_cuda(const CvisPass *pass, const CvisAverage *average, CvisScratch *scratch,
                             CvisStream stream)
{
    if (cvis_suits_matrices(pass, average))
        return cvis_average_by_matrices(pass, average, stream);
    const bool all_valid = average->invalid == CVIS_BLUR_ALL_VALID;
    auto *run = average_samples<uint8_t, float>;
    if (pass->sample_bytes == 2)
        run = all_valid ? average_samples<uint16_t, float> : average_samples<uint16_t, Partial>;
    else if (pass->sample_bytes == sizeof(float))
        run = all_valid ? average_samples<uint32_t, float> : average_samples<uint32_t, Partial>;
    return run(*pass, *average, scratch, stream);
}
