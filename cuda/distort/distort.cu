/* A block of four warps makes one tile, 64 pixels wide, of one layer of one image.
 *
 * One warp evaluates the geometry at 32 probes and fits a patch, while the kernel before this one
 * may still be running. The block then copies the patch's bounds into a window in shared memory,
 * and each thread walks down half a column: four additions give the next position. That is about
 * 24 instructions for a linear grey pixel and 40 for RGBA, so grey is bound by instructions and
 * RGBA by memory. A tile with no patch or no window takes general_pixel() instead. */
#include <algorithm>
#include <climits>

#include "core/overlap.cuh"
#include "distort/general.h"
#include "distort/window-pixel.cuh"
#include "distort/window.cuh"

namespace
{

constexpr int MIN_BLOCKS = 8;
constexpr int UNROLL = 8;

/* A window, or a band for each warp. */
extern __shared__ uint4 workspace[];

struct Launch {
    DistortJob job;
    ImageJob image;
    const ImageJob *images; /* of a batch, in place of `image` */
    int first_tile_row[CVIS_MAX_LAYERS];
    BorderBytes colors[CVIS_MAX_LAYERS];
    int window_bytes;
};

struct __align__(16) Plan {
    Tile tile;
    Window window;
    Point probes[PATCH_PROBES];
};

__device__ __forceinline__ void take_image(const ImageJob &image, int index, const LayerJob &layer,
                                           Tile &tile)
{
    tile.input = image.input[index];
    tile.output = image.output[index];
    tile.whole_pixels = has_whole_pixels(layer.shape, image.input[index], image.output[index]);
    tile.placement = image.placement;
}

/* Run by one warp. */
__device__ __forceinline__ void plan_tile(const Launch &launch, int index, int left, int top,
                                          Plan &plan)
{
    const DistortJob &job = launch.job;
    const LayerJob &layer = job.layers[index];
    const int lane = int(threadIdx.x % 32);
    Tile &tile = plan.tile;
    if (lane == 0) {
        if (launch.images)
            take_image(launch.images[blockIdx.z], index, layer, tile);
        else
            take_image(launch.image, index, layer, tile);
        tile.left = left;
        tile.top = top;
        tile.patched = false;
        tile.may_shrink = job.antialias;
        plan.window.pitch = 0;
    }
    if (!job.smooth)
        return;
    __syncwarp();
    const Point probe = patch_probe(lane);
    const Point exact =
        layer_source(&job, &layer, &tile.placement, tile_point(&layer, left, top, probe));
    plan.probes[lane] = exact;
    __syncwarp();
    const Patch patch = patch_through(plan.probes);
    if (!__all_sync(~0U, patch_meets(&patch, probe, exact)) || lane != 0)
        return;

    tile.patch = patch;
    tile.patched = true;
    tile.may_shrink = job.antialias && patch_shrinks(&patch, layer.tile_height);
    if (!tile.may_shrink && tile.placement.elastic == 0 && tile.whole_pixels &&
        tile.output.pitch <= UINT32_MAX)
        plan.window = window_for(patch, job, layer, launch.window_bytes);
}

/* A thread's way down its column. */
struct Walk {
    Point at, step, bend;
    const char *window; /* its first pixel */
    int pitch;
    char *output;
    unsigned output_pitch;
    int rows, unused_bits;
};

__device__ __forceinline__ Walk start_walk(const Plan &plan, const LayerJob &layer, int taps,
                                           const char *shared)
{
    const Window &window = plan.window;
    const int x = int(threadIdx.x % TILE_WIDTH);
    const int rows = layer.tile_height / 2;
    const bool lower = threadIdx.x >= TILE_WIDTH;
    const int y = lower ? rows : 0;
    const float v = lower ? 0.5F : 0;
    const float dv = layer.row_share;

    Patch patch = plan.tile.patch;
    const float bias = POSITION_BIAS + cvis_taps_lead(taps);
    patch.terms[0][0] =
        point_along(point_minus(patch.terms[0][0], point(float(window.left), float(window.top))),
                    bias, point(1, 1));
    const PatchColumn column = patch_column(&patch, float(x) / TILE_WIDTH);

    const int pixel_bytes = layer.shape.step * layer.shape.sample_bytes;
    Walk walk;
    walk.at = patch_column_at(&column, v);
    walk.step = point_along(point(column.drop.x * dv, column.drop.y * dv),
                            4 * dv * (1 - 2 * v - dv), column.bulge);
    walk.bend = point(-8 * dv * dv * column.bulge.x, -8 * dv * dv * column.bulge.y);
    walk.window = shared + (window.left * pixel_bytes - window.first_byte + layer.first_byte);
    walk.pitch = window.pitch;
    walk.output = tile_pixel(layer.shape, &plan.tile, x, y);
    walk.output_pitch = plan.tile.output.pitch;
    walk.rows = plan.tile.left + x < layer.output_width
                    ? min(rows, layer.output_height - plan.tile.top - y)
                    : 0;
    walk.unused_bits = layer.unused_bits;
    return walk;
}

template <typename Pixel, int TAPS>
__device__ __forceinline__ void step_down(Walk &walk, unsigned row)
{
    const unsigned across = __dp4a(__float_as_uint(walk.at.x), unsigned(Pixel::PIXEL_BYTES) << 16,
                                   unsigned(__cvta_generic_to_shared(walk.window)));
    const unsigned corner = __dp2a_hi(unsigned(walk.pitch), __float_as_uint(walk.at.y), across);
    char *output = walk.output + size_t{row} * walk.output_pitch;
    __builtin_assume(__isGlobal(output));
    Pixel::template make<TAPS>(static_cast<const char *>(__cvta_shared_to_generic(corner)),
                               walk.pitch, walk.at, walk.unused_bits, output);
    walk.at = point_along(walk.at, 1, walk.step);
    walk.step = point_along(walk.step, 1, walk.bend);
}

template <typename Pixel, int TAPS>
__device__ __forceinline__ void walk_down(Walk walk)
{
    constexpr int AT_ONCE = TAPS == 4 ? 1 : Pixel::PIXEL_BYTES > 2 ? UNROLL / 2 : UNROLL;
    if constexpr (AT_ONCE > 1) {
#pragma unroll 1
        for (; walk.rows >= AT_ONCE; walk.rows -= AT_ONCE) {
#pragma unroll
            for (int row = 0; row < AT_ONCE; row++)
                step_down<Pixel, TAPS>(walk, row);
            walk.output += size_t{AT_ONCE} * walk.output_pitch;
        }
    }
#pragma unroll 1
    for (int row = 0; row < walk.rows; row++)
        step_down<Pixel, TAPS>(walk, row);
}

template <typename Pixel>
__device__ __forceinline__ void walk_with_taps(const Walk &walk, int taps)
{
    if (taps == 2)
        walk_down<Pixel, 2>(walk);
    else if (taps == 4)
        walk_down<Pixel, 4>(walk);
    else
        walk_down<Pixel, 1>(walk);
}

__device__ __forceinline__ void window_tile(const Launch &launch, int index, const Plan &plan)
{
    char *shared = reinterpret_cast<char *>(workspace);
    const LayerJob &layer = launch.job.layers[index];
    const WindowLoader loader(plan.window, layer, plan.tile.input, launch.job.border,
                              launch.colors[index]);
    loader.start(shared);
    const Walk walk = start_walk(plan, layer, launch.job.taps, shared);
    __pipeline_wait_prior(0);
    __syncthreads();

#define WALK_SHAPE(sample_bytes, channels, step, channel_step)                                     \
    case SHAPE_KEY(sample_bytes, channels, step):                                                  \
        walk_with_taps<WindowPixel<sample_bytes, channels, step, channel_step>>(walk,              \
                                                                                launch.job.taps);  \
        break;
    switch (shape_key(layer.shape)) {
        FOR_EACH_SHAPE(WALK_SHAPE)
    default:
        break;
    }
}

__device__ __forceinline__ void general_tile(const DistortJob &job, const LayerJob &layer,
                                             const Tile &tile)
{
    wait_for_previous_kernel();
    const int warp = int(threadIdx.x / 32);
    const int x = int(threadIdx.x % 32);
    const int left = warp % 2 * BAND_WIDTH;
    const int height = min(layer.tile_height, layer.output_height - tile.top);
    const bool has_column = tile.left + left + x < layer.output_width;
    Band *band = reinterpret_cast<Band *>(workspace) + warp;
#pragma unroll 1
    for (int top = warp / 2 * BAND_HEIGHT; top < height; top += 2 * BAND_HEIGHT) {
        locate_column(&job, &layer, &tile, left, top, x, band);
        __syncwarp();
        char *output = tile_pixel(layer.shape, &tile, left + x, top);
        const int rows = has_column ? min(BAND_HEIGHT, height - top) : 0;
#pragma unroll 1
        for (int y = 0; y < rows; y++, output += tile.output.pitch)
            general_pixel(&job, &layer, &tile, band, x, y, output);
        __syncwarp();
    }
}

__global__ void __launch_bounds__(THREADS, MIN_BLOCKS)
    distort(const __grid_constant__ Launch launch)
{
    __shared__ Plan plan;
    let_next_kernel_start();
    const int tile_row = int(blockIdx.y);
    const int index =
        (tile_row >= launch.first_tile_row[1]) + (tile_row >= launch.first_tile_row[2]);
    const LayerJob &layer = launch.job.layers[index];
    const int left = int(blockIdx.x) * TILE_WIDTH;
    if (left >= layer.output_width)
        return;

    /* Each warp of a block has its own scheduler, so blocks take turns at which one plans. */
    const unsigned planner = (blockIdx.x * 0x9e3779b1U + blockIdx.y * 0x85ebca77U) >> 30;
    if (threadIdx.x / 32 == planner)
        plan_tile(launch, index, left,
                  (tile_row - launch.first_tile_row[index]) * layer.tile_height, plan);
    __syncthreads();
    if (plan.window.pitch != 0)
        window_tile(launch, index, plan);
    else
        general_tile(launch.job, layer, plan.tile);
}

BorderBytes border_bytes(const LayerJob &layer)
{
    const int pixel_bytes = layer.shape.step * layer.shape.sample_bytes;
    BorderBytes color = {};
    char *bytes = reinterpret_cast<char *>(&color.chunk);
    store_pixel(layer.shape, 0, bytes + layer.first_byte, layer.color);
    for (int byte = pixel_bytes; byte < CHUNK; byte++)
        bytes[byte] = bytes[byte - pixel_bytes];
    color.repeats = CHUNK % pixel_bytes == 0 || memcmp(bytes, bytes + layer.shape.sample_bytes,
                                                       CHUNK - layer.shape.sample_bytes) == 0;
    return color;
}

/* Whether tiles will have windows, as far as the host can tell cheaply. */
bool expects_windows(const DistortJob &job, const Placement &placement)
{
    const float *matrix = placement.from_output;
    const bool shrinks = !is_short(point(matrix[0] / matrix[8], matrix[3] / matrix[8])) ||
                         !is_short(point(matrix[1] / matrix[8], matrix[4] / matrix[8]));
    const bool affine = matrix[6] == 0 && matrix[7] == 0;
    return job.smooth && placement.elastic == 0 && !(affine && shrinks);
}

/* Tall tiles plan less for each pixel; short ones fill the GPU, and keep windows small. */
int choose_tile_height(const DistortJob &job, bool windows, int count)
{
    constexpr size_t ENOUGH_TILES = 900;
    const LayerJob &layer = job.layers[0];
    const int pixel_bytes = layer.shape.step * layer.shape.sample_bytes;
    int height = pixel_bytes <= 2 ? 64 : pixel_bytes <= 4 ? 32 : 16;
    /* Tiles with no window are slow, and tall ones would finish long after the rest. */
    if (!windows || job.geometry.pinch != 0 || job.border == CVIS_BORDER_IGNORE)
        height = 16;
    const size_t columns = size_t(cvis_div_up(layer.output_width, TILE_WIDTH)) * count;
    while (height > 2 * BAND_HEIGHT &&
           columns * cvis_div_up(layer.output_height, height) < ENOUGH_TILES)
        height /= 2;
    return height;
}

/* Enough for a tile at any angle, or upright and shrunk by SHRINK_LIMIT, while several blocks still
 * fit on a multiprocessor. */
int window_capacity(const LayerJob &layer)
{
    constexpr int MOST = 36 * 1024;
    const int side = (TILE_WIDTH + layer.tile_height) * 3 / 4 + 4;
    return std::min((side * layer.shape.step * layer.shape.sample_bytes + 2 * CHUNK) * side, MOST);
}

__global__ void paint_mask(const __grid_constant__ MaskJob job)
{
    const int2 pixel = thread_position();
    if (pixel.x < job.width && pixel.y < job.height)
        mask_pixel(&job, pixel.x, pixel.y);
}

} // namespace

