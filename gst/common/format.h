/* What fixed caps say of a frame, video or tensor, in the library's terms. */
#pragma once

#include <cudavision/image.h>
#include <gst/video/video.h>

#include "common/description.h"
#include "common/tensor.h"

/* The format of a frame that no CvisFormat describes, but its `tensor` does: planar colour, a
 * tensor that is not float32, or video of four 16-bit channels. */
#define GST_CVIS_FORMAT_OTHER CVIS_FORMAT_COUNT

/* Where a frame's planes lie in a buffer. */
typedef struct {
    gsize offset[GST_VIDEO_MAX_PLANES];
    int stride[GST_VIDEO_MAX_PLANES];
    gsize size;
} GstCvisLayout;

typedef struct {
    CvisFormat format;
    int width, height;
    int par_n, par_d; /* the pixel aspect ratio; a tensor's is 1/1 */
    CvisColorimetry colorimetry;
    GstCvisDescription description;
    bool cuda; /* the caps have the CUDA memory feature */
    bool is_tensor;
    GstVideoInfo video;   /* unless is_tensor */
    GstCvisTensor tensor; /* if is_tensor, or of the other format */

    /* A tensor counts as one plane, with its channels one below the other if it is planar. */
    int planes;
    size_t row_bytes[CVIS_MAX_PLANES];
    int rows[CVIS_MAX_PLANES];
    GstCvisLayout layout; /* of a buffer with no video meta */
} GstCvisFormat;

/* Messages call the frame `name`. */
CvisStatus gst_cvis_format_from_caps(const GstCaps *caps, const char *name, GstCvisFormat *format);

/* In system memory. */
GstCvisFormat gst_cvis_format_from_tensor(const GstCvisTensor *tensor);

/* Whether the two have the same pixels in the same planes, in whatever memory. */
bool gst_cvis_format_same_pixels(const GstCvisFormat *a, const GstCvisFormat *b);

/* Makes `description` a picture's if `format` cannot hold measurements: converters keep caps fields
 * and metas that they do not know. */
void gst_cvis_format_limit_description(const GstCvisFormat *format,
                                       GstCvisDescription *description);

/* A frame as images that the library takes: itself, or a grey image for each channel of a planar
 * float32 tensor. */
CvisStatus gst_cvis_format_split(const GstCvisFormat *format, const CvisImage *frame,
                                 CvisImage images[4], int *count);
