/* NPP, the peer, loaded at run time: the benchmark builds and runs without it. */
#pragma once

#include <cudavision/image.h>

/* NPP's structures, field for field. */
typedef struct {
    int x, y;
} NppPoint;

typedef struct {
    int width, height;
} NppSize;

typedef struct {
    int x, y, width, height;
} NppRect;

typedef struct {
    CvisStream stream;
    int device, multiprocessors, threads_per_multiprocessor, threads_per_block;
    size_t shared_bytes_per_block;
    int major, minor;
    unsigned stream_flags;
    int reserved;
} NppContext;

/* A function of a library such as "nppig", or NULL where NPP is not installed. Cast it to its
 * type: the ones whose names end in _Ctx take an NppContext last, and return 0 for success. */
void *npp_function(const char *library, const char *name);

/* Cheap enough to call in every round. */
NppContext npp_context(CvisStream stream);
