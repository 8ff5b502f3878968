/* A frame's statistics by tile, in one read. docs/cudatilestats.md defines each of them.
 *
 * Every run gives the same bits. For integer formats so do the GPU and the CPU; for floats they
 * agree within about 1e-5 of the figure, or 1e-7 of the samples if that is more. */
#pragma once

#include <cudavision/image.h>

#ifdef __CUDACC__
#define CVIS_TILE_INLINE static inline __host__ __device__
#else
#define CVIS_TILE_INLINE static inline
#endif

#define CVIS_TILE_MAX_BINS 256
#define CVIS_TILE_MAX_RESULT_BYTES ((size_t)1 << 30)

/* Stored results depend on these numbers. */
typedef enum {
    CVIS_TILE_DEVIATION = 1 << 0,
    CVIS_TILE_MEAN = 1 << 1,
    CVIS_TILE_MINIMUM = 1 << 2,
    CVIS_TILE_MAXIMUM = 1 << 3,
    CVIS_TILE_SHARPNESS = 1 << 4,
    CVIS_TILE_CHANGE = 1 << 5,
    CVIS_TILE_CLIPPED = 1 << 6,
    CVIS_TILE_VALID = 1 << 7,
    CVIS_TILE_NEAREST = 1 << 8,
    CVIS_TILE_HISTOGRAM = 1 << 9,
    CVIS_TILE_ALL = (1 << 10) - 1,
} CvisTileStat;

/* In depth and disparity, which are GRAY16 or float grey, only values above 0 are valid. */
typedef enum {
    CVIS_TILE_PICTURE,
    CVIS_TILE_DEPTH,
    CVIS_TILE_DISPARITY,
} CvisTileInput;

/* Turns a stored value into the nearest distance. */
typedef struct {
    double scale, offset; /* metres of depth, or pixels of disparity, are stored * scale + offset */
    /* Metres are focal_baseline / (disparity + doffs). If it is 0, the disparity itself is given.
     */
    double focal_baseline, doffs;
} CvisTileUnits;

typedef struct {
    int tile_width, tile_height; /* from 2; 0 is the frame's */
    int columns, rows;           /* unless 0, so many tiles of nearly one size instead */
    unsigned stats;              /* CvisTileStat flags */
    bool per_channel;            /* for colour, figures of each channel too */
    bool whole_frame;            /* the frame's figures too */
    int bins;                    /* of the histogram, 1 to CVIS_TILE_MAX_BINS */
    /* The clipping levels and the histogram's ends. If `high` is 0, the format's. */
    double low, high;
    CvisTileInput input;
    CvisTileUnits units;
} CvisTileParams;

/* `count` tiles along `pixels` pixels: `tile` pixels each but for the last or, if `tile` is 0,
 * spread evenly. */
typedef struct {
    int pixels, tile, count;
} CvisTileAxis;

/* Results are floats: planes of y.count rows of x.count tiles and then, with `whole_frame`, one
 * float for each plane. Each statistic, in the order of the flags, has a plane for each of
 * `channels`; the histogram has `bins` planes for each. Channel 0 is all channels together, and
 * 1 to 3 are R, G, B or Y, U, V. */
typedef struct {
    CvisTileAxis x, y;
    unsigned stats;
    int channels; /* 1 or 4 */
    int bins;
    bool whole_frame;
} CvisTileLayout;

/* The first pixel of tile `index`, or the end of the axis for index `count`. */
CVIS_TILE_INLINE int cvis_tile_edge(CvisTileAxis axis, int index)
{
    if (index >= axis.count)
        return axis.pixels;
    return axis.tile ? index * axis.tile : index * axis.pixels / axis.count;
}

/* The plane of a statistic that the layout has; for the histogram, that of its first bin. */
CVIS_TILE_INLINE int cvis_tile_plane(const CvisTileLayout *layout, CvisTileStat stat, int channel)
{
    int plane = stat == CVIS_TILE_HISTOGRAM ? channel * layout->bins : channel;
    for (unsigned earlier = layout->stats & (stat - 1U); earlier; earlier &= earlier - 1)
        plane += layout->channels;
    return plane;
}

CVIS_TILE_INLINE int cvis_tile_planes(const CvisTileLayout *layout)
{
    return cvis_tile_plane(layout, CVIS_TILE_HISTOGRAM,
                           layout->stats & CVIS_TILE_HISTOGRAM ? layout->channels : 0);
}

/* Where a plane starts in the results. That of cvis_tile_planes() is the frame's figures. */
CVIS_TILE_INLINE size_t cvis_tile_plane_start(const CvisTileLayout *layout, int plane)
{
    return (size_t)plane * layout->x.count * layout->y.count;
}

CVIS_TILE_INLINE size_t cvis_tile_result_bytes(const CvisTileLayout *layout)
{
    const int planes = cvis_tile_planes(layout);
    return (cvis_tile_plane_start(layout, planes) + (layout->whole_frame ? planes : 0)) *
           sizeof(float);
}

/* "deviation", "mean" and so on, or NULL unless `stat` is one flag. */
CVIS_API const char *cvis_tile_stat_name(CvisTileStat stat);

/* The deviation of 8 x 8 tiles of a picture; 16 bins, and units that change nothing. */
CVIS_API CvisTileParams cvis_tile_params(void);

/* Fails, with their size, if the results would exceed CVIS_TILE_MAX_RESULT_BYTES. */
CVIS_API CvisStatus cvis_tile_layout(const CvisTileParams *params, CvisFormat format, int width,
                                     int height, CvisTileLayout *layout);

/* Measures frames of one format and size. One thread at a time may use it, and its work on
 * different streams must not overlap. */
typedef struct CvisTileStats CvisTileStats;

CVIS_API CvisStatus cvis_tilestats_new(const CvisTileParams *params, CvisFormat format, int width,
                                       int height, CvisMemory memory, CvisTileStats **stats);

/* Waits for queued work. On the GPU, the context that made it must be current. Takes NULL. */
CVIS_API void cvis_tilestats_free(CvisTileStats *stats);

/* Lives as long as `stats`. */
CVIS_API const CvisTileLayout *cvis_tilestats_layout(const CvisTileStats *stats);

/* The bytes that `stats` holds: the last frame if change is asked for, and partial sums. */
CVIS_API size_t cvis_tilestats_scratch_bytes(const CvisTileStats *stats);

/* Writes cvis_tile_result_bytes() to `results`, which is in the image's memory. */
CVIS_API CvisStatus cvis_tilestats_measure(CvisTileStats *stats, const CvisImage *image,
                                           float *results, CvisStream stream);

/* The same for float RGB that lies in three float grey images. */
CVIS_API CvisStatus cvis_tilestats_measure_planar(CvisTileStats *stats, const CvisImage planes[3],
                                                  float *results, CvisStream stream);

typedef struct {
    CvisTileStat stat;        /* any that is measured but the histogram; channel 0 is shown */
    float cold, hot;          /* the ends of the colours; if equal, the frame's extreme tiles */
    float tint_from, tint_to; /* tiles with other figures, or none, stay as they are */
    float opacity;            /* 0 to 1 */
} CvisTileOverlay;

/* Paints the frame that was measured last, which must still be there, into an RGBA image of its
 * size and memory, under a heat map of its `results`. */
CVIS_API CvisStatus cvis_tilestats_overlay(CvisTileStats *stats, const CvisTileOverlay *overlay,
                                           const float *results, const CvisImage *picture,
                                           CvisStream stream);

/* Makes the next frame a first one, whose change is 0. */
CVIS_API void cvis_tilestats_forget(CvisTileStats *stats);
