/* The presets' errors on the scenes of CUDAVISION_DATA. */
#include <stdio.h>

#include "bench.h"
#include "support/data-sets.h"

static void print_errors(const DataSets *data, CvisMemory memory)
{
    printf("| Bad, %% |");
    for (int set = 0; set < data->set_count; set++)
        printf(" %s |", data->set_names[set]);
    printf(" mean | density | bad-kept |\n|---|---|---|---|");
    for (int set = 0; set < data->set_count; set++)
        printf("---|");
    for (int preset = 0; preset < PRESETS; preset++) {
        const DataScores scores = data_sets_score(data, cvis_stereo_params(preset), memory);
        printf("\n| %s |", preset_names[preset]);
        for (int set = 0; set < data->set_count; set++)
            printf(" %.2f |", scores.sets[set].bad);
        printf(" %.2f | %.1f | %.2f |", scores.mean.bad, scores.mean.density, scores.mean.bad_kept);
    }
    printf("\n");
}

static void print_middlebury_table(const DataSets *data, CvisMemory memory)
{
    const MiddleburyTable table = data_sets_middlebury_table(data, ad_census_params(), memory);
    printf(
        "\n| AD-Census setting, bad %% | non-occluded | all | near edges |\n|---|---|---|---|\n");
    for (int scene = 0; scene < MIDDLEBURY_SCENES; scene++)
        printf("| %s | %.2f | %.2f | %.2f |\n", middlebury_scenes[scene], table.bad[scene][0],
               table.bad[scene][1], table.bad[scene][2]);
    printf("\nMean: %.2f\n", table.mean);
}

void bench_stereo_error(void)
{
    g_autoptr(DataSets) data = data_sets_read();
    if (!data) {
        printf("Skipped: CUDAVISION_DATA has no stereo scenes.\n");
        return;
    }
    const CvisMemory memory = fastest_memory();
    print_errors(data, memory);
    print_middlebury_table(data, memory);
}
