/* cudanormalize in pipelines: caps, metas, properties and errors. */
#include <gst/base/base.h>
#include <gst/video/video.h>
#include <math.h>

#include "normalize/reference.h"
#include "support/rig.h"

static CvisImage noise(CvisFormat format, int width, int height)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    return image_random(format, width, height, random);
}

static GstSample *through(Rig *rig, const CvisImage *image)
{
    rig_push(rig, image);
    GstSample *sample = rig_pull(rig);
    g_assert_nonnull(sample);
    g_assert_cmpint(sample_is_in_cuda_memory(sample), ==, rig->place == PLACE_CUDA_MEMORY);
    return sample;
}

static double number_in(const GstStructure *fields, const char *name)
{
    double number = NAN;
    g_assert_true(gst_structure_get_double(fields, name, &number));
    return number;
}

static CvisLevels levels_of(GstSample *sample)
{
    const GValue *value =
        gst_structure_get_value(meta_fields(sample, "GstCvisNormalizeMeta"), "levels");
    CvisLevels levels;
    g_assert_cmpuint(gst_buffer_extract(gst_value_get_buffer(value), 0, &levels, sizeof levels), ==,
                     sizeof levels);
    return levels;
}

static void assert_tensor_matches(GstSample *sample, Frame form, int width, int height,
                                  const CvisNormalizeParams *params, const CvisImage *input)
{
    g_auto(Frame) output = frame_new(form, width, height, 0, CVIS_MEMORY_HOST);
    const size_t bytes = lay_out(&form, width, height, 0, CVIS_MEMORY_HOST, NULL);
    g_assert_cmpuint(gst_buffer_get_size(gst_sample_get_buffer(sample)), ==, bytes);
    gst_buffer_extract(gst_sample_get_buffer(sample), 0, output.tensor.data, bytes);
    assert_matches_definition(params, &(Frame){.image = *input}, &output);
}

static void test_network_input(Place place)
{
    g_auto(CvisImage) input = noise(CVIS_FORMAT_NV12, 192, 108);
    input.colorimetry = (CvisColorimetry){CVIS_MATRIX_BT709, .chroma_cosited_x = true};
    g_autoptr(Rig) rig =
        rig_new(place,
                "cudanormalize fit=letterbox channel-order=bgr pad-color=0xffff0000 "
                "mean=\"<0.1, 0.2, 0.3>\" std=0.5",
                "other/tensors,num_tensors=1,types=float32,dimensions=64:64:3:1");
    GstBuffer *buffer = rig_buffer(rig, &input);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", 30, 30, 60, 30);
    rig_push_buffer(rig, "in", rig_caps(rig, &input), buffer);
    g_autoptr(GstSample) sample = rig_pull(rig);

    CvisNormalizeParams params = cvis_normalize_params();
    params.fit = CVIS_FIT_LETTERBOX;
    params.pad.red = 1;
    params.mean = (CvisChannelValues){.count = 3, .values = {0.1, 0.2, 0.3}};
    params.deviation = (CvisChannelValues){.count = 1, .values = {0.5}};
    Frame form = tensor_form(CVIS_SAMPLE_FLOAT32, 3, true);
    form.tensor.bgr = true;
    assert_tensor_matches(sample, form, 64, 64, &params, &input);

    const GstStructure *meta = meta_fields(sample, "GstCvisNormalizeMeta");
    g_assert_cmpfloat(number_in(meta, "scale-x"), ==, 1.0 / 3);
    g_assert_cmpfloat(number_in(meta, "offset-y"), ==, 14);
    g_assert_cmpfloat(levels_of(sample).mean[2], ==, 0.3F);
    const GstVideoRegionOfInterestMeta *box =
        gst_buffer_get_video_region_of_interest_meta_id(gst_sample_get_buffer(sample), 0);
    g_assert_cmpmem(((guint[]){box->x, box->y, box->w, box->h}), 16, ((guint[]){10, 24, 20, 10}),
                    16);
}

