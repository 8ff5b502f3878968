/* The border policies: which pixel stands in for a position outside the image. */
#pragma once

#include <cudavision/border.h>
#include <cudavision/status.h>

#include "core/portable.h"

/* No pixel does: the border is a constant, or is ignored. */
#define CVIS_OUTSIDE (-1)

CVIS_INTERNAL CvisStatus cvis_check_border(CvisBorder border, CvisColor color);

CVIS_INLINE int cvis_modulo(int value, int period)
{
    /* Most values are within one period of the result, and division is slow. */
    const int near = value < 0 ? value + period : value - (value < period ? 0 : period);
    if ((unsigned)near < (unsigned)period)
        return near;
    const int remainder = value % period;
    return remainder < 0 ? remainder + period : remainder;
}

/* The column from 0 to width - 1 that stands in for any column `x`, or CVIS_OUTSIDE. */
CVIS_INLINE int cvis_border_x(CvisBorder border, int x, int width)
{
    if ((unsigned)x < (unsigned)width)
        return x;
    if (border == CVIS_BORDER_CONSTANT || border == CVIS_BORDER_IGNORE)
        return CVIS_OUTSIDE;
    if (border == CVIS_BORDER_EXTEND || width == 1)
        return cvis_clamp(x, 0, width - 1);

    const int repeats_edge = border == CVIS_BORDER_REFLECT;
    const bool reflects = repeats_edge || border == CVIS_BORDER_REFLECT_101;
    const int period = reflects ? 2 * (width - 1 + repeats_edge) : width;
    const int phase = cvis_modulo(x, period);
    return phase < width ? phase : period - repeats_edge - phase;
}

/* The same for a row. */
CVIS_INLINE int cvis_border_y(CvisBorder border, int y, int height)
{
    return cvis_border_x(border == CVIS_BORDER_WRAP_X ? CVIS_BORDER_EXTEND : border, y, height);
}
