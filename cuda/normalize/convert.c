/* The pass on the CPU: a strip at a time, two rows together because they may share chroma. */
#include "normalize/convert.h"

CVIS_INLINE void read_channel(CvisSampleType type, const ConvertJob *job, int channel, int x, int y,
                              Extent kept, float *values)
{
    const Surface *input = &job->input;
    const Axis *across = &job->across[grid_of(channel)];
    const Axis *down = &job->down[grid_of(channel)];
    if (job->antialiases) {
        const Span rows = span_at(down, y);
        for (int at = kept.begin; at < kept.end; at++) {
            const Weighted all =
                blend_wide(type, input, channel, span_at(across, x + at), rows, 0, 1);
            values[at] = all.sum / all.weight;
        }
    } else if (job->resizes || input->channel[channel].shift_x) {
        const Taps rows = taps_at(down, y);
        for (int at = kept.begin; at < kept.end; at++)
            values[at] = blend_linear(type, input, channel, taps_at(across, x + at), rows);
    } else {
        const size_t step = input->channel[channel].step;
        const char *first = channel_row(input, channel, y) + x * step;
        for (int at = kept.begin; at < kept.end; at++)
            values[at] = load_sample(type, first + at * step);
    }
}

/* Returns the part of the strip that is not a bar. */
CVIS_INLINE Extent read_strip(const ConvertJob *job, int x, int y, int count, Strip *strip)
{
    if (y < job->rows.begin || y >= job->rows.end)
        return (Extent){0, 0};
    const Extent kept = {cvis_max(job->columns.begin - x, 0),
                         cvis_min(job->columns.end - x, count)};
    const bool reads[] = {true, job->reads_color, job->reads_color, job->steps.reads_alpha};
    for (int channel = 0; channel < 4; channel++)
        if (reads[channel])
            WITH_CONSTANT_TYPE(job->input.type, read_channel(TYPE, job, channel, x, y, kept,
                                                             strip->channel[channel]))
    decode_strip(job, job->steps, strip, count);
    return kept;
}

/* `x` and `y` count the channel's own samples. */
CVIS_INLINE void write_channel(const Surface *output, int channel, int x, int y, int count,
                               const float *values)
{
    const size_t step = output->channel[channel].step;
    char *first = channel_row(output, channel, y) + x * step;
    WITH_CONSTANT_TYPE(output->type, for (int at = 0; at < count; at++)
                                         store_sample(TYPE, output, first + at * step, values[at]))
}

/* Each sample is the mean of its pixels. */
CVIS_INLINE void write_chroma(const Surface *output, int x, int row, int count, const Strip *upper,
                              const Strip *lower)
{
    for (int channel = 1; channel <= 2; channel++) {
        const float *above = upper->channel[channel];
        const float *below = lower->channel[channel];
        float means[STRIP_CAPACITY / 2];
        for (int left = 0; left < count; left += 2) {
            const int right = cvis_min(left + 1, count - 1);
            means[left / 2] = (above[left] + below[left] + (above[right] + below[right])) / 4;
        }
        write_channel(output, channel, x / 2, row, (count + 1) / 2, means);
    }
}

CVIS_INLINE void write_yuv(const ConvertJob *job, int x, int y, int count, int rows, Strip *strips)
{
    const Surface *output = &job->output;
    /* A row of packed pairs ends with a whole pair. */
    const int spare = output->planes == 1 ? count % 2 : 0;
    for (int row = 0; row < rows; row++) {
        clip_for_yuv(job->steps, &strips[row], count);
        transform_strip(&job->to_yuv, &strips[row], count, false);
        float *luma = strips[row].channel[0];
        luma[count - 1 + spare] = luma[count - 1];
        write_channel(output, 0, x, y + row, count + spare, luma);
        if (!output->channel[1].shift_y)
            write_chroma(output, x, y + row, count, &strips[row], &strips[row]);
    }
    if (output->channel[1].shift_y)
        write_chroma(output, x, y / 2, count, &strips[0], &strips[rows - 1]);
}

static CVIS_VECTORIZED void convert_two_rows(const ConvertJob *job, int y)
{
    const Surface *output = &job->output;
    const int rows = cvis_min(2, output->height - y);
    const int colors = output->model == CVIS_MODEL_GRAY ? 1 : 3;
    const int channels = colors + (output->has_alpha || output->has_filler);
    Strip strips[2] = {0};
    for (int x = 0; x < output->width; x += STRIP_CAPACITY) {
        const int count = cvis_min(STRIP_CAPACITY, output->width - x);
        for (int row = 0; row < rows; row++) {
            const Extent kept = read_strip(job, x, y + row, count, &strips[row]);
            map_strip(job, job->steps, job->stops, &strips[row], count);
            if (kept.end - kept.begin < count)
                pad_strip(job, &strips[row], count, kept);
        }
        if (output->model == CVIS_MODEL_YUV) {
            write_yuv(job, x, y, count, rows, strips);
            continue;
        }
        for (int row = 0; row < rows; row++)
            for (int channel = 0; channel < channels; channel++)
                write_channel(output, channel, x, y + row, count, strips[row].channel[channel]);
    }
}

static void add_moments(const ConvertJob *job, Moments moments[3])
{
#pragma omp parallel for
    for (int y = job->rows.begin; y < job->rows.end; y++) {
        Moments row[3] = {0};
        Strip strip = {0};
        for (int x = 0; x < job->output.width; x += STRIP_CAPACITY) {
            const int count = cvis_min(STRIP_CAPACITY, job->output.width - x);
            const Extent kept = read_strip(job, x, y, count, &strip);
            add_strip_moments(job->steps, &strip, count, kept, row);
        }
#pragma omp critical
        for (int channel = 0; channel < 3; channel++) {
            moments[channel].count += row[channel].count;
            moments[channel].sum += row[channel].sum;
            moments[channel].squares += row[channel].squares;
        }
    }
}

void convert_cpu(const ConvertJob *job, Moments *moments)
{
    if (moments) {
        add_moments(job, moments);
        return;
    }
#pragma omp parallel for schedule(static, 4)
    for (int y = 0; y < job->output.height; y += 2)
        convert_two_rows(job, y);
}
