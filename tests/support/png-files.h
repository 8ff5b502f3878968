/* PNG files as host images. Both functions abort if they fail. */
#pragma once

#include "support/images.h"

/* `format` is GRAY8, GRAY16, RGB or RGBA. */
CvisImage image_read_png(const char *path, CvisFormat format);
void image_write_png(const CvisImage *image, const char *path);
