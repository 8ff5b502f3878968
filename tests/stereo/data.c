/* Accuracy on real scenes must not get worse. */
#include "support/data-sets.h"

static DataSets *data;

static bool skip_without_data(void)
{
    if (!data)
        g_test_skip("CUDAVISION_DATA has no stereo scenes");
    return !data;
}

static void test_preset(const void *pointer)
{
    if (skip_without_data())
        return;
    const double most_bad[PRESETS] = {7.3, 5.5, 4.5};
    const int preset = GPOINTER_TO_INT(pointer);
    const Score mean = data_sets_score(data, cvis_stereo_params(preset), fastest_memory()).mean;
    g_assert_cmpfloat(mean.bad, <=, most_bad[preset]);
    g_assert_cmpfloat(mean.density, >=, 90);
    g_assert_cmpfloat(mean.bad_kept, <=, 4);
}

static void test_middlebury_table(void)
{
    if (!skip_without_data())
        g_assert_cmpfloat(
            data_sets_middlebury_table(data, ad_census_params(), fastest_memory()).mean, <, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(DataSets) owner = data = data_sets_read();
    for (int preset = 0; preset < PRESETS; preset++) {
        g_autofree char *path = g_strconcat("/stereo/data/", preset_names[preset], NULL);
        g_test_add_data_func(path, GINT_TO_POINTER(preset), test_preset);
    }
    g_test_add_func("/stereo/data/middlebury-table", test_middlebury_table);
    return g_test_run();
}
