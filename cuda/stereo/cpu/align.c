#include "stereo/stages.h"

#define CANDIDATES 64

/* Vectors run over the candidates, which lie side by side. */
CVIS_INLINE void add_row(const uint8_t *left, const uint8_t *right, int16_t *restrict sums,
                         int *restrict squares)
{
    for (int index = 0; index < CANDIDATES; index++) {
        CVIS_UNROLL
        for (int x = 0; x < STEREO_PATCH_WIDTH; x++) {
            const int16_t difference = (int16_t)(left[x] - right[index + x]);
            sums[index] = (int16_t)(sums[index] + difference);
            squares[index] += (uint16_t)(difference * difference);
        }
    }
}

CVIS_VECTORIZED static uint32_t find_patch(const StereoJob *job, StereoPatch patch)
{
    const uint8_t *left = job->luma[STEREO_LEFT] + stereo_index(job, patch.x, patch.y);
    uint32_t best = STEREO_NO_CANDIDATE;
    for (int order = 0; order < STEREO_DROPS; order++) {
        for (int first = 0; first < patch.columns; first += CANDIDATES) {
            const uint8_t *right = stereo_candidate_patch(job, patch, first, order);
            int16_t sums[CANDIDATES] = {0};
            int squares[CANDIDATES] = {0};
            for (ptrdiff_t y = 0; y < STEREO_PATCH_HEIGHT; y++)
                add_row(left + y * job->pitch, right + y * job->pitch, sums, squares);
            for (int index = 0; index < cvis_min(patch.columns - first, CANDIDATES); index++) {
                const uint32_t rank =
                    stereo_rank_candidate(first + index, order, sums[index], squares[index]);
                best = rank < best ? rank : best;
            }
        }
    }
    return best;
}

CvisStatus stereo_find_alignment_cpu(const StereoJob *job, CvisStream stream)
{
#pragma omp parallel for
    for (int probe = 0; probe < STEREO_PROBES; probe++) {
        const StereoPatch patch = stereo_patch(job, probe);
        const uint32_t best = find_patch(job, patch);
        StereoMoments moments = {0};
        for (int pixel = 0; best != STEREO_NO_CANDIDATE && pixel < STEREO_PATCH_PIXELS; pixel++)
            stereo_add_patch_pixel(job, patch, best, pixel, &moments);
        job->probes[probe] = stereo_probe(job, patch, best, &moments);
    }

    StereoFit plane = {0};
    for (int round = 0; round < STEREO_DROP_ROUNDS; round++) {
        StereoMoments moments = {0};
        for (int probe = 0; probe < STEREO_PROBES; probe++)
            stereo_add_drop(&moments, job->probes[probe], plane, round);
        plane = stereo_fit_probes(moments);
    }
    StereoMoments exposure = {0};
    for (int probe = 0; probe < STEREO_PROBES; probe++)
        stereo_add_dimness(&exposure, job->probes[probe], plane);
    stereo_set_alignment(job, plane, stereo_fit_probes(exposure));
    return CVIS_OK;
}
