/* cudastereo on real scenes and rigs, from the folder that CUDAVISION_DATA names. */
#include <math.h>

#include "core/image.h"
#include "stereo-element/eyes.h"
#include "support/png-files.h"
#include "support/scene.h"
#include "support/valid.h"

#define AT(image, Type, x, y) ((const Type *)cvis_row((image).planes[0], y))[x]

static const char *data;

static bool skip_without_data(void)
{
    data = g_getenv("CUDAVISION_DATA");
    if (!data)
        g_test_skip("CUDAVISION_DATA is not set");
    return !data;
}

static Place best_place(void)
{
    return gpu_present() ? PLACE_GPU : PLACE_CPU;
}

static void assert_warns_of(const Rig *rig, const char *fault, const char *words)
{
    g_autoptr(GPtrArray) warnings = eyes_finish(rig, GST_MESSAGE_WARNING);
    for (guint index = 0; index < warnings->len; index++)
        assert_warning(warnings->pdata[index], fault, fault ? words : "(no warning is due)");
    g_assert_cmpuint(warnings->len, ==, fault != NULL);
}

static int compare_doubles(gconstpointer first, gconstpointer second)
{
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static double median_of(GArray *values)
{
    g_assert_cmpuint(values->len, >, 1000);
    g_array_sort(values, compare_doubles);
    return g_array_index(values, double, values->len / 2);
}

static double number_after(const char *text, const char *key)
{
    return g_ascii_strtod(strstr(text, key) + strlen(key), NULL);
}

static double median_depth_error(const Scene *scene, const CvisImage *depth,
                                 const char *calibration)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(calibration, &text, NULL, NULL));
    const double numerator = number_after(text, "cam0=[") * number_after(text, "baseline=");
    const double doffs = number_after(text, "doffs=");
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(double));
    for (int y = 0; y < depth->height; y++)
        for (int x = 0; x < depth->width; x++) {
            const double error = fabs(AT(*depth, uint16_t, x, y) *
                                          (AT(scene->truth, float, x, y) + doffs) / numerator -
                                      1);
            if (AT(*depth, uint16_t, x, y) && !isnan(error))
                g_array_append_val(errors, error);
        }
    return median_of(errors);
}

static double share_beyond(const Scene *scene, int disparity)
{
    double count = 0;
    for (int y = 0; y < scene->truth.height; y++)
        for (int x = 0; x < scene->truth.width; x++)
            count += AT(scene->truth, float, x, y) >= (float)disparity;
    return count / scene->truth.width / scene->truth.height;
}

static void check_scene(const char *name)
{
    g_autofree char *folder = g_build_filename(data, "stereo", name, NULL);
    g_autofree char *calibration = g_build_filename(folder, "calib.txt", NULL);
    const bool metric = g_file_test(calibration, G_FILE_TEST_EXISTS);
    g_auto(Scene) scene = scene_read(folder);
    g_autoptr(Rig) rig =
        metric ? eyes_new(best_place(), "disparities=%d output=depth calibration=\"%s\"",
                          scene.disparities, calibration)
               : eyes_new(best_place(), "disparities=%d preset=fast", scene.disparities);
    push_pair(rig, &scene.left, &scene.right);
    g_auto(CvisImage) output = rig_pull_image(rig);
    assert_warns_of(rig, NULL, NULL);
    if (metric) {
        const double error = median_depth_error(&scene, &output, calibration);
        g_test_message("%s: median depth error %.2f %%", name, 100 * error);
        g_assert_cmpfloat(error, <, 0.01);
    }

    const int cut = scene.disparities * 3 / 5;
    if (share_beyond(&scene, cut + 2) > 0.05) {
        g_autoptr(Rig) short_range = eyes_new(best_place(), "disparities=%d preset=fast", cut);
        push_pair(short_range, &scene.left, &scene.right);
        assert_warns_of(short_range, "too-near", "disparities=");
    }

    g_autoptr(Rig) swapped = eyes_new(best_place(), "disparities=4 preset=fast");
    push_pair(swapped, &scene.right, &scene.left);
    assert_warns_of(swapped, "swapped", "swapped");
}

