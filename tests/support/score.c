#include "support/score.h"

#include <math.h>

#include "core/image.h"

const char *const preset_names[PRESETS] = {"fast", "balanced", "quality"};

CvisMemory fastest_memory(void)
{
    return gpu_present() ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST;
}

CvisImage match_pair(const CvisStereoParams *params, const CvisImage *left, const CvisImage *right,
                     CvisMemory memory)
{
    g_auto(CvisImage) own_left = image_copy_to(left, memory);
    g_auto(CvisImage) own_right = image_copy_to(right, memory);
    g_auto(CvisImage) disparity = image_new(CVIS_FORMAT_GRAY16, left->width, left->height, memory);
    CvisStereo *stereo = NULL;
    assert_ok(cvis_stereo_new(params, left->width, left->height, memory, &stereo));
    assert_ok(cvis_stereo_match(stereo, &own_left, &own_right, &disparity, NULL));
    cvis_stereo_free(stereo);
    return image_copy_to(&disparity, CVIS_MEMORY_HOST);
}

float disparity_at(const CvisImage *disparity, int min_disparity, int x, int y)
{
    const uint16_t stored = ((const uint16_t *)cvis_row(disparity->planes[0], y))[x];
    return stored ? (float)stored / CVIS_DISPARITY_SCALE + (float)min_disparity : NAN;
}

static void fill_row(const CvisImage *disparity, int y, float *filled)
{
    float nearest = INFINITY;
    for (int x = 0; x < disparity->width; x++) {
        const float value = disparity_at(disparity, 0, x, y);
        filled[x] = nearest = isnan(value) ? nearest : value;
    }
    nearest = INFINITY;
    for (int x = disparity->width - 1; x >= 0; x--) {
        const float value = disparity_at(disparity, 0, x, y);
        nearest = isnan(value) ? nearest : value;
        filled[x] = MIN(filled[x], nearest);
    }
}

Score score_disparity(const CvisImage *disparity, const CvisImage *truth, const CvisImage *mask,
                      BadRule rule)
{
    float *filled = g_new(float, disparity->width);
    double scored = 0;
    Score counts = {0};
    for (int y = 0; y < disparity->height; y++) {
        const float *expected = cvis_row(truth->planes[0], y);
        const uint8_t *masked = cvis_row(mask->planes[0], y);
        fill_row(disparity, y, filled);
        for (int x = 0; x < disparity->width; x++) {
            if (masked[x] != 255 || isnan(expected[x]))
                continue;
            const float limit = rule == BAD_OVER_1_PX ? 1 : MAX(3, 0.05F * expected[x]);
            const bool bad = fabsf(filled[x] - expected[x]) > limit;
            const bool kept = !isnan(disparity_at(disparity, 0, x, y));
            scored++;
            counts.bad += bad;
            counts.density += kept;
            counts.bad_kept += bad && kept;
        }
    }
    g_free(filled);
    return (Score){100 * counts.bad / scored, 100 * counts.density / scored,
                   100 * counts.bad_kept / MAX(counts.density, 1)};
}
