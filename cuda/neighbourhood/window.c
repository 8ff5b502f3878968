#include "neighbourhood/window.h"

#include <glib.h>
#include <math.h>

#include "core/error.h"

/* The bits of row `y` of a shape other than the rectangle. */
static uint32_t shape_row(const CvisMorphologyParams *params, int width, int height, int y)
{
    if (params->shape == CVIS_SHAPE_MASK)
        return params->mask[y];
    const int centre_x = width / 2;
    const int centre_y = height / 2;
    int reach = y == centre_y ? centre_x : 0;
    if (params->shape == CVIS_SHAPE_ELLIPSE && centre_y > 0) {
        const double rise = (double)(y - centre_y) / centre_y;
        reach = (int)lrint(centre_x * sqrt(1 - rise * rise));
    }
    return ((2U << 2 * reach) - 1) << (centre_x - reach);
}

CvisWindow cvis_window_new(const CvisMorphologyParams *params, int growth)
{
    const int width = params->width + growth;
    const int height = params->height + growth;
    CvisWindow window = {.left = width / 2,
                         .right = (width - 1) / 2,
                         .up = height / 2,
                         .down = (height - 1) / 2,
                         .is_rectangle = params->shape == CVIS_SHAPE_RECTANGLE};
    for (int y = 0; y < height && !window.is_rectangle; y++) {
        const uint32_t row = shape_row(params, width, height, y);
        for (int x = 0; x < width; x++)
            window.columns[x] |= (row >> x & 1) << y;
    }
    return window;
}

CvisWindow cvis_window_subsampled(const CvisWindow *window, int shift_x, int shift_y)
{
    if (shift_x == 0 && shift_y == 0)
        return *window;
    CvisWindow small = {.left = window->left >> shift_x,
                        .right = window->right >> shift_x,
                        .up = window->up >> shift_y,
                        .down = window->down >> shift_y,
                        .is_rectangle = window->is_rectangle};
    for (int x = -window->left; x <= window->right && !small.is_rectangle; x++)
        for (int y = -window->up; y <= window->down; y++)
            small.columns[small.left + x / (1 << shift_x)] |=
                (window->columns[window->left + x] >> (window->up + y) & 1)
                << (small.up + y / (1 << shift_y));
    return small;
}

static CvisStatus parse_row(const char *text, int y, CvisMorphologyParams *params)
{
    const size_t width = strlen(text);
    if (strspn(text, "01") < width)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "row %d of the mask holds something other than 0 and 1; write a mask as "
                         "010/111/010",
                         y + 1);
    CVIS_TRY(cvis_check_range("the mask's width", (double)width, y == 0, CVIS_MAX_MASK_SIDE));
    if (y > 0 && (int)width != params->width)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "row %d of the mask is %zu wide, but row 1 is %d",
                         y + 1, width, params->width);
    params->width = (int)width;
    params->mask[y] = 0;
    for (size_t x = 0; x < width; x++)
        params->mask[y] |= (uint32_t)(text[x] == '1') << x;
    return CVIS_OK;
}

CvisStatus cvis_morphology_parse_mask(const char *text, CvisMorphologyParams *params)
{
    if (!text || !params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the mask or the parameters are NULL");
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    g_auto(GStrv) rows = g_strsplit_set(stripped, "/\n", CVIS_MAX_MASK_SIDE + 1);
    CvisMorphologyParams parsed = *params;
    parsed.shape = CVIS_SHAPE_MASK;
    parsed.height = (int)g_strv_length(rows);
    if (parsed.height > CVIS_MAX_MASK_SIDE)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the mask has over %d rows", CVIS_MAX_MASK_SIDE);
    for (int y = 0; y < parsed.height; y++)
        CVIS_TRY(parse_row(g_strstrip(rows[y]), y, &parsed));
    if (!strchr(text, '1'))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the mask is empty: it needs at least one 1");
    *params = parsed;
    return CVIS_OK;
}
