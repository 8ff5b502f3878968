/* Images: views of pixels that the caller owns, on the host or on the GPU.
 *
 * A filter runs where its images are. With CVIS_MEMORY_CUDA it queues kernels on the caller's
 * stream, in the current CUDA context, and returns at once: keep the images alive until the stream
 * has passed them. With CVIS_MEMORY_HOST it ignores the stream and returns when the result is
 * there.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <cudavision/status.h>

#define CVIS_MAX_SIDE 16384
#define CVIS_MAX_PLANES 3

/* A cudaStream_t or CUstream. NULL is the default stream. */
typedef struct CUstream_st *CvisStream;

typedef enum {
    CVIS_MEMORY_HOST,
    CVIS_MEMORY_CUDA,
} CvisMemory;

/* Laid out as GStreamer's formats of the same names; 16-bit samples are little-endian. */
typedef enum {
    CVIS_FORMAT_GRAY8,
    CVIS_FORMAT_GRAY16,
    CVIS_FORMAT_NV12,
    CVIS_FORMAT_I420,
    CVIS_FORMAT_P010,
    CVIS_FORMAT_YUY2,
    CVIS_FORMAT_UYVY,
    CVIS_FORMAT_RGB,
    CVIS_FORMAT_BGR,
    CVIS_FORMAT_RGBA,
    CVIS_FORMAT_BGRA,
    CVIS_FORMAT_RGBX,
    CVIS_FORMAT_BGRX,
    CVIS_FORMAT_GRAY_F32,
    CVIS_FORMAT_RGB_F32,
    CVIS_FORMAT_RGBA_F32,
    CVIS_FORMAT_COUNT,
} CvisFormat;

typedef enum {
    CVIS_MATRIX_BT601,
    CVIS_MATRIX_BT709,
    CVIS_MATRIX_BT2020,
} CvisColorMatrix;

/* How to read a YUV image; other formats ignore it. All zero is limited-range BT.601 with chroma
 * midway between its luma samples. */
typedef struct {
    CvisColorMatrix matrix;
    bool full_range;
    bool chroma_cosited_x; /* chroma lies on the even luma columns */
    bool chroma_cosited_y; /* chroma lies on the even luma rows */
} CvisColorimetry;

typedef struct {
    void *data;   /* aligned to one sample */
    size_t pitch; /* bytes from a row to the next, a whole number of samples */
} CvisPlane;

typedef struct {
    CvisFormat format;
    CvisMemory memory;
    int width, height; /* 1 to CVIS_MAX_SIDE */
    CvisPlane planes[CVIS_MAX_PLANES];
    CvisColorimetry colorimetry;
} CvisImage;

/* These four are thread-safe, and give "unknown" or 0 for a format or plane that does not exist. */
CVIS_API const char *cvis_format_name(CvisFormat format);
CVIS_API int cvis_format_planes(CvisFormat format);
CVIS_API size_t cvis_plane_row_bytes(CvisFormat format, int plane, int width);
CVIS_API int cvis_plane_rows(CvisFormat format, int plane, int height);

/* A view of a rectangle of `image`, such as one eye of a side-by-side frame. Where chroma is
 * subsampled, the rectangle must start on a chroma sample. */
CVIS_API CvisStatus cvis_image_view(const CvisImage *image, int x, int y, int width, int height,
                                    CvisImage *view);

/* Allocates uninitialised pixels with aligned rows. Release them with cvis_image_free(). */
CVIS_API CvisStatus cvis_image_alloc(CvisFormat format, int width, int height, CvisMemory memory,
                                     CvisImage *image);

/* Releases what cvis_image_alloc() gave, and clears `image`. A cleared image may be passed again.
 */
CVIS_API void cvis_image_free(CvisImage *image);

/* Copies between two images of one size and format, in any memories. Queued if either is on the
 * GPU. */
CVIS_API CvisStatus cvis_image_copy(const CvisImage *source, const CvisImage *target,
                                    CvisStream stream);
