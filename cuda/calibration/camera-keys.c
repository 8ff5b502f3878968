#include "calibration/camera-keys.h"

#include <cudavision/image.h>
#include <math.h>
#include <string.h>

#include "calibration/fit.h"
#include "calibration/lens-marker.h"
#include "calibration/lens.h"
#include "core/error.h"

#define CAMERA "(cam|camera)?"
#define MATRIX                                                                                     \
    "(cam|camera|(cam|camera)?intrinsics?|calibration)(matrix|mat|mtx) "                           \
    "k|kmat(rix)?|c?mtx|cm|kk " CAMERA                                                             \
    "intrinsics?(params|parameters)?|projectionparameters m|matrix"
#define DISTORTION                                                                                 \
    CAMERA "(dist|distortions?)(co?ef+s?|coef+icients?|params|parameters|matrix|mat|vector)? "     \
           "d|dc|kc|dcoef+s?|coef+s"
#define IMAGE "(image|img)"
#define PICTURE "(image|img|im|frame|camera|cam|resolution|calibration|calib)"
#define BOTH_SIDES "(size|resolution|shape|dimensions?)"

const CvisNode *cvis_place_find(CvisPlace place, CvisNodeShape shape, const char *patterns)
{
    if (!place.side)
        return cvis_node_find(place.scope, shape, patterns);
    g_auto(GStrv) choices = g_strsplit(patterns, " ", -1);
    g_autofree char *mark = g_strdup_printf(CAMERA "(%s)" CAMERA, place.side);
    const CvisNode *found = NULL;
    for (char **choice = choices; *choice && !found; choice++) {
        /* R_matrix is a rotation, not the right camera's matrix. */
        g_autofree char *marked =
            g_strdup_printf("(%s)%s|(?!rm(at|tx))%s(%s)", *choice, mark, mark, *choice);
        found = cvis_node_find(place.scope, shape, marked);
    }
    return found;
}

static const CvisNode *find_number(CvisPlace place, const char *name)
{
    g_autofree char *pattern = g_strconcat(CAMERA, name, NULL);
    const CvisNode *word = cvis_place_find(place, CVIS_NODE_WORD, pattern);
    if (word)
        return word;
    /* Text that is no number must give an error, but the matrices K1 and P1 are not k1 and p1. */
    const CvisNode *other = cvis_place_find(place, CVIS_NODE_NUMBERS, pattern);
    return other && other->text ? other : NULL;
}

/* Named numbers stand in the place itself, or in a map of their own. */
static CvisPlace place_of_numbers(CvisPlace place, const char *map_patterns, const char *first)
{
    const CvisPlace inner = {cvis_place_find(place, CVIS_NODE_MAP, map_patterns), NULL};
    return find_number(inner, first) ? inner : place;
}

bool cvis_place_has_camera(CvisPlace place)
{
    return cvis_place_find(place, CVIS_NODE_NUMBERS, MATRIX) ||
           find_number(place_of_numbers(place, MATRIX, "fx"), "fx");
}

static CvisStatus check_camera(const CvisCamera *camera, const CvisNode *node)
{
    if (cvis_camera_check(camera) == CVIS_OK)
        return CVIS_OK;
    return cvis_node_fail(node, "cannot be used: %s", cvis_error_message());
}

CvisStatus cvis_camera_set_matrix(CvisCamera *camera, const CvisNode *node,
                                  const CvisNumbers *numbers)
{
    const double *v = numbers->values;
    if (numbers->count != 4 && numbers->count != 9)
        return cvis_node_fail(node, "has %d numbers, but must have 9, or fx fy cx cy",
                              numbers->count);
    const double *k =
        numbers->count == 9 ? v : (const double[]){v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1};
    if (k[0] == 0 || k[4] == 0 || k[8] == 0)
        return cvis_node_fail(node, "is singular; was the camera calibrated?");
    if (fabs(k[3]) + fabs(k[6]) + fabs(k[7]) + fabs(k[8] - 1) > 1e-6)
        return cvis_node_fail(node, "must be fx skew cx, 0 fy cy, 0 0 1%s",
                              k[2] == 0 && k[5] == 0 ? ", but is transposed, as MATLAB's is" : "");
    camera->fx = k[0];
    camera->skew = k[1];
    camera->cx = k[2];
    camera->fy = k[4];
    camera->cy = k[5];
    return check_camera(camera, node);
}

CvisStatus cvis_read_camera_matrix(const CvisNode *node, CvisCamera *camera)
{
    CvisNumbers numbers = {.count = 9};
    if (strstr(node->name, "intrinsics"))
        CVIS_TRY(cvis_node_numbers(node, &numbers));
    else
        CVIS_TRY(cvis_node_read(node, 9, numbers.values));
    return cvis_camera_set_matrix(camera, node, &numbers);
}

