#include <cudavision/morphology.h>

#include "core/error.h"
#include "neighbourhood/plan.h"

/* An operation is one or two chains of passes, which go back and forth between two frames. */
typedef struct {
    CvisPass *pass;
    const CvisBatch *batch;
    CvisWindow window;
    int iterations;
    int height; /* of the layer; the pass has that of its source */
} Job;

typedef struct {
    int first, end;
} Rows;

typedef struct {
    Rows rows, earlier_rows; /* of the layer, that the last pass makes, and that the others do */
    CvisPlanes source, target, reference;
    CvisPlanes last_but_one, last_but_two; /* the targets of those passes, and so on back */
    CvisStoreMode store;                   /* of the last pass */
    bool dilates_first, then_opposite;
} Chain;

/* How many iterations of a rectangle one larger rectangle can stand for. Any can, unless the
 * window is lopsided and the border shows it pixels from its other side. */
static int iterations_at_once(const Job *job)
{
    const CvisWindow *window = &job->window;
    const bool centred = window->left == window->right && window->up == window->down;
    const CvisBorder border = job->batch->border;
    if (!window->is_rectangle ||
        (!centred && (border == CVIS_BORDER_REFLECT || border == CVIS_BORDER_REFLECT_101)))
        return 1;
    const int reach = cvis_max(cvis_max(window->left, window->up), 1);
    return cvis_min(job->iterations, CVIS_MAX_RECTANGLE_SIDE / 2 / reach);
}

/* The windows of the passes that make all iterations of a dilation or erosion. */
static int split_into_passes(const Job *job, CvisWindow windows[2 * CVIS_MAX_ITERATIONS])
{
    const int at_once = iterations_at_once(job);
    int count = 0;
    for (int left = job->iterations; left > 0; left -= at_once) {
        const int times = cvis_min(left, at_once);
        CvisWindow window = job->window;
        window.left *= times;
        window.right *= times;
        window.up *= times;
        window.down *= times;
        if (!cvis_fits_one_pass(job->pass, &window)) {
            windows[count++] =
                (CvisWindow){.up = window.up, .down = window.down, .is_rectangle = true};
            window.up = window.down = 0;
        }
        windows[count++] = window;
    }
    return count;
}

static CvisStatus run_pass(const Job *job, const CvisWindow *window, bool dilate, Rows from,
                           Rows to)
{
    CvisPass *pass = job->pass;
    if (pass->image.border == CVIS_BORDER_IGNORE) {
        /* For floats, all bits set is a NaN. */
        const uint32_t highest = ~0U >> (32 - 8 * pass->sample_bytes);
        for (int channel = 0; channel < pass->image.channels; channel++)
            pass->image.fill[channel] = dilate && pass->sample_bytes != sizeof(float) ? 0 : highest;
    }
    CvisPlan plan;
    int16_t taps[CVIS_MAX_MASK_TAPS] = {0};
    pass->image.height = from.end - from.first;
    pass->first_row = to.first - from.first;
    pass->rows = to.end - to.first;
    cvis_make_plan(pass, window, &plan, taps);
    if (pass->memory == CVIS_MEMORY_CUDA)
        return cvis_run_plan_cuda(pass, &plan, taps, dilate, job->batch->stream);
    cvis_run_plan_cpu(pass, &plan, taps, dilate);
    return CVIS_OK;
}

static CvisPlanes from_row(CvisPlanes planes, int row)
{
    planes.first.data = cvis_row(planes.first, row);
    return planes;
}

