/* Half of an aggregation pass, in place. A warp walks a line, four disparities a lane, with the
 * next batch's costs on their way into registers. Bound by latency, as long rings allow few warps.
 */
#include "stereo/gpu/launch.cuh"
#include "stereo/gpu/ring.cuh"

namespace
{

constexpr int BATCH = 16;

/* What one lane works out, for all, of one step: the cost that goes in, and the mean that comes
 * out. */
struct alignas(16) Step {
    Window window;
    uint32_t reciprocal, weight;
};

struct Batch {
    uint32_t costs[BATCH];
    StereoArms arms;
    uint32_t total_weight, weight;
};

/* Positions off the line may be anything, since no window holds them. */
__device__ __forceinline__ Batch load_batch(const StereoJob &job, StereoAveraging how,
                                            const StereoLine &line, int first, int lag)
{
    const auto inside = [&](int position) { return cvis_clamp(position, 0, line.length - 1); };
    Batch batch;
#pragma unroll
    for (int step = 0; step < BATCH; step++)
        batch.costs[step] = *reinterpret_cast<const uint32_t *>(
            costs_along(line.costs, inside(first + step), line.cost_step));
    const int own = first + int(threadIdx.x) % BATCH;
    const int behind = line.first + inside(own - lag) * line.step;
    batch.arms = job.arms[how.axis][behind];
    batch.total_weight = stereo_total_weight(&job, how, behind);
    batch.weight = stereo_weight(&job, how, line.first + inside(own) * line.step);
    return batch;
}

__device__ __forceinline__ uint32_t means_of(uint4 low, uint4 high, uint32_t reciprocal)
{
    const auto mean = [&](uint32_t sum) { return stereo_mean(sum, reciprocal, STEREO_EXACT_MEAN); };
    return mean(high.x - low.x) | mean(high.y - low.y) << 8 | mean(high.z - low.z) << 16 |
           mean(high.w - low.w) << 24;
}

/* Fewer `lanes` than a warp's have disparities where the ring would not fit. */
__global__ void __launch_bounds__(WARP)
    average_kernel(STEREO_JOB job, StereoAveraging how, Ring ring, int lanes)
{
    extern __shared__ uint4 ring_words[];
    __shared__ Step steps[BATCH];

    const int lane = int(threadIdx.x);
    const int slot_bytes = lanes * int(sizeof(uint4));
    const int disparity = 4 * (int(blockIdx.x) * lanes + lane);
    const bool active = lane < lanes && disparity < job.depth;
    StereoLine line = stereo_line(&job, how.axis, int(blockIdx.y));
    line.costs += active ? disparity : 0;
    uint4 *own_ring = ring_words + lane;
    uint4 sums = {};

    Batch ahead = load_batch(job, how, line, -1, ring.lag);
    for (int first = -1, slot = 0; first - ring.lag < line.length;
         first += BATCH, slot = ring.after(slot, BATCH)) {
        const Batch batch = ahead;
        ahead = load_batch(job, how, line, first + BATCH, ring.lag);
        __syncwarp();
        if (lane < BATCH)
            steps[lane] = {ring.window(ring.after(slot, lane), batch.arms, slot_bytes),
                           stereo_reciprocal(batch.total_weight, STEREO_EXACT_MEAN), batch.weight};
        __syncwarp();
        if (!active)
            continue;

#pragma unroll
        for (int step = 0; step < BATCH; step++) {
            const auto weighted = [&](int byte) {
                return (batch.costs[step] >> 8 * byte & 255) * steps[step].weight;
            };
            sums = make_uint4(sums.x + weighted(0), sums.y + weighted(1), sums.z + weighted(2),
                              sums.w + weighted(3));
            sums_at<uint4>(own_ring, ring.after(slot, step) * slot_bytes) = sums;
        }
        uint32_t means[BATCH];
#pragma unroll
        for (int step = 0; step < BATCH; step++)
            means[step] =
                means_of(sums_at<uint4>(own_ring, steps[step].window.low),
                         sums_at<uint4>(own_ring, steps[step].window.high), steps[step].reciprocal);
#pragma unroll
        for (int step = 0; step < BATCH; step++)
            if (unsigned(first - ring.lag + step) < unsigned(line.length))
                *reinterpret_cast<uint32_t *>(
                    costs_along(line.costs, first - ring.lag + step, line.cost_step)) = means[step];
    }
}

} // namespace

CvisStatus stereo_average_cuda(const StereoJob *job, StereoAveraging how, CvisStream stream)
{
    constexpr size_t MOST_RING_BYTES = size_t{47} * 1024;
    const Ring ring = Ring::holding(stereo_longest_arm(&job->params, how.axis), BATCH);
    int lanes = WARP;
    while (sizeof(uint4) * ring.slots * lanes > MOST_RING_BYTES)
        lanes /= 2;
    const LaunchShape shape = {
        dim3(cvis_div_up(job->depth, 4 * lanes), stereo_line_count(job, how.axis)), dim3(WARP),
        sizeof(uint4) * ring.slots * lanes};
    return launch(average_kernel, shape, stream, *job, how, ring, lanes);
}
