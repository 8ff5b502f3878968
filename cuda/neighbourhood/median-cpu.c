#include "core/layer.h"
#include "neighbourhood/median.h"

enum {
    MAX_SIZE = 5,
    SPAN = 256, /* samples of a row whose medians are selected side by side */
    TILE_ROWS = 32,
    TILE_PITCH = SPAN + (MAX_SIZE - 1) * CVIS_MAX_CHANNELS,
};

typedef uint32_t Samples[TILE_PITCH];
typedef uint32_t Keys[SPAN];

CVIS_INLINE void order_keys(void *restrict low, void *restrict high, int key_bytes)
{
    for (int x = 0; x < SPAN; x++) {
        const uint32_t a = cvis_sample_at(low, x, key_bytes);
        const uint32_t b = cvis_sample_at(high, x, key_bytes);
        cvis_set_sample(low, x, key_bytes, a < b ? a : b);
        cvis_set_sample(high, x, key_bytes, a < b ? b : a);
    }
}

/* Turns the samples of one tap, from sample `x` of row `y` on, into keys of their own size. */
CVIS_INLINE void make_keys(void *restrict samples, const CvisTileImage *image, int x, int y,
                           CvisBlurInvalid invalid, int sample_bytes, Keys gap_keys)
{
    if (sample_bytes != sizeof(float) && invalid == CVIS_BLUR_ALL_VALID &&
        !cvis_is_ignored(image, x, y) && !cvis_is_ignored(image, x + SPAN - 1, y))
        return;
    for (int index = 0; index < SPAN; index++)
        cvis_set_sample(samples, index, sample_bytes,
                        cvis_median_key(cvis_sample_at(samples, index, sample_bytes), sample_bytes,
                                        invalid, cvis_is_ignored(image, x + index, y),
                                        &gap_keys[index]));
}

CVIS_INLINE void median_tile(const CvisPass *pass, int size, CvisBlurInvalid invalid, int image,
                             CvisTileArea output, int sample_bytes)
{
    size = size == 3 ? 3 : MAX_SIZE;
    const CvisTileImage layout = pass->image;
    const int left = size / 2 * layout.channels;
    const CvisTileArea area = {output.x - left, output.y - size / 2, output.columns + 2 * left,
                               output.rows + size - 1};
    Samples samples[TILE_ROWS + MAX_SIZE - 1] = {0};
    cvis_load_tile(cvis_plane_of(pass->source, image), &layout, sample_bytes, area,
                   (CvisPlane){samples, sizeof *samples});

    Keys keys[MAX_SIZE * MAX_SIZE] = {0};
    for (int row = 0; row < output.rows; row++) {
        Keys gap_keys = {0};
        for (int tap = 0; tap < size * size; tap++) {
            const int x = tap % size * layout.channels;
            const int y = row + tap / size;
            memcpy(keys[tap], (char *)samples[y] + (size_t)x * sample_bytes,
                   (size_t)SPAN * sample_bytes);
            make_keys(keys[tap], &layout, area.x + x, area.y + y, invalid, sample_bytes, gap_keys);
        }
#define ORDER(low, high) order_keys(keys[low], keys[high], sample_bytes)
        CVIS_SELECT_MEDIAN(size * size, ORDER)
        void *result = keys[size * size - 1];
        for (int x = 0; x < SPAN; x++) {
            const uint32_t centre = cvis_sample_at(samples[row + size / 2], left + x, sample_bytes);
            const uint32_t key = cvis_sample_at(result, x, sample_bytes);
            cvis_set_sample(result, x, sample_bytes,
                            cvis_median_bits(key, centre, sample_bytes, invalid));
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
