#include "core/border.h"

#include <limits.h>

#include "core/layer.h"
#include "core/random.h"
#include "support/images.h"

static void test_patterns(void)
{
    static const char *const rows[] = {
        [CVIS_BORDER_CONSTANT] = "........abc........",
        [CVIS_BORDER_EXTEND] = "aaaaaaaaabccccccccc",
        [CVIS_BORDER_REFLECT] = "baabccbaabccbaabccb",
        [CVIS_BORDER_REFLECT_101] = "abcbabcbabcbabcbabc",
        [CVIS_BORDER_WRAP] = "bcabcabcabcabcabcab",
        [CVIS_BORDER_WRAP_X] = "bcabcabcabcabcabcab",
        [CVIS_BORDER_IGNORE] = "........abc........",
    };
    static const char names[] = ".abc";
    for (CvisBorder border = 0; border <= CVIS_BORDER_IGNORE; border++) {
        const char *column = rows[border == CVIS_BORDER_WRAP_X ? CVIS_BORDER_EXTEND : border];
        for (int at = -8; at <= 10; at++) {
            g_assert_cmpint(names[cvis_border_x(border, at, 3) + 1], ==, rows[border][at + 8]);
            g_assert_cmpint(names[cvis_border_y(border, at, 3) + 1], ==, column[at + 8]);
        }
    }
}

static void test_any_distance(void)
{
    static const int positions[] = {INT_MIN, -100001, -1, 5, 100001, INT_MAX};
    for (CvisBorder border = CVIS_BORDER_EXTEND; border <= CVIS_BORDER_WRAP_X; border++)
        for (int size = 1; size <= 5; size++)
            for (size_t index = 0; index < G_N_ELEMENTS(positions); index++)
                g_assert_cmpuint(cvis_border_x(border, positions[index], size), <, size);
}

static void assert_color(CvisFormat format, int layer, CvisColor color, float first, float second)
{
    const CvisImage image = {.format = format};
    float samples[CVIS_MAX_CHANNELS];
    cvis_layer_color(&image, layer, color, samples);
    g_assert_cmpfloat(samples[0], ==, first);
    if (second >= 0)
        g_assert_cmpfloat(samples[1], ==, second);
}

static void test_colors(void)
{
    const CvisColor black = {0, 0, 0, 1};
    const CvisColor red = {1, 0, 0, 1};
    assert_color(CVIS_FORMAT_NV12, 0, black, 16, -1);
    assert_color(CVIS_FORMAT_P010, 1, black, 32768, 32768);
    assert_color(CVIS_FORMAT_YUY2, 1, red, 90, 240);
    assert_color(CVIS_FORMAT_I420, 2, red, 240, -1);
    assert_color(CVIS_FORMAT_RGB, 0, red, 255, 0);
    assert_color(CVIS_FORMAT_BGRA, 0, red, 0, 0);
    assert_color(CVIS_FORMAT_GRAY16, 0, (CvisColor){1, 1, 1, 1}, 65535, -1);
    assert_color(CVIS_FORMAT_GRAY_F32, 0, (CvisColor){-3, -3, -3, 1}, -3, -1);
}

static void test_random_is_uniform(void)
{
    int bins[10] = {0};
    for (int frame = 0; frame < 10000; frame++)
        bins[(int)cvis_random_uniform(1, frame, 0, 0, 10)]++;
    for (int bin = 0; bin < 10; bin++)
        g_assert_cmpint(cvis_abs(bins[bin] - 1000), <, 120);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/border/patterns", test_patterns);
    g_test_add_func("/border/any-distance", test_any_distance);
    g_test_add_func("/border/colors", test_colors);
    g_test_add_func("/random/uniform", test_random_is_uniform);
    return g_test_run();
}