static void test_tensor_types(Place place)
{
    const struct {
        const char *caps;
        Frame form;
        int width, height;
    } cases[] = {
        {"other/tensors", tensor_form(CVIS_SAMPLE_FLOAT32, 3, true), 4, 7},
        {"other/tensors,types=float16,dimensions=(string)9:5",
         tensor_form(CVIS_SAMPLE_FLOAT16, 1, true), 9, 5},
        {"other/tensors,types=uint8,dimensions=3:9:5", tensor_form(CVIS_SAMPLE_UINT8, 3, false), 9,
         5},
        {"other/tensors,types=int8,dimensions=4:4:7:1:0:0", tensor_form(CVIS_SAMPLE_INT8, 4, false),
         4, 7},
        {"other/tensors,types=uint16,dimensions=6:7:4:1", tensor_form(CVIS_SAMPLE_UINT16, 4, true),
         6, 7},
    };
    g_auto(CvisImage) input = noise(CVIS_FORMAT_BGRA, 4, 7);
    const CvisNormalizeParams params = cvis_normalize_params();
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(place, "cudanormalize", cases[index].caps);
        g_autoptr(GstSample) sample = through(rig, &input);
        assert_tensor_matches(sample, cases[index].form, cases[index].width, cases[index].height,
                              &params, &input);
    }
}

static void test_every_video_format(Place place)
{
    CvisNormalizeParams params = cvis_normalize_params();
    params.output_min = 200;
    params.output_max = 10;
    g_autoptr(Rig) rig = rig_new(place, "cudanormalize output-min=200 output-max=10", NULL);
    for (CvisFormat format = 0; format < IMAGE_FORMS; format++) {
        g_auto(CvisImage) input = noise(format, 35 + (int)format % 2, 9);
        rig_push(rig, &input);
        g_auto(CvisImage) output = rig_pull_image(rig);
        g_assert_cmpint(output.format, ==, format);
        assert_matches_definition(&params, &(Frame){.image = input}, &(Frame){.image = output});
    }
}

static void test_there_and_back(Place place)
{
    const char *const chains[] = {
        "cudanormalize",
        "cudanormalize ! video/x-raw,format=BGRA64_LE ! cudanormalize",
        "cudanormalize mean=imagenet std=imagenet channel-order=bgr ! "
        "other/tensors,types=float16,dimensions=33:9:4 ! "
        "cudanormalize mean=imagenet std=imagenet channel-order=bgr",
    };
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 33, 9);
    for (size_t index = 0; index < G_N_ELEMENTS(chains); index++) {
        g_autoptr(Rig) rig = rig_new(place, chains[index], "video/x-raw,format=RGBA");
        rig_push(rig, &input);
        g_auto(CvisImage) output = rig_pull_image(rig);
        assert_images_equal(&output, &input);
    }
}

static void test_sixteen_bit_color_is_gstreamers(void)
{
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGBA, 33, 9);
    g_autoptr(Rig) rig = rig_new(
        PLACE_CPU, "videoconvert dither=none ! video/x-raw,format=BGRA64_LE ! cudanormalize",
        "video/x-raw,format=RGBA");
    rig_push(rig, &input);
    g_auto(CvisImage) output = rig_pull_image(rig);
    assert_images_equal(&output, &input);
}

static void test_works_in_place(Place place)
{
    g_auto(CvisImage) input = noise(CVIS_FORMAT_GRAY8, 32, 8);
    g_autoptr(Rig) rig = rig_new(place, "cudanormalize input-max=100", NULL);
    GstBuffer *buffer = rig_buffer(rig, &input);
    const GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
    rig_push_buffer(rig, "in", rig_caps(rig, &input), buffer);
    g_autoptr(GstSample) sample = rig_pull(rig);
    g_assert_cmpfloat(levels_of(sample).input_max, ==, 100);
    if (place == PLACE_CPU)
        g_assert_true(gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0) == memory);
}

static CvisImage ramp(int low)
{
    const CvisImage image = image_new(CVIS_FORMAT_GRAY16, 64, 1, CVIS_MEMORY_HOST);
    for (int x = 0; x < 64; x++)
        ((uint16_t *)image.planes[0].data)[x] = x < 10 ? 0 : low + x - 10;
    return image;
}

