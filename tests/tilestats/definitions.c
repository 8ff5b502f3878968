/* The CPU path against the manual's definitions, worked out in double precision. */
#include <math.h>

#include "core/format.h"
#include "core/image.h"
#include "results.h"

/* A rectangle of pixels in one channel. */
typedef struct {
    const Case *test;
    int channel;
    int left, top, right, bottom;
} Area;

static CvisComponent component_of(const Area *area)
{
    return cvis_format_info(area->test->frame.format)->component[area->channel];
}

static int reflect(int position, int size)
{
    return size == 1 ? 0 : size - 1 - abs(size - 1 - abs(position));
}

/* NaN if it is invalid. */
static double sample(const Area *area, const CvisImage *image, int x, int y)
{
    const CvisComponent component = component_of(area);
    x = reflect(x, cvis_div_up(image->width, 1 << component.shift_x));
    y = reflect(y, cvis_div_up(image->height, 1 << component.shift_y));
    const void *row = cvis_row(image->planes[component.plane], y);
    const int index = component.offset + x * component.step;
    const int bytes = cvis_format_info(image->format)->sample_bytes;
    double value = ((const uint8_t *)row)[index];
    if (bytes > 1)
        value = bytes == 2 ? (double)((const uint16_t *)row)[index] : ((const float *)row)[index];
    return isinf(value) || (area->test->params.input != CVIS_TILE_PICTURE && value <= 0) ? NAN
                                                                                         : value;
}

static void range_of(const Area *area, bool clipping, double *low, double *high)
{
    const CvisImage *frame = &area->test->frame;
    const CvisFormatInfo *info = cvis_format_info(frame->format);
    *low = area->test->params.low;
    *high = area->test->params.high;
    if (*high != 0)
        return;
    *high = info->sample_bytes == 4 ? 1 : exp2(8 * info->sample_bytes) - 1;
    if (clipping && frame->format == CVIS_FORMAT_P010)
        *high = 65472;
    if (clipping && info->model == CVIS_MODEL_YUV && !frame->colorimetry.full_range) {
        const double unit = info->sample_bytes == 2 ? 256 : 1;
        *low = 16 * unit;
        *high = (area->channel == 0 ? 235 : 240) * unit;
    }
}

/* What one sample adds to a statistic, or NaN. */
static double term(const Area *area, CvisTileStat stat, int x, int y)
{
    const CvisImage *frame = &area->test->frame;
    const double value = sample(area, frame, x, y);
    double low = 0;
    double high = 0;
    range_of(area, stat == CVIS_TILE_CLIPPED, &low, &high);
    if (stat == CVIS_TILE_VALID)
        return !isnan(value);
    if (isnan(value))
        return NAN;
    if (stat == CVIS_TILE_SHARPNESS)
        return sample(area, frame, x - 1, y) + sample(area, frame, x + 1, y) +
               sample(area, frame, x, y - 1) + sample(area, frame, x, y + 1) - 4 * value;
    if (stat == CVIS_TILE_CHANGE)
        return fabs(value - sample(area, &area->test->previous, x, y));
    if (stat == CVIS_TILE_CLIPPED)
        return value <= low || value >= high;
    if (stat != CVIS_TILE_HISTOGRAM)
        return value;
    const int bins = area->test->params.bins;
    const double span = high - low + (cvis_format_info(frame->format)->sample_bytes < 4);
    return fmin(floor((fmin(fmax(value, low), high) - low) * bins / span), bins - 1);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The terms of `channels` channels from the area's, in ascending order. */
static GArray *terms_of(Area area, CvisTileStat stat, int channels)
{
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(double));
    for (; channels-- > 0; area.channel++) {
        const int step_x = 1 << component_of(&area).shift_x;
        const int step_y = 1 << component_of(&area).shift_y;
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++) {
                const double value =
                    x % step_x || y % step_y ? NAN : term(&area, stat, x / step_x, y / step_y);
                if (!isnan(value))
                    g_array_append_val(terms, value);
            }
    }
    g_array_sort(terms, compare);
    return terms;
}

static double mean_power(const GArray *terms, double centre, int power)
{
    double sum = 0;
    for (guint index = 0; index < terms->len; index++)
        sum += pow(g_array_index(terms, double, index) - centre, power);
    return sum / terms->len;
}

static double mean_variance(Area area, CvisTileStat stat, int channels)
{
    double sum = 0;
    double counted = 0;
    for (; channels-- > 0; area.channel++) {
        g_autoptr(GArray) terms = terms_of(area, stat, 1);
        sum += terms->len ? mean_power(terms, mean_power(terms, 0, 1), 2) : 0;
        counted += terms->len > 0;
    }
    return sum / counted;
}

