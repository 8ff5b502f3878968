#include "support.h"

#include <math.h>

#include "core/border.h"

typedef struct {
    void (*test)(CvisMemory memory, GRand *random);
    CvisMemory memory;
} Placed;

static void run_placed(const void *data)
{
    const Placed *placed = data;
    if (placed->memory == CVIS_MEMORY_CUDA && skip_without_gpu())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(7 + placed->memory);
    placed->test(placed->memory, random);
}

void add_seeded_test(const char *path, void (*test)(CvisMemory memory, GRand *random))
{
    for (CvisMemory memory = CVIS_MEMORY_HOST; memory <= CVIS_MEMORY_CUDA; memory++) {
        g_autofree char *name =
            g_strconcat(path, memory == CVIS_MEMORY_HOST ? "/cpu" : "/gpu", NULL);
        const Placed placed = {test, memory};
        g_test_add_data_func_full(name, g_memdup2(&placed, sizeof placed), run_placed, g_free);
    }
}

int random_between(GRand *random, int low, int high)
{
    return g_rand_int_range(random, low, high + 1);
}

CvisColor random_color(GRand *random)
{
    float parts[4];
    for (int part = 0; part < 4; part++)
        parts[part] = (float)g_rand_double(random);
    return (CvisColor){parts[0], parts[1], parts[2], parts[3]};
}

double sample_of(const CvisLayer *layer, int x, int y, int channel)
{
    const void *row = cvis_row(layer->plane, y);
    const int index = x * layer->step + channel * layer->channel_step;
    if (layer->sample_bytes == sizeof(float))
        return ((const float *)row)[index];
    return layer->sample_bytes == 1 ? ((const uint8_t *)row)[index]
                                    : ((const uint16_t *)row)[index];
}

void set_sample(const CvisLayer *layer, int x, int y, int channel, double value)
{
    void *row = cvis_row(layer->plane, y);
    const int index = x * layer->step + channel * layer->channel_step;
    if (layer->sample_bytes == sizeof(float))
        ((float *)row)[index] = (float)value;
    else if (layer->sample_bytes == 1)
        ((uint8_t *)row)[index] = (uint8_t)lrint(fmax(value, 0));
    else
        ((uint16_t *)row)[index] = (uint16_t)lrint(fmax(value, 0));
}

int count_layers(const CvisImage *image)
{
    CvisLayer layers[CVIS_MAX_LAYERS];
    return cvis_image_layers(image, layers);
}

CvisLayer layer_of(const CvisImage *image, int index)
{
    CvisLayer layers[CVIS_MAX_LAYERS];
    cvis_image_layers(image, layers);
    return layers[index];
}

Surrounded surround(const CvisImage *image, int index, CvisBorder border, CvisColor color)
{
    Surrounded surrounded = {.layer = layer_of(image, index), .border = border};
    cvis_layer_color(image, index, color, surrounded.color);
    return surrounded;
}

bool look_up(const Surrounded *image, int x, int y, int channel, double *value)
{
    const int column = cvis_border_x(image->border, x, image->layer.width);
    const int row = cvis_border_y(image->border, y, image->layer.height);
    const bool inside = column != CVIS_OUTSIDE && row != CVIS_OUTSIDE;
    *value = inside ? sample_of(&image->layer, column, row, channel) : image->color[channel];
    return inside || image->border == CVIS_BORDER_CONSTANT;
}

void sprinkle(const CvisImage *image, double value, int one_in, GRand *random)
{
    const CvisLayer layer = layer_of(image, 0);
    FOR_EACH_SAMPLE(&layer)
    {
        if (g_rand_int(random) % one_in == 0)
            set_sample(&layer, x, y, channel, value);
    }
}

CvisImage image_rolled(const CvisImage *image, int shift)
{
    const CvisImage rolled = image_copy_to(image, CVIS_MEMORY_HOST);
    for (int index = 0; index < count_layers(image); index++) {
        const CvisLayer from = layer_of(image, index);
        const CvisLayer to = layer_of(&rolled, index);
        FOR_EACH_SAMPLE(&from)
        {
            set_sample(&to, (x + (shift >> to.shift_x)) % to.width, y, channel,
                       sample_of(&from, x, y, channel));
        }
    }
    return rolled;
}

static CvisImage placed_copy(const CvisImage *image, CvisMemory memory, GRand *random)
{
    return g_rand_boolean(random) ? image_copy_to(image, memory)
                                  : image_copy_with_odd_pitch(image, memory, random);
}

CvisImage run_filter(Filter filter, const void *params, const CvisImage *input, CvisMemory memory,
                     GRand *random)
{
    g_auto(CvisImage) noise = image_random(input->format, input->width, input->height, random);
    g_auto(CvisImage) source = placed_copy(input, memory, random);
    g_auto(CvisImage) target = placed_copy(&noise, memory, random);
    g_autoptr(CvisScratch) scratch = cvis_scratch_new();
    assert_ok(filter(params, &source, &target, scratch));
    return image_copy_to(&target, CVIS_MEMORY_HOST);
}

void assert_within(const CvisImage *actual, const CvisImage *expected, int levels)
{
    for (int index = 0; index < count_layers(actual); index++) {
        const CvisLayer got = layer_of(actual, index);
        const CvisLayer wanted = layer_of(expected, index);
        double level = got.sample_bytes == sizeof(float) ? 1e-5 : 1;
        if (actual->format == CVIS_FORMAT_P010)
            level = 64;
        FOR_EACH_SAMPLE(&got)
        {
            const double a = sample_of(&got, x, y, channel);
            const double b = sample_of(&wanted, x, y, channel);
            if (a != b && !(fabs(a - b) <= levels * level) && !(isnan(a) && isnan(b)))
                g_error("%s %dx%d: channel %d at (%d, %d) of layer %d is %.9g, not %.9g",
                        cvis_format_name(actual->format), actual->width, actual->height, channel, x,
                        y, index, a, b);
        }
    }
}
