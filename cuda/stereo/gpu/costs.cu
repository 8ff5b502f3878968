/* Matching costs, averaged along the columns before they are stored. A warp walks down a stretch of
 * four columns, and a lane has four disparities of each: those 16 costs need only seven pixels of
 * the right eye. Sixteen lanes each fetch what all need of one left pixel. Shared memory allows few
 * warps, so the next batch's loads are always under way. Bound by arithmetic. Where the disparities
 * need only half a warp, it has two GROUPS of columns. */
#include "stereo/cost.h"
#include "stereo/gpu/launch.cuh"
#include "stereo/gpu/ring.cuh"

namespace
{

constexpr int COLUMNS = 4;
constexpr int ROWS = 4;         /* a batch */
constexpr int SLICE = 4 * WARP; /* disparities */
constexpr int COLUMN_BYTES = WARP * sizeof(uint2);
constexpr int SLOT_BYTES = COLUMNS * COLUMN_BYTES;

struct alignas(16) LeftPixel {
    StereoFeatures features;
    uint32_t mask;
};

struct alignas(16) Mean {
    Window window;
    uint32_t reciprocal;
};

struct Batch {
    uint4 census[ROWS][2], levels[ROWS][2]; /* the right eye's entries from 4 before the lane's */
    LeftPixel left;
    StereoArms arms;

    [[nodiscard]] __device__ StereoFeatures right(int row, int entry) const
    {
        const auto pick = [&](const uint4 *two) {
            const uint32_t eight[] = {two[0].x, two[0].y, two[0].z, two[0].w,
                                      two[1].x, two[1].y, two[1].z, two[1].w};
            return eight[4 + entry];
        };
        return {pick(census[row]), pick(levels[row])};
    }
};

/* Rows off the image may be anything, since no window holds them. */
__device__ __forceinline__ Batch load_batch(const StereoJob &job, int x, int first, int lag,
                                            int disparity)
{
    const auto row_at = [&](int y) { return cvis_clamp(y, 0, job.height - 1); };
    Batch batch;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const int index = stereo_right_index(&job, x - disparity - 4, row_at(first + row));
#pragma unroll
        for (int half = 0; half < 2; half++) {
            batch.census[row][half] =
                __ldg(reinterpret_cast<const uint4 *>(job.right_census + index) + half);
            batch.levels[row][half] =
                __ldg(reinterpret_cast<const uint4 *>(job.right_levels + index) + half);
        }
    }
    const int column = x + int(threadIdx.x) % COLUMNS;
    const int y = first + int(threadIdx.x) / COLUMNS % ROWS;
    const int index = stereo_index(&job, column, row_at(y));
    batch.left = {{job.census[index], job.levels[index]}, job.census_masks[index]};
    batch.arms = lag ? job.arms[STEREO_COLUMNS][stereo_index(&job, column, row_at(y - ROWS - lag))]
                     : StereoArms{};
    return batch;
}

__device__ __forceinline__ uint32_t means_of(uint2 low, uint2 high, uint32_t reciprocal)
{
    constexpr uint32_t HALF = BOTH_HALVES << (STEREO_SHORT_MEAN - 1);
    return join_high_bytes((high.x - low.x) * reciprocal + HALF,
                           (high.y - low.y) * reciprocal + HALF);
}

/* 255 in the byte of each disparity whose match is in view. */
__device__ __forceinline__ uint32_t bytes_in_view(const StereoJob &job, int x, int disparity)
{
    uint32_t bytes = 0;
    for (int byte = 0; byte < 4; byte++)
        bytes |= stereo_match_in_view(&job, x, disparity + byte) ? 255U << 8 * byte : 0;
    return bytes;
}

