/* Any input format as 8-bit luma and colour. */
#pragma once

#include "stereo/colour.h"
#include "stereo/job.h"

CVIS_INLINE const uint8_t *stereo_sample(const StereoInput *input, int component, int x, int y)
{
    const uint8_t *row = (const uint8_t *)cvis_row(input->components[component].plane,
                                                   y >> input->components[component].shift_y);
    const int offset =
        (x >> input->components[component].shift_x) * input->components[component].step;
    return row + offset;
}

/* Cameras put 10 to 16 bits into GRAY16, and do not say how many. */
CVIS_INLINE void stereo_find_used_bits(const StereoJob *job, int x, int y)
{
    uint32_t bits = UINT8_MAX;
    for (int eye = 0; eye < 2; eye++)
        if (job->inputs[eye].format == CVIS_FORMAT_GRAY16)
            bits |= *(const uint16_t *)stereo_sample(&job->inputs[eye], 0, x, y);
    cvis_atomic_or(job->used_bits, bits);
}

CVIS_INLINE int stereo_level(const StereoJob *job, const StereoInput *input, int component, int x,
                             int y)
{
    const uint8_t *sample = stereo_sample(input, component, x, y);
    if (input->sample_bytes == 1)
        return *sample;
    const int bits = input->model == CVIS_MODEL_GRAY ? cvis_bit_width(*job->used_bits) : 16;
    return *(const uint16_t *)sample >> (bits - 8);
}

/* Takes positions in the margin too, which repeats the edge. */
CVIS_INLINE void stereo_unpack_eye(const StereoJob *job, StereoEye eye, int x, int y)
{
    const int index = stereo_index(job, x, y);
    x = cvis_clamp(x, 0, job->width - 1);
    y = cvis_clamp(y, 0, job->image_height - 1);
    const StereoInput *input = &job->inputs[eye];
    const int first = stereo_level(job, input, 0, x, y);
    const bool grey = input->model == CVIS_MODEL_GRAY;
    const int second = grey ? first : stereo_level(job, input, 1, x, y);
    const int third = grey ? first : stereo_level(job, input, 2, x, y);
    uint8_t *luma = eye == STEREO_LEFT ? job->luma[eye] : job->unaligned_luma;
    luma[index] = (uint8_t)(input->model == CVIS_MODEL_RGB
                                ? (77 * first + 150 * second + 29 * third + 128) >> 8
                                : first);
    if (job->colours[eye])
        job->colours[eye][index] = stereo_colour(first, second, third);
}

#define STEREO_UNPACKED_MARGIN 2

CVIS_INLINE void stereo_unpack(const StereoJob *job, int x, int y)
{
    stereo_unpack_eye(job, STEREO_LEFT, x - STEREO_UNPACKED_MARGIN, y - STEREO_UNPACKED_MARGIN);
    stereo_unpack_eye(job, STEREO_RIGHT, x - STEREO_UNPACKED_MARGIN, y - STEREO_UNPACKED_MARGIN);
}
