/* The entry points: they check their arguments, hold the scratch memory and describe the job. */
#include <float.h>
#include <glib.h>

#include "core/error.h"
#include "core/format.h"
#include "core/memory.h"
#include "tilestats/overlay.h"
#include "tilestats/plan.h"

struct CvisTileStats {
    TileJob job;
    CvisFormat format;
    CvisMemory memory;
    bool format_range;           /* the clipping levels follow each frame's colorimetry */
    CvisColorimetry colorimetry; /* the last frame's */
    void *scratch;               /* starts with the overlay's range */
    size_t scratch_bytes;
};

static CvisStatus check_input(const CvisTileParams *params, CvisFormat format)
{
    CVIS_TRY(cvis_check_range("the kind of input", params->input, 0, CVIS_TILE_DISPARITY));
    if (params->input == CVIS_TILE_PICTURE)
        return params->stats & CVIS_TILE_NEAREST
                   ? cvis_fail(CVIS_ERROR_ARGUMENT,
                               "the nearest distance needs depth or disparity, but the input is a "
                               "picture: see input-kind")
                   : CVIS_OK;
    if (format != CVIS_FORMAT_GRAY16 && format != CVIS_FORMAT_GRAY_F32)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "depth and disparity are GRAY16 or float grey, but the input is %s",
                         cvis_format_name(format));
    const CvisTileUnits *units = &params->units;
    CVIS_TRY(cvis_check_range("the scale", units->scale, FLT_MIN, FLT_MAX));
    CVIS_TRY(cvis_check_range("the offset", units->offset, -FLT_MAX, FLT_MAX));
    CVIS_TRY(cvis_check_range("focal length times baseline", units->focal_baseline, 0, FLT_MAX));
    return cvis_check_range("doffs", units->doffs, -FLT_MAX, FLT_MAX);
}

static CvisStatus set_range(TileJob *job, double start, double end)
{
    const bool floats = job->sample_bytes == sizeof(float);
    const double limit = floats ? FLT_MAX / 2 : (1 << 8 * job->sample_bytes) - 1;
    if (end == 0)
        end = floats ? 1 : limit;
    CVIS_TRY(cvis_check_range("the range's low end", start, floats ? -limit : 0, limit));
    CVIS_TRY(cvis_check_range("the range's high end", end, floats ? -limit : 0, limit));
    TileBins *bins = &job->bins;
    bins->low = (float)(floats ? start : round(start));
    bins->high = (float)(floats ? end : round(end));
    bins->per_unit = (float)job->layout.bins / (bins->high - bins->low);
    if (bins->per_unit <= 0 || isinf(bins->per_unit))
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the range from %g to %g is empty", start, end);
    if (!floats)
        bins->per_code = tile_ratio(job->layout.bins, (int)(bins->high - bins->low) + 1);
    return CVIS_OK;
}

/* YUV clips at the ends of its nominal range. */
static void set_clipping(CvisTileStats *self)
{
    TileJob *job = &self->job;
    const bool nominal =
        self->format_range && cvis_format_info(self->format)->model == CVIS_MODEL_YUV;
    const float unit = self->format == CVIS_FORMAT_P010 ? 256 : 1;
    for (int index = 0; index < job->channels; index++) {
        TileChannel *channel = &job->channel[index];
        channel->clip_low = job->bins.low;
        channel->clip_high = job->bins.high;
        if (nominal && !self->colorimetry.full_range) {
            channel->clip_low = fmaxf(job->bins.low, 16 * unit);
            channel->clip_high = (index == 0 ? 235.0F : 240.0F) * unit;
        } else if (nominal && self->format == CVIS_FORMAT_P010) {
            channel->clip_high = 1023 * 64;
        }
    }
}

static void set_channels(TileJob *job, const CvisFormatInfo *info)
{
    const CvisTileLayout *layout = &job->layout;
    job->pooled = info->model == CVIS_MODEL_RGB ? TILE_MAX_CHANNELS : 1;
    for (int index = 0; index < cvis_min(info->components, TILE_MAX_CHANNELS); index++) {
        const CvisComponent component = info->component[index];
        const bool in_full = index < job->pooled || layout->channels > 1;
        job->channel[index] = (TileChannel){
            .offset = component.offset,
            .step = component.step,
            .width = cvis_div_up(layout->x.pixels, 1 << component.shift_x),
            .height = cvis_div_up(layout->y.pixels, 1 << component.shift_y),
            .shift_x = component.shift_x,
            .shift_y = component.shift_y,
            .stats = in_full ? layout->stats : layout->stats & CVIS_TILE_DEVIATION,
        };
        job->channels += job->channel[index].stats != 0;
    }
}

