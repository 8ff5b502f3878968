#include "normalize/range.h"

/* `shift` bits of each key lie below the byte that is counted. */
CVIS_INLINE void count_row(CvisSampleType type, const RangeJob *job, const char *row, int shift,
                           const Search searches[2], uint32_t *bins)
{
    for (int index = 0; index < job->row_samples; index++) {
        const uint32_t bits = cvis_sample_at(row, index, SAMPLE_BYTES(type));
        if (!(job->counted >> index % 4 & 1) || !is_valid(type, bits, job->zero_is_invalid))
            continue;
        const uint32_t leading = key_of(type, bits) >> shift;
        for (int end = 0; end < 2; end++)
            if (leading / BINS == searches[end].key)
                bins[end * BINS + leading % BINS]++;
    }
}

static void count_frame(const RangeJob *job, int shift, const Search searches[2], uint32_t *bins)
{
    const int rows = job->input.height;
#pragma omp parallel for reduction(+ : bins[ : 2 * BINS])
    for (int line = 0; line < job->planes * rows; line++) {
        const SurfacePlane *plane = &job->input.plane[line / rows];
        const char *row = plane->data + line % rows * plane->pitch;
        WITH_CONSTANT_TYPE(job->input.type, count_row(TYPE, job, row, shift, searches, bins))
    }
}

void find_range_cpu(const RangeJob *job)
{
    const int first_shift = 8 * (SAMPLE_BYTES(job->input.type) - 1);
    Search searches[2] = {0};
    for (int shift = first_shift; shift >= 0; shift -= 8) {
        uint32_t bins[2 * BINS] = {0};
        count_frame(job, shift, searches, bins);
        uint32_t count = 0;
        for (int bin = 0; bin < BINS; bin++)
            count += bins[bin];
        for (size_t end = 0; end < 2; end++) {
            if (shift == first_shift)
                searches[end].rank = rank_of(job->fractions[end], count);
            descend(searches[end], &bins[end * BINS], 0, BINS, 0, &searches[end]);
        }
    }
    Range *smoothed = &job->measurements->smoothed;
    *smoothed = smooth_range(job->input.type, job, *smoothed, searches[0].key, searches[1].key);
    for (int channel = 0; channel < 3 && !measures_moments(&job->recipe); channel++)
        settle_line(job, *smoothed, channel);
}
