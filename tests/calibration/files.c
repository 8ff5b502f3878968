/* Every reader on the samples: as written, as people save them, and broken. */
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibration/samples.h"

#define DEFAULTS ((CvisCalibrationParams){0})

static CvisCalibration loaded;
static const CvisRig *const rig = &loaded.rigs[0];

static void assert_camera(const CvisCamera *a, const CvisCamera *b, bool has_size)
{
    g_assert_cmpint(a->width, ==, has_size ? b->width : 0);
    g_assert_cmpint(a->height, ==, has_size ? b->height : 0);
    g_assert_cmpint(a->model, ==, b->model);
    assert_numbers_near((double[]){a->fx, a->fy, a->cx, a->cy, a->skew},
                        (double[]){b->fx, b->fy, b->cx, b->cy, b->skew}, 5, 1e-12);
    assert_numbers_near(a->distortion, b->distortion, CVIS_MAX_COEFFICIENTS, 1e-12);
}

static void assert_is_sample(const Sample *sample)
{
    const CvisRig expected = sample_rig();
    g_assert_cmpint(rig->camera_count, ==, 2);
    for (int i = 0; i < 2; i++)
        assert_camera(&rig->cameras[i], &expected.cameras[i], sample->has_size);
    assert_numbers_near(rig->rotation, expected.rotation, 9, 1e-7);
    g_assert_cmpint(rig->unit > 0, ==, sample->has_unit);
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(rig->translation[i] * (sample->has_unit ? rig->unit : 1),
                                       expected.translation[i], 1e-7);
}

