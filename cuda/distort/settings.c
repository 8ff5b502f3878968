#include "distort/settings.h"

#include "calibration/matrix.h"
#include "core/error.h"
#include "core/random.h"

#define DEGREE (M_PI / 180)

CvisDistortParams cvis_distort_params(int width, int height)
{
    return (CvisDistortParams){
        .input_width = width,
        .input_height = height,
        .output_width = width,
        .output_height = height,
        .interpolation = CVIS_INTERPOLATION_LINEAR,
        .antialias = true,
        .border = CVIS_BORDER_CONSTANT,
        .border_color = {0, 0, 0, 1},
        .elastic_size = 32,
        .fisheye_angle = 180,
        .pinch_x = 0.5,
        .pinch_y = 0.5,
        .pinch_radius = 0.5,
        .affine = {.scale_x = 1, .scale_y = 1},
        .matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1},
        .stretch = true,
    };
}

static CvisStatus check_numbers(const CvisDistortParams *params)
{
    const double far = 1e6;
    const CvisAffine *affine = &params->affine;
    const struct {
        const char *name;
        double value, low, high;
    } numbers[] = {
        {"interpolation", params->interpolation, 0, CVIS_INTERPOLATION_CUBIC},
        {"projection", params->projection, 0, CVIS_PROJECTION_EQUIRECTANGULAR},
        {"elastic", params->elastic, 0, CVIS_MAX_SIDE},
        {"elastic-size", params->elastic_size, 1, CVIS_MAX_SIDE},
        {"fisheye-angle", params->fisheye_angle, 1, 360},
        {"yaw", params->yaw, -far, far},
        {"pitch", params->pitch, -far, far},
        {"roll", params->roll, -far, far},
        {"field-of-view", params->field_of_view, 0, 179},
        {"pinch", params->pinch, -0.99, 1},
        {"pinch-x", params->pinch_x, -1, 2},
        {"pinch-y", params->pinch_y, -1, 2},
        {"pinch-radius", params->pinch_radius, 1e-3, 100},
        {"rotate", affine->rotate, -far, far},
        {"the size of scale-x", fabs(affine->scale_x), 1 / far, far},
        {"the size of scale-y", fabs(affine->scale_y), 1 / far, far},
        {"random-rotate", params->random.rotate, 0, 180},
        {"random-scale", params->random.scale, 0, 0.99},
        {"random-shear", params->random.shear, 0, 44},
        {"random-shift", params->random.shift, 0, far},
        {"random-elastic", params->random.elastic, 0, CVIS_MAX_SIDE},
        {"shear-x", affine->shear_x, params->random.shear - 89, 89 - params->random.shear},
        {"shear-y", affine->shear_y, params->random.shear - 89, 89 - params->random.shear},
        {"shift-x", affine->shift_x, -far, far},
        {"shift-y", affine->shift_y, -far, far},
    };
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        CVIS_TRY(cvis_check_range(numbers[index].name, numbers[index].value, numbers[index].low,
                                  numbers[index].high));
    CVIS_TRY(cvis_check_size("the input", params->input_width, params->input_height));
    CVIS_TRY(cvis_check_size("the output", params->output_width, params->output_height));
    return cvis_check_border(params->border, params->border_color);
}

static CvisStatus check_matrix(const char *name, const double matrix[9])
{
    double terms = 0;
    for (int index = 0; index < 9; index++) {
        if (!isfinite(matrix[index]))
            return cvis_fail(CVIS_ERROR_ARGUMENT, "number %d of %s is %s", index + 1, name,
                             isnan(matrix[index]) ? "NaN" : "infinite");
        /* The products that the determinant sums show what rounding alone can leave of it. */
        if (index < 3)
            terms += fabs(matrix[index]) *
                     (fabs(matrix[3 + (index + 1) % 3] * matrix[6 + (index + 2) % 3]) +
                      fabs(matrix[3 + (index + 2) % 3] * matrix[6 + (index + 1) % 3]));
    }
    if (fabs(cvis_matrix_determinant(matrix)) > 1e-12 * terms)
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is singular: it flattens the picture to a line",
                     name);
}

static void narrow(const double matrix[9], float narrowed[9])
{
    for (int index = 0; index < 9; index++)
        narrowed[index] = (float)matrix[index];
}

void distort_camera_matrix(const CvisCamera *camera, double matrix[9])
{
    memcpy(matrix,
           (double[9]){camera->fx, camera->skew, camera->cx, 0, camera->fy, camera->cy, 0, 0, 1},
           sizeof cvis_matrix_identity);
}