static CvisStatus run_chain(const Job *job, const CvisWindow *windows, int window_count,
                            const Chain *chain)
{
    CvisPass *pass = job->pass;
    const int passes = chain->then_opposite ? 2 * window_count : window_count;
    pass->source = chain->source;
    pass->reference = from_row(chain->reference, chain->rows.first);
    for (int index = 0; index < passes; index++) {
        const int to_come = passes - 1 - index;
        pass->target = to_come % 2 != 0 ? chain->last_but_one : chain->last_but_two;
        pass->store = CVIS_STORE_VALUE;
        if (to_come == 0) {
            pass->target = from_row(chain->target, chain->rows.first);
            pass->store = chain->store;
        }
        CVIS_TRY(run_pass(job, &windows[index % window_count],
                          chain->dilates_first == (index < window_count),
                          index == 0 ? (Rows){0, job->height} : chain->earlier_rows,
                          to_come == 0 ? chain->rows : chain->earlier_rows));
        pass->source = pass->target;
    }
    return CVIS_OK;
}

/* A gradient's dilation waits in the output, which its erosion then cannot pass through. One of
 * over two passes goes between the halves of the scratch instead, a band of rows at a time. */
typedef struct {
    int rows;  /* of a band */
    int reach; /* rows on either side, that it depends on */
    int room;  /* rows that a band takes in the scratch */
} Bands;

static Bands choose_bands(int height, const CvisWindow *windows, int window_count)
{
    int reach = 0;
    for (int index = 0; index < window_count; index++)
        reach += cvis_max(windows[index].up, windows[index].down);
    const int rows = height / 2 - 2 * reach;
    if (window_count <= 2 || rows <= height / 16)
        return (Bands){height, 0, height};
    return (Bands){cvis_div_up(height, cvis_div_up(height, rows)), reach, height / 2};
}

static CvisStatus subtract_erosion(const Job *job, const CvisWindow *windows, int window_count,
                                   Bands bands, Chain chain)
{
    chain.dilates_first = false;
    if (window_count > 2)
        chain.last_but_two = from_row(chain.last_but_one, bands.room);
    chain.store = CVIS_STORE_REFERENCE_MINUS_VALUE;
    chain.reference = chain.target;
    for (int y = 0; y < job->height; y += bands.rows) {
        chain.rows = (Rows){y, cvis_min(y + bands.rows, job->height)};
        const Rows needed = {y - bands.reach, chain.rows.end + bands.reach};
        const Rows inside = {cvis_max(needed.first, 0), cvis_min(needed.end, job->height)};
        chain.earlier_rows = job->batch->border == CVIS_BORDER_WRAP ? needed : inside;
        CVIS_TRY(run_chain(job, windows, window_count, &chain));
    }
    return CVIS_OK;
}

static CvisStatus run_operation(const Job *job, CvisMorphologyOperation operation)
{
    static const Chain chains[] = {
        [CVIS_MORPHOLOGY_DILATE] = {.dilates_first = true},
        [CVIS_MORPHOLOGY_ERODE] = {.dilates_first = false},
        [CVIS_MORPHOLOGY_OPEN] = {.then_opposite = true},
        [CVIS_MORPHOLOGY_CLOSE] = {.dilates_first = true, .then_opposite = true},
        [CVIS_MORPHOLOGY_GRADIENT] = {.dilates_first = true},
        [CVIS_MORPHOLOGY_TOP_HAT] = {.then_opposite = true,
                                     .store = CVIS_STORE_REFERENCE_MINUS_VALUE},
        [CVIS_MORPHOLOGY_BLACK_HAT] = {.dilates_first = true,
                                       .then_opposite = true,
                                       .store = CVIS_STORE_VALUE_MINUS_REFERENCE},
    };
    CvisPass *pass = job->pass;
    CvisWindow windows[2 * CVIS_MAX_ITERATIONS];
    const int window_count = split_into_passes(job, windows);
    Chain chain = chains[operation];

    const bool gradient = operation == CVIS_MORPHOLOGY_GRADIENT;
    const Bands bands = choose_bands(job->height, windows, window_count);
    const int spare_rows = cvis_max(job->height, gradient && window_count > 2 ? 2 * bands.room : 0);
    const bool needs_scratch = window_count > 1 || chain.then_opposite;
    pass->beside_previous &= !needs_scratch && !gradient;
    if (needs_scratch)
        CVIS_TRY(cvis_scratch_planes(job->batch->scratch, pass->memory, cvis_pass_row_bytes(pass),
                                     spare_rows, pass->count, &chain.last_but_one));
    chain.rows = chain.earlier_rows = (Rows){0, job->height};
    chain.source = chain.reference = pass->source;
    chain.target = chain.last_but_two = pass->target;
    CVIS_TRY(run_chain(job, windows, window_count, &chain));
    return gradient ? subtract_erosion(job, windows, window_count, bands, chain) : CVIS_OK;
}

