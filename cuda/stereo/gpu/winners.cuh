/* Picking winners. Reducing each pixel across the warp would cost as much as a path, so the sums of
 * several pixels go to shared memory, where a few lanes scan each. */
#pragma once

#include "stereo/gpu/path.cuh"

template <int WORDS, int PIXELS>
class WinnerTile
{
    static constexpr int GROUPS = 16 * WORDS; /* of 8 disparities */

  public:
    static constexpr int LANES_A_PIXEL = WARP / PIXELS;

    __device__ void put(int pixel, int lane, const LaneCosts<WORDS> &sums)
    {
        reinterpret_cast<LaneCosts<WORDS> *>(rows[pixel])[lane] = sums;
    }

    /* Gives each lane the winner of pixel `lane / LANES_A_PIXEL`. */
    __device__ StereoWinner pick(int lane)
    {
        uint4 *row = rows[lane / LANES_A_PIXEL];
        const int part = lane % LANES_A_PIXEL;
        __syncwarp();
        uint32_t key = UINT32_MAX;
#pragma unroll 8
        for (int group = 0; group < GROUPS; group += LANES_A_PIXEL) {
            const uint4 eight = row[group + part];
            key = min(key,
                      least_key(pair_min(pair_min(eight.x, eight.y, eight.z), eight.w), group, 0));
        }
        const int group = int(least_of_pixel(key + part) & UINT16_MAX);
        const uint4 eight = row[group];
        key = min(min(least_key(eight.x, 0, 2), least_key(eight.y, 1, 2)),
                  min(least_key(eight.z, 4, 2), least_key(eight.w, 5, 2)));
        const int best = 8 * group + int(key & UINT16_MAX);
        uint16_t &before = sum_of(row, max(best - 1, 0));
        uint16_t &after = sum_of(row, min(best + 1, 8 * GROUPS - 1));
        const int before_sum = best > 0 ? before : STEREO_NO_COST;
        const int after_sum = best < 8 * GROUPS - 1 ? after : STEREO_NO_COST;

        __syncwarp();
        if (part == 0)
            before = sum_of(row, best) = after = STEREO_NO_COST;
        __syncwarp();
        uint32_t rival = NO_COSTS;
#pragma unroll 8
        for (int other = 0; other < GROUPS; other += LANES_A_PIXEL) {
            const uint4 sums = row[other + part];
            rival = pair_min(pair_min(rival, sums.x, sums.y), sums.z, sums.w);
        }
        rival = least_of_pixel(pair_fold(rival) & UINT16_MAX);
        __syncwarp();
        return stereo_winner(best, int(key >> 16), before_sum, after_sum, int(rival));
    }

  private:
    /* The padding spreads the lanes over the banks. */
    uint4 rows[PIXELS][GROUPS + LANES_A_PIXEL];

    /* A key is a sum above an index, so that of equal sums the first wins. */
    static __device__ uint32_t least_key(uint32_t pair, uint32_t index, uint32_t high_offset)
    {
        return min(pair * 0x10000U + index, (pair & 0xffff0000U) | (index + high_offset));
    }

    static __device__ uint32_t least_of_pixel(uint32_t value)
    {
#pragma unroll
        for (int distance = 1; distance < LANES_A_PIXEL; distance *= 2)
            value = min(value, __shfl_xor_sync(ALL_LANES, value, distance));
        return value;
    }

    static __device__ uint16_t &sum_of(uint4 *row, int disparity)
    {
        const int split_order = (disparity & ~3) | (disparity & 1) << 1 | (disparity >> 1 & 1);
        return reinterpret_cast<uint16_t *>(row)[split_order];
    }
};
