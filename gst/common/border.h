/* The `border` and `border-color` properties, as settings of a CvisBorder and an unsigned. */
#pragma once

#include <cudavision/border.h>
#include <gst/gst.h>

void gst_cvis_install_border_properties(GObjectClass *klass, guint border_id, guint color_id,
                                        CvisBorder default_border);

/* From 0xAARRGGBB. */
CvisColor gst_cvis_color_from_argb(unsigned argb);
