/* The picture under a heat map of one plane of the results. */
#pragma once

#include <string.h>

#include "colormap/colormap.h"
#include "core/color.h"
#include "tilestats/job.h"

/* The pixels of a column that are painted together. */
#define OVERLAY_ROWS 8

typedef struct {
    float lowest, highest;
} TileRange;

typedef struct {
    CvisTileAxis x, y;
    TileChannel channel[TILE_MAX_CHANNELS];
    int channels, sample_bytes;
    CvisColorTransform colors;
    const float *figures;
    CvisTileOverlay look;
    TileRange *extremes; /* of `figures`, to be found first; NULL if the look has a range */
    bool lowest_is_hot;
    uint32_t stops[COLORMAP_STOPS];
    CvisPlane picture;
} OverlayJob;

typedef struct {
    float color[3];
    float opacity;
} OverlayTint;

CVIS_INLINE void overlay_widen(TileRange *range, float figure)
{
    if (fabsf(figure) < INFINITY) {
        range->lowest = fminf(range->lowest, figure);
        range->highest = fmaxf(range->highest, figure);
    }
}

/* The inverse of cvis_tile_edge(). */
CVIS_INLINE int overlay_tile_at(CvisTileAxis axis, int pixel)
{
    return axis.tile ? pixel / axis.tile : ((pixel + 1) * axis.count - 1) / axis.pixels;
}

CVIS_INLINE OverlayTint overlay_tint(const OverlayJob *job, float figure)
{
    float cold = job->look.cold;
    float hot = job->look.hot;
    if (job->extremes) {
        cold = job->lowest_is_hot ? job->extremes->highest : job->extremes->lowest;
        hot = job->lowest_is_hot ? job->extremes->lowest : job->extremes->highest;
    }
    const bool tinted = figure >= job->look.tint_from && figure <= job->look.tint_to;
    OverlayTint tint = {{0, 0, 0}, tinted ? job->look.opacity : 0};
    colormap_color(job->stops, saturate_unit((figure - cold) / (hot - cold)), &tint.color[0],
                   &tint.color[1], &tint.color[2]);
    return tint;
}

/* As R, G, B, A in the bytes of a word. */
CVIS_INLINE uint32_t overlay_pixel(const OverlayJob *job, const OverlayTint *tint, int x, int y)
{
    float samples[TILE_MAX_CHANNELS] = {0, 0, 0};
    for (int index = 0; index < TILE_MAX_CHANNELS; index++) {
        const TileChannel *channel = &job->channel[index];
        if (index < job->channels)
            samples[index] = tile_sample(channel, x >> channel->shift_x, y >> channel->shift_y,
                                         job->sample_bytes);
    }
    uint32_t pixel = 0xff000000U;
    for (int index = 0; index < 3; index++) {
        const float level = saturate_unit(
            cvis_color_apply(&job->colors, index, samples[0], samples[1], samples[2]));
        const float mixed = level + (tint->color[index] - level) * tint->opacity;
        pixel |= ((uint32_t)(mixed * 510) + 1) / 2 << 8 * index;
    }
    return pixel;
}

CVIS_INLINE void overlay_column(const OverlayJob *job, int x, int top)
{
    const int column = overlay_tile_at(job->x, x);
    int row = overlay_tile_at(job->y, top);
    int next_edge = top;
    OverlayTint tint = {{0, 0, 0}, 0};
    for (int y = top; y < cvis_min(top + OVERLAY_ROWS, job->y.pixels); y++) {
        if (y == next_edge) {
            tint = overlay_tint(job, job->figures[row * job->x.count + column]);
            next_edge = cvis_tile_edge(job->y, ++row);
        }
        const uint32_t pixel = overlay_pixel(job, &tint, x, y);
        uint8_t *target = (uint8_t *)cvis_row(job->picture, y) + (size_t)x * 4;
        if ((uintptr_t)target % sizeof pixel == 0)
            *(uint32_t *)target = pixel;
        else
            memcpy(target, &pixel, sizeof pixel);
    }
}

CVIS_INTERNAL CvisStatus tile_overlay_cuda(const OverlayJob *job, CvisStream stream);
CVIS_INTERNAL void tile_overlay_cpu(const OverlayJob *job);
