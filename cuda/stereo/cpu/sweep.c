#include "stereo/cpu/workspace.h"
#include "stereo/stages.h"

size_t stereo_workspace_bytes_cpu(const StereoJob *job)
{
    return job->threads * stereo_thread_bytes(job);
}

/* In 16 bits throughout, or the compiler would widen its vectors' lanes. */
CVIS_INLINE int16_t lesser(int16_t a, int16_t b)
{
    return (int16_t)(a < b ? a : b);
}

/* A pixel's costs lie between entries of STEREO_NO_COST. */
typedef struct {
    int depth;
    ptrdiff_t stride;
    int16_t *costs, *forward; /* for each position */
    int16_t *backward;        /* for two */
    int16_t *factors;         /* of the penalties */
    int16_t *sums;
} Walk;

CVIS_INLINE Walk start_walk(const StereoJob *job, StereoLine line)
{
    Walk walk = {.depth = job->depth, .stride = job->depth + STEREO_DEPTH_MULTIPLE};
    walk.costs = stereo_thread_workspace(job);
    walk.forward = walk.costs + line.length * walk.stride;
    walk.backward = walk.forward + line.length * walk.stride;
    walk.factors = walk.backward + 2 * walk.stride;
    walk.sums = walk.factors + walk.stride;
    for (int d = 0; d < walk.depth; d++)
        walk.factors[d] = 2;
    for (int16_t *path = walk.forward; path <= walk.sums; path += walk.stride)
        path[-1] = path[walk.depth] = STEREO_NO_COST;

    const int16_t disparities = (int16_t)job->params.disparities;
    for (int position = 0; position < line.length; position++) {
        const uint8_t *stored = line.costs + (ptrdiff_t)position * line.cost_step;
        int16_t *costs = walk.costs + position * walk.stride;
        stereo_prefetch(job, line, position);
#pragma omp simd simdlen(16)
        for (int d = 0; d < walk.depth; d++)
            costs[d] = stored[d];
        for (int d = disparities; d < walk.depth; d++)
            costs[d] = STEREO_NO_COST;
    }
    return walk;
}

/* The penalties between a position and the one before it. Also sets their factors. */
CVIS_INLINE StereoPenalties cross(const StereoJob *job, StereoAxis axis, const Walk *walk, int line,
                                  int position)
{
    const int x = axis == STEREO_ROWS ? position : line;
    const int y = axis == STEREO_ROWS ? line : position;
    for (int d = 0; job->right_edges && d < walk->depth; d += 4) {
        const int bits = job->right_edges[stereo_right_index(job, x - d, y)] >> 4 * axis;
        for (int back = 0; back < 4; back++)
            walk->factors[d + back] = (int16_t)(2 - (bits >> back & 1));
    }
    return stereo_penalties(&job->params, axis, job->edges[axis][stereo_index(job, x, y)]);
}

/* Returns the least cost of the new `path`. */
CVIS_INLINE int16_t step(const Walk *walk, const int16_t *previous, int16_t least,
                         StereoPenalties penalties, const int16_t *costs, int16_t *path)
{
    const int16_t *factors = walk->factors;
    int16_t next_least = INT16_MAX;
#pragma omp simd simdlen(16) reduction(min : next_least)
    for (int d = 0; d < walk->depth; d++) {
        const int16_t risen = (int16_t)(previous[d - 1] + factors[d] * penalties.rise);
        const int16_t fallen = (int16_t)(previous[d + 1] + factors[d] * penalties.fall);
        const int16_t jumped = (int16_t)(least + factors[d] * penalties.jump);
        path[d] = (int16_t)(costs[d] + lesser(lesser(previous[d], jumped), lesser(risen, fallen)) -
                            least);
        next_least = lesser(next_least, path[d]);
    }
    return next_least;
}

CVIS_INLINE int16_t least_of(const int16_t *costs, int count)
{
    int16_t least = INT16_MAX;
#pragma omp simd simdlen(16) reduction(min : least)
    for (int d = 0; d < count; d++)
        least = lesser(least, costs[d]);
    return least;
}

CVIS_INLINE int16_t start_path(const int16_t *costs, int16_t *path, int depth)
{
    for (int d = 0; d < depth; d++)
        path[d] = costs[d];
    return least_of(path, depth);
}

CVIS_INLINE StereoWinner pick_winner(int16_t *sums, int depth)
{
    int32_t key = INT32_MAX;
#pragma omp simd simdlen(16) reduction(min : key)
    for (int d = 0; d < depth; d++)
        key = cvis_min(key, sums[d] << 16 | d);
    const int best = key & UINT16_MAX;
    const int before = sums[best - 1];
    const int after = sums[best + 1];
    sums[best - 1] = sums[best] = sums[best + 1] = STEREO_NO_COST;
    return stereo_winner(best, key >> 16, before, after, least_of(sums, depth));
}

CVIS_INLINE void finish_pixel(const StereoJob *job, StereoAxis axis, StereoLine line,
                              const Walk *walk, int position, const int16_t *backward)
{
    const int depth = walk->depth;
    const int16_t *forward = walk->forward + position * walk->stride;
    if (axis == STEREO_COLUMNS) {
        const int16_t *costs = walk->costs + position * walk->stride;
        int16_t *sums = walk->sums;
#pragma omp simd simdlen(16)
        for (int d = 0; d < depth; d++)
            sums[d] = (int16_t)(forward[d] + backward[d] - costs[d]);
        job->winners[line.first + position * line.step] = pick_winner(sums, depth);
        return;
    }
    uint8_t *stored = line.costs + (ptrdiff_t)position * line.cost_step;
#pragma omp simd simdlen(16)
    for (int d = 0; d < depth; d++)
        stored[d] = (uint8_t)(lesser((int16_t)(forward[d] + backward[d]), STEREO_SWEEP_CAP) >>
                              STEREO_SWEEP_SHIFT);
}

CVIS_VECTORIZED static void walk_line(const StereoJob *job, StereoAxis axis, int index)
{
    const StereoLine line = stereo_line(job, axis, index);
    const Walk walk = start_walk(job, line);
    int16_t least = start_path(walk.costs, walk.forward, walk.depth);
    for (int position = 1; position < line.length; position++) {
        int16_t *path = walk.forward + position * walk.stride;
        least = step(&walk, path - walk.stride, least, cross(job, axis, &walk, index, position),
                     walk.costs + position * walk.stride, path);
    }

    for (int position = line.length - 1; position >= 0; position--) {
        const int16_t *costs = walk.costs + position * walk.stride;
        int16_t *path = walk.backward + position % 2 * walk.stride;
        const int16_t *previous = walk.backward + (position + 1) % 2 * walk.stride;
        if (position == line.length - 1)
            least = start_path(costs, path, walk.depth);
        else
            least =
                step(&walk, previous, least,
                     stereo_reversed(cross(job, axis, &walk, index, position + 1)), costs, path);
        finish_pixel(job, axis, line, &walk, position, path);
    }
}

static CvisStatus sweep(const StereoJob *job, StereoAxis axis)
{
#pragma omp parallel for schedule(dynamic, 8) num_threads(job->threads)
    for (int index = 0; index < stereo_line_count(job, axis); index++)
        walk_line(job, axis, index);
    return CVIS_OK;
}

CvisStatus stereo_sweep_rows_cpu(const StereoJob *job, CvisStream stream)
{
    return sweep(job, STEREO_ROWS);
}

CvisStatus stereo_sweep_columns_cpu(const StereoJob *job, CvisStream stream)
{
    return sweep(job, STEREO_COLUMNS);
}
