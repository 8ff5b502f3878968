/* One step of a path, by a warp in which each lane has 4 * WORDS consecutive disparities. */
#pragma once

#include <numeric>

#include "stereo/gpu/pairs.cuh"
#include "stereo/paths.h"

constexpr uint32_t NO_COSTS = STEREO_NO_COST * BOTH_HALVES;

template <int WORDS>
struct alignas(WORDS % 2 ? 8 : 16) LaneCosts {
    uint2 words[WORDS];
};

/* The volume is read and written in the largest pieces that keep their alignment. */
template <int WORDS>
struct LaneBytes {
    static constexpr int PIECE_WORDS = std::gcd(WORDS, 4);
    static constexpr int PIECES = WORDS / PIECE_WORDS;
    struct alignas(4 * PIECE_WORDS) Piece {
        uint32_t words[PIECE_WORDS];
    } pieces[PIECES];

    __device__ uint32_t &word(int index)
    {
        return pieces[index / PIECE_WORDS].words[index % PIECE_WORDS];
    }
};

template <int WORDS>
class PathLane
{
    using Bytes = LaneBytes<WORDS>;
    using Piece = typename Bytes::Piece;

    /* Byte selectors do the work of branches, at the ends of the range and of the warp. The warp's
     * first and last disparity take their one neighbour twice, the second time at a higher price.
     */
    uint2 splitters[WORDS];
    uint32_t from_lower_lane, from_higher_lane, lower_surcharge, higher_surcharge;
    int pieces_in_volume;

  public:
    static constexpr int DISPARITIES = 4 * WORDS;

    __device__ PathLane(const StereoJob &job, int lane)
        : from_lower_lane(lane == 0 ? 0x5454 : 0x5432),
          from_higher_lane(lane == WARP - 1 ? 0x3232 : 0x5432), lower_surcharge(lane == 0 ? 4 : 0),
          higher_surcharge(lane == WARP - 1 ? 4 << 16 : 0),
          pieces_in_volume((job.depth - lane * DISPARITIES) / int(sizeof(Piece)))
    {
#pragma unroll
        for (int word = 0; word < WORDS; word++) {
            const int in_range = job.params.disparities - lane * DISPARITIES - 4 * word;
            const auto pick = [&](int byte) { return byte < in_range ? 0x40U + byte : 0x54U; };
            splitters[word] = make_uint2(pick(0) | pick(2) << 8, pick(1) | pick(3) << 8);
        }
    }

    [[nodiscard]] __device__ bool in_volume() const
    {
        return pieces_in_volume > 0;
    }

    __device__ void store(const Bytes &bytes, uint8_t *target) const
    {
#pragma unroll
        for (int piece = 0; piece < Bytes::PIECES; piece++)
            if (piece < pieces_in_volume)
                reinterpret_cast<Piece *>(target)[piece] = bytes.pieces[piece];
    }

    __device__ LaneCosts<WORDS> split(Bytes &bytes) const
    {
        LaneCosts<WORDS> costs;
#pragma unroll
        for (int word = 0; word < WORDS; word++)
            costs.words[word] =
                make_uint2(permute_bytes(bytes.word(word), STEREO_NO_COST, splitters[word].x),
                           permute_bytes(bytes.word(word), STEREO_NO_COST, splitters[word].y));
        return costs;
    }

    /* `factors` multiply the penalties. The minimum and the two shuffles do not wait for each
     * other. */
    [[nodiscard]] __device__ LaneCosts<WORDS> step(const LaneCosts<WORDS> &path,
                                                   StereoPenalties penalties,
                                                   const LaneCosts<WORDS> &factors,
                                                   const LaneCosts<WORDS> &costs) const
    {
        const uint2 *old = path.words;
        uint32_t least = pair_min(old[0].x, old[0].y);
#pragma unroll
        for (int word = 1; word < WORDS; word++)
            least = pair_min(least, old[word].x, old[word].y);
        least = warp_pair_min(least);
        const uint32_t lower = __shfl_up_sync(ALL_LANES, old[WORDS - 1].y, 1);
        const uint32_t higher = __shfl_down_sync(ALL_LANES, old[0].x, 1);

        LaneCosts<WORDS> next;
#pragma unroll
        for (int word = 0; word < WORDS; word++) {
            const uint2 own = old[word];
            const uint32_t below = word == 0 ? permute_bytes(lower, own.y, from_lower_lane)
                                             : __byte_perm(old[word - 1].y, own.y, 0x5432);
            const uint32_t above = word == WORDS - 1
                                       ? permute_bytes(own.x, higher, from_higher_lane)
                                       : __byte_perm(own.x, old[word + 1].x, 0x5432);
            const uint2 factor = factors.words[word];
            const uint32_t below_factor = factor.x + (word == 0 ? lower_surcharge : 0);
            const uint32_t above_factor = factor.y + (word == WORDS - 1 ? higher_surcharge : 0);
            const uint32_t even = pair_min_capped(own.x, below + below_factor * penalties.rise,
                                                  own.y + factor.x * penalties.fall,
                                                  least + factor.x * penalties.jump);
            const uint32_t odd = pair_min_capped(own.y, own.x + factor.y * penalties.rise,
                                                 above + above_factor * penalties.fall,
                                                 least + factor.y * penalties.jump);
            next.words[word] =
                make_uint2(costs.words[word].x + even - least, costs.words[word].y + odd - least);
        }
        return next;
    }
};