static void test_auto_range_of_depth(Place place)
{
    g_autoptr(Rig) rig = rig_new(
        place, "cudanormalize input-kind=depth auto-range=true smoothing=0.75 colormap=viridis",
        NULL);
    g_auto(CvisImage) near = ramp(1000);
    g_auto(CvisImage) far = ramp(2000);
    g_autoptr(GstSample) first = through(rig, &near);
    g_autoptr(GstSample) second = through(rig, &far);
    g_assert_cmpfloat(levels_of(first).input_min, ==, 1000);
    g_assert_cmpfloat(levels_of(first).input_max, ==, 1053);
    g_assert_cmpfloat(levels_of(second).input_min, ==, 1250);
    g_assert_null(meta_fields(first, "GstCvisDepthMeta"));
    g_auto(CvisImage) picture = image_from_sample(first);
    const uint8_t (*pixels)[4] = picture.planes[0].data;
    g_assert_cmpmem(pixels[9], 8, "\0\0\0\xff\x44\x01\x54\xff", 8);

    GstPad *sink = GST_BASE_TRANSFORM_SINK_PAD(rig->element);
    gst_pad_send_event(sink, gst_event_new_stream_start("another camera"));
    g_object_set(rig->element, "output-min", 255.0, "output-max", 0.0, NULL);
    g_autoptr(GstSample) third = through(rig, &far);
    g_assert_cmpfloat(levels_of(third).input_min, ==, 2000);
    g_assert_cmpfloat(levels_of(third).output_min, ==, 255);
}

static void test_depth_stays_depth(Place place)
{
    g_auto(CvisImage) input = ramp(1500);
    g_autoptr(Rig) rig = rig_new(place, "cudanormalize input-kind=depth input-max=1000",
                                 "other/tensors,dimensions=21:1:1");
    g_autoptr(GstSample) sample = through(rig, &input);
    g_assert_cmpfloat_with_epsilon(number_in(meta_fields(sample, "GstCvisDepthMeta"), "scale"), 1,
                                   1e-12);
    float metres[21];
    gst_buffer_extract(gst_sample_get_buffer(sample), 0, metres, sizeof metres);
    for (int x = 0; x < 21; x++)
        g_assert_true(metres[x] == 0 || metres[x] > 1.499F);
    g_assert_cmpfloat_with_epsilon(metres[20], 1.552, 1e-6);
}

