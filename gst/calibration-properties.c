#include "calibration-properties.h"

#include <math.h>

#include "common/report.h"
#include "common/settings.h"

#define MAX_NUMBERS 16

typedef struct {
    CvisCalibration calibration; /* no rigs where none is set */
    double alpha;
} Settings;

typedef struct {
    GstCvisCalibrationUse use;
    int width, height;
} Request;

struct GstCvisCalibration {
    GstElement *element;
    GstCvisCalibrationChanged changed;

    /* Under the object lock. Values wait in `edited` until they are notified, so that the two files
     * of one g_object_set() take effect together. */
    GstStructure *edited, *published;
    bool must_load, must_answer;
    bool was_started; /* at the last refresh() */

    GMutex lock; /* for the rest; held while files are read */
    Settings wanted, good;
    CvisStatus load_status;
    char *load_error;
    bool has_good, error_is_posted;
    Request request; /* what `cameras` answers; its width is 0 for nothing */
    GstCvisCameras cameras;
};

static GST_CVIS_DEFINE_ENUM(lens_model_get_type, "GstCvisLensModel",
                            {CVIS_LENS_AUTO, "As the file says", "auto"},
                            {CVIS_LENS_RADTAN, "Radial-tangential: k1 k2 p1 p2 and more", "radtan"},
                            {CVIS_LENS_EQUIDISTANT, "Fisheye: k1 k2 k3 k4", "equidistant"});

static GParamSpec *text_spec(const char *name, const char *nick, const char *blurb)
{
    return g_param_spec_string(name, nick, blurb, NULL, GST_CVIS_PARAM);
}

/* With an element type, GStreamer would refuse an array that has an integer in it. */
static GParamSpec *numbers_spec(const char *name, const char *nick, const char *blurb)
{
    return gst_param_spec_array(name, nick, blurb, NULL, GST_CVIS_PARAM & ~G_PARAM_CONSTRUCT);
}

void gst_cvis_calibration_install_properties(GObjectClass *klass, bool with_numbers)
{
    GParamSpec *specs[] = {
        text_spec("calibration", "Calibration",
                  "A file of OpenCV, ROS, Kalibr, EuRoC, KITTI, Middlebury, ZED or DepthAI"),
        text_spec("calibration-extra", "Second calibration file",
                  "The right camera or the extrinsics, where the format has two files"),
        text_spec("calibration-size", "Calibrated size",
                  "WxH at which the cameras were calibrated, for a file that does not say"),
        text_spec("calibration-cameras", "Calibrated cameras",
                  "Which cameras of a Kalibr, KITTI or DepthAI file to take, such as \"2,3\""),
        g_param_spec_enum("lens-model", "Lens model",
                          "What the distortion coefficients mean, for a file that does not say",
                          lens_model_get_type(), CVIS_LENS_AUTO, GST_CVIS_PARAM),
        gst_cvis_param_spec_number(
            "baseline", "Baseline",
            "Metres between the cameras, for a file that does not settle the unit "
            "(0 = as the file says)",
            0, 1e6, 0, GST_CVIS_PARAM),
        gst_cvis_param_spec_number("alpha", "Field of view kept",
                                   "From 0, only valid pixels, to 1, every pixel of the camera "
                                   "(negative = automatic)",
                                   CVIS_ALPHA_AUTO, 1, CVIS_ALPHA_AUTO,
                                   GST_CVIS_PARAM_CONTROLLABLE),
        with_numbers
            ? numbers_spec("intrinsics", "Intrinsics",
                           "<fx,fy,cx,cy> in pixels, or the camera matrix, in place of a file")
            : NULL,
        with_numbers
            ? numbers_spec("distortion", "Distortion coefficients",
                           "4, 5, 8, 12 or 14 numbers in OpenCV's order, with `intrinsics`")
            : NULL,
    };
    for (guint i = 0; i < G_N_ELEMENTS(specs) && specs[i]; i++)
        g_object_class_install_property(klass, GST_CVIS_FIRST_CALIBRATION_PROP + i, specs[i]);
}

static bool is_ours(guint id)
{
    return id >= GST_CVIS_FIRST_CALIBRATION_PROP && id < GST_CVIS_FIRST_CALIBRATION_PROP + 100;
}

bool gst_cvis_calibration_set_property(GstCvisCalibration *self, guint id, const GValue *value,
                                       GParamSpec *spec)
{
    if (!is_ours(id))
        return false;
    GST_OBJECT_LOCK(self->element);
    /* A structure refuses text that is not UTF-8, which a path may be. */
    if (G_VALUE_HOLDS_STRING(value)) {
        const char *text = g_value_get_string(value);
        g_autoptr(GBytes) bytes = text ? g_bytes_new(text, strlen(text) + 1) : NULL;
        gst_structure_set(self->edited, spec->name, G_TYPE_BYTES, bytes, NULL);
    } else {
        gst_structure_set_value(self->edited, spec->name, value);
    }
    GST_OBJECT_UNLOCK(self->element);
    return true;
}

