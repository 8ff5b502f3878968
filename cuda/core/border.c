#include "core/border.h"

#include <math.h>

#include "core/error.h"

CvisStatus cvis_check_border(CvisBorder border, CvisColor color)
{
    if (!isfinite(color.red + color.green + color.blue + color.alpha))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the border's colour is not finite");
    return cvis_check_range("border", border, CVIS_BORDER_CONSTANT, CVIS_BORDER_IGNORE);
}
