#include "distort/properties.h"

#include "calibration-properties.h"
#include "common/border.h"
#include "common/settings.h"

#define SETTING(field) GST_CVIS_SETTING(DistortProperties, field)
#define ANY -G_MAXDOUBLE, G_MAXDOUBLE

static GST_CVIS_DEFINE_ENUM(camera_get_type, "GstCvisDistortCamera",
                            {DISTORT_CAMERA_MONO, "Undistort the first camera", "mono"},
                            {DISTORT_CAMERA_LEFT, "Rectify the first camera", "left"},
                            {DISTORT_CAMERA_RIGHT, "Rectify the second camera", "right"});

static GST_CVIS_DEFINE_ENUM(
    projection_get_type, "GstCvisProjection",
    {CVIS_PROJECTION_UNDISTORT, "Take out the calibration's lens, if there is one", "undistort"},
    {CVIS_PROJECTION_APPLY_LENS, "Put the calibration's lens on an ideal picture", "apply-lens"},
    {CVIS_PROJECTION_FISHEYE, "A perspective view out of a fisheye picture", "fisheye"},
    {CVIS_PROJECTION_EQUIRECTANGULAR, "A perspective view out of 360 degree video",
     "equirectangular"});

static GST_CVIS_DEFINE_ENUM(interpolation_get_type, "GstCvisInterpolation",
                            {CVIS_INTERPOLATION_NEAREST, "The nearest pixel", "nearest"},
                            {CVIS_INTERPOLATION_LINEAR, "Bilinear", "linear"},
                            {CVIS_INTERPOLATION_CUBIC, "Catmull-Rom", "cubic"});

static const struct {
    guint id;
    const char *name, *blurb;
    double low, high, initial;
} numbers[] = {
    {SETTING(params.affine.rotate), "rotate", "Degrees anticlockwise about the centre", ANY, 0},
    {SETTING(scale), "scale", "Zoom factor about the centre", ANY, 1},
    {SETTING(params.affine.scale_x), "scale-x", "Further zoom factor across; negative mirrors", ANY,
     1},
    {SETTING(params.affine.scale_y), "scale-y", "Further zoom factor down; negative mirrors", ANY,
     1},
    {SETTING(params.affine.shear_x), "shear-x", "Degrees by which columns lean", ANY, 0},
    {SETTING(params.affine.shear_y), "shear-y", "Degrees by which rows slope", ANY, 0},
    {SETTING(params.affine.shift_x), "shift-x", "Pixels by which the picture moves right", ANY, 0},
    {SETTING(params.affine.shift_y), "shift-y", "Pixels by which the picture moves down", ANY, 0},
    {SETTING(params.yaw), "yaw", "Degrees by which the view turns right", ANY, 0},
    {SETTING(params.pitch), "pitch", "Degrees by which the view turns up", ANY, 0},
    {SETTING(params.roll), "roll", "Degrees by which the view turns clockwise", ANY, 0},
    {SETTING(params.field_of_view), "field-of-view",
     "Degrees across the view (0 = the calibration's, or 90)", 0, 179, 0},
    {SETTING(params.fisheye_angle), "fisheye-angle",
     "Degrees across the circle of a fisheye with no calibration", 1, 360, 180},
    {SETTING(params.pinch), "pinch", "Strength of a pull towards a point; negative bulges", -0.99,
     1, 0},
    {SETTING(params.pinch_x), "pinch-x", "The centre of the pinch, as a share of the width", -1, 2,
     0.5},
    {SETTING(params.pinch_y), "pinch-y", "The centre of the pinch, as a share of the height", -1, 2,
     0.5},
    {SETTING(params.pinch_radius), "pinch-radius",
     "The reach of the pinch, as a share of the shorter side", 1e-3, 100, 0.5},
    {SETTING(params.elastic), "elastic", "The largest displacement of a smooth field, in pixels", 0,
     CVIS_MAX_SIDE, 0},
    {SETTING(params.elastic_size), "elastic-size", "Pixels between independent displacements", 1,
     CVIS_MAX_SIDE, 32},
    {SETTING(params.random.rotate), "random-rotate",
     "Each frame turns by up to so many degrees either way", 0, 180, 0},
    {SETTING(params.random.scale), "random-scale", "A zoom from 1 - this to 1 + this", 0, 0.99, 0},
    {SETTING(params.random.shear), "random-shear",
     "Each frame shears by up to so many degrees either way", 0, 44, 0},
    {SETTING(params.random.shift), "random-shift",
     "Each frame moves by up to so many pixels either way", 0, 1e6, 0},
    {SETTING(params.random.elastic), "random-elastic",
     "Up to so many pixels of `elastic`, with a new field for each frame", 0, CVIS_MAX_SIDE, 0},
};

