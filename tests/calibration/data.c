/* Real files and real rigs, from the folder that CUDAVISION_DATA names. */
#include "calibration/lens.h"
#include "calibration/matrix.h"
#include "calibration/node.h"
#include "calibration/samples.h"
#include "support/png-files.h"

/* NULL, with the test skipped, where there is no data. */
static char *data_path(const char *name)
{
    const char *data = g_getenv("CUDAVISION_DATA");
    if (!data)
        g_test_skip("CUDAVISION_DATA is not set");
    return data ? g_build_filename(data, name, NULL) : NULL;
}

static const char *text_at(const CvisNode *scope, const char *key)
{
    const CvisNode *node = cvis_node_child(scope, key);
    return node && g_strcmp0(node->text, "null") != 0 ? node->text : NULL;
}

static double number_at(const CvisNode *scope, const char *key)
{
    return text_at(scope, key) ? g_ascii_strtod(text_at(scope, key), NULL) : 0;
}

static void assert_list(const CvisNode *scope, const char *key, const double *actual, int count,
                        double tolerance)
{
    const CvisNode *node = cvis_node_child(scope, key);
    if (node->text)
        return;
    CvisNumbers expected;
    assert_ok(cvis_node_numbers(node, &expected));
    assert_numbers_near(actual, expected.values, count, tolerance);
}

static CvisStatus load(const char *folder, const CvisNode *files, CvisCalibrationParams params,
                       CvisCalibration *calibration)
{
    const CvisNode *second = files->first->next;
    g_autofree char *path = g_build_filename(folder, files->first->text, NULL);
    g_autofree char *extra_path = second ? g_build_filename(folder, second->text, NULL) : NULL;
    params.path = path;
    params.extra_path = extra_path;
    return cvis_calibration_load(&params, calibration);
}

static void assert_cameras(const CvisRig *rig, const CvisNode *left)
{
    const CvisNode *expected[2] = {left, cvis_node_child(left, "right")};
    const int count = expected[1] ? 2 : 1;
    g_assert_cmpint(rig->camera_count, ==, count);
    for (int i = 0; i < count; i++) {
        const CvisCamera *camera = &rig->cameras[i];
        const char *const keys[] = {"width", "height", "fx", "fy", "cx", "cy"};
        const double values[] = {camera->width, camera->height, camera->fx,
                                 camera->fy,    camera->cx,     camera->cy};
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            g_assert_cmpfloat_with_epsilon(values[key], number_at(expected[i], keys[key]), 1e-9);
        assert_list(expected[i], "distortion", camera->distortion, CVIS_MAX_COEFFICIENTS, 1e-9);
        const char *model = text_at(expected[i], text_at(left, "model") ? "model" : "true_model");
        g_assert_cmpint(camera->model == CVIS_LENS_EQUIDISTANT, ==,
                        g_str_equal(model, "equidistant"));
    }
}

static void assert_pose(const CvisRig *rig, const CvisNode *expected)
{
    const double baseline = number_at(expected, "baseline");
    g_assert_cmpfloat_with_epsilon(cvis_vector_length(rig->translation), baseline, 1e-4 * baseline);
    assert_list(expected, "rotation", rig->rotation, 9, 1e-4);
    assert_list(expected, "translation", rig->translation, 3, 1e-4 * baseline);
    const char *unit = text_at(expected, "baseline_unit");
    const char *const names[] = {NULL, "m", "cm", "mm"};
    const double metres[] = {0, 1, 1e-2, 1e-3};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpint(g_strcmp0(unit, names[i]) == 0, ==, rig->unit == metres[i]);
}

/* Checks the message, and then that the setting which it names settles the case. */
static void assert_ambiguous(const char *folder, const CvisNode *expected)
{
    const CvisNode *files = cvis_node_child(expected, "files");
    const char *model = text_at(expected, "true_model");
    CvisCalibration calibration;
    const CvisStatus status = load(folder, files, (CvisCalibrationParams){0}, &calibration);
    const CvisCalibrationParams fisheye = {.lens_model = CVIS_LENS_EQUIDISTANT};
    if (!model) {
        assert_fails(status, CVIS_ERROR_FILE, "`baseline`");
        assert_fails(status, CVIS_ERROR_FILE, "`calibration-size`");
        const CvisCalibrationParams settled = {.width = 1280, .height = 720, .baseline = 0.065};
        double metres = 0;
        assert_ok(load(folder, files, settled, &calibration));
        assert_ok(cvis_rig_baseline(&calibration.rigs[0], &metres));
    } else if (g_str_equal(model, "equidistant")) {
        assert_fails(status, CVIS_ERROR_FILE, "`lens-model`");
        assert_ok(load(folder, files, fisheye, &calibration));
        assert_cameras(&calibration.rigs[0], expected);
    } else {
        assert_fails(status, CVIS_ERROR_FILE, model);
        assert_fails(load(folder, files, fisheye, &calibration), CVIS_ERROR_FILE, model);
    }
}

