/* What cudanormalize puts on its output; docs/cudanormalize.md gives the stored form. */
#pragma once

#include <cudavision/normalize.h>

#include "common/format.h"

void normalize_register_meta(void);

/* `levels` holds a CvisLevels, or will when it is mapped. */
void normalize_add_meta(GstBuffer *output, const GstCvisFormat *in, const GstCvisFormat *out,
                        const CvisPlacement *place, GstBuffer *levels);

/* Carries the input's boxes over to where the output has their pixels. */
void normalize_move_boxes(GstBuffer *input, GstBuffer *output, const GstCvisFormat *out,
                          const CvisPlacement *place);

/* Moves the camera, and rescales disparities, likewise. */
void normalize_move_description(const CvisPlacement *place, GstCvisDescription *description);
