/* Allocation on the host or the GPU behind one call. */
#pragma once

#include <cudavision/image.h>

#include "core/portable.h"

#define CVIS_ALIGNMENT 256

/* Uninitialised and aligned to CVIS_ALIGNMENT. If there is too little, the message gives `purpose`
 * and the amount. */
CVIS_INTERNAL CvisStatus cvis_alloc(CvisMemory memory, size_t bytes, const char *purpose,
                                    void **data);

/* Zeroes new memory, and waits until any stream would see that. */
CVIS_INTERNAL CvisStatus cvis_clear(CvisMemory memory, void *data, size_t bytes);

CVIS_INTERNAL void cvis_free(CvisMemory memory, void *data);
