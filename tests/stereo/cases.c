/* Faults that people meet in other matchers, for every preset. The GPU does them where there is
 * one. */
#include <math.h>

#include "core/image.h"
#include "support/score.h"

static CvisStereoParams with_range(const void *preset, int min_disparity, int disparities)
{
    CvisStereoParams params = cvis_stereo_params(GPOINTER_TO_INT(preset));
    params.min_disparity = min_disparity;
    params.disparities = disparities;
    return params;
}

static Surface wall(float disparity, float contrast)
{
    return (Surface){.disparity = disparity, .colour = {140, 130, 120}, .contrast = contrast};
}

/* Of the visible pixels that lie 8 px inside the image. */
typedef struct {
    double valid;
    double mean_error, within_quarter, near_whole; /* of the valid ones */
} Tally;

static Tally tally(const Scene *scene, const CvisStereoParams *params)
{
    g_auto(CvisImage) disparity = match_pair(params, &scene->left, &scene->right, fastest_memory());
    Tally sums = {0};
    int visible = 0;
    for (int y = 8; y < disparity.height - 8; y++) {
        for (int x = 8; x < disparity.width - 8; x++) {
            const float found = disparity_at(&disparity, params->min_disparity, x, y);
            const float error =
                fabsf(found - ((const float *)cvis_row(scene->truth.planes[0], y))[x]);
            if (!((const uint8_t *)cvis_row(scene->visible.planes[0], y))[x])
                continue;
            visible++;
            if (isnan(found))
                continue;
            sums.valid++;
            sums.mean_error += error;
            sums.within_quarter += error <= 0.25F;
            sums.near_whole += fabsf(found - roundf(found)) < 0.06F;
        }
    }
    return (Tally){sums.valid / visible, sums.mean_error / sums.valid,
                   sums.within_quarter / sums.valid, sums.near_whole / sums.valid};
}

static void assert_finds_wall(int width, float disparity, const CvisStereoParams *params)
{
    const Surface surface = wall(disparity, 60);
    g_auto(Scene) scene = scene_draw(width, 60, &surface, 1, 1);
    const Tally result = tally(&scene, params);
    g_assert_cmpfloat(result.valid, >, 0.97);
    g_assert_cmpfloat(result.within_quarter, >, 0.99);
}

static void test_shifts(const void *preset)
{
    const int cases[][3] = {{-20, -32, 64}, {0, 0, 64}, {0, -8, 16}, {520, 500, 40}, {520, 0, 600}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        const CvisStereoParams params = with_range(preset, cases[index][1], cases[index][2]);
        assert_finds_wall(200 + abs(cases[index][0]), (float)cases[index][0], &params);
    }
}

static void test_ranges(const void *preset)
{
    const int ranges[] = {1, 48, 100, 300};
    for (size_t index = 0; index < G_N_ELEMENTS(ranges); index++) {
        const int last = ranges[index] - 1;
        const CvisStereoParams params = with_range(preset, 0, ranges[index]);
        assert_finds_wall(200 + last, (float)last, &params);

        /* Just past the range, a rounded-up one would find it. */
        const Surface beyond = wall((float)last + 3, 60);
        g_auto(Scene) scene = scene_draw(200 + last, 60, &beyond, 1, 1);
        g_auto(CvisImage) disparity =
            match_pair(&params, &scene.left, &scene.right, fastest_memory());
        for (int y = 0; y < disparity.height; y++)
            for (int x = 0; x < disparity.width; x++)
                g_assert_false(disparity_at(&disparity, 0, x, y) > (float)last + 0.5F);
    }
    const CvisStereoParams wider_than_image = with_range(preset, 0, 1024);
    assert_finds_wall(150, 12, &wider_than_image);
}