static void test_sample(const void *data)
{
    const Sample *sample = data;
    assert_ok(load_text(sample->first, sample->second, DEFAULTS, &loaded));
    assert_is_sample(sample);

    static const char *const savings[][2] = {
        {"\\n", "\r\n"}, {"\\n", "\r"},           {"\\A", "\xef\xbb\xbf"}, {"\\n", "  \n\n"},
        {"\\n\\z", ""},  {"[A-Za-z]+", "\\U\\0"}, {"[A-Za-z]+", "\\L\\0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(savings); i++) {
        g_autofree char *text = edited(sample->first, savings[i][0], savings[i][1]);
        assert_ok(load_text(text, sample->second, DEFAULTS, &loaded));
        assert_is_sample(sample);
    }
}

/* A file that is cut short must not pass for another rig. */
static void test_truncated(const void *data)
{
    const Sample *sample = data;
    for (const char *end = strchr(sample->first, '\n'); end; end = strchr(end + 1, '\n')) {
        g_autofree char *text = g_strndup(sample->first, end - sample->first);
        CvisRig fitted;
        if (load_text(text, sample->second, DEFAULTS, &loaded) != CVIS_OK ||
            cvis_calibration_fit(&loaded, 2, 1280, 720, &fitted) != CVIS_OK) {
            g_assert_nonnull(strstr(cvis_error_message(), "first.txt"));
            continue;
        }
        Sample cut = *sample;
        loaded.rigs[0] = fitted;
        cut.has_size = true;
        assert_is_sample(&cut);
    }
}

static CvisStatus load_edited(const char *name, const char *pattern, const char *replacement,
                              CvisCalibrationParams params)
{
    const Sample *sample = sample_named(name);
    g_autofree char *text = edited(sample->first, pattern, replacement);
    return load_text(text, sample->second, params, &loaded);
}

/* The sample's translation as packed doubles, bare and after OpenCV's header. */
#define NUMPY_T "kVF1+geyvr8AAAAAAAAAANT978omp3M/"
#define OPENCV_T "MWQgICAgICAgICAgICAgICAgICAgICAg" NUMPY_T
#define NUMPY_SCALAR(type, bytes)                                                                  \
    "!!python/object/apply:numpy._core.multiarray.scalar [{args: [" type                           \
    "], state: [3, <]}, !!binary " bytes "]"

static void test_harmless_quirks(void)
{
    static const char *const quirks[][3] = {
        {"opencv-yaml", "^---", "# caf\xe9\n---\npath: \"C:\\\\data\\\\'s\""},
        {"opencv-yaml", "^   ", "\t"},
        {"opencv-yaml", "data: \\[", "data:["},
        {"opencv-yaml", ": ", ":\u00a0"},
        {"opencv-yaml", "-0\\.2,", "\u22122.e-001,"},
        {"opencv-yaml", "^K2", "...\n---\nK2"},
        {"opencv-yaml", "^image_width.*\n.*", "image_size: [720, 1280, 3]"},
        {"opencv-yaml", "^image_width.*\n.*", "resolution: 1280x720"},
        {"opencv-yaml", "^image_width", "resolution: HD\nmodel: C920\n\\0"},
        {"opencv-yaml", "^K([12])", "camera_matrix_\\1"},
        {"opencv-yaml", "^R:", "R_matrix:"},
        {"opencv-yaml", "^T:", "T: &shift [-0.11990404, 0, 0.00479808]\nT: *shift\nother:"},
        {"opencv-yaml", "^T: .*",
         "T: !!opencv-matrix\n   dt: d\n   data: !!binary |\n      " OPENCV_T},
        {"opencv-yaml", "^T: .*",
         "T: !!python/object/apply:numpy.core.multiarray._reconstruct\n  args: [x]\n"
         "  state: [1, [3], {args: [f8], state: [3, <]}, false, !!binary " NUMPY_T "]"},
        {"opencv-xml", "<data>-0\\.1199[^<]*", "<data type_id=\"binary\">" OPENCV_T},
        {"opencv-json", "\\[\\[-119.*", "\"[[-119.90404]\\\\n [0.]\\\\n [4.79808]]\","},
        {"opencv-json", "\"(left|right)\": \\{", "\"\\1_camera_calibration_data\": {"},
        {"opencv-json", "(?s)(\\{\"mtx.*?\\})", "{\"intrinsics\": \\1}"},
        {"opencv-json", "\"dist\"",
         "\"a\":0, \"b\":0, \"c\":0, \"e\":0, \"cols\":1, \"rows\":1, \\0"},
        {"opencv-json", "(?s)\\A(.*)\\z", "[\\1]"},
        {"opencv-xml", "<data>0\\.9[^<]*", "<data><_>0</_><_>0.03999467</_><_>0</_>"},
        {"opencv-json", "(?s)\\A(.*)\\z", "```json\n{\"calibration\": \\1}\n```\n"},
        {"opencv-json", "\"unit\": \"mm\"", "\"baseline_cm\": 12"},
        {"opencv-yaml", "width: 1280", "width: " NUMPY_SCALAR("i8", "AAUAAAAAAAA=")},
        {"orb-slam3", "700.5", NUMPY_SCALAR("f8", "AAAAAADkhUA=")},
        {"kalibr", "700.5", NUMPY_SCALAR("f4", "ACAvRA==")},
        {"opencv-json", "\"image_size", "\"width\": 9, \"height\": 6, \"size\": [9, 6], \\0"},
        {"opencv-yaml", "^image_width", "camera_height: 1.2\n\\0"},
        {"opencv-json", "\"unit\"", "\"camera_model\": \"OmniVision OV9281\", \\0"},
        {"opencv-json", "\"dist\": (.*\\]\\])", "\"dist\": {\"type\": 6, \"data\": \\1}"},
        {"kalibr", "(?s)\\A(.*)\\z", "\\1cam2: {camera_model: omni}\n"},
        {"ros", "(?s)\\A(.*)\\z", "\\1camera_name: 'left'\n"},
        {"ros", "plumb_bob", "Rational_Polynomial"},
        {"zed", "^(\\w+)=(.*)", "  \\1 = \\2 ; measured"},
        {"zed", "^\\[STEREO\\]", "; factory\n\\0"},
        {"zed", "\\.", ","},
        {"kitti", "^(R_0\\d):", "\\1"},
        {"depthai", "-11.990404(.*)0.479808\\}", "-119.90404\\g<1>4.79808}, \"lengthUnit\": 2"},
        {"depthai", "Socket\": (\\d)", "Socket\": \\1.0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(quirks); i++) {
        g_test_message("%s: %s", quirks[i][0], quirks[i][1]);
        assert_ok(load_edited(quirks[i][0], quirks[i][1], quirks[i][2], DEFAULTS));
        assert_is_sample(sample_named(quirks[i][0]));
    }

    const Sample *two = sample_named("opencv-two-files");
    assert_ok(load_text(two->second, two->first, DEFAULTS, &loaded));
    assert_is_sample(two);

    gsize size = 0;
    const Sample *kitti = sample_named("kitti");
    g_autofree char *wide = g_convert(kitti->first, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    g_autofree char *path = write_scratch_file("wide.txt", wide, (gssize)size);
    assert_ok(cvis_calibration_load(&(CvisCalibrationParams){.path = path}, &loaded));
    assert_is_sample(kitti);
}

static void test_faults(void)
{
    static const char *const faults[][4] = {
        {"opencv-yaml", "700.5", ".Nan", "`K1.data` holds \".Nan\", which is not a finite number"},
        {"opencv-yaml", "700.5", "1e999", "not a finite number"},
        {"opencv-yaml", "700.5", "0.", "`K1` is singular"},
        {"opencv-yaml", "700.5", "-700", "`K1` cannot be used: the focal length fx"},
        {"opencv-yaml", "642.5, 0, 701.25, 358.25, 0, 0", "0, 0, 701, 0, 642, 358", "transposed"},
        {"opencv-yaml", "-0.002, 0.", "-0.002", "`D1` is declared 1 x 5, but has only 4"},
        {"opencv-yaml", "-0.002, 0.", "0, 0, 0", "`D1` has 6 coefficients"},
        {"opencv-yaml", "\\[ 0.99920032", "[ 0.5", "`R` holds no rotation"},
        {"opencv-yaml", "^T:", "T: [1, 0, 0]\nT:", "`T` is there twice"},
        {"opencv-yaml", "^T: .*", "T: *nothing", "no anchor"},
        {"opencv-yaml", "(?s)701.25.*", "70", "in `K1`"},
        {"opencv-yaml", "(?s)701.25.*", "70", "truncated"},
        {"opencv-yaml", "^   rows", "\trows", "tabs and spaces"},
        {"opencv-yaml", "^D2", "unknown", "no distortion coefficients"},
        {"opencv-yaml", "^R:", "xi: 0.9\nR:", "`xi` marks the omnidirectional"},
        {"opencv-yaml", "width: 1280", "width: 12.5", "`image_width` gives the size"},
        {"opencv-yaml", "1280\n(.*)720", "640\n\\g<1>360", "`calibration-size`"},
        {"opencv-yaml", "^T: .*", "T: {args: [], state: [1]}", "`T` is a NumPy array"},
        {"opencv-yaml", "^K(\\d)", "model_type: MEI\nother\\1", "marks the MEI lens model"},
        {"opencv-xml", "(?s)</distCoeffsR>.*", "", "truncated"},
        {"opencv-json", "(?s)(\"unit.*?-0.002, )0", "\"model\": \"fisheye\", \\g<1>1",
         "`lens-model`"},
        {"opencv-xml", "</R>", "</T>", "is not valid XML"},
        {"opencv-json", "(?s)\\A(.*)\\z", "{\"a\": \\1, \"b\": \\1}", "second calibration"},
        {"orb-slam3", "^Camera1.k1", "Camera1.k0: 0.1\n\\0", "`Camera1.k0` is in no known lens"},
        {"ros", "plumb_bob", "wobbly", "`distortion_model` is \"wobbly\""},
        {"ros", "plumb_bob", "fov", "fov lens model"},
        {"ros", "650, 0, 640", "0, 0, 640", "`projection_matrix` is singular"},
        {"kalibr", "pinhole", "ds", "`cam0.camera_model` marks the ds lens model"},
        {"kalibr", "T_cn_cnm1", "other", "`cam1` has no `T_cn_cnm1`"},
        {"kalibr", "\\[0, 0, 0, 1\\]", "[0.1, 0, 0, 1]", "0 0 0 1"},
        {"euroc", "T_BS", "T_XX", "no rotation"},
        {"kitti", "^D_01.*", "", "has no `D_01`"},
        {"zed", "fx=700.5", "fx=700,5", "`LEFT_CAM_HD.fx` is \"700,5\""},
        {"zed", "^RX_FHD.*", "", "`STEREO` has no `RX_FHD`"},
        {"zed", "^cx=.*", "c x", "is not valid key=value"},
        {"depthai", "Type\": 0", "Type\": 2", "`cameraData.cameraType` marks"},
        {"depthai", "\"toCameraSocket\": 2", "\"toCameraSocket\": -1", "link sockets 1 and 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_test_message("%s: %s", faults[i][0], faults[i][1]);
        CvisRig fitted;
        CvisStatus status = load_edited(faults[i][0], faults[i][1], faults[i][2], DEFAULTS);
        status = status == CVIS_OK ? cvis_calibration_fit(&loaded, 2, 1280, 720, &fitted) : status;
        assert_fails(status, CVIS_ERROR_FILE, faults[i][3]);
        assert_fails(status, CVIS_ERROR_FILE, "first.txt");
    }
}

static void test_four_coefficients(void)
{
    const char *marker = "<fisheye_model>0</fisheye_model>";
    assert_fails(load_edited("opencv-xml", marker, "", DEFAULTS), CVIS_ERROR_FILE, "`lens-model`");
    for (int model = CVIS_LENS_RADTAN; model <= CVIS_LENS_EQUIDISTANT; model++) {
        assert_ok(
            load_edited("opencv-xml", marker, "", (CvisCalibrationParams){.lens_model = model}));
        g_assert_cmpint(rig->cameras[1].model, ==, model);
    }
    static const char *const fisheyes[][3] = {
        {"opencv-xml", "model>0", "model>1"},
        {"opencv-xml", "<fisheye_model>.*", "<model>\"Kannala-Brandt\"</model>"},
        {"opencv-xml", "<fisheye_model>.*", "<type>pinhole</type><model>fisheye</model>"},
        {"opencv-xml", "<fisheye_model>.*", "<camera_type>USB</camera_type><model>kb4</model>"},
        {"opencv-json", "\"dist\": (.*\\]\\])",
         "\"dist\": {\"model\": \"fisheye\", \"data\": \\1}"},
        {"opencv-json", "\"dist\": (.*\\]\\])", "\"dist\": {\"type\": \"kb4\", \"coeffs\": \\1}"},
        {"ros", "plumb_bob", "equidistant"},
        {"kalibr", "radtan", "equi"},
        {"depthai", "Type\": 0", "Type\": 1"},
        {"zed", "^p1(.*)\np2", "k3\\1\nk4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fisheyes); i++) {
        assert_ok(load_edited(fisheyes[i][0], fisheyes[i][1], fisheyes[i][2], DEFAULTS));
        g_assert_cmpint(rig->cameras[0].model, ==, CVIS_LENS_EQUIDISTANT);
        assert_numbers_near(rig->cameras[0].distortion, (double[]){-0.2, 0.05, 0.001, -0.002}, 4,
                            1e-12);
    }
}

static void test_named_coefficients(void)
{
    assert_ok(load_text("{fx: 500, fy: 500, cx: 320, cy: 240, k1: 1, k2: 2, k3: 5, k4: 6, k5: 7, "
                        "k6: 8, p1: 3, p2: 4, s1: 9, s2: 10, s3: 11, s4: 12, tauX: 13, tau_y: 14}",
                        NULL, DEFAULTS, &loaded));
    for (int i = 0; i < CVIS_MAX_COEFFICIENTS; i++)
        g_assert_cmpfloat(rig->cameras[0].distortion[i], ==, i + 1);
}

static void test_ros_baselines(void)
{
    const Sample *ros = sample_named("ros");
    double metres = 0;
    g_autofree char *centimetres = edited(ros->second, "-78", "-7800");
    assert_ok(load_text(ros->first, centimetres, DEFAULTS, &loaded));
    assert_fails(cvis_rig_baseline(rig, &metres), CVIS_ERROR_FILE, "baseline=0.12;");

    g_autofree char *none = edited(ros->second, "-78", "0");
    assert_ok(load_text(ros->first, none, DEFAULTS, &loaded));
    assert_fails(cvis_rig_baseline(rig, &metres), CVIS_ERROR_FILE, "set `baseline`");
    assert_ok(load_text(ros->first, none, (CvisCalibrationParams){.baseline = 0.12}, &loaded));
    assert_is_sample(ros);

    assert_ok(load_text(ros->second, ros->first, DEFAULTS, &loaded));
    assert_numbers_near(rig->translation, (double[]){0.12, 0, 0}, 3, 1e-7);
}

static void test_ros_region(void)
{
    assert_ok(load_edited("ros-message", "^height",
                          "roi: {x_offset: 320, y_offset: 120, width: 640, height: 480}\n\\0",
                          DEFAULTS));
    const CvisCamera *left = &rig->cameras[0];
    assert_numbers_near((double[]){left->width, left->height, left->fx, left->cx, left->cy},
                        (double[]){640, 480, 700.5, 322.5, 238.25}, 5, 1e-12);
}

static void assert_rectified(const char *text, CvisCalibrationParams params, double baseline,
                             double offset)
{
    CvisRig fitted;
    CvisRectification result;
    assert_ok(load_text(text, NULL, params, &loaded));
    assert_ok(cvis_calibration_fit(&loaded, 2, 600, 400, &fitted));
    assert_ok(cvis_rectification(&fitted, CVIS_ALPHA_AUTO, &result));
    g_assert_true(result.views[0].unchanged && result.views[1].unchanged);
    assert_numbers_near((double[]){result.focal_length, result.baseline, result.disparity_offset},
                        (double[]){500, baseline, offset}, 3, 1e-5);
}

static void test_rectified_formats(void)
{
    assert_rectified("cam0=[1000 0 250; 0 1000 400; 0 0 1]\ncam1=[1000 0 330; 0 1000 400; 0 0 1]\n"
                     "doffs=80\nbaseline=150\nwidth=1200\nheight=800\nndisp=200\n",
                     DEFAULTS, 0.15, 40);
    const char *odometry = "P0: 500 0 300 0 0 500 200 0 0 0 1 0\n"
                           "P1: 500 0 300 -250 0 500 200 0 0 0 1 0\n"
                           "P2: 500 0 300 30 0 500 200 0.2 0 0 1 0.003\n"
                           "P3: 500 0 300 -170 0 500 200 2 0 0 1 0.003\n";
    assert_rectified(odometry, DEFAULTS, 0.5, 0);
    assert_rectified(odometry, (CvisCalibrationParams){.camera_ids = {2, 3}, .camera_id_count = 2},
                     0.4, 0);
}

static void test_chosen_cameras(void)
{
    CvisCalibrationParams params = {.camera_ids = {1, 0}, .camera_id_count = 2};
    const char *const names[] = {"kalibr", "kalibr-imu", "kitti", "depthai"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(names[i], "depthai"))
            memcpy(params.camera_ids, (int[]){2, 1}, sizeof params.camera_ids);
        assert_ok(load_text(sample_named(names[i])->first, NULL, params, &loaded));
        g_assert_cmpfloat(rig->cameras[0].fx, ==, 702);
        g_assert_cmpfloat_with_epsilon(rig->translation[0] * rig->unit, 0.12, 1e-7);
    }
    const char *kalibr = sample_named("kalibr")->first;
    assert_fails(load_text(kalibr, NULL, params, &loaded), CVIS_ERROR_FILE, "has no `cam2`");
    assert_fails(load_text(kalibr, kalibr, DEFAULTS, &loaded), CVIS_ERROR_FILE,
                 "calibration-extra");
    assert_fails(load_text(sample_named("zed")->first, NULL, params, &loaded), CVIS_ERROR_FILE,
                 "calibration-cameras");
}

static void test_numbers_without_a_file(void)
{
    CvisCalibrationParams params = {
        .intrinsics = (double[]){700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1},
        .intrinsics_count = 9,
        .distortion = (double[]){-0.2, 0.05, 0.001, -0.002, 0, NAN, 0, 0},
        .distortion_count = 5,
    };
    const CvisRig expected = sample_rig();
    assert_ok(cvis_calibration_load(&params, &loaded));
    assert_camera(&rig->cameras[0], &expected.cameras[0], false);
    params.distortion_count = 8;
    assert_fails(cvis_calibration_load(&params, &loaded), CVIS_ERROR_ARGUMENT, "`distortion`");
    params.intrinsics_count = 99;
    assert_fails(cvis_calibration_load(&params, &loaded), CVIS_ERROR_ARGUMENT, "`intrinsics`");
    assert_camera(&rig->cameras[0], &expected.cameras[0], false);
    params.path = "rig.yml";
    assert_fails(cvis_calibration_load(&params, &loaded), CVIS_ERROR_ARGUMENT, "not both");
}

static void assert_path_fails(const char *path, const char *words)
{
    assert_fails(cvis_calibration_load(&(CvisCalibrationParams){.path = path}, &loaded),
                 CVIS_ERROR_FILE, words);
    g_assert_nonnull(strstr(cvis_error_message(), path));
}

static void test_not_calibrations(void)
{
    g_autofree char *path = write_scratch_file("other", "\x89PNG\0\0", 6);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_path_fails(path, "not a text file");
    assert_path_fails(folder, "directory");
    assert_path_fails("/dev/zero", "device");
    g_assert_cmpint(truncate(path, 65 << 20), ==, 0);
    assert_path_fails(path, "limit of 64 MiB");
    g_assert_cmpint(truncate(path, 0), ==, 0);
    assert_path_fails(path, "is empty");
    g_remove(path);
    assert_path_fails(path, "cannot be opened");
    g_assert_cmpint(mkfifo(path, 0600), ==, 0);
    assert_path_fails(path, "pipe");

    const char *const unrelated[] = {"x %s%n", "name: x\nsize: [1, 2]", "<a><b/></a>", "[a]\nb=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(unrelated); i++)
        assert_fails(load_text(unrelated[i], NULL, DEFAULTS, &loaded), CVIS_ERROR_FILE,
                     "is no calibration");
}

static void assert_repeated_fails(const char *start, const char *piece, int count,
                                  const char *words)
{
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < count; i++)
        g_string_append(text, piece);
    assert_fails(load_text(text->str, NULL, DEFAULTS, &loaded), CVIS_ERROR_FILE, words);
}

static void test_limits(void)
{
    assert_repeated_fails("a: ", "[", 100000, "32 levels");
    assert_repeated_fails("", "<a>", 100000, "32 levels");
    assert_repeated_fails("", "a: 1\n", 50001, "50000 keys");
    assert_repeated_fails("", "a=1\n", 300000, "1 MiB");
    assert_repeated_fails("K: [", "1,", 100, "truncated");
    /* Each anchor replaces the last, so every line has four times the values of the one before. */
    assert_repeated_fails("a: &a [1]\n", "a: &a [*a, *a, *a, *a]\n", 40, "1000000 values");

    g_autoptr(GString) with_map = g_string_new(sample_named("opencv-yaml")->first);
    g_string_append(with_map, "map: [");
    for (int i = 0; i < 1100000; i++)
        g_string_append(with_map, "1,");
    assert_ok(load_text(g_string_append(with_map, "1]")->str, NULL, DEFAULTS, &loaded));
}

static void test_merge_keys_and_skew(void)
{
    assert_ok(load_text("left: &a {fx: 700, fy: 701, cx: 640, cy: 360, k1: 0.1, k2: 0, k3: 0.5}\n"
                        "more: &b {skew: 2, fy: 1}\n"
                        "right: {<<: [*a, *b], fx: 710}\n"
                        "pose: &c {R: [0, 0, 0], T: [-0.1, 0, 0]}\n"
                        "<<: *c\n",
                        NULL, DEFAULTS, &loaded));
    CvisCamera expected = rig->cameras[0];
    expected.fx = 710;
    expected.skew = 2;
    assert_camera(&rig->cameras[1], &expected, false);
    g_assert_cmpfloat(expected.distortion[4], ==, 0.5);
    g_assert_cmpfloat(rig->translation[0], ==, -0.1);
}

static void test_decimal_comma_locale(void)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8") && !setlocale(LC_ALL, "fr_FR.UTF-8")) {
        g_test_skip("no locale with a decimal comma is installed");
        return;
    }
    for (int i = sample_count - 1; i >= 0; i--) {
        assert_ok(load_text(samples[i].first, samples[i].second, DEFAULTS, &loaded));
        assert_is_sample(&samples[i]);
    }
    double metres = 0;
    assert_fails(cvis_rig_baseline(rig, &metres), CVIS_ERROR_FILE, "baseline=0.12");
    g_assert_nonnull(setlocale(LC_ALL, "C"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (int i = 0; i < sample_count; i++) {
        g_autofree char *whole = g_strconcat("/files/sample/", samples[i].name, NULL);
        g_autofree char *truncated = g_strconcat("/files/truncated/", samples[i].name, NULL);
        g_test_add_data_func(whole, &samples[i], test_sample);
        g_test_add_data_func(truncated, &samples[i], test_truncated);
    }
    g_test_add_func("/files/harmless-quirks", test_harmless_quirks);
    g_test_add_func("/files/faults", test_faults);
    g_test_add_func("/files/four-coefficients", test_four_coefficients);
    g_test_add_func("/files/named-coefficients", test_named_coefficients);
    g_test_add_func("/files/ros-baselines", test_ros_baselines);
    g_test_add_func("/files/ros-region", test_ros_region);
    g_test_add_func("/files/rectified-formats", test_rectified_formats);
    g_test_add_func("/files/chosen-cameras", test_chosen_cameras);
    g_test_add_func("/files/numbers-without-a-file", test_numbers_without_a_file);
    g_test_add_func("/files/not-calibrations", test_not_calibrations);
    g_test_add_func("/files/limits", test_limits);
    g_test_add_func("/files/merge-keys-and-skew", test_merge_keys_and_skew);
    g_test_add_func("/files/decimal-comma-locale", test_decimal_comma_locale);
    return g_test_run();
}
