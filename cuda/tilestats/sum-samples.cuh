/* The sums of a strip of 16-bit or float samples, one at a time, as any may be invalid. They are
 * kept in the narrow types that are enough for a strip: most GPUs are slow in double. */
#pragma once

#include "tilestats/strip.cuh"

template <typename Sample>
__device__ __forceinline__ bool is_valid(const TileJob &job, Sample value)
{
    if constexpr (std::is_same_v<Sample, float>)
        return tile_is_valid(value, tile_valid_above(&job));
    else
        return sizeof(Sample) == 1 || int{value} >= int{job.input != CVIS_TILE_PICTURE};
}

/* Calls visit(value, counts, row, column) for every sample. It counts if it is valid and in the
 * tile. Visitors select by that, as branches would cost more than their work. */
template <int ROWS, typename Sample, typename Visit>
__device__ __forceinline__ void for_each_sample(const TileJob &job, const Quad<Sample> *rows,
                                                const Strip &strip, Visit visit)
{
#pragma unroll
    for (int row = 0; row < ROWS; row++)
#pragma unroll
        for (int column = 0; column < QUAD; column++) {
            const Sample value = sample_of(rows[row], column);
            visit(Widened<Sample>(value), strip.holds(row, column) & is_valid(job, value), row,
                  column);
        }
}

struct IntegerMoments {
    int sum = 0;
    uint64_t squares = 0;
    uint32_t count = 0;

    __device__ __forceinline__ void add(int value, bool counts)
    {
        const int counted = counts ? value : 0;
        sum += counted;
        squares += int64_t{counted} * counted;
        count += counts;
    }

    __device__ __forceinline__ void merge_into(TileMoments &moments) const
    {
        tile_merge_moments(&moments, {{uint64_t(int64_t{sum})}, {squares}, 0, count}, false);
    }
};

/* Of the finite values over `above`. Mostly that is all of them, which the squares then show. */
template <int ROWS>
__device__ __forceinline__ void add_float_moments(const Quad<float> *rows, const Strip &strip,
                                                  float above, TileMoments &moments)
{
    TileMoments more = {{0}, {0}, rows[0].at[0], uint32_t(QUAD * strip.height)};
    float sum = 0;
    float squares = 0;
    const auto add = [&](float value, bool counts) {
        const float distance = counts ? value - more.pivot : 0;
        sum += distance;
        squares += distance * distance;
    };
#pragma unroll
    for (int index = 0; index < ROWS * QUAD; index++)
        add(rows[index / QUAD].at[index % QUAD], index / QUAD < strip.height);
    if (!(squares < INFINITY) || above > -INFINITY || strip.width < QUAD) {
        more = {};
        sum = squares = 0;
#pragma unroll
        for (int index = 0; index < ROWS * QUAD; index++) {
            const float value = rows[index / QUAD].at[index % QUAD];
            const bool counts =
                strip.holds(index / QUAD, index % QUAD) & tile_is_valid(value, above);
            more.pivot = (counts & (more.count == 0)) ? value : more.pivot;
            more.count += counts;
            add(value, counts);
        }
    }
    more.sum.real = sum;
    more.squares.real = squares;
    tile_merge_moments(&moments, more, true);
}

template <int ROWS>
__device__ __forceinline__ void add_moments(const TileJob &job, const Quad<float> *rows,
                                            const Strip &strip, TileSums &sums)
{
    add_float_moments<ROWS>(rows, strip, tile_valid_above(&job), sums.values);
}

template <int ROWS>
__device__ __forceinline__ void add_moments(const TileJob &job, const Quad<uint16_t> *rows,
                                            const Strip &strip, TileSums &sums)
{
    IntegerMoments moments;
    for_each_sample<ROWS>(job, rows, strip,
                          [&](int value, bool counts, int, int) { moments.add(value, counts); });
    moments.merge_into(sums.values);
}

template <int ROWS, typename Sample>
__device__ __forceinline__ void
add_laplacians(const TileJob &job, const Surroundings<Sample, ROWS> &around,
               const Sides<Sample, ROWS> &sides, const Strip &strip, TileSums &sums)
{
    constexpr bool FLOATS = std::is_same_v<Sample, float>;
    IntegerMoments moments;
    Quad<float> laplacians[ROWS];
    for_each_sample<ROWS>(
        job, &around.row(0), strip, [&](auto value, bool counts, int row, int column) {
            const Sample left = column > 0 ? around.row(row).at[column - 1] : sides.left[row];
            const Sample right =
                column < QUAD - 1 ? around.row(row).at[column + 1] : sides.right[row];
            const Sample up = around.row(row - 1).at[column];
            const Sample down = around.row(row + 1).at[column];
            /* A float that is not finite spoils the Laplacian by itself. */
            if constexpr (FLOATS)
                laplacians[row].at[column] = fminf(fminf(fminf(left, right), fminf(up, down)),
                                                   value) > tile_valid_above(&job)
                                                 ? tile_laplacian(value, left, right, up, down)
                                                 : NAN;
            else
                moments.add(left + right + up + down - 4 * value,
                            counts & is_valid(job, min(min(left, right), min(up, down))));
        });
    if constexpr (FLOATS)
        add_float_moments<ROWS>(laplacians, strip, -INFINITY, sums.laplacians);
    else
        moments.merge_into(sums.laplacians);
}

template <int ROWS, typename Sample>
__device__ __forceinline__ void add_extremes(const TileJob &job,
                                             const Surroundings<Sample, ROWS> &around,
                                             const Strip &strip, TileSums &sums)
{
    for_each_sample<ROWS>(job, &around.row(0), strip, [&](auto value, bool counts, int, int) {
        const float counted = counts ? float(value) : NAN;
        sums.minimum = fminf(sums.minimum, counted);
        sums.maximum = fmaxf(sums.maximum, counted);
    });
}

template <int ROWS, typename Sample>
__device__ __forceinline__ void add_change(const TileJob &job,
                                           const Surroundings<Sample, ROWS> &around,
                                           const Strip &strip, TileSums &sums)
{
    Widened<Sample> change = 0;
    for_each_sample<ROWS>(job, &around.row(0), strip,
                          [&](auto value, bool counts, int row, int column) {
                              const Sample before = around.previous[row].at[column];
                              const bool compared = counts & is_valid(job, before);
                              change += compared ? abs(value - before) : 0;
                              sums.compared += compared;
                          });
    if constexpr (std::is_same_v<Sample, float>)
        sums.change.real += change;
    else
        sums.change.exact += change;
}

template <int ROWS, typename Sample>
__device__ __forceinline__ void add_clipped(const TileJob &job, const TileChannel &channel,
                                            const Surroundings<Sample, ROWS> &around,
                                            const Strip &strip, TileSums &sums)
{
    for_each_sample<ROWS>(job, &around.row(0), strip, [&](auto value, bool counts, int, int) {
        sums.clipped += counts & tile_is_clipped(&channel, float(value));
    });
}