static void test_subpixel(const void *preset)
{
    const CvisStereoParams params = with_range(preset, 0, 32);
    for (int quarters = 1; quarters <= 3; quarters++) {
        const Surface surface = wall(10 + (float)quarters / 4, 60);
        g_auto(Scene) scene = scene_draw(240, 120, &surface, 1, 1);
        const Tally result = tally(&scene, &params);
        g_test_message("10 + %d/4: mean error %.3f", quarters, result.mean_error);
        g_assert_cmpfloat(result.valid, >, 0.97);
        g_assert_cmpfloat(result.mean_error, <, 0.1);
        g_assert_cmpfloat(result.within_quarter, >, 0.9);
        g_assert_cmpfloat(result.near_whole, <, 0.05);
    }
}

/* One matcher gets a scene and then a blank frame, into an image full of noise. */
static void test_every_pixel_written(const void *preset)
{
    const int sizes[][2] = {{1241, 375}, {17, 9}, {1, 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const CvisStereoParams params = with_range(preset, 0, 20);
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++) {
        const int width = sizes[index][0];
        const int height = sizes[index][1];
        const Surface blank = wall(0, 0);
        g_auto(Scene) room = scene_room(width, height, 20);
        g_auto(Scene) nothing = scene_draw(width, height, &blank, 1, 0);
        CvisStereo *stereo = NULL;
        assert_ok(cvis_stereo_new(&params, width, height, fastest_memory(), &stereo));
        for (int frame = 0; frame < 2; frame++) {
            const Scene *scene = frame ? &nothing : &room;
            g_auto(CvisImage) left = image_copy_to(&scene->left, fastest_memory());
            g_auto(CvisImage) right = image_copy_to(&scene->right, fastest_memory());
            g_auto(CvisImage) noise = image_random(CVIS_FORMAT_GRAY16, width, height, random);
            g_auto(CvisImage) disparity = image_copy_to(&noise, fastest_memory());
            assert_ok(cvis_stereo_match(stereo, &left, &right, &disparity, NULL));
            g_auto(CvisImage) expected = match_pair(&params, &left, &right, fastest_memory());
            assert_images_equal(&disparity, &expected);
        }
        cvis_stereo_free(stereo);
    }
}

static void test_extreme_penalties(const void *preset)
{
    for (int corner = 0; corner < 4; corner++) {
        CvisStereoParams params = with_range(preset, 0, 48);
        params.step_penalty_x = params.step_penalty_y = corner & 1 ? 1000 : 0;
        params.jump_penalty_x = params.jump_penalty_y = corner & 2 ? 1500 : 0;
        params.census_weight = 12;
        params.slope_weight = 8;
        params.luma_weight = 2;
        params.uniqueness = 0;
        const Surface surface = wall(20, 90);
        g_auto(Scene) scene = scene_draw(300, 200, &surface, 1, 0);
        const Tally result = tally(&scene, &params);
        g_assert_cmpfloat(result.valid * result.within_quarter, >, 0.9);
    }
}

static double valid_share(const CvisImage *disparity, int left, int top, int right, int bottom)
{
    int valid = 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            valid += !isnan(disparity_at(disparity, 0, x, y));
    return (double)valid / ((right - left) * (bottom - top));
}

static void test_blank(const void *preset)
{
    const CvisStereoParams params = with_range(preset, 0, 64);
    const float noises[] = {0, 0.3F, 1, 2, 6};
    const Surface surfaces[] = {
        wall(0, 0),
        {.y = 160,
         .width = 500,
         .height = 100,
         .disparity = 40,
         .colour = {120, 120, 120},
         .contrast = 60},
        {.x = 190,
         .y = 40,
         .width = 20,
         .height = 200,
         .disparity = 40,
         .colour = {90, 90, 90},
         .contrast = 60},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(noises); index++) {
        g_auto(Scene) sky = scene_draw(400, 240, surfaces, 1, noises[index]);
        g_auto(CvisImage) nothing = match_pair(&params, &sky.left, &sky.right, fastest_memory());
        g_assert_cmpfloat(valid_share(&nothing, 0, 0, 400, 240), <, 0.02);

        g_auto(Scene) scene = scene_draw(400, 240, surfaces, G_N_ELEMENTS(surfaces), noises[index]);
        g_auto(CvisImage) disparity =
            match_pair(&params, &scene.left, &scene.right, fastest_memory());
        g_assert_cmpfloat(valid_share(&disparity, 50, 165, 400, 240), >, 0.95);
        g_assert_cmpfloat(valid_share(&disparity, 0, 0, 180, 150), <, 0.03);
        g_assert_cmpfloat(valid_share(&disparity, 220, 0, 400, 150), <, 0.03);
    }
}

static void assert_pole(const CvisStereoParams *params, int width, Surface pole)
{
    pole.x = 120;
    pole.width = (float)width;
    pole.height = 200;
    pole.disparity = 30;
    const Surface surfaces[] = {wall(6, 60), pole};
    g_auto(Scene) scene = scene_draw(240, 120, surfaces, 2, 1);
    g_auto(CvisImage) disparity = match_pair(params, &scene.left, &scene.right, fastest_memory());
    int near = 0;
    int floating = 0;
    int stray = 0; /* the rim of an occlusion may be a few pixels off */
    for (int y = 0; y < disparity.height; y++) {
        for (int x = 40; x < disparity.width; x++) {
            const float found = disparity_at(&disparity, 0, x, y);
            near += fabsf(found - 30) <= 1;
            floating += found > 10 && found < 28;
            stray += found > 8 && found <= 10;
        }
    }
    g_test_message("a pole of %d px reads as %.1f", width, near / 120.0);
    g_assert_cmpfloat(near / 120.0, >=, width - 1);
    g_assert_cmpfloat(near / 120.0, <=, width + 2);
    g_assert_cmpint(floating, ==, 0);
    g_assert_cmpint(stray, <, disparity.height / 10);
}

static void test_thin_pole(const void *preset)
{
    const CvisStereoParams params = with_range(preset, 0, 64);
    for (int width = 3; width <= 12; width *= 2) {
        assert_pole(&params, width, (Surface){.colour = {40, 40, 50}, .contrast = 10});
        assert_pole(&params, width + 1, (Surface){.colour = {200, 170, 120}, .contrast = 60});
    }
}

/* Shares of the stripes that the whole range can see. */
typedef struct {
    double right, wrong;
} Shares;

static Shares match_stripes(const CvisStereoParams *params, Surface stripes, float behind)
{
    const Surface surfaces[] = {stripes, wall(behind, 60)};
    g_auto(Scene) scene = scene_draw(400, 200, surfaces, stripes.width > 0 ? 2 : 1, 1.5F);
    g_auto(CvisImage) disparity = match_pair(params, &scene.left, &scene.right, fastest_memory());
    Shares counts = {0};
    for (int y = 40; y < 160; y++) {
        for (int x = 120; x < 340; x++) {
            const float error = fabsf(disparity_at(&disparity, 0, x, y) - stripes.disparity);
            counts.right += error <= 1;
            counts.wrong += error > 1;
        }
    }
    const Shares shares = {counts.right / (120 * 220), counts.wrong / (120 * 220)};
    g_test_message("stripes of %.1f px at %.1f: %.3f right, %.3f wrong", stripes.period,
                   stripes.disparity, shares.right, shares.wrong);
    return shares;
}

static void test_repeating_patterns(const void *preset)
{
    const CvisStereoParams params = with_range(preset, 0, 64);
    const float periods[] = {8, 12, 17.3F, 26};
    for (size_t index = 0; index < G_N_ELEMENTS(periods); index++) {
        Surface stripes = wall(30, 60);
        stripes.period = periods[index];
        /* With no end in view, nothing says which period is meant. */
        g_assert_cmpfloat(match_stripes(&params, stripes, 0).wrong, <, 0.01);

        stripes.x = 120;
        stripes.y = 40;
        stripes.width = 220;
        stripes.height = 120;
        const Shares on_a_wall = match_stripes(&params, stripes, 30);
        g_assert_cmpfloat(on_a_wall.right, >, 0.95);
        g_assert_cmpfloat(on_a_wall.wrong, <, 0.01);
        g_assert_cmpfloat(match_stripes(&params, stripes, 9).wrong, <, 0.05);
    }

    /* The periods on either side are out of the range. */
    Surface wide = wall(30, 60);
    wide.period = 40;
    g_assert_cmpfloat(match_stripes(&params, wide, 0).right, >, 0.95);
}

static void develop(const CvisImage *image, float gain, float gamma)
{
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = cvis_row(image->planes[0], y);
        for (int sample = 0; sample < 4 * image->width; sample++)
            row[sample] = (uint8_t)lrintf(255 * gain * powf((float)row[sample] / 255, gamma));
    }
}