/* Adds a piece to the scratch memory, and returns its offset. */
static size_t reserve(CvisTileStats *self, size_t bytes)
{
    const size_t offset = self->scratch_bytes;
    self->scratch_bytes += cvis_round_up(bytes, CVIS_ALIGNMENT);
    return offset;
}

static CvisStatus allocate_scratch(CvisTileStats *self)
{
    TileJob *job = &self->job;
    const CvisTileLayout *layout = &job->layout;
    size_t partials = layout->whole_frame ? layout->y.count : 0;
    if (self->memory == CVIS_MEMORY_CUDA) {
        tile_plan_cuda(job);
        partials = job->teams.partial_sums;
    }
    reserve(self, sizeof(TileRange));
    const size_t sums = reserve(self, partials * job->channels * sizeof(TileSums));
    const size_t merges = 1 + (job->teams.parts > 1 ? cvis_tile_plane_start(layout, 1) : 0);
    const size_t totals = merges * job->channels * TILE_TOTALS;
    const size_t counter_bytes =
        totals * sizeof *job->totals + merges * (1 + tile_counters(layout)) * sizeof(uint32_t);
    const size_t counters = reserve(self, counter_bytes);
    size_t previous[TILE_MAX_CHANNELS] = {0};
    for (int index = 0; index < job->channels; index++) {
        TileChannel *channel = &job->channel[index];
        if (channel->stats & CVIS_TILE_CHANGE)
            channel->previous.pitch = cvis_round_up((size_t)channel->width * job->sample_bytes, 32);
        previous[index] = reserve(self, channel->previous.pitch * channel->height);
    }

    CVIS_TRY(cvis_alloc(self->memory, self->scratch_bytes, "measuring tiles", &self->scratch));
    char *scratch = self->scratch;
    job->partial_sums = (TileSums *)(scratch + sums);
    job->totals = (void *)(scratch + counters);
    job->arrivals = (uint32_t *)(job->totals + totals);
    job->partial_counts = job->arrivals + merges;
    for (int index = 0; index < job->channels; index++)
        job->channel[index].previous.data = scratch + previous[index];
    return cvis_clear(self->memory, job->totals, counter_bytes);
}

static TileRatio tile_size(CvisTileAxis axis)
{
    return axis.tile ? tile_ratio(axis.tile, 1) : tile_ratio(axis.pixels, axis.count);
}

CvisStatus cvis_tilestats_new(const CvisTileParams *params, CvisFormat format, int width,
                              int height, CvisMemory memory, CvisTileStats **stats)
{
    if (!stats)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the place for the new object is NULL");
    *stats = NULL;
    CvisTileStats self = {.format = format, .memory = memory};
    TileJob *job = &self.job;
    CVIS_TRY(cvis_tile_layout(params, format, width, height, &job->layout));
    CVIS_TRY(cvis_check_range("the memory", memory, CVIS_MEMORY_HOST, CVIS_MEMORY_CUDA));
    CVIS_TRY(check_input(params, format));
    self.format_range = params->high == 0;
    job->sample_bytes = cvis_format_info(format)->sample_bytes;
    job->input = params->input;
    job->units = params->units;
    job->tile_width = tile_size(job->layout.x);
    job->tile_height = tile_size(job->layout.y);
    job->planes = cvis_tile_planes(&job->layout);
    CVIS_TRY(set_range(job, params->low, params->high));
    set_channels(job, cvis_format_info(format));
    const CvisStatus status = allocate_scratch(&self);
    if (status != CVIS_OK) {
        cvis_free(memory, self.scratch);
        return status;
    }
    *stats = g_new(CvisTileStats, 1);
    **stats = self;
    return CVIS_OK;
}

void cvis_tilestats_free(CvisTileStats *stats)
{
    if (stats)
        cvis_free(stats->memory, stats->scratch);
    g_free(stats);
}

const CvisTileLayout *cvis_tilestats_layout(const CvisTileStats *stats)
{
    return &stats->job.layout;
}

size_t cvis_tilestats_scratch_bytes(const CvisTileStats *stats)
{
    return stats->scratch_bytes;
}

void cvis_tilestats_forget(CvisTileStats *stats)
{
    stats->job.has_previous = false;
}

