/* The scenes in CUDAVISION_DATA/stereo, a folder each, named SET-SCENE. */
#pragma once

#include "support/score.h"

#define MOST_DATA_SETS 16

typedef struct {
    char *folder, *name;
    int set;
    Scene scene;
} DataScene;

typedef struct {
    GArray *scenes; /* of DataScene, by name */
    int set_count;
    char *set_names[MOST_DATA_SETS];
} DataSets;

/* NULL if there are none. */
DataSets *data_sets_read(void);
void data_sets_free(DataSets *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataSets, data_sets_free)

typedef struct {
    Score sets[MOST_DATA_SETS];
    Score mean; /* of the sets */
} DataScores;

/* With each scene's own range. */
DataScores data_sets_score(const DataSets *data, CvisStereoParams params, CvisMemory memory);

/* Version 2 of the Middlebury evaluation: non-occluded pixels, all, and those near depth edges. */
#define MIDDLEBURY_SCENES 4
#define MIDDLEBURY_MASKS 3
extern const char *const middlebury_scenes[MIDDLEBURY_SCENES];

typedef struct {
    double bad[MIDDLEBURY_SCENES][MIDDLEBURY_MASKS];
    double mean;
} MiddleburyTable;

MiddleburyTable data_sets_middlebury_table(const DataSets *data, CvisStereoParams params,
                                           CvisMemory memory);

/* The setting that docs/presets.md gives for that table. */
CvisStereoParams ad_census_params(void);
