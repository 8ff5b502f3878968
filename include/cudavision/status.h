/* How every call reports failure. The library never prints, exits or changes the CUDA device. */
#pragma once

#ifdef __cplusplus
#define CVIS_API extern "C" __attribute__((visibility("default")))
#else
#define CVIS_API __attribute__((visibility("default")))
#endif

typedef enum {
    CVIS_OK = 0,
    CVIS_ERROR_ARGUMENT, /* a setting or an image that the call cannot take */
    CVIS_ERROR_MEMORY,   /* too little host or GPU memory */
    CVIS_ERROR_CUDA,     /* no usable GPU, or a CUDA call failed */
    CVIS_ERROR_FILE,     /* a file that is missing, malformed or ambiguous */
} CvisStatus;

/* The cause of the calling thread's latest failure, as UTF-8. Valid until its next failure. */
CVIS_API const char *cvis_error_message(void);
