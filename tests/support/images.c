#include "support/images.h"

#include <cuda_runtime_api.h>

#include "core/format.h"
#include "core/image.h"
#include "core/memory.h"

void assert_status(CvisStatus status, const char *call, const char *file, int line)
{
    if (status != CVIS_OK)
        g_error("%s:%d: %s: %s", file, line, call, cvis_error_message());
}

bool gpu_present(void)
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

bool skip_without_gpu(void)
{
    if (gpu_present())
        return false;
    g_test_skip("no GPU");
    return true;
}

static void run_on_cpu(gconstpointer test)
{
    ((void (*)(CvisMemory))test)(CVIS_MEMORY_HOST);
}

static void run_on_gpu(gconstpointer test)
{
    if (!skip_without_gpu())
        ((void (*)(CvisMemory))test)(CVIS_MEMORY_CUDA);
}

void add_test_in_each_memory(const char *path, void (*test)(CvisMemory memory))
{
    g_autofree char *cpu = g_strconcat(path, "/cpu", NULL);
    g_autofree char *gpu = g_strconcat(path, "/gpu", NULL);
    g_test_add_data_func(cpu, (gconstpointer)test, run_on_cpu);
    g_test_add_data_func(gpu, (gconstpointer)test, run_on_gpu);
}

CvisImage image_new(CvisFormat format, int width, int height, CvisMemory memory)
{
    CvisImage image;
    assert_ok(cvis_image_alloc(format, width, height, memory, &image));
    return image;
}

CvisImage image_random(CvisFormat format, int width, int height, GRand *random)
{
    const CvisImage image = image_new(format, width, height, CVIS_MEMORY_HOST);
    const bool floats = cvis_format_info(format)->sample_bytes == sizeof(float);
    for (int plane = 0; plane < cvis_format_planes(format); plane++) {
        /* Pitches are whole words, so the last word of a row may run into its padding. */
        const size_t words = (cvis_plane_row_bytes(format, plane, width) + 3) / 4;
        for (int y = 0; y < cvis_plane_rows(format, plane, height); y++) {
            void *row = cvis_row(image.planes[plane], y);
            for (size_t index = 0; index < words; index++) {
                if (floats)
                    ((float *)row)[index] = (float)g_rand_double(random);
                else
                    ((uint32_t *)row)[index] = g_rand_int(random);
            }
        }
    }
    return image;
}

static CvisImage fill_from(const CvisImage *source, CvisImage copy)
{
    copy.colorimetry = source->colorimetry;
    assert_ok(cvis_image_copy(source, &copy, NULL));
    if (source->memory == CVIS_MEMORY_CUDA || copy.memory == CVIS_MEMORY_CUDA)
        g_assert_cmpint(cudaDeviceSynchronize(), ==, cudaSuccess);
    return copy;
}

CvisImage image_noise(CvisFormat format, int width, int height)
{
    static guint32 seed;
    g_autoptr(GRand) random = g_rand_new_with_seed(++seed);
    return image_random(format, width, height, random);
}

CvisImage image_copy_to(const CvisImage *image, CvisMemory memory)
{
    return fill_from(image, image_new(image->format, image->width, image->height, memory));
}

CvisImage image_copy_with_odd_pitch(const CvisImage *image, CvisMemory memory, GRand *random)
{
    const CvisFormatInfo *info = cvis_format_info(image->format);
    CvisImage copy = *image;
    copy.memory = memory;
    size_t offsets[CVIS_MAX_PLANES + 1] = {0};
    for (int plane = 0; plane < info->planes; plane++) {
        const size_t row_bytes = cvis_plane_row_bytes(copy.format, plane, copy.width);
        const size_t pitch =
            row_bytes + (size_t)g_rand_int_range(random, 0, 9) * info->sample_bytes;
        const int rows = cvis_plane_rows(copy.format, plane, copy.height);
        copy.planes[plane].pitch = pitch;
        offsets[plane + 1] = offsets[plane] + pitch * (rows - 1) + row_bytes;
    }
    void *pixels = NULL;
    assert_ok(cvis_alloc(memory, offsets[info->planes], "the copy", &pixels));
    /* The tile loader reads whole words, and so up to three bytes before a row, which it drops. */
    assert_ok(cvis_clear(memory, pixels, offsets[info->planes]));
    for (int plane = 0; plane < info->planes; plane++)
        copy.planes[plane].data = (char *)pixels + offsets[plane];
    return fill_from(image, copy);
}

void assert_images_equal(const CvisImage *actual, const CvisImage *expected)
{
    g_assert_cmpint(actual->format, ==, expected->format);
    g_assert_cmpint(actual->width, ==, expected->width);
    g_assert_cmpint(actual->height, ==, expected->height);
    g_auto(CvisImage) got = image_copy_to(actual, CVIS_MEMORY_HOST);
    g_auto(CvisImage) wanted = image_copy_to(expected, CVIS_MEMORY_HOST);
    for (int plane = 0; plane < cvis_format_planes(got.format); plane++) {
        const size_t row_bytes = cvis_plane_row_bytes(got.format, plane, got.width);
        for (int y = 0; y < cvis_plane_rows(got.format, plane, got.height); y++) {
            const uint8_t *got_row = cvis_row(got.planes[plane], y);
            const uint8_t *wanted_row = cvis_row(wanted.planes[plane], y);
            for (size_t byte = 0; byte < row_bytes; byte++)
                if (got_row[byte] != wanted_row[byte])
                    g_error("%s %dx%d: byte %zu of row %d in plane %d is %d, not %d",
                            cvis_format_name(got.format), got.width, got.height, byte, y, plane,
                            got_row[byte], wanted_row[byte]);
        }
    }
}
