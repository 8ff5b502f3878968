/* One pass of a filter over one layer of evenly spaced images, which is all that the kernels know.
 */
#pragma once

#include <cudavision/scratch.h>

#include "neighbourhood/tile.h"

typedef enum {
    CVIS_STORE_VALUE,
    CVIS_STORE_VALUE_MINUS_REFERENCE, /* integers stop at 0 */
    CVIS_STORE_REFERENCE_MINUS_VALUE,
} CvisStoreMode;

/* The same plane of several evenly spaced images. */
typedef struct {
    CvisPlane first;
    ptrdiff_t spacing; /* bytes */
} CvisPlanes;

CVIS_INLINE CvisPlane cvis_plane_of(CvisPlanes planes, int image)
{
    planes.first.data = (char *)planes.first.data + planes.spacing * image;
    return planes.first;
}

typedef struct {
    CvisMemory memory;
    CvisTileImage image;
    int first_row, rows;  /* of the image, that the target gets: all but in a gradient's bands */
    int sample_bytes;     /* 1, 2, or 4 for float */
    int spare_bits;       /* low bits of a sample that stay 0 */
    int shift_x, shift_y; /* log2 of the subsampling */
    CvisStoreMode store;
    /* The bits of each word of a target's row that belong to another layer, and are left alone. */
    uint32_t kept_bits;
    /* The kernel before is that of another plane, so the two may run at once. Not with scratch. */
    bool beside_previous;
    int count;
    CvisPlanes source, target;
    CvisPlanes reference; /* may be the target */
} CvisPass;

CVIS_INLINE int cvis_pass_row_samples(const CvisPass *pass)
{
    return pass->image.width * pass->image.channels;
}

CVIS_INLINE int cvis_pass_row_bytes(const CvisPass *pass)
{
    return cvis_pass_row_samples(pass) * pass->sample_bytes;
}

typedef struct {
    const CvisImage *inputs, *outputs;
    int count;
    CvisBorder border;
    CvisColor border_color;
    bool each_alone; /* as each image has its own random draws */
    CvisScratch *scratch;
    CvisStream stream;
} CvisBatch;

/* `first` is the index in the batch of the pass's first image. The pass may be changed. */
typedef CvisStatus (*CvisPassFilter)(const void *params, const CvisBatch *batch, int first,
                                     CvisPass *pass);

/* Checks the batch, and gives `filter` a pass from inputs to outputs for every layer. */
CVIS_INTERNAL CvisStatus cvis_filter_batch(const CvisBatch *batch, CvisPassFilter filter,
                                           const void *params);

/* `count` planes in the scratch, with rows aligned to 32 bytes. Earlier ones become invalid. */
CVIS_INTERNAL CvisStatus cvis_scratch_planes(CvisScratch *scratch, CvisMemory memory, int row_bytes,
                                             int rows, int count, CvisPlanes *planes);

/* The CPU's end of a pass: stores `bytes` of `values`, which it may change, from byte `x`. */
CVIS_INTERNAL void cvis_store_row(const CvisPass *pass, int image, int x, int y, int bytes,
                                  void *values);

/* `size` plus an even number of up to `range` either way, but at least `least`. */
CVIS_INTERNAL int cvis_draw_size(int size, int range, int least, uint64_t seed, uint64_t frame);
