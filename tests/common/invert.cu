#include "invert.h"

#include "core/image.h"
#include "core/launch.cuh"

static __global__ void invert_bytes(CvisPlane in, CvisPlane out, int row_bytes, int rows, int mask)
{
    const int2 at = thread_position();
    if (at.x < row_bytes && at.y < rows)
        static_cast<uint8_t *>(cvis_row(out, at.y))[at.x] =
            static_cast<const uint8_t *>(cvis_row(in, at.y))[at.x] ^ mask;
}

CvisStatus invert_cuda(CvisPlane in, CvisPlane out, int row_bytes, int rows, int mask,
                       CvisStream stream)
{
    const dim3 block(128, 2);
    return launch(invert_bytes, {grid_covering(row_bytes, rows, block), block}, stream, in, out,
                  row_bytes, rows, mask);
}