static void test_scenes(void)
{
    if (skip_without_data())
        return;
    g_autofree char *folder = g_build_filename(data, "stereo", NULL);
    g_autoptr(GDir) scenes = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(scenes));)
        if (!strchr(name, '.')) {
            check_scene(name);
            count++;
        }
    g_assert_cmpint(count, >, 0);
}

typedef struct {
    const char *name, *calibration, *extra, *suffix;
    double baseline;
} RealRig;

static const RealRig euroc = {"euroc", "cam0-sensor.yaml", "cam1-sensor.yaml", "-00", 0};
static const RealRig kitti = {"kitti-raw-unrectified", "calib_cam_to_cam.txt", NULL, "", 0};
/* A square of the board counts as a metre. */
static const RealRig chessboard = {"opencv-chessboard", "intrinsic.yml", "extrinsic.yml", "",
                                   3.3429};

static Rig *open_rig(const RealRig *real, const char *properties)
{
    g_autofree char *extra = real->extra ? g_strdup_printf("calibration-extra=\"%s/rigs/%s/%s\"",
                                                           data, real->name, real->extra)
                                         : g_strdup("");
    return eyes_new(best_place(), "calibration=\"%s/rigs/%s/%s\" %s baseline=%f %s", data,
                    real->name, real->calibration, extra, real->baseline, properties);
}

static CvisImage see(Rig *rig, const RealRig *real, const char *suffix, bool swapped)
{
    g_autofree char *first = g_strdup_printf("%s/rigs/%s/left%s.png", data, real->name, suffix);
    g_autofree char *second = g_strdup_printf("%s/rigs/%s/right%s.png", data, real->name, suffix);
    g_auto(CvisImage) left = image_read_png(swapped ? second : first, CVIS_FORMAT_GRAY8);
    g_auto(CvisImage) right = image_read_png(swapped ? first : second, CVIS_FORMAT_GRAY8);
    push_pair(rig, &left, &right);
    return rig_pull_image(rig);
}

static void test_rigs(void)
{
    if (skip_without_data())
        return;
    const RealRig *rigs[] = {&euroc, &kitti, &chessboard};
    for (size_t index = 0; index < G_N_ELEMENTS(rigs); index++) {
        for (int swapped = 0; swapped < 2; swapped++) {
            g_autoptr(Rig) rig = open_rig(rigs[index], "output=depth");
            g_auto(CvisImage) depth = see(rig, rigs[index], rigs[index]->suffix, swapped);
            assert_warns_of(rig, swapped ? "swapped" : NULL, "swapped");
            g_assert_true(swapped || valid_share(&depth) > 0.4);
            if (rigs[index] == &chessboard && !swapped) {
                CvisImage board;
                assert_ok(cvis_image_view(&depth, 245, 85, 270, 180, &board));
                g_test_message("the board is %.0f away", valid_median(&board));
                g_assert_cmpfloat_with_epsilon(valid_median(&board), 15120, 0.05 * 15120);
            }
        }
    }
}

/* The mean change from frame to frame, in pixels. */
static double noise_on_euroc(const char *properties)
{
    g_autoptr(Rig) rig = open_rig(&euroc, properties);
    g_auto(CvisImage) before = see(rig, &euroc, "-00", false);
    double sum = 0;
    for (int frame = 1; frame < 6; frame++) {
        const char suffix[] = {'-', '0', (char)('0' + frame), 0};
        const CvisImage now = see(rig, &euroc, suffix, false);
        sum += valid_difference(&before, &now) / CVIS_DISPARITY_SCALE;
        cvis_image_free(&before);
        before = now;
    }
    g_test_message("%s: %.3f px", properties, sum / 5);
    return sum / 5;
}

static void test_temporal_filter(void)
{
    if (!skip_without_data())
        g_assert_cmpfloat(noise_on_euroc("temporal-filter=true"), <,
                          noise_on_euroc("temporal-filter=false") / 2);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/data/scenes", test_scenes);
    g_test_add_func("/data/rigs", test_rigs);
    g_test_add_func("/data/temporal-filter", test_temporal_filter);
    return g_test_run();
}
