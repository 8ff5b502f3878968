#include "calibration/samples.h"

#include <glib/gstdio.h>

/* clang-format off */
const Sample samples[] = {
    {"opencv-yaml",
     "%YAML:1.0\n---\nimage_width: 1280\nimage_height: 720\nK1: !!opencv-matrix\n   rows: 3\n"
     "   cols: 3\n   dt: d\n   data: [ 700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1 ]\n"
     "D1: !!opencv-matrix\n   rows: 1\n   cols: 5\n   dt: d\n"
     "   data: [ -0.2, 0.05, 0.001, -0.002, 0. ]\nK2: !!opencv-matrix\n   rows: 3\n   cols: 3\n"
     "   dt: d\n   data: [ 702, 0, 637.5, 0, 703, 362, 0, 0, 1 ]\nD2: !!opencv-matrix\n"
     "   rows: 1\n   cols: 5\n   dt: d\n   data: [ -0.21, 0.06, -0.001, 0.0005, 0. ]\n"
     "R: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
     "   data: [ 0.99920032, 0, 0.03998401, 0, 1, 0, -0.03998401, 0, 0.99920032 ]\n"
     "T: [ -0.11990404, 0, 0.00479808 ]\n",
     NULL,
     true, false},
    {"opencv-two-files",
     "%YAML:1.0\nM1: [700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1]\n"
     "D1: [-0.2, 0.05, 0.001, -0.002, 0, 0, 0, 0]\nM2: [702, 0, 637.5, 0, 703, 362, 0, 0, 1]\n"
     "D2: [-0.21, 0.06, -0.001, 0.0005, 0, 0, 0, 0]\n",
     "%YAML:1.0\nR: [0, 0.03999467, 0]\nT: [-0.11990404, 0, 0.00479808]\n",
     false, false},
    {"opencv-xml",
     "<?xml version=\"1.0\"?>\n<opencv_storage>\n<!-- flags: +fix_k3 -->\n"
     "<imageSize>1280 720</imageSize>\n<fisheye_model>0</fisheye_model>\n"
     "<cameraMatrixL type_id=\"opencv-matrix\"><dt>d</dt>\n"
     "  <data>700.5 0 642.5 0 701.25 358.25 0 0 1</data></cameraMatrixL>\n"
     "<distCoeffsL type_id=\"opencv-matrix\"><dt>d</dt>\n"
     "  <data>-0.2 0.05 0.001 -0.002</data></distCoeffsL>\n"
     "<cameraMatrixR type_id=\"opencv-matrix\"><dt>d</dt>\n"
     "  <data>702 0 637.5 0 703 362 0 0 1</data></cameraMatrixR>\n"
     "<distCoeffsR type_id=\"opencv-matrix\"><dt>d</dt>\n"
     "  <data>-0.21 0.06 -0.001 0.0005</data></distCoeffsR>\n"
     "<R type_id=\"opencv-matrix\"><dt>d</dt>\n"
     "  <data>0.99920032 0 0.03998401 0 1 0 -0.03998401 0 0.99920032</data></R>\n"
     "<T type_id=\"opencv-matrix\"><dt>d</dt>\n  <data>-0.11990404 0 0.00479808</data></T>\n"
     "</opencv_storage>\n",
     NULL,
     true, false},
    {"opencv-json",
     "{\n // made by a script\n"
     " \"image_size\": {\"width\": 1280, \"height\": 720}, \"unit\": \"mm\",\n"
     " \"left\": {\"mtx\": [[700.5, 0, 642.5], [0, 701.25, 358.25], [0, 0, 1]],\n"
     "  \"dist\": [[-0.2, 0.05, 0.001, -0.002, 0]]},\n"
     " \"right\": {\"mtx\": [[702, 0, 637.5], [0, 703, 362], [0, 0, 1]],\n"
     "  \"dist\": [[-0.21, 0.06, -0.001, 0.0005, 0]]},\n"
     " \"stereo\": {\"translation\": [[-119.90404], [0], [4.79808]],\n"
     "  \"rotation\": [[0.99920032, 0, 0.03998401], [0, 1, 0], [-0.03998401, 0, 0.99920032]]}\n"
     "}\n",
     NULL,
     true, true},
    {"orb-slam2",
     "%YAML:1.0\nCamera.fx: 650\nLEFT.width: 1280\nLEFT.height: 720\nRIGHT.width: 1280\n"
     "RIGHT.height: 720\nLEFT.K: [700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1]\n"
     "LEFT.D:[-0.2, 0.05, 0.001, -0.002, 0]\nLEFT.R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n"
     "LEFT.P: [650, 0, 640, 0, 0, 650, 360, 0, 0, 0, 1, 0]\n"
     "RIGHT.K: [702, 0, 637.5, 0, 703, 362, 0, 0, 1]\nRIGHT.D:[-0.21, 0.06, -0.001, 0.0005, 0]\n"
     "RIGHT.R: [0.99920032, 0, -0.03998401, 0, 1, 0, 0.03998401, 0, 0.99920032]\n"
     "RIGHT.P: [650, 0, 640, -78, 0, 650, 360, 0, 0, 0, 1, 0]\n",
     NULL,
     true, false},
    {"orb-slam3",
     "%YAML:1.0\nCamera.type: \"PinHole\"\nCamera.width: 1280\nCamera.height: 720\n"
     "Camera1.fx: 700.5\nCamera1.fy: 701.25\nCamera1.cx: 642.5\nCamera1.cy: 358.25\n"
     "Camera1.k1: -0.2\nCamera1.k2: 0.05\nCamera1.p1: 0.001\nCamera1.p2: -0.002\n"
     "Camera2.fx: 702\nCamera2.fy: 703\nCamera2.cx: 637.5\nCamera2.cy: 362\nCamera2.k1: -0.21\n"
     "Camera2.k2: 0.06\nCamera2.p1: -0.001\nCamera2.p2: 0.0005\n"
     "Stereo.T_c1_c2: [0.99920032, 0, -0.03998401, 0.12, 0, 1, 0, 0,\n"
     "  0.03998401, 0, 0.99920032, 0, 0, 0, 0, 1]\n",
     NULL,
     true, true},
    {"ros",
     "image_width: 1280\nimage_height: 720\n"
     "camera_matrix: {rows: 3, cols: 3, data: [700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1]}\n"
     "distortion_model: plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n"
     "  data: [-0.2, 0.05, 0.001, -0.002, 0]\nrectification_matrix:\n"
     "  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nprojection_matrix:\n"
     "  data: [650, 0, 640, 0, 0, 650, 360, 0, 0, 0, 1, 0]\n",
     "image_width: 1280\nimage_height: 720\n"
     "camera_matrix: {rows: 3, cols: 3, data: [702, 0, 637.5, 0, 703, 362, 0, 0, 1]}\n"
     "distortion_model: plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n"
     "  data: [-0.21, 0.06, -0.001, 0.0005, 0]\nrectification_matrix:\n"
     "  data: [0.99920032, 0, -0.03998401, 0, 1, 0, 0.03998401, 0, 0.99920032]\n"
     "projection_matrix:\n  data: [650, 0, 640, -78, 0, 650, 360, 0, 0, 0, 1, 0]\n",
     true, true},
    {"ros-message",
     "header: {seq: 7}\nheight: 720\nwidth: 1280\ndistortion_model: \"plumb_bob\"\n"
     "D: [-0.2, 0.05, 0.001, -0.002, 0]\nK: [700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1]\n"
     "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nP: [650, 0, 640, 0, 0, 650, 360, 0, 0, 0, 1, 0]\n---\n"
     "header: {seq: 7}\nheight: 720\nwidth: 1280\ndistortion_model: \"plumb_bob\"\n"
     "D: [-0.2, 0.05, 0.001, -0.002, 0]\nK: [700.5, 0, 642.5, 0, 701.25, 358.25, 0, 0, 1]\n"
     "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nP: [650, 0, 640, 0, 0, 650, 360, 0, 0, 0, 1, 0]\n---\n",
     "header: {seq: 7}\nheight: 720\nwidth: 1280\ndistortion_model: \"plumb_bob\"\n"
     "D: [-0.21, 0.06, -0.001, 0.0005, 0]\nK: [702, 0, 637.5, 0, 703, 362, 0, 0, 1]\n"
     "R: [0.99920032, 0, -0.03998401, 0, 1, 0, 0.03998401, 0, 0.99920032]\n"
     "P: [650, 0, 640, -78, 0, 650, 360, 0, 0, 0, 1, 0]\n---\n",
     true, true},
    {"ros-ost",
     "# oST version 5.0 parameters\n\n[image]\n\nwidth\n1280\n\nheight\n720\n\n"
     "[narrow_stereo/left]\n\ncamera matrix\n700.5 0 642.5\n0 701.25 358.25\n0 0 1\n\n"
     "distortion\n-0.2 0.05 0.001 -0.002 0\n\nrectification\n1 0 0\n0 1 0\n0 0 1\n\nprojection\n"
     "650 0 640 0\n0 650 360 0\n0 0 1 0\n[image]\n\nwidth\n1280\n\nheight\n720\n\n"
     "[narrow_stereo/right]\n\ncamera matrix\n702 0 637.5\n0 703 362\n0 0 1\n\ndistortion\n"
     "-0.21 0.06 -0.001 0.0005 0\n\nrectification\n0.99920032 0 -0.03998401\n0 1 0\n"
     "0.03998401 0 0.99920032\n\nprojection\n650 0 640 -78\n0 650 360 0\n0 0 1 0\n",
     NULL,
     true, true},
    {"kalibr",
     "cam0:\n  camera_model: pinhole\n  distortion_coeffs: [-0.2, 0.05, 0.001, -0.002]\n"
     "  distortion_model: radtan\n  intrinsics: [700.5, 701.25, 642.5, 358.25]\n"
     "  resolution: [1280, 720]\ncam1:\n  T_cn_cnm1:\n"
     "  - [0.99920032, 0, 0.03998401, -0.11990404]\n  - [0, 1, 0, 0]\n"
     "  - [-0.03998401, 0, 0.99920032, 0.00479808]\n  - [0, 0, 0, 1]\n  camera_model: pinhole\n"
     "  distortion_coeffs: [-0.21, 0.06, -0.001, 0.0005]\n  distortion_model: radtan\n"
     "  intrinsics: [702, 703, 637.5, 362]\n  resolution: [1280, 720]\n",
     NULL,
     true, true},
    {"kalibr-imu",
     "cam0:\n  T_imu_cam:\n  - [0, 0, 1, 0.5]\n  - [-1, 0, 0, 0]\n  - [0, -1, 0, 0.2]\n"
     "  - [0, 0, 0, 1]\n  camera_model: pinhole\n"
     "  distortion_coeffs: [-0.2, 0.05, 0.001, -0.002]\n  distortion_model: radtan\n"
     "  intrinsics: [700.5, 701.25, 642.5, 358.25]\n  resolution: [1280, 720]\ncam1:\n"
     "  T_imu_cam:\n  - [0.03998401, 0, 0.99920032, 0.5]\n"
     "  - [-0.99920032, 0, 0.03998401, -0.12]\n  - [0, -1, 0, 0.2]\n  - [0, 0, 0, 1]\n"
     "  camera_model: pinhole\n  distortion_coeffs: [-0.21, 0.06, -0.001, 0.0005]\n"
     "  distortion_model: radtan\n  intrinsics: [702, 703, 637.5, 362]\n"
     "  resolution: [1280, 720]\n",
     NULL,
     true, true},
    {"euroc",
     "sensor_type: camera\nT_BS:\n  cols: 4\n  rows: 4\n  data: [0, 0, 1, 0.5, -1, 0, 0, 0,\n"
     "    0, -1, 0, 0.2, 0, 0, 0, 1]\nresolution: [1280, 720]\ncamera_model: pinhole\n"
     "intrinsics: [700.5, 701.25, 642.5, 358.25] # fu fv cu cv\n"
     "distortion_model: radial-tangential\n"
     "distortion_coefficients: [-0.2, 0.05, 0.001, -0.002]\n",
     "sensor_type: camera\nT_BS:\n  cols: 4\n  rows: 4\n"
     "  data: [0.03998401, 0, 0.99920032, 0.5, -0.99920032, 0, 0.03998401, -0.12,\n"
     "    0, -1, 0, 0.2, 0, 0, 0, 1]\nresolution: [1280, 720]\ncamera_model: pinhole\n"
     "intrinsics: [702, 703, 637.5, 362] # fu fv cu cv\ndistortion_model: radial-tangential\n"
     "distortion_coefficients: [-0.21, 0.06, -0.001, 0.0005]\n",
     true, true},
    {"kitti",
     "calib_time: 01-Jan-2020 12:00:00\nS_00: 1.28e+03 7.2e+02\n"
     "K_00: 700.5 0 642.5 0 701.25 358.25 0 0 1\nD_00: -0.2 0.05 0.001 -0.002 0\n"
     "R_00: 1 0 0 0 1 0 0 0 1\nT_00: 0 0 0\nS_rect_00: 1200 500\n"
     "P_rect_00: 650 0 600 0 0 650 250 0 0 0 1 0\nS_01: 1.28e+03 7.2e+02\n"
     "K_01: 702 0 637.5 0 703 362 0 0 1\nD_01: -0.21 0.06 -0.001 0.0005 0\n"
     "R_01: 0.99920032 0 0.03998401 0 1 0 -0.03998401 0 0.99920032\n"
     "T_01: -0.11990404 0 0.00479808\nS_rect_01: 1200 500\n"
     "P_rect_01: 650 0 600 -78 0 650 250 0 0 0 1 0\n",
     NULL,
     true, true},
    {"zed",
     "[LEFT_CAM_HD]\nfx=700.5\nfy=701.25\ncx=642.5\ncy=358.25\nk1=-0.2\nk2=0.05\np1=0.001\n"
     "p2=-0.002\n[RIGHT_CAM_HD]\nfx=702\nfy=703\ncx=637.5\ncy=362\nk1=-0.21\nk2=0.06\n"
     "p1=-0.001\np2=0.0005\n[LEFT_CAM_FHD]\nfx=1401\nfy=1402\ncx=965\ncy=537\nk1=-0.2\nk2=0.05\n"
     "p1=0.001\np2=-0.002\n[RIGHT_CAM_FHD]\nfx=1404\nfy=1406\ncx=955\ncy=544\nk1=-0.21\n"
     "k2=0.06\np1=-0.001\np2=0.0005\n[LEFT_DISTO]\nk1=9\nk2=9\n[STEREO]\nBaseline=119.90404\n"
     "TZ=4.79808\nCV_HD=0.03999467\nCV_FHD=0.03999467\nRX_HD=0\nRX_FHD=0\n",
     NULL,
     true, true},
    {"depthai",
     "{\"cameraData\": [\n [2, {\"cameraType\": 0, \"width\": 1280, \"height\": 720,\n"
     "  \"intrinsicMatrix\": [[702, 0, 637.5], [0, 703, 362], [0, 0, 1]],\n"
     "  \"distortionCoeff\": [-0.21, 0.06, -0.001, 0.0005, 0,0,0,0,0,0,0,0,0,0],\n"
     "  \"extrinsics\": {\"rotationMatrix\": [], \"toCameraSocket\": -1}}],\n"
     " [1, {\"cameraType\": 0, \"width\": 1280, \"height\": 720,\n"
     "  \"intrinsicMatrix\": [[700.5, 0, 642.5], [0, 701.25, 358.25], [0, 0, 1]],\n"
     "  \"distortionCoeff\": [-0.2, 0.05, 0.001, -0.002, 0,0,0,0,0,0,0,0,0,0],\n"
     "  \"extrinsics\": {\"toCameraSocket\": 2,\n"
     "   \"translation\": {\"x\": -11.990404, \"y\": 0, \"z\": 0.479808},\n"
     "   \"rotationMatrix\": [[0.99920032, 0, 0.03998401], [0, 1, 0], [-0.03998401, 0, 0.99920032]]}}]],\n"
     " \"stereoRectificationData\": {\"leftCameraSocket\": 1, \"rightCameraSocket\": 2}}\n",
     NULL,
     true, true},
};
/* clang-format on */
const int sample_count = G_N_ELEMENTS(samples);

