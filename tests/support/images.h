/* Images for tests and benchmarks. Every function aborts if it fails. */
#pragma once

#include <cudavision/image.h>
#include <glib.h>

#define assert_ok(call) assert_status((call), #call, __FILE__, __LINE__)
void assert_status(CvisStatus status, const char *call, const char *file, int line);

/* The call must fail with `status`, and its message must contain `words`. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        g_assert_cmpint((call), ==, (status));                                                     \
        if (!strstr(cvis_error_message(), (words)))                                                \
            g_error("\"%s\" does not mention \"%s\"", cvis_error_message(), (words));              \
    } while (0)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CvisImage, cvis_image_free)

bool gpu_present(void);

/* True, with the running test marked as skipped, where there is no GPU. */
bool skip_without_gpu(void);

/* Adds PATH/cpu and PATH/gpu. The second skips where there is no GPU. */
void add_test_in_each_memory(const char *path, void (*test)(CvisMemory memory));

CvisImage image_new(CvisFormat format, int width, int height, CvisMemory memory);

/* A host image of noise; floats lie in [0, 1]. */
CvisImage image_random(CvisFormat format, int width, int height, GRand *random);

/* The same, with other noise at each call. */
CvisImage image_noise(CvisFormat format, int width, int height);

/* A finished copy in `memory`. */
CvisImage image_copy_to(const CvisImage *image, CvisMemory memory);

/* The same, with random pitches that are aligned to a sample and no more. The allocation ends with
 * the last pixel, so that sanitizers see a read past it. */
CvisImage image_copy_with_odd_pitch(const CvisImage *image, CvisMemory memory, GRand *random);

/* Compares every byte of the pixels, in any memories, and names the first that differs. */
void assert_images_equal(const CvisImage *actual, const CvisImage *expected);
