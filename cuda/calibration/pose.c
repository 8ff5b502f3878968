#include "calibration/pose.h"

#include <string.h>

#include "calibration/matrix.h"
#include "core/error.h"

CvisPose cvis_pose_then(CvisPose first, CvisPose second)
{
    CvisPose both;
    cvis_matrix_multiply(second.rotation, first.rotation, both.rotation);
    cvis_matrix_apply(second.rotation, first.translation, both.translation);
    for (int i = 0; i < 3; i++)
        both.translation[i] += second.translation[i];
    return both;
}

CvisPose cvis_pose_inverse(CvisPose pose)
{
    cvis_matrix_invert(pose.rotation, pose.rotation);
    cvis_matrix_apply(pose.rotation, pose.translation, pose.translation);
    for (int i = 0; i < 3; i++)
        pose.translation[i] = -pose.translation[i];
    return pose;
}

void cvis_rig_place(CvisRig *rig, CvisPose left, CvisPose right)
{
    const CvisPose between = cvis_pose_then(cvis_pose_inverse(left), right);
    memcpy(rig->rotation, between.rotation, sizeof rig->rotation);
    memcpy(rig->translation, between.translation, sizeof rig->translation);
}

static CvisStatus check_rotation(const CvisNode *node, const double rotation[9])
{
    if (cvis_is_rotation(rotation))
        return CVIS_OK;
    return cvis_node_fail(node, "holds no rotation: the matrix is singular, scaled or mirrored");
}

CvisStatus cvis_read_rotation(const CvisNode *node, double rotation[9])
{
    CvisNumbers numbers;
    CVIS_TRY(cvis_node_numbers(node, &numbers));
    if (numbers.count == 3)
        cvis_rotation_from_vector(numbers.values, rotation);
    else
        CVIS_TRY(cvis_node_read(node, 9, rotation));
    return check_rotation(node, rotation);
}

static CvisPose split_columns(const double matrix[12])
{
    CvisPose pose;
    for (size_t row = 0; row < 3; row++) {
        memcpy(pose.rotation + 3 * row, matrix + 4 * row, 3 * sizeof *matrix);
        pose.translation[row] = matrix[4 * row + 3];
    }
    return pose;
}

CvisStatus cvis_read_transform(const CvisNode *node, CvisPose *pose)
{
    CvisNumbers numbers;
    CVIS_TRY(cvis_node_numbers(node, &numbers));
    const double *m = numbers.values;
    *pose = split_columns(m);
    if (numbers.count != 12 && numbers.count != 16)
        return cvis_node_fail(node, "has %d numbers, but must have 16", numbers.count);
    if (cvis_vector_length(m + 12) > 1e-6)
        return cvis_node_fail(node, "must end with the row 0 0 0 1; is it transposed?");
    return check_rotation(node, pose->rotation);
}

/* A projection matrix is K * [I | t]. */
static CvisStatus read_shift(const CvisNode *projection, CvisPose *shift)
{
    double matrix[12];
    CVIS_TRY(cvis_node_read(projection, 12, matrix));
    const CvisPose columns = split_columns(matrix);
    if (!(cvis_matrix_determinant(columns.rotation) > 0))
        return cvis_node_fail(projection, "is singular");
    double inverse[9];
    cvis_matrix_invert(columns.rotation, inverse);
    *shift = CVIS_POSE_IDENTITY;
    cvis_matrix_apply(inverse, columns.translation, shift->translation);
    return CVIS_OK;
}

CvisStatus cvis_read_rectified_poses(const CvisNode *const *rotations,
                                     const CvisNode *const *projections, double baseline,
                                     CvisRig *rig)
{
    CvisPose shifts[2] = {0};
    CvisPose turns[2] = {CVIS_POSE_IDENTITY, CVIS_POSE_IDENTITY};
    for (int i = 0; i < 2; i++) {
        CVIS_TRY(read_shift(projections[i], &shifts[i]));
        if (rotations)
            CVIS_TRY(cvis_read_rotation(rotations[i], turns[i].rotation));
    }
    const CvisPose apart = cvis_pose_then(cvis_pose_inverse(shifts[0]), shifts[1]);
    if (cvis_vector_length(apart.translation) == 0)
        shifts[1].translation[0] -= baseline;
    cvis_rig_place(rig, cvis_pose_then(shifts[0], cvis_pose_inverse(turns[0])),
                   cvis_pose_then(shifts[1], cvis_pose_inverse(turns[1])));
    return CVIS_OK;
}
