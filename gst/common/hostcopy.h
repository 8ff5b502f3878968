/* Copying frames on the CPU, at about the speed of the bus. */
#pragma once

#include <cudavision/image.h>

/* Called on the caller's thread for each band of rows, from the top, as soon as it is copied. */
typedef CvisStatus (*GstCvisBandCopied)(void *data, int top, int rows);

/* Copies every row, and gives the first failure of `copied`, which may be NULL. */
CvisStatus gst_cvis_copy_on_host(CvisPlane from, CvisPlane to, size_t row_bytes, int rows,
                                 GstCvisBandCopied copied, void *data);
