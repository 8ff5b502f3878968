#include "stereo/scratch.h"

#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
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

#define TAKE_PLANE(field, height) job->field = take_plane(arena, job, height, sizeof *job->field)

static void take_planes(Arena *arena, StereoJob *job, CvisMemory memory)
{
    job->used_bits = take(arena, sizeof *job->used_bits, 0);
    for (int index = 0; index < 2; index++) {
        TAKE_PLANE(luma[index], job->image_height);
        TAKE_PLANE(slopes[index], job->height);
        TAKE_PLANE(arms[index], job->height);
        TAKE_PLANE(edges[index], job->height);
        TAKE_PLANE(estimates[index], job->height);
        if (stereo_has_wide_support(&job->params))
            TAKE_PLANE(areas[index], job->height);
    }
    TAKE_PLANE(colours, job->image_height);
    TAKE_PLANE(left_features, job->height);
    TAKE_PLANE(winners, job->height);
    TAKE_PLANE(claims, job->height);
    TAKE_PLANE(smoothed, job->height);
    TAKE_PLANE(disparities, job->height);
    TAKE_PLANE(labels, job->height);
    TAKE_PLANE(regions, job->height);
    if (memory == CVIS_MEMORY_CUDA)
        TAKE_PLANE(standings, job->height);
    job->right_features = take(arena, sizeof(StereoFeatures) * job->right_pitch * job->height,
                               sizeof(StereoFeatures) * job->right_margin);
}

/* Kernels may read a few bytes past the volume. */
static void lay_out(Arena *arena, StereoJob *job, CvisMemory memory)
{
    take_planes(arena, job, memory);
    job->volume = take(arena, (size_t)job->width * job->height * job->depth, 0);
    job->workspace = take(arena,
                          memory == CVIS_MEMORY_CUDA ? stereo_workspace_bytes_cuda(job)
                                                     : stereo_workspace_bytes_cpu(job),
                          0);
}

static CvisStatus clear(CvisMemory memory, void *data, size_t bytes)
{
    if (memory == CVIS_MEMORY_HOST) {
        memset(data, 0, bytes);
        return CVIS_OK;
    }
    CVIS_TRY(
        cvis_cuda_status(cudaMemsetAsync(data, 0, bytes, cudaStreamPerThread), "clear memory"));
    return cvis_cuda_status(cudaStreamSynchronize(cudaStreamPerThread), "clear memory");
}

CvisStatus stereo_alloc_scratch(StereoJob *job, CvisMemory memory, void **scratch, size_t *bytes)
{
    job->height = cvis_div_up(job->image_height, job->params.row_step);
    job->pitch = (int)cvis_round_up(job->width + STEREO_MARGIN, 32);
    job->depth = (int)cvis_round_up(job->params.disparities, STEREO_DEPTH_MULTIPLE);
    job->right_margin = job->depth;
    job->right_pitch = job->right_margin + job->pitch;

    Arena arena = {0};
    lay_out(&arena, job, memory);
    *bytes = arena.used;
    char purpose[80];
    (void)snprintf(purpose, sizeof purpose, "matching %dx%d with %d disparities", job->width,
                   job->image_height, job->params.disparities);
    CVIS_TRY(cvis_alloc(memory, *bytes, purpose, scratch));
    arena = (Arena){.base = (uintptr_t)*scratch};
    lay_out(&arena, job, memory);
    /* No stage writes the margins, where 0 means invalid or out of view. */
    return clear(memory, *scratch, *bytes);
}