static CvisCamera centred_camera(int width, int height, double fx, double fy, CvisLensModel model)
{
    return (CvisCamera){.width = width,
                        .height = height,
                        .fx = fx,
                        .fy = fy,
                        .cx = (width - 1) / 2.0,
                        .cy = (height - 1) / 2.0,
                        .model = model};
}

static CvisStatus check_view(const CvisDistortParams *params)
{
    const CvisView *view = &params->view;
    CVIS_TRY(cvis_camera_check(&view->camera));
    CVIS_TRY(cvis_camera_check(&view->ideal));
    if (view->camera.width != params->input_width || view->camera.height != params->input_height)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the view is for %dx%d, but the input is %dx%d",
                         view->camera.width, view->camera.height, params->input_width,
                         params->input_height);
    if (!cvis_is_rotation(view->rotation))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the view's rotation is not a rotation");
    return CVIS_OK;
}

/* The side of the projection that is no pinhole. */
static CvisCamera curved_camera(const CvisDistortParams *params)
{
    const int width = params->input_width;
    const int height = params->input_height;
    if (params->projection == CVIS_PROJECTION_EQUIRECTANGULAR)
        return centred_camera(width, height, width / (2 * M_PI), height / M_PI, CVIS_LENS_RADTAN);
    if (params->projection != CVIS_PROJECTION_FISHEYE)
        return params->view.camera;
    const double focal_length = cvis_min(width, height) / (params->fisheye_angle * DEGREE);
    return centred_camera(width, height, focal_length, focal_length, CVIS_LENS_EQUIDISTANT);
}

static bool same_lens(const CvisCamera *a, const CvisCamera *b)
{
    bool same = a->model == b->model && a->fx == b->fx && a->fy == b->fy && a->cx == b->cx &&
                a->cy == b->cy && a->skew == b->skew;
    for (int index = 0; index < CVIS_MAX_COEFFICIENTS; index++)
        same &= a->distortion[index] == b->distortion[index];
    return same;
}

static void settle_lens(const DistortSettings *previous, DistortSettings *settings)
{
    const CvisDistortParams *params = &settings->params;
    settings->lens_camera = curved_camera(params);
    if (params->projection == previous->params.projection &&
        same_lens(&settings->lens_camera, &previous->lens_camera)) {
        settings->geometry.lens = previous->geometry.lens;
    } else {
        const CvisLens lens = cvis_lens_prepare(&settings->lens_camera);
        settings->geometry.lens = cvis_lens_to_float(&lens);
    }
    if (params->projection == CVIS_PROJECTION_FISHEYE)
        settings->geometry.lens.max_angle = (float)(params->fisheye_angle / 2 * DEGREE);
}

/* Adds yaw, pitch and roll to a rotation into the output's camera. */
static void turn_camera(const CvisDistortParams *params, double rotation[9])
{
    const double turns[3][3] = {{0, -params->yaw * DEGREE, 0},
                                {-params->pitch * DEGREE, 0, 0},
                                {0, 0, -params->roll * DEGREE}};
    for (int axis = 0; axis < 3; axis++) {
        double turn[9];
        cvis_rotation_from_vector(turns[axis], turn);
        cvis_matrix_multiply(turn, rotation, rotation);
    }
}

/* Sets the output's camera and rotation, and gives the matrix from a ray of the lens to a pixel of
 * the pinhole. */
static void settle_cameras(DistortSettings *settings, bool has_view, double to_pixel[9])
{
    const CvisDistortParams *params = &settings->params;
    const bool applies = params->projection == CVIS_PROJECTION_APPLY_LENS;
    if (applies)
        cvis_matrix_transpose(params->view.rotation, settings->rotation);
    else if (has_view)
        memcpy(settings->rotation, params->view.rotation, sizeof settings->rotation);
    turn_camera(params, settings->rotation);

    /* A field of view is the pinhole's: the input's where a lens is applied. */
    CvisCamera pinhole = params->view.ideal;
    if (!has_view || params->field_of_view > 0) {
        const int width = applies ? params->input_width : params->output_width;
        const int height = applies ? params->input_height : params->output_height;
        const double angle = params->field_of_view > 0 ? params->field_of_view : 90;
        const double focal_length = width / (2 * tan(angle / 2 * DEGREE));
        pinhole = centred_camera(width, height, focal_length, focal_length, CVIS_LENS_RADTAN);
    }
    settings->camera = applies ? params->view.camera : pinhole;

    double to_pinhole[9];
    memcpy(to_pinhole, settings->rotation, sizeof to_pinhole);
    if (applies)
        cvis_matrix_transpose(to_pinhole, to_pinhole);
    distort_camera_matrix(&pinhole, to_pixel);
    cvis_matrix_multiply(to_pixel, to_pinhole, to_pixel);
}