/* `images` is one image, or three grey ones if `planar`. */
static CvisStatus measure(CvisTileStats *self, const CvisImage *images, bool planar, float *results,
                          CvisStream stream)
{
    if (!self || !results || !images)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the object, the frame or the results are NULL");
    if (planar && self->format != CVIS_FORMAT_RGB_F32)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "planes make float RGB, but the frame must be %s",
                         cvis_format_name(self->format));
    for (int index = 0; index < (planar ? TILE_MAX_CHANNELS : 1); index++) {
        CVIS_TRY(cvis_check_image_is("the frame", &images[index], self->job.layout.x.pixels,
                                     self->job.layout.y.pixels, self->memory));
        CVIS_TRY(cvis_check_format("the frame", &images[index],
                                   planar ? CVIS_FORMAT_GRAY_F32 : self->format));
    }

    self->colorimetry = images->colorimetry;
    set_clipping(self);
    TileJob job = self->job;
    job.results = results;
    const CvisFormatInfo *info = cvis_format_info(self->format);
    for (int index = 0; index < cvis_min(info->components, TILE_MAX_CHANNELS); index++) {
        TileChannel *channel = &job.channel[index];
        channel->plane =
            planar ? images[index].planes[0] : images->planes[info->component[index].plane];
        if (channel->plane.pitch > INT32_MAX)
            return cvis_fail(CVIS_ERROR_ARGUMENT, "the frame has a pitch of 2 GiB or more");
        if (planar) {
            channel->offset = 0;
            channel->step = 1;
        }
    }
    if (self->memory == CVIS_MEMORY_CUDA)
        CVIS_TRY(tile_measure_cuda(&job, stream));
    else
        tile_measure_cpu(&job);
    self->job = job;
    self->job.has_previous = true;
    return CVIS_OK;
}

CvisStatus cvis_tilestats_measure(CvisTileStats *stats, const CvisImage *image, float *results,
                                  CvisStream stream)
{
    return measure(stats, image, false, results, stream);
}

CvisStatus cvis_tilestats_measure_planar(CvisTileStats *stats, const CvisImage planes[3],
                                         float *results, CvisStream stream)
{
    return measure(stats, planes, true, results, stream);
}

static CvisColorTransform picture_colors(const CvisTileStats *self)
{
    const CvisFormatInfo *info = cvis_format_info(self->format);
    if (info->model == CVIS_MODEL_YUV)
        return cvis_color_to_rgb(self->format, self->colorimetry);
    const TileBins *range = &self->job.bins;
    CvisColorTransform colors = {0};
    for (int row = 0; row < 3; row++) {
        colors.rows[row][info->model == CVIS_MODEL_RGB ? row : 0] = 1 / (range->high - range->low);
        colors.rows[row][3] = -range->low / (range->high - range->low);
    }
    return colors;
}

CvisStatus cvis_tilestats_overlay(CvisTileStats *stats, const CvisTileOverlay *overlay,
                                  const float *results, const CvisImage *picture, CvisStream stream)
{
    if (!stats || !overlay || !results)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the object, the overlay or the results are NULL");
    const TileJob *measured = &stats->job;
    const CvisTileLayout *layout = &measured->layout;
    if (!measured->results)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "no frame has been measured");
    if (!cvis_tile_stat_name(overlay->stat) ||
        !(overlay->stat & layout->stats & ~CVIS_TILE_HISTOGRAM))
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "an overlay shows one measured statistic other than the histogram");
    CVIS_TRY(cvis_check_range("the opacity", overlay->opacity, 0, 1));
    CVIS_TRY(cvis_check_image_is("the picture", picture, layout->x.pixels, layout->y.pixels,
                                 stats->memory));
    CVIS_TRY(cvis_check_format("the picture", picture, CVIS_FORMAT_RGBA));

    OverlayJob job = {
        .x = layout->x,
        .y = layout->y,
        .channels = cvis_min(cvis_format_info(stats->format)->components, TILE_MAX_CHANNELS),
        .sample_bytes = measured->sample_bytes,
        .colors = picture_colors(stats),
        .figures =
            results + cvis_tile_plane_start(layout, cvis_tile_plane(layout, overlay->stat, 0)),
        .look = *overlay,
        .extremes = overlay->cold == overlay->hot ? stats->scratch : NULL,
        .lowest_is_hot = overlay->stat == CVIS_TILE_NEAREST && tile_nearest_in_metres(measured),
        .picture = picture->planes[0],
    };
    memcpy(job.channel, measured->channel, sizeof job.channel);
    memcpy(job.stops, colormap_stops(CVIS_COLORMAP_INFERNO), sizeof job.stops);
    if (stats->memory == CVIS_MEMORY_CUDA)
        return tile_overlay_cuda(&job, stream);
    tile_overlay_cpu(&job);
    return CVIS_OK;
}
