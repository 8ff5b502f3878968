#include "stereo/scratch.h"

#include <stdio.h>

#include "core/error.h"
#include "core/memory.h"
#include "stereo/blanks.h"
#include "stereo/stages.h"

/* With no `base` yet, it only counts. */
typedef struct {
    uintptr_t base;
    size_t used;
} Arena;

static void *take(Arena *arena, size_t bytes, size_t offset)
{
    const uintptr_t address = arena->base + arena->used + offset;
    arena->used += cvis_round_up(bytes, CVIS_ALIGNMENT);
    return (void *)address;
}

/* A row's side margin is also that of the next. */
static void *take_plane(Arena *arena, const StereoJob *job, int height, size_t pixel_bytes)
{
    const size_t row_bytes = job->pitch * pixel_bytes;
    return take(arena, (height + 2 * (STEREO_MARGIN + 1)) * row_bytes,
                (STEREO_MARGIN + 1) * row_bytes);
}

/* Its left margin is as wide as the volume is deep. */
static void *take_right_plane(Arena *arena, const StereoJob *job, size_t entry_bytes)
{
    return take(arena, entry_bytes * job->right_pitch * (job->height + 1),
                entry_bytes * job->depth);
}

#define TAKE(field, count) job->field = take(arena, (count) * sizeof *job->field, 0)
#define TAKE_IMAGE_PLANE(field)                                                                    \
    job->field = take_plane(arena, job, job->image_height, sizeof *job->field)
#define TAKE_PLANE(field) job->field = take_plane(arena, job, job->height, sizeof *job->field)
#define TAKE_RIGHT_PLANE(field) job->field = take_right_plane(arena, job, sizeof *job->field)

static void take_input_planes(Arena *arena, StereoJob *job)
{
    const CvisStereoParams *params = &job->params;
    TAKE(used_bits, 1);
    TAKE(probes, STEREO_PROBES);
    TAKE(alignment, 1);
    TAKE(repeats, (size_t)stereo_strip_columns(job) * stereo_strip_rows(job));
    for (int index = 0; index < 2; index++) {
        TAKE_IMAGE_PLANE(luma[index]);
        TAKE_PLANE(slopes[index]);
        TAKE_PLANE(edges[index]);
        if (index == STEREO_LEFT || params->right_edge_threshold)
            TAKE_IMAGE_PLANE(colours[index]);
        if (index == STEREO_COLUMNS || params->aggregation_passes || params->voting_passes)
            TAKE_PLANE(arms[index]);
        if (params->aggregation_passes)
            TAKE_PLANE(areas[index]);
    }
    job->unaligned_luma = job->luma[STEREO_RIGHT];
    if (stereo_aligns(job))
        TAKE_IMAGE_PLANE(unaligned_luma);
    TAKE_PLANE(census);
    TAKE_PLANE(census_masks);
    TAKE_PLANE(levels);
    TAKE_RIGHT_PLANE(right_census);
    TAKE_RIGHT_PLANE(right_levels);
    if (params->right_edge_threshold)
        TAKE_RIGHT_PLANE(right_edges);
}

static void take_result_planes(Arena *arena, StereoJob *job)
{
    for (StereoAxis axis = STEREO_ROWS; axis <= STEREO_COLUMNS; axis++) {
        const size_t words = (size_t)stereo_run_words(job, axis) * stereo_line_count(job, axis);
        TAKE(runs[axis], words);
        TAKE(enclosed[axis], words);
        TAKE_PLANE(estimates[axis]);
        TAKE_PLANE(agreement[axis]);
    }
    TAKE_PLANE(winners);
    TAKE_PLANE(claims);
    TAKE_PLANE(disparities);
    TAKE_PLANE(filtered);
    TAKE_PLANE(labels);
    TAKE_PLANE(region_sizes);
    TAKE_PLANE(standings);
    TAKE(row_has_values, job->image_height);
    job->measured = job->disparities;
}

/* Kernels may read a few bytes past the volume. */
static void lay_out(Arena *arena, StereoJob *job, CvisMemory memory)
{
    take_input_planes(arena, job);
    take_result_planes(arena, job);
    job->volume = take(arena, (size_t)job->width * job->height * job->depth, 0);
    job->workspace = take(arena,
                          memory == CVIS_MEMORY_CUDA ? stereo_workspace_bytes_cuda(job)
                                                     : stereo_workspace_bytes_cpu(job),
                          0);
}

CvisStatus stereo_alloc_scratch(StereoJob *job, CvisMemory memory, void **scratch, size_t *bytes)
{
    job->height = cvis_div_up(job->image_height, job->params.row_interval);
    job->pitch = (int)cvis_round_up(job->width + STEREO_MARGIN, 32);
    job->depth = (int)cvis_round_up(job->params.disparities, STEREO_DEPTH_MULTIPLE);
    job->right_pitch = job->depth + job->pitch;

    Arena arena = {0};
    lay_out(&arena, job, memory);
    *bytes = arena.used;
    char purpose[80];
    (void)snprintf(purpose, sizeof purpose, "matching %dx%d with %d disparities", job->width,
                   job->image_height, job->params.disparities);
    CVIS_TRY(cvis_alloc(memory, *bytes, purpose, scratch));
    arena = (Arena){.base = (uintptr_t)*scratch};
    lay_out(&arena, job, memory);
    /* No stage writes the margins, where 0 means invalid. */
    return cvis_clear(memory, *scratch, *bytes);
}
