#include "calibration/lens-marker.h"

#include "core/error.h"

#define DISTORTION_MODEL "dist(ortion)?(model|type)|lens(model|type)"
#define FISHEYE_FLAG "(is|use)?fisheye(model)?"
/* These may as well hold the name of a product. */
#define CAMERA_MODEL "(camera|calibration|calib|projection)?(model|type|modeltype)"

#define FISHEYE ".*(fisheye|equidist|kannala).*|(pinhole)?equi|kb[48]?"
#define RADTAN                                                                                     \
    ".*(plumb|radtan|radialtan|rational|brown).*|pinhole|perspective|standard|opencv|none"
#define FOREIGN ".*(omni|unified|doublesphere|scaramuzza|equirect|division).*|mei|ds|e?ucm|fov"

CvisStatus cvis_fail_foreign_lens(const CvisNode *marker, const char *model)
{
    return cvis_node_fail(marker,
                          "marks the %.40s lens model, which is not supported and which "
                          "`lens-model` cannot stand in for; calibrate as radtan or equidistant",
                          model);
}

/* A marker may belong to one camera or to the whole file. */
static const CvisNode *find_marker(CvisPlace place, const char *patterns)
{
    const CvisNode *marker = cvis_place_find(place, CVIS_SHAPE_ANY, patterns);
    for (const CvisNode *scope = place.scope; scope && !marker; scope = scope->parent)
        marker = cvis_node_find(scope, CVIS_SHAPE_ANY, patterns);
    return marker;
}

static bool says(const CvisNode *marker, const char *pattern)
{
    if (!marker || !marker->text)
        return false;
    g_autofree char *value = cvis_plain_name(marker->text);
    return cvis_name_matches(value, pattern);
}

CvisStatus cvis_read_lens_marker(CvisPlace place, CvisLensModel *model)
{
    const CvisNode *xi = find_marker(place, "xi");
    if (xi && !says(xi, "0*(e0+)?"))
        return cvis_fail_foreign_lens(xi, "omnidirectional");
    const CvisNode *camera = find_marker(place, CAMERA_MODEL);
    const CvisNode *distortion = find_marker(place, DISTORTION_MODEL);
    if (says(camera, FOREIGN))
        return cvis_fail_foreign_lens(camera, camera->text);
    if (says(distortion, FOREIGN))
        return cvis_fail_foreign_lens(distortion, distortion->text);
    if (*model != CVIS_LENS_AUTO)
        return CVIS_OK;

    if (says(distortion, ".+") && !says(distortion, FISHEYE "|" RADTAN))
        return cvis_node_fail(distortion,
                              "is \"%.40s\", which is no known lens model; set "
                              "`lens-model` to radtan or equidistant if it is one of those",
                              distortion->text);
    /* Kalibr's fisheye is a "pinhole" camera with "equidistant" distortion. */
    const CvisNode *flag = find_marker(place, FISHEYE_FLAG);
    const CvisNode *named = says(distortion, ".+") ? distortion : camera;
    if (says(named, FISHEYE) || says(flag, "1|true|yes|on"))
        *model = CVIS_LENS_EQUIDISTANT;
    else if (says(named, RADTAN) || says(flag, "0|false|no|off"))
        *model = CVIS_LENS_RADTAN;
    return CVIS_OK;
}
