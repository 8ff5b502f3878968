/* DepthAI's dump of an OAK's EEPROM: a list of [socket, camera]. Each camera's extrinsics lead to
 * another socket, in centimetres unless they name a unit. */
#include "calibration/lens-marker.h"
#include "calibration/reader.h"
#include "core/error.h"

#define MAX_SOCKETS 16
#define NO_SOCKET (-1)

enum {
    TYPE_PERSPECTIVE,
    TYPE_FISHEYE,
};

static bool recognises(const CvisNode *scope)
{
    return cvis_node_find(scope, CVIS_NODE_NUMBERS, "cameradata");
}

/* A socket or another of the format's small numbers. */
static int number_in(const CvisNode *node, int fallback)
{
    if (!node || !node->text || !g_ascii_isdigit(node->text[0]))
        return fallback;
    const double number = g_ascii_strtod(node->text, NULL);
    return number < MAX_SOCKETS ? (int)number : fallback;
}

static const CvisNode *find_camera(const CvisNode *list, int socket)
{
    for (const CvisNode *pair = list->first; pair; pair = pair->next)
        if (pair->child_count == 2 && number_in(pair->first, NO_SOCKET) == socket)
            return pair->first->next;
    return NULL;
}

static CvisStatus read_camera(const CvisNode *node, CvisLensModel model, CvisCamera *camera)
{
    const CvisNode *type_node = cvis_node_child(node, "cameraType");
    double type = TYPE_PERSPECTIVE;
    if (type_node)
        CVIS_TRY(cvis_node_read(type_node, 1, &type));
    if (type != TYPE_PERSPECTIVE && type != TYPE_FISHEYE)
        return cvis_fail_foreign_lens(type_node, "equirectangular or division");
    if (model == CVIS_LENS_AUTO)
        model = type == TYPE_FISHEYE ? CVIS_LENS_EQUIDISTANT : CVIS_LENS_RADTAN;
    return cvis_read_camera((CvisPlace){node, NULL}, model, camera);
}

static CvisStatus to_centimetres(const CvisNode *unit, double translation[3])
{
    static const double centimetres[] = {100, 1, 0.1, 2.54, 30.48};
    const size_t index = unit ? number_in(unit, MAX_SOCKETS) : 1;
    if (index >= G_N_ELEMENTS(centimetres))
        return cvis_node_fail(unit, "is no known unit: it must be 0 to 4");
    for (int i = 0; i < 3; i++)
        translation[i] *= centimetres[index];
    return CVIS_OK;
}

/* Follows the links from `*socket` until `goal` or the end of the chain, and says where that is. */
static CvisStatus follow(const CvisNode *list, int *socket, int goal, CvisPose *pose)
{
    *pose = CVIS_POSE_IDENTITY;
    for (int step = 0; step < MAX_SOCKETS && *socket != goal; step++) {
        const CvisNode *extrinsics = cvis_node_child(find_camera(list, *socket), "extrinsics");
        const int next = number_in(cvis_node_child(extrinsics, "toCameraSocket"), NO_SOCKET);
        if (next == NO_SOCKET)
            break;
        const CvisNode *rotation = NULL;
        CvisPose link;
        CVIS_TRY(cvis_node_require(extrinsics, "rotationMatrix", &rotation));
        CVIS_TRY(cvis_read_rotation(rotation, link.rotation));
        CVIS_TRY(cvis_node_read_child(extrinsics, "translation", 3, link.translation));
        CVIS_TRY(to_centimetres(cvis_node_child(extrinsics, "lengthUnit"), link.translation));
        *pose = cvis_pose_then(*pose, link);
        *socket = next;
    }
    return CVIS_OK;
}

static CvisStatus read_pose(const CvisNode *list, const int sockets[2], CvisRig *rig)
{
    int ends[2] = {sockets[0], sockets[1]};
    CvisPose to_end[2];
    CVIS_TRY(follow(list, &ends[0], sockets[1], &to_end[0]));
    CVIS_TRY(follow(list, &ends[1], ends[0], &to_end[1]));
    if (ends[0] != ends[1])
        return cvis_node_fail(list, "has no `extrinsics` that link sockets %d and %d", sockets[0],
                              sockets[1]);
    cvis_rig_place(rig, cvis_pose_inverse(to_end[0]), cvis_pose_inverse(to_end[1]));
    rig->unit = 1e-2;
    return CVIS_OK;
}

static CvisStatus read_depthai(const CvisSource *source, CvisCalibration *calibration)
{
    CvisRig *rig = &calibration->rigs[0];
    const CvisNode *list = cvis_node_find(source->first, CVIS_NODE_NUMBERS, "cameradata");
    if (!list->first)
        return cvis_node_fail(list, "is empty; was the device calibrated?");
    const CvisNode *stereo = cvis_node_child(source->first, "stereoRectificationData");
    int left = number_in(cvis_node_child(stereo, "leftCameraSocket"), 1);
    int right = number_in(cvis_node_child(stereo, "rightCameraSocket"), 2);
    if (list->child_count == 1) {
        left = number_in(list->first->first, 0);
        right = NO_SOCKET;
    }

    int sockets[2];
    rig->camera_count = cvis_choose_cameras(source, left, right, sockets);
    for (int i = 0; i < rig->camera_count; i++) {
        const CvisNode *camera = find_camera(list, sockets[i]);
        if (!camera)
            return cvis_node_fail(list,
                                  "has no camera on socket %d; `calibration-cameras` "
                                  "chooses the sockets",
                                  sockets[i]);
        CVIS_TRY(read_camera(camera, source->params->lens_model, &rig->cameras[i]));
    }
    return rig->camera_count == 2 ? read_pose(list, sockets, rig) : CVIS_OK;
}

const CvisReader cvis_depthai_reader = {
    .name = "DepthAI",
    .numbers_cameras = true,
    .recognises = recognises,
    .read = read_depthai,
};
