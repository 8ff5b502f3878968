/* Where an output pixel comes from: the steps of the public header, backwards. */
#pragma once

#include <cudavision/distort.h>
#include <string.h>

#include "calibration/lens.h"
#include "distort/interpolate.h"

/* NaN where there is no such point. */
typedef struct {
    float x, y;
} Point;

/* The steps that all images of a batch share. */
typedef struct {
    float pinch, pinch_falloff; /* the latter is 1 / radius^2 */
    Point pinch_centre;
    CvisPlane map_x, map_y;
    int map_width, map_height; /* 0 without a map */
    CvisProjection projection; /* FISHEYE has become UNDISTORT */
    float rays[9];             /* from pixel to ray; for APPLY_LENS from ray to pixel */
    CvisLensF lens;            /* for EQUIRECTANGULAR, pixels for each radian and the centre */
    float elastic_frequency;
} Geometry;

/* The steps that differ from image to image. */
typedef struct {
    float from_output[9];
    float elastic;
    uint32_t elastic_seed;
} Placement;

CVIS_INLINE Point point(float x, float y)
{
    const Point result = {x, y};
    return result;
}

CVIS_INLINE Point point_if(bool exists, Point at)
{
    return exists ? at : point(NAN, NAN);
}

CVIS_INLINE bool point_exists(Point at)
{
    return fabsf(at.x) + fabsf(at.y) < INFINITY;
}

/* from + times * step */
CVIS_INLINE Point point_along(Point from, float times, Point step)
{
    return point(from.x + times * step.x, from.y + times * step.y);
}

CVIS_INLINE Point point_minus(Point a, Point b)
{
    return point(a.x - b.x, a.y - b.y);
}

CVIS_INLINE float point_square(Point at)
{
    return at.x * at.x + at.y * at.y;
}

CVIS_INLINE Point pinch_source(const Geometry *geometry, Point at)
{
    const Point offset = point_minus(at, geometry->pinch_centre);
    const float nearness = 1 - point_square(offset) * geometry->pinch_falloff;
    return nearness > 0 ? point_along(at, geometry->pinch * nearness * nearness, offset) : at;
}

CVIS_INLINE Point map_entry(const Geometry *geometry, int x, int y)
{
    return point(((const float *)cvis_row(geometry->map_x, y))[x],
                 ((const float *)cvis_row(geometry->map_y, y))[x]);
}

/* Linear between entries, and on for half a pixel past the outer ones. */
CVIS_INLINE Point map_source(const Geometry *geometry, Point at)
{
    const int width = geometry->map_width;
    const int height = geometry->map_height;
    const bool covered = at.x >= -0.5F && at.y >= -0.5F && at.x <= (float)width - 0.5F &&
                         at.y <= (float)height - 0.5F;
    if (!covered)
        return point(NAN, NAN);
    if ((float)(int)at.x == at.x && (float)(int)at.y == at.y)
        return map_entry(geometry, (int)at.x, (int)at.y);

    const int left = cvis_max(cvis_min((int)at.x, width - 2), 0);
    const int top = cvis_max(cvis_min((int)at.y, height - 2), 0);
    Point rows[2];
    for (int row = 0; row < 2; row++) {
        const int y = cvis_min(top + row, height - 1);
        const Point first = map_entry(geometry, left, y);
        const Point second = map_entry(geometry, cvis_min(left + 1, width - 1), y);
        rows[row] = point_along(first, at.x - (float)left, point_minus(second, first));
    }
    return point_along(rows[0], at.y - (float)top, point_minus(rows[1], rows[0]));
}

CVIS_INLINE Point ray_to_pinhole(const float *to_pixel, float x, float y, float z)
{
    const float *m = to_pixel;
    const float depth = m[6] * x + m[7] * y + m[8] * z;
    return point_if(depth > 0, point((m[0] * x + m[1] * y + m[2] * z) / depth,
                                     (m[3] * x + m[4] * y + m[5] * z) / depth));
}

/* The pixel of a pinhole camera that meets the same ray as pixel `at` of `lens`. */
CVIS_INLINE Point lens_to_pinhole(const CvisLensF *lens, const float *to_pixel, Point at)
{
    float x;
    float y;
    float z;
    if (!cvis_lens_unprojectf(lens->kind, lens, at.x, at.y, &x, &y, &z))
        return point(NAN, NAN);
    return ray_to_pinhole(to_pixel, x, y, z);
}