static const char *stored_text(const GstStructure *values, const char *name)
{
    const GValue *value = gst_structure_get_value(values, name);
    GBytes *bytes = value ? g_value_get_boxed(value) : NULL;
    return bytes && g_bytes_get_size(bytes) > 1 ? g_bytes_get_data(bytes, NULL) : NULL;
}

bool gst_cvis_calibration_get_property(GstCvisCalibration *self, guint id, GValue *value,
                                       GParamSpec *spec)
{
    if (!is_ours(id))
        return false;
    GST_OBJECT_LOCK(self->element);
    if (G_VALUE_HOLDS_STRING(value))
        g_value_set_string(value, stored_text(self->edited, spec->name));
    else if (gst_structure_has_field(self->edited, spec->name))
        g_value_copy(gst_structure_get_value(self->edited, spec->name), value);
    GST_OBJECT_UNLOCK(self->element);
    return true;
}

static void publish(GObject *element, GParamSpec *spec, GstCvisCalibration *self)
{
    GST_OBJECT_LOCK(element);
    if (gst_structure_has_field(self->edited, spec->name)) {
        gst_structure_free(self->published);
        self->published = gst_structure_copy(self->edited);
        self->must_answer = true;
        self->must_load |= !g_str_equal(spec->name, "alpha");
        self->changed(element, spec);
    }
    GST_OBJECT_UNLOCK(element);
}

GstCvisCalibration *gst_cvis_calibration_new(gpointer element, GstCvisCalibrationChanged changed)
{
    GstCvisCalibration *self = g_new0(GstCvisCalibration, 1);
    self->element = element;
    self->changed = changed;
    self->edited = gst_structure_new_empty("calibration");
    self->published = gst_structure_copy(self->edited);
    g_mutex_init(&self->lock);
    g_signal_connect(element, "notify", G_CALLBACK(publish), self);
    return self;
}

void gst_cvis_calibration_free(GstCvisCalibration *self)
{
    gst_structure_free(self->edited);
    gst_structure_free(self->published);
    g_mutex_clear(&self->lock);
    g_free(self->load_error);
    g_free(self);
}

/* Reads one or two whole numbers, and returns how many; -1 for anything else. */
static int parse_numbers(const char *text, const char *separators, int numbers[2])
{
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", separators, 2);
    int count = 0;
    for (; count < 2 && parts[count]; count++) {
        gint64 number = 0;
        if (!g_ascii_string_to_signed(g_strstrip(parts[count]), 10, 0, G_MAXINT, &number, NULL))
            return -1;
        numbers[count] = (int)number;
    }
    return count;
}

int gst_cvis_array_to_numbers(const GValue *array, double *numbers, int room)
{
    const int count = array ? (int)gst_value_array_get_size(array) : 0;
    for (int i = 0; i < MIN(count, room); i++) {
        GValue number = {.g_type = G_TYPE_DOUBLE};
        const bool read = g_value_transform(gst_value_array_get_value(array, i), &number);
        numbers[i] = read ? g_value_get_double(&number) : NAN;
    }
    return count;
}

/* The library refuses a count that is more than fits. */
static int copy_numbers(const GstStructure *values, const char *name, double numbers[MAX_NUMBERS])
{
    return gst_cvis_array_to_numbers(gst_structure_get_value(values, name), numbers, MAX_NUMBERS);
}

static CvisStatus load(const GstStructure *values, CvisCalibration *calibration)
{
    double intrinsics[MAX_NUMBERS];
    double distortion[MAX_NUMBERS];
    CvisCalibrationParams params = {
        .path = stored_text(values, "calibration"),
        .extra_path = stored_text(values, "calibration-extra"),
        .intrinsics = intrinsics,
        .intrinsics_count = copy_numbers(values, "intrinsics", intrinsics),
        .distortion = distortion,
        .distortion_count = copy_numbers(values, "distortion", distortion),
    };
    calibration->rig_count = 0;
    if (!params.path && !params.extra_path && !params.intrinsics_count && !params.distortion_count)
        return CVIS_OK;

    int model = CVIS_LENS_AUTO;
    gst_structure_get_enum(values, "lens-model", lens_model_get_type(), &model);
    params.lens_model = model;
    gst_structure_get_double(values, "baseline", &params.baseline);

    int sides[2] = {0, 0};
    const char *size = stored_text(values, "calibration-size");
    if (size && parse_numbers(size, "xX", sides) != 2)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "`calibration-size` is \"%.40s\", but must be like 1280x720", size);
    params.width = sides[0];
    params.height = sides[1];

    const char *cameras = stored_text(values, "calibration-cameras");
    params.camera_id_count = parse_numbers(cameras, ",", params.camera_ids);
    if (params.camera_id_count < 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "`calibration-cameras` is \"%.40s\", but must be like 2 or 2,3", cameras);
    return cvis_calibration_load(&params, calibration);
}

