#pragma once

#include <cudavision/stereo.h>

#include "core/portable.h"

CVIS_INTERNAL CvisStatus stereo_check_params(const CvisStereoParams *params);
