#include "core/layer.h"
#include "neighbourhood/median.h"

enum {
    MAX_SIZE = 5,
    SPAN = 128, /* samples of a row whose medians are selected side by side */
    TILE_ROWS = 32,
    TILE_PITCH = SPAN + (MAX_SIZE - 1) * CVIS_MAX_CHANNELS,
};

CVIS_INLINE void order_keys(uint32_t *restrict low, uint32_t *restrict high)
{
    for (int x = 0; x < SPAN; x++) {
        const uint32_t a = low[x];
        const uint32_t b = high[x];
        low[x] = a < b ? a : b;
        high[x] = a < b ? b : a;
    }
}

CVIS_INLINE void median_tile(const CvisPass *pass, int size, CvisBlurInvalid invalid, int image,
                             CvisTileArea output, int sample_bytes)
{
    size = size == 3 ? 3 : MAX_SIZE;
    const CvisTileImage layout = pass->image;
    const int left = size / 2 * layout.channels;
    const CvisTileArea area = {output.x - left, output.y - size / 2, output.columns + 2 * left,
                               output.rows + size - 1};
    uint32_t samples[TILE_ROWS + MAX_SIZE - 1][TILE_PITCH] = {0};
    cvis_load_tile(cvis_plane_of(pass->source, image), &layout, sample_bytes, area,
                   (CvisPlane){samples, sizeof *samples});

    uint32_t keys[MAX_SIZE * MAX_SIZE][SPAN] = {0};
    for (int row = 0; row < output.rows; row++) {
        uint32_t gap_keys[SPAN] = {0};
        for (int tap = 0; tap < size * size; tap++) {
            const int y = row + tap / size;
            const int offset = tap % size * layout.channels;
            for (int x = 0; x < SPAN; x++)
                keys[tap][x] = cvis_median_key(
                    cvis_sample_at(samples[y], offset + x, sample_bytes), sample_bytes, invalid,
                    cvis_is_ignored(&layout, area.x + offset + x, area.y + y), &gap_keys[x]);
        }
#define ORDER(low, high) order_keys(keys[low], keys[high])
        CVIS_SELECT_MEDIAN(size * size, ORDER)
        uint32_t result[SPAN];
        for (int x = 0; x < SPAN; x++) {
            const uint32_t centre = cvis_sample_at(samples[row + size / 2], left + x, sample_bytes);
            cvis_set_sample(
                result, x, sample_bytes,
                cvis_median_bits(keys[size * size - 1][x], centre, sample_bytes, invalid));
        }
        cvis_store_row(pass, image, output.x * sample_bytes, output.y + row,
                       output.columns * sample_bytes, result);
    }
}

CVIS_VECTORIZED static void median_any_tile(const CvisPass *pass, int size, CvisBlurInvalid invalid,
                                            int image, CvisTileArea output)
{
    if (pass->sample_bytes == 1)
        median_tile(pass, size, CVIS_BLUR_ALL_VALID, image, output, 1);
    else if (pass->sample_bytes == 2)
        median_tile(pass, size, invalid, image, output, 2);
    else
        median_tile(pass, size, invalid, image, output, sizeof(float));
}

void cvis_median_cpu(const CvisPass *pass, int size, CvisBlurInvalid invalid)
{
    const int row_samples = cvis_pass_row_samples(pass);
#pragma omp parallel for collapse(3)
    for (int image = 0; image < pass->count; image++)
        for (int y = 0; y < pass->image.height; y += TILE_ROWS)
            for (int x = 0; x < row_samples; x += SPAN)
                median_any_tile(pass, size, invalid, image,
                                (CvisTileArea){x, y, cvis_min(SPAN, row_samples - x),
                                               cvis_min(TILE_ROWS, pass->image.height - y)});
}
