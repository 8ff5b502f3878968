#include "support/valid.h"

#include "core/image.h"

static int *histogram_of(const CvisImage *image)
{
    g_assert_cmpint(image->format, ==, CVIS_FORMAT_GRAY16);
    g_auto(CvisImage) host = image_copy_to(image, CVIS_MEMORY_HOST);
    int *counts = g_new0(int, UINT16_MAX + 1);
    for (int y = 0; y < host.height; y++)
        for (int x = 0; x < host.width; x++)
            counts[((const uint16_t *)cvis_row(host.planes[0], y))[x]]++;
    return counts;
}

double valid_median(const CvisImage *image)
{
    g_autofree int *counts = histogram_of(image);
    int value = 0;
    for (int left = (image->width * image->height - counts[0] + 1) / 2; left > 0;)
        left -= counts[++value];
    return value;
}

double valid_share(const CvisImage *image)
{
    g_autofree int *counts = histogram_of(image);
    return 1 - (double)counts[0] / image->width / image->height;
}

double valid_difference(const CvisImage *a, const CvisImage *b)
{
    double sum = 0;
    int count = 0;
    for (int y = 0; y < a->height; y++) {
        const uint16_t *rows[] = {cvis_row(a->planes[0], y), cvis_row(b->planes[0], y)};
        for (int x = 0; x < a->width; x++) {
            sum += rows[0][x] && rows[1][x] ? abs(rows[0][x] - rows[1][x]) : 0;
            count += rows[0][x] && rows[1][x];
        }
    }
    return sum / count;
}
