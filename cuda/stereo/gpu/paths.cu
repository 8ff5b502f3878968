/* A sweep: both paths along each line, with no second volume.
 *
 * A block has one line, and its two warps each have a half. They walk from the ends to the middle,
 * saving the path at the start of each chunk, and swap paths. Then each walks back with the other's
 * path, chunk by chunk, recomputing its own from the checkpoint into registers. So the volume is
 * read twice and written at most once; memory and arithmetic take about the same time. */
#include <algorithm>

#include "stereo/gpu/launch.cuh"
#include "stereo/gpu/winners.cuh"

namespace
{

/* As many steps as registers can hold. */
constexpr int chunk_steps(int words)
{
    if (words == 1)
        return 16;
    return words <= 4 ? 8 : 4;
}

int words_for(int depth)
{
    const int words = cvis_div_up(depth, 4 * WARP);
    return words <= 4 ? words : words + words % 2;
}

struct Checkpoints {
    int lanes, chunks; /* of each half */
};

Checkpoints checkpoints_of(const StereoJob &job, StereoAxis axis)
{
    const int words = words_for(job.depth);
    const int length = stereo_line_count(&job, stereo_other_axis(axis));
    return {cvis_div_up(job.depth, 4 * words),
            cvis_div_up(length - length / 2, chunk_steps(words))};
}

/* Positions count from the outer end. The first chunk may start before it, with steps that have no
 * penalties and so leave no trace. */
template <int WORDS, int STEPS>
struct HalfLine {
    struct Chunk {
        LaneBytes<WORDS> bytes[STEPS];
        int edge; /* before the step that has this lane's number */
    };

    const StereoJob &job;
    StereoAxis axis;
    int lane;
    PathLane<WORDS> walker;
    int length, first_index, index_step, cost_step;
    uint8_t *costs;
    const uint8_t *edges;

    __device__ HalfLine(const StereoJob &whole_job, StereoAxis line_axis, bool second)
        : job(whole_job), axis(line_axis), lane(int(threadIdx.x)), walker(job, lane)
    {
        const StereoLine line = stereo_line(&job, axis, int(blockIdx.x));
        const int origin = second ? line.length - 1 : 0;
        length = second ? line.length - line.length / 2 : line.length / 2;
        first_index = line.first + origin * line.step;
        index_step = second ? -line.step : line.step;
        cost_step = second ? -line.cost_step : line.cost_step;
        costs = line.costs + ptrdiff_t(origin) * line.cost_step + (walker.in_volume() ? lane * walker.DISPARITIES : 0);
        edges = job.edges[axis] + first_index + (second ? line.step : 0);
    }

    [[nodiscard]] __device__ uint8_t *costs_at(int position) const
    {
        return costs_along(costs, max(position, 0), cost_step);
    }

    [[nodiscard]] __device__ Chunk load(int first) const
    {
        Chunk chunk;
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            chunk.bytes[step] = *reinterpret_cast<const LaneBytes<WORDS> *>(costs_at(first + step));
        chunk.edge = edges[ptrdiff_t(max(first + min(lane, STEPS), 0)) * index_step];
        return chunk;
    }

    __device__ void share_penalties(uint2 *penalties, int edge, int first) const
    {
        const StereoPenalties own = stereo_penalties(&job, axis, edge);
        const uint32_t factor = first + lane > 0 ? BOTH_HALVES : 0;
        __syncwarp();
        penalties[lane] = make_uint2(own.step * factor, own.jump * factor);
        __syncwarp();
    }
};

template <int WORDS>
__device__ __forceinline__ LaneBytes<WORDS> to_volume(const LaneCosts<WORDS> &forward,
                                                      const LaneCosts<WORDS> &backward)
{
    const auto raised = [](uint32_t sums) {
        return pair_min(sums, STEREO_SWEEP_CAP * BOTH_HALVES) << (8 - STEREO_SWEEP_SHIFT);
    };
    LaneBytes<WORDS> bytes;
#pragma unroll
    for (int word = 0; word < WORDS; word++)
        bytes.word(word) = join_high_bytes(raised(forward.words[word].x + backward.words[word].x),
                                           raised(forward.words[word].y + backward.words[word].y));
    return bytes;
}

/* Both paths hold the pixel's own cost. */
template <int WORDS>
__device__ __forceinline__ LaneCosts<WORDS>
total(LaneCosts<WORDS> forward, const LaneCosts<WORDS> &backward, const LaneCosts<WORDS> &costs)
{
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
        forward.words[word].x += backward.words[word].x - costs.words[word].x;
        forward.words[word].y += backward.words[word].y - costs.words[word].y;
    }
    return forward;
}

