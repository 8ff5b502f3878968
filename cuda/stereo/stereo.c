/* The entry points: arguments are checked here, once. */
#include <omp.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/memory.h"
#include "stereo/match.h"
#include "stereo/params.h"
#include "stereo/scratch.h"

struct CvisStereo {
    StereoJob job;
    CvisMemory memory;
    void *scratch;
    size_t scratch_bytes;
    StereoObserver observer;
};

CvisStatus cvis_stereo_new(const CvisStereoParams *params, int width, int height, CvisMemory memory,
                           CvisStereo **stereo)
{
    if (!params || !stereo)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the parameters or the place for the matcher are NULL");
    *stereo = NULL;
    CVIS_TRY(stereo_check_params(*params));
    CVIS_TRY(cvis_check_size("an eye", width, height));
    CVIS_TRY(cvis_check_range("memory", memory, CVIS_MEMORY_HOST, CVIS_MEMORY_CUDA));

    CvisStereo *self = calloc(1, sizeof *self);
    if (!self)
        return cvis_fail(CVIS_ERROR_MEMORY, "there is no memory for the matcher");
    self->memory = memory;
    self->job = (StereoJob){.params = *params,
                            .width = width,
                            .image_height = height,
                            .threads = omp_get_max_threads()};
    const CvisStatus status =
        stereo_alloc_scratch(&self->job, memory, &self->scratch, &self->scratch_bytes);
    if (status == CVIS_OK)
        *stereo = self;
    else
        cvis_stereo_free(self);
    return status;
}

void cvis_stereo_free(CvisStereo *stereo)
{
    if (stereo)
        cvis_free(stereo->memory, stereo->scratch);
    free(stereo);
}

size_t cvis_stereo_scratch_bytes(const CvisStereo *stereo)
{
    return stereo ? stereo->scratch_bytes : 0;
}

void cvis_stereo_observe(CvisStereo *stereo, StereoObserver observer)
{
    stereo->observer = observer;
}

static CvisStatus check_image(const CvisStereo *stereo, const char *name, const CvisImage *image)
{
    if (!stereo)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the matcher is NULL");
    return cvis_check_image_is(name, image, stereo->job.width, stereo->job.image_height,
                               stereo->memory);
}

static CvisStatus set_input(CvisStereo *stereo, StereoEye eye, const CvisImage *image)
{
    const char *name = eye == STEREO_LEFT ? "the left eye" : "the right eye";
    CVIS_TRY(check_image(stereo, name, image));
    const CvisFormatInfo *info = cvis_format_info(image->format);
    if (info->sample_bytes > 2)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "%s is %s, but matching takes integer formats", name,
                         info->name);

    StereoInput *input = &stereo->job.inputs[eye];
    *input = (StereoInput){
        .format = image->format, .model = info->model, .sample_bytes = info->sample_bytes};
    for (int index = 0; index < cvis_min(info->components, 3); index++) {
        const CvisComponent component = info->component[index];
        const CvisPlane plane = image->planes[component.plane];
        input->components[index].plane = (CvisPlane){
            (char *)plane.data + (size_t)component.offset * info->sample_bytes, plane.pitch};
        input->components[index].step = component.step * info->sample_bytes;
        input->components[index].shift_x = component.shift_x;
        input->components[index].shift_y = component.shift_y;
    }
    return CVIS_OK;
}

static CvisStatus set_output(CvisStereo *stereo, const char *name, const CvisImage *image,
                             CvisFormat format)
{
    CVIS_TRY(check_image(stereo, name, image));
    CVIS_TRY(cvis_check_format(name, image, format));
    stereo->job.output = image->planes[0];
    return CVIS_OK;
}

CvisStatus cvis_stereo_match(CvisStereo *stereo, const CvisImage *left, const CvisImage *right,
                             const CvisImage *disparity, CvisStream stream)
{
    CVIS_TRY(set_input(stereo, STEREO_LEFT, left));
    CVIS_TRY(set_input(stereo, STEREO_RIGHT, right));
    CVIS_TRY(set_output(stereo, "the disparity", disparity, CVIS_FORMAT_GRAY16));
    return stereo_match(&stereo->job, stereo->memory, stereo->observer, stream);
}

CvisStatus cvis_stereo_confidence(CvisStereo *stereo, const CvisImage *confidence,
                                  CvisStream stream)
{
    CVIS_TRY(set_output(stereo, "the confidence", confidence, CVIS_FORMAT_GRAY8));
    return stereo_confidence(&stereo->job, stereo->memory, stream);
}
