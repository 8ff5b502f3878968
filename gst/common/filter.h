/* The base class of the elements with one input. It does the device, memory, pools, properties and
 * metas; a subclass has to fill in only process(). */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/caps.h"
#include "common/job.h"
#include "common/settings.h"

typedef enum {
    GST_CVIS_MODE_TRANSFORM, /* process() reads `in` and writes `out` */
    /* These three need an output of the input's size and format. */
    GST_CVIS_MODE_IN_PLACE,    /* the same, but `out` may be `in` */
    GST_CVIS_MODE_INSPECT,     /* the frame goes on as it is; process() reads `in` and adds metas */
    GST_CVIS_MODE_PASSTHROUGH, /* the frame goes on as it is; process() is not called */
} GstCvisMode;

typedef struct {
    /* On the element's device. A tensor is dense, and starts at planes[0].data. */
    CvisImage in, out;
    CvisStream stream;
    GstBuffer *input;
    GstBuffer *output;              /* writable, with the metas that still hold; may be `input` */
    GstCvisDescription description; /* the output's, from describe(); it may be changed */
    guint64 number;  /* of buffers before this one since the start, dropped ones too */
    GstCvisJob *job; /* for further inputs and results, through ports of your own */
} GstCvisFrame;

typedef struct {
    GstBaseTransform parent;

    /* For the hooks of the streaming thread to read. The input's description is the current
     * frame's: from its meta, the caps or `input-kind`. */
    GstCvisDevice device;
    GstCvisPort in, out;

    /* For prepare() to set. */
    GstCvisMode mode;
    bool moves_pixels; /* metas with positions are dropped, as they are when the size changes */

    /*< private >*/
    void *pending, *active;
    size_t settings_size;
    int input_kind;
    guint caps_changes;
    bool settings_changed, caps_changed; /* these six under the object lock */
    int active_input_kind;
    GstCvisDescription caps_description;
    guint64 buffers;
    bool prepared, downstream_reads_strides;
    GThread *negotiator; /* atomic */
} GstCvisFilter;

/* All hooks but process() are optional. They see plain caps (see caps.h), and fail by returning
 * cvis_fail(), which goes to the bus. */
typedef struct {
    GstBaseTransformClass parent;

    /* New caps: what the other pad can have if the pad of `direction` has `caps`. By default the
     * same. Runs in any thread, so it reads gst_cvis_filter_caps_settings(). */
    GstCaps *(*transform_caps)(GstCvisFilter *filter, GstPadDirection direction, GstCaps *caps);

    /* Takes the outputs that downstream allows, and narrows them or empties them. Of what is left
     * the first is used, as near to the input's size and format as it can be. */
    GstCaps *(*fixate)(GstCvisFilter *filter, const GstCvisFormat *in, GstCaps *outputs);

    /* Turns the input's description into the output's, for the caps and for each frame. By default
     * it is kept, but without the camera if the size changes. May run before prepare(). */
    void (*describe)(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out,
                     GstCvisDescription *description);

    /* Runs under the object lock when the pending settings have been copied to the active ones, to
     * take over those that own memory. */
    void (*commit)(GstCvisFilter *filter);

    /* Runs after process(), when the job has ended and what it wrote can be mapped. The GPU may
     * still hold `*output`: to add metas, pass it through gst_cvis_buffer_for_metas(). */
    CvisStatus (*finish)(GstCvisFilter *filter, GstBuffer **output);

    /* Runs after a flush and at a new stream, when the frames before say nothing of the next. */
    void (*forget)(GstCvisFilter *filter);

    /* The CUDA context is current in the last three. */

    /* Runs before the first frame, and again when the caps, the settings, the context or the kind
     * of input have changed. With a controller that is every frame, so keep what still fits. */
    CvisStatus (*prepare)(GstCvisFilter *filter, const GstCvisFormat *in, const GstCvisFormat *out);

    /* Queues the work on frame->stream, and does not wait for it. */
    CvisStatus (*process)(GstCvisFilter *filter, GstCvisFrame *frame);

    /* Frees all that is on the device, when the element stops or moves to another context. The GPU
     * has finished with it. May run with nothing prepared. */
    void (*release)(GstCvisFilter *filter);
} GstCvisFilterClass;

#define GST_TYPE_CVIS_FILTER (gst_cvis_filter_get_type())
#define GST_CVIS_FILTER(object) ((GstCvisFilter *)(object))
#define GST_CVIS_FILTER_CLASS(klass) ((GstCvisFilterClass *)(klass))
GType gst_cvis_filter_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstCvisFilter, gst_object_unref)

/* Call first in class_init, with plain caps such as GST_CVIS_IMAGE_CAPS. It adds the pads, and
 * makes the two functions below the class's property functions. */
void gst_cvis_filter_class_setup(gpointer klass, const char *sink_caps, const char *source_caps);

/* Call in init, with two structs of one type. Properties installed with GST_CVIS_SETTING() ids live
 * in `pending`, which is copied to `active` between frames. */
void gst_cvis_filter_use_settings(gpointer filter, void *pending, void *active, size_t size);

/* The settings that caps must follow at this moment. Hold the object lock while using them. */
const void *gst_cvis_filter_caps_settings(GstCvisFilter *filter);

/* A subclass with other properties too handles those, and passes the rest to these. */
void gst_cvis_filter_set_setting(GObject *object, guint id, const GValue *value, GParamSpec *spec);
void gst_cvis_filter_get_setting(GObject *object, guint id, GValue *value, GParamSpec *spec);

/* Call under the object lock after changing a pending setting yourself. */
void gst_cvis_filter_mark_changed(gpointer filter, const GParamSpec *spec);
