/* The copy that threads share, on frames from a few bytes to many bands. */
#include "common/hostcopy.h"

#include "core/image.h"
#include "support/images.h"

typedef struct {
    const CvisImage *source, *target;
    int next;
} Progress;

static CvisStatus check_band(void *data, int top, int rows)
{
    Progress *progress = data;
    g_assert_cmpint(top, ==, progress->next);
    for (; progress->next < top + rows; progress->next++)
        g_assert_cmpmem(
            cvis_row(progress->target->planes[0], progress->next), progress->target->width,
            cvis_row(progress->source->planes[0], progress->next), progress->source->width);
    return CVIS_OK;
}

static void test_bands_are_whole(void)
{
    const int sizes[][2] = {{1, 1},      {641, 479},   {63, 16384},
                            {16384, 65}, {2049, 2047}, {5001, 4001}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++) {
        const int width = sizes[index][0];
        const int height = sizes[index][1];
        g_auto(CvisImage) source = image_random(CVIS_FORMAT_GRAY8, width, height, random);
        g_auto(CvisImage) other = image_random(CVIS_FORMAT_GRAY8, width, height, random);
        g_auto(CvisImage) target = image_copy_with_odd_pitch(&other, CVIS_MEMORY_HOST, random);
        Progress progress = {&source, &target, 0};
        assert_ok(gst_cvis_copy_on_host(source.planes[0], target.planes[0], width, height,
                                        check_band, &progress));
        g_assert_cmpint(progress.next, ==, height);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hostcopy/bands-are-whole", test_bands_are_whole);
    return g_test_run();
}
