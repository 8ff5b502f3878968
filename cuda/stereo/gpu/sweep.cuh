/* A sweep: both paths along each line, with no second volume.
 *
 * A block has one line, and its two warps each have a half. They walk from the ends to the middle,
 * saving the path at the start of each chunk, and swap paths. Then each walks back with the other's
 * path, chunk by chunk, recomputing its own from the checkpoint into registers. So the volume is
 * read twice and written at most once; memory and arithmetic take about the same time. */
#pragma once

#include "stereo/gpu/launch.cuh"
#include "stereo/gpu/winners.cuh"

/* As many steps as registers can hold. */
constexpr int chunk_steps(StereoAxis axis, int words)
{
    if (words == 1)
        return axis == STEREO_ROWS ? 12 : 16;
    return words <= 4 ? 8 : 4;
}

inline int words_for(int depth)
{
    const int words = cvis_div_up(depth, 4 * WARP);
    return words <= 4 ? words : words + words % 2;
}

/* How many chunks ahead the cache is asked. */
constexpr int PREFETCHED = 2;

struct Checkpoints {
    int lanes, chunks; /* of each half */
};

inline Checkpoints checkpoints_of(const StereoJob &job, StereoAxis axis)
{
    const int words = words_for(job.depth);
    const int length = stereo_line_length(&job, axis);
    return {cvis_div_up(job.depth, 4 * words),
            cvis_div_up(length - length / 2, chunk_steps(axis, words))};
}

struct alignas(16) SharedPenalties {
    StereoPenalties outward_in;
};

/* Positions count from the outer end. The first chunk may start before it, with steps that have no
 * penalties and so leave no trace. */
template <StereoAxis AXIS, int WORDS, bool RIGHT_EDGES>
struct HalfLine {
    static constexpr int STEPS = chunk_steps(AXIS, WORDS);
    using Costs = LaneCosts<WORDS>;

    struct Chunk {
        LaneBytes<WORDS> bytes[STEPS];
        int edge; /* before the step that has this lane's number */
    };

    /* Before each step of a chunk, and after the last. */
    struct RightEdges {
        uint32_t bits[STEPS + 1];
    };

    const StereoJob &job;
    int lane;
    PathLane<WORDS> walker;
    int origin, direction, length, cost_step;
    uint8_t *costs;
    SharedPenalties *penalties;

    __device__ HalfLine(const StereoJob &whole_job, bool second, SharedPenalties *shared)
        : job(whole_job), lane(int(threadIdx.x)), walker(job, lane), direction(second ? -1 : 1),
          penalties(shared)
    {
        const StereoLine line = stereo_line(&job, AXIS, int(blockIdx.x));
        origin = second ? line.length - 1 : 0;
        length = second ? line.length - line.length / 2 : line.length / 2;
        cost_step = direction * line.cost_step;
        costs = line.costs + ptrdiff_t(origin) * line.cost_step +
                (walker.in_volume() ? lane * walker.DISPARITIES : 0);
    }

    [[nodiscard]] __device__ int2 pixel_at(int position) const
    {
        const int along = origin + direction * position;
        return AXIS == STEREO_ROWS ? make_int2(along, int(blockIdx.x))
                                   : make_int2(int(blockIdx.x), along);
    }

    /* An edge is stored with the later of its two pixels in the line. */
    [[nodiscard]] __device__ int2 edge_before(int position) const
    {
        return pixel_at(max(position, 0) - (direction < 0));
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
        const int2 edge = edge_before(first + min(lane, STEPS));
        chunk.edge = job.edges[AXIS][stereo_index(&job, edge.x, edge.y)];
        return chunk;
    }

    /* A lane asks for a line of the cache. */
    __device__ void prefetch(int first) const
    {
        const int offset = min(lane / STEPS * 128, job.depth - 1) -
                           (walker.in_volume() ? lane * walker.DISPARITIES : 0);
        prefetch_into_l2(costs_at(first + lane % STEPS) + offset);
    }

