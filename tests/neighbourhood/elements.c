/* The elements must give what the library does, which the other tests hold to the definitions. */
#include <cudavision/blur.h>
#include <cudavision/morphology.h>

#include "support.h"
#include "support/rig.h"

static CvisImage morphed(const CvisMorphologyParams *params, const CvisImage *input)
{
    const CvisImage output = image_copy_to(input, CVIS_MEMORY_HOST);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    assert_ok(cvis_morphology(params, input, &output, scratch, NULL));
    return output;
}

static CvisImage blurred(const CvisBlurParams *params, const CvisImage *input)
{
    const CvisImage output = image_copy_to(input, CVIS_MEMORY_HOST);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    assert_ok(cvis_blur(params, input, &output, scratch, NULL));
    return output;
}

/* Takes `expected`. */
static void assert_gives(Rig *rig, const CvisImage *input, CvisImage expected, int levels)
{
    rig_push(rig, input);
    g_auto(CvisImage) actual = rig_pull_image(rig);
    assert_within(&actual, &expected, levels);
    cvis_image_free(&expected);
}

static void test_every_format(Place place)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    CvisMorphologyParams morphology = cvis_morphology_params();
    morphology.operation = CVIS_MORPHOLOGY_BLACK_HAT;
    morphology.shape = CVIS_SHAPE_ELLIPSE;
    morphology.width = 9;
    morphology.height = 5;
    morphology.iterations = 2;
    const CvisBlurParams blur = {.sigma = 1.5, .border_color = {1, 0, 0, 1}};
    g_autoptr(Rig) morphing = rig_new(
        place, "cudamorphology operation=black-hat shape=ellipse size=9 size-y=5 iterations=2",
        NULL);
    g_autoptr(Rig) blurring =
        rig_new(place, "cudablur sigma=1.5 border=constant border-color=0xffff0000", NULL);
    for (CvisFormat format = 0; format < CVIS_FORMAT_COUNT; format++) {
        g_auto(CvisImage) input = image_random(format, 67 + (int)format, 41, random);
        assert_gives(morphing, &input, morphed(&morphology, &input), 0);
        assert_gives(blurring, &input, blurred(&blur, &input), 1);
    }
}

static void test_changes_while_playing(Place place)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY8, 90, 50, random);
    g_autoptr(Rig) rig = rig_new(place, "cudamorphology", NULL);
    CvisMorphologyParams params = cvis_morphology_params();
    assert_gives(rig, &input, morphed(&params, &input), 0);

    g_object_set(rig->element, "mask", "1100/0001", NULL);
    assert_ok(cvis_morphology_parse_mask("1100/0001", &params));
    assert_gives(rig, &input, morphed(&params, &input), 0);

    g_object_set(rig->element, "mask", NULL, "size", 60, NULL);
    params.shape = CVIS_SHAPE_RECTANGLE;
    params.width = params.height = 60;
    assert_gives(rig, &input, morphed(&params, &input), 0);
}

static void test_random_draws(Place place)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_NV12, 64, 48, random);
    g_autoptr(Rig) morphing = rig_new(place, "cudamorphology random-size=6 seed=5", NULL);
    g_autoptr(Rig) blurring = rig_new(place, "cudablur sigma=2 random-sigma=1.5 seed=5", NULL);
    CvisMorphologyParams morphology = cvis_morphology_params();
    CvisBlurParams blur = cvis_blur_params();
    morphology.random_size = 6;
    blur.sigma = 2;
    blur.random_sigma = 1.5;
    morphology.seed = blur.seed = 5;
    for (; blur.frame < 6; blur.frame++, morphology.frame++) {
        assert_gives(morphing, &input, morphed(&morphology, &input), 0);
        assert_gives(blurring, &input, blurred(&blur, &input), 1);
    }
}

