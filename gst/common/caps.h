/* Negotiating. Elements reason about plain caps, which have no memory feature and no
 * description; these functions take both off and put the memory back on. */
#pragma once

#include <gst/video/video.h>

#include "common/device.h"

/* Sizes have no limit here, so that one past the limit gets an error that says so. */
#define GST_CVIS_VIDEO_CAPS                                                                        \
    GST_VIDEO_CAPS_MAKE("{ RGBA, BGRA, RGBx, BGRx, NV12, I420, YUY2, UYVY, RGB, BGR, P010_10LE, "  \
                        "GRAY8, GRAY16_LE }")
#define GST_CVIS_TENSOR_CAPS(types)                                                                \
    "other/tensors, format = (string) static, num_tensors = (int) 1, types = (string) " types
#define GST_CVIS_IMAGE_CAPS GST_CVIS_VIDEO_CAPS "; " GST_CVIS_TENSOR_CAPS("float32")

/* A template of `plain` caps in both memories. */
void gst_cvis_add_pad_template(GstElementClass *klass, const char *name, GstPadDirection direction,
                               GstPadPresence presence, GType pad_type, const char *plain);

/* Each of these returns new caps, and takes none. */
GstCaps *gst_cvis_caps_plain(const GstCaps *caps);

/* `plain` in the memories that a pad of this direction can have on `device`, the best first. */
GstCaps *gst_cvis_caps_with_memories(const GstCaps *plain, GstCvisDevice *device,
                                     GstPadDirection direction);

/* Fails if the peer of `source` takes no memory that `device` can make. */
CvisStatus gst_cvis_caps_check_memory(GstCvisDevice *device, GstPad *source);

/* Fixed `plain` caps in CUDA memory if `device` is a GPU and the peer of `source` names that memory
 * before it names the system's, and else in system memory. */
GstCaps *gst_cvis_caps_choose_memory(const GstCaps *plain, GstCvisDevice *device, GstPad *source);

/* Narrows `*outputs` to the video that allows these fields, and returns whether there is any. If
 * not, they stay as they are. */
bool gst_cvis_caps_prefer(GstCaps **outputs, const char *first_field, ...) G_GNUC_NULL_TERMINATED;

/* Fixes the size as near to this one as `fields` allow. Where they limit one side, the other
 * follows it. */
void gst_cvis_caps_keep_aspect(GstStructure *fields, double width, double height);