    /* Readies the steps of a chunk. */
    [[nodiscard]] __device__ RightEdges enter(const Chunk &chunk, int first) const
    {
        RightEdges edges = {};
#pragma unroll
        for (int step = 0; RIGHT_EDGES && step <= STEPS; step++) {
            const int2 edge = edge_before(first + step);
#pragma unroll
            for (int word = 0; word < WORDS; word++) {
                const int disparity = min(lane * walker.DISPARITIES + 4 * word, job.depth - 4);
                const uint32_t both_axes =
                    job.right_edges[stereo_right_index(&job, edge.x - disparity, edge.y)];
                edges.bits[step] |= (both_axes >> 4 * AXIS & 15) << 4 * word;
            }
        }
        const StereoPenalties own =
            first + lane > 0 ? stereo_penalties(&job.params, AXIS, chunk.edge) : StereoPenalties{};
        __syncwarp();
        penalties[lane].outward_in = direction > 0 ? own : stereo_reversed(own);
        __syncwarp();
        return edges;
    }

    /* Takes `path` on to a step of the chunk, from the one before or, if RETURNING, the one after.
     */
    template <bool RETURNING>
    [[nodiscard]] __device__ Costs walk(const Costs &path, Chunk &chunk, const RightEdges &edges,
                                        int step) const
    {
        Costs factors;
#pragma unroll
        for (int word = 0; word < WORDS; word++) {
            const uint32_t spread = (edges.bits[step + RETURNING] >> 4 * word & 15) * 0x4001;
            factors.words[word] = make_uint2(2 * BOTH_HALVES - (spread & BOTH_HALVES),
                                             2 * BOTH_HALVES - (spread >> 1 & BOTH_HALVES));
        }
        const SharedPenalties shared = penalties[step + RETURNING];
        return walker.step(path, RETURNING ? stereo_reversed(shared.outward_in) : shared.outward_in,
                           factors, walker.split(chunk.bytes[step]));
    }
};

