#include "neighbourhood/plan.h"

#include <math.h>

static int pixel_bytes(const CvisPass *pass)
{
    return pass->image.channels * pass->sample_bytes;
}

bool cvis_fits_one_pass(const CvisPass *pass, const CvisWindow *window)
{
    const int halo = (window->left + window->right) * pixel_bytes(pass);
    return !window->is_rectangle || halo * (window->up + window->down) <= CVIS_MAX_TILE_BYTES / 20;
}

/* Takes the size and shape of tile with which the image is the least work. */
static void choose_tile(const CvisPass *pass, CvisPlan *plan)
{
    static const int pitches[] = {64, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096, 8192};
    const int left = (int)cvis_round_up(plan->left, 16);
    const int right = (int)cvis_round_up(plan->right, 16);
    double least = INFINITY;
    /* Small blocks overlap each other's waits better, and long rows suit the memory. */
    double cost_of_size = 1;
    for (int bytes = CVIS_MAX_TILE_BYTES / 4; bytes <= CVIS_MAX_TILE_BYTES; bytes *= 2) {
        for (size_t index = 0; index < sizeof pitches / sizeof *pitches; index++) {
            const int pitch = pitches[index];
            const int output_bytes = (pitch - left - right) & -32;
            const int output_rows = bytes / pitch - plan->up - plan->down;
            if (output_bytes <= 0 || output_rows <= 0)
                continue;
            const double cost = cost_of_size * bytes * (1 + 16.0 / pitch) *
                                cvis_div_up(cvis_pass_row_bytes(pass), output_bytes) *
                                cvis_div_up(pass->rows, output_rows);
            if (cost < least) {
                least = cost;
                plan->bytes = bytes;
                plan->pitch = pitch;
                plan->output_start = plan->up * pitch + left;
                plan->output_bytes = output_bytes;
                plan->output_rows = output_rows;
            }
        }
        cost_of_size *= 1.15;
    }
}

typedef struct {
    CvisPlan *plan;
    int16_t *taps;
    int tap_count;
    int first, end; /* the bytes of the tile that the stages so far have left valid */
} Planner;

static void add_tap(Planner *planner, int offset)
{
    planner->taps[planner->tap_count++] = (int16_t)offset;
}

static void end_stage(Planner *planner, bool gathers)
{
    CvisPlan *plan = planner->plan;
    const int first_tap = plan->stage_count > 0 ? plan->stages[plan->stage_count - 1].end_tap : 0;
    if (planner->tap_count == first_tap)
        return;
    if (planner->tap_count % 2 != 0)
        add_tap(planner, planner->taps[planner->tap_count - 1]);
    CvisStage stage = {gathers, planner->tap_count, planner->first, planner->end};
    if (gathers) {
        stage.first = plan->output_start;
        stage.end = stage.first + (plan->output_rows - 1) * plan->pitch + plan->output_bytes;
    } else {
        for (int tap = first_tap; tap < planner->tap_count; tap++) {
            stage.first = cvis_max(stage.first, planner->first - planner->taps[tap]);
            stage.end = cvis_min(stage.end, planner->end - planner->taps[tap]);
        }
        planner->first = stage.first;
        planner->end = stage.end;
    }
    plan->stages[plan->stage_count++] = stage;
}

/* Grows until a sample stands for `before` steps of `unit` bytes before it, and `after` after. */
static void grow_line(Planner *planner, int before, int after, int unit)
{
    const int total = before + 1 + after;
    int span = 1;
    while (span < total) {
        const bool fivefold = total > 9 * span || (total > 3 * span && total <= 5 * span);
        const int back = cvis_min(before, fivefold ? 2 * span : span);
        const int forth = cvis_min(after, fivefold ? 2 * span : span);
        for (int steps = back; steps > 0; steps -= span)
            add_tap(planner, -steps * unit);
        for (int steps = forth; steps > 0; steps -= span)
            add_tap(planner, steps * unit);
        end_stage(planner, false);
        before -= back;
        after -= forth;
        span += back + forth;
    }
}

/* Gathers the runs of `span` to 3 * span - 1 rows, once a sample stands for `span` rows from it
 * down. Returns whether there are longer ones. */
static bool gather_runs(Planner *planner, const CvisWindow *window, int span, int unit)
{
    bool longer = false;
    for (int x = -window->left; x <= window->right; x++) {
        for (uint32_t rest = window->columns[window->left + x]; rest != 0;) {
            const int top = __builtin_ctz(rest);
            const int length = __builtin_ctz(~(rest >> top));
            rest &= ~0U << (top + length);
            longer |= length >= 3 * span;
            if (length < span || length >= 3 * span)
                continue;
            for (int row = 0; row < length; row += span) {
                const int y = top + cvis_min(row, length - span) - window->up;
                add_tap(planner, y * planner->plan->pitch + x * unit);
            }
        }
    }
    end_stage(planner, true);
    return longer;
}

void cvis_make_plan(const CvisPass *pass, const CvisWindow *window, CvisPlan *plan,
                    int16_t taps[CVIS_MAX_MASK_TAPS])
{
    const int unit = pixel_bytes(pass);
    *plan = (CvisPlan){.left = window->left * unit,
                       .right = window->right * unit,
                       .up = window->up,
                       .down = window->down,
                       .gathers = !window->is_rectangle};
    choose_tile(pass, plan);
    Planner planner = {.plan = plan, .end = plan->bytes};
    planner.taps = taps;
    if (window->is_rectangle) {
        grow_line(&planner, window->up, window->down, plan->pitch);
        grow_line(&planner, window->left, window->right, unit);
        return;
    }
    for (int span = 1; gather_runs(&planner, window, span, unit); span *= 3) {
        add_tap(&planner, span * plan->pitch);
        add_tap(&planner, 2 * span * plan->pitch);
        end_stage(&planner, false);
    }
}
