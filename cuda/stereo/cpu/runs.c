#include "stereo/blanks.h"
#include "stereo/stages.h"

static void add_bit(const StereoJob *job, StereoAxis axis, int line, int position, uint32_t bits)
{
    StereoRun *run = &job->runs[axis][stereo_run_index(job, axis, line, position)];
    const int bit = position % 32;
    if (bit == 0)
        *run = (StereoRun){0};
    run->links |= (bits >> axis & 1) << bit;
    run->evidence |= bits >> 2 << bit;
}

CvisStatus stereo_find_runs_cpu(const StereoJob *job, CvisStream stream)
{
    /* A column's word has 32 rows, so one thread does all of those. */
#pragma omp parallel for schedule(dynamic, 32)
    for (int y = 0; y < job->height; y++) {
        for (int x = 0; x < job->width; x++) {
            const uint32_t bits = stereo_run_bits(job, x, y);
            add_bit(job, STEREO_ROWS, y, x, bits);
            add_bit(job, STEREO_COLUMNS, x, y, bits);
        }
    }
    return CVIS_OK;
}
