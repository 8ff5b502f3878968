#include "neighbourhood/blur.h"

#include "core/error.h"
#include "core/random.h"

typedef struct {
    int size;
    double sigma;
} Strength;

static int size_for_sigma(double sigma)
{
    return 2 * (int)ceil(3 * sigma) + 1;
}

static double sigma_for_size(int size)
{
    return 0.15 * size + 0.35;
}

/* Whether the size follows from sigma, and not sigma from the size. */
static bool sigma_leads(const CvisBlurParams *params)
{
    return params->method == CVIS_BLUR_GAUSSIAN && params->size == 0 && params->sigma > 0;
}

static int base_size(const CvisBlurParams *params)
{
    return params->size > 0 ? params->size : 3;
}

static Strength draw_strength(const CvisBlurParams *params, uint64_t frame)
{
    const int least = params->method == CVIS_BLUR_MEDIAN ? 3 : 1;
    const int size =
        cvis_draw_size(base_size(params), params->random_size, least, params->seed, frame);
    const double middle = params->sigma > 0 ? params->sigma : sigma_for_size(size);
    const double sigma =
        cvis_random_uniform(params->seed, frame, 1, fmax(middle - params->random_sigma, 0),
                            middle + params->random_sigma);
    return (Strength){sigma_leads(params) ? size_for_sigma(sigma) : size, sigma};
}

/* A subsampled layer is blurred over the same part of the picture. */
static void make_axis(CvisBlurMethod method, Strength strength, int shift, CvisAxis *axis)
{
    axis->is_box = method == CVIS_BLUR_BOX;
    const int round_up = axis->is_box ? 0 : shift;
    axis->before = (strength.size / 2 + round_up) >> shift;
    const int after = ((strength.size - 1) / 2 + round_up) >> shift;
    axis->taps = axis->before + 1 + after;
    double sum = 1;
    axis->weights[0] = 1;
    for (int distance = 1; distance <= axis->before; distance++) {
        const double sigmas = (distance << shift) / strength.sigma;
        axis->weights[distance] = axis->is_box ? 1 : (float)exp(-sigmas * sigmas / 2);
        sum += (distance <= after ? 2.0 : 1.0) * axis->weights[distance];
    }
    axis->scale = (float)(1 / sum);
}

static CvisStatus filter_layer(const void *data, const CvisBatch *batch, int first, CvisPass *pass)
{
    const CvisBlurParams *params = data;
    const Strength strength = draw_strength(params, params->frame + first);
    const bool on_gpu = pass->memory == CVIS_MEMORY_CUDA;
    if (params->border == CVIS_BORDER_IGNORE)
        for (int channel = 0; channel < pass->image.channels; channel++)
            pass->image.fill[channel] =
                params->invalid == CVIS_BLUR_ALL_VALID ? 0 : cvis_invalid_bits(params->invalid);

    if (params->method == CVIS_BLUR_MEDIAN) {
        const int size = pass->shift_x > 0 ? 3 : strength.size;
        if (on_gpu)
            return cvis_median_cuda(pass, size, params->invalid, batch->stream);
        cvis_median_cpu(pass, size, params->invalid);
        return CVIS_OK;
    }
    CvisAverage average = {.invalid = params->invalid};
    make_axis(params->method, strength, pass->shift_y, &average.down);
    make_axis(params->method, strength, pass->shift_x, &average.across);
    if (on_gpu)
        return cvis_average_cuda(pass, &average, batch->scratch, batch->stream);
    cvis_average_cpu(pass, &average);
    return CVIS_OK;
}

static CvisStatus check_size(const CvisBlurParams *params)
{
    CVIS_TRY(cvis_check_range("size", params->size, 0, CVIS_MAX_BLUR_SIZE));
    const int size = base_size(params);
    const bool median = params->method == CVIS_BLUR_MEDIAN;
    if (median && size != 3 && size != 5)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a median's size must be 3 or 5, not %d", size);
    if (params->method == CVIS_BLUR_GAUSSIAN && size % 2 == 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "a Gaussian's size must be odd, not %d", size);
    if (sigma_leads(params) && params->random_size != 0)
        return cvis_fail(CVIS_ERROR_ARGUMENT,
                         "the size follows from sigma, so it cannot be random: vary sigma instead");
    return cvis_check_range("at this size, the random size", params->random_size, 0,
                            (median ? 5 : CVIS_MAX_BLUR_SIZE) - size);
}

static CvisStatus check_invalid(CvisBlurInvalid invalid, CvisFormat format)
{
    CVIS_TRY(cvis_check_range("invalid", invalid, 0, CVIS_BLUR_NAN_INVALID));
    const bool floats = format >= CVIS_FORMAT_GRAY_F32;
    if (invalid == CVIS_BLUR_ALL_VALID || floats ||
        (invalid == CVIS_BLUR_ZERO_INVALID && format == CVIS_FORMAT_GRAY16))
        return CVIS_OK;
    return cvis_fail(CVIS_ERROR_ARGUMENT, "%s cannot have such invalid samples",
                     cvis_format_name(format));
}

CvisBlurParams cvis_blur_params(void)
{
    return (CvisBlurParams){.border = CVIS_BORDER_REFLECT_101, .border_color = {.alpha = 1}};
}

CvisStatus cvis_blur_batch(const CvisBlurParams *params, const CvisImage *inputs,
                           const CvisImage *outputs, int count, CvisScratch *scratch,
                           CvisStream stream)
{
    if (!params)
        return cvis_fail(CVIS_ERROR_ARGUMENT, "the parameters are NULL");
    CVIS_TRY(cvis_check_range("method", params->method, 0, CVIS_BLUR_MEDIAN));
    CVIS_TRY(cvis_check_range("sigma", params->sigma, 0, CVIS_MAX_BLUR_SIGMA));
    CVIS_TRY(cvis_check_range("at this sigma, the random sigma", params->random_sigma, 0,
                              CVIS_MAX_BLUR_SIGMA - params->sigma));
    CVIS_TRY(check_size(params));
    if (inputs && count > 0)
        CVIS_TRY(check_invalid(params->invalid, inputs->format));
    const CvisBatch batch = {.inputs = inputs,
                             .outputs = outputs,
                             .count = count,
                             .border = params->border,
                             .border_color = params->border_color,
                             .each_alone = params->random_size > 0 || params->random_sigma > 0,
                             .scratch = scratch,
                             .stream = stream};
    return cvis_filter_batch(&batch, filter_layer, params);
}

CvisStatus cvis_blur(const CvisBlurParams *params, const CvisImage *input, const CvisImage *output,
                     CvisScratch *scratch, CvisStream stream)
{
    return cvis_blur_batch(params, input, output, 1, scratch, stream);
}
