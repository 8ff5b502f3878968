/* The end of every pass on the CPU, as pass.cuh has it for the kernels. */
#include <string.h>

#include "neighbourhood/pass.h"

CVIS_VECTORIZED static void subtract(int sample_bytes, const void *from, const void *what,
                                     int bytes, void *result)
{
    if (sample_bytes == 1)
        for (int x = 0; x < bytes; x++)
            ((uint8_t *)result)[x] = cvis_max(((uint8_t *)from)[x] - ((uint8_t *)what)[x], 0);
    else if (sample_bytes == 2)
        for (int x = 0; x < bytes / 2; x++)
            ((uint16_t *)result)[x] = cvis_max(((uint16_t *)from)[x] - ((uint16_t *)what)[x], 0);
    else
        for (int x = 0; x < bytes / 4; x++)
            ((float *)result)[x] = ((float *)from)[x] - ((float *)what)[x];
}

void cvis_store_row(const CvisPass *pass, int image, int x, int y, int bytes, void *values)
{
    if (pass->store != CVIS_STORE_VALUE) {
        const void *reference = (char *)cvis_row(cvis_plane_of(pass->reference, image), y) + x;
        const bool value_first = pass->store == CVIS_STORE_VALUE_MINUS_REFERENCE;
        subtract(pass->sample_bytes, value_first ? values : reference,
                 value_first ? reference : values, bytes, values);
    }
    uint8_t *target = (uint8_t *)cvis_row(cvis_plane_of(pass->target, image), y) + x;
    if (pass->kept_bits == 0)
        memcpy(target, values, bytes);
    else
        for (int byte = (int)pass->kept_bits & 1; byte < bytes; byte += 2)
            target[byte] = ((uint8_t *)values)[byte];
}