static double nearest(const CvisTileParams *params, const GArray *terms)
{
    if (terms->len < 3)
        return NAN;
    const bool depth = params->input == CVIS_TILE_DEPTH;
    const CvisTileUnits units = params->units;
    const double value =
        g_array_index(terms, double, depth ? 2 : terms->len - 3) * units.scale + units.offset;
    return depth || units.focal_baseline == 0 ? value
                                              : units.focal_baseline / (value + units.doffs);
}

static double figure(Area area, CvisTileStat stat, int channels)
{
    if (stat == CVIS_TILE_DEVIATION)
        return sqrt(mean_variance(area, stat, channels));
    if (stat == CVIS_TILE_SHARPNESS)
        return mean_variance(area, stat, channels);
    g_autoptr(GArray) terms = terms_of(area, stat, channels);
    if (stat == CVIS_TILE_NEAREST)
        return nearest(&area.test->params, terms);
    if (terms->len == 0) {
        g_autoptr(GArray) values = terms_of(area, CVIS_TILE_MEAN, channels);
        return stat == CVIS_TILE_CHANGE && values->len ? 0 : NAN;
    }
    if (stat == CVIS_TILE_MINIMUM || stat == CVIS_TILE_MAXIMUM)
        return g_array_index(terms, double, stat == CVIS_TILE_MINIMUM ? 0 : terms->len - 1);
    return mean_power(terms, 0, 1);
}

/* Adds to `figures`, which start at 0, plane after plane. */
static void work_out(Area area, const CvisTileLayout *layout, float *figures, size_t stride)
{
    const CvisColorModel model = cvis_format_info(area.test->frame.format)->model;
    size_t plane = 0;
    for (unsigned stat = 1; stat <= layout->stats; stat *= 2) {
        const bool all =
            model == CVIS_MODEL_RGB || (model == CVIS_MODEL_YUV && stat == CVIS_TILE_DEVIATION);
        for (int channel = 0; layout->stats & stat && channel < layout->channels; channel++) {
            area.channel = MAX(channel - 1, 0);
            const int channels = channel == 0 && all ? 3 : 1;
            if (stat != CVIS_TILE_HISTOGRAM) {
                figures[plane++ * stride] = (float)figure(area, stat, channels);
                continue;
            }
            g_autoptr(GArray) bins = terms_of(area, stat, channels);
            for (guint index = 0; index < bins->len; index++)
                figures[(plane + (size_t)g_array_index(bins, double, index)) * stride]++;
            plane += layout->bins;
        }
    }
}

static int edge(int index, int pixels, int tile, int count)
{
    return count ? index * pixels / count : MIN(index * (tile ? tile : pixels), pixels);
}

static Results expected_results(const Case *test)
{
    const CvisTileParams *params = &test->params;
    const int width = test->frame.width;
    const int height = test->frame.height;
    const Results results = results_of(params, NULL, &test->frame); /* only for its layout */
    const CvisTileLayout layout = results.layout;
    memset(results.figures, 0, cvis_tile_result_bytes(&layout));
    const int tiles = layout.x.count * layout.y.count;
    for (int tile = 0; tile < tiles; tile++) {
        const int column = tile % layout.x.count;
        const int row = tile / layout.x.count;
        const Area area = {test,
                           0,
                           edge(column, width, params->tile_width, params->columns),
                           edge(row, height, params->tile_height, params->rows),
                           edge(column + 1, width, params->tile_width, params->columns),
                           edge(row + 1, height, params->tile_height, params->rows)};
        g_assert_cmpint(cvis_tile_edge(layout.x, column + 1), ==, area.right);
        g_assert_cmpint(cvis_tile_edge(layout.y, row + 1), ==, area.bottom);
        work_out(area, &layout, results.figures + tile, tiles);
    }
    if (params->whole_frame)
        work_out((Area){test, 0, 0, 0, width, height}, &layout,
                 results.figures + (size_t)tiles * cvis_tile_planes(&layout), 1);
    return results;
}

static void test_random_cases(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 30 * CVIS_FORMAT_COUNT; round++) {
        g_auto(Case) test = case_random(round % CVIS_FORMAT_COUNT, round % 3 ? 48 : 8, random);
        g_auto(CvisImage) frame = image_copy_with_odd_pitch(&test.frame, CVIS_MEMORY_HOST, random);
        g_auto(Results) actual = results_of(&test.params, &test.previous, &frame);
        g_auto(Results) expected = expected_results(&test);
        const bool floats = cvis_format_info(frame.format)->sample_bytes == sizeof(float);
        assert_results_near(&actual, &expected, floats ? 1e-5 : 4e-7);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tilestats/definitions", test_random_cases);
    return g_test_run();
}