/* Brings `wanted` up to date with the properties. */
static void refresh(GstCvisCalibration *self)
{
    double alpha = CVIS_ALPHA_AUTO;
    GST_OBJECT_LOCK(self->element);
    /* Linking reads the files for their size, which may be long before the stream starts. */
    const bool started = GST_STATE(self->element) >= GST_STATE_PAUSED;
    self->must_load |= started && !self->was_started;
    self->was_started = started;
    g_autoptr(GstStructure) values = self->must_load ? gst_structure_copy(self->published) : NULL;
    const bool changed = self->must_load || self->must_answer;
    self->must_load = self->must_answer = false;
    gst_structure_get_double(self->published, "alpha", &alpha);
    GST_OBJECT_UNLOCK(self->element);

    if (!changed)
        return;
    self->request.width = 0;
    self->wanted.alpha = alpha < 0 ? CVIS_ALPHA_AUTO : alpha;
    /* A usable `alpha` also applies to the last good file. */
    const bool usable = alpha <= 1;
    if (usable)
        self->good.alpha = self->wanted.alpha;
    if (values || !usable)
        self->error_is_posted = false;
    if (!values)
        return;
    self->load_status = load(values, &self->wanted.calibration);
    g_free(self->load_error);
    self->load_error = g_strdup(cvis_error_message());
}

GstCaps *gst_cvis_calibration_prefer_size(GstCvisCalibration *self, const GstCaps *caps,
                                          int columns, int rows)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    refresh(self);
    const CvisCalibration *calibration =
        self->load_status == CVIS_OK ? &self->wanted.calibration : &self->good.calibration;
    GstCaps *ordered = gst_caps_new_empty();
    for (int i = 0; i < calibration->rig_count; i++) {
        const CvisCamera *camera = &calibration->rigs[i].cameras[0];
        if (camera->width == 0)
            continue;
        g_autoptr(GstCaps) size =
            gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, camera->width * columns,
                                "height", G_TYPE_INT, camera->height * rows, NULL);
        gst_caps_set_features(size, 0, gst_caps_features_new_any());
        gst_caps_append(ordered,
                        gst_caps_intersect_full((GstCaps *)caps, size, GST_CAPS_INTERSECT_FIRST));
    }
    gst_caps_append(ordered, gst_caps_copy(caps));
    return ordered;
}

static CvisStatus find_cameras(const Settings *settings, Request request, GstCvisCameras *cameras)
{
    *cameras = (GstCvisCameras){.present = settings->calibration.rig_count > 0};
    if (!cameras->present && request.use == GST_CVIS_USE_DEPTH)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "depth needs the cameras' file in `calibration`");
    if (!cameras->present)
        return CVIS_OK;

    CvisRig rig;
    CvisRectification *result = &cameras->rectification;
    const bool single = request.use == GST_CVIS_USE_UNDISTORTION;
    CVIS_TRY(cvis_calibration_fit(&settings->calibration, single ? 1 : 2, request.width,
                                  request.height, &rig));
    if (single)
        return cvis_undistortion(&rig.cameras[0], settings->alpha, &result->views[0]);
    CVIS_TRY(cvis_rectification(&rig, settings->alpha, result));
    return request.use == GST_CVIS_USE_DEPTH ? cvis_rig_baseline(&rig, &result->baseline) : CVIS_OK;
}

/* On success, `*refused` is the status of new settings that gave way to the last good ones and have
 * not been reported. Either way the thread's message is about the new settings. */
static CvisStatus answer(GstCvisCalibration *self, Request request, CvisStatus *refused)
{
    const CvisStatus status = self->load_status == CVIS_OK
                                  ? find_cameras(&self->wanted, request, &self->cameras)
                                  : cvis_fail(self->load_status, "%s", self->load_error);
    if (status == CVIS_OK) {
        self->good = self->wanted;
        self->has_good = true;
        return CVIS_OK;
    }
    g_autofree char *cause = g_strdup(cvis_error_message());
    if (!self->has_good || find_cameras(&self->good, request, &self->cameras) != CVIS_OK)
        return cvis_fail(status, "%s", cause);
    *refused = self->error_is_posted ? CVIS_OK : status;
    self->error_is_posted = true;
    return CVIS_OK;
}

CvisStatus gst_cvis_calibration_resolve(GstCvisCalibration *self, GstCvisCalibrationUse use,
                                        int width, int height, GstCvisCameras *cameras)
{
    const Request request = {use, width, height};
    CvisStatus status = CVIS_OK;
    CvisStatus refused = CVIS_OK;
    g_mutex_lock(&self->lock);
    refresh(self);
    if (self->request.width == 0 || memcmp(&request, &self->request, sizeof request) != 0) {
        status = answer(self, request, &refused);
        self->request = status == CVIS_OK ? request : (Request){0};
    }
    *cameras = self->cameras;
    g_mutex_unlock(&self->lock);

    /* Outside the lock, since a bus handler may query the element. */
    if (refused != CVIS_OK)
        gst_cvis_post_error(self->element, refused);
    return status;
}

void gst_cvis_calibration_reset(GstCvisCalibration *self)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    self->has_good = false;
    self->good.calibration.rig_count = 0;
    GST_OBJECT_LOCK(self->element);
    self->must_load = true;
    GST_OBJECT_UNLOCK(self->element);
}
