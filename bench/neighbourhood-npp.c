#include <math.h>

#include "bench.h"
#include "neighbourhood.h"
#include "npp.h"
#include "support/images.h"

enum {
    LARGEST = 15,
    REPLICATE = 2,
    MASK_5_X_5 = 201,
    MASK_15_X_15 = 800,
};

#define PARAMETERS const void *, int, NppSize, NppPoint, void *, int, NppSize
typedef int (*Fixed)(PARAMETERS, int border, NppContext);
typedef int (*Gauss)(PARAMETERS, int mask_size, int border, NppContext);
typedef int (*Weighted)(PARAMETERS, int taps, const void *weights, int border, NppContext);
typedef int (*Line)(PARAMETERS, const void *weights, int taps, int anchor, int border, NppContext);
typedef int (*Windowed)(PARAMETERS, NppSize, NppPoint anchor, int border, NppContext);

typedef enum {
    FIXED,
    GAUSS,
    WEIGHTED,
    LINE,
    WINDOWED,
} Signature;

/* One function for the whole window, or one across and one down. */
typedef struct {
    Filter filter;
    Signature signature;
    const char *library, *names[2];
} Way;

static const Way ways[] = {
    {DILATE, FIXED, "nppim", {"Dilate3x3Border"}},
    {DILATE, WINDOWED, "nppif", {"FilterMaxBorder", "FilterMaxBorder"}},
    {GAUSSIAN, GAUSS, "nppif", {"FilterGaussBorder"}},
    {GAUSSIAN, WEIGHTED, "nppif", {"FilterGaussAdvancedBorder"}},
    {GAUSSIAN, LINE, "nppif", {"FilterRowBorder32f", "FilterColumnBorder32f"}},
    {BOX, WINDOWED, "nppif", {"FilterBoxBorder", "FilterBoxBorder"}},
};

typedef struct {
    const Way *way;
    void *functions[2];
    int side;
    const BenchFrames *in, *out;
    CvisPlane middle;
    const void *weights;
} Peer;

static int call(const Peer *peer, int pass, CvisPlane in, CvisPlane out, CvisStream stream)
{
    const NppSize size = {peer->in->first.width, peer->in->first.height};
    const NppSize line = {pass == 0 ? peer->side : 1, pass == 0 ? 1 : peer->side};
    const NppContext context = npp_context(stream);
    void *function = peer->functions[pass];
#define IMAGES in.data, (int)in.pitch, size, (NppPoint){0}, out.data, (int)out.pitch, size
    switch (peer->way->signature) {
    case FIXED:
        return ((Fixed)function)(IMAGES, REPLICATE, context);
    case GAUSS:
        return ((Gauss)function)(IMAGES, peer->side == 5 ? MASK_5_X_5 : MASK_15_X_15, REPLICATE,
                                 context);
    case WEIGHTED:
        return ((Weighted)function)(IMAGES, peer->side, peer->weights, REPLICATE, context);
    case LINE:
        return ((Line)function)(IMAGES, peer->weights, peer->side, peer->side / 2, REPLICATE,
                                context);
    default:
        return ((Windowed)function)(IMAGES, line, (NppPoint){line.width / 2, line.height / 2},
                                    REPLICATE, context);
    }
}

static void run(void *data, int round, CvisStream stream)
{
    const Peer *peer = data;
    const CvisPlane in = bench_frame(peer->in, round).planes[0];
    const CvisPlane out = bench_frame(peer->out, round).planes[0];
    g_assert_cmpint(call(peer, 0, in, peer->way->names[1] ? peer->middle : out, stream), ==, 0);
    if (peer->way->names[1])
        g_assert_cmpint(call(peer, 1, peer->middle, out, stream), ==, 0);
}

static bool find_functions(Peer *peer, int channels)
{
    for (int pass = 0; pass < 2 && peer->way->names[pass]; pass++) {
        g_autofree char *name =
            g_strdup_printf("nppi%s_8u_C%dR_Ctx", peer->way->names[pass], channels);
        peer->functions[pass] = npp_function(peer->way->library, name);
        if (!peer->functions[pass])
            return false;
    }
    return true;
}

double npp_microseconds(Case what, const BenchFrames *in, const BenchFrames *out)
{
    const CvisImage frame = in->first;
    if (what.size > LARGEST ||
        (frame.format != CVIS_FORMAT_GRAY8 && frame.format != CVIS_FORMAT_RGBA))
        return NAN;
    g_auto(CvisImage) taps = image_new(CVIS_FORMAT_GRAY_F32, LARGEST, 1, CVIS_MEMORY_HOST);
    for (int tap = 0; tap < LARGEST; tap++)
        ((float *)taps.planes[0].data)[tap] = 1.0F / LARGEST;
    g_auto(CvisImage) weights = image_copy_to(&taps, CVIS_MEMORY_CUDA);
    g_auto(CvisImage) middle = image_new(frame.format, frame.width, frame.height, CVIS_MEMORY_CUDA);

    double best = NAN;
    for (const Way *way = ways; way < ways + G_N_ELEMENTS(ways); way++) {
        Peer peer = {way, {NULL}, what.size, in, out, middle.planes[0], weights.planes[0].data};
        if (way->filter == what.filter && (way->signature != FIXED || what.size == 3) &&
            find_functions(&peer, frame.format == CVIS_FORMAT_RGBA ? 4 : 1))
            best = fmin(best, bench_gpu_microseconds(run, &peer, 30));
    }
    return best;
}
