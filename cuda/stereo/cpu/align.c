#include "stereo/stages.h"

CVIS_VECTORIZED static uint32_t find_patch(const StereoJob *job, StereoPatch patch)
{
    const uint8_t *left = job->luma[STEREO_LEFT] + stereo_index(job, patch.x, patch.y);
    uint32_t best = STEREO_NO_CANDIDATE;
    for (int order = 0; order < STEREO_DROPS; order++) {
        for (int column = 0; column < patch.columns; column++) {
            const uint8_t *right = stereo_candidate_patch(job, patch, column, order);
            int sum = 0;
            int squares = 0;
            for (int row = 0; row < STEREO_PATCH_HEIGHT * job->pitch; row += job->pitch) {
#pragma omp simd reduction(+ : sum, squares)
                for (int x = 0; x < STEREO_PATCH_WIDTH; x++) {
                    const int16_t difference = (int16_t)(left[row + x] - right[row + x]);
                    sum += difference;
                    squares += difference * difference;
                }
            }
            const uint32_t rank = stereo_rank_candidate(column, order, sum, squares);
            best = rank < best ? rank : best;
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
