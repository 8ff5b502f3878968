#include "stereo/output.h"
#include "stereo/stages.h"

/* Returns whether the row had a valid pixel. */
static bool fill_row(uint16_t *row, int width)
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
    return row[0];
}

CvisStatus stereo_fill_cpu(const StereoJob *job, CvisStream stream)
{
#pragma omp parallel for
    for (int y = 0; y < job->image_height; y++)
        job->row_has_values[y] = fill_row(cvis_row(job->output, y), job->width);
#pragma omp parallel for
    for (int y = 0; y < job->image_height; y++)
        stereo_fill_empty_row(job, y, 0, 1);
    return CVIS_OK;
}