CvisStatus distort_cuda(const DistortJob *job, const ImageJob *images,
                        const ImageJob *device_images, int count, CvisStream stream)
{
    Launch work = {
        *job, images[0], device_images, {0, INT_MAX, INT_MAX}, {}, THREADS / 32 * sizeof(Band)};
    const bool windows = expects_windows(*job, images[0].placement);
    const int tile_height = choose_tile_height(*job, windows, count);
    int tile_rows = 0;
    for (int index = 0; index < job->layer_count; index++) {
        LayerJob &layer = work.job.layers[index];
        layer.tile_height = std::min(tile_height, TILE_WIDTH / int(layer.subsampling.y));
        layer.row_share = 1 / float(layer.tile_height);
        work.first_tile_row[index] = tile_rows;
        tile_rows += cvis_div_up(layer.output_height, layer.tile_height);
        work.colors[index] = border_bytes(layer);
        if (windows || count > 1)
            work.window_bytes = std::max(work.window_bytes, window_capacity(layer));
    }
    const dim3 grid(cvis_div_up(job->layers[0].output_width, TILE_WIDTH), tile_rows, count);
    return launch_overlapped<distort>({grid, THREADS, size_t(work.window_bytes)}, stream, work);
}

CvisStatus distort_mask_cuda(const MaskJob *job, CvisStream stream)
{
    const dim3 block(64, 4);
    return launch(paint_mask, {grid_covering(job->width, job->height, block), block}, stream, *job);
}
