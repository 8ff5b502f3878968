#include "stereo/output.h"
#include "stereo/stages.h"

static void fill_row(uint16_t *row, int width)
{
    for (int start = 0; start < width; start++) {
        int stop = start;
        while (stop < width && !row[stop])
            stop++;
        const int filling =
            stereo_hole_filling(start ? row[start - 1] : 0, stop < width ? row[stop] : 0);
        while (start < stop)
            row[start++] = (uint16_t)filling;
    }
}

CvisStatus stereo_fill_cpu(const StereoJob *job, CvisStream stream)
{
#pragma omp parallel for
    for (int y = 0; y < job->image_height; y++)
        fill_row(cvis_row(job->output, y), job->width);
    return CVIS_OK;
}
