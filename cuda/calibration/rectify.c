/* Undistortion of one camera, and rectification of a pair. */
#include <string.h>

#include "calibration/fit.h"
#include "calibration/framing.h"
#include "calibration/lens.h"
#include "calibration/matrix.h"
#include "core/error.h"

static CvisStatus check_view(const CvisCamera *camera, double alpha)
{
    CVIS_TRY(cvis_camera_check(camera));
    if (camera->width == 0 || camera->height == 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the camera has no size; fit it to the frames first");
    return alpha == CVIS_ALPHA_AUTO ? CVIS_OK : cvis_check_range("`alpha`", alpha, 0, 1);
}

static bool is_ideal(const CvisCamera *camera)
{
    bool ideal = camera->model != CVIS_LENS_EQUIDISTANT && camera->skew == 0;
    for (int i = 0; i < CVIS_MAX_COEFFICIENTS; i++)
        ideal = ideal && camera->distortion[i] == 0;
    return ideal;
}

/* The view that keeps the camera's direction and matrix. */
static CvisView straight_view(const CvisCamera *camera)
{
    CvisView view = {.camera = *camera, .ideal = *camera, .unchanged = is_ideal(camera)};
    memcpy(view.rotation, cvis_matrix_identity, sizeof view.rotation);
    memset(view.ideal.distortion, 0, sizeof view.ideal.distortion);
    view.ideal.model = CVIS_LENS_RADTAN;
    view.ideal.skew = 0;
    return view;
}

CvisStatus cvis_undistortion(const CvisCamera *camera, double alpha, CvisView *view)
{
    CVIS_TRY(check_view(camera, alpha));
    CvisView result = straight_view(camera);
    if (alpha != CVIS_ALPHA_AUTO && !result.unchanged &&
        !cvis_frame_views(&result, 1, alpha, camera->fy / camera->fx))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the lens model covers no part of the picture, so `alpha` cannot apply");
    *view = result;
    return CVIS_OK;
}

/* 0 for a baseline that runs across, 1 for one that runs down. */
static int main_axis(const double translation[3])
{
    return fabs(translation[1]) > fabs(translation[0]);
}

static double principal(const CvisCamera *camera, int axis)
{
    return axis == 0 ? camera->cx : camera->cy;
}

/* The limits are rounding errors, which move no pixel by a hundredth. */
static bool is_rectified(const CvisRig *rig)
{
    const CvisCamera *left = &rig->cameras[0];
    const CvisCamera *right = &rig->cameras[1];
    const double *t = rig->translation;
    const int axis = main_axis(t);
    return is_ideal(left) && is_ideal(right) &&
           cvis_matrix_distance(rig->rotation, cvis_matrix_identity) < 1e-6 &&
           hypot(t[1 - axis], t[2]) < 1e-6 * fabs(t[axis]) &&
           hypot(left->fx - right->fx, left->fy - right->fy) < 1e-6 * left->fx &&
           fabs(principal(left, 1 - axis) - principal(right, 1 - axis)) < 5e-3;
}

/* Turns the cameras to look the same way: each half way to the other, as in Bouguet's method. A
 * right camera that lies on its side or head turns alone, so that the left picture stays upright.
 */
static void make_parallel(const double rotation[9], double left[9], double right[9])
{
    double between[9];
    cvis_nearest_rotation(rotation, between);
    const bool rolled = fabs(atan2(between[3] - between[1], between[0] + between[4])) > M_PI / 3;
    for (int i = 0; i < 9; i++)
        left[i] = cvis_matrix_identity[i] + (rolled ? 0 : between[i]);
    cvis_nearest_rotation(left, left);
    cvis_matrix_transpose(between, right);
    cvis_matrix_multiply(left, right, right);
}

/* Parallel cameras then turn as little as puts the baseline on the nearer of the x and y axes.
 * `translation` is the rig's after that. */
static void turn_cameras(const CvisRig *rig, CvisView views[2], double translation[3])
{
    double *left = views[0].rotation;
    double *right = views[1].rotation;
    make_parallel(rig->rotation, left, right);

    double t[3];
    cvis_matrix_apply(right, rig->translation, t);
    const int axis = main_axis(t);
    double goal[3] = {0};
    goal[axis] = copysign(1, t[axis]);
    double turn[3] = {-t[2] * goal[1], t[2] * goal[0], t[0] * goal[1] - t[1] * goal[0]};
    const double sine = cvis_vector_length(turn);
    for (int i = 0; i < 3 && sine > 0; i++)
        turn[i] *= atan2(sine, fabs(t[axis])) / sine;

    double align[9];
    cvis_rotation_from_vector(turn, align);
    cvis_matrix_multiply(align, left, left);
    cvis_matrix_multiply(align, right, right);
    cvis_matrix_apply(align, t, translation);
}

/* Filling the frame with a fisheye's whole valid view would waste the middle, where matching is
 * best. Zooms in about the frame's centre until that is as large as the cameras give it. */
static void keep_central_detail(CvisView views[2])
{
    CvisCamera *ideal = &views[0].ideal;
    const double zoom = fmax(1, (views[0].camera.fy + views[1].camera.fy) / 2 / ideal->fy);
    ideal->fx *= zoom;
    ideal->fy *= zoom;
    ideal->cx += (zoom - 1) * (ideal->cx - (ideal->width - 1) / 2.0);
    ideal->cy += (zoom - 1) * (ideal->cy - (ideal->height - 1) / 2.0);
    views[1].ideal = *ideal;
}

static CvisStatus rectify_views(const CvisRig *rig, double alpha, CvisView views[2],
                                double translation[3])
{
    turn_cameras(rig, views, translation);
    views[0].unchanged = views[1].unchanged = false;
    /* The last number of a rotation is the cosine of the angle by which it swings the axis. */
    const bool too_far = !(views[0].rotation[8] > 0.4 && views[1].rotation[8] > 0.4);
    if (too_far || !cvis_frame_views(views, 2, fmax(alpha, 0), 1))
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: cannot be rectified: by its rotation and translation "
                         "the cameras share no view, or one stands in front of the other",
                         rig->name);
    if (alpha == CVIS_ALPHA_AUTO && rig->cameras[0].model == CVIS_LENS_EQUIDISTANT)
        keep_central_detail(views);
    return CVIS_OK;
}

