#include "support/rig.h"

#include <gst/app/app.h>

#define PATIENCE (60 * GST_SECOND)

void rig_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    gst_init(argc, argv);
}

typedef struct {
    void (*test)(Place place);
    Place place;
} PlacedTest;

static void run_placed(gconstpointer data)
{
    const PlacedTest *placed = data;
    if (placed->place == PLACE_CPU || !skip_without_gpu())
        placed->test(placed->place);
}

void add_test_in_each_place(const char *path, void (*test)(Place place))
{
    const char *const names[] = {"cpu", "gpu", "cuda-memory"};
    for (Place place = PLACE_CPU; place <= PLACE_CUDA_MEMORY; place++) {
        g_autofree char *name = g_strdup_printf("%s/%s", path, names[place]);
        const PlacedTest placed = {test, place};
        g_test_add_data_func_full(name, g_memdup2(&placed, sizeof placed), run_placed, g_free);
    }
}

static bool is_ours(gpointer object)
{
    return g_str_has_prefix(G_OBJECT_TYPE_NAME(object), "GstCvis");
}

static void place_element(const GValue *item, gpointer data)
{
    Rig *rig = data;
    GstElement *element = g_value_get_object(item);
    if (!is_ours(element))
        return;
    rig->element = element;
    int device = 0;
    g_object_get(element, "device", &device, NULL);
    if (device == 0)
        gst_util_set_object_arg(G_OBJECT(element), "device",
                                rig->place == PLACE_CPU ? "cpu" : "cuda");
}

Rig *rig_parse(Place place, const char *description)
{
    g_autoptr(GError) error = NULL;
    Rig *rig = g_new0(Rig, 1);
    rig->place = place;
    rig->pipeline = gst_parse_launch(description, &error);
    g_assert_no_error(error);
    GstIterator *from_the_sinks = gst_bin_iterate_sorted(GST_BIN(rig->pipeline));
    gst_iterator_foreach(from_the_sinks, place_element, rig);
    gst_iterator_free(from_the_sinks);
    if (place != PLACE_CPU) {
        g_autoptr(GstContext) context = gst_context_new_cuda_context(shared_cuda_context());
        gst_element_set_context(rig->pipeline, context);
    }
    return rig;
}

Rig *rig_launch(Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *description = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Rig *rig = rig_parse(place, description);
    gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
    return rig;
}

char *rig_sink(Place place, const char *output_caps)
{
    const char *sink = "appsink name=out sync=false wait-on-eos=false enable-last-sample=false";
    if (!output_caps && place != PLACE_CUDA_MEMORY)
        return g_strdup(sink);
    g_autoptr(GstCaps) caps =
        gst_caps_from_string(output_caps ? output_caps : "video/x-raw; other/tensors");
    if (place == PLACE_CUDA_MEMORY)
        gst_caps_set_features_simple(
            caps, gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
    g_autofree char *text = gst_caps_to_string(caps);
    return g_strdup_printf("%s ! %s", text, sink);
}

Rig *rig_new(Place place, const char *elements, const char *output_caps)
{
    g_autofree char *sink = rig_sink(place, output_caps);
    return rig_launch(place, "appsrc name=in format=time ! %s ! %s", elements, sink);
}

static void fail_on_error(const Rig *rig)
{
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(rig->pipeline), GST_MESSAGE_ERROR);
    if (message)
        g_error("%s", gst_structure_to_string(gst_message_get_structure(message)));
}

void rig_free(Rig *rig)
{
    fail_on_error(rig);
    gst_element_set_state(rig->pipeline, GST_STATE_NULL);
    gst_object_unref(rig->pipeline);
    g_free(rig);
}

void rig_wait_until_playing(const Rig *rig)
{
    GstState state = GST_STATE_NULL;
    gst_element_get_state(rig->pipeline, &state, NULL, PATIENCE);
    g_assert_cmpint(state, ==, GST_STATE_PLAYING);
}

GstElement *rig_get(const Rig *rig, const char *name)
{
    GstElement *element = gst_bin_get_by_name(GST_BIN(rig->pipeline), name);
    g_assert_nonnull(element);
    gst_object_unref(element);
    return element;
}

GstCaps *rig_caps(const Rig *rig, const CvisImage *image)
{
    return caps_for_image(image,
                          rig->place == PLACE_CUDA_MEMORY ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST);
}

GstBuffer *rig_buffer(const Rig *rig, const CvisImage *image)
{
    return buffer_from_image(image, rig->place == PLACE_CUDA_MEMORY ? shared_cuda_context() : NULL);
}

void rig_push_buffer(const Rig *rig, const char *source, GstCaps *caps, GstBuffer *buffer)
{
    GstAppSrc *appsrc = GST_APP_SRC(rig_get(rig, source));
    gst_app_src_set_caps(appsrc, caps);
    gst_caps_unref(caps);
    gst_app_src_push_buffer(appsrc, buffer);
}

void rig_push(Rig *rig, const CvisImage *image)
{
    GstBuffer *buffer = rig_buffer(rig, image);
    GST_BUFFER_PTS(buffer) = rig->pushed++ * GST_SECOND / 30;
    GST_BUFFER_DURATION(buffer) = GST_SECOND / 30;
    rig_push_buffer(rig, "in", rig_caps(rig, image), buffer);
}

GstSample *rig_pull(const Rig *rig)
{
    GstAppSink *sink = GST_APP_SINK(rig_get(rig, "out"));
    for (GstClockTime waited = 0; waited < PATIENCE; waited += GST_SECOND) {
        GstSample *sample = gst_app_sink_try_pull_sample(sink, GST_SECOND);
        if (sample || gst_app_sink_is_eos(sink))
            return sample;
        /* Looking for an error drops the other messages, so it waits until one is likely. */
        if (waited >= 10 * GST_SECOND)
            fail_on_error(rig);
    }
    g_error("no frame came");
}

CvisImage rig_pull_image(const Rig *rig)
{
    g_autoptr(GstSample) sample = rig_pull(rig);
    if (!sample)
        fail_on_error(rig);
    g_assert_nonnull(sample);
    g_assert_cmpint(sample_is_in_cuda_memory(sample), ==, rig->place == PLACE_CUDA_MEMORY);
    return image_from_sample(sample);
}

GstMessage *rig_wait(const Rig *rig, GstMessageType types)
{
    GstMessage *message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(rig->pipeline), PATIENCE,
                                                     types | GST_MESSAGE_ERROR);
    g_assert_nonnull(message);
    if (!(GST_MESSAGE_TYPE(message) & types))
        g_error("%s", gst_structure_to_string(gst_message_get_structure(message)));
    return message;
}

void rig_assert_error(const Rig *rig, const char *words)
{
    g_autoptr(GstMessage) first = rig_wait(rig, GST_MESSAGE_ERROR);
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(first, &error, NULL);
    if (!is_ours(first->src) || !strstr(error->message, words))
        g_error("%s: \"%s\" does not mention \"%s\"", GST_OBJECT_NAME(first->src), error->message,
                words);

    /* Sources add that they have stopped. */
    gst_element_set_state(rig->pipeline, GST_STATE_READY);
    GstBus *bus = GST_ELEMENT_BUS(rig->pipeline);
    for (GstMessage *later; (later = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR));) {
        g_assert_false(is_ours(later->src));
        gst_message_unref(later);
    }
}
