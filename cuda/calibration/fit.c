#include "calibration/fit.h"

#include <cudavision/image.h>
#include <glib.h>
#include <math.h>

#include "calibration/matrix.h"
#include "core/error.h"

/* How far a principal point is from a frame's centre, as shares of the frame's sides. A wrong size
 * moves it along both axes and a real lens seldom does, so the smaller share has a lower limit. */
typedef struct {
    double larger, smaller;
} Offset;

/* Within the first, the principal point vouches for a size. Past the second, it refutes one. */
static const Offset vouching = {0.1, 0.07};
static const Offset refuting = {0.24, 0.15};

static Offset offset_of(double cx, double cy, int width, int height)
{
    const double across = fabs((cx + 0.5) / width - 0.5);
    const double down = fabs((cy + 0.5) / height - 0.5);
    return (Offset){fmax(across, down), fmin(across, down)};
}

static bool is_within(Offset offset, Offset limit)
{
    return offset.larger < limit.larger && offset.smaller < limit.smaller;
}

bool cvis_is_size_swapped(const CvisCamera *camera)
{
    const Offset stated = offset_of(camera->cx, camera->cy, camera->width, camera->height);
    const Offset swapped = offset_of(camera->cx, camera->cy, camera->height, camera->width);
    return !is_within(stated, vouching) && swapped.larger < stated.larger / 2;
}

CvisStatus cvis_rig_check_pair(const CvisRig *rig)
{
    if (rig->camera_count != 2)
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: describes one camera, but rectification needs two; "
                         "name the right camera's file in `calibration-extra`",
                         rig->name);
    if (!cvis_is_rotation(rig->rotation))
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: has two cameras but no rotation `R` and translation "
                         "`T` between them; name the file with the extrinsics in "
                         "`calibration-extra`",
                         rig->name);
    if (!isnormal(cvis_vector_length(rig->translation)))
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: has no baseline: the translation between the cameras "
                         "(in ROS, Tx in the right `projection_matrix`) is 0; calibrate them as a "
                         "pair, or set `baseline` in metres",
                         rig->name);
    return CVIS_OK;
}

CvisStatus cvis_rig_baseline(const CvisRig *rig, double *metres)
{
    CVIS_TRY(cvis_rig_check_pair(rig));
    const double length = cvis_vector_length(rig->translation);
    if (rig->unit > 0) {
        *metres = length * rig->unit;
        return CVIS_OK;
    }

    /* Most rigs are between 2 and 200 cm wide. */
    static const struct {
        double below, metres;
        const char *name;
    } guesses[] = {{2, 1, "metres"}, {20, 1e-2, "centimetres"}, {INFINITY, 1e-3, "millimetres"}};
    int guess = 0;
    while (length >= guesses[guess].below)
        guess++;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    char baseline[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, "%.6g", length);
    g_ascii_formatd(baseline, sizeof baseline, "%.6g", length * guesses[guess].metres);
    return cvis_fail(CVIS_ERROR_FILE,
                     "%s: the translation between the cameras is %s long, in a "
                     "unit that the file does not settle. It is probably %s: if so, set "
                     "baseline=%s; if not, set `baseline` to the cameras' distance in metres",
                     rig->name, number, guesses[guess].name, baseline);
}

CvisStatus cvis_rig_check_stated_size(const CvisRig *rig)
{
    for (int i = 0; i < rig->camera_count; i++) {
        const CvisCamera *camera = &rig->cameras[i];
        if (camera->width == 0 ||
            is_within(offset_of(camera->cx, camera->cy, camera->width, camera->height), refuting))
            continue;
        /* Name both faults at once. */
        const bool broken_pair = rig->camera_count == 2 && cvis_rig_check_pair(rig) != CVIS_OK;
        return cvis_fail(CVIS_ERROR_FILE,
                         "%s: gives the size %dx%d, but the principal point "
                         "(%.0f, %.0f) is far from its centre; set `calibration-size` to the size "
                         "that was calibrated%s%s",
                         rig->name, camera->width, camera->height, camera->cx, camera->cy,
                         broken_pair ? ". Also, " : "", broken_pair ? cvis_error_message() : "");
    }
    return CVIS_OK;
}

static char *list_sizes(const CvisCalibration *calibration)
{
    GString *sizes = g_string_new(NULL);
    for (int i = 0; i < calibration->rig_count; i++) {
        const CvisCamera *camera = &calibration->rigs[i].cameras[0];
        g_string_append_printf(sizes, "%s%dx%d", i > 0 ? ", " : "", camera->width, camera->height);
    }
    return g_string_free(sizes, FALSE);
}