template <int WORDS>
__device__ __forceinline__ LaneBytes<WORDS> to_volume(const LaneCosts<WORDS> &forward,
                                                      const LaneCosts<WORDS> &backward)
{
    const auto raised = [](uint32_t sums) {
        return pair_capped(sums, STEREO_SWEEP_CAP * BOTH_HALVES) << (8 - STEREO_SWEEP_SHIFT);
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

/* These two take `path` back over a chunk, where the path that came inward left `inward`. */

template <typename Half, typename Costs = typename Half::Costs>
__device__ __forceinline__ void
return_and_store(const Half &half, Costs &path, typename Half::Chunk &chunk,
                 const typename Half::RightEdges &edges, const Costs *inward, int first)
{
#pragma unroll
    for (int step = Half::STEPS - 1; step >= 0; step--) {
        path = half.template walk<true>(path, chunk, edges, step);
        chunk.bytes[step] = to_volume(inward[step], path);
    }
    /* Steps before the end all go to position 0, whose own costs come last. */
#pragma unroll
    for (int step = 0; step < Half::STEPS; step++)
        half.walker.store(chunk.bytes[step], half.costs_at(first + step));
}

template <typename Half, typename Tile, typename Costs = typename Half::Costs>
__device__ __forceinline__ void
return_and_pick(const Half &half, Costs &path, typename Half::Chunk &chunk,
                const typename Half::RightEdges &edges, const Costs *inward, int first, Tile &tile)
{
#pragma unroll
    for (int step = Half::STEPS - 1; step >= 0; step--) {
        path = half.template walk<true>(path, chunk, edges, step);
        tile.put(step, half.lane, total(inward[step], path, half.walker.split(chunk.bytes[step])));
    }
    const StereoWinner winner = tile.pick(half.lane);
    const int position = first + half.lane / Tile::LANES_A_PIXEL;
    const int2 at = half.pixel_at(position);
    if (half.lane % Tile::LANES_A_PIXEL == 0 && position >= 0)
        half.job.winners[stereo_index(&half.job, at.x, at.y)] = winner;
}

/* Nine blocks a multiprocessor let an H100 hold all the rows of 1080p at once. */
template <StereoAxis AXIS, int WORDS, bool RIGHT_EDGES>
__global__ void __launch_bounds__(2 * WARP,
                                  WORDS == 1 && !RIGHT_EDGES ? (AXIS == STEREO_ROWS ? 9 : 8) : 1)
    sweep_kernel(STEREO_JOB job, Checkpoints saved)
{
    using Costs = LaneCosts<WORDS>;
    using Half = HalfLine<AXIS, WORDS, RIGHT_EDGES>;
    constexpr int STEPS = Half::STEPS;
    __shared__ Costs at_middle[2][WARP];
    __shared__ SharedPenalties penalties[2][WARP];

    /* The shuffle tells the compiler that a warp's lanes agree. */
    const int side = __shfl_sync(ALL_LANES, int(threadIdx.y), 0);
    const Half half(job, side == 1, penalties[side]);
    const int lane = half.lane;
    const int outermost = half.length - cvis_div_up(half.length, STEPS) * STEPS;
    const int innermost = half.length - STEPS;
    Costs *checkpoint = static_cast<Costs *>(job.workspace) +
                        ptrdiff_t(2 * blockIdx.x + side) * saved.chunks * saved.lanes + lane;

    typename Half::Chunk ahead = half.load(min(outermost, innermost));
    Costs path;
    for (uint2 &word : path.words)
        word = half.walker.in_volume() ? make_uint2(0, 0) : make_uint2(NO_COSTS, NO_COSTS);
    Costs restart = path;
    for (int first = outermost; first <= innermost; first += STEPS) {
        typename Half::Chunk chunk = ahead;
        ahead = half.load(min(first + STEPS, innermost));
        half.prefetch(min(first + PREFETCHED * STEPS, innermost));
        const auto edges = half.enter(chunk, first);
        restart = path;
        if (half.walker.in_volume())
            *checkpoint = path;
        checkpoint += saved.lanes;
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            path = half.template walk<false>(path, chunk, edges, step);
    }

    at_middle[side][lane] = path;
    __syncthreads();
    path = at_middle[1 - side][lane];

    for (int first = innermost; first >= outermost; first -= STEPS) {
        typename Half::Chunk chunk = ahead;
        const auto edges = half.enter(chunk, first);
        Costs inward[STEPS];
        inward[0] = half.template walk<false>(restart, chunk, edges, 0);
        ahead = half.load(first - STEPS);
        half.prefetch(first - PREFETCHED * STEPS);
        checkpoint -= saved.lanes;
        if (first > outermost && half.walker.in_volume())
            restart = checkpoint[-saved.lanes];
#pragma unroll
        for (int step = 1; step < STEPS; step++)
            inward[step] = half.template walk<false>(inward[step - 1], chunk, edges, step);
        /* Keeps the compiler from holding the split costs and the penalties in registers. */
        __syncwarp();

        if constexpr (AXIS == STEREO_COLUMNS) {
            __shared__ WinnerTile<WORDS, STEPS> tiles[2];
            return_and_pick(half, path, chunk, edges, inward, first, tiles[side]);
        } else {
            return_and_store(half, path, chunk, edges, inward, first);
        }
    }
}

template <StereoAxis AXIS, int WORDS>
CvisStatus launch_sweep(const StereoJob &job, CvisStream stream)
{
    const LaunchShape shape = {dim3(stereo_line_count(&job, AXIS)), dim3(WARP, 2)};
    const Checkpoints saved = checkpoints_of(job, AXIS);
    return job.right_edges ? launch(sweep_kernel<AXIS, WORDS, true>, shape, stream, job, saved)
                           : launch(sweep_kernel<AXIS, WORDS, false>, shape, stream, job, saved);
}

template <StereoAxis AXIS>
CvisStatus sweep(const StereoJob &job, CvisStream stream)
{
    switch (words_for(job.depth)) {
    case 1:
        return launch_sweep<AXIS, 1>(job, stream);
    case 2:
        return launch_sweep<AXIS, 2>(job, stream);
    case 3:
        return launch_sweep<AXIS, 3>(job, stream);
    case 4:
        return launch_sweep<AXIS, 4>(job, stream);
    case 6:
        return launch_sweep<AXIS, 6>(job, stream);
    default:
        return launch_sweep<AXIS, 8>(job, stream);
    }
}
