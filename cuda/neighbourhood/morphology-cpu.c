#include <glib.h>
#include <math.h>

#include "neighbourhood/plan.h"

#define PICK(Sample, wins)                                                                         \
    for (size_t x = 0; x < bytes / sizeof(Sample); x++) {                                          \
        const Sample held = ((const Sample *)from)[x];                                             \
        const Sample rival = ((const Sample *)rivals)[x];                                          \
        ((Sample *)to)[x] = rival wins held || isnan((float)held) ? rival : held;                  \
    }

/* `to` may be `from`. NaN never wins. */
CVIS_VECTORIZED static void pick(int sample_bytes, bool dilate, const char *from,
                                 const char *rivals, size_t bytes, char *to)
{
    switch (dilate ? sample_bytes : -sample_bytes) {
    case 1:
        PICK(uint8_t, >) break;
    case -1:
        PICK(uint8_t, <) break;
    case 2:
        PICK(uint16_t, >) break;
    case -2:
        PICK(uint16_t, <) break;
    case 4:
        PICK(float, >) break;
    default:
        PICK(float, <) break;
    }
}

/* `tile` is the first of three buffers. Returns the one with the result. */
static char *run_stages(const CvisPlan *plan, const int16_t *taps, int sample_bytes, bool dilate,
                        char *tile)
{
    char *spare = tile + plan->bytes;
    char *gathered = spare + plan->bytes;
    bool has_gathered = false;
    int tap = 0;
    for (int index = 0; index < plan->stage_count; index++) {
        const CvisStage *stage = &plan->stages[index];
        char *to = (stage->gathers ? gathered : spare) + stage->first;
        const char *from = tile + stage->first;
        if (stage->gathers)
            from = has_gathered ? to : from + taps[tap];
        for (; tap < stage->end_tap; tap++, from = to)
            pick(sample_bytes, dilate, from, tile + stage->first + taps[tap],
                 stage->end - stage->first, to);
        has_gathered |= stage->gathers;
        if (!stage->gathers) {
            spare = tile;
            tile = to - stage->first;
        }
    }
    return plan->gathers ? gathered : tile;
}

void cvis_run_plan_cpu(const CvisPass *pass, const CvisPlan *plan, const int16_t *taps, bool dilate)
{
    const int row_bytes = cvis_pass_row_bytes(pass);
    const int sample_bytes = pass->sample_bytes;
#pragma omp parallel
    {
        char *buffers = g_malloc0_n(3, plan->bytes);
        const CvisPlane tile = {buffers + plan->output_start % plan->pitch - plan->left,
                                plan->pitch};
#pragma omp for collapse(3)
        for (int image = 0; image < pass->count; image++) {
            for (int y = 0; y < pass->rows; y += plan->output_rows) {
                for (int x = 0; x < row_bytes; x += plan->output_bytes) {
                    const int bytes = cvis_min(plan->output_bytes, row_bytes - x);
                    const int rows = cvis_min(plan->output_rows, pass->rows - y);
                    const CvisTileArea area = {(x - plan->left) / sample_bytes,
                                               pass->first_row + y - plan->up,
                                               (plan->left + bytes + plan->right) / sample_bytes,
                                               plan->up + rows + plan->down};
                    cvis_load_tile(cvis_plane_of(pass->source, image), &pass->image, sample_bytes,
                                   area, tile);
                    const CvisPlane result = {
                        run_stages(plan, taps, sample_bytes, dilate, buffers) + plan->output_start,
                        plan->pitch};
                    for (int row = 0; row < rows; row++)
                        cvis_store_row(pass, image, x, y + row, bytes, cvis_row(result, row));
                }
            }
        }
        g_free(buffers);
    }
}
