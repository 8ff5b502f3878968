/* A patch stands in for the geometry over one tile of the output: a polynomial, cubic across and
 * quadratic down, in (u, v) from 0 to 1. It passes through 12 exact points, and is used only if it
 * comes within PATCH_TOLERANCE of 20 more. That makes 32 probes, one for each lane of a warp. */
#pragma once

#include "distort/geometry.h"

#define PATCH_NODES 12
#define PATCH_PROBES 32
#define PATCH_TOLERANCE 0.01F /* pixels */

/* terms[j][i] goes with the j-th of {1, v, 4v(1 - v)} and the i-th of {1, u, b, b(4u - 2)}, where
 * b = 16u(1 - u) / 3. The first two of each give the corners, and the rest bulge between them. */
typedef struct {
    Point terms[3][4];
} Patch;

/* The patch along one column. */
typedef struct {
    Point top, drop, bulge;
} PatchColumn;

/* The (u, v) of a probe. Nodes come first, at u = 0, 1/4, 3/4, 1 in rows at v = 0, 1/2, 1. */
CVIS_INLINE Point patch_probe(int probe)
{
    const int minor = probe & 3;
    const int major = probe >> 2;
    if (probe < PATCH_NODES)
        return point(0.25F * (float)(minor + (minor >> 1)), 0.5F * (float)major);
    return point(0.2F * (float)major - 0.5F, 0.2F * (float)(minor + (minor & 2)));
}

CVIS_INLINE Patch patch_through(const Point nodes[PATCH_NODES])
{
    Point rows[3][4];
    CVIS_UNROLL
    for (int row = 0; row < 3; row++) {
        const Point *node = &nodes[(size_t)row * 4];
        const Point span = point_minus(node[3], node[0]);
        const Point early = point_along(point_minus(node[1], node[0]), -0.25F, span);
        const Point late = point_along(point_minus(node[2], node[0]), -0.75F, span);
        rows[row][0] = node[0];
        rows[row][1] = span;
        rows[row][2] = point(0.5F * (early.x + late.x), 0.5F * (early.y + late.y));
        rows[row][3] = point_minus(late, rows[row][2]);
    }
    Patch patch;
    CVIS_UNROLL
    for (int term = 0; term < 4; term++) {
        const Point drop = point_minus(rows[2][term], rows[0][term]);
        patch.terms[0][term] = rows[0][term];
        patch.terms[1][term] = drop;
        patch.terms[2][term] = point_along(point_minus(rows[1][term], rows[0][term]), -0.5F, drop);
    }
    return patch;
}

CVIS_INLINE Point patch_across(const Point terms[4], float u)
{
    const float bulge = u * (1 - u) * (16.0F / 3);
    return point_along(point_along(point_along(terms[0], u, terms[1]), bulge, terms[2]),
                       bulge * (4 * u - 2), terms[3]);
}

CVIS_INLINE PatchColumn patch_column(const Patch *patch, float u)
{
    const PatchColumn column = {patch_across(patch->terms[0], u), patch_across(patch->terms[1], u),
                                patch_across(patch->terms[2], u)};
    return column;
}

CVIS_INLINE Point patch_column_at(const PatchColumn *column, float v)
{
    return point_along(point_along(column->top, v, column->drop), 4 * v * (1 - v), column->bulge);
}

CVIS_INLINE Point patch_at(const Patch *patch, Point at)
{
    const PatchColumn column = patch_column(patch, at.x);
    return patch_column_at(&column, at.y);
}

/* False for NaN. */
CVIS_INLINE bool patch_meets(const Patch *patch, Point probe, Point exact)
{
    return point_square(point_minus(patch_at(patch, probe), exact)) <=
           PATCH_TOLERANCE * PATCH_TOLERANCE;
}

/* The squared lengths of the longer of the top and bottom edges, and of the left and right ones. */
CVIS_INLINE Point patch_edges_squared(const Patch *patch)
{
    const Point top = patch->terms[0][1];
    const Point left = patch->terms[1][0];
    const Point twist = patch->terms[1][1];
    return point(fmaxf(point_square(top), point_square(point_along(top, 1, twist))),
                 fmaxf(point_square(left), point_square(point_along(left, 1, twist))));
}

/* Bounds that no point of the patch leaves, with room for rounding. */
CVIS_INLINE void patch_bounds(const Patch *patch, Point *low, Point *high)
{
    const Point(*terms)[4] = patch->terms;
    Point bulges = point(0.01F, 0.01F);
    CVIS_UNROLL
    for (int row = 0; row < 3; row++) {
        CVIS_UNROLL
        for (int term = row == 2 ? 0 : 2; term < 4; term++)
            bulges =
                point(bulges.x + fabsf(terms[row][term].x), bulges.y + fabsf(terms[row][term].y));
    }
    const Point top = terms[0][1];
    const Point left = terms[1][0];
    const Point across = point_along(point_along(top, 1, left), 1, terms[1][1]);
    const Point least = point(fminf(fminf(0, top.x), fminf(left.x, across.x)),
                              fminf(fminf(0, top.y), fminf(left.y, across.y)));
    const Point most = point(fmaxf(fmaxf(0, top.x), fmaxf(left.x, across.x)),
                             fmaxf(fmaxf(0, top.y), fmaxf(left.y, across.y)));
    const float highest_basis = 4.0F / 3;
    *low = point_along(point_along(terms[0][0], 1, least), -highest_basis, bulges);
    *high = point_along(point_along(terms[0][0], 1, most), highest_basis, bulges);
}