template <int WORDS, int STEPS, bool PICKS_WINNERS>
__global__ void __launch_bounds__(2 * WARP, WORDS == 1 ? 9 : 1)
    sweep_kernel(STEREO_JOB job, StereoAxis axis, Checkpoints saved)
{
    using Costs = LaneCosts<WORDS>;
    using Half = HalfLine<WORDS, STEPS>;
    __shared__ Costs at_middle[2][WARP];
    __shared__ __align__(16) uint2 all_penalties[2][WARP];
    follow_previous_stage();

    /* The shuffle tells the compiler that a warp's lanes agree. */
    const int side = __shfl_sync(ALL_LANES, int(threadIdx.y), 0);
    const Half half(job, axis, side == 1);
    const int lane = half.lane;
    uint2 *penalties = all_penalties[side];
    const int outermost = half.length - cvis_div_up(half.length, STEPS) * STEPS;
    Costs *checkpoint = static_cast<Costs *>(job.workspace) +
                        ptrdiff_t(2 * blockIdx.x + side) * saved.chunks * saved.lanes + lane;

    const int innermost = half.length - STEPS;
    typename Half::Chunk ahead = half.load(min(outermost, innermost));
    Costs path;
    for (uint2 &word : path.words)
        word = make_uint2(NO_COSTS, NO_COSTS);
    Costs restart = path;
    for (int first = outermost; first < half.length; first += STEPS) {
        typename Half::Chunk chunk = ahead;
        ahead = half.load(min(first + STEPS, innermost));
        half.share_penalties(penalties, chunk.edge, first);
        restart = path;
        if (half.walker.in_volume())
            *checkpoint = path;
        checkpoint += saved.lanes;
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            path = half.walker.step(path, penalties[step], half.walker.split(chunk.bytes[step]));
    }

    at_middle[side][lane] = path;
    __syncthreads();
    path = at_middle[1 - side][lane];

    for (int first = innermost; first >= outermost; first -= STEPS) {
        typename Half::Chunk chunk = ahead;
        const auto costs = [&](int step) { return half.walker.split(chunk.bytes[step]); };
        half.share_penalties(penalties, chunk.edge, first);
        Costs forward[STEPS];
        forward[0] = half.walker.step(restart, penalties[0], costs(0));
        ahead = half.load(first - STEPS);
        checkpoint -= saved.lanes;
        if (first > outermost && half.walker.in_volume())
            restart = checkpoint[-saved.lanes];
#pragma unroll
        for (int step = 1; step < STEPS; step++)
            forward[step] = half.walker.step(forward[step - 1], penalties[step], costs(step));
        __syncwarp();

        if constexpr (PICKS_WINNERS) {
            using Tile = WinnerTile<WORDS, STEPS>;
            __shared__ Tile tiles[2];
#pragma unroll
            for (int step = STEPS - 1; step >= 0; step--) {
                path = half.walker.step(path, penalties[step + 1], costs(step));
                tiles[side].put(step, lane, total(forward[step], path, costs(step)));
            }
            const StereoWinner winner = tiles[side].pick(lane);
            const int position = first + lane / Tile::LANES_A_PIXEL;
            if (lane % Tile::LANES_A_PIXEL == 0 && position >= 0)
                job.winners[half.first_index + position * half.index_step] = winner;
        } else {
#pragma unroll
            for (int step = STEPS - 1; step >= 0; step--) {
                path = half.walker.step(path, penalties[step + 1], costs(step));
                if (first + step >= 0)
                    half.walker.store(to_volume(forward[step], path),
                                      half.costs_at(first + step));
            }
        }
    }
}

template <int WORDS>
CvisStatus walk(const StereoJob &job, StereoSweep sweep, CvisStream stream)
{
    constexpr int STEPS = chunk_steps(WORDS);
    const LaunchShape shape = {dim3(stereo_line_count(&job, sweep.axis)), dim3(WARP, 2)};
    const Checkpoints saved = checkpoints_of(job, sweep.axis);
    return sweep.picks_winners
               ? launch_overlapped<sweep_kernel<WORDS, STEPS, true>>(shape, stream, job, sweep.axis,
                                                                     saved)
               : launch_overlapped<sweep_kernel<WORDS, STEPS, false>>(shape, stream, job,
                                                                      sweep.axis, saved);
}

} // namespace

size_t stereo_workspace_bytes_cuda(const StereoJob *job)
{
    const auto bytes = [&](StereoAxis axis) {
        const Checkpoints saved = checkpoints_of(*job, axis);
        return sizeof(uint2) * words_for(job->depth) * saved.lanes * saved.chunks * 2 *
               stereo_line_count(job, axis);
    };
    return std::max(bytes(STEREO_ROWS), bytes(STEREO_COLUMNS));
}

CvisStatus stereo_walk_cuda(const StereoJob *job, StereoSweep sweep, CvisStream stream)
{
    switch (words_for(job->depth)) {
    case 1:
        return walk<1>(*job, sweep, stream);
    case 2:
        return walk<2>(*job, sweep, stream);
    case 3:
        return walk<3>(*job, sweep, stream);
    case 4:
        return walk<4>(*job, sweep, stream);
    case 6:
        return walk<6>(*job, sweep, stream);
    default:
        return walk<8>(*job, sweep, stream);
    }
}
