#include "core/error.h"

#include <glib.h>
#include <stdarg.h>

static _Thread_local char message[1024];

const char *cvis_error_message(void)
{
    return message;
}

CvisStatus cvis_fail(CvisStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Messages quote file names and file contents, which may be any bytes. */
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_strlcpy(message, text, sizeof message);
    const char *end = NULL;
    g_utf8_validate(message, -1, &end);
    message[end - message] = '\0';
    return status;
}

CvisStatus cvis_cuda_status(cudaError_t result, const char *action)
{
    if (result == cudaSuccess)
        return CVIS_OK;
    /* Otherwise the next launch would report this failure as its own. */
    (void)cudaGetLastError();
    return cvis_fail(result == cudaErrorMemoryAllocation ? CVIS_ERROR_MEMORY : CVIS_ERROR_CUDA,
                     "CUDA failed to %s: %s", action, cudaGetErrorString(result));
}

CvisStatus cvis_check_range(const char *name, double value, double low, double high)
{
    if (value >= low && value <= high)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %.10g, but must be from %.10g to %.10g", name,
                     value, low, high);
}
