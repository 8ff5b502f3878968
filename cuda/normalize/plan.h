/* From the arguments of a call to the jobs of its passes. */
#pragma once

#include "normalize/convert.h"
#include "normalize/range.h"

/* Checks the arguments. The job's lines are still to be made from the recipe. */
CvisStatus plan_conversion(const CvisNormalizeParams *params, CvisPixels input, CvisPixels output,
                           ConvertJob *job, Recipe *recipe);

/* All but the recipe, and where the results go. */
RangeJob plan_range(const CvisNormalizeParams *params, const ConvertJob *job);
