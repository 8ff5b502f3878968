/* Ranges and tensors: converts colour, resizes, maps one range of values to another and
 * standardises, in one pass from any image or tensor to any other.
 *
 * Ranges are in levels, the numbers that a format stores. A YUV image has the levels of the RGB
 * image that it encodes: 0 to 255, or to 1023 for P010. */
#pragma once

#include <cudavision/border.h>
#include <cudavision/colormap.h>

typedef enum {
    CVIS_SAMPLE_FLOAT32,
    CVIS_SAMPLE_FLOAT16,
    CVIS_SAMPLE_UINT8,
    CVIS_SAMPLE_INT8,
    CVIS_SAMPLE_UINT16,
} CvisSampleType;

/* A view of one image as a network takes it. */
typedef struct {
    CvisSampleType type;
    CvisMemory memory;
    int width, height;
    int channels; /* 1 for grey, 3 for colour, 4 with alpha last */
    bool planar;  /* channel after channel (CHW), not interleaved (HWC) */
    bool bgr;     /* blue comes first */
    void *data;
    size_t pitch; /* bytes from a row to the next; 0 for dense rows */
} CvisTensor;

/* Set one of the two. */
typedef struct {
    const CvisImage *image;
    const CvisTensor *tensor;
} CvisPixels;

typedef enum {
    CVIS_FIT_STRETCH,
    CVIS_FIT_LETTERBOX, /* all of the input, centred between bars */
    CVIS_FIT_CROP,      /* the centre of the input, filling the output */
} CvisFit;

typedef enum {
    CVIS_VALUES_GIVEN,
    CVIS_VALUES_IMAGENET, /* scaled to the range */
    CVIS_VALUES_FRAME,    /* measured on each resized frame, without its bars */
} CvisValuesSource;

/* All zero changes nothing. */
typedef struct {
    CvisValuesSource source;
    int count;        /* of given values: none, one for all channels, or one for each colour */
    double values[3]; /* red, green, blue, whatever their order in memory */
} CvisChannelValues;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which they apply */
typedef struct {
    /* Either range may be reversed. An infinite end, the default, stands for the format's own: 0
     * and 1 for floats. Integers are rounded, and clamped to what their type holds. */
    double input_min, input_max, output_min, output_max;
    bool clamp;           /* to the output range too */
    bool zero_is_invalid; /* for depth: such pixels stay 0 or black, and none are blended */

    /* The output is (mapped value - mean) / deviation. With `restores` the two say how the input
     * was standardised instead, and that is undone before the range is mapped. */
    CvisChannelValues mean, deviation;
    bool restores;

    /* Takes the input range from the valid, finite colour samples (the luma of YUV). A frame that
     * has no range keeps the last one; until there is one, the range above is used. */
    bool auto_range;
    double low_percentile, high_percentile; /* 0.1 and 99.9; 0 and 100 are minimum and maximum */
    double smoothing;                       /* the last range's share in the next; 0.9 */

    CvisColormap colormap; /* paints the grey level that would have been the output */

    CvisFit fit;
    double pixel_aspect; /* an input pixel's width over its height, relative to the output's; 1 */
    bool antialias;      /* widens the linear filter by the factor of reduction */
    CvisColor pad;       /* of the bars, as parts of the output range; opaque black */
} CvisNormalizeParams;

CVIS_API CvisNormalizeParams cvis_normalize_params(void);

/* Where the input lies in the output: output = input * scale + offset, for positions that count
 * from the top left corner of the top left pixel, as boxes do. */
typedef struct {
    double scale_x, scale_y, offset_x, offset_y;
} CvisPlacement;

CVIS_API CvisPlacement cvis_normalize_placement(const CvisNormalizeParams *params, int input_width,
                                                int input_height, int output_width,
                                                int output_height);

/* The numbers that were used for a frame. */
typedef struct {
    float input_min, input_max, output_min, output_max;
    float mean[3], deviation[3];
} CvisLevels;

/* What is measured on the frames of one video, in a few kilobytes of `memory`. For one thread and
 * one stream at a time. Free it once the stream has finished with it. */
typedef struct CvisNormalizer CvisNormalizer;
CVIS_API CvisStatus cvis_normalizer_new(CvisMemory memory, CvisNormalizer **normalizer);
CVIS_API void cvis_normalizer_free(CvisNormalizer *normalizer);

/* Forgets the smoothed range, so that the next frame sets it. */
CVIS_API void cvis_normalizer_reset(CvisNormalizer *normalizer);

/* Whether these settings measure anything on the frames. */
CVIS_API bool cvis_normalize_measures(const CvisNormalizeParams *params);

/* Input and output are in one memory. They may be the same pixels if they have one size and format,
 * and must not overlap otherwise. Alpha is only rescaled, and is opaque where the input has none.
 *
 * `levels` may be NULL. If the settings measure, `normalizer` is needed, and `levels` is written in
 * stream order, in the images' memory or in pinned memory. If not, `normalizer` may be NULL, and
 * `levels` is on the host and is written at once. */
CVIS_API CvisStatus cvis_normalize(CvisNormalizer *normalizer, const CvisNormalizeParams *params,
                                   CvisPixels input, CvisPixels output, CvisLevels *levels,
                                   CvisStream stream);

/* Checks the arguments as cvis_normalize() does, and gives the levels that it would use if the
 * settings measured nothing. Touches no pixel. */
CVIS_API CvisStatus cvis_normalize_levels(const CvisNormalizeParams *params, CvisPixels input,
                                          CvisPixels output, CvisLevels *levels);
