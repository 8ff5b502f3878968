/* Behind a decodebin or a demuxer, gst-launch-1.0 asks for sink_right only when its stream appears,
 * which may be long after the first left frame. So one stream is not yet a mistake. */
#pragma once

#include <gst/gst.h>

typedef enum {
    GST_CVIS_LINKS_SETTLED,
    GST_CVIS_LINKS_POSSIBLE, /* an element nearby adds pads as it goes */
    GST_CVIS_LINKS_EXPECTED, /* and has yet to add its first */
} GstCvisLinks;

GstCvisLinks gst_cvis_links_to_come(GstElement *element);
