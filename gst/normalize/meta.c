#include "normalize/meta.h"

#include "common/positions.h"

#define NORMALIZE_META "GstCvisNormalizeMeta"
#define VERSION 1

/* Part of the stored form. */
G_STATIC_ASSERT(sizeof(CvisLevels) == 10 * sizeof(float));

void normalize_register_meta(void)
{
    /* With no tags it passes through a network, to where the boxes come out. */
    static const char *tags[] = {NULL};
    if (!gst_meta_get_info(NORMALIZE_META))
        gst_meta_register_custom(NORMALIZE_META, tags, NULL, NULL, NULL);
}

void normalize_add_meta(GstBuffer *output, const GstCvisFormat *in, const GstCvisFormat *out,
                        const CvisPlacement *place, GstBuffer *levels)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(output, NORMALIZE_META);
    if (!meta)
        meta = gst_buffer_add_custom_meta(output, NORMALIZE_META);
    /* clang-format off */
    gst_structure_set(gst_custom_meta_get_structure(meta),
                      "version", G_TYPE_INT, VERSION,
                      "source-width", G_TYPE_INT, in->width,
                      "source-height", G_TYPE_INT, in->height,
                      "width", G_TYPE_INT, out->width,
                      "height", G_TYPE_INT, out->height,
                      "scale-x", G_TYPE_DOUBLE, place->scale_x,
                      "scale-y", G_TYPE_DOUBLE, place->scale_y,
                      "offset-x", G_TYPE_DOUBLE, place->offset_x,
                      "offset-y", G_TYPE_DOUBLE, place->offset_y,
                      "levels", GST_TYPE_BUFFER, levels, NULL);
    /* clang-format on */
}

/* For positions that count from the centre of the top left pixel. */
static void move_points(const void *data, double *points, int count)
{
    const CvisPlacement *place = data;
    for (double *point = points; count-- > 0; point += 2) {
        point[0] = point[0] * place->scale_x + ((place->scale_x - 1) / 2 + place->offset_x);
        point[1] = point[1] * place->scale_y + ((place->scale_y - 1) / 2 + place->offset_y);
    }
}

void normalize_move_boxes(GstBuffer *input, GstBuffer *output, const GstCvisFormat *out,
                          const CvisPlacement *place)
{
    gst_cvis_map_positions(input, output, move_points, place, out->width, out->height);
}

void normalize_move_description(const CvisPlacement *place, GstCvisDescription *description)
{
    const GstCvisIntrinsics camera = description->camera;
    double centre[] = {camera.cx, camera.cy};
    move_points(place, centre, 1);
    if (camera.fx != 0)
        description->camera = (GstCvisIntrinsics){camera.fx * place->scale_x,
                                                  camera.fy * place->scale_y, centre[0], centre[1]};
    description->doffs *= place->scale_x;
    if (description->kind == GST_CVIS_KIND_DISPARITY) {
        description->scale *= place->scale_x;
        description->offset *= place->scale_x;
    }
}
