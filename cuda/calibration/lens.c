/* From a camera to the constants of the lens maths, and the public calls on single cameras. */
#include "calibration/lens.h"

#include <cudavision/image.h>
#include <string.h>

#include "calibration/matrix.h"
#include "core/error.h"

#define DEGREE (M_PI / 180)

static CvisLensKind kind_of(const CvisCamera *camera)
{
    if (camera->model == CVIS_LENS_EQUIDISTANT)
        return CVIS_LENS_KIND_FISHEYE;
    int count = CVIS_MAX_COEFFICIENTS;
    while (count > 0 && camera->distortion[count - 1] == 0)
        count--;
    if (count > 8)
        return CVIS_LENS_KIND_TILTED;
    if (count > 5)
        return CVIS_LENS_KIND_RATIONAL;
    return count > 0 ? CVIS_LENS_KIND_POLYNOMIAL : CVIS_LENS_KIND_PINHOLE;
}

/* A sensor turned about x and then about y, with the axis still meeting it at the origin. */
static void set_tilt(CvisLens *lens, double tau_x, double tau_y)
{
    double about_x[9];
    double turn[9];
    cvis_rotation_from_vector((double[]){-tau_x, 0, 0}, about_x);
    cvis_rotation_from_vector((double[]){0, -tau_y, 0}, turn);
    cvis_matrix_multiply(turn, about_x, turn);
    const double onto_sensor[9] = {turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1};
    cvis_matrix_multiply(onto_sensor, turn, lens->tilt);
    cvis_matrix_invert(lens->tilt, lens->untilt);
}

/* How far out a ray lands that leaves the axis by `angle`, towards the unit vector (x, y). */
static double reach(const CvisLens *lens, double angle, double x, double y)
{
    if (lens->kind == CVIS_LENS_KIND_FISHEYE)
        return cvis_lens_fisheye_radius(lens, angle);
    const double radius = tan(angle);
    double u;
    double v;
    cvis_lens_bend(lens->kind, lens, radius * x, radius * y, &u, &v);
    return u * x + v * y;
}

/* Rational fits often have a pole and a zero that all but cancel, in the middle of the picture.
 * They disturb a thin ring, after which the curve goes on as before. */
static bool is_blip(const CvisLens *lens, double angle, double x, double y)
{
    if (lens->kind != CVIS_LENS_KIND_RATIONAL && lens->kind != CVIS_LENS_KIND_TILTED)
        return false;
    const double before = reach(lens, angle - 2 * DEGREE, x, y);
    const double rise = before - reach(lens, angle - 4 * DEGREE, x, y);
    const double rise_across = reach(lens, angle + 2 * DEGREE, x, y) - before;
    return rise_across > rise && rise_across < 4 * rise;
}

/* The angle, up to `limit`, at which rays stop landing further out. */
static double find_fold(const CvisLens *lens, double limit, double x, double y)
{
    const double step = DEGREE / 4;
    double last = 0;
    for (int i = 1; i * step <= limit + step; i++) {
        const double now = reach(lens, i * step, x, y);
        if (!(now > last) && !is_blip(lens, i * step, x, y)) {
            double angle = fmax(i - 2, 0) * step;
            const double fine = step / 64;
            while (angle < i * step && reach(lens, angle + fine, x, y) > reach(lens, angle, x, y))
                angle += fine;
            return fmin(limit, fmax(angle - fine, 0));
        }
        last = now;
    }
    return limit;
}

static void set_limits(CvisLens *lens)
{
    if (lens->kind == CVIS_LENS_KIND_FISHEYE) {
        lens->max_angle = find_fold(lens, M_PI, 1, 0);
        return;
    }
    lens->max_angle = 89.5 * DEGREE;
    /* Tangential terms move the fold from one direction to the next. */
    const int directions = lens->kind == CVIS_LENS_KIND_PINHOLE ? 0 : 12;
    for (int i = 0; i < directions; i++) {
        const double direction = 2 * M_PI * i / directions;
        lens->max_angle = find_fold(lens, lens->max_angle, cos(direction), sin(direction));
    }
    lens->max_radius_squared = pow(tan(lens->max_angle), 2);
}