static void assert_case(const char *folder, const CvisNode *expected)
{
    CvisCalibration calibration;
    assert_ok(
        load(folder, cvis_node_child(expected, "files"), (CvisCalibrationParams){0}, &calibration));
    assert_cameras(&calibration.rigs[0], expected);
    if (calibration.rigs[0].camera_count == 2)
        assert_pose(&calibration.rigs[0], expected);

    const CvisNode *modes = cvis_node_child(expected, "by_resolution");
    for (const CvisNode *mode = modes ? modes->first : NULL; mode; mode = mode->next) {
        CvisRig rig;
        assert_ok(cvis_calibration_fit(&calibration, 2, (int)number_at(mode, "width"),
                                       (int)number_at(mode, "height"), &rig));
        assert_cameras(&rig, mode);
    }
}

static void test_files(void)
{
    g_autofree char *root = data_path("calibration");
    if (!root)
        return;
    g_autofree char *path = g_build_filename(root, "expected.json", NULL);
    g_auto(CvisDocument) cases = {0};
    assert_ok(cvis_document_load(path, &cases));
    g_assert_cmpint(cases.root->child_count, >=, 28);
    for (const CvisNode *expected = cases.root->first; expected; expected = expected->next) {
        g_test_message("%s", expected->key);
        g_autofree char *folder = g_build_filename(root, expected->key, NULL);
        (text_at(expected, "ambiguous") ? assert_ambiguous : assert_case)(folder, expected);
    }
}

static CvisImage read_picture(const char *folder, const char *side)
{
    g_autofree char *still = g_strdup_printf("%s/%s.png", folder, side);
    g_autofree char *first = g_strdup_printf("%s/%s-00.png", folder, side);
    return image_read_png(g_file_test(still, G_FILE_TEST_EXISTS) ? still : first,
                          CVIS_FORMAT_GRAY8);
}

/* A raw picture, seen through its rectified view. */
typedef struct {
    const CvisImage *picture;
    CvisCamera ideal;
    CvisLens lens;
    double to_real[9];
} Eye;

#define RADIUS 5
#define PATCH ((2 * RADIUS + 1) * (2 * RADIUS + 1))

static double brightness(const Eye *eye, double x, double y)
{
    double r[3] = {(x - eye->ideal.cx) / eye->ideal.fx, (y - eye->ideal.cy) / eye->ideal.fy, 1};
    cvis_matrix_apply(eye->to_real, r, r);
    g_assert_true(cvis_lens_project(eye->lens.kind, &eye->lens, r[0], r[1], r[2], &x, &y));
    const int column = cvis_clamp((int)x, 0, eye->picture->width - 2);
    const int row = cvis_clamp((int)y, 0, eye->picture->height - 2);
    const CvisPlane plane = eye->picture->planes[0];
    const uint8_t *top = (const uint8_t *)plane.data + row * plane.pitch + column;
    const uint8_t *bottom = top + plane.pitch;
    const double above = top[0] + (x - column) * (top[1] - top[0]);
    return above + (y - row) * (bottom[0] + (x - column) * (bottom[1] - bottom[0]) - above);
}

/* The patch about a point, with mean 0 and length 1. */
static void read_patch(const Eye *eye, double x, double y, double patch[PATCH])
{
    double mean = 0;
    double energy = 1e-9;
    for (int dy = -RADIUS, i = 0; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++, i++)
            mean += (patch[i] = brightness(eye, x + dx, y + dy)) / PATCH;
    for (int i = 0; i < PATCH; i++)
        energy += (patch[i] - mean) * (patch[i] - mean);
    for (int i = 0; i < PATCH; i++)
        patch[i] = (patch[i] - mean) / sqrt(energy);
}

static double likeness(const double patch[PATCH], const Eye *eye, double x, double y)
{
    double other[PATCH];
    read_patch(eye, x, y, other);
    double sum = 0;
    for (int i = 0; i < PATCH; i++)
        sum += patch[i] * other[i];
    return sum;
}

