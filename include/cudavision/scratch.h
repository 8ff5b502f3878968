/* Working memory for the filters that may need several passes over an image. */
#pragma once

#include <stddef.h>

#include <cudavision/status.h>

/* It starts empty, grows when a call needs more, and is then reused. Calls that share one must go
 * on one stream, from one thread at a time. */
typedef struct CvisScratch CvisScratch;

CVIS_API CvisScratch *cvis_scratch_new(void);

/* Call it in the CUDA context in which the scratch was used. Takes NULL. */
CVIS_API void cvis_scratch_free(CvisScratch *scratch);

CVIS_API size_t cvis_scratch_bytes(const CvisScratch *scratch);
