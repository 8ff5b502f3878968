/* Raw pictures as the matcher needs them: rectified, and turned or mirrored so that the right
 * camera stands on the right, all in one warp. */
#pragma once

#include <cudavision/distort.h>

/* All zero is a cleared one. */
typedef struct {
    int width, height;     /* of what it makes */
    CvisDistort *warps[2]; /* NULL where the pictures need none */
    CvisImage pictures[2];
    CvisImage seen[2]; /* GRAY8: 0 where the camera saw nothing */
} Rectifier;

/* `rectification` may be NULL. */
CvisStatus rectifier_init(Rectifier *rectifier, const CvisRectification *rectification, int width,
                          int height);
void rectifier_clear(Rectifier *rectifier);

/* The results last until the next call. With `exchanged`, each raw picture is taken to come from
 * the other camera. */
CvisStatus rectifier_run(Rectifier *rectifier, const CvisImage raw[2], bool exchanged,
                         CvisImage rectified[2], CvisStream stream);
