/* A warp as one matrix, and what it does to a camera. */
#include <string.h>

#include "calibration/matrix.h"
#include "distort/settings.h"

static bool keeps_a_camera(const DistortSettings *settings)
{
    return settings->geometry.pinch == 0 && settings->geometry.map_width == 0 &&
           settings->placement.elastic == 0;
}

bool cvis_distort_matrix(const CvisDistort *distort, double matrix[9])
{
    const DistortSettings *settings = &distort->settings;
    memcpy(matrix, settings->to_output, sizeof settings->to_output);
    return keeps_a_camera(settings) && settings->geometry.projection == CVIS_PROJECTION_NONE;
}

bool cvis_distort_is_identity(const CvisDistort *distort)
{
    const CvisDistortParams *params = &distort->settings.params;
    double matrix[9];
    return cvis_distort_matrix(distort, matrix) && params->input_width == params->output_width &&
           params->input_height == params->output_height &&
           cvis_matrix_distance(matrix, cvis_matrix_identity) < 1e-12;
}

/* Writes `matrix` as an upper triangular one times a rotation, by Gram-Schmidt from the last row
 * up. */
static void split_rotation(const double matrix[9], double upper[9], double rotation[9])
{
    memcpy(rotation, matrix, sizeof cvis_matrix_identity);
    memset(upper, 0, sizeof cvis_matrix_identity);
    for (size_t row = 3; row-- > 0;) {
        double *axis = &rotation[3 * row];
        for (size_t later = row + 1; later < 3; later++) {
            const double *other = &rotation[3 * later];
            const double along = axis[0] * other[0] + axis[1] * other[1] + axis[2] * other[2];
            upper[3 * row + later] = along;
            for (int part = 0; part < 3; part++)
                axis[part] -= along * other[part];
        }
        upper[4 * row] = cvis_vector_length(axis);
        for (int part = 0; part < 3; part++)
            axis[part] /= upper[4 * row];
    }
}

bool distort_is_pinhole(const CvisCamera *camera)
{
    bool plain = camera->model != CVIS_LENS_EQUIDISTANT;
    for (int index = 0; index < CVIS_MAX_COEFFICIENTS; index++)
        plain &= camera->distortion[index] == 0;
    return plain;
}

bool cvis_distort_camera(const CvisDistort *distort, const CvisCamera *input, CvisCamera *output,
                         double rotation[9])
{
    const DistortSettings *settings = &distort->settings;
    const CvisCamera *camera =
        settings->params.projection == CVIS_PROJECTION_NONE ? input : &settings->camera;
    if (!camera || !keeps_a_camera(settings))
        return false;

    double to_pixel[9];
    double upper[9];
    double turn[9];
    distort_camera_matrix(camera, to_pixel);
    cvis_matrix_multiply(settings->to_output, to_pixel, to_pixel);
    split_rotation(to_pixel, upper, turn);
    const bool mirrors = !(cvis_matrix_determinant(turn) > 0);
    if (mirrors ||
        (!distort_is_pinhole(camera) && cvis_matrix_distance(turn, cvis_matrix_identity) > 1e-9))
        return false;

    *output = *camera;
    output->width = settings->params.output_width;
    output->height = settings->params.output_height;
    output->fx = upper[0] / upper[8];
    output->skew = upper[1] / upper[8];
    output->cx = upper[2] / upper[8];
    output->fy = upper[4] / upper[8];
    output->cy = upper[5] / upper[8];
    cvis_matrix_multiply(turn, settings->rotation, rotation);
    return true;
}
