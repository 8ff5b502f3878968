/* Sums across a warp. Every lane calls, and every lane gets the result. */
#pragma once

#include <type_traits>

#include "core/warp.h"

template <typename Value>
__device__ __forceinline__ Value warp_sum(Value value)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_integral_v<Value> && sizeof(Value) == sizeof(int))
        value = __reduce_add_sync(ALL_LANES, value);
    else
#endif
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}
