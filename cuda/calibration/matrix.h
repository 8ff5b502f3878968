/* 3 x 3 matrices of doubles, row by row. A result may be stored over an argument. */
#pragma once

#include "core/portable.h"

extern const double cvis_matrix_identity[9];

CVIS_INTERNAL void cvis_matrix_multiply(const double a[9], const double b[9], double product[9]);
CVIS_INTERNAL void cvis_matrix_apply(const double matrix[9], const double in[3], double out[3]);
CVIS_INTERNAL void cvis_matrix_transpose(const double matrix[9], double transposed[9]);
CVIS_INTERNAL double cvis_matrix_determinant(const double matrix[9]);

/* A singular matrix gives numbers that are not finite. */
CVIS_INTERNAL void cvis_matrix_invert(const double matrix[9], double inverse[9]);

/* The largest difference between two matrices' numbers. */
CVIS_INTERNAL double cvis_matrix_distance(const double a[9], const double b[9]);

CVIS_INTERNAL double cvis_vector_length(const double vector[3]);

/* Rodrigues' form: the vector is the axis, and its length the angle in radians. */
CVIS_INTERNAL void cvis_rotation_from_vector(const double vector[3], double rotation[9]);

/* Whether the matrix is a rotation, give or take the rounding of a file with three decimals. */
CVIS_INTERNAL bool cvis_is_rotation(const double matrix[9]);

/* The rotation nearest to a matrix that has a positive determinant. */
CVIS_INTERNAL void cvis_nearest_rotation(const double matrix[9], double rotation[9]);
