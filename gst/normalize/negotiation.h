/* Which frames cudanormalize can make of which, and which it makes if downstream leaves a choice.
 */
#pragma once

#include "common/caps.h"
#include "common/format.h"

#define NORMALIZE_CAPS                                                                             \
    GST_CVIS_VIDEO_CAPS                                                                            \
    "; " GST_VIDEO_CAPS_MAKE("{ RGBA64_LE, BGRA64_LE }") "; " GST_CVIS_TENSOR_CAPS(                \
        "{ float32, float16, uint8, int8, uint16 }")

/* For either direction. */
GstCaps *normalize_transform_caps(GstCaps *caps);

/* Takes `outputs`. `paints` asks for colour, whatever the input. */
GstCaps *normalize_fixate(const GstCvisFormat *in, bool paints, GstCaps *outputs);

/* The caps of a tensor whose first and third dimensions could both be its channels do not settle
 * its layout. This takes it as planar if that gives it the input's size. */
GstCvisFormat normalize_settle_layout(const GstCvisFormat *in, const GstCvisFormat *out);