static const CvisRig *find_exact(const CvisCalibration *calibration, int width, int height)
{
    for (int i = 0; i < calibration->rig_count; i++) {
        const CvisCamera *camera = &calibration->rigs[i].cameras[0];
        if (camera->width == width && camera->height == height)
            return &calibration->rigs[i];
    }
    return NULL;
}

CvisStatus cvis_calibration_set_size(CvisCalibration *calibration, int width, int height)
{
    CvisRig *rig = &calibration->rigs[0];
    if (calibration->rig_count > 1) {
        const CvisRig *chosen = find_exact(calibration, width, height);
        if (!chosen) {
            g_autofree char *sizes = list_sizes(calibration);
            return cvis_fail(CVIS_ERROR_FILE,
                             "%s: `calibration-size` is %dx%d, but must be one of "
                             "the file's sizes: %s",
                             rig->name, width, height, sizes);
        }
        *rig = *chosen;
        calibration->rig_count = 1;
    }
    for (int i = 0; i < rig->camera_count; i++) {
        rig->cameras[i].width = width;
        rig->cameras[i].height = height;
    }
    return CVIS_OK;
}

/* Scalers round, so a side may be a pixel off. */
static bool has_aspect(const CvisCamera *camera, int width, int height)
{
    return fabs((double)width * camera->height - (double)height * camera->width) <=
           cvis_max(camera->width, camera->height);
}

static CvisStatus choose_rig(const CvisCalibration *calibration, int width, int height,
                             CvisRig *rig)
{
    const CvisRig *exact = find_exact(calibration, width, height);
    *rig = exact ? *exact : calibration->rigs[0];
    if (exact || calibration->rig_count == 1)
        return CVIS_OK;

    int count = 0;
    for (int i = 0; i < calibration->rig_count; i++) {
        if (has_aspect(&calibration->rigs[i].cameras[0], width, height)) {
            *rig = calibration->rigs[i];
            count++;
        }
    }
    if (count == 1)
        return CVIS_OK;
    g_autofree char *sizes = list_sizes(calibration);
    return cvis_fail(CVIS_ERROR_FILE, "%s: was calibrated at %s, but the frames are %dx%d, %s",
                     rig->name, sizes, width, height,
                     count == 0 ? "which is another aspect ratio"
                                : "which several of those scale to; set `calibration-size` to the "
                                  "one that the camera delivers");
}

/* The cameras of a pair vouch for the size together, since each alone may be well off centre. */
static CvisStatus check_assumed_size(const CvisRig *rig, int width, int height)
{
    const CvisCamera *first = &rig->cameras[0];
    const CvisCamera *last = &rig->cameras[rig->camera_count - 1];
    const double cx = (first->cx + last->cx) / 2;
    const double cy = (first->cy + last->cy) / 2;
    if (is_within(offset_of(cx, cy, width, height), vouching))
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_FILE,
                     "%s: gives no image size, and the principal point (%.0f, "
                     "%.0f) is far from the centre of the %dx%d frames; set `calibration-size` to "
                     "the size that was calibrated, which is probably near %.0fx%.0f",
                     rig->name, cx, cy, width, height, 2 * cx, 2 * cy);
}

CvisStatus cvis_calibration_fit(const CvisCalibration *calibration, int camera_count, int width,
                                int height, CvisRig *rig)
{
    CVIS_TRY(cvis_check_range("the count of rigs", calibration->rig_count, 1,
                              CVIS_MAX_CALIBRATED_SIZES));
    if (camera_count != 1 && camera_count != 2)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the count of cameras is %d, but must be 1 or 2",
                         camera_count);
    CVIS_TRY(cvis_check_range("the frame's width", width, 1, CVIS_MAX_SIDE));
    CVIS_TRY(cvis_check_range("the frame's height", height, 1, CVIS_MAX_SIDE));
    CvisRig fitted;
    CVIS_TRY(choose_rig(calibration, width, height, &fitted));
    CVIS_TRY(cvis_check_range("the rig's count of cameras", fitted.camera_count, 1, 2));
    if (camera_count == 2)
        CVIS_TRY(cvis_rig_check_pair(&fitted));

    for (int i = 0; i < camera_count; i++) {
        const CvisCamera *camera = &fitted.cameras[i];
        if (camera->width == 0)
            CVIS_TRY(check_assumed_size(&fitted, width, height));
        else if (!has_aspect(camera, width, height))
            return cvis_fail(CVIS_ERROR_FILE,
                             "%s: was calibrated at %dx%d, but the frames are "
                             "%dx%d, which is another aspect ratio",
                             fitted.name, camera->width, camera->height, width, height);
    }
    for (int i = 0; i < camera_count; i++)
        fitted.cameras[i] = cvis_camera_resized(&fitted.cameras[i], width, height);
    fitted.camera_count = camera_count;
    *rig = fitted;
    return CVIS_OK;
}
