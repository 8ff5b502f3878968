#include "tilestats/overlay.h"

void tile_overlay_cpu(const OverlayJob *job)
{
    if (job->extremes) {
        *job->extremes = (TileRange){INFINITY, -INFINITY};
        for (int tile = 0; tile < job->x.count * job->y.count; tile++)
            overlay_widen(job->extremes, job->figures[tile]);
    }
#pragma omp parallel for
    for (int top = 0; top < job->y.pixels; top += OVERLAY_ROWS)
        for (int x = 0; x < job->x.pixels; x++)
            overlay_column(job, x, top);
}
