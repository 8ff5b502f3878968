/* The stored form of the meta, and its reader on damaged ones. */
#include <cudavision/gst/tilestats-meta.h>

#include "support/rig.h"

/* Version 1 as it was first written, with the floats 1 to 6. It must always open. */
static const char stored[] =
    GST_CVIS_TILE_STATS_META ", version=(int)1, width=(int)13, height=(int)8, tile-width=(int)8, "
                             "tile-height=(int)8, columns=(int)2, rows=(int)1, stats=(uint)18, "
                             "names=(string)mean+sharpness, "
                             "channels=(int)1, bins=(int)16, whole-frame=(boolean)true, "
                             "data=(buffer)0000803f0000004000004040000080400000a0400000c040;";

/* Through GStreamer's framing: two sizes, the name, its own version, and the text. */
static GstBuffer *deserialize(const char *text)
{
    const char name[] = GST_CVIS_TILE_STATS_META "\0";
    const guint32 sizes[] = {8 + sizeof name + strlen(text) + 1, strlen(name)};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)sizes, sizeof sizes);
    g_byte_array_append(bytes, (const guint8 *)name, sizeof name);
    g_byte_array_append(bytes, (const guint8 *)text, strlen(text) + 1);
    GstBuffer *buffer = gst_buffer_new();
    guint32 consumed = 0;
    gst_meta_deserialize(buffer, bytes->data, bytes->len, &consumed);
    return buffer;
}

static void test_version_1(void)
{
    g_autoptr(GstBuffer) buffer = deserialize(stored);
    g_auto(GstCvisTileResults) results = {0};
    g_assert_true(gst_cvis_tile_results_map(buffer, &results));
    g_assert_cmpfloat(gst_cvis_tile_results_tiles(&results, CVIS_TILE_MEAN, 0)[1], ==, 2);
    g_assert_cmpfloat(gst_cvis_tile_results_tiles(&results, CVIS_TILE_SHARPNESS, 0)[0], ==, 3);
    g_assert_cmpfloat(gst_cvis_tile_results_frame(&results, CVIS_TILE_SHARPNESS, 0)[0], ==, 6);
    g_assert_null(gst_cvis_tile_results_tiles(&results, CVIS_TILE_CHANGE, 0));
    g_assert_null(gst_cvis_tile_results_frame(&results, CVIS_TILE_MEAN, 1));
}

static void test_later_version(void)
{
    g_autoptr(GString) text = g_string_new(stored);
    g_string_replace(text, "version=(int)1", "version=(int)2", 1);
    g_autoptr(GstBuffer) buffer = deserialize(text->str);
    g_auto(GstCvisTileResults) results = {0};
    g_assert_false(gst_cvis_tile_results_map(buffer, &results));
}

static void test_round_trip(Place place)
{
    g_autoptr(Rig) rig =
        rig_new(place, "cudatilestats stats=mean+histogram per-channel=true columns=3", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(CvisImage) image = image_random(CVIS_FORMAT_NV12, 50, 30, random);
    rig_push(rig, &image);
    g_autoptr(GstSample) sample = rig_pull(rig);
    GstBuffer *original = gst_sample_get_buffer(sample);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_assert_true(gst_meta_serialize_simple(
        &gst_buffer_get_custom_meta(original, GST_CVIS_TILE_STATS_META)->meta, bytes));
    g_autoptr(GstBuffer) copy = gst_buffer_new();
    guint32 consumed = 0;
    gst_meta_deserialize(copy, bytes->data, bytes->len, &consumed);

    g_auto(GstCvisTileResults) before = {0};
    g_auto(GstCvisTileResults) after = {0};
    g_assert_true(gst_cvis_tile_results_map(original, &before));
    g_assert_true(gst_cvis_tile_results_map(copy, &after));
    g_assert_cmpmem(after.figures, cvis_tile_result_bytes(&after.layout), before.figures,
                    cvis_tile_result_bytes(&before.layout));
}

static void damage(GstStructure *fields, GRand *random)
{
    const int numbers[] = {0, 1, 2, 3, 4, 6, 8, 13, 18, 512, 1023, 16384, -1, G_MAXINT, G_MININT};
    const int number = numbers[g_rand_int(random) % G_N_ELEMENTS(numbers)];
    g_autofree char *name = g_strdup(gst_structure_nth_field_name(
        fields, g_rand_int_range(random, 0, gst_structure_n_fields(fields))));
    g_autoptr(GstBuffer) data = number >= 0 && number < 2000
                                    ? gst_buffer_new_allocate(NULL, (gsize)4 * number, NULL)
                                    : NULL;
    const int kind = g_rand_int_range(random, 0, 10);
    const GType type = gst_structure_get_field_type(fields, name);
    if (kind == 0)
        gst_structure_remove_field(fields, name);
    else if (kind == 1 || type == G_TYPE_STRING)
        gst_structure_set(fields, name, G_TYPE_STRING, "text", NULL);
    else if (type == GST_TYPE_BUFFER)
        gst_structure_set(fields, name, type, data, NULL);
    else
        gst_structure_set(fields, name, type, type == G_TYPE_BOOLEAN ? number & 1 : number, NULL);
}

static void assert_all_is_inside(const GstCvisTileResults *results)
{
    const CvisTileLayout *layout = &results->layout;
    const float *end = (const float *)(results->map.data + results->map.size);
    for (unsigned stat = 1; stat <= CVIS_TILE_ALL; stat *= 2) {
        const int planes = stat == CVIS_TILE_HISTOGRAM ? layout->bins : 1;
        const float *tiles = gst_cvis_tile_results_tiles(results, stat, layout->channels - 1);
        const float *frame = gst_cvis_tile_results_frame(results, stat, layout->channels - 1);
        g_assert_true(!tiles || tiles + cvis_tile_plane_start(layout, planes) <= end);
        g_assert_true(!frame || frame + planes <= end);
    }
    g_assert_cmpint(cvis_tile_edge(layout->x, layout->x.count - 1), <, layout->x.pixels);
    g_assert_cmpint(cvis_tile_edge(layout->y, layout->y.count - 1), <, layout->y.pixels);
}

static void test_fuzz(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int opened = 0;
    const int rounds = 20000;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GstBuffer) buffer = deserialize(stored);
        GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_CVIS_TILE_STATS_META);
        for (int count = 0; count <= round % 4; count++)
            damage(gst_custom_meta_get_structure(meta), random);
        g_auto(GstCvisTileResults) results = {0};
        if (gst_cvis_tile_results_map(buffer, &results)) {
            assert_all_is_inside(&results);
            opened++;
        }
    }
    g_assert_cmpint(opened, >, rounds / 50);
    g_assert_cmpint(opened, <, rounds / 2);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    gst_cvis_tile_stats_meta_register();
    g_test_add_func("/tilestats/meta/version-1", test_version_1);
    g_test_add_func("/tilestats/meta/later-version", test_later_version);
    g_test_add_func("/tilestats/meta/fuzz", test_fuzz);
    add_test_in_each_place("/tilestats/meta/round-trip", test_round_trip);
    return g_test_run();
}
