#include "support/data-sets.h"

#include "support/png-files.h"

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const DataScene *)first)->name, ((const DataScene *)second)->name);
}

static void sort_into_sets(DataSets *data)
{
    g_array_sort(data->scenes, compare_names);
    for (guint index = 0; index < data->scenes->len; index++) {
        DataScene *entry = &g_array_index(data->scenes, DataScene, index);
        g_autofree char *set = g_strndup(entry->name, strcspn(entry->name, "-"));
        if (index == 0 || !g_str_equal(set, data->set_names[data->set_count - 1])) {
            g_assert_cmpint(data->set_count, <, MOST_DATA_SETS);
            data->set_names[data->set_count++] = g_steal_pointer(&set);
        }
        entry->set = data->set_count - 1;
    }
}

DataSets *data_sets_read(void)
{
    const char *root = g_getenv("CUDAVISION_DATA");
    g_autofree char *parent = root ? g_build_filename(root, "stereo", NULL) : NULL;
    g_autoptr(GDir) folders = parent ? g_dir_open(parent, 0, NULL) : NULL;
    if (!folders)
        return NULL;
    DataSets *data = g_new0(DataSets, 1);
    data->scenes = g_array_new(FALSE, FALSE, sizeof(DataScene));
    for (const char *name = g_dir_read_name(folders); name; name = g_dir_read_name(folders)) {
        g_autofree char *folder = g_build_filename(parent, name, NULL);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        const DataScene entry = {g_strdup(folder), g_strdup(name), 0, scene_read(folder)};
        g_array_append_val(data->scenes, entry);
    }
    sort_into_sets(data);
    return data;
}

void data_sets_free(DataSets *data)
{
    for (guint index = 0; index < data->scenes->len; index++) {
        DataScene *entry = &g_array_index(data->scenes, DataScene, index);
        g_free(entry->folder);
        g_free(entry->name);
        scene_free(&entry->scene);
    }
    for (int set = 0; set < data->set_count; set++)
        g_free(data->set_names[set]);
    g_array_unref(data->scenes);
    g_free(data);
}

static CvisImage match_scene(const Scene *scene, CvisStereoParams params, CvisMemory memory)
{
    params.disparities = scene->disparities;
    return match_pair(&params, &scene->left, &scene->right, memory);
}

static void add_share(Score *total, Score score, int count)
{
    total->bad += score.bad / count;
    total->density += score.density / count;
    total->bad_kept += score.bad_kept / count;
}

DataScores data_sets_score(const DataSets *data, CvisStereoParams params, CvisMemory memory)
{
    int counts[MOST_DATA_SETS] = {0};
    for (guint index = 0; index < data->scenes->len; index++)
        counts[g_array_index(data->scenes, DataScene, index).set]++;
    DataScores scores = {0};
    for (guint index = 0; index < data->scenes->len; index++) {
        const DataScene *entry = &g_array_index(data->scenes, DataScene, index);
        const BadRule rule =
            g_str_has_prefix(entry->name, "kitti") ? BAD_OVER_3_PX_AND_5_PERCENT : BAD_OVER_1_PX;
        g_auto(CvisImage) disparity = match_scene(&entry->scene, params, memory);
        const Score score =
            score_disparity(&disparity, &entry->scene.truth, &entry->scene.visible, rule);
        add_share(&scores.sets[entry->set], score, counts[entry->set]);
        add_share(&scores.mean, score, counts[entry->set] * data->set_count);
    }
    return scores;
}

const char *const middlebury_scenes[] = {"middv2-tsukuba", "middv2-venus", "middv2-teddy",
                                         "middv2-cones"};

MiddleburyTable data_sets_middlebury_table(const DataSets *data, CvisStereoParams params,
                                           CvisMemory memory)
{
    const char *const masks[MIDDLEBURY_MASKS] = {"nonocc.png", "all.png", "disc.png"};
    MiddleburyTable table = {0};
    for (int scene = 0; scene < MIDDLEBURY_SCENES; scene++) {
        const DataScene wanted = {.name = (char *)middlebury_scenes[scene]};
        guint index = 0;
        if (!g_array_binary_search(data->scenes, &wanted, compare_names, &index))
            g_error("There is no scene %s", wanted.name);
        const DataScene *entry = &g_array_index(data->scenes, DataScene, index);
        g_auto(CvisImage) disparity = match_scene(&entry->scene, params, memory);
        for (int mask = 0; mask < MIDDLEBURY_MASKS; mask++) {
            g_autofree char *path = g_build_filename(entry->folder, masks[mask], NULL);
            g_auto(CvisImage) scored = image_read_png(path, CVIS_FORMAT_GRAY8);
            table.bad[scene][mask] =
                score_disparity(&disparity, &entry->scene.truth, &scored, BAD_OVER_1_PX).bad;
            table.mean += table.bad[scene][mask] / (MIDDLEBURY_SCENES * MIDDLEBURY_MASKS);
        }
    }
    return table;
}

CvisStereoParams ad_census_params(void)
{
    CvisStereoParams params = cvis_stereo_params(CVIS_STEREO_QUALITY);
    params.fill_holes = true;
    params.census_weight = 6;
    params.arm_length = 22;
    params.arm_near_length = 3;
    params.arm_near_threshold = 26;
    params.arm_far_threshold = 8;
    params.arm_imbalance = 255;
    params.aggregation_passes = 2;
    params.step_penalty_x = 28;
    params.jump_penalty_x = 190;
    params.step_penalty_y = 15;
    params.jump_penalty_y = 200;
    params.subpixel = 0;
    params.smoothing_length = 0;
    return params;
}
