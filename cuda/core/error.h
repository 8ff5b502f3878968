/* Recording the message behind a status. */
#pragma once

#include <cuda_runtime_api.h>
#include <cudavision/status.h>

#include "core/portable.h"

/* Sets the thread's message and returns `status`. cvis_error_message() may be an argument. */
CVIS_INTERNAL CvisStatus cvis_fail(CvisStatus status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Turns a CUDA result into a status. `action` completes "CUDA failed to ...". */
CVIS_INTERNAL CvisStatus cvis_cuda_status(cudaError_t result, const char *action);

/* Fails unless low <= value <= high, which NaN never is. */
CVIS_INTERNAL CvisStatus cvis_check_range(const char *name, double value, double low, double high);

#define CVIS_TRY(call)                                                                             \
    do {                                                                                           \
        const CvisStatus tried = (call);                                                           \
        if (tried != CVIS_OK)                                                                      \
            return tried;                                                                          \
    } while (0)
