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
        return {longest_arm, 2 * longest_arm + 1 + batch};
    }

    [[nodiscard]] __device__ int after(int slot, int steps) const
    {
        return slot + steps >= slots ? slot + steps - slots : slot + steps;
    }

    /* For the mean that comes out as the sums of `slot` go in. */
    [[nodiscard]] __device__ Window window(int slot, StereoArms arms, int slot_bytes) const
    {
        return {after(slot, slots - lag - arms.before - 1) * slot_bytes,
                after(slot, slots - lag + arms.after) * slot_bytes};
    }
};

template <typename Sums>
__device__ __forceinline__ Sums &sums_at(void *ring, int bytes)
{
    return *reinterpret_cast<Sums *>(static_cast<char *>(ring) + bytes);
}