/* The other way, to a lens or to an equirectangular picture. */
CVIS_INLINE Point pinhole_to_lens(const CvisLensF *lens, bool equirectangular, const float *to_ray,
                                  Point at)
{
    const float *m = to_ray;
    const float x = m[0] * at.x + m[1] * at.y + m[2];
    const float y = m[3] * at.x + m[4] * at.y + m[5];
    const float z = m[6] * at.x + m[7] * at.y + m[8];
    if (equirectangular)
        return point(lens->cx + lens->fx * atan2f(x, z),
                     lens->cy + lens->fy * atan2f(y, sqrtf(x * x + z * z)));
    const bool seen = cvis_lens_projectf(lens->kind, lens, x, y, z, &at.x, &at.y);
    return point_if(seen, at);
}

/* Every step but the elastic one, which is too fine for patches and does not call for
 * antialiasing. */
CVIS_INLINE Point smooth_source(const Geometry *geometry, const Placement *placement, Point at)
{
    cvis_lens_homographyf(placement->from_output, &at.x, &at.y);
    if (geometry->pinch != 0)
        at = pinch_source(geometry, at);
    if (geometry->map_width > 0)
        at = map_source(geometry, at);
    if (geometry->projection == CVIS_PROJECTION_NONE)
        return at;
    if (geometry->projection == CVIS_PROJECTION_APPLY_LENS)
        return lens_to_pinhole(&geometry->lens, geometry->rays, at);
    return pinhole_to_lens(&geometry->lens, geometry->projection == CVIS_PROJECTION_EQUIRECTANGULAR,
                           geometry->rays, at);
}

/* Two numbers from 1 to 2 for a node of the elastic grid. */
CVIS_INLINE Point elastic_node(uint32_t seed, uint32_t column, uint32_t row)
{
    uint32_t bits = seed + column * 0x9e3779b1U + row * 0x85ebca77U;
    bits = (bits ^ bits >> 16) * 0x21f0aaadU;
    bits = (bits ^ bits >> 15) * 0x735a2d97U;
    bits ^= bits >> 15;
    const uint32_t halves[2] = {0x3f800000U | (bits & 0xffffU) << 7, 0x3f800000U | bits >> 9};
    Point node;
    memcpy(&node, halves, sizeof node);
    return node;
}

CVIS_INLINE Point spline_at(const Point nodes[3], float t)
{
    const float last = 0.5F * t * t;
    const float first = last - t + 0.5F;
    const float middle = 1 - first - last;
    return point_along(point_along(point(first * nodes[0].x, first * nodes[0].y), middle, nodes[1]),
                       last, nodes[2]);
}

/* The nodes that shape one cell of the grid. */
typedef struct {
    Point first; /* NaN for none yet */
    Point nodes[3][3];
} ElasticCell;

/* Displaces by a quadratic B-spline through random nodes. Points of one cell share them. */
CVIS_INLINE Point elastic_source_near(const Geometry *geometry, const Placement *placement,
                                      ElasticCell *cell, Point at)
{
    if (placement->elastic == 0 || !(fabsf(at.x) + fabsf(at.y) < 1e9F))
        return at;
    const Point on_grid =
        point(at.x * geometry->elastic_frequency, at.y * geometry->elastic_frequency);
    const Point first = point(floorf(on_grid.x), floorf(on_grid.y));
    if (first.x != cell->first.x || first.y != cell->first.y) {
        cell->first = first;
        CVIS_UNROLL
        for (int row = 0; row < 3; row++) {
            CVIS_UNROLL
            for (int column = 0; column < 3; column++)
                cell->nodes[row][column] = elastic_node(placement->elastic_seed,
                                                        (int)first.x + column, (int)first.y + row);
        }
    }
    const Point t = point_minus(on_grid, first);
    const Point lines[3] = {spline_at(cell->nodes[0], t.x), spline_at(cell->nodes[1], t.x),
                            spline_at(cell->nodes[2], t.x)};
    return point_along(at, 2 * placement->elastic,
                       point_minus(spline_at(lines, t.y), point(1.5F, 1.5F)));
}

CVIS_INLINE Point elastic_source(const Geometry *geometry, const Placement *placement, Point at)
{
    ElasticCell cell = {{NAN, NAN}, {{{0, 0}}}};
    return elastic_source_near(geometry, placement, &cell, at);
}

CVIS_INLINE Point exact_source(const Geometry *geometry, const Placement *placement, Point at)
{
    return elastic_source(geometry, placement, smooth_source(geometry, placement, at));
}