CvisStatus cvis_camera_set_distortion(CvisCamera *camera, const CvisNode *node,
                                      const CvisNumbers *numbers, CvisLensModel model)
{
    const int count = numbers->count;
    if (count != 0 && count != 4 && count != 5 && count != 8 && count != 12 && count != 14)
        return cvis_node_fail(node, "has %d coefficients, but must have 4, 5, 8, 12 or 14", count);
    bool distorts = false;
    for (int i = 0; i < count; i++) {
        camera->distortion[i] = numbers->values[i];
        distorts = distorts || numbers->values[i] != 0;
    }
    if (model == CVIS_LENS_AUTO && count == 4 && distorts)
        return cvis_node_fail(node, "has four coefficients, and nothing says whether they are "
                                    "k1 k2 p1 p2 or a fisheye's k1 to k4; set `lens-model` to "
                                    "radtan or equidistant");
    camera->model = model == CVIS_LENS_AUTO ? CVIS_LENS_RADTAN : model;
    return check_camera(camera, node);
}

static CvisStatus read_named(CvisPlace place, const char *name, bool required, double *value)
{
    const CvisNode *node = find_number(place, name);
    if (node)
        return cvis_node_read(node, 1, value);
    return required ? cvis_node_fail(place.scope, "has no `%s`", name) : CVIS_OK;
}

CvisStatus cvis_read_named_intrinsics(CvisPlace place, CvisCamera *camera)
{
    static const char *const names[] = {"fx", "fy", "cx", "cy"};
    CvisNumbers numbers = {.count = 4};
    for (int i = 0; i < 4; i++)
        CVIS_TRY(read_named(place, names[i], true, &numbers.values[i]));
    CVIS_TRY(cvis_camera_set_matrix(camera, place.scope, &numbers));
    CVIS_TRY(read_named(place, "skew", false, &camera->skew));
    return check_camera(camera, place.scope);
}

CvisStatus cvis_read_named_distortion(CvisPlace place, CvisLensModel model, CvisCamera *camera)
{
    static const char *const radtan[] = {"k1", "k2", "p1", "p2", "k3", "k4",   "k5",
                                         "k6", "s1", "s2", "s3", "s4", "taux", "tauy"};
    static const char *const fisheye[] = {"k1", "k2", "k3", "k4", "p1", "p2",   "k5",
                                          "k6", "s1", "s2", "s3", "s4", "taux", "tauy"};
    const CvisNode *zeroth = find_number(place, "k0");
    if (zeroth)
        return cvis_node_fail(zeroth, "is in no known lens model; number the coefficients from k1");
    if (model == CVIS_LENS_AUTO)
        model = find_number(place, "k4") && !find_number(place, "p1") ? CVIS_LENS_EQUIDISTANT
                                                                      : CVIS_LENS_RADTAN;
    const char *const *names = model == CVIS_LENS_EQUIDISTANT ? fisheye : radtan;
    CvisNumbers numbers = {.count = CVIS_MAX_COEFFICIENTS};
    for (int i = 0; i < numbers.count; i++)
        CVIS_TRY(read_named(place, names[i], i < 2, &numbers.values[i]));
    return cvis_camera_set_distortion(camera, place.scope, &numbers, model);
}

static CvisStatus read_distortion(CvisPlace place, CvisLensModel model, CvisCamera *camera)
{
    const CvisNode *list = cvis_place_find(place, CVIS_NODE_NUMBERS, DISTORTION);
    if (!list)
        list = cvis_node_find(cvis_place_find(place, CVIS_NODE_MAP, DISTORTION), CVIS_NODE_NUMBERS,
                              "coef+s|coef+icients|params|parameters");
    if (list) {
        CvisNumbers numbers;
        CVIS_TRY(cvis_node_numbers(list, &numbers));
        /* An empty list is written [], whereas a key with nothing after it was cut off. */
        if (numbers.count == 0 && list->text && !strchr(list->text, '['))
            return cvis_node_fail(list, "is empty");
        return cvis_camera_set_distortion(camera, list, &numbers, model);
    }
    const CvisPlace named = place_of_numbers(place, DISTORTION, "k1");
    if (find_number(named, "k1"))
        return cvis_read_named_distortion(named, model, camera);
    return cvis_node_fail(place.scope, "has a camera matrix but no distortion coefficients, such "
                                       "as `distortion_coefficients` or `D1`");
}

