/* A thread paints a pixel. */
#include "colormap/colormap.h"
#include "core/launch.cuh"

namespace
{

__global__ void paint(const __grid_constant__ ColormapJob job)
{
    const int2 pixel = thread_position();
    if (pixel.x < job.width && pixel.y < job.height)
        colormap_pixel(&job, pixel.x, pixel.y);
}

} // namespace

CvisStatus colormap_cuda(const ColormapJob *job, CvisStream stream)
{
    const dim3 block(64, 4);
    return launch(paint, {grid_covering(job->width, job->height, block), block}, stream, *job);
}
