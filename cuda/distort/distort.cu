/* A block of four warps makes one tile, 64 pixels wide, of one layer of one image.
 *
 * One warp evaluates the geometry at 32 probes and fits a patch, while the kernel before this one
 * may still be running. The block then copies the patch's bounds into a window in shared memory
 * and walks it. That is about 25 instructions for a linear grey pixel and 40 for RGBA, so grey is
 * bound by instructions and RGBA by memory. A tile that shrinks, or has no patch, gathers straight
 * from the input instead. */
#include <algorithm>
#include <climits>

#include "core/overlap.cuh"
#include "distort/direct.cuh"
#include "distort/walk.cuh"

namespace
{

constexpr int BLOCKS_AT_ONCE = 8; /* on a multiprocessor */

struct Launch {
    DistortJob job;
    ImageJob image;
    const ImageJob *images; /* of a batch, in place of `image` */
    int first_tile_row[CVIS_MAX_LAYERS];
    BorderBytes colors[CVIS_MAX_LAYERS];
    int window_bytes;
    int early_rows; /* of tiles, that can start before the previous kernel ends */
    bool maps_gray; /* map_gray_tile() suits the first layer */
};

struct Plan {
    Window window;
    Tile tile;
    alignas(16) Point probes[PATCH_PROBES];
};

/* Run by one warp. */
__device__ __forceinline__ void plan_tile(const Launch &launch, int index, int left, int top,
                                          Plan &plan)
{
    const DistortJob &job = launch.job;
    const LayerJob &layer = job.layers[index];
    const int lane = int(threadIdx.x % WARP);
    Tile &tile = plan.tile;
    if (lane == 0) {
        if (launch.images)
            start_tile(&job, &launch.images[blockIdx.z], index, left, top, &tile);
        else
            start_tile(&job, &launch.image, index, left, top, &tile);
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
    Patch patch = patch_through(plan.probes);
    if (!__all_sync(ALL_LANES, patch_meets(&patch, probe, exact)) || lane != 0)
        return;

    tile.patched = true;
    tile.may_shrink = job.antialias && patch_shrinks(&patch, layer.tile_height);
    if (!tile.may_shrink && tile.placement.elastic == 0 && tile.fast_planes) {
        const Window window = window_for(patch, job, layer, tile.input, launch.window_bytes);
        plan.window = window;
        if (window.pitch != 0)
            bias_patch(patch, window, job.taps);
    }
    tile.patch = patch;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE)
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

    if (launch.maps_gray && index == 0 &&
        __syncthreads_and(
            map_gray_tile(launch.job, launch.image, left, tile_row * GRAY_MAP_TILE_HEIGHT)))
        return;

    /* Each warp of a block has its own scheduler, so blocks take turns at which one plans. */
    const unsigned planner = (blockIdx.x * 0x9e3779b1U + blockIdx.y * 0x85ebca77U) >> 30;
    if (threadIdx.x / WARP == planner)
        plan_tile(launch, index, left,
                  (tile_row - launch.first_tile_row[index]) * layer.tile_height, plan);
    __syncthreads();
    if (plan.window.pitch != 0)
        window_tile(launch.job, layer, plan.tile, plan.window, launch.colors[index],
                    tile_row < launch.early_rows);
    else
        direct_tile(launch.job, layer, plan.tile);
}

BorderBytes border_bytes(const LayerJob &layer)
{
    const int pixel_bytes = layer.pixel_bytes;
    BorderBytes color = {};
    char *bytes = reinterpret_cast<char *>(&color.chunk);
    store_pixel(layer.shape, 0, bytes + layer.first_byte, layer.color);
    for (int byte = pixel_bytes; byte < CHUNK_BYTES; byte++)
        bytes[byte] = bytes[byte - pixel_bytes];
    color.repeats =
        CHUNK_BYTES % pixel_bytes == 0 || memcmp(bytes, bytes + layer.shape.sample_bytes,
                                                 CHUNK_BYTES - layer.shape.sample_bytes) == 0;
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

/* Chroma has lower tiles, for a patch to cover no more of the picture. */
int tile_height_of(const LayerJob &layer, int height)
{
    return std::min(height, TILE_WIDTH / int(layer.subsampling.y));
}

size_t count_tiles(const DistortJob &job, int height)
{
    size_t tiles = 0;
    for (const LayerJob *layer = job.layers; layer < job.layers + job.layer_count; layer++)
        tiles += size_t(cvis_div_up(layer->output_width, TILE_WIDTH)) *
                 cvis_div_up(layer->output_height, tile_height_of(*layer, height));
    return tiles;
}

/* Tall tiles plan less for each pixel, as far as their windows stay small. Where the GPU can run
 * all tiles at once, they are as low as allows that. */
int choose_tile_height(const DistortJob &job, bool windows, int count, int blocks_at_once)
{
    const int pixel_bytes = job.layers[0].pixel_bytes;
    int tallest = 64 >> ((pixel_bytes > 2) + (pixel_bytes > 4));
    /* Tiles with no window are slow, and tall ones would finish long after the rest. */
    if (!windows || job.geometry.pinch != 0 || job.border == CVIS_BORDER_IGNORE)
        tallest = 16;
    for (const int height : {8, 16, 32, 48})
        if (height < tallest && count_tiles(job, height) * count <= size_t(blocks_at_once))
            return height;
    return tallest;
}

/* Enough for a tile at any angle, or upright and shrunk by SHRINK_LIMIT, while several blocks still
 * fit on a multiprocessor. */
int window_capacity(const LayerJob &layer)
{
    constexpr int MOST = 36 * 1024;
    const int side = (TILE_WIDTH + layer.tile_height) * 3 / 4 + 4;
    return std::min((side * layer.pixel_bytes + 2 * CHUNK_BYTES) * side, MOST);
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
    int multiprocessors = 0;
    CVIS_TRY(count_multiprocessors(&multiprocessors));
    const int blocks_at_once = multiprocessors * BLOCKS_AT_ONCE;
    const int columns = cvis_div_up(job->layers[0].output_width, TILE_WIDTH);
    Launch work = {*job,
                   images[0],
                   device_images,
                   {0, INT_MAX, INT_MAX},
                   {},
                   DIRECT_BYTES,
                   count == 1 ? cvis_div_up(blocks_at_once, columns) : 0,
                   false};
    const bool windows = expects_windows(*job, images[0].placement);
    const int tile_height = choose_tile_height(*job, windows, count, blocks_at_once);
    work.maps_gray = job->only_map && count == 1 && job->layers[0].kind == LAYER_KIND(0, 2) &&
                     images->fast_planes[0] && images->placement.elastic == 0 &&
                     tile_height == GRAY_MAP_TILE_HEIGHT;
    int tile_rows = 0;
    for (int index = 0; index < job->layer_count; index++) {
        LayerJob &layer = work.job.layers[index];
        layer.tile_height = tile_height_of(layer, tile_height);
        layer.row_share = 1 / float(layer.tile_height);
        work.first_tile_row[index] = tile_rows;
        tile_rows += cvis_div_up(layer.output_height, layer.tile_height);
        work.colors[index] = border_bytes(layer);
        if (windows || count > 1)
            work.window_bytes = std::max(work.window_bytes, window_capacity(layer));
    }
    const dim3 grid(columns, tile_rows, count);
    return launch_overlapped<distort>({grid, THREADS, size_t(work.window_bytes)}, stream, work);
}

CvisStatus distort_mask_cuda(const MaskJob *job, CvisStream stream)
{
    const dim3 block(64, 4);
    return launch(paint_mask, {grid_covering(job->width, job->height, block), block}, stream, *job);
}