static CvisStatus settle_projection(const DistortSettings *previous, DistortSettings *settings)
{
    const CvisDistortParams *params = &settings->params;
    const bool applies = params->projection == CVIS_PROJECTION_APPLY_LENS;
    const bool has_view = applies || params->projection == CVIS_PROJECTION_UNDISTORT;
    const bool aimed =
        params->yaw != 0 || params->pitch != 0 || params->roll != 0 || params->field_of_view != 0;
    memcpy(settings->rotation, cvis_matrix_identity, sizeof settings->rotation);
    settings->canvas_width = params->input_width;
    settings->canvas_height = params->input_height;
    if (params->projection == CVIS_PROJECTION_NONE)
        return aimed ? cvis_fail(CVIS_ERROR_ARGUMENT, "yaw, pitch, roll and field-of-view need a "
                                                      "calibration or a projection")
                     : CVIS_OK;
    if (has_view)
        CVIS_TRY(check_view(params));

    double to_pixel[9];
    double to_ray[9];
    settle_cameras(settings, has_view, to_pixel);
    cvis_matrix_invert(to_pixel, to_ray);
    narrow(applies ? to_pixel : to_ray, settings->geometry.rays);
    narrow(applies ? to_ray : to_pixel, settings->inverse_rays);
    settle_lens(previous, settings);
    settings->canvas_width = settings->camera.width;
    settings->canvas_height = settings->camera.height;
    if (!has_view || !params->view.unchanged || aimed)
        settings->geometry.projection = params->projection == CVIS_PROJECTION_FISHEYE
                                            ? CVIS_PROJECTION_UNDISTORT
                                            : params->projection;
    return cvis_check_size("the view's picture", settings->canvas_width, settings->canvas_height);
}

static CvisStatus settle_map(DistortSettings *settings)
{
    const CvisImage *map_x = &settings->params.map_x;
    const CvisImage *map_y = &settings->params.map_y;
    if (!map_x->planes[0].data && !map_y->planes[0].data)
        return CVIS_OK;
    CVIS_TRY(cvis_check_image("map_x", map_x));
    CVIS_TRY(cvis_check_image_is("map_y", map_y, map_x->width, map_x->height, map_x->memory));
    CVIS_TRY(cvis_check_format("map_x", map_x, CVIS_FORMAT_GRAY_F32));
    CVIS_TRY(cvis_check_format("map_y", map_y, CVIS_FORMAT_GRAY_F32));
    settings->geometry.map_x = map_x->planes[0];
    settings->geometry.map_y = map_y->planes[0];
    settings->canvas_width = settings->geometry.map_width = map_x->width;
    settings->canvas_height = settings->geometry.map_height = map_x->height;
    return CVIS_OK;
}

static void settle_pinch(DistortSettings *settings)
{
    const CvisDistortParams *params = &settings->params;
    const double radius =
        params->pinch_radius * cvis_min(settings->canvas_width, settings->canvas_height);
    settings->geometry.pinch = (float)params->pinch;
    settings->geometry.pinch_falloff = (float)(1 / (radius * radius));
    settings->geometry.pinch_centre =
        point((float)(params->pinch_x * settings->canvas_width - 0.5),
              (float)(params->pinch_y * settings->canvas_height - 0.5));
}

/* The order of the draws is part of what a seed means. */
enum {
    DRAW_ROTATE,
    DRAW_SCALE,
    DRAW_SHEAR_X,
    DRAW_SHEAR_Y,
    DRAW_SHIFT_X,
    DRAW_SHIFT_Y,
    DRAW_ELASTIC,
    DRAW_FIELD,
};

static CvisAffine draw_affine(const CvisDistortParams *params, uint64_t frame)
{
    double draws[DRAW_ELASTIC];
    for (int draw = 0; draw < DRAW_ELASTIC; draw++)
        draws[draw] = cvis_random_uniform(params->seed, frame, draw, -1, 1);
    const CvisDistortRanges *range = &params->random;
    CvisAffine affine = params->affine;
    affine.rotate += range->rotate * draws[DRAW_ROTATE];
    affine.scale_x *= 1 + range->scale * draws[DRAW_SCALE];
    affine.scale_y *= 1 + range->scale * draws[DRAW_SCALE];
    affine.shear_x += range->shear * draws[DRAW_SHEAR_X];
    affine.shear_y += range->shear * draws[DRAW_SHEAR_Y];
    affine.shift_x += range->shift * draws[DRAW_SHIFT_X];
    affine.shift_y += range->shift * draws[DRAW_SHIFT_Y];
    return affine;
}

