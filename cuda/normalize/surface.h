/* Images and tensors in one form: where the samples of each channel lie, and how to read one. */
#pragma once

#include <cudavision/normalize.h>

#include "core/format.h"
#include "core/sample.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
typedef __half Half;
#else
typedef _Float16 Half;
#endif

#define ALPHA 3

/* A loop that the GPU unrolls. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name to declare. */
#define FOR_EACH(index, count) CVIS_GPU_UNROLL for (int index = 0; index < (count); index++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    char *data;
    size_t pitch;
    int row_bytes, rows;
} SurfacePlane;

/* Sample x of a row starts `offset + x * step` bytes into it. */
typedef struct {
    int plane, offset, step;
    int shift_x, shift_y; /* log2 of the subsampling */
} Channel;

typedef struct {
    CvisSampleType type;
    CvisMemory memory;
    CvisColorModel model;
    int width, height;
    int planes;
    SurfacePlane plane[4];      /* in the order of their channels */
    Channel channel[4];         /* grey; R, G, B and alpha; or Y, U, V */
    bool has_alpha, has_filler; /* a filler takes alpha's place, and is written as opaque */
    float lowest, span;         /* of the format's levels */
    int level_step;             /* what a level adds to an integer sample: 64 for P010, else 1 */
    CvisFormat format;          /* these two for YUV */
    CvisColorimetry colorimetry;
} Surface;

/* Checks `pixels`, and calls them `name` if they make no sense. */
CVIS_INTERNAL CvisStatus surface_from_pixels(const char *name, CvisPixels pixels, Surface *surface);

/* A macro, since templates need it as a constant. */
#define SAMPLE_BYTES(type)                                                                         \
    (1 + 3 * ((type) == CVIS_SAMPLE_FLOAT32) +                                                     \
     ((type) == CVIS_SAMPLE_FLOAT16 || (type) == CVIS_SAMPLE_UINT16))

CVIS_INLINE bool is_float(CvisSampleType type)
{
    return type == CVIS_SAMPLE_FLOAT32 || type == CVIS_SAMPLE_FLOAT16;
}

/* Expands `statement` with TYPE as a constant equal to `type`, so that inlined loops know it. */
#define WITH_CONSTANT_TYPE(type, statement)                                                        \
    switch (type) {                                                                                \
        TYPE_CASE(CVIS_SAMPLE_FLOAT32, statement)                                                  \
        TYPE_CASE(CVIS_SAMPLE_FLOAT16, statement)                                                  \
        TYPE_CASE(CVIS_SAMPLE_UINT8, statement)                                                    \
        TYPE_CASE(CVIS_SAMPLE_INT8, statement)                                                     \
        TYPE_CASE(CVIS_SAMPLE_UINT16, statement)                                                   \
    }
#define TYPE_CASE(value, statement)                                                                \
    case value: {                                                                                  \
        const CvisSampleType TYPE = value;                                                         \
        statement;                                                                                 \
        break;                                                                                     \
    }

typedef union {
    float number;
    uint32_t bits;
} FloatBits;

/* In a float of this size, the low bits are the whole number that was added to it. GPUs add several
 * times faster than they convert. */
#define INTEGER_CARRIER 0x1.8p23F

CVIS_INLINE float float_of_integer(int value)
{
    FloatBits carried = {INTEGER_CARRIER};
    carried.bits += value;
    return carried.number - INTEGER_CARRIER;
}

CVIS_INLINE float load_sample(CvisSampleType type, const char *sample)
{
    switch (type) {
    case CVIS_SAMPLE_FLOAT32:
        return *(const float *)sample;
    case CVIS_SAMPLE_FLOAT16:
        return (float)*(const Half *)sample;
    case CVIS_SAMPLE_UINT8:
        return float_of_integer(*(const uint8_t *)sample);
    case CVIS_SAMPLE_INT8:
        return float_of_integer(*(const int8_t *)sample);
    default:
        return float_of_integer(*(const uint16_t *)sample);
    }
}

/* `value` counts levels from the lowest, which NaN gives. The result's low 8 or 16 bits are the
 * nearest level of an integer surface. */
CVIS_INLINE uint32_t round_to_level(const Surface *surface, float value)
{
    const FloatBits carried = {clamp_float(value, 0, surface->span) +
                               (INTEGER_CARRIER + surface->lowest)};
    return carried.bits;
}

CVIS_INLINE void store_sample(CvisSampleType type, const Surface *surface, char *sample,
                              float value)
{
    if (type == CVIS_SAMPLE_FLOAT32)
        *(float *)sample = value;
    else if (type == CVIS_SAMPLE_FLOAT16)
        *(Half *)sample = (Half)value;
    else if (type == CVIS_SAMPLE_UINT16)
        *(uint16_t *)sample = (uint16_t)(round_to_level(surface, value) * surface->level_step);
    else
        *(uint8_t *)sample = (uint8_t)round_to_level(surface, value);
}

/* The first sample of a channel in one of its own rows. */
CVIS_INLINE char *channel_row(const Surface *surface, int channel, int row)
{
    const SurfacePlane *plane = &surface->plane[surface->channel[channel].plane];
    return plane->data + surface->channel[channel].offset + (size_t)row * plane->pitch;
}

/* BT.601, as wherever this library makes grey. In this form it leaves grey exactly as it is. */
CVIS_INLINE float luma_of(float red, float green, float blue)
{
    return green + 0.299F * (red - green) + 0.114F * (blue - green);
}
