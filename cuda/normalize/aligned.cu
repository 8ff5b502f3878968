/* The pass where the size stays and rows are aligned. A thread has a patch 4 pixels wide and 2 or 4
 * high, and a warp 32 patches side by side. There is a kernel for each pair of colour models; it
 * branches once to the code that unpacks the input's layout, and once to that which packs the
 * output's, so code grows with the formats and not with their pairs. Bound by memory, but nearly by
 * instructions where both sides have 8 bits and one is YUV. */
#include <utility>

#include "core/overlap.cuh"
#include "normalize/moments.cuh"
#include "normalize/runs.cuh"

namespace
{

constexpr int COLUMNS = 4;
constexpr int WARPS = 4;
constexpr CvisColorModel GRAY = CVIS_MODEL_GRAY;
constexpr CvisColorModel RGB = CVIS_MODEL_RGB;
constexpr CvisColorModel YUV = CVIS_MODEL_YUV;
constexpr CvisSampleType BYTE = CVIS_SAMPLE_UINT8;

/* Pixel (column, row) of a patch is element `row * COLUMNS + column` of its strip. */
template <int ROWS>
struct Patch {
    unsigned index; /* among those of its row; lanes past the edge repeat the last */
    int y;
    int lanes; /* of the warp, that are in the image */
    uint4 *exchange;

    /* Rows past the edge repeat the last, as an odd height's last chroma needs. */
    template <typename Run>
    __device__ __forceinline__ const char *source(const SurfacePlane &plane, int row) const
    {
        return plane.data + (min(row, plane.rows - 1) * unsigned(plane.pitch) + index * Run::BYTES);
    }

    template <typename Run>
    __device__ __forceinline__ Run load(const SurfacePlane &plane, int row) const
    {
        return Run::load(source<Run>(plane, row));
    }