template <int GROUPS>
__global__ void __launch_bounds__(WARP) costs_kernel(STEREO_JOB job, Ring ring, int stretch)
{
    extern __shared__ uint2 ring_words[];
    __shared__ LeftPixel all_lefts[GROUPS][ROWS][COLUMNS];
    __shared__ Mean all_means[GROUPS][ROWS][COLUMNS];

    const int lane = int(threadIdx.x);
    const int group = GROUPS == 1 ? 0 : lane / (WARP / GROUPS);
    const int member = lane - group * (WARP / GROUPS);
    auto &lefts = all_lefts[group];
    auto &means = all_means[group];
    /* Lanes and columns past the volume repeat the work of others, or store nothing. */
    const int disparity = min(int(blockIdx.y) * SLICE + 4 * member, job.depth - 4);
    const int x = COLUMNS * (GROUPS * int(blockIdx.x) + group);
    const int columns = min(job.width - x, COLUMNS);
    const int start = int(blockIdx.z) * stretch;
    const int stop = min(start + stretch, job.height);
    const StereoLine line = stereo_line(&job, STEREO_COLUMNS, x);
    const uint32_t outside = stereo_outside_cost(&job.params) * 0x01010101U;
    uint2 *own_ring = ring_words + lane;
    uint2 sums[COLUMNS] = {};
    uint32_t in_view[COLUMNS];
#pragma unroll
    for (int column = 0; column < COLUMNS; column++)
        in_view[column] = bytes_in_view(job, x + column, disparity);

    /* A round adds one batch's costs and takes the means that the round before made possible: the
     * two do not wait for each other. Whole batches of means start at `start`. */
    int first = start + ring.lag - cvis_div_up(ring.lag + 1 + min(start, ring.lag), ROWS) * ROWS;
    Batch batch = load_batch(job, x, first, ring.lag, disparity);
    for (int slot = 0; first - ROWS - ring.lag < stop;
         first += ROWS, slot = ring.after(slot, ROWS)) {
        const Batch ahead = load_batch(job, x, first + ROWS, ring.lag, disparity);
        const int own_row = lane / COLUMNS % ROWS;
        const Mean own = {
            ring.window(ring.after(slot, ring.slots - ROWS + own_row), batch.arms, SLOT_BYTES),
            stereo_reciprocal(stereo_span(batch.arms), STEREO_SHORT_MEAN)};
        __syncwarp();
        if (member < ROWS * COLUMNS) {
            lefts[own_row][lane % COLUMNS] = batch.left;
            means[own_row][lane % COLUMNS] = own;
        }
        __syncwarp();

        uint2 new_sums[ROWS][COLUMNS];
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const int y = first - ROWS - ring.lag + row;
            const int stored = y >= start && y < stop ? columns : 0;
            uint8_t *target = costs_along(line.costs + disparity, y, line.cost_step);
#pragma unroll
            for (int column = 0; column < COLUMNS; column++, target += job.depth) {
                const LeftPixel left = lefts[row][column];
                const auto cost = [&](int d) {
                    return stereo_cost(&job.params, left.features, left.mask,
                                       batch.right(row, column - d));
                };
                sums[column].x += cost(0) + (cost(2) << 16);
                sums[column].y += cost(1) + (cost(3) << 16);
                new_sums[row][column] = sums[column];

                const Mean mean = means[row][column];
                const uint32_t word =
                    means_of(sums_at<uint2>(own_ring, column * COLUMN_BYTES + mean.window.low),
                             sums_at<uint2>(own_ring, column * COLUMN_BYTES + mean.window.high),
                             mean.reciprocal);
                store_if(column < stored, target,
                         (word & in_view[column]) | (outside & ~in_view[column]));
            }
        }
#pragma unroll
        for (int pixel = 0; pixel < ROWS * COLUMNS; pixel++)
            sums_at<uint2>(own_ring, pixel % COLUMNS * COLUMN_BYTES +
                                         ring.after(slot, pixel / COLUMNS) * SLOT_BYTES) =
                new_sums[pixel / COLUMNS][pixel % COLUMNS];
        batch = ahead;
    }
}

/* More stretches fill the GPU more evenly, but each computes an arm's length more at both ends. */
template <int GROUPS>
CvisStatus choose_stretch(const StereoJob &job, Ring ring, int warps_a_stretch, int *stretch)
{
    int processors = 0;
    int warps_each = 0;
    CVIS_TRY(count_multiprocessors(&processors));
    CVIS_TRY(cvis_cuda_status(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&warps_each, costs_kernel<GROUPS>, WARP,
                                                      size_t(ring.slots) * SLOT_BYTES),
        "measure the GPU"));
    int least_time = INT32_MAX;
    for (int count = 1; count <= 16; count++) {
        const int rows = int(cvis_round_up(cvis_div_up(job.height, count), ROWS));
        const int time = cvis_div_up(count * warps_a_stretch, processors * warps_each) *
                         (rows + 2 * ring.lag + 3 * ROWS);
        if (time < least_time) {
            least_time = time;
            *stretch = rows;
        }
    }
    return CVIS_OK;
}

template <int GROUPS>
CvisStatus launch_costs(const StereoJob &job, CvisStream stream)
{
    const Ring ring = Ring::holding(stereo_short_arm(&job.params), ROWS);
    const int across = cvis_div_up(job.width, GROUPS * COLUMNS);
    const int slices = cvis_div_up(job.depth, SLICE);
    int stretch = job.height;
    CVIS_TRY(choose_stretch<GROUPS>(job, ring, across * slices, &stretch));
    const LaunchShape shape = {dim3(across, slices, cvis_div_up(job.height, stretch)), dim3(WARP),
                               size_t(ring.slots) * SLOT_BYTES};
    return launch(costs_kernel<GROUPS>, shape, stream, job, ring, stretch);
}

} // namespace

/* A launch of its own for the half slice that ends a deeper volume measures slower. */
CvisStatus stereo_costs_cuda(const StereoJob *job, CvisStream stream)
{
    return job->depth <= SLICE / 2 ? launch_costs<2>(*job, stream) : launch_costs<1>(*job, stream);
}
