#include <glib.h>

#include "neighbourhood/blur.h"

enum {
    TILE_PIXELS = 512,
    TILE_ROWS = 128,
};

/* Where samples may be invalid, the weights of the valid ones are summed too. */
typedef struct {
    float *sums, *weights;
} Line;

CVIS_INLINE void sum_down(const CvisAverage *average, CvisPlane tile, int row, int columns,
                          int sample_bytes, Line line)
{
    const CvisAxis *axis = &average->down;
    const CvisBlurInvalid invalid = average->invalid;
    if (axis->is_box && row > 0 && sample_bytes != sizeof(float) &&
        invalid == CVIS_BLUR_ALL_VALID) {
        /* These sums are whole numbers that floats hold exactly, so they can run on. */
        const void *leaving = cvis_row(tile, row - 1);
        const void *entering = cvis_row(tile, row - 1 + axis->taps);
        for (int x = 0; x < columns; x++)
            line.sums[x] += (float)((int)cvis_sample_at(entering, x, sample_bytes) -
                                    (int)cvis_sample_at(leaving, x, sample_bytes));
        return;
    }
    memset(line.sums, 0, columns * sizeof(float));
    memset(line.weights, 0, columns * sizeof(float));
    for (int tap = 0; tap < axis->taps; tap++) {
        const float weight = axis->weights[cvis_abs(tap - axis->before)];
        const void *samples = cvis_row(tile, row + tap);
        if (invalid == CVIS_BLUR_ALL_VALID) {
            for (int x = 0; x < columns; x++)
                line.sums[x] += weight * cvis_load_sample(samples, x, sample_bytes);
            continue;
        }
        for (int x = 0; x < columns; x++) {
            const float value = cvis_load_sample(samples, x, sample_bytes);
            const bool valid = cvis_is_valid(value, invalid);
            line.sums[x] += weight * (valid ? value : 0);
            line.weights[x] += valid ? weight : 0;
        }
    }
}

/* Sums spans of 1, 2, 4 ... pixels in `spans`, and adds up those that make the box. */
CVIS_INLINE void sum_box_across(int taps, int channels, int columns, float *spans, float *sums)
{
    for (int span = 1, done = 0; done < taps; span *= 2) {
        if (taps & span) {
            for (int x = 0; x < columns; x++)
                sums[x] += spans[x + done * channels];
            done += span;
        }
        for (int x = 0; x < columns + (taps - 2 * span) * channels && done < taps; x++)
            spans[x] += spans[x + span * channels];
    }
}

/* `sums` has room for twice the values. */
CVIS_VECTORIZED static void sum_across(const CvisAxis *axis, const float *values, int channels,
                                       int columns, float *sums)
{
    memset(sums, 0, columns * sizeof(float));
    if (axis->is_box) {
        memcpy(sums + columns, values,
               (columns + (size_t)(axis->taps - 1) * channels) * sizeof(float));
        sum_box_across(axis->taps, channels, columns, sums + columns, sums);
        return;
    }
    for (int tap = 0; tap < axis->taps; tap++, values += channels) {
        const float weight = axis->weights[cvis_abs(tap - axis->before)];
        for (int x = 0; x < columns; x++)
            sums[x] += weight * values[x];
    }
}

static void renormalize(const CvisTileImage *image, const CvisAverage *average, int x, int y,
                        int columns, float *sums)
{
    const float down = cvis_renormalizer(&average->down, y, image->height);
    for (int column = 0, pixel = x / image->channels; column < columns; pixel++) {
        const float factor = down * cvis_renormalizer(&average->across, pixel, image->width);
        for (int channel = 0; channel < image->channels; channel++)
            sums[column++] *= factor;
    }
}

CVIS_INLINE void average_tile(const CvisPass *pass, const CvisAverage *average, int image,
                              CvisTileArea output, int sample_bytes)
{
    const int channels = pass->image.channels;
    const int spare_bits = pass->spare_bits;
    const int left = average->across.before * channels;
    const CvisTileArea area = {output.x - left, output.y - average->down.before,
                               output.columns + (average->across.taps - 1) * channels,
                               output.rows + average->down.taps - 1};
    const size_t pitch = (size_t)area.columns * sample_bytes;
    g_autofree void *samples = g_malloc(pitch * area.rows);
    g_autofree void *result = g_new(uint32_t, TILE_PIXELS *(size_t)channels);
    g_autofree float *lines = g_new(float, 6 * (size_t)area.columns);
    const CvisPlane tile = {samples, pitch};
    const Line down = {lines, lines + area.columns};
    const Line both = {down.weights + area.columns, down.weights + 3 * (size_t)area.columns};
    const float scale = average->down.scale * average->across.scale;

    cvis_load_tile(cvis_plane_of(pass->source, image), &pass->image, sample_bytes, area, tile);
    for (int row = 0; row < output.rows; row++) {
        sum_down(average, tile, row, area.columns, sample_bytes, down);
        sum_across(&average->across, down.sums, channels, output.columns, both.sums);
        if (average->invalid == CVIS_BLUR_ALL_VALID) {
            if (pass->image.border == CVIS_BORDER_IGNORE)
                renormalize(&pass->image, average, output.x, output.y + row, output.columns,
                            both.sums);
            for (int x = 0; x < output.columns; x++)
                cvis_set_sample(result, x, sample_bytes,
                                cvis_sample_bits(both.sums[x] * scale, sample_bytes, spare_bits));
        } else {
            sum_across(&average->across, down.weights, channels, output.columns, both.weights);
            const void *centres = cvis_row(tile, row + average->down.before);
            for (int x = 0; x < output.columns; x++) {
                const uint32_t centre = cvis_sample_at(centres, left + x, sample_bytes);
                cvis_set_sample(
                    result, x, sample_bytes,
                    cvis_is_valid(cvis_sample_value(centre, sample_bytes), average->invalid)
                        ? cvis_sample_bits(both.sums[x] / both.weights[x], sample_bytes, 0)
                        : cvis_invalid_bits(average->invalid));
            }
        }
        cvis_store_row(pass, image, output.x * sample_bytes, output.y + row,
                       output.columns * sample_bytes, result);
    }
}

CVIS_VECTORIZED static void average_any_tile(const CvisPass *pass, const CvisAverage *average,
                                             int image, CvisTileArea output)
{
    if (pass->sample_bytes == 1)
        average_tile(pass, average, image, output, 1);
    else if (pass->sample_bytes == 2)
        average_tile(pass, average, image, output, 2);
    else
        average_tile(pass, average, image, output, sizeof(float));
}

void cvis_average_cpu(const CvisPass *pass, const CvisAverage *average)
{
    const int row_samples = cvis_pass_row_samples(pass);
    const int columns = TILE_PIXELS * pass->image.channels;
#pragma omp parallel for collapse(3)
    for (int image = 0; image < pass->count; image++)
        for (int y = 0; y < pass->image.height; y += TILE_ROWS)
            for (int x = 0; x < row_samples; x += columns)
                average_any_tile(pass, average, image,
                                 (CvisTileArea){x, y, cvis_min(columns, row_samples - x),
                                                cvis_min(TILE_ROWS, pass->image.height - y)});
}
