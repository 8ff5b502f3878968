#include "stereo/packing.h"

#include "common/report.h"
#include "core/image.h"

static GstCvisStereoLayout layout_of(GstVideoMultiviewMode mode)
{
    if (mode == GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE)
        return GST_CVIS_LAYOUT_SIDE_BY_SIDE;
    return mode == GST_VIDEO_MULTIVIEW_MODE_TOP_BOTTOM ? GST_CVIS_LAYOUT_TOP_BOTTOM
                                                       : GST_CVIS_LAYOUT_AUTO;
}

bool gst_cvis_is_packed(GstCvisStereoLayout layout, const GstCaps *caps)
{
    GstVideoInfo video;
    return layout != GST_CVIS_LAYOUT_AUTO ||
           (caps && gst_video_info_from_caps(&video, caps) &&
            layout_of(GST_VIDEO_INFO_MULTIVIEW_MODE(&video)) != GST_CVIS_LAYOUT_AUTO);
}

static CvisStatus read_multiview(const GstVideoInfo *video, GstCvisPacking *packing)
{
    const GstVideoMultiviewMode mode = GST_VIDEO_INFO_MULTIVIEW_MODE(video);
    const GstVideoMultiviewFlags flags = GST_VIDEO_INFO_MULTIVIEW_FLAGS(video);
    if (mode <= GST_VIDEO_MULTIVIEW_MODE_RIGHT)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "there is one stream and no layout: link the other camera to sink_right, "
                         "or set layout to side-by-side or top-bottom");
    packing->layout = layout_of(mode);
    if (packing->layout == GST_CVIS_LAYOUT_AUTO)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the caps' multiview mode is %s, not side-by-side or top-bottom",
                         gst_video_multiview_mode_to_caps_string(mode));
    if (flags & (GST_VIDEO_MULTIVIEW_FLAGS_LEFT_FLIPPED | GST_VIDEO_MULTIVIEW_FLAGS_LEFT_FLOPPED |
                 GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_FLIPPED | GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_FLOPPED))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the caps' multiview flags say that an eye is mirrored or upside down");

    const bool across = packing->layout == GST_CVIS_LAYOUT_SIDE_BY_SIDE;
    if (flags & GST_VIDEO_MULTIVIEW_FLAGS_HALF_ASPECT)
        gst_util_fraction_multiply(video->par_n, video->par_d, across ? 2 : 1, across ? 1 : 2,
                                   &packing->par_n, &packing->par_d);
    return CVIS_OK;
}

CvisStatus gst_cvis_packing_find(GstCvisStereoLayout layout, const GstCvisFormat *left,
                                 const GstCvisFormat *right, GstCvisPacking *packing)
{
    *packing = (GstCvisPacking){
        layout, false, left->width, left->height, left->video.par_n, left->video.par_d};
    if (right)
        return CVIS_OK;
    if (layout == GST_CVIS_LAYOUT_AUTO)
        CVIS_TRY(read_multiview(&left->video, packing));
    packing->right_first =
        GST_VIDEO_INFO_MULTIVIEW_FLAGS(&left->video) & GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_VIEW_FIRST;
    const bool across = packing->layout == GST_CVIS_LAYOUT_SIDE_BY_SIDE;
    int *halved = across ? &packing->width : &packing->height;
    if (*halved % 2 != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a %dx%d frame cannot hold two equal eyes %s",
                         left->width, left->height,
                         across ? "side by side" : "one above the other");
    *halved /= 2;
    return CVIS_OK;
}

/* An eye that starts between two chroma samples takes its colours from half a sample before. */
static CvisStatus view_eye(const CvisImage *frame, int x, int y, const GstCvisPacking *packing,
                           CvisImage *eye)
{
    const int planar = cvis_format_planes(frame->format) > 1;
    const int odd_x = x & planar;
    const int odd_y = y & planar;
    CVIS_TRY(cvis_image_view(frame, x - odd_x, y - odd_y, packing->width, packing->height, eye));
    eye->planes[0].data =
        (char *)cvis_row(eye->planes[0], odd_y) + cvis_plane_row_bytes(frame->format, 0, 1) * odd_x;
    return CVIS_OK;
}

CvisStatus gst_cvis_packing_split(const GstCvisPacking *packing, const CvisImage *frame,
                                  CvisImage eyes[GST_CVIS_EYES])
{
    const GstCvisEye first = packing->right_first ? GST_CVIS_RIGHT : GST_CVIS_LEFT;
    CVIS_TRY(view_eye(frame, 0, 0, packing, &eyes[first]));
    return view_eye(frame, frame->width - packing->width, frame->height - packing->height, packing,
                    &eyes[GST_CVIS_OTHER_EYE(first)]);
}