CvisLens cvis_lens_prepare(const CvisCamera *camera)
{
    CvisLens lens = {
        .kind = kind_of(camera),
        .fx = camera->fx,
        .fy = camera->fy,
        .cx = camera->cx,
        .cy = camera->cy,
        .skew = camera->skew,
    };
    const double *d = camera->distortion;
    if (lens.kind == CVIS_LENS_KIND_FISHEYE) {
        memcpy(lens.k, d, 4 * sizeof *d);
    } else {
        memcpy(lens.k, (double[]){d[0], d[1], d[4], d[5], d[6], d[7]}, sizeof lens.k);
        memcpy(lens.p, d + 2, sizeof lens.p);
        memcpy(lens.s, d + 8, sizeof lens.s);
    }
    set_tilt(&lens, d[12], d[13]);
    set_limits(&lens);
    return lens;
}

static void narrow(const double *from, int count, float *to)
{
    for (int i = 0; i < count; i++)
        to[i] = (float)from[i];
}

CvisLensF cvis_lens_to_float(const CvisLens *lens)
{
    CvisLensF result = {
        .kind = lens->kind,
        .fx = (float)lens->fx,
        .fy = (float)lens->fy,
        .cx = (float)lens->cx,
        .cy = (float)lens->cy,
        .skew = (float)lens->skew,
        .max_angle = (float)lens->max_angle,
        .max_radius_squared = (float)lens->max_radius_squared,
    };
    narrow(lens->k, 6, result.k);
    narrow(lens->p, 2, result.p);
    narrow(lens->s, 4, result.s);
    narrow(lens->tilt, 9, result.tilt);
    narrow(lens->untilt, 9, result.untilt);
    return result;
}

CvisStatus cvis_camera_check(const CvisCamera *camera)
{
    const double far = 1e7;
    CVIS_TRY(cvis_check_range("the width", camera->width, 0, CVIS_MAX_SIDE));
    CVIS_TRY(cvis_check_range("the height", camera->height, 0, CVIS_MAX_SIDE));
    CVIS_TRY(cvis_check_range("the focal length fx", camera->fx, 1e-3, far));
    CVIS_TRY(cvis_check_range("the focal length fy", camera->fy, 1e-3, far));
    CVIS_TRY(cvis_check_range("the principal point's cx", camera->cx, -far, far));
    CVIS_TRY(cvis_check_range("the principal point's cy", camera->cy, -far, far));
    CVIS_TRY(cvis_check_range("the skew", camera->skew, -far, far));
    CVIS_TRY(cvis_check_range("the lens model", camera->model, 0, CVIS_LENS_EQUIDISTANT));
    for (int i = 0; i < CVIS_MAX_COEFFICIENTS; i++) {
        CVIS_TRY(cvis_check_range("a distortion coefficient", camera->distortion[i], -1e12, 1e12));
        if (camera->model == CVIS_LENS_EQUIDISTANT && i >= 4 && camera->distortion[i] != 0)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "an equidistant lens has 4 coefficients, but number %d is not 0; "
                             "if they begin k1 k2 p1 p2, set `lens-model` to radtan",
                             i + 1);
    }
    return CVIS_OK;
}

CvisCamera cvis_camera_resized(const CvisCamera *camera, int width, int height)
{
    CvisCamera resized = *camera;
    resized.width = width;
    resized.height = height;
    if (camera->width <= 0 || camera->height <= 0)
        return resized;
    const double across = (double)width / camera->width;
    const double down = (double)height / camera->height;
    resized.fx *= across;
    resized.skew *= across;
    resized.fy *= down;
    resized.cx = camera->cx * across + (across - 1) / 2;
    resized.cy = camera->cy * down + (down - 1) / 2;
    return resized;
}

CvisStatus cvis_camera_project(const CvisCamera *camera, const double *rays, int count,
                               double *pixels)
{
    CVIS_TRY(cvis_camera_check(camera));
    const CvisLens lens = cvis_lens_prepare(camera);
    for (int i = 0; i < count; i++, rays += 3, pixels += 2)
        if (!cvis_lens_project(lens.kind, &lens, rays[0], rays[1], rays[2], pixels, pixels + 1))
            pixels[0] = pixels[1] = NAN;
    return CVIS_OK;
}

CvisStatus cvis_camera_unproject(const CvisCamera *camera, const double *pixels, int count,
                                 double *rays)
{
    CVIS_TRY(cvis_camera_check(camera));
    const CvisLens lens = cvis_lens_prepare(camera);
    for (int i = 0; i < count; i++, pixels += 2, rays += 3) {
        const bool seen =
            cvis_lens_unproject(lens.kind, &lens, pixels[0], pixels[1], rays, rays + 1, rays + 2);
        const double length = seen ? cvis_vector_length(rays) : NAN;
        for (int axis = 0; axis < 3; axis++)
            rays[axis] /= length;
    }
    return CVIS_OK;
}
