/* What an inspection gathers, one element at a time.
 *
 * The matcher cannot tell what lies outside its range or off its row, so a second, sparse search
 * looks there. Each eye is shrunk, and each pixel reduced to whether it is brighter than its
 * surroundings, which no gain or gamma changes. A probe is a square of those bits in the left eye,
 * and is sought along the whole row of the right eye, and in the rows above and below. */
#pragma once

#include "depth/convert.h"

#define SAMPLE_COLUMNS 128
#define SAMPLE_ROWS 96
#define SAMPLES (SAMPLE_COLUMNS * SAMPLE_ROWS)

#define THUMBNAIL_SIDE 640
#define BLOCK_SIDE 8 /* its bits are one word */
#define PROBE_SIDE (2 * BLOCK_SIDE)
#define PROBE_BITS (PROBE_SIDE * PROBE_SIDE)
#define PROBE_REACH 8    /* rows above and below */
#define RIVAL_DISTANCE 3 /* nearer columns are the same match */
#define MOST_PROBES (THUMBNAIL_SIDE / PROBE_SIDE * (THUMBNAIL_SIDE / PROBE_SIDE))

/* Brightness is (first + 2 * second + third) / 4 of these bytes of a pixel, or else 16 bits. */
typedef struct {
    CvisPlane plane;
    int step, offsets[3];
    bool wide;
} Brightness;

/* Aligned so that it crosses the bus in one write. */
typedef struct __attribute__((aligned(8))) {
    uint16_t brightness[2]; /* of the raw eyes */
    uint16_t disparity, unused;
} Sample;

typedef struct {
    Brightness eyes[2];
    Matches matches;
    Sample *samples;
} SampleJob;

/* Costs count the bits that differ. Distances are in thumbnail pixels. */
typedef struct {
    int16_t disparity, drop;
    uint16_t cost, rival_cost, cost_above, cost_below;
} Probe;

typedef struct {
    int scale, width, height; /* of the thumbnails */
    int columns, rows;        /* of probes */
    int min_disparity;
} SurveyShape;

/* In the thumbnails, the signs and the blocks, the right eye lies below the left. */
typedef struct {
    Brightness eyes[2];
    SurveyShape shape;
    uint16_t *thumbnails;
    uint8_t *signs;
    uint64_t *blocks;  /* the signs below and right of each pixel */
    uint16_t *columns; /* for each probe and column: the least cost, and its row */
    Probe *probes;
} SurveyJob;

CVIS_INLINE int brightness_at(const Brightness *eye, int x, int y)
{
    const uint8_t *pixel = (const uint8_t *)cvis_row(eye->plane, y) + (size_t)x * eye->step;
    if (eye->wide)
        return *(const uint16_t *)pixel;
    if (eye->offsets[0] == eye->offsets[2])
        return pixel[eye->offsets[0]];
    return (pixel[eye->offsets[0]] + 2 * pixel[eye->offsets[1]] + pixel[eye->offsets[2]] + 2) / 4;
}

/* The grid is sheared, so that no thin pole or wire falls between its lines. */
CVIS_INLINE void take_sample(const SampleJob *job, int column, int row)
{
    const int x = (column * SAMPLE_ROWS + row * 37 % SAMPLE_ROWS) * job->matches.width / SAMPLES;
    const int y =
        (row * SAMPLE_COLUMNS + column * 49 % SAMPLE_COLUMNS) * job->matches.height / SAMPLES;
    const Sample sample = {{(uint16_t)brightness_at(&job->eyes[0], x, y),
                            (uint16_t)brightness_at(&job->eyes[1], x, y)},
                           (uint16_t)match_at(&job->matches, x, y).disparity,
                           0};
    job->samples[row * SAMPLE_COLUMNS + column] = sample;
}

CVIS_INLINE void shrink(const SurveyJob *job, int x, int y)
{
    const int scale = job->shape.scale;
    const int eye = y >= job->shape.height;
    const int top = (y - eye * job->shape.height) * scale;
    int sum = 0;
    for (int row = 0; row < scale; row++)
        for (int column = 0; column < scale; column++)
            sum += brightness_at(&job->eyes[eye], x * scale + column, top + row);
    job->thumbnails[y * job->shape.width + x] =
        (uint16_t)(sum * (job->eyes[eye].wide ? 1 : 256) / (scale * scale));
}