CvisStatus cvis_camera_set_size(CvisCamera *camera, const CvisNode *node, double width,
                                double height)
{
    if (width == 0 && height == 0)
        return CVIS_OK;
    if (fmin(width, height) < 1 || fmax(width, height) > CVIS_MAX_SIDE || width != floor(width) ||
        height != floor(height))
        return cvis_node_fail(node,
                              "gives the size %g x %g, but each side must be a whole number "
                              "from 1 to %d",
                              width, height, CVIS_MAX_SIDE);
    camera->width = (int)width;
    camera->height = (int)height;
    return CVIS_OK;
}

static CvisStatus read_size_pair(const CvisNode *node, CvisCamera *camera)
{
    CvisNode pair = *node;
    g_autofree char *spaced = node->text ? g_strdelimit(g_strdup(node->text), "xX*", ' ') : NULL;
    pair.text = spaced;
    pair.next = NULL;
    CvisNumbers numbers;
    CVIS_TRY(cvis_node_numbers(&pair, &numbers));
    if (numbers.count != 2 && numbers.count != 3)
        return cvis_node_fail(node, "has %d numbers, but must have a width and a height",
                              numbers.count);
    CVIS_TRY(cvis_camera_set_size(camera, node, numbers.values[0], numbers.values[1]));

    /* NumPy gives the height first. */
    if (cvis_is_size_swapped(camera))
        return cvis_camera_set_size(camera, node, camera->height, camera->width);
    return CVIS_OK;
}

typedef struct {
    const char *both, *width, *height;
} SizeKeys;

static const SizeKeys image_keys = {IMAGE BOTH_SIDES, IMAGE "(width|w)", IMAGE "(height|h)"};
/* These may as well give the chessboard's size, or the camera's height above the ground. */
static const SizeKeys loose_keys = {PICTURE BOTH_SIDES "|resolution|size|dim|image",
                                    PICTURE "?width|" PICTURE "w", PICTURE "?height|" PICTURE "h"};

static CvisStatus read_size_keys(CvisPlace place, SizeKeys keys, CvisCamera *camera)
{
    const CvisNode *pair = cvis_place_find(place, CVIS_NODE_ANY, keys.both);
    if (!cvis_place_find(place, CVIS_NODE_ANY, keys.width) && pair) {
        place = (CvisPlace){pair, NULL};
        keys = loose_keys;
    }

    const CvisNode *width = cvis_place_find(place, CVIS_NODE_ANY, keys.width);
    const CvisNode *height = cvis_place_find(place, CVIS_NODE_ANY, keys.height);
    if (width && height) {
        double sides[2];
        CVIS_TRY(cvis_node_read(width, 1, &sides[0]));
        CVIS_TRY(cvis_node_read(height, 1, &sides[1]));
        return cvis_camera_set_size(camera, width, sides[0], sides[1]);
    }
    /* Such keys also hold words and single numbers that are no size: "resolution: HD". */
    if (pair && (pair->text ? cvis_name_matches(pair->text, "[[(]?\\d[\\d.e+]*[ ,xX*]+\\d.*")
                            : cvis_node_shape(pair) == CVIS_NODE_NUMBERS))
        return read_size_pair(pair, camera);
    return CVIS_OK;
}

static CvisStatus read_size_here(CvisPlace place, CvisCamera *camera)
{
    CVIS_TRY(read_size_keys(place, image_keys, camera));
    return camera->width == 0 ? read_size_keys(place, loose_keys, camera) : CVIS_OK;
}

CvisStatus cvis_read_size(CvisPlace place, CvisCamera *camera)
{
    if (place.side && camera->width == 0)
        CVIS_TRY(read_size_here(place, camera));
    for (const CvisNode *scope = place.scope; scope && camera->width == 0; scope = scope->parent)
        CVIS_TRY(read_size_here((CvisPlace){scope, NULL}, camera));
    return CVIS_OK;
}

CvisStatus cvis_read_camera(CvisPlace place, CvisLensModel model, CvisCamera *camera)
{
    *camera = (CvisCamera){0};
    CVIS_TRY(cvis_read_lens_marker(place, &model));
    const CvisNode *matrix = cvis_place_find(place, CVIS_NODE_NUMBERS, MATRIX);
    if (matrix)
        CVIS_TRY(cvis_read_camera_matrix(matrix, camera));
    else if (cvis_place_has_camera(place))
        CVIS_TRY(cvis_read_named_intrinsics(place_of_numbers(place, MATRIX, "fx"), camera));
    else
        return cvis_node_fail(place.scope, "has no `camera_matrix` or `intrinsics`");
    CVIS_TRY(read_distortion(place, model, camera));
    return cvis_read_size(place, camera);
}
