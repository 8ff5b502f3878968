#include "depth/rectifier.h"

#include <string.h>

#include "core/error.h"
#include "depth/convert.h"

static CvisStatus new_warp(const Rectifier *rectifier, const CvisView *view,
                           CvisBaselineDirection direction, CvisDistort **warp)
{
    CvisDistortParams params = cvis_distort_params(view->camera.width, view->camera.height);
    params.output_width = rectifier->width;
    params.output_height = rectifier->height;
    /* A black border would be an edge for the matcher to hold on to. */
    params.border = CVIS_BORDER_EXTEND;
    params.projection = view->unchanged ? CVIS_PROJECTION_NONE : CVIS_PROJECTION_UNDISTORT;
    params.view = *view;

    const int along = is_vertical(direction);
    const double turn[9] = {[2] = is_mirrored(direction) ? rectifier->width - 1 : 0, [8] = 1};
    memcpy(params.matrix, turn, sizeof turn);
    params.matrix[along] = is_mirrored(direction) ? -1 : 1;
    params.matrix[4 - along] = 1;
    params.has_matrix = direction != CVIS_BASELINE_RIGHT;
    return cvis_distort_new(&params, warp);
}

CvisStatus rectifier_init(Rectifier *rectifier, const CvisRectification *rectification, int width,
                          int height)
{
    const bool vertical = rectification && is_vertical(rectification->direction);
    *rectifier =
        (Rectifier){.width = vertical ? height : width, .height = vertical ? width : height};
    if (!rectification)
        return CVIS_OK;
    const CvisView *views = rectification->views;
    const bool needed = !views[0].unchanged || !views[1].unchanged ||
                        rectification->direction != CVIS_BASELINE_RIGHT;
    for (int eye = 0; eye < 2; eye++) {
        const CvisCamera *camera = &views[eye].camera;
        if (camera->width != width || camera->height != height)
            return cvis_fail(CVIS_ERROR_ARGUMENT,
                             "the rectification is for %dx%d, but the pictures are %dx%d",
                             camera->width, camera->height, width, height);
        if (needed)
            CVIS_TRY(
                new_warp(rectifier, &views[eye], rectification->direction, &rectifier->warps[eye]));
    }
    return CVIS_OK;
}

void rectifier_clear(Rectifier *rectifier)
{
    for (int eye = 0; eye < 2; eye++) {
        cvis_distort_free(rectifier->warps[eye]);
        cvis_image_free(&rectifier->pictures[eye]);
        cvis_image_free(&rectifier->seen[eye]);
    }
    *rectifier = (Rectifier){0};
}

static CvisStatus make_room(Rectifier *rectifier, int eye, const CvisImage *raw, CvisStream stream)
{
    CvisImage *picture = &rectifier->pictures[eye];
    CvisImage *seen = &rectifier->seen[eye];
    if (picture->format != raw->format)
        cvis_image_free(picture);
    if (!picture->planes[0].data)
        CVIS_TRY(cvis_image_alloc(raw->format, rectifier->width, rectifier->height, raw->memory,
                                  picture));
    picture->colorimetry = raw->colorimetry;
    if (seen->planes[0].data)
        return CVIS_OK;
    CVIS_TRY(cvis_image_alloc(CVIS_FORMAT_GRAY8, rectifier->width, rectifier->height, raw->memory,
                              seen));
    return cvis_distort_mask(rectifier->warps[eye], seen, stream);
}

CvisStatus rectifier_run(Rectifier *rectifier, const CvisImage raw[2], bool exchanged,
                         CvisImage rectified[2], CvisStream stream)
{
    for (int eye = 0; eye < 2; eye++) {
        const int camera = eye ^ exchanged;
        rectified[camera] = raw[eye];
        if (!rectifier->warps[eye])
            continue;
        CVIS_TRY(make_room(rectifier, eye, &raw[eye], stream));
        rectified[camera] = rectifier->pictures[eye];
        CVIS_TRY(cvis_distort(rectifier->warps[camera], &raw[eye], &rectified[camera], stream));
    }
    return CVIS_OK;
}
