/* Gaussian and box blur with a large window: two launches of a kernel that sums down and stores the
 * result transposed. A block has a tall, narrow strip, a thread runs of 16 or 32 outputs down one
 * of its columns (see line.cuh). A Gaussian is bound by its FMAs, a box by reads of shared memory.
 */
#include "neighbourhood/line.cuh"
#include "neighbourhood/pass.cuh"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */

namespace
{

constexpr int RUN = 16;
constexpr int LONG_RUN = 32; /* for a box */
constexpr int STRIP_BYTES = 64;
constexpr int MAX_THREADS = 256;

/* What loads and stores move, for what the image holds. */
template <typename Stored>
using Moved = std::conditional_t<sizeof(Stored) == sizeof(Partial), uint32_t, Stored>;

struct OneWay {
    CvisTileImage source; /* the pass's image is the target */
    Line down;
    Output output;
    int first_row, rows; /* of the source, to be the target's columns */
    int channels;
    int tile_pixels = 0, tile_rows = 0;
    int finished_start = 0; /* bytes */
};

/* visit(column, row) for the thread's runs, each LENGTH rows of WIDTH columns. */
template <int LENGTH, int WIDTH, typename Visit>
__device__ __forceinline__ void for_each_run(const OneWay &job, int rows, Visit visit)
{
    const int lanes = job.tile_pixels * job.channels / WIDTH;
    const int column = int(threadIdx.x) % lanes * WIDTH;
#pragma unroll 1
    for (int row = int(threadIdx.x) / lanes * LENGTH; row < rows;
         row += int(blockDim.x) / lanes * LENGTH)
        visit(column, row);
}

__device__ __forceinline__ int transposed_index(const OneWay &job, int column, int row)
{
    return column / job.channels * job.output.pitch + row * job.channels + column % job.channels;
}

template <int LENGTH, typename In, typename Out, typename Cell>
__device__ __forceinline__ void sum_columns(const OneWay &job, int y, int rows, const In *tile,
                                            Out *finished)
{
    constexpr int PITCH = STRIP_BYTES / sizeof(In);
    for_each_run<LENGTH, 1>(job, rows, [&](int column, int row) {
        const In *top = tile + row * PITCH + column;
        const auto read = [&](int tap) {
            return to_cell<Cell>(top[tap * PITCH], job.output.invalid);
        };
        Cell sums[LENGTH];
        if constexpr (LENGTH == LONG_RUN)
            sum_box(job.down.axis.taps, read, sums);
        else
            sum_weighted(job.down.axis, read, sums,
                         job.down.axis.is_box ? (job.down.axis.taps - 1) / RUN : 0);
        finish_run(job.down, y + row, read, sums);
        Out *target = finished + transposed_index(job, column, row);
#pragma unroll
        for (int index = 0; index < LENGTH; index++)
            target[index * job.channels] = job.output.from<Out>(sums[index]);
    });
}

/* The box sums of two columns of bytes fit the halves of one word. */
__device__ __forceinline__ void sum_column_pairs(const OneWay &job, int rows, const uint8_t *tile,
                                                 uint8_t *finished)
{
    for_each_run<LONG_RUN, 2>(job, rows, [&](int column, int row) {
        const auto *top = reinterpret_cast<const uint16_t *>(tile + row * STRIP_BYTES + column);
        uint32_t sums[LONG_RUN];
        sum_box(
            job.down.axis.taps,
            [&](int tap) { return __byte_perm(top[tap * STRIP_BYTES / 2], 0, 0x4140); }, sums);
        uint8_t *left = finished + transposed_index(job, column, row);
        uint8_t *right = finished + transposed_index(job, column + 1, row);
#pragma unroll
        for (int index = 0; index < LONG_RUN; index++) {
            left[index * job.channels] = job.output.from<uint8_t>(float(int(sums[index] & 0xffff)));
            right[index * job.channels] = job.output.from<uint8_t>(float(int(sums[index] >> 16)));
        }
    });
}

template <typename In, typename Out, typename Cell>
__global__ void __launch_bounds__(MAX_THREADS, sizeof(Cell) == sizeof(float) ? 4 : 2)
    average_one_way(const __grid_constant__ CvisPass pass, const __grid_constant__ OneWay job)
{
    extern __shared__ uint4 shared[];
    auto *finished = reinterpret_cast<Out *>(reinterpret_cast<char *>(shared) + job.finished_start);
    const int x = int(blockIdx.x) * job.tile_pixels;
    const int y = int(blockIdx.y) * job.tile_rows;
    const int pixels = min(job.tile_pixels, job.source.width - x);
    const int rows = min(job.tile_rows, job.rows - y);
    const int in_channels = job.source.channels;

    load_source(pass, job.source,
                {x * in_channels, job.first_row + y - job.down.axis.before, pixels * in_channels,
                 rows + job.down.axis.taps - 1},
                reinterpret_cast<Moved<In> *>(shared), STRIP_BYTES / sizeof(Moved<In>));

    const auto *tile = reinterpret_cast<const In *>(shared);
    if (!job.down.shares_sums)
        sum_columns<RUN, In, Out, Cell>(job, job.first_row + y, rows, tile, finished);
    else if (sizeof(In) > 1 || job.down.renormalizes)
        sum_columns<LONG_RUN, In, Out, Cell>(job, job.first_row + y, rows, tile, finished);
    else if constexpr (sizeof(In) == 1)
        sum_column_pairs(job, rows, tile, finished);
    const int out_channels = pass.image.channels;
    store_tile<Moved<Out>, uint32_t>(pass, {y * out_channels, x, rows * out_channels, pixels},
                                     finished, job.output.pitch * int(sizeof(Out)));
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
        if (shared_bytes <= SHARED_BYTES_WITHOUT_ASKING)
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
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the two may be one type */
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
        down.beside_previous = across.beside_previous = false;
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

} // namespace

CvisStatus cvis_average_by_strips(const CvisPass *pass, const CvisAverage *average,
                                  CvisScratch *scratch, CvisStream stream)
{
    return with_types(*pass, average->invalid, [&](auto sample, auto cell) {
        return average_in_two_passes<decltype(sample), decltype(cell)>(*pass, *average, scratch,
                                                                       stream);
    });
}

/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */
