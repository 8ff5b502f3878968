#include "support/png-files.h"

#include <png.h>

static png_uint_32 png_format_of(CvisFormat format)
{
    switch (format) {
    case CVIS_FORMAT_GRAY8:
        return PNG_FORMAT_GRAY;
    case CVIS_FORMAT_GRAY16:
        return PNG_FORMAT_LINEAR_Y;
    case CVIS_FORMAT_RGB:
        return PNG_FORMAT_RGB;
    default:
        g_assert_cmpint(format, ==, CVIS_FORMAT_RGBA);
        return PNG_FORMAT_RGBA;
    }
}

static int samples_a_row(const CvisImage *image)
{
    return (int)image->planes[0].pitch / (image->format == CVIS_FORMAT_GRAY16 ? 2 : 1);
}

CvisImage image_read_png(const char *path, CvisFormat format)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&file, path))
        g_error("%s: %s", path, file.message);
    const CvisImage image = image_new(format, (int)file.width, (int)file.height, CVIS_MEMORY_HOST);
    file.format = png_format_of(format);
    if (!png_image_finish_read(&file, NULL, image.planes[0].data, samples_a_row(&image), NULL))
        g_error("%s: %s", path, file.message);
    return image;
}

void image_write_png(const CvisImage *image, const char *path)
{
    png_image file = {.version = PNG_IMAGE_VERSION,
                      .width = image->width,
                      .height = image->height,
                      .format = png_format_of(image->format)};
    if (!png_image_write_to_file(&file, path, false, image->planes[0].data, samples_a_row(image),
                                 NULL))
        g_error("%s: %s", path, file.message);
}