/* Whether the middle 2 x 2 pixels of 6 x 6 are the brighter. */
CVIS_INLINE void take_sign(const SurveyJob *job, int x, int y)
{
    const SurveyShape *shape = &job->shape;
    const int top = y < shape->height ? 0 : shape->height;
    int balance = 0;
    for (int dy = -2; dy <= 3; dy++) {
        const int row = cvis_clamp(y + dy, top, top + shape->height - 1) * shape->width;
        for (int dx = -2; dx <= 3; dx++)
            balance += job->thumbnails[row + cvis_clamp(x + dx, 0, shape->width - 1)] *
                       ((dx | dy) >> 1 == 0 ? 8 : -1);
    }
    job->signs[y * shape->width + x] = balance > 0;
}

CVIS_INLINE void pack_block(const SurveyJob *job, int x, int y)
{
    const int width = job->shape.width;
    if (x + BLOCK_SIDE > width || y + BLOCK_SIDE > 2 * job->shape.height)
        return;
    uint64_t block = 0;
    for (int row = 0; row < BLOCK_SIDE; row++)
        for (int column = 0; column < BLOCK_SIDE; column++)
            block |= (uint64_t)job->signs[(y + row) * width + x + column] << (8 * column + row);
    job->blocks[y * width + x] = block;
}

CVIS_INLINE int count_bits(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

CVIS_INLINE int count_probes(const SurveyShape *shape)
{
    return shape->columns * shape->rows;
}

CVIS_INLINE int probe_x(const SurveyShape *shape, int probe)
{
    return shape->width - PROBE_SIDE * (shape->columns - probe % shape->columns);
}

/* How many columns of the right eye, from the first, the probe is sought in. */
CVIS_INLINE int probe_span(const SurveyShape *shape, int probe)
{
    return 1 + cvis_min(probe_x(shape, probe) - shape->min_disparity, shape->width - PROBE_SIDE);
}

CVIS_INLINE int probe_cost(const SurveyJob *job, int probe, int x, int drop)
{
    const SurveyShape *shape = &job->shape;
    const int y = PROBE_REACH + 1 + probe / shape->columns * PROBE_SIDE;
    const uint64_t *left = &job->blocks[y * shape->width + probe_x(shape, probe)];
    const uint64_t *right = &job->blocks[(shape->height + y + drop) * shape->width + x];
    const int below = BLOCK_SIDE * shape->width;
    return count_bits(left[0] ^ right[0]) + count_bits(left[BLOCK_SIDE] ^ right[BLOCK_SIDE]) +
           count_bits(left[below] ^ right[below]) +
           count_bits(left[below + BLOCK_SIDE] ^ right[below + BLOCK_SIDE]);
}

#define ROW_BITS 5
#define COLUMN_BITS 10

CVIS_INLINE void search_column(const SurveyJob *job, int x, int probe)
{
    if (x >= probe_span(&job->shape, probe))
        return;
    int least = INT32_MAX;
    for (int row = 0; row <= 2 * PROBE_REACH; row++)
        least = cvis_min(least, probe_cost(job, probe, x, row - PROBE_REACH) << ROW_BITS | row);
    job->columns[probe * job->shape.width + x] = (uint16_t)least;
}

/* Of every `step`th column from `first` that is not near `shunned`: the least cost, its row and its
 * column, as one number. */
CVIS_INLINE int best_column(const SurveyJob *job, int probe, int first, int step, int shunned)
{
    int least = INT32_MAX;
    for (int x = first; x < probe_span(&job->shape, probe); x += step)
        if (cvis_abs(x - shunned) >= RIVAL_DISTANCE)
            least = cvis_min(least, job->columns[probe * job->shape.width + x] << COLUMN_BITS | x);
    return least;
}

CVIS_INLINE int column_of(int choice)
{
    return choice % (1 << COLUMN_BITS);
}

CVIS_INLINE void record_probe(const SurveyJob *job, int probe, int best, int rival)
{
    const int x = column_of(best);
    const int drop = (best >> COLUMN_BITS) % (1 << ROW_BITS) - PROBE_REACH;
    const Probe result = {
        (int16_t)(probe_x(&job->shape, probe) - x),
        (int16_t)drop,
        (uint16_t)(best >> (COLUMN_BITS + ROW_BITS)),
        (uint16_t)(rival == INT32_MAX ? 0 : rival >> (COLUMN_BITS + ROW_BITS)),
        (uint16_t)probe_cost(job, probe, x, drop - 1),
        (uint16_t)probe_cost(job, probe, x, drop + 1),
    };
    job->probes[probe] = result;
}
