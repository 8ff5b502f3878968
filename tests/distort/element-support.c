#include "distort/element-support.h"

const CvisCamera lens = {160, 120, 100, 100, 79.5, 59.5, .distortion = {-0.25, 0.06}};

CvisImage noise(CvisFormat format, int width, int height)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(format);
    return image_random(format, width, height, random);
}

GstSample *rig_filter(Rig *rig, const CvisImage *image, GstBuffer *buffer)
{
    if (buffer)
        rig_push_buffer(rig, "in", rig_caps(rig, image), buffer);
    else
        rig_push(rig, image);
    return rig_pull(rig);
}

void assert_warps_as(Rig *rig, const CvisImage *input, const CvisDistortParams *params)
{
    const CvisMemory memory = rig->place == PLACE_CPU ? CVIS_MEMORY_HOST : CVIS_MEMORY_CUDA;
    g_auto(CvisImage) source = image_copy_to(input, memory);
    g_auto(CvisImage) wanted =
        image_new(input->format, params->output_width, params->output_height, memory);
    wanted.colorimetry = input->colorimetry;
    g_autoptr(CvisDistort) distort = distort_new(params);
    assert_ok(cvis_distort(distort, &source, &wanted, NULL));
    rig_push(rig, input);
    g_auto(CvisImage) got = rig_pull_image(rig);
    assert_images_equal(&got, &wanted);
}

double number_in(const GstStructure *fields, const char *name)
{
    double number = 0;
    g_assert_true(gst_structure_get_double(fields, name, &number));
    return number;
}

void numbers_in(const GstStructure *fields, const char *name, double *numbers, guint count)
{
    const GValue *array = gst_structure_get_value(fields, name);
    g_assert_cmpuint(gst_value_array_get_size(array), ==, count);
    for (guint index = 0; index < count; index++)
        numbers[index] = g_value_get_double(gst_value_array_get_value(array, index));
}
