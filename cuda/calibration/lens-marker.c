#include "calibration/lens-marker.h"

#include "core/error.h"

#define DISTORTION_MODEL "dist(ortion)?(model|type)|lens(model|type)"
#define FISHEYE_FLAG "(is|use)?fisheye(model)?"
/* These may as well hold the name of a product. */
#define CAMERA_MODEL "(camera|calibration|calib|projection)?(model|type|modeltype)"

#define FISHEYE ".*(fisheye|equidist|kannala).*|(pinhole)?equi|kb[48]?"
#define RADTAN                                                                                     \
    ".*(plumb|radtan|radialtan|rational|brown).*|pinhole|perspective|standard|opencv|none"
#define FOREIGN                                                                                    \
    ".*(omni(?!vision)|unified|doublesphere|scaramuzza|equirect|division).*|mei|ds|e?ucm|fov"
/* Fisheyes are called "pinhole" and "opencv" too, so those come last. */
#define KNOWN FOREIGN " " FISHEYE " " RADTAN

#define MAX_MARKERS 8

CvisStatus cvis_fail_foreign_lens(const CvisNode *marker, const char *model)
{
    return cvis_node_fail(marker,
                          "marks the %.40s lens model, which is not supported and which "
                          "`lens-model` cannot stand in for; calibrate as radtan or equidistant",
                          model);
}

static bool says(const CvisNode *marker, const char *pattern)
{
    if (!marker || !marker->text)
        return false;
    g_autofree char *value = cvis_plain_name(marker->text);
    return cvis_name_matches(value, pattern);
}

/* The key whose value matches one of `values`, which have spaces between them and the preferred
 * one first. With NULL, any value will do. */
static const CvisNode *find_here(CvisPlace place, const char *keys, const char *values)
{
    const CvisNode *first = cvis_place_find(place, CVIS_NODE_ANY, keys);
    if (!values)
        return first;
    g_auto(GStrv) choices = g_strsplit(values, " ", -1);
    for (char **choice = choices; *choice; choice++) {
        const CvisNode *marker = first;
        for (int tried = 0; marker && tried < MAX_MARKERS; tried++) {
            if (says(marker, *choice))
                return marker;
            const CvisNode rest = {.first = marker->next};
            marker = cvis_place_find((CvisPlace){&rest, place.side}, CVIS_NODE_ANY, keys);
        }
    }
    return NULL;
}

/* A marker may belong to one camera or to the whole file. */
static const CvisNode *find_marker(CvisPlace place, const char *keys, const char *values)
{
    const CvisNode *marker = find_here(place, keys, values);
    for (const CvisNode *scope = place.scope; scope && !marker; scope = scope->parent)
        marker = find_here((CvisPlace){scope, NULL}, keys, values);
    return marker;
}

static const CvisNode *find_distortion_marker(CvisPlace place)
{
    const CvisPlace inner = {cvis_place_find(place, CVIS_NODE_ANY, "dist(ortion)?"), NULL};
    const CvisNode *marker = find_here(inner, "model|type", KNOWN);
    return marker ? marker : find_marker(place, DISTORTION_MODEL, KNOWN " .+");
}

CvisStatus cvis_read_lens_marker(CvisPlace place, CvisLensModel *model)
{
    const CvisNode *xi = find_marker(place, "xi", NULL);
    if (xi && !says(xi, "0*(e0+)?"))
        return cvis_fail_foreign_lens(xi, "omnidirectional");
    const CvisNode *camera = find_marker(place, CAMERA_MODEL, KNOWN);
    const CvisNode *distortion = find_distortion_marker(place);
    if (says(camera, FOREIGN))
        return cvis_fail_foreign_lens(camera, camera->text);
    if (says(distortion, FOREIGN))
        return cvis_fail_foreign_lens(distortion, distortion->text);
    if (*model != CVIS_LENS_AUTO)
        return CVIS_OK;

    if (distortion && !says(distortion, FISHEYE "|" RADTAN))
        return cvis_node_fail(distortion,
                              "is \"%.40s\", which is no known lens model; set "
                              "`lens-model` to radtan or equidistant if it is one of those",
                              distortion->text);
    /* Kalibr's fisheye is a "pinhole" camera with "equidistant" distortion. */
    const CvisNode *flag = find_marker(place, FISHEYE_FLAG, NULL);
    const CvisNode *named = distortion ? distortion : camera;
    if (says(named, FISHEYE) || says(flag, "1|true|yes|on"))
        *model = CVIS_LENS_EQUIDISTANT;
    else if (says(named, RADTAN) || says(flag, "0|false|no|off"))
        *model = CVIS_LENS_RADTAN;
    return CVIS_OK;
}
