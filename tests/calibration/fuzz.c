/* Mutated files must give a usable calibration or a message that names the file.
 *
 * As a test this runs a seeded batch; `-m thorough` runs a long one with a new seed. With
 * -DCVIS_LIBFUZZER it is a libFuzzer target. A form feed separates an input's two files. */
#include <math.h>

#include "calibration/reader.h"
#include "calibration/samples.h"

static void use(const CvisCalibration *calibration)
{
    const CvisCamera *first = &calibration->rigs[0].cameras[0];
    CvisRig rig;
    CvisRectification result;
    const int width = first->width ? first->width : 1280;
    const int height = first->height ? first->height : 720;
    if (cvis_calibration_fit(calibration, 2, width, height, &rig) != CVIS_OK ||
        cvis_rectification(&rig, 0.5, &result) != CVIS_OK)
        return;
    const CvisCamera *ideal = &result.views[1].ideal;
    g_assert_cmpfloat(result.focal_length, >, 0);
    g_assert_true(isfinite(result.focal_length + result.baseline + result.disparity_offset +
                           ideal->cx + ideal->cy));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    const char *split = memchr(bytes, '\f', size);
    g_auto(CvisDocument) first = {0};
    g_auto(CvisDocument) second = {0};
    CvisStatus status =
        cvis_document_parse("fuzz", bytes, split ? (size_t)(split - bytes) : size, &first);
    if (status == CVIS_OK && split)
        status = cvis_document_parse("fuzz", split + 1, bytes + size - split - 1, &second);

    const CvisCalibrationParams params = {.baseline = size % 4 == 0 ? 0.1 : 0};
    CvisCalibration calibration;
    if (status == CVIS_OK)
        status =
            cvis_calibration_read((CvisSource){&params, first.root, second.root}, &calibration);
    if (status == CVIS_OK)
        use(&calibration);
    else
        g_assert_true(g_str_has_prefix(cvis_error_message(), "fuzz"));
    return 0;
}

#ifndef CVIS_LIBFUZZER
static void mutate(GString *text, GRand *random)
{
    static const char *const pieces[] = {
        "[", "]",  "{", "}",  ": ",  ",",    "\n",    "- ",     "&a ", "*a", "\n<<: ", "? ",   "<",
        ">", "\"", "=", "\f", "---", "e308", "e-300", "000000", "nan", "-",  "0",      "\xff",
    };
    const int at = g_rand_int_range(random, 0, (int)text->len + 1);
    const int length = g_rand_int_range(random, 0, 1 + MIN(40, (int)text->len - at));
    switch (g_rand_int_range(random, 0, 4)) {
    case 0:
        g_string_erase(text, at, length);
        break;
    case 1:
        g_string_insert_len(text, g_rand_int_range(random, 0, at + 1), text->str + at, length);
        break;
    case 2:
        g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        break;
    default:
        g_string_insert_c(text, at + (int)strcspn(text->str + at, "."), (char)('0' + length % 10));
    }
}

static void test_mutations(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_thorough() ? g_test_rand_int() : 1);
    for (int round = 0; round < (g_test_thorough() ? 30000 : 1500); round++) {
        const Sample *sample = &samples[round % sample_count];
        g_autoptr(GString) text = g_string_new(sample->first);
        if (sample->second)
            g_string_append_printf(text, "\f%s", sample->second);
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
            mutate(text, random);
        LLVMFuzzerTestOneInput((const uint8_t *)text->str, text->len);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fuzz/mutations", test_mutations);
    return g_test_run();
}
#endif