void distort_install_properties(GObjectClass *klass)
{
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        g_object_class_install_property(
            klass, numbers[index].id,
            gst_cvis_param_spec_number(numbers[index].name, NULL, numbers[index].blurb,
                                       numbers[index].low, numbers[index].high,
                                       numbers[index].initial, GST_CVIS_PARAM_CONTROLLABLE));
    const struct {
        guint id;
        GParamSpec *spec;
    } others[] = {
        {SETTING(camera),
         g_param_spec_enum("camera", NULL, "Which camera of the calibration took the input",
                           camera_get_type(), DISTORT_CAMERA_MONO, GST_CVIS_PARAM_CONTROLLABLE)},
        {SETTING(params.projection),
         g_param_spec_enum("projection", NULL, "From which kind of picture to which",
                           projection_get_type(), CVIS_PROJECTION_UNDISTORT,
                           GST_CVIS_PARAM_CONTROLLABLE)},
        {SETTING(params.interpolation),
         g_param_spec_enum("interpolation", NULL,
                           "How pixels are sampled; depth and disparity always take the nearest",
                           interpolation_get_type(), CVIS_INTERPOLATION_LINEAR,
                           GST_CVIS_PARAM_CONTROLLABLE)},
        {SETTING(params.antialias),
         g_param_spec_boolean("antialias", NULL, "Average where the picture shrinks by over 1.5",
                              TRUE, GST_CVIS_PARAM_CONTROLLABLE)},
        {SETTING(params.stretch),
         g_param_spec_boolean("stretch", NULL,
                              "Stretch the picture to the output's size, or else centre it there",
                              TRUE, GST_CVIS_PARAM_CONTROLLABLE)},
        {SETTING(params.seed),
         g_param_spec_uint64("seed", NULL, "With the frame's number, settles every random draw", 0,
                             G_MAXUINT64, 0, GST_CVIS_PARAM_CONTROLLABLE)},
        {DISTORT_PROP_MATRIX,
         gst_param_spec_array("matrix", "matrix",
                              "6 or 9 numbers, row by row, from input pixel to output pixel", NULL,
                              GST_CVIS_PARAM & ~G_PARAM_CONSTRUCT)},
        {DISTORT_PROP_MAP,
         g_param_spec_boxed("map", NULL,
                            "Where each pixel comes from: a float32 tensor of width:height:2, "
                            "all x and then all y",
                            GST_TYPE_SAMPLE, GST_CVIS_PARAM | GST_CVIS_PARAM_CHANGES_CAPS)},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        g_object_class_install_property(klass, others[index].id, others[index].spec);
    gst_cvis_install_border_properties(klass, SETTING(params.border), SETTING(border_color),
                                       CVIS_BORDER_CONSTANT);
}

/* The array has no element type, with which GStreamer would turn an integer into 0. */
void distort_store_matrix(DistortProperties *properties, const GValue *array)
{
    double *matrix = properties->params.matrix;
    memcpy(&matrix[6], (double[]){0, 0, 1}, 3 * sizeof *matrix);
    properties->matrix_count = gst_cvis_array_to_numbers(array, matrix, 9);
}

void distort_load_matrix(const DistortProperties *properties, GValue *array)
{
    for (int index = 0; index < MIN(properties->matrix_count, 9); index++) {
        GValue number = {.g_type = G_TYPE_DOUBLE};
        g_value_set_double(&number, properties->params.matrix[index]);
        gst_value_array_append_value(array, &number);
    }
}