/* Sets the translation that takes the centre of one size to the centre of another. */
static void match_centres(double matrix[9], const DistortSettings *from, int width, int height)
{
    const double x = (from->canvas_width - 1) / 2.0;
    const double y = (from->canvas_height - 1) / 2.0;
    matrix[2] = (width - 1) / 2.0 - matrix[0] * x - matrix[1] * y;
    matrix[5] = (height - 1) / 2.0 - matrix[3] * x - matrix[4] * y;
}

static void affine_matrix(const DistortSettings *settings, CvisAffine affine, double matrix[9])
{
    double cosine = cos(affine.rotate * DEGREE);
    double sine = sin(affine.rotate * DEGREE);
    if (fmod(affine.rotate, 90) == 0) {
        /* Quarter turns move pixels exactly. */
        cosine = round(cosine);
        sine = round(sine);
    }
    const double turn[9] = {cosine, sine, 0, -sine, cosine, 0, 0, 0, 1};
    const double shear[9] = {
        1, tan(affine.shear_x * DEGREE), 0, tan(affine.shear_y * DEGREE), 1, 0, 0, 0, 1};
    const double scale[9] = {affine.scale_x, 0, 0, 0, affine.scale_y, 0, 0, 0, 1};
    cvis_matrix_multiply(shear, scale, matrix);
    cvis_matrix_multiply(turn, matrix, matrix);
    match_centres(matrix, settings, settings->canvas_width, settings->canvas_height);
    matrix[2] += affine.shift_x;
    matrix[5] += affine.shift_y;
}

static void resize_matrix(const DistortSettings *settings, double matrix[9])
{
    const CvisDistortParams *params = &settings->params;
    memcpy(matrix, cvis_matrix_identity, sizeof cvis_matrix_identity);
    if (params->stretch) {
        matrix[0] = (double)params->output_width / settings->canvas_width;
        matrix[4] = (double)params->output_height / settings->canvas_height;
    }
    match_centres(matrix, settings, params->output_width, params->output_height);
}

/* Any multiple of a matrix is the same warp; one with a last row near 1 suits floats. */
static void normalise(double matrix[9])
{
    const double size = fabs(matrix[6]) + fabs(matrix[7]) + fabs(matrix[8]);
    const double divisor = fabs(matrix[8]) > 1e-9 * size ? matrix[8] : size;
    for (int index = 0; index < 9; index++)
        matrix[index] /= divisor;
}

CvisStatus distort_place(const DistortSettings *settings, const double *matrix, uint64_t frame,
                         double to_output[9], Placement *placement)
{
    const CvisDistortParams *params = &settings->params;
    double last[9];
    if (matrix) {
        CVIS_TRY(check_matrix("matrix", matrix));
        memcpy(last, matrix, sizeof last);
    } else {
        resize_matrix(settings, last);
    }
    affine_matrix(settings, draw_affine(params, frame), to_output);
    CVIS_TRY(check_matrix("the matrix of shear-x and shear-y", to_output));
    cvis_matrix_multiply(last, to_output, to_output);
    normalise(to_output);

    double from_output[9];
    cvis_matrix_invert(to_output, from_output);
    normalise(from_output);
    narrow(from_output, placement->from_output);
    placement->elastic =
        (float)(params->elastic +
                cvis_random_uniform(params->seed, frame, DRAW_ELASTIC, 0, params->random.elastic));
    placement->elastic_seed =
        cvis_random_bits(params->seed, params->random.elastic > 0 ? frame : 0, DRAW_FIELD);
    return CVIS_OK;
}

CvisStatus distort_settle(const CvisDistortParams *params, const DistortSettings *previous,
                          DistortSettings *settings)
{
    if (!params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the parameters are NULL");
    CVIS_TRY(check_numbers(params));
    *settings = (DistortSettings){.params = *params};
    settings->geometry.elastic_frequency = (float)(1 / params->elastic_size);
    CVIS_TRY(settle_projection(previous, settings));
    CVIS_TRY(settle_map(settings));
    settle_pinch(settings);
    return distort_place(settings, params->has_matrix ? params->matrix : NULL, params->frame,
                         settings->to_output, &settings->placement);
}
