/* A stereo camera in one call: two raw pictures are rectified and matched, and become disparity,
 * depth and points. On request it also inspects the pair, and says what is wrong with the rig.
 * The GPU and the CPU give the same bits from the same rectified pictures. */
#pragma once

#include <cudavision/calibration.h>
#include <cudavision/stereo.h>

typedef struct {
    CvisStereoParams matching;

    /* For pictures of the size that is given to cvis_depth_new(), which copies it. With NULL the
     * pictures are taken to be rectified, and there is no depth. */
    const CvisRectification *rectification;

    /* Metres, or 0. Each replaces its end of the disparity range; what lies beyond is invalid. */
    double min_depth, max_depth;

    double depth_unit;    /* metres for each step of a depth image */
    int min_confidence;   /* pixels of less confidence are invalid; 0 to 255 */
    bool temporal_filter; /* averages each pixel over the frames in which it stood still */
} CvisDepthParams;

/* What a call is to make; leave the rest NULL. The images show the rectified left view. */
typedef struct {
    const CvisImage *disparity;  /* as in stereo.h, along the baseline */
    const CvisImage *depth;      /* GRAY16; 0 is invalid, or too far to hold */
    const CvisImage *points;     /* float RGB: x, y and z in metres; NaN is invalid */
    const CvisImage *confidence; /* GRAY8, as in stereo.h */
    bool inspection;             /* for cvis_depth_report() */
} CvisDepthOutputs;

typedef enum {
    CVIS_FAULT_SAME_PICTURE,
    CVIS_FAULT_LEFT_DARK,
    CVIS_FAULT_RIGHT_DARK,
    CVIS_FAULT_LEFT_FROZEN, /* unchanged since the last inspection, while the other changed */
    CVIS_FAULT_RIGHT_FROZEN,
    CVIS_FAULT_SWAPPED,
    CVIS_FAULT_MISALIGNED,
    CVIS_FAULT_TOO_NEAR,
    CVIS_FAULT_COUNT,
} CvisFault;

/* From a sample of one pair's pixels. What could not be measured is NaN. */
typedef struct {
    bool faults[CVIS_FAULT_COUNT];
    double valid_share;
    double median_disparity, nearest_disparity; /* a thousandth of the frame is as near as that */
    double median_depth, nearest_depth;

    /* Pixels by which the right picture lies below the left one (in a vertical rig, right of it):
     * on the whole, and at the side of the picture where it is largest. */
    double misalignment, worst_misalignment;

    double too_near_disparity, too_near_depth; /* of the nearest thing beyond the range */
    double seconds;                            /* that the pair took, without its inspection */
} CvisDepthReport;

/* One thread at a time may use it, and all calls go on one stream. */
typedef struct CvisDepth CvisDepth;

/* The balanced preset, millimetres, and no calibration. */
CVIS_API CvisDepthParams cvis_depth_params(void);

CVIS_API CvisStatus cvis_depth_new(const CvisDepthParams *params, int width, int height,
                                   CvisMemory memory, CvisDepth **depth);

/* Waits for queued work. On the GPU, the context of cvis_depth_new() must be current. Takes NULL.
 */
CVIS_API void cvis_depth_free(CvisDepth *depth);

/* The matcher's parameters, with the disparity range that the depth range chose. */
CVIS_API CvisStereoParams cvis_depth_matching(const CvisDepth *depth);

/* Writes every pixel of the outputs. The eyes may have any integer formats. The first call with new
 * formats or new kinds of output allocates what they need. */
CVIS_API CvisStatus cvis_depth_compute(CvisDepth *depth, const CvisImage *left,
                                       const CvisImage *right, const CvisDepthOutputs *outputs,
                                       CvisStream stream);

/* The next pair does not follow the last one, as after a seek. */
CVIS_API void cvis_depth_restart(CvisDepth *depth);

/* Whether cvis_depth_report() would return without waiting. */
CVIS_API bool cvis_depth_report_is_ready(const CvisDepth *depth);

/* Waits for the latest inspection. Call it once for each, before asking for the next. */
CVIS_API CvisStatus cvis_depth_report(CvisDepth *depth, CvisDepthReport *report);
