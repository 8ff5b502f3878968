/* OpenCV's FileStorage, and the JSON and YAML that scripts dump. The keys are the author's choice,
 * and the translation is in whatever unit the chessboard was measured in. */
#include <math.h>

#include "calibration/matrix.h"
#include "calibration/reader.h"
#include "core/error.h"

#define GROUP "(intrinsics?|calib(ration)?|params|parameters|data|info|results?)"
#define PAIR "(lr|l2r|left(to|2)right|1to2|12|stereo|relative)?"
#define ROTATION "r " PAIR "(rotation|rot|r)(matrix|mat|mtx)?" PAIR " (rotation|r)(vector|vec)|om"
#define TRANSLATION "t " PAIR "(translation|trans|t)(vector|vec|matrix|mat)?" PAIR "(mm|cm|m)?"

static const char *const sides[][2] = {{"left|l", "right|r"}, {"0", "1"}, {"1", "2"}};

/* A side is either a mark on the keys or the name of a map around them. */
static CvisPlace place_of(const CvisNode *scope, const char *side)
{
    const CvisPlace marked = {scope, side};
    CvisPlace inner = {cvis_place_find(marked, CVIS_NODE_MAP, GROUP "*"), NULL};
    if (!cvis_place_has_camera(inner))
        inner.scope = cvis_node_find(inner.scope, CVIS_NODE_MAP, GROUP "+");
    return inner.scope && cvis_place_has_camera(inner) ? inner : marked;
}

static int find_cameras(const CvisNode *scope, CvisPlace places[2])
{
    CvisPlace single = {scope, NULL};
    bool found = cvis_place_has_camera(single);
    for (size_t pair = 0; pair < G_N_ELEMENTS(sides); pair++) {
        int count = 0;
        for (int i = 0; i < 2; i++) {
            places[count] = place_of(scope, sides[pair][i]);
            count += cvis_place_has_camera(places[count]);
        }
        if (count == 2)
            return 2;
        if (count == 1 && !found) {
            single = places[0];
            found = true;
        }
    }
    places[0] = single;
    return found;
}

static bool recognises(const CvisNode *scope)
{
    CvisPlace places[2];
    return find_cameras(scope, places) > 0;
}

/* Looks in `scope` and the maps around it, and in their maps for the pair as a whole. */
static const CvisNode *find_extrinsic(const CvisNode *scope, CvisNodeShape shape,
                                      const char *patterns)
{
    const CvisNode *found = NULL;
    for (; scope && !found; scope = scope->parent) {
        const CvisNode *inner = cvis_node_find(
            scope, CVIS_NODE_MAP, "(stereo)?(extrinsics?|stereo)(params|parameters|calibration)?");
        found = cvis_node_find(scope, shape, patterns);
        found = found ? found : cvis_node_find(inner, shape, patterns);
    }
    return found;
}

/* Some files do say: "unit: mm", "translation_mm", or a "baseline_mm" that the translation bears
 * out. */
static double stated_unit(const CvisNode *translation, double length)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {
        {"mm|millimet(er|re)s?", 1e-3}, {"cm|centimet(er|re)s?", 1e-2}, {"m|met(er|re)s?", 1}};
    const CvisNode *scope = translation->parent;
    const CvisNode *unit = find_extrinsic(scope, CVIS_NODE_WORD, "(length|translation|t)?units?");
    g_autofree char *word = cvis_plain_name(unit ? unit->text : "");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *suffixed = g_strdup_printf(".*(%s)", units[i].name);
        if (cvis_name_matches(word, units[i].name) ||
            cvis_name_matches(translation->name, suffixed))
            return units[i].metres;

        g_autofree char *key = g_strdup_printf("baseline(%s)", units[i].name);
        const CvisNode *baseline = find_extrinsic(scope, CVIS_NODE_WORD, key);
        const double metres = baseline ? g_ascii_strtod(baseline->text, NULL) * units[i].metres : 0;
        for (size_t j = 0; j < G_N_ELEMENTS(units); j++)
            if (fabs(length * units[j].metres - metres) < 0.1 * metres)
                return units[j].metres;
    }
    return 0;
}

