/* A fence or a tiled wall matches as well a period off, and sensor noise would choose between the
 * periods. So the left eye is compared with itself along the row. Where it repeats, paths hold on
 * to the disparity with which they came, and a match is no evidence (see blanks.h). */
#pragma once

#include "stereo/job.h"

/* One row of a strip stands for all of it. */
#define STEREO_STRIP_WIDTH 32
#define STEREO_STRIP_HEIGHT 8
#define STEREO_LEAST_STRIP_CONTRAST (6 * STEREO_STRIP_WIDTH)
#define STEREO_STRIP_NOISE (3 * STEREO_STRIP_WIDTH)
#define STEREO_SHIFTS_AT_ONCE 16

CVIS_INLINE int stereo_whole_strips(const StereoJob *job)
{
    return job->width / STEREO_STRIP_WIDTH;
}

CVIS_INLINE int stereo_strip_columns(const StereoJob *job)
{
    return cvis_max(stereo_whole_strips(job), 1);
}

CVIS_INLINE int stereo_strip_rows(const StereoJob *job)
{
    return cvis_div_up(job->image_height, STEREO_STRIP_HEIGHT);
}

/* Of a matched pixel. Those past the last whole strip belong to it. */
CVIS_INLINE StereoRepeat stereo_repeat_at(const StereoJob *job, int x, int y)
{
    const int columns = stereo_strip_columns(job);
    const int row = (int)((unsigned)(y * job->params.row_interval) / STEREO_STRIP_HEIGHT);
    const int column = cvis_min((int)((unsigned)x / STEREO_STRIP_WIDTH), columns - 1);
    return job->repeats[row * columns + column];
}

/* Whether the range holds another disparity that would look the same. */
CVIS_INLINE bool stereo_has_twin(const StereoJob *job, int x, int y, int disparity)
{
    const StereoRepeat repeat = stereo_repeat_at(job, x, y);
    return repeat.exact &&
           (disparity >= repeat.period || disparity + repeat.period < job->params.disparities);
}

/* The sum of absolute differences from the row at `others + offset`. Both pointers are aligned to
 * STEREO_SHIFTS_AT_ONCE, so that a kernel loads once for that many offsets. */
CVIS_INLINE int stereo_strip_distance(const uint8_t *strip, const uint8_t *others, int offset)
{
    int distance = 0;
#ifdef __CUDA_ARCH__
    const auto *own = static_cast<const uint32_t *>(__builtin_assume_aligned(strip, 16));
    const auto *other = static_cast<const uint32_t *>(__builtin_assume_aligned(others, 16));
    CVIS_UNROLL
    for (int word = 0; word < STEREO_STRIP_WIDTH / 4; word++) {
        const uint32_t *two = other + word + offset / 4;
        distance += int(__vsadu4(own[word], __funnelshift_r(two[0], two[1], offset % 4 * 8)));
    }
#else
#pragma omp simd reduction(+ : distance)
    for (int x = 0; x < STEREO_STRIP_WIDTH; x++)
        distance += __builtin_abs(strip[x] - others[x + offset]);
#endif
    return distance;
}

/* The same, from the strip's own mean. */
CVIS_INLINE int stereo_strip_contrast(const uint8_t *strip)
{
    int sum = 0;
    for (int x = 0; x < STEREO_STRIP_WIDTH; x++)
        sum += strip[x];
    int contrast = 0;
    for (int x = 0; x < STEREO_STRIP_WIDTH; x++)
        contrast += cvis_abs(strip[x] - sum / STEREO_STRIP_WIDTH);
    return contrast;
}

typedef struct {
    int count, period;
    bool exact;
} StereoLikenesses;

/* A likeness counts only after shifts at which the row was quite different: any smooth row is like
 * itself a pixel on. */
CVIS_INLINE void stereo_find_likenesses(const StereoJob *job, const uint8_t *strip, int room,
                                        bool rightwards, int contrast, StereoLikenesses *found)
{
    const int last = cvis_min(room, job->params.disparities - 1);
    const int exact_distance = contrast / 16 + STEREO_STRIP_NOISE;
    bool differed = false;
    bool alike = false;
    CVIS_NO_UNROLL
    for (int first = !rightwards; first <= last; first += STEREO_SHIFTS_AT_ONCE) {
        const uint8_t *others = strip + (rightwards ? first : 1 - first - STEREO_SHIFTS_AT_ONCE);
        CVIS_GPU_UNROLL
        for (int step = 0; step < STEREO_SHIFTS_AT_ONCE; step++) {
            const int measured = stereo_strip_distance(
                strip, others, rightwards ? step : STEREO_SHIFTS_AT_ONCE - 1 - step);
            const int distance = first + step <= last ? measured : INT16_MAX;
            const bool differs = distance > contrast;
            const bool returns = differed && 2 * distance < contrast;
            found->count += returns;
            found->period = returns ? cvis_min(found->period, first + step) : found->period;
            alike = (alike || returns) && !differs;
            differed = (differed || differs) && !returns;
            found->exact |= alike && distance < exact_distance;
        }
    }
}

/* Is run as a pixel stage over the whole strips. One likeness may be chance, or a second pole. */
CVIS_INLINE void stereo_find_repeat(const StereoJob *job, int column, int row)
{
    const int x = column * STEREO_STRIP_WIDTH;
    const int y =
        cvis_min(row * STEREO_STRIP_HEIGHT + STEREO_STRIP_HEIGHT / 2, job->image_height - 1);
    const uint8_t *strip = job->luma[STEREO_LEFT] + stereo_index(job, x, y);
    const int contrast = stereo_strip_contrast(strip);
    StereoLikenesses found = {0, INT16_MAX, false};
    if (contrast >= STEREO_LEAST_STRIP_CONTRAST) {
        stereo_find_likenesses(job, strip, x, false, contrast, &found);
        stereo_find_likenesses(job, strip, job->width - STEREO_STRIP_WIDTH - x, true, contrast,
                               &found);
    }
    const bool repeats = found.count > 1;
    const StereoRepeat repeat = {(uint16_t)(repeats ? found.period : 0), repeats && found.exact};
    job->repeats[row * stereo_strip_columns(job) + column] = repeat;
}
