/* The pass for any sizes and alignment. A thread has two pixels, one above the other, and reads and
 * writes single samples through the cache. Outputs are often small, so it has few pixels in order
 * that there be many threads, and under a wide filter several lanes and warps share them. Bound by
 * latency for a network's input, and by instructions beyond. */
#include "core/overlap.cuh"
#include "normalize/convert.h"
#include "normalize/moments.cuh"

namespace
{

constexpr int ROWS = 2;
constexpr int THREADS = 128;
constexpr int MOST_SHARING_LANES = 16; /* a warp must hold both pixels of a chroma sample */
constexpr int MOST_SHARING_WARPS = 32;

/* Blocks are threadIdx.x lanes that share a column, by threadIdx.y columns. Where that is one warp,
 * threadIdx.z such warps may share out the filter's rows. */
__device__ __forceinline__ int thread_column(const ConvertJob &job)
{
    return job.first_column + int(blockIdx.x * blockDim.y + threadIdx.y);
}

__device__ __forceinline__ Span rows_of_warp(Span span)
{
    const int share = cvis_div_up(span.count, int(blockDim.z));
    const int skipped = int(threadIdx.z) * share;
    return {span.first + skipped, min(share, span.count - skipped),
            span.distance + float(skipped) * span.distance_step, span.distance_step};
}

/* Only the first warp gets the sum. */
__device__ __forceinline__ Weighted add_warps(Weighted own)
{
    extern __shared__ Weighted parts[][WARP];
    const unsigned lane = threadIdx.y * blockDim.x + threadIdx.x;
    __syncthreads();
    parts[threadIdx.z][lane] = own;
    __syncthreads();
    for (unsigned warp = 1; warp < blockDim.z && threadIdx.z == 0; warp++)
        own = {own.sum + parts[warp][lane].sum, own.weight + parts[warp][lane].weight};
    return own;
}

template <CvisSampleType TYPE>
__device__ __forceinline__ float blend_together(const ConvertJob &job, int channel, int x, int y)
{
    const Span down =
        span_at(&job.down[grid_of(channel)], cvis_clamp(y, job.rows.begin, job.rows.end - 1));
    Weighted all =
        blend_wide(TYPE, &job.input, channel,
                   span_at(&job.across[grid_of(channel)],
                           cvis_clamp(x, job.columns.begin, job.columns.end - 1)),
                   blockDim.z > 1 ? rows_of_warp(down) : down, int(threadIdx.x), int(blockDim.x));
    if (blockDim.z > 1)
        all = add_warps(all);
    for (int distance = 1; distance < int(blockDim.x); distance *= 2) {
        all.sum += __shfl_xor_sync(ALL_LANES, all.sum, distance);
        all.weight += __shfl_xor_sync(ALL_LANES, all.weight, distance);
    }
    return all.sum / all.weight;
}

/* One copy of the loops serves all channels and rows. */
template <CvisSampleType TYPE>
__device__ __forceinline__ void read_wide(const ConvertJob &job, int x, const int rows[ROWS],
                                          Strip *strip)
{
    const int channels = job.reads_color ? 3 + job.steps.reads_alpha : 1;
#pragma unroll 1
    for (int index = channels * ROWS - 1; index >= 0; index--) {
        const float value =
            blend_together<TYPE>(job, index / ROWS, x, index % ROWS ? rows[1] : rows[0]);
        /* Shifted in, as registers cannot be indexed. */
#pragma unroll
        for (int place = 4 * ROWS - 1; place > 0; place--)
            strip->channel[place / ROWS][place % ROWS] =
                strip->channel[(place - 1) / ROWS][(place - 1) % ROWS];
        strip->channel[0][0] = value;
    }
}

/* Returns the part of the strip that is not a bar. Pixels past an edge repeat the last, as an odd
 * size's last chroma sample needs. */
template <CvisSampleType TYPE, bool WIDE>
__device__ __forceinline__ Extent read_strip(const ConvertJob &job, int y, Strip *strip)
{
    const int x = min(thread_column(job), job.output.width - 1);
    const int rows[] = {y, min(y + 1, job.output.height - 1)};
    const Extent kept = {job.rows.begin - y, job.rows.end > rows[1] ? ROWS : job.rows.end - y};
    if (kept.begin >= ROWS || kept.end <= 0)
        return {};

    const auto read_channels = [&](auto value) {
        const auto read = [&](int channel) {
            FOR_EACH (row, ROWS)
                strip->channel[channel][row] = value(channel, rows[row]);
        };
        /* With no branch between them, the loads of all three are in flight together. */
        if (job.reads_color) {
            FOR_EACH (channel, 3)
                read(channel);
        } else {
            read(0);
        }
        if (job.steps.reads_alpha)
            read(ALPHA);
    };
    const Surface *input = &job.input;
    if (WIDE && job.antialiases)
        read_wide<TYPE>(job, x, rows, strip);
    else if (job.resizes || input->model == CVIS_MODEL_YUV)
        read_channels([&](int channel, int row) {
            return blend_linear(TYPE, input, channel, taps_at(&job.across[grid_of(channel)], x),
                                taps_at(&job.down[grid_of(channel)], row));
        });
    else
        read_channels([&](int channel, int row) {
            return load_sample(TYPE, channel_row(input, channel, row) +
                                         unsigned(x * input->channel[channel].step));
        });
    decode_strip(&job, job.steps, strip, ROWS);
    return x >= job.columns.begin && x < job.columns.end ? kept : Extent{};
}

/* `x` and `y` count the channel's own samples. */
__device__ __forceinline__ void write_channel(CvisSampleType type, const Surface &output,
                                              int channel, int x, int y, int rows,
                                              const float *values)
{
    const Channel &layout = output.channel[channel];
    char *sample = channel_row(&output, channel, y) + unsigned(x * layout.step);
    store_sample(type, &output, sample, values[0]);
    if (rows > 1)
        store_sample(type, &output, sample + output.plane[layout.plane].pitch, values[1]);
}

__device__ __forceinline__ void write_strip(CvisSampleType type, const Surface &output, int x,
                                            int y, Strip *strip)
{
    const int rows = output.height - y;
    if (output.model != CVIS_MODEL_YUV) {
        const int colors = output.model == CVIS_MODEL_GRAY ? 1 : 3;
        FOR_EACH (channel, 4)
            if (channel == ALPHA ? output.has_alpha || output.has_filler : channel < colors)
                write_channel(type, output, channel, x, y, rows, strip->channel[channel]);
        return;
    }
    /* A row of packed pairs ends with a whole pair. */
    if (x < output.width || output.planes == 1)
        write_channel(type, output, 0, x, y, rows, strip->channel[0]);
    const int shift_y = output.channel[1].shift_y;
    write_channel(type, output, 1 + x % 2, x / 2, y >> shift_y, shift_y ? 1 : rows,
                  strip->channel[1]);
}

/* Of two columns that share chroma, the even one gets its U as channel 1, and the odd one its V. */
__device__ __forceinline__ void subsample_chroma(const Surface &output, Strip *strip)
{
    const bool odd = threadIdx.y % 2;
    float *means = strip->channel[1];
    FOR_EACH (row, ROWS) {
        const float u = strip->channel[1][row];
        const float v = strip->channel[2][row];
        means[row] = ((odd ? v : u) + __shfl_xor_sync(ALL_LANES, odd ? u : v, int(blockDim.x))) / 2;
    }
    if (output.channel[1].shift_y)
        means[0] = (means[0] + means[1]) / 2;
}

/* The wide filter has kernels of its own, since it needs more registers. */
template <CvisSampleType INPUT_TYPE, bool WIDE>
__global__ __launch_bounds__(WIDE ? WARP *MOST_SHARING_WARPS : THREADS,
                             WIDE ? 1 : 10) void convert(const __grid_constant__ ConvertJob job)
{
    __shared__ uint32_t stops[COLORMAP_STOPS];
    if (job.steps.paints)
        share_stops(&job, stops);
    follow_previous_kernel();

    const Surface &output = job.output;
    const int y = int(blockIdx.y) * ROWS;
    Strip strip = {};
    const Extent kept = read_strip<INPUT_TYPE, WIDE>(job, y, &strip);
    if (kept.begin < kept.end)
        map_strip(&job, job.steps, stops, &strip, ROWS);
    if (kept.begin > 0 || kept.end < ROWS)
        pad_strip(&job, &strip, ROWS, kept);
    int width = output.width;
    if (output.model == CVIS_MODEL_YUV) {
        clip_for_yuv(job.steps, &strip, ROWS);
        transform_strip(&job.to_yuv, &strip, ROWS, false);
        subsample_chroma(output, &strip);
        width += width % 2;
    }
    if (threadIdx.x == 0 && (!WIDE || threadIdx.z == 0) && thread_column(job) < width)
        WITH_CONSTANT_TYPE(output.type, write_strip(TYPE, output, thread_column(job), y, &strip))
}

template <CvisSampleType INPUT_TYPE>
__global__ __launch_bounds__(THREADS, 6) void add_moments(const __grid_constant__ ConvertJob job,
                                                          Moments *moments)
{

    follow_previous_kernel();

    Moments own[3] = {};
    for (int y = int(blockIdx.y) * ROWS; y < job.output.height; y += int(gridDim.y) * ROWS) {
        Strip strip = {};
        Extent kept = read_strip<INPUT_TYPE, true>(job, y, &strip);
        kept.end = min(kept.end, job.output.height - y);
        if (threadIdx.x == 0 && thread_column(job) < job.output.width)
            add_strip_moments(job.steps, &strip, ROWS, kept, own);
    }
    add_block_moments<THREADS / WARP>(own, moments);
}

/* Adds to `moments`, or converts if that is NULL. */
template <CvisSampleType TYPE>
CvisStatus run(const ConvertJob &job, Moments *moments, CvisStream stream)
{
    constexpr int ENOUGH_THREADS = 100000;
    const int strips = job.output.width * cvis_div_up(job.rows.end - job.rows.begin, ROWS);
    int lanes = 1;
    while (job.antialiases && lanes < MOST_SHARING_LANES &&
           float(lanes * WIDE_GROUP) < job.across[0].radius && strips * lanes < ENOUGH_THREADS)
        lanes *= 2;
    int warps = 1;
    while (job.antialiases && !moments && warps < MOST_SHARING_WARPS &&
           float(2 * warps) < job.down[0].radius && strips * lanes * warps < ENOUGH_THREADS / 2)
        warps *= 2;
    const int columns = (warps > 1 ? WARP : THREADS) / lanes;
    const LaunchShape shape = {
        grid_covering(job.output.width - job.first_column, job.output.height, dim3(columns, ROWS)),
        dim3(lanes, columns, warps), warps > 1 ? sizeof(Weighted) * WARP * warps : 0};
    if (moments)
        return launch_overlapped<add_moments<TYPE>>(for_measuring(shape), stream, job, moments);
    return job.antialiases ? launch_overlapped<convert<TYPE, true>>(shape, stream, job)
                           : launch_overlapped<convert<TYPE, false>>(shape, stream, job);
}

CvisStatus convert_rows(const ConvertJob &job, Moments *moments, CvisStream stream)
{
    ConvertJob rest = job;
    rest.first_column = aligned_columns(&job, moments);
    if (rest.first_column > 0)
        CVIS_TRY(convert_aligned_cuda(&job, moments, stream));
    if (rest.first_column < job.output.width)
        WITH_CONSTANT_TYPE(job.input.type, return run<TYPE>(rest, moments, stream))
    return CVIS_OK;
}

bool is_dense(const Surface &surface)
{
    for (int index = 0; index < surface.planes; index++)
        if (surface.plane[index].pitch != size_t(surface.width) * surface.channel[0].step)
            return false;
    return surface.model != CVIS_MODEL_YUV;
}

/* The pixels of dense frames from the `first` on, cut into other rows. */
ConvertJob recut(ConvertJob job, int first, int width, int height)
{
    for (Surface *surface : {&job.input, &job.output}) {
        const int step = surface->channel[0].step;
        surface->width = width;
        surface->height = height;
        for (SurfacePlane *plane = surface->plane; plane < surface->plane + surface->planes;
             plane++)
            *plane = {plane->data + size_t(first) * step, size_t(width) * step, width * step,
                      height};
    }
    job.columns = {0, width};
    job.rows = {0, height};
    return job;
}

} // namespace

CvisStatus convert_cuda(const ConvertJob *job, Moments *moments, CvisStream stream)
{
    /* A large dense frame of odd width is also one with aligned rows, and a short row more. */
    constexpr int WIDTH = 2048;
    const int pixels = job->output.width * job->output.height;
    if (job->output.width % 4 != 0 && pixels >= 1 << 20 && !job->resizes && is_dense(job->input) &&
        is_dense(job->output)) {
        const ConvertJob most = recut(*job, 0, WIDTH, pixels / WIDTH);
        const ConvertJob last = recut(*job, pixels - pixels % WIDTH, pixels % WIDTH, 1);
        if (aligned_columns(&most, moments) > 0) {
            CVIS_TRY(convert_aligned_cuda(&most, moments, stream));
            return convert_rows(last, moments, stream);
        }
    }
    return convert_rows(*job, moments, stream);
}
