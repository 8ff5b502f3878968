/* Means along arms from running sums, which a warp keeps in a ring in shared memory: the sum of any
 * window is the difference of two. Means come out the longest arm behind the costs that go in. */
#pragma once

#include "stereo/support.h"

/* Where the two sums of a window are, in bytes. */
struct Window {
    int low, high;
};

struct Ring {
    int lag, slots;

    /* For costs that go in `batch` at a time. */
    static Ring holding(int longest_arm, int batch)
    {
        return {longest_arm, int(cvis_round_up(2 * longest_arm + 1 + batch, batch))};
    }

    /* For the mean that comes out as the sums of `slot` go in. */
    [[nodiscard]] __device__ Window window(int slot, StereoArms arms, int slot_bytes) const
    {
        const auto bytes = [&](int wanted) { return (wanted < 0 ? wanted + slots : wanted) * slot_bytes; };
        return {bytes(slot - lag - arms.before - 1), bytes(slot - lag + arms.after)};
    }

    [[nodiscard]] __device__ int advance(int slot, int batch) const
    {
        return slot + batch == slots ? 0 : slot + batch;
    }
};

template <typename Sums>
__device__ __forceinline__ Sums &sums_at(void *ring, int bytes)
{
    return *reinterpret_cast<Sums *>(static_cast<char *>(ring) + bytes);
}
