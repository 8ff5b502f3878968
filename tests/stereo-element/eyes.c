#include "stereo-element/eyes.h"
#include "support/valid.h"

#include <gst/app/app.h>

Rig *eyes_new(Place place, const char *properties, ...)
{
    va_list arguments;
    va_start(arguments, properties);
    g_autofree char *settings = g_strdup_vprintf(properties, arguments);
    va_end(arguments);
    g_autofree char *sink = rig_sink(place, NULL);
    return rig_launch(place,
                      "cudastereo name=s %s ! %s appsrc name=left format=time ! s.sink_left "
                      "appsrc name=right format=time ! s.sink_right",
                      settings, sink);
}

void push_eye(const Rig *rig, const char *eye, const CvisImage *picture, GstClockTime time)
{
    GstBuffer *buffer = rig_buffer(rig, picture);
    GST_BUFFER_PTS(buffer) = time;
    rig_push_buffer(rig, eye, rig_caps(rig, picture), buffer);
}

void push_pair(Rig *rig, const CvisImage *left, const CvisImage *right)
{
    const GstClockTime time = rig->pushed++ * GST_SECOND / 30;
    push_eye(rig, "left", left, time);
    push_eye(rig, "right", right, time);
}

void push_wall(Rig *rig, int width, int height, double disparity)
{
    g_auto(CvisImage) left = wall_picture(width, height, 0, rig->pushed);
    g_auto(CvisImage) right = wall_picture(width, height, disparity, rig->pushed);
    push_pair(rig, &left, &right);
}

GPtrArray *eyes_finish(const Rig *rig, GstMessageType type)
{
    gst_app_src_end_of_stream(GST_APP_SRC(rig_get(rig, "left")));
    gst_app_src_end_of_stream(GST_APP_SRC(rig_get(rig, "right")));
    GPtrArray *messages = g_ptr_array_new_with_free_func((GDestroyNotify)gst_mini_object_unref);
    for (;;) {
        g_autoptr(GstMessage) message = rig_wait(rig, type | GST_MESSAGE_EOS);
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            return messages;
        if (GST_MESSAGE_SRC(message) == GST_OBJECT(rig->element))
            g_ptr_array_add(messages, g_steal_pointer(&message));
    }
}

const GstStructure *meta_of(GstSample *sample, const char *name)
{
    const GstStructure *fields = meta_fields(sample, name);
    g_assert_nonnull(fields);
    return fields;
}

double number_in(const GstStructure *fields, const char *name)
{
    g_auto(GValue) number = G_VALUE_INIT;
    g_assert_true(gst_structure_has_field(fields, name));
    g_value_transform(gst_structure_get_value(fields, name), g_value_init(&number, G_TYPE_DOUBLE));
    return g_value_get_double(&number);
}

double disparity_of(GstSample *sample)
{
    const GstStructure *meta = meta_of(sample, "GstCvisDepthMeta");
    g_assert_cmpstr(gst_structure_get_string(meta, "kind"), ==, "disparity");
    g_auto(CvisImage) image = image_from_sample(sample);
    return valid_median(&image) * number_in(meta, "scale") + number_in(meta, "offset");
}

void assert_warning(GstMessage *message, const char *fault, const char *words)
{
    g_autoptr(GError) warning = NULL;
    const GstStructure *details = NULL;
    gst_message_parse_warning(message, &warning, NULL);
    gst_message_parse_warning_details(message, &details);
    if (!strstr(warning->message, words))
        g_error("\"%s\" does not mention \"%s\"", warning->message, words);
    g_assert_cmpstr(gst_structure_get_string(details, "fault"), ==, fault);
}