static CvisStatus filter_layer(const void *data, const CvisBatch *batch, int first, CvisPass *pass)
{
    const CvisMorphologyParams *params = data;
    const int side = cvis_min(params->width, params->height);
    const int drawn =
        cvis_draw_size(side, params->random_size, 1, params->seed, params->frame + first);
    const CvisWindow window = cvis_window_new(params, drawn - side);
    const Job job = {pass, batch, cvis_window_subsampled(&window, pass->shift_x, pass->shift_y),
                     params->iterations, pass->image.height};
    return run_operation(&job, params->operation);
}

static CvisStatus check_mask(const CvisMorphologyParams *params)
{
    if (params->random_size != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a mask cannot have a random size");
    uint32_t any = 0;
    for (int y = 0; y < params->height; y++)
        any |= params->mask[y];
    if (any >> params->width != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the mask has bits past its width");
    return any != 0 ? CVIS_OK : cvis_fail(CVIS_ERROR_ARGUMENT, "the mask is empty");
}

static CvisStatus check_params(const CvisMorphologyParams *params)
{
    if (!params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the parameters are NULL");
    CVIS_TRY(cvis_check_range("operation", params->operation, 0, CVIS_MORPHOLOGY_BLACK_HAT));
    CVIS_TRY(cvis_check_range("shape", params->shape, 0, CVIS_SHAPE_MASK));
    CVIS_TRY(cvis_check_range("iterations", params->iterations, 1, CVIS_MAX_ITERATIONS));
    const bool rectangle = params->shape == CVIS_SHAPE_RECTANGLE;
    const int limit = rectangle ? CVIS_MAX_RECTANGLE_SIDE : CVIS_MAX_MASK_SIDE;
    const char *name = rectangle ? "a rectangle's size" : "the size of a cross, ellipse or mask";
    CVIS_TRY(cvis_check_range(name, params->width, 1, limit));
    CVIS_TRY(cvis_check_range(name, params->height, 1, limit));
    if (params->shape == CVIS_SHAPE_MASK)
        return check_mask(params);
    return cvis_check_range("at this size, the random size", params->random_size, 0,
                            limit - cvis_max(params->width, params->height));
}

CvisMorphologyParams cvis_morphology_params(void)
{
    return (CvisMorphologyParams){.width = 3,
                                  .height = 3,
                                  .iterations = 1,
                                  .border = CVIS_BORDER_IGNORE,
                                  .border_color = {.alpha = 1}};
}

CvisStatus cvis_morphology_batch(const CvisMorphologyParams *params, const CvisImage *inputs,
                                 const CvisImage *outputs, int count, CvisScratch *scratch,
                                 CvisStream stream)
{
    CVIS_TRY(check_params(params));
    const CvisBatch batch = {.inputs = inputs,
                             .outputs = outputs,
                             .count = count,
                             .border = params->border,
                             .border_color = params->border_color,
                             .each_alone = params->random_size > 0,
                             .scratch = scratch,
                             .stream = stream};
    return cvis_filter_batch(&batch, filter_layer, params);
}

CvisStatus cvis_morphology(const CvisMorphologyParams *params, const CvisImage *input,
                           const CvisImage *output, CvisScratch *scratch, CvisStream stream)
{
    return cvis_morphology_batch(params, input, output, 1, scratch, stream);
}