static void test_holes_in_a_wall_stay_as_they_are(Place place)
{
    static const char *const methods[] = {"gaussian size=9", "box size=40", "median size=5"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) wall = image_new(CVIS_FORMAT_GRAY16, 70, 50, CVIS_MEMORY_HOST);
    sprinkle(&wall, 2500, 1, random);
    sprinkle(&wall, 0, 2, random);
    for (size_t index = 0; index < G_N_ELEMENTS(methods); index++) {
        g_autofree char *element =
            g_strconcat("cudablur input-kind=depth method=", methods[index], NULL);
        g_autoptr(Rig) rig = rig_new(place, element, NULL);
        assert_gives(rig, &wall, image_copy_to(&wall, CVIS_MEMORY_HOST), 0);
    }
}

static void test_a_gradient_is_no_depth(Place place)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) depth = image_random(CVIS_FORMAT_GRAY16, 16, 16, random);
    g_autoptr(Rig) rig = rig_new(place, "cudamorphology input-kind=depth", NULL);
    for (int operation = 0; operation <= CVIS_MORPHOLOGY_BLACK_HAT; operation++) {
        g_object_set(rig->element, "operation", operation, NULL);
        rig_push(rig, &depth);
        g_autoptr(GstSample) sample = rig_pull(rig);
        const bool is_depth =
            gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), "GstCvisDepthMeta");
        g_assert_cmpint(is_depth, ==, operation < CVIS_MORPHOLOGY_GRADIENT);
    }
}

/* All channels of a frame get one draw, and each its part of the border's colour. */
static void test_planar_tensor(Place place)
{
    enum {
        SIDE = 20
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) planes = image_random(CVIS_FORMAT_GRAY_F32, SIDE, 3 * SIDE, random);
    g_autoptr(Rig) rig =
        rig_new(place, "cudablur random-size=10 border=constant border-color=0xff00ff00", NULL);
    GstCaps *caps = rig_caps(rig, &planes);
    gst_caps_set_simple(caps, "dimensions", G_TYPE_STRING, "20:20:3:1", NULL);
    rig_push_buffer(rig, "in", caps, rig_buffer(rig, &planes));
    g_autoptr(GstSample) sample = rig_pull(rig);
    float values[3][SIDE][SIDE];
    g_assert_cmpuint(gst_buffer_extract(gst_sample_get_buffer(sample), 0, values, sizeof values),
                     ==, sizeof values);
    for (int channel = 0; channel < 3; channel++) {
        const float level = channel == 1 ? 1 : 0;
        const CvisBlurParams params = {.random_size = 10, .border_color = {level, level, level, 1}};
        CvisImage plane;
        assert_ok(cvis_image_view(&planes, 0, channel * SIDE, SIDE, SIDE, &plane));
        g_auto(CvisImage) expected = blurred(&params, &plane);
        plane.planes[0] = (CvisPlane){values[channel], sizeof values[0][0]};
        assert_within(&plane, &expected, 1);
    }
}

static void test_errors(void)
{
    static const char *const cases[][2] = {
        {"cudamorphology mask=000/000", "empty"},
        {"cudamorphology mask=\"\"", "empty"},
        {"cudamorphology mask=010/11", "row 2"},
        {"cudamorphology size=256", "to 255"},
        {"cudamorphology size=33 shape=ellipse", "to 31"},
        {"cudamorphology iterations=101", "iterations"},
        {"cudablur size=4", "odd"},
        {"cudablur method=box size=300", "to 255"},
        {"cudablur sigma=100", "to 42"},
        {"cudablur method=median size=7", "3 or 5"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) input = image_random(CVIS_FORMAT_GRAY8, 8, 8, random);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Rig) rig = rig_new(PLACE_CPU, cases[index][0], NULL);
        rig_push(rig, &input);
        rig_assert_error(rig, cases[index][1]);
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    add_test_in_each_place("/neighbourhood/every-format", test_every_format);
    add_test_in_each_place("/neighbourhood/changes-while-playing", test_changes_while_playing);
    add_test_in_each_place("/neighbourhood/random-draws", test_random_draws);
    add_test_in_each_place("/neighbourhood/holes-in-a-wall", test_holes_in_a_wall_stay_as_they_are);
    add_test_in_each_place("/neighbourhood/gradient-of-depth", test_a_gradient_is_no_depth);
    add_test_in_each_place("/neighbourhood/planar-tensor", test_planar_tensor);
    g_test_add_func("/neighbourhood/errors", test_errors);
    return g_test_run();
}
