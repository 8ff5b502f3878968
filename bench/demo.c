/* cudavision-demo FILE.png [PRESET]: matches a generated room, and pictures it beside its
 * disparity. */
#include <cudavision/colormap.h>
#include <stdio.h>

#include "stereo-matcher.h"
#include "support/png-files.h"

enum {
    WIDTH = 1280,
    HEIGHT = 720,
    DISPARITIES = 128
};

static void write_picture(const Scene *scene, const CvisImage *disparity, const char *path)
{
    g_auto(CvisImage) picture = image_new(CVIS_FORMAT_RGBA, 2 * WIDTH, HEIGHT, CVIS_MEMORY_HOST);
    CvisImage half;
    assert_ok(cvis_image_view(&picture, 0, 0, WIDTH, HEIGHT, &half));
    assert_ok(cvis_image_copy(&scene->left, &half, NULL));
    assert_ok(cvis_image_view(&picture, WIDTH, 0, WIDTH, HEIGHT, &half));
    assert_ok(cvis_colormap(disparity, 0, DISPARITIES * CVIS_DISPARITY_SCALE, &half, NULL));
    image_write_png(&picture, path);
}

int main(int argc, char **argv)
{
    int preset = argc > 2 ? 0 : CVIS_STEREO_BALANCED;
    while (argc > 2 && preset < PRESETS && !g_str_equal(argv[2], preset_names[preset]))
        preset++;
    if (argc < 2 || preset == PRESETS) {
        g_printerr("Usage: %s FILE.png [fast|balanced|quality]\n", argv[0]);
        return 2;
    }
    g_auto(Scene) scene = scene_room(WIDTH, HEIGHT, DISPARITIES);
    g_auto(BenchMatcher) matcher = bench_matcher_new(&scene, preset, fastest_memory());
    const double milliseconds = bench_matcher_milliseconds(&matcher);
    g_auto(CvisImage) disparity = image_copy_to(&matcher.disparity, CVIS_MEMORY_HOST);
    const Score score = score_disparity(&disparity, &scene.truth, &scene.visible, BAD_OVER_1_PX);
    write_picture(&scene, &disparity, argv[1]);

    printf("Matched a generated room of %dx%d over %d disparities on the %s, preset %s:\n", WIDTH,
           HEIGHT, DISPARITIES, gpu_present() ? "GPU" : "CPU (there is no GPU)",
           preset_names[preset]);
    printf("  %.1f frames a second\n", 1000 / milliseconds);
    printf("  %.2f %% of the visible pixels are over 1 px from the truth; %.1f %% are valid\n",
           score.bad, score.density);
    printf("The picture is %s\n", argv[1]);
    return 0;
}
