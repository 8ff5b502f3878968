/* Usage: library-depth CALIBRATION WIDTH HEIGHT < PAIRS > DEPTH
 *
 * Depth with the library alone: no GStreamer, and no CUDA headers. It reads pairs of raw 8-bit grey
 * pictures, the left one first, and writes 16-bit millimetres for each.
 *
 * docs/embedding.md shows how to build it.
 */
#include <cudavision/depth.h>
#include <stdio.h>
#include <stdlib.h>

static void check(CvisStatus status)
{
    if (status == CVIS_OK)
        return;
    fprintf(stderr, "%s\n", cvis_error_message());
    exit(EXIT_FAILURE);
}

static CvisRectification rectification_from(const char *path, int width, int height)
{
    CvisCalibration calibration;
    CvisRig rig;
    CvisRectification rectification;
    check(cvis_calibration_load(&(CvisCalibrationParams){.path = path}, &calibration));
    check(cvis_calibration_fit(&calibration, 2, width, height, &rig));
    check(cvis_rectification(&rig, CVIS_ALPHA_AUTO, &rectification));
    return rectification;
}

static CvisMemory fastest_memory(void)
{
    CvisImage trial = {0};
    const CvisStatus status = cvis_image_alloc(CVIS_FORMAT_GRAY8, 1, 1, CVIS_MEMORY_CUDA, &trial);
    cvis_image_free(&trial);
    return status == CVIS_OK ? CVIS_MEMORY_CUDA : CVIS_MEMORY_HOST;
}

/* Any memory of yours is an image, once it is described. */
static CvisImage dense_image(CvisFormat format, int width, int height, void *pixels)
{
    return (CvisImage){.format = format,
                       .memory = CVIS_MEMORY_HOST,
                       .width = width,
                       .height = height,
                       .planes = {{pixels, cvis_plane_row_bytes(format, 0, width)}}};
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("Usage: library-depth CALIBRATION WIDTH HEIGHT < PAIRS > DEPTH\n", stderr);
        return 2;
    }
    const int width = (int)strtol(argv[2], NULL, 10);
    const int height = (int)strtol(argv[3], NULL, 10);
    const CvisMemory memory = fastest_memory();

    const CvisRectification rectification = rectification_from(argv[1], width, height);
    CvisDepthParams params = cvis_depth_params();
    params.rectification = &rectification;
    CvisDepth *camera = NULL;
    check(cvis_depth_new(&params, width, height, memory, &camera));

    CvisImage eyes[2];
    CvisImage depth;
    for (int eye = 0; eye < 2; eye++)
        check(cvis_image_alloc(CVIS_FORMAT_GRAY8, width, height, memory, &eyes[eye]));
    check(cvis_image_alloc(CVIS_FORMAT_GRAY16, width, height, memory, &depth));

    /* A pair takes as many bytes as its depth. */
    const size_t pixels = (size_t)width * height;
    char *bytes = malloc(2 * pixels);
    size_t got = 0;
    while ((got = fread(bytes, 1, 2 * pixels, stdin)) == 2 * pixels) {
        for (int eye = 0; eye < 2; eye++) {
            const CvisImage picture =
                dense_image(CVIS_FORMAT_GRAY8, width, height, bytes + eye * pixels);
            check(cvis_image_copy(&picture, &eyes[eye], NULL));
        }
        check(cvis_depth_compute(camera, &eyes[0], &eyes[1], &(CvisDepthOutputs){.depth = &depth},
                                 NULL));
        /* CUDA finishes a copy to memory that is not pinned before it returns. */
        const CvisImage result = dense_image(CVIS_FORMAT_GRAY16, width, height, bytes);
        check(cvis_image_copy(&depth, &result, NULL));
        if (fwrite(bytes, 2, pixels, stdout) != pixels)
            break;
    }

    free(bytes);
    cvis_depth_free(camera);
    cvis_image_free(&depth);
    for (int eye = 0; eye < 2; eye++)
        cvis_image_free(&eyes[eye]);
    if (got == 0 && fflush(stdout) == 0)
        return EXIT_SUCCESS;
    fputs("The last pair was cut short, or its depth could not be written.\n", stderr);
    return EXIT_FAILURE;
}