static Score score_of(const Scene *scene, const CvisImage *right, const CvisStereoParams *params)
{
    g_auto(CvisImage) disparity = match_pair(params, &scene->left, right, fastest_memory());
    const Score score = score_disparity(&disparity, &scene->truth, &scene->visible, BAD_OVER_1_PX);
    g_test_message("bad %.2f, density %.1f", score.bad, score.density);
    return score;
}

static void test_exposure(const void *preset)
{
    const CvisStereoParams params = with_range(preset, 0, 48);
    g_auto(Scene) scene = scene_room(400, 240, 48);
    const Score equal = score_of(&scene, &scene.right, &params);
    g_assert_cmpfloat(equal.bad, <, 3);
    const float settings[][2] = {{0.7F, 1}, {1, 1.4F}, {1, 0.7F}};
    for (size_t index = 0; index < G_N_ELEMENTS(settings); index++) {
        g_auto(CvisImage) right = image_copy_to(&scene.right, CVIS_MEMORY_HOST);
        develop(&right, settings[index][0], settings[index][1]);
        const Score unequal = score_of(&scene, &right, &params);
        g_assert_cmpfloat(unequal.bad, <, equal.bad + 1);
        g_assert_cmpfloat(unequal.density, >, equal.density - 3);
    }
}

static void test_rows_out(const void *preset)
{
    CvisStereoParams params = with_range(preset, 0, 48);
    params.align_eyes = 1;
    g_auto(Scene) scene = scene_room(400, 240, 48);
    g_auto(CvisImage) dropped = image_copy_to(&scene.right, CVIS_MEMORY_HOST);
    for (int y = 2; y < dropped.height; y++)
        memcpy(cvis_row(dropped.planes[0], y), cvis_row(scene.right.planes[0], y - 2),
               4 * (size_t)dropped.width);
    const double level = score_of(&scene, &scene.right, &params).bad;
    g_assert_cmpfloat(score_of(&scene, &dropped, &params).bad, <, level + 1.5);
    params.align_eyes = 0;
    g_assert_cmpfloat(score_of(&scene, &dropped, &params).bad, >, level + 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {
        {"shifts", test_shifts},
        {"ranges", test_ranges},
        {"subpixel", test_subpixel},
        {"every-pixel-written", test_every_pixel_written},
        {"extreme-penalties", test_extreme_penalties},
        {"blank", test_blank},
        {"thin-pole", test_thin_pole},
        {"repeating-patterns", test_repeating_patterns},
        {"exposure", test_exposure},
        {"rows-out", test_rows_out},
    };
    for (int preset = CVIS_STEREO_FAST; preset <= CVIS_STEREO_QUALITY; preset++) {
        for (size_t index = 0; index < G_N_ELEMENTS(tests); index++) {
            g_autofree char *path =
                g_strdup_printf("/stereo/%s/%s", preset_names[preset], tests[index].name);
            g_test_add_data_func(path, GINT_TO_POINTER(preset), tests[index].run);
        }
    }
    g_test_set_nonfatal_assertions();
    return g_test_run();
}
