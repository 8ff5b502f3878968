/* Which of an input's metas still hold for the frame that was made from it. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

typedef struct {
    bool positions; /* every pixel is where it was */
    bool colours;   /* and in the format that it had */
} GstCvisUnchanged;

/* Copies the times, the flags, and the metas that depend on nothing that changed. */
void gst_cvis_carry_metas(GstBuffer *input, GstBuffer *output, GstCvisUnchanged unchanged);

/* Takes `input`, and gives one with the same memory to which metas can be added. */
GstBuffer *gst_cvis_buffer_for_metas(GstBuffer *input);