CvisStatus cvis_rectification(const CvisRig *rig, double alpha, CvisRectification *rectification)
{
    CVIS_TRY(cvis_rig_check_pair(rig));
    CvisRectification result = {.baseline = cvis_vector_length(rig->translation) * rig->unit};
    for (int i = 0; i < 2; i++) {
        CVIS_TRY(check_view(&rig->cameras[i], alpha));
        result.views[i] = straight_view(&rig->cameras[i]);
    }
    const CvisCamera *left = &result.views[0].ideal;
    const CvisCamera *right = &result.views[1].ideal;
    if (left->width != right->width || left->height != right->height)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the cameras differ in size; fit the rig first");

    double translation[3];
    memcpy(translation, rig->translation, sizeof translation);
    if (!is_rectified(rig))
        CVIS_TRY(rectify_views(rig, alpha, result.views, translation));

    /* The translation moves points, so the right camera stands the opposite way. */
    static const CvisBaselineDirection directions[2][2] = {
        {CVIS_BASELINE_RIGHT, CVIS_BASELINE_LEFT},
        {CVIS_BASELINE_DOWN, CVIS_BASELINE_UP},
    };
    const int axis = main_axis(translation);
    const bool reversed = translation[axis] > 0;
    result.direction = directions[axis][reversed];
    result.focal_length = axis == 0 ? left->fx : left->fy;
    result.disparity_offset = reversed ? principal(left, axis) - principal(right, axis)
                                       : principal(right, axis) - principal(left, axis);
    *rectification = result;
    return CVIS_OK;
}
