#include "calibration/matrix.h"

#include <math.h>
#include <string.h>

const double cvis_matrix_identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

void cvis_matrix_multiply(const double a[9], const double b[9], double product[9])
{
    double result[9] = {0};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            result[i] += a[i - i % 3 + k] * b[k * 3 + i % 3];
    memcpy(product, result, sizeof result);
}

void cvis_matrix_apply(const double matrix[9], const double in[3], double out[3])
{
    double result[3] = {0};
    for (int i = 0; i < 9; i++)
        result[i / 3] += matrix[i] * in[i % 3];
    memcpy(out, result, sizeof result);
}

void cvis_matrix_transpose(const double matrix[9], double transposed[9])
{
    double result[9];
    for (int i = 0; i < 9; i++)
        result[i] = matrix[i % 3 * 3 + i / 3];
    memcpy(transposed, result, sizeof result);
}

static double cofactor(const double matrix[9], int row, int column)
{
    const int top = (row + 1) % 3 * 3;
    const int bottom = (row + 2) % 3 * 3;
    const int left = (column + 1) % 3;
    const int right = (column + 2) % 3;
    return matrix[top + left] * matrix[bottom + right] -
           matrix[top + right] * matrix[bottom + left];
}

double cvis_matrix_determinant(const double matrix[9])
{
    double sum = 0;
    for (int column = 0; column < 3; column++)
        sum += matrix[column] * cofactor(matrix, 0, column);
    return sum;
}

void cvis_matrix_invert(const double matrix[9], double inverse[9])
{
    const double determinant = cvis_matrix_determinant(matrix);
    double result[9];
    for (int i = 0; i < 9; i++)
        result[i] = cofactor(matrix, i % 3, i / 3) / determinant;
    memcpy(inverse, result, sizeof result);
}

double cvis_matrix_distance(const double a[9], const double b[9])
{
    double largest = 0;
    for (int i = 0; i < 9; i++) {
        const double difference = fabs(a[i] - b[i]);
        largest = isnan(difference) ? INFINITY : fmax(largest, difference);
    }
    return largest;
}

double cvis_vector_length(const double vector[3])
{
    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

void cvis_rotation_from_vector(const double vector[3], double rotation[9])
{
    const double angle = cvis_vector_length(vector);
    const double length = angle > 0 ? angle : 1;
    const double axis[3] = {vector[0] / length, vector[1] / length, vector[2] / length};
    const double cross[9] = {0, -axis[2], axis[1], axis[2], 0, -axis[0], -axis[1], axis[0], 0};
    for (int i = 0; i < 9; i++)
        rotation[i] = cos(angle) * cvis_matrix_identity[i] + sin(angle) * cross[i] +
                      (1 - cos(angle)) * axis[i / 3] * axis[i % 3];
}

bool cvis_is_rotation(const double matrix[9])
{
    double square[9];
    cvis_matrix_transpose(matrix, square);
    cvis_matrix_multiply(matrix, square, square);
    return cvis_matrix_distance(square, cvis_matrix_identity) < 0.01 &&
           cvis_matrix_determinant(matrix) > 0;
}

/* Newton's iteration for the polar decomposition. */
void cvis_nearest_rotation(const double matrix[9], double rotation[9])
{
    memmove(rotation, matrix, sizeof cvis_matrix_identity);
    for (int step = 0; step < 16; step++) {
        double other[9];
        cvis_matrix_invert(rotation, other);
        cvis_matrix_transpose(other, other);
        for (int i = 0; i < 9; i++)
            rotation[i] = (rotation[i] + other[i]) / 2;
    }
}