CvisRig sample_rig(void)
{
    return (CvisRig){
        .name = "the sample",
        .camera_count = 2,
        .cameras =
            {
                {1280,
                 720,
                 700.5,
                 701.25,
                 642.5,
                 358.25,
                 0,
                 CVIS_LENS_RADTAN,
                 {-0.2, 0.05, 0.001, -0.002}},
                {1280,
                 720,
                 702,
                 703,
                 637.5,
                 362,
                 0,
                 CVIS_LENS_RADTAN,
                 {-0.21, 0.06, -0.001, 0.0005}},
            },
        .rotation = {0.99920032, 0, 0.03998401, 0, 1, 0, -0.03998401, 0, 0.99920032},
        .translation = {-0.11990404, 0, 0.00479808},
        .unit = 1,
    };
}

const Sample *sample_named(const char *name)
{
    for (int i = 0; i < sample_count; i++)
        if (g_str_equal(samples[i].name, name))
            return &samples[i];
    g_assert_not_reached();
}

static char *folder;

static void remove_folder(void)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name = g_dir_read_name(files); name; name = g_dir_read_name(files)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_remove(folder);
}

char *write_scratch_file(const char *name, const char *bytes, gssize size)
{
    if (!folder) {
        folder = g_dir_make_tmp("cudavision-XXXXXX", NULL);
        g_assert_cmpint(atexit(remove_folder), ==, 0);
    }
    char *path = g_build_filename(folder, name, NULL);
    /* Replacing a file would wait for the disk. */
    g_remove(path);
    g_assert_true(g_file_set_contents(path, bytes, size, NULL));
    return path;
}

CvisStatus load_text(const char *first, const char *second, CvisCalibrationParams params,
                     CvisCalibration *calibration)
{
    g_autofree char *path = write_scratch_file("first.txt", first, -1);
    g_autofree char *extra_path = second ? write_scratch_file("second.txt", second, -1) : NULL;
    params.path = path;
    params.extra_path = extra_path;
    return cvis_calibration_load(&params, calibration);
}

char *edited(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    if (!g_regex_match(regex, text, 0, NULL))
        g_error("%s is not in %s", pattern, text);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

void assert_numbers_near(const double *actual, const double *expected, int count, double tolerance)
{
    for (int i = 0; i < count; i++)
        if (!G_APPROX_VALUE(actual[i], expected[i], tolerance))
            g_error("number %d is %.12g, not %.12g", i, actual[i], expected[i]);
}
