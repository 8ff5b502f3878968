#include "calibration/framing.h"

#include "calibration/lens.h"
#include "calibration/matrix.h"

#define POINTS_A_SIDE 128

/* A pinhole cannot hold a fisheye's whole view. These are the tangents of the half angles, across
 * and down, at which alpha 0 and alpha 1 stop: 60 and 75 degrees. */
#define INNER_LIMIT 1.7320508075688772
#define OUTER_LIMIT 3.7320508075688776

/* A real camera, and the turns between it and the ideal one. */
typedef struct {
    CvisLens lens;
    int width, height;
    double to_ideal[9], to_real[9];
} Eye;

/* Boxes and windows lie in the ideal camera's plane z = 1. */
typedef struct {
    double low[2], high[2];
} Box;

typedef struct {
    double centre[2];
    double pixel; /* the width of one */
} Window;

/* Point `step` of the left, top, right or bottom side, through the outermost pixels' centres. */
static void border_point(const Eye *eye, int side, int step, double point[2])
{
    const double last[2] = {eye->width - 1, eye->height - 1};
    const int axis = side % 2;
    point[axis] = side < 2 ? 0 : last[axis];
    point[1 - axis] = last[1 - axis] * step / POINTS_A_SIDE;
}

static bool to_plane(const Eye *eye, double u, double v, double point[2])
{
    double ray[3];
    if (!cvis_lens_unproject(eye->lens.kind, &eye->lens, u, v, ray, ray + 1, ray + 2))
        return false;
    cvis_matrix_apply(eye->to_ideal, ray, ray);
    if (!(ray[2] > 1e-3))
        return false;
    point[0] = ray[0] / ray[2];
    point[1] = ray[1] / ray[2];
    return true;
}

/* Where a pixel has no ray that meets the plane, the last that has, on the way from the centre. */
static void last_seen(const Eye *eye, const double pixel[2], double point[2])
{
    point[0] = point[1] = 0;
    if (to_plane(eye, pixel[0], pixel[1], point))
        return;
    const CvisLens *lens = &eye->lens;
    double share = 0;
    for (int halving = 1; halving <= 10; halving++) {
        const double trial = share + ldexp(1, -halving);
        if (to_plane(eye, lens->cx + trial * (pixel[0] - lens->cx),
                     lens->cy + trial * (pixel[1] - lens->cy), point))
            share = trial;
    }
}

static double limited(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

/* Shrinks `inner` to lie within the eye's picture, and grows `outer` to hold it. */
static void meet_border(const Eye *eye, Box *inner, Box *outer)
{
    for (int side = 0; side < 4; side++) {
        for (int step = 0; step <= POINTS_A_SIDE; step++) {
            double pixel[2];
            double point[2];
            border_point(eye, side, step, pixel);
            last_seen(eye, pixel, point);
            const int axis = side % 2;
            if (side < 2)
                inner->low[axis] = fmax(inner->low[axis], point[axis]);
            else
                inner->high[axis] = fmin(inner->high[axis], point[axis]);
            for (int i = 0; i < 2; i++) {
                outer->low[i] = fmin(outer->low[i], limited(point[i], OUTER_LIMIT));
                outer->high[i] = fmax(outer->high[i], limited(point[i], OUTER_LIMIT));
            }
        }
    }
}

static CvisCamera camera_of(const Window *window, const Eye *eye, double aspect)
{
    const double fx = 1 / window->pixel;
    return (CvisCamera){
        .width = eye->width,
        .height = eye->height,
        .fx = fx,
        .fy = fx * aspect,
        .cx = (eye->width - 1) / 2.0 - window->centre[0] * fx,
        .cy = (eye->height - 1) / 2.0 - window->centre[1] * fx * aspect,
        .model = CVIS_LENS_RADTAN,
    };
}

static bool sees_all(const Eye *eye, const CvisCamera *ideal)
{
    for (int side = 0; side < 4; side++) {
        for (int step = 0; step <= POINTS_A_SIDE; step++) {
            double at[2];
            border_point(eye, side, step, at);
            double ray[3] = {(at[0] - ideal->cx) / ideal->fx, (at[1] - ideal->cy) / ideal->fy, 1};
            cvis_matrix_apply(eye->to_real, ray, ray);
            if (!cvis_lens_project(eye->lens.kind, &eye->lens, ray[0], ray[1], ray[2], at,
                                   at + 1) ||
                fmin(at[0], at[1]) < 0 || at[0] > eye->width - 1 || at[1] > eye->height - 1)
                return false;
        }
    }
    return true;
}

/* `choose` is fmin for a window that lies inside the box, and fmax for one that holds it. */
static Window window_on(const Box *box, const Eye *eye, double aspect,
                        double (*choose)(double, double))
{
    return (Window){
        .centre = {(box->low[0] + box->high[0]) / 2, (box->low[1] + box->high[1]) / 2},
        .pixel = choose((box->high[0] - box->low[0]) / cvis_max(eye->width - 1, 1),
                        (box->high[1] - box->low[1]) / cvis_max(eye->height - 1, 1) * aspect),
    };
}

/* The inner box is only an estimate where the border curves, so search for the widest window about
 * its centre that every eye sees whole. */
static Window widest_valid(const Eye *eyes, int count, const Box *inner, double aspect)
{
    const Box limits = {{-INNER_LIMIT, -INNER_LIMIT}, {INNER_LIMIT, INNER_LIMIT}};
    const double widest = window_on(&limits, eyes, aspect, fmin).pixel;
    Window window = window_on(inner, eyes, aspect, fmin);
    window.pixel = 0;
    for (int halving = 1; halving <= 24; halving++) {
        Window trial = window;
        trial.pixel += ldexp(widest, -halving);
        const CvisCamera ideal = camera_of(&trial, eyes, aspect);
        if (sees_all(&eyes[0], &ideal) && (count == 1 || sees_all(&eyes[1], &ideal)))
            window = trial;
    }
    return window;
}

bool cvis_frame_views(CvisView *views, int count, double alpha, double aspect)
{
    Eye eyes[2] = {0};
    Box inner = {{-INNER_LIMIT, -INNER_LIMIT}, {INNER_LIMIT, INNER_LIMIT}};
    Box outer = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int i = 0; i < count; i++) {
        Eye *eye = &eyes[i];
        eye->lens = cvis_lens_prepare(&views[i].camera);
        eye->width = views[i].camera.width;
        eye->height = views[i].camera.height;
        cvis_matrix_transpose(views[i].rotation, eye->to_real);
        cvis_matrix_transpose(eye->to_real, eye->to_ideal);
        meet_border(eye, &inner, &outer);
    }

    Window window = widest_valid(eyes, count, &inner, aspect);
    const Window all = window_on(&outer, eyes, aspect, fmax);
    if (window.pixel == 0)
        return false;
    window.pixel += alpha * (fmax(all.pixel, window.pixel) - window.pixel);
    for (int axis = 0; axis < 2; axis++)
        window.centre[axis] += alpha * (all.centre[axis] - window.centre[axis]);
    for (int i = 0; i < count; i++)
        views[i].ideal = camera_of(&window, eyes, aspect);
    return true;
}