/* Whether a shift in any direction changes the patch, as at a corner. */
static bool is_distinct(const double patch[PATCH], const Eye *eye, int x, int y)
{
    for (int i = 0; i < 8; i++)
        if (likeness(patch, eye, x + 2 * cos(i * M_PI / 8), y + 2 * sin(i * M_PI / 8)) > 0.8)
            return false;
    return true;
}

/* Where a chessboard's squares meet, a patch looks the same upside down. */
static bool is_crossing(const double patch[PATCH])
{
    double sum = 0;
    for (int i = 0; i < PATCH; i++)
        sum += patch[i] * patch[PATCH - 1 - i];
    return sum > 0.7;
}

/* How far off its row a left point's match lies; NaN for no sure match. */
static double row_mismatch(const Eye eyes[2], int x, int y, bool on_board)
{
    double patch[PATCH];
    read_patch(&eyes[0], x, y, patch);
    if ((on_board && !is_crossing(patch)) || !is_distinct(patch, &eyes[0], x, y))
        return NAN;
    double best[3] = {x, y, -1};
    for (int column = cvis_max(x - 160, RADIUS); column <= x; column++) {
        const double score = likeness(patch, &eyes[1], column, y);
        if (score > best[2])
            memcpy(best, (double[]){column, y, score}, sizeof best);
    }
    for (int halving = 0; halving < 8 && best[2] > 0.7; halving++) {
        const double from[2] = {best[0], best[1]};
        for (int i = 0; i < 8; i++) {
            const double u = from[0] + ldexp(cos(i * M_PI / 4), -halving);
            const double v = from[1] + ldexp(sin(i * M_PI / 4), -halving);
            const double score = likeness(patch, &eyes[1], u, v);
            if (score > best[2])
                memcpy(best, (double[]){u, v, score}, sizeof best);
        }
    }
    return best[2] > 0.95 ? fabs(best[1] - y) : NAN;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void test_rows_agree(const void *name)
{
    g_autofree char *folder = data_path(name);
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, "rig.json", NULL);
    g_auto(CvisDocument) expected = {0};
    assert_ok(cvis_document_load(path, &expected));
    g_auto(CvisImage) left = read_picture(folder, "left");
    g_auto(CvisImage) right = read_picture(folder, "right");

    CvisCalibration calibration;
    CvisRig rig;
    CvisRectification result;
    assert_ok(load(folder, cvis_node_child(expected.root, "calibration"),
                   (CvisCalibrationParams){0}, &calibration));
    assert_ok(cvis_calibration_fit(&calibration, 2, left.width, left.height, &rig));
    assert_ok(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &result));
    g_assert_cmpfloat_with_epsilon(result.baseline, number_at(expected.root, "baseline_m"), 1e-6);

    Eye eyes[2] = {{.picture = &left}, {.picture = &right}};
    for (int i = 0; i < 2; i++) {
        eyes[i].ideal = result.views[i].ideal;
        eyes[i].lens = cvis_lens_prepare(&result.views[i].camera);
        cvis_matrix_transpose(result.views[i].rotation, eyes[i].to_real);
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(double));
    const bool on_board = strstr(text_at(expected.root, "features"), "chessboard");
    const int step = on_board ? 2 : left.width / 100;
    for (int y = 2 * RADIUS; y < left.height - 2 * RADIUS; y += step) {
        for (int x = 2 * RADIUS; x < left.width - 2 * RADIUS; x += step) {
            const double mismatch = row_mismatch(eyes, x, y, on_board);
            if (!isnan(mismatch))
                g_array_append_val(found, mismatch);
        }
    }
    g_assert_cmpuint(found->len, >=, 30);
    g_array_sort(found, compare);
    const double median = g_array_index(found, double, found->len / 2);
    g_test_message("%u matches, %.3f px apart", found->len, median);
    g_assert_cmpfloat(median, <, number_at(expected.root, "vertical_mismatch_px") + 0.05);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/data/files", test_files);
    g_test_add_data_func("/data/rows/euroc", "rigs/euroc", test_rows_agree);
    g_test_add_data_func("/data/rows/kitti", "rigs/kitti-raw-unrectified", test_rows_agree);
    g_test_add_data_func("/data/rows/chessboard", "rigs/opencv-chessboard", test_rows_agree);
    return g_test_run();
}