static void test_negotiation(void)
{
    /* The second and third are caps as NNStreamer's tensor_filter and tensor_sink state them. */
    const char *const cases[][3] = {
        {"format=I420,width=64,height=48", "ANY", "video/x-raw,format=I420,width=64,height=48"},
        {"format=RGB",
         "other/tensors,format=static,num_tensors=1,types=uint8,dimensions=3:30:20:1,framerate=[0/"
         "1,2147483647/1];"
         "other/tensors,format=static,num_tensors=1,types=uint8,dimensions=3:30:20:1:1:1:1:1",
         "other/tensors,types=uint8,dimensions=3:30:20:1,framerate=30/1"},
        {"format=GRAY8,width=64,height=48",
         "other/tensor,framerate=[0/1,2147483647/1];other/"
         "tensors,format={static,flexible},framerate=[0/1,2147483647/1]",
         "other/tensors,format=static,num_tensors=1,types=float32,dimensions=64:48:1:1"},
        {"format=RGB", "other/tensors;video/x-raw,format={GRAY8,BGRx}", "video/x-raw,format=BGRx"},
        {"format=RGB,width=64,height=48", "video/x-raw,height=24", "video/x-raw,width=32"},
        {"format=RGB,width=48,height=64", "video/x-raw,width=[1,32],height=[1,32]",
         "video/x-raw,width=24,height=32"},
        {"format=RGB,width=90,height=72,pixel-aspect-ratio=64/45",
         "video/x-raw,pixel-aspect-ratio=1/1", "video/x-raw,width=128,height=72"},
        {"format=RGB,width=90,height=72,pixel-aspect-ratio=64/45",
         "video/x-raw,height=36,pixel-aspect-ratio=1/1", "video/x-raw,width=64"},
        {"format=RGB,width=90,height=72,pixel-aspect-ratio=64/45", "video/x-raw,height=36",
         "video/x-raw,width=45,pixel-aspect-ratio=64/45"},
        {"format=NV12,width=1280,height=720,colorimetry=bt709", "video/x-raw,format=I420,width=64",
         "video/x-raw,height=36,colorimetry=bt709,chroma-site=jpeg"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_launch(PLACE_CPU,
                                        "videotestsrc num-buffers=1 ! video/x-raw,%s ! "
                                        "cudanormalize ! appsink name=out caps=\"%s\"",
                                        cases[index][0], cases[index][1]);
        g_autoptr(GstSample) sample = rig_pull(rig);
        assert_caps_within(sample, cases[index][2]);
    }
}

static void test_errors(Place place)
{
    const char *const cases[][3] = {
        {"cudanormalize input-min=7 input-max=7", NULL, "from 7 to 7 is empty"},
        {"cudanormalize input-min=7 input-max=7 output-min=7 output-max=7", NULL, "is empty"},
        {"cudanormalize std=1,0,1", "other/tensors", "deviation is 0"},
        {"cudanormalize mean=1,2,3,4", "other/tensors", "4 values"},
        {"cudanormalize mean=0.5x%s", "other/tensors", "\"0.5x%s\""},
        {"cudanormalize mean=nan", "other/tensors", "the mean"},
        {"cudanormalize colormap=turbo", "video/x-raw,format=GRAY8", "not grey"},
        {"cudanormalize", "other/tensors,dimensions=8:8:2", "2 channels"},
        {"cudanormalize", "other/tensors,dimensions=8:8:3:2", "8:8:3:2"},
        {"cudanormalize", "other/tensors,dimensions=8:8", "give three"},
        {"cudanormalize", "other/tensors,dimensions=20000:8:3", "20000x8"},
    };
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGB, 8, 8);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(place, cases[index][0], cases[index][1]);
        rig_push(rig, &input);
        rig_assert_error(rig, cases[index][2]);
    }
}

/* Any text gives a frame or an error that names the mean. */
static void test_fuzzed_values(void)
{
    const char *const pieces[] = {"<", ">",   ",", " ",     "0.5", "-", "1e",
                                  "9", "inf", ".", "frame", "é",   "%n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) input = noise(CVIS_FORMAT_RGB, 8, 8);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 7); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, "cudanormalize", "other/tensors");
        g_object_set(rig->element, "mean", text->str, NULL);
        rig_push(rig, &input);
        GstBus *bus = GST_ELEMENT_BUS(rig->pipeline);
        g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
            bus, 60 * GST_SECOND, GST_MESSAGE_ERROR | GST_MESSAGE_ASYNC_DONE);
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            g_autoptr(GError) error = NULL;
            gst_message_parse_error(message, &error, NULL);
            g_assert_nonnull(strstr(error->message, "mean"));
            gst_element_set_state(rig->pipeline, GST_STATE_NULL);
        }
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/cudanormalize/network-input", test_network_input);
    add_test_in_each_place("/cudanormalize/tensor-types", test_tensor_types);
    add_test_in_each_place("/cudanormalize/every-video-format", test_every_video_format);
    add_test_in_each_place("/cudanormalize/there-and-back", test_there_and_back);
    add_test_in_each_place("/cudanormalize/works-in-place", test_works_in_place);
    add_test_in_each_place("/cudanormalize/auto-range-of-depth", test_auto_range_of_depth);
    add_test_in_each_place("/cudanormalize/depth-stays-depth", test_depth_stays_depth);
    add_test_in_each_place("/cudanormalize/errors", test_errors);
    g_test_add_func("/cudanormalize/sixteen-bit-color", test_sixteen_bit_color_is_gstreamers);
    g_test_add_func("/cudanormalize/negotiation", test_negotiation);
    g_test_add_func("/cudanormalize/fuzzed-values", test_fuzzed_values);
    return g_test_run();
}
