/* Logging, and failures on the bus. Code in gst/ fails as the library does: with a CvisStatus and
 * the thread's message, from cvis_fail(). */
#pragma once

#include <gst/gst.h>

#include "core/error.h"

GST_DEBUG_CATEGORY_EXTERN(gst_cvis_debug);
#define GST_CAT_DEFAULT gst_cvis_debug

/* Posts the thread's latest failure as an error of `element`. */
void gst_cvis_post_error(gpointer element, CvisStatus status);

/* Call once before any element is made. */
void gst_cvis_init(void);
