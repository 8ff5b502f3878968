/* The median, then regions by union-find: within each tile in shared memory, and across tiles in
 * global memory. Most regions prove themselves within a tile, and are never joined, which keeps
 * the global trees tiny. Bound by latency. */
#include "stereo/blanks.h"
#include "stereo/gpu/launch.cuh"
#include "stereo/speckles.h"

namespace
{

constexpr int TILE_WIDTH = WARP;
constexpr int TILE_HEIGHT = 16;
constexpr int TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT;

__device__ __forceinline__ uint32_t find_root(const volatile uint32_t *labels, uint32_t index)
{
    for (uint32_t parent = labels[index]; parent != index; parent = labels[index])
        index = parent;
    return index;
}

__device__ __forceinline__ void join(uint32_t *labels, uint32_t first, uint32_t second)
{
    first = find_root(labels, first);
    second = find_root(labels, second);
    while (first != second) {
        const uint32_t child = max(first, second);
        second = min(first, second);
        /* If another thread gave the child a parent first, that is joined in its place. */
        const uint32_t parent = atomicMin(&labels[child], second);
        first = parent == child ? second : parent;
    }
}

enum Standing : uint8_t {
    SETTLED, /* invalid, in the margin, or kept whatever its region joins */
    TILE_ROOT,
    MEMBER,
};

__global__ void __launch_bounds__(TILE_PIXELS) label_tiles(STEREO_JOB job)
{
    __shared__ uint32_t labels[TILE_PIXELS];
    __shared__ uint32_t counts[TILE_PIXELS];
    __shared__ uint16_t values[TILE_PIXELS];
    __shared__ uint32_t run_starts[TILE_HEIGHT];
    follow_previous_kernel();

    const int2 at = thread_position();
    const int lane = int(threadIdx.x);
    const int row = int(threadIdx.y);
    const int own = row * TILE_WIDTH + lane;
    const bool inside = at.x < job.width && at.y < job.height;
    const int index = stereo_index(&job, at.x, at.y);
    const int value = inside && !stereo_is_blank(&job, at.x, at.y) ? stereo_median(&job, index) : 0;

    /* A run of linked pixels in a row acts through its first. */
    const int left_value = __shfl_up_sync(ALL_LANES, value, 1);
    const uint32_t starts =
        __ballot_sync(ALL_LANES, lane == 0 || !stereo_linked(value, left_value));
    const int run_start = 31 - __clz(int(starts & (ALL_LANES >> (31 - lane))));
    const int run = row * TILE_WIDTH + run_start;
    labels[own] = run;
    counts[own] = 0;
    values[own] = uint16_t(value);
    if (lane == 0)
        run_starts[row] = starts;
    __syncthreads();

    const uint32_t links_up =
        __ballot_sync(ALL_LANES, row > 0 && stereo_linked(value, values[own - TILE_WIDTH]));
    const uint32_t new_links = links_up & (starts | run_starts[max(row - 1, 0)] | ~(links_up << 1));
    if (new_links >> lane & 1)
        join(labels, run, own - TILE_WIDTH);
    __syncthreads();

    const uint32_t root = find_root(labels, run);
    if (lane == TILE_WIDTH - 1 || starts >> (lane + 1) & 1)
        atomicAdd(&counts[root], lane + 1 - run_start);
    __syncthreads();

    if (!inside)
        return;
    job.filtered[index] = uint16_t(value);
    if (!value || stereo_keeps(&job, counts[root])) {
        job.standings[index] = SETTLED;
        return;
    }
    const bool is_root = root == uint32_t(own);
    job.standings[index] = is_root ? TILE_ROOT : MEMBER;
    job.labels[index] = stereo_index(&job, at.x - lane + int(root % TILE_WIDTH),
                                     at.y - row + int(root / TILE_WIDTH));
    if (is_root)
        job.region_sizes[index] = counts[root];
}

/* A block has a tile's top edge in one warp, and its left edge in the other. */
__global__ void join_tiles(STEREO_JOB job)
{
    follow_previous_kernel();
    const bool top = threadIdx.y == 0;
    const int along = int(threadIdx.x);
    const int x = int(blockIdx.x) * TILE_WIDTH + (top ? along : 0);
    const int y = int(blockIdx.y) * TILE_HEIGHT + (top ? 0 : along);
    if (x >= job.width || y >= job.height || (!top && along >= TILE_HEIGHT))
        return;
    const int own = stereo_index(&job, x, y);
    const int other = own - (top ? job.pitch : 1);
    const bool own_settled = job.standings[own] == SETTLED;
    const bool other_settled = job.standings[other] == SETTLED;
    if ((own_settled && other_settled) || !stereo_linked(job.filtered[own], job.filtered[other]))
        return;
    if (own_settled || other_settled)
        job.region_sizes[job.labels[own_settled ? other : own]] = TILE_PIXELS;
    else
        join(job.labels, own, other);
}

__device__ __forceinline__ void gather_size(const StereoJob *job, int x, int y)
{
    const uint32_t index = stereo_index(job, x, y);
    if (job->standings[index] != TILE_ROOT)
        return;
    const uint32_t root = find_root(job->labels, index);
    if (root == index)
        return;
    job->labels[index] = root;
    atomicAdd(&job->region_sizes[root], job->region_sizes[index]);
}

__device__ __forceinline__ void remove_speckle(const StereoJob *job, int x, int y)
{
    const int index = stereo_index(job, x, y);
    if (job->standings[index] != SETTLED &&
        !stereo_keeps(job, job->region_sizes[find_root(job->labels, index)]))
        job->filtered[index] = 0;
}

/* Most pixels are settled, so a thread looks at four at once. */
template <auto FUNCTION>
__global__ void unsettled_kernel(STEREO_JOB job)
{
    follow_previous_kernel();
    const int2 at = thread_position();
    const int first = 4 * at.x;
    if (first >= job.width || at.y >= job.height ||
        *reinterpret_cast<const uint32_t *>(job.standings + stereo_index(&job, first, at.y)) ==
            SETTLED)
        return;
    for (int x = first; x < first + 4; x++)
        FUNCTION(&job, x, at.y);
}

} // namespace

CvisStatus stereo_despeckle_cuda(const StereoJob *job, CvisStream stream)
{
    const dim3 tile(TILE_WIDTH, TILE_HEIGHT);
    const dim3 tiles = grid_covering(job->width, job->height, tile);
    CVIS_TRY(launch_overlapped<label_tiles>({tiles, tile}, stream, *job));
    CVIS_TRY(launch_overlapped<join_tiles>({tiles, dim3(WARP, 2)}, stream, *job));
    const LaunchShape fours = {grid_covering(cvis_div_up(job->width, 4), job->height, tile), tile};
    CVIS_TRY(launch_overlapped<unsettled_kernel<gather_size>>(fours, stream, *job));
    return launch_overlapped<unsettled_kernel<remove_speckle>>(fours, stream, *job);
}
