/* The mean of costs along arms. A warp walks a stretch of one line, four disparities a lane, and
 * keeps running sums in a ring in shared memory: any window is the difference of two of them. Means
 * come out an arm's length behind the costs that go in, so the volume can be changed in place.
 * Computing costs is bound by arithmetic, and the other passes by memory. */
#include "stereo/cost.h"
#include "stereo/gpu/launch.cuh"

namespace
{

constexpr int BATCH = 16;

struct ShortSums {
    static constexpr bool WIDE = false;
    uint2 pairs;

    __device__ void add(uint2 costs, uint32_t /* weight */)
    {
        pairs.x += costs.x;
        pairs.y += costs.y;
    }

    [[nodiscard]] __device__ uint32_t mean_since(ShortSums earlier, uint32_t reciprocal) const
    {
        constexpr uint32_t HALF = 128 * BOTH_HALVES;
        return join_high_bytes((pairs.x - earlier.pairs.x) * reciprocal + HALF,
                               (pairs.y - earlier.pairs.y) * reciprocal + HALF);
    }
};

struct WideSums {
    static constexpr bool WIDE = true;
    uint4 sums;

    __device__ void add(uint2 costs, uint32_t weight)
    {
        sums.x += (costs.x & UINT16_MAX) * weight;
        sums.y += (costs.y & UINT16_MAX) * weight;
        sums.z += (costs.x >> 16) * weight;
        sums.w += (costs.y >> 16) * weight;
    }

    [[nodiscard]] __device__ uint32_t mean_since(WideSums earlier, uint32_t reciprocal) const
    {
        return stereo_mean(sums.x - earlier.sums.x, reciprocal, WIDE) |
               stereo_mean(sums.y - earlier.sums.y, reciprocal, WIDE) << 8 |
               stereo_mean(sums.z - earlier.sums.z, reciprocal, WIDE) << 16 |
               stereo_mean(sums.w - earlier.sums.w, reciprocal, WIDE) << 24;
    }
};

/* Both sources give `consume` the costs of the BATCH positions from `first`. Off the line these may
 * be anything, since no window holds them. */
struct ComputedCosts {
    const StereoFeatures *left, *right;
    int last_batch;

    __device__ ComputedCosts(const StereoJob &job, const StereoLine &line, int disparity,
                             int /* first */)
        : left(job.left_features + line.first),
          right(job.right_features + ptrdiff_t(blockIdx.y) * job.right_pitch - disparity),
          last_batch((line.length - 1) / BATCH * BATCH)
    {
    }

    template <int COUNT>
    static __device__ void load(StereoFeatures (&features)[COUNT], const StereoFeatures *source)
    {
#pragma unroll
        for (int index = 0; index < COUNT; index += 2) {
            const uint4 two = __ldg(reinterpret_cast<const uint4 *>(source + index));
            features[index] = {two.x, two.y};
            features[index + 1] = {two.z, two.w};
        }
    }

    template <typename Consume>
    __device__ void next(int first, Consume consume) const
    {
        const int x = cvis_clamp(first, 0, last_batch);
        StereoFeatures lefts[BATCH];
        StereoFeatures rights[4 + BATCH];
        load(rights, right + x - 4);
        load(lefts, left + x);
#pragma unroll
        for (int step = 0; step < BATCH; step++) {
            const auto cost = [&](int d) { return stereo_cost(lefts[step], rights[4 + step - d]); };
            consume(step, make_uint2(cost(0) + (cost(2) << 16), cost(1) + (cost(3) << 16)));
        }
    }
};

struct StoredCosts {
    uint8_t *costs;
    int cost_step, length;
    uint32_t ahead[BATCH] = {};

    __device__ StoredCosts(const StereoJob & /* job */, const StereoLine &line, int disparity,
                           int first)
        : costs(line.costs + disparity), cost_step(line.cost_step), length(line.length)
    {
        load(first);
    }

    __device__ void load(int first)
    {
#pragma unroll
        for (int step = 0; step < BATCH; step++)
            if (unsigned(first + step) < unsigned(length))
                ahead[step] = *reinterpret_cast<const uint32_t *>(costs + ptrdiff_t(first + step) *
                                                                              cost_step);
    }

