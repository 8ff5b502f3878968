/* The smallest filter on the base class: it flips the bits of `mask` in every byte. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

/* Registers the element "invert". */
CVIS_INTERNAL void invert_register(void);

CVIS_INTERNAL CvisStatus invert_cuda(CvisPlane in, CvisPlane out, int row_bytes, int rows, int mask,
                                     CvisStream stream);
