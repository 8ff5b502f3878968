/* What a warp does to points. */
#include "calibration/matrix.h"
#include "core/error.h"
#include "distort/settings.h"

typedef Point (*Step)(const DistortSettings *settings, Point at);

static Point pinch_step(const DistortSettings *settings, Point at)
{
    return pinch_source(&settings->geometry, at);
}

static Point map_step(const DistortSettings *settings, Point at)
{
    return map_source(&settings->geometry, at);
}

static Point elastic_step(const DistortSettings *settings, Point at)
{
    return elastic_source(&settings->geometry, &settings->placement, at);
}

/* Half a pixel forwards, or backwards where the step ends there. */
static Point slope(Step step, const DistortSettings *settings, Point at, Point direction)
{
    const Point ahead = step(settings, point_along(at, 0.5F, direction));
    const float length = point_exists(ahead) ? 0.5F : -0.5F;
    const Point change =
        point_minus(step(settings, point_along(at, length, direction)), step(settings, at));
    return point(change.x / length, change.y / length);
}

/* The point near `guess` that `step` takes to `target`, by Newton's method with halved steps. */
static Point solve(Step step, const DistortSettings *settings, Point target, Point guess)
{
    Point miss = point_minus(target, step(settings, guess));
    float stride = 1;
    for (int turn = 0; turn < 60 && point_square(miss) > 1e-8F; turn++) {
        const Point across = slope(step, settings, guess, point(1, 0));
        const Point down = slope(step, settings, guess, point(0, 1));
        const Point next = point_along(
            guess, stride / (across.x * down.y - across.y * down.x),
            point(miss.x * down.y - miss.y * down.x, miss.y * across.x - miss.x * across.y));
        const Point next_miss = point_minus(target, step(settings, next));
        const bool nearer = point_square(next_miss) < point_square(miss);
        guess = nearer ? next : guess;
        miss = nearer ? next_miss : miss;
        stride = nearer ? 1 : stride / 2;
    }
    return point_if(point_square(miss) < 1e-4F, guess);
}

/* Solves from the best guess on a grid of 33 x 33 between two corners. */
static Point search(Step step, const DistortSettings *settings, Point target, Point low, Point high)
{
    const int cells = 32;
    Point best = point(NAN, NAN);
    float least = INFINITY;
    for (int row = 0; row <= cells; row++) {
        for (int column = 0; column <= cells; column++) {
            const Point guess = point(low.x + (high.x - low.x) * (float)column / (float)cells,
                                      low.y + (high.y - low.y) * (float)row / (float)cells);
            const float miss = point_square(point_minus(target, step(settings, guess)));
            best = miss < least ? guess : best;
            least = fminf(least, miss);
        }
    }
    return solve(step, settings, target, best);
}

static Point undo_elastic(const DistortSettings *settings, Point at)
{
    const Point near = solve(elastic_step, settings, at, at);
    const Point reach = point(settings->placement.elastic, settings->placement.elastic);
    return point_exists(near) ? near
                              : search(elastic_step, settings, at, point_minus(at, reach),
                                       point_along(at, 1, reach));
}

static Point equirectangular_to_pinhole(const CvisLensF *lens, const float *to_pixel, Point at)
{
    const float longitude = (at.x - lens->cx) / lens->fx;
    const float latitude = (at.y - lens->cy) / lens->fy;
    return ray_to_pinhole(to_pixel, cosf(latitude) * sinf(longitude), sinf(latitude),
                          cosf(latitude) * cosf(longitude));
}

static Point project(const DistortSettings *settings, Point at)
{
    const CvisLensF *lens = &settings->geometry.lens;
    switch (settings->geometry.projection) {
    case CVIS_PROJECTION_NONE:
        return at;
    case CVIS_PROJECTION_APPLY_LENS:
        return pinhole_to_lens(lens, false, settings->inverse_rays, at);
    case CVIS_PROJECTION_EQUIRECTANGULAR:
        return equirectangular_to_pinhole(lens, settings->inverse_rays, at);
    default:
        return lens_to_pinhole(lens, settings->inverse_rays, at);
    }
}

static Point to_output(const DistortSettings *settings, Point at)
{
    const Geometry *geometry = &settings->geometry;
    at = project(settings, undo_elastic(settings, at));
    if (geometry->map_width > 0)
        at = search(map_step, settings, at, point(0, 0),
                    point((float)geometry->map_width - 1, (float)geometry->map_height - 1));
    double mapped[3];
    at = solve(pinch_step, settings, at, at);
    cvis_matrix_apply(settings->to_output, (double[]){at.x, at.y, 1}, mapped);
    return point((float)(mapped[0] / mapped[2]), (float)(mapped[1] / mapped[2]));
}

static Point to_input(const DistortSettings *settings, Point at)
{
    return exact_source(&settings->geometry, &settings->placement, at);
}

static CvisStatus map_points(Step step, const DistortSettings *settings, const double *points,
                             int count, double *mapped)
{
    if (settings->geometry.map_width > 0 && settings->params.map_x.memory != CVIS_MEMORY_HOST)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the map must be in host memory to map points");
    for (int index = 0; index < count; index++, points += 2, mapped += 2) {
        const Point at = step(settings, point((float)points[0], (float)points[1]));
        mapped[0] = point_exists(at) ? at.x : NAN;
        mapped[1] = point_exists(at) ? at.y : NAN;
    }
    return CVIS_OK;
}

CvisStatus cvis_distort_points_to_input(const CvisDistort *distort, const double *points, int count,
                                        double *mapped)
{
    return map_points(to_input, &distort->settings, points, count, mapped);
}

CvisStatus cvis_distort_points_to_output(const CvisDistort *distort, const double *points,
                                         int count, double *mapped)
{
    return map_points(to_output, &distort->settings, points, count, mapped);
}