static CvisStatus read_rectified_pose(const CvisSource *source, const CvisNode *scope, CvisRig *rig)
{
    for (size_t pair = 0; pair < G_N_ELEMENTS(sides); pair++) {
        const CvisNode *rotations[2];
        const CvisNode *projections[2];
        for (int i = 0; i < 2; i++) {
            const CvisPlace place = place_of(scope, sides[pair][i]);
            rotations[i] = cvis_place_find(place, CVIS_NODE_NUMBERS, "rectification(matrix)? r");
            projections[i] = cvis_place_find(place, CVIS_NODE_NUMBERS, "projection(matrix)? p");
        }
        if (rotations[0] && rotations[1] && projections[0] && projections[1])
            return cvis_read_rectified_poses(rotations, projections, source->params->baseline, rig);
    }
    return CVIS_OK;
}

/* Leaves the rig alone where `scope` has no pose. */
static CvisStatus read_pose(const CvisSource *source, const CvisNode *scope, CvisRig *rig)
{
    const CvisNode *rotation = find_extrinsic(scope, CVIS_NODE_NUMBERS, ROTATION);
    const CvisNode *translation = find_extrinsic(scope, CVIS_NODE_NUMBERS, TRANSLATION);
    if (rotation && translation) {
        CVIS_TRY(cvis_read_rotation(rotation, rig->rotation));
        CVIS_TRY(cvis_node_read(translation, 3, rig->translation));
        rig->unit = stated_unit(translation, cvis_vector_length(rig->translation));
        return CVIS_OK;
    }
    /* ORB-SLAM3 gives the right camera's place in the left one's frame, in metres. */
    const CvisNode *transform = cvis_node_child(scope, "Stereo.T_c1_c2");
    if (transform) {
        CvisPose right_to_left;
        CVIS_TRY(cvis_read_transform(transform, &right_to_left));
        cvis_rig_place(rig, right_to_left, CVIS_POSE_IDENTITY);
        rig->unit = 1;
        return CVIS_OK;
    }
    return read_rectified_pose(source, scope, rig);
}

/* A second file holds the extrinsics, or else the right camera. */
static CvisStatus read_second(const CvisSource *source, CvisRig *rig)
{
    const CvisNode *second = source->second;
    if (rig->camera_count == 1) {
        CvisPlace places[2];
        if (find_cameras(second, places) != 1)
            return cvis_node_fail(second,
                                  "must hold the right camera alone, since %s holds one "
                                  "camera",
                                  source->first->file);
        CVIS_TRY(cvis_read_camera(places[0], source->params->lens_model, &rig->cameras[1]));
        rig->camera_count = 2;
        /* An R and a T in each file are the cameras' poses towards a board. */
        if (find_extrinsic(source->first, CVIS_NODE_NUMBERS, TRANSLATION))
            return CVIS_OK;
        return read_pose(source, second, rig);
    }

    CVIS_TRY(read_pose(source, second, rig));
    if (!cvis_is_rotation(rig->rotation))
        return cvis_node_fail(second, "has no extrinsics: the keys `R` and `T` are not both there");
    for (int i = 0; i < 2; i++)
        CVIS_TRY(cvis_read_size((CvisPlace){second, NULL}, &rig->cameras[i]));
    return CVIS_OK;
}

static CvisStatus read_opencv(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    CvisPlace places[2];
    rig->camera_count = find_cameras(source->first, places);
    for (int i = 0; i < rig->camera_count; i++)
        CVIS_TRY(cvis_read_camera(places[i], source->params->lens_model, &rig->cameras[i]));
    if (source->second)
        return read_second(source, rig);
    return rig->camera_count == 2 ? read_pose(source, source->first, rig) : CVIS_OK;
}

const CvisReader cvis_opencv_reader = {
    .name = "OpenCV",
    .takes_second_file = true,
    .recognises = recognises,
    .read = read_opencv,
};