    template <typename Run>
    __device__ __forceinline__ void store(const SurfacePlane &plane, int row, const Run &run) const
    {
        run.store(plane.data + (row * unsigned(plane.pitch) + blockIdx.x * WARP * Run::BYTES),
                  row < plane.rows ? lanes : 0, exchange);
    }
};

__device__ __forceinline__ void swap_red_and_blue(Strip *strip, int count)
{
    FOR_EACH (at, count) {
        const float red = strip->channel[0][at];
        strip->channel[0][at] = strip->channel[2][at];
        strip->channel[2][at] = red;
    }
}

/* Grey and RGB */

/* A tensor's planes differ only in where they start, so they can share their rows' offsets. */
__device__ __forceinline__ SurfacePlane like_first_plane(const Surface &surface, int index)
{
    SurfacePlane plane = surface.plane[0];
    plane.data = surface.plane[index].data;
    return plane;
}

/* A plane of STEP channels, which become those from `first` on. */
template <CvisSampleType TYPE, int STEP, int ROWS>
__device__ __forceinline__ void load_plane(const Patch<ROWS> &patch, const SurfacePlane &plane,
                                           int first, Strip *strip)
{
    FOR_EACH (row, ROWS) {
        const auto run = patch.template load<Run<TYPE, COLUMNS * STEP>>(plane, patch.y + row);
        FOR_EACH (at, COLUMNS * STEP)
            strip->channel[first + at % STEP][row * COLUMNS + at / STEP] = run[at];
    }
}

template <CvisSampleType TYPE, int STEP, int ROWS>
__device__ __forceinline__ void store_plane(const Patch<ROWS> &patch, const Surface &output,
                                            int plane, const Strip &strip)
{
    FOR_EACH (row, ROWS)
        patch.store(like_first_plane(output, plane), patch.y + row,
                    Run<TYPE, COLUMNS * STEP>::of(output, [&](int at) {
                        return strip.channel[plane + at % STEP][row * COLUMNS + at / STEP];
                    }));
}

template <CvisSampleType TYPE, CvisColorModel MODEL, int ROWS>
__device__ __forceinline__ void load_plain(const Patch<ROWS> &patch, const Surface &input,
                                           bool reads_alpha, Strip *strip)
{
    if constexpr (MODEL == GRAY) {
        load_plane<TYPE, 1>(patch, input.plane[0], 0, strip);
    } else if (input.planes > 1) {
        FOR_EACH (plane, 3)
            load_plane<TYPE, 1>(patch, like_first_plane(input, plane), plane, strip);
        if (reads_alpha)
            load_plane<TYPE, 1>(patch, like_first_plane(input, ALPHA), ALPHA, strip);
    } else if (input.channel[0].step == 3 * SAMPLE_BYTES(TYPE)) {
        load_plane<TYPE, 3>(patch, input.plane[0], 0, strip);
    } else {
        load_plane<TYPE, 4>(patch, input.plane[0], 0, strip);
    }
}

template <CvisSampleType TYPE, CvisColorModel MODEL, int ROWS>
__device__ __forceinline__ void store_plain(const Patch<ROWS> &patch, const Surface &output,
                                            const Strip &strip)
{
    if constexpr (MODEL == GRAY) {
        store_plane<TYPE, 1>(patch, output, 0, strip);
    } else if (output.planes > 1) {
        FOR_EACH (plane, 3)
            store_plane<TYPE, 1>(patch, output, plane, strip);
        if (output.has_alpha)
            store_plane<TYPE, 1>(patch, output, ALPHA, strip);
    } else if (output.channel[0].step == 3 * SAMPLE_BYTES(TYPE)) {
        store_plane<TYPE, 3>(patch, output, 0, strip);
    } else {
        store_plane<TYPE, 4>(patch, output, 0, strip);
    }
}

/* YUV, in patches of 4 rows */

/* U and V in each row of a patch: its own two samples, between one of each neighbour's. */
struct Chroma {
    float at[2][4][4];
};

/* Turns UYVY into YUY2 and back, and leaves YUY2 alone. */
template <int SAMPLES>
__device__ __forceinline__ Run<BYTE, SAMPLES> reordered(const Surface &surface,
                                                        Run<BYTE, SAMPLES> run)
{
    for (uint32_t &word : run.words)
        word = __byte_perm(word, 0, surface.channel[0].offset ? 0x2301 : 0x3210);
    return run;
}

/* The samples of a chroma site to the left or right of a run. At an edge, the run's own. */
template <typename Site>
__device__ __forceinline__ Site site_beside(const char *run, bool right, bool at_edge)
{
    const int inner = right ? Site::BYTES : 0;
    const int outer = right ? 2 * Site::BYTES : -Site::BYTES;
    return at_edge ? Site::load(run + inner) : Site::load(run + outer);
}

/* One row of a plane in which a site has STEP samples. `take(site, sample)` stores those wanted. */
template <CvisSampleType TYPE, int STEP, typename Take>
__device__ __forceinline__ void load_sites(const Patch<4> &patch, const Surface &input, int plane,
                                           int row, Take take)
{
    using Own = Run<TYPE, 2 * STEP>;
    using Site = Run<TYPE, STEP>;
    const char *source = patch.source<Own>(input.plane[plane], row);
    take(1, Own::load(source), 0);
    take(2, Own::load(source), STEP);
    take(0, site_beside<Site>(source, false, patch.index == 0), 0);
    take(3, site_beside<Site>(source, true, int(patch.index + 1) * COLUMNS == input.width), 0);
}

template <CvisSampleType TYPE, int PLANES>
__device__ __forceinline__ void load_420(const Patch<4> &patch, const Surface &input, bool blends,
                                         Strip *strip, Chroma *chroma)
{
    load_plane<TYPE, 1>(patch, input.plane[0], 0, strip);
    constexpr int STEP = PLANES == 2 ? 2 : 1;
    Chroma lines; /* the patch's two, between one above and one below */
    FOR_EACH (line, 4)
        FOR_EACH (plane, PLANES - 1)
            load_sites<TYPE, STEP>(patch, input, 1 + plane, max(patch.y / 2 + line - 1, 0),
                                   [&](int site, const auto &run, int first) {
                                       FOR_EACH (part, STEP)
                                           lines.at[plane + part][line][site] = run[first + part];
                                   });
    const float upward = input.colorimetry.chroma_cosited_y ? 0 : 0.25F;
    FOR_EACH (part, 2)
        FOR_EACH (row, 4)
            FOR_EACH (site, 4) {
                const auto line = [&](int offset) {
                    return lines.at[part][row / 2 + offset][site];
                };
                const float blend = row % 2 ? line(1) + (0.5F - upward) * (line(2) - line(1))
                                            : line(1) - upward * (line(1) - line(0));
                chroma->at[part][row][site] = blends ? blend : line(1);
            }
}

__device__ __forceinline__ void load_422(const Patch<4> &patch, const Surface &input, Strip *strip,
                                         Chroma *chroma)
{
    FOR_EACH (row, 4)
        load_sites<BYTE, 4>(patch, input, 0, patch.y + row, [&](int site, auto run, int first) {
            run = reordered(input, run);
            FOR_EACH (part, 2) {
                chroma->at[part][row][site] = run[first + 1 + 2 * part];
                if (site == 1 || site == 2)
                    strip->channel[0][row * COLUMNS + 2 * (site - 1) + part] =
                        run[first + 2 * part];
            }
        });
}

/* Chroma is blended as blend_linear() does it, or else repeated. What goes unused is not loaded. */
__device__ __forceinline__ void load_yuv(const Patch<4> &patch, const Surface &input, bool blends,
                                         Strip *strip)
{
    Chroma chroma;
    if (input.planes == 1)
        load_422(patch, input, strip, &chroma);
    else if (input.planes == 3)
        load_420<BYTE, 3>(patch, input, blends, strip, &chroma);
    else if (input.type == BYTE)
        load_420<BYTE, 2>(patch, input, blends, strip, &chroma);
    else
        load_420<CVIS_SAMPLE_UINT16, 2>(patch, input, blends, strip, &chroma);

    const float leftward = input.colorimetry.chroma_cosited_x ? 0 : 0.25F;
    FOR_EACH (part, 2)
        FOR_EACH (at, 4 * COLUMNS) {
            const float *sites = &chroma.at[part][at / COLUMNS][at % COLUMNS / 2];
            const float blend = at % 2 ? sites[1] + (0.5F - leftward) * (sites[2] - sites[1])
                                       : sites[1] - leftward * (sites[1] - sites[0]);
            strip->channel[1 + part][at] = blends ? blend : sites[1];
        }
}

/* The chroma of the mean of a site's pixels, in HEIGHT rows of a strip that is still RGB. */
template <int HEIGHT>
__device__ __forceinline__ float chroma_of(const ConvertJob &job, const Strip &strip, int part,
                                           int line, int site)
{
    float means[3];
    FOR_EACH (channel, 3) {
        const float *pixels = &strip.channel[channel][line * HEIGHT * COLUMNS + 2 * site];
        const float upper = pixels[0] + pixels[1];
        means[channel] = HEIGHT == 1 ? upper : upper + (pixels[COLUMNS] + pixels[COLUMNS + 1]);
    }
    const float *by = job.to_yuv.rows[1 + part];
    return (by[0] * means[0] + by[1] * means[1] + by[2] * means[2]) * (0.5F / HEIGHT) + by[3];
}

template <CvisSampleType TYPE, int PLANES>
__device__ __forceinline__ void store_420(const Patch<4> &patch, const ConvertJob &job,
                                          const Strip &rgb, const Strip &yuv)
{
    constexpr int STEP = PLANES == 2 ? 2 : 1;
    store_plane<TYPE, 1>(patch, job.output, 0, yuv);
    FOR_EACH (line, 2)
        FOR_EACH (plane, PLANES - 1)
            patch.store(job.output.plane[1 + plane], patch.y / 2 + line,
                        Run<TYPE, 2 * STEP>::of(job.output, [&](int at) {
                            return chroma_of<2>(job, rgb, plane + at % STEP, line, at / STEP);
                        }));
}

__device__ __forceinline__ void store_yuv(const Patch<4> &patch, const ConvertJob &job,
                                          const Strip &rgb)
{
    const Surface &output = job.output;
    Strip yuv = rgb; /* for its luma alone */
    transform_strip(&job.to_yuv, &yuv, 4 * COLUMNS, false);
    if (output.planes == 3)
        store_420<BYTE, 3>(patch, job, rgb, yuv);
    else if (output.planes == 2 && output.type == BYTE)
        store_420<BYTE, 2>(patch, job, rgb, yuv);
    else if (output.planes == 2)
        store_420<CVIS_SAMPLE_UINT16, 2>(patch, job, rgb, yuv);
    else
        FOR_EACH (row, 4) {
            const auto run = Run<BYTE, 2 * COLUMNS>::of(output, [&](int at) {
                return at % 2 ? chroma_of<1>(job, rgb, at / 2 % 2, row, at / 4)
                              : yuv.channel[0][row * COLUMNS + at / 2];
            });
            patch.store(output.plane[0], patch.y + row, reordered(output, run));
        }
}

/* The kernels */

/* With three channels on both sides, fewer rows keep enough bytes in flight. */
template <CvisColorModel FROM, CvisColorModel TO>
constexpr int PATCH_ROWS = FROM == RGB && TO != YUV ? 2 : 4;

__host__ __device__ bool is_blue_first(const Surface &surface)
{
    return surface.model == RGB && surface.channel[0].offset != 0;
}

/* The job's steps, with constants for those that the models settle. */
template <CvisColorModel FROM, CvisColorModel TO, bool PAINTS>
__device__ __forceinline__ Steps known_steps(const ConvertJob &job)
{
    Steps steps = job.steps;
    steps.decoding = decoding_between(FROM, PAINTS ? GRAY : TO);
    steps.colors = TO == GRAY || PAINTS ? 1 : 3;
    steps.paints = PAINTS;
    steps.zero_is_invalid &= FROM == GRAY;
    steps.blanks &= FROM == GRAY && TO != YUV;
    steps.clamps &= TO != YUV;
    steps.reads_alpha &= FROM == RGB && TO == RGB;
    steps.reverses &= TO == RGB && !PAINTS;
    return steps;
}

template <int ROWS>
__device__ __forceinline__ Patch<ROWS> patch_of_thread(const ConvertJob &job, uint4 *exchange)
{
    const int patches = int(unsigned(job.output.width) / COLUMNS);
    return {min(blockIdx.x * WARP + threadIdx.x, patches - 1),
            int(blockIdx.y * WARPS + threadIdx.y) * ROWS, patches - int(blockIdx.x * WARP),
            exchange};
}

template <CvisColorModel FROM, int ROWS>
__device__ __forceinline__ void read_patch(const Patch<ROWS> &patch, const ConvertJob &job,
                                           Steps steps, Strip *strip)
{
    if constexpr (FROM == YUV)
        load_yuv(patch, job.input, steps.decoding == DECODE_YUV_TO_RGB, strip);
    else
        WITH_CONSTANT_TYPE(job.input.type,
                           (load_plain<TYPE, FROM>(patch, job.input, steps.reads_alpha, strip)))
    if (FROM == RGB && is_blue_first(job.input) != steps.reverses)
        swap_red_and_blue(strip, ROWS * COLUMNS);
    decode_strip(&job, steps, strip, ROWS * COLUMNS);
}

template <CvisColorModel FROM, CvisColorModel TO, bool PAINTS>
__global__ __launch_bounds__(WARP *WARPS, 6) void convert(const __grid_constant__ ConvertJob job)
{
    constexpr int ROWS = PATCH_ROWS<FROM, TO>;
    constexpr int PIXELS = ROWS * COLUMNS;
    __shared__ uint4 exchanges[WARPS][WARP * MOST_RUN_BYTES / sizeof(uint4)];
    __shared__ uint32_t stops[COLORMAP_STOPS];
    if (PAINTS)
        share_stops(&job, stops);
    const Patch<ROWS> patch = patch_of_thread<ROWS>(job, exchanges[threadIdx.y]);
    const Steps steps = known_steps<FROM, TO, PAINTS>(job);

    /* A measuring kernel lets this one start only when the input is complete. */
    if (!job.measured_lines)
        wait_for_previous_kernel();
    Strip strip = {};
    read_patch<FROM>(patch, job, steps, &strip);
    follow_previous_kernel();

    map_strip(&job, steps, stops, &strip, PIXELS);
    if constexpr (TO == YUV) {
        clip_for_yuv(steps, &strip, PIXELS);
        store_yuv(patch, job, strip);
    } else {
        if (PAINTS && is_blue_first(job.output))
            swap_red_and_blue(&strip, PIXELS);
        WITH_CONSTANT_TYPE(job.output.type, (store_plain<TYPE, TO>(patch, job.output, strip)))
    }
}

template <CvisColorModel FROM, CvisColorModel TO>
__global__ __launch_bounds__(WARP *WARPS) void add_moments(const __grid_constant__ ConvertJob job,
                                                           Moments *moments)
{
    constexpr int ROWS = PATCH_ROWS<FROM, TO>;
    Patch<ROWS> patch = patch_of_thread<ROWS>(job, nullptr);
    const Steps steps = known_steps<FROM, TO, false>(job);
    const int height = int(threadIdx.x) < patch.lanes ? job.output.height : 0;
    follow_previous_kernel();

    Moments own[3] = {};
    for (; patch.y < height; patch.y += int(gridDim.y) * WARPS * ROWS) {
        Strip strip = {};
        read_patch<FROM>(patch, job, steps, &strip);
        add_strip_moments(steps, &strip, ROWS * COLUMNS, {0, (height - patch.y) * COLUMNS}, own);
    }
    add_block_moments<WARPS>(own, moments);
}

/* Adds to `moments`, or converts if that is NULL. */
template <CvisColorModel FROM, CvisColorModel TO, bool PAINTS = false>
CvisStatus run(const ConvertJob &job, Moments *moments, CvisStream stream)
{
    const dim3 tile(WARP * COLUMNS, WARPS * PATCH_ROWS<FROM, TO>);
    const LaunchShape shape = {
        grid_covering(job.output.width / COLUMNS * COLUMNS, job.output.height, tile),
        dim3(WARP, WARPS)};
    if constexpr (TO != YUV && !PAINTS)
        if (moments)
            return launch_overlapped<add_moments<FROM, TO>>(for_measuring(shape), stream, job,
                                                            moments);

    /* Pixels are mapped in the order in which they will be stored. */
    ConvertJob ordered = job;
    ordered.steps.reverses = is_blue_first(job.output);
    if (ordered.steps.reverses)
        std::swap(ordered.to_rgb.rows[0], ordered.to_rgb.rows[2]);
    return launch_overlapped<convert<FROM, TO, PAINTS>>(shape, stream, ordered);
}

bool is_aligned(const Surface &surface)
{
    for (int index = 0; index < surface.planes; index++) {
        const Channel &channel = surface.channel[index];
        const SurfacePlane &plane = surface.plane[channel.plane];
        const int unit = unit_bytes((COLUMNS >> channel.shift_x) * channel.step);
        if ((uintptr_t(plane.data) | plane.pitch) % unit != 0 ||
            plane.pitch * plane.rows > UINT32_MAX)
            return false;
    }
    return true;
}

} // namespace

int aligned_columns(const ConvertJob *job, bool measures)
{
    const bool is_rare = job->output.model == YUV
                             ? job->steps.paints || job->steps.clamps || measures
                             : job->steps.paints && job->input.model != GRAY;
    /* Columns that are left over take a second launch, which only a large frame repays. */
    const int width = job->output.width;
    const bool repays = width % COLUMNS == 0 || width * job->output.height >= 1 << 20;
    const bool suits =
        !job->resizes && !is_rare && is_aligned(job->input) && is_aligned(job->output);
    return suits && repays ? width - width % COLUMNS : 0;
}

CvisStatus convert_aligned_cuda(const ConvertJob *job, Moments *moments, CvisStream stream)
{
    const decltype(&run<GRAY, GRAY>) kernels[3][3] = {
        {run<GRAY, GRAY>, job->steps.paints ? run<GRAY, RGB, true> : run<GRAY, RGB>,
         run<GRAY, YUV>},
        {run<RGB, GRAY>, run<RGB, RGB>, run<RGB, YUV>},
        {run<YUV, GRAY>, run<YUV, RGB>, run<YUV, YUV>},
    };
    return kernels[job->input.model][job->output.model](*job, moments, stream);
}