    template <typename Consume>
    __device__ void next(int first, Consume consume)
    {
        uint2 current[BATCH];
#pragma unroll
        for (int step = 0; step < BATCH; step++)
            current[step] = split_costs(ahead[step]);
        load(first + BATCH);
#pragma unroll
        for (int step = 0; step < BATCH; step++)
            consume(step, current[step]);
    }
};

struct Plan {
    StereoAveraging how;
    int stretch; /* positions for each warp */
    int slots;   /* in the ring */
    int lanes;   /* fewer than a warp where the ring would not fit */
};

/* What one lane works out, for all, of one step: the cost that goes in, and the mean that comes
 * out.
 */
struct alignas(16) Step {
    int low, high; /* bytes into the ring */
    uint32_t reciprocal, weight;
};

struct Support {
    StereoArms arms;
    uint32_t total_weight, weight;
};

__device__ __forceinline__ Support load_support(const StereoJob &job, StereoAveraging how,
                                                const StereoLine &line, int position)
{
    const auto index_of = [&](int at) {
        return line.first + cvis_clamp(at, 0, line.length - 1) * line.step;
    };
    const int behind = index_of(position - job.params.arm_length);
    return {job.arms[how.axis][behind], how.weighted ? stereo_total_weight(&job, how, behind) : 0,
            stereo_weight(&job, how, index_of(position))};
}

template <typename Sums, typename Source>
__global__ void __launch_bounds__(WARP) average_kernel(STEREO_JOB job, Plan plan)
{
    extern __shared__ uint4 ring_words[];
    __shared__ Step steps[BATCH];
    follow_previous_stage();

    StereoAveraging how = plan.how;
    how.weighted &= Sums::WIDE;
    const int lanes = Sums::WIDE ? plan.lanes : WARP;
    const int lane = int(threadIdx.x);
    const int slot_bytes = lanes * int(sizeof(Sums));
    const int lag = job.params.arm_length;
    const int disparity = 4 * (int(blockIdx.x) * lanes + lane);
    const bool active = lane < lanes && disparity < job.depth;
    char *ring = reinterpret_cast<char *>(ring_words) + lane * sizeof(Sums);
    const auto sums_at = [&](int bytes) -> Sums & {
        return *reinterpret_cast<Sums *>(ring + bytes);
    };

    const StereoLine line = stereo_line(&job, how.axis, int(blockIdx.y));
    const int start = int(blockIdx.z) * plan.stretch;
    const int stop = min(start + plan.stretch, line.length);
    int first = max(start - (lag / BATCH + 1) * BATCH, -BATCH);
    Source source(job, line, active ? disparity : 0, first);
    Support support = load_support(job, how, line, first + lane % BATCH);
    Sums sums = {};

    for (int slot = 0; first - lag < stop; first += BATCH) {
        const auto ring_bytes = [&](int back) {
            const int wanted = slot + lane - back;
            return (wanted < 0 ? wanted + plan.slots : wanted) * slot_bytes;
        };
        const uint32_t total = how.weighted ? support.total_weight : stereo_span(support.arms);
        if (lane < BATCH)
            steps[lane] = {ring_bytes(lag + support.arms.before + 1),
                           ring_bytes(lag - support.arms.after),
                           stereo_reciprocal(total, Sums::WIDE), support.weight};
        support = load_support(job, how, line, first + BATCH + lane % BATCH);
        __syncwarp();

        if (active) {
            source.next(first, [&](int step, uint2 costs) {
                sums.add(costs, steps[step].weight);
                sums_at((slot + step) * slot_bytes) = sums;
            });
            uint8_t *means = costs_along(line.costs + disparity, first - lag, line.cost_step);
            const auto write = [&](int step) {
                const Step window = steps[step];
                *reinterpret_cast<uint32_t *>(costs_along(means, step, line.cost_step)) =
                    sums_at(window.high).mean_since(sums_at(window.low), window.reciprocal);
            };
            if (first - lag >= start && first - lag + BATCH <= stop) {
#pragma unroll
                for (int step = 0; step < BATCH; step++)
                    write(step);
            } else {
                for (int step = max(start - first + lag, 0); step < min(stop - first + lag, BATCH);
                     step++)
                    write(step);
            }
        }
        slot = slot + BATCH == plan.slots ? 0 : slot + BATCH;
        __syncwarp();
    }
}

/* Computed costs can start anywhere in a row, at the price of an arm's length at each end. */
int stretch_for_costs(const StereoJob &job, int warps_a_stretch)
{
    constexpr int ENOUGH_WARPS = 6000;
    const int shortest = 8 * cvis_max(job.params.arm_length, 8);
    const int stretches =
        cvis_clamp(cvis_div_up(ENOUGH_WARPS, warps_a_stretch), 1, cvis_div_up(job.width, shortest));
    return int(cvis_round_up(cvis_div_up(job.width, stretches), BATCH));
}

template <typename Sums>
CvisStatus average(const StereoJob &job, StereoAveraging how, CvisStream stream)
{
    constexpr size_t MOST_RING_BYTES = size_t{47} * 1024;
    const int length = stereo_line_count(&job, stereo_other_axis(how.axis));
    const int lines = stereo_line_count(&job, how.axis);
    Plan plan = {how, length, int(cvis_round_up(2 * job.params.arm_length + 1 + BATCH, BATCH)),
                 WARP};
    while (sizeof(Sums) * plan.slots * plan.lanes > MOST_RING_BYTES)
        plan.lanes /= 2;
    const int slices = cvis_div_up(job.depth, 4 * plan.lanes);
    if (how.from_features)
        plan.stretch = stretch_for_costs(job, lines * slices);

    const LaunchShape shape = {dim3(slices, lines, cvis_div_up(length, plan.stretch)), dim3(WARP),
                               sizeof(Sums) * plan.slots * plan.lanes};
    return how.from_features
               ? launch_overlapped<average_kernel<Sums, ComputedCosts>>(shape, stream, job, plan)
               : launch_overlapped<average_kernel<Sums, StoredCosts>>(shape, stream, job, plan);
}

} // namespace

CvisStatus stereo_average_cuda(const StereoJob *job, StereoAveraging how, CvisStream stream)
{
    return how.wide ? average<WideSums>(*job, how, stream) : average<ShortSums>(*job, how, stream);
}
