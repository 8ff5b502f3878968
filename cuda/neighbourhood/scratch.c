#include <glib.h>

#include "core/error.h"
#include "core/memory.h"
#include "neighbourhood/pass.h"

struct CvisScratch {
    CvisMemory memory;
    void *data;
    size_t bytes;
};

CvisScratch *cvis_scratch_new(void)
{
    return g_new0(CvisScratch, 1);
}

static void release(CvisScratch *scratch)
{
    if (scratch->data)
        cvis_free(scratch->memory, scratch->data);
    *scratch = (CvisScratch){0};
}

void cvis_scratch_free(CvisScratch *scratch)
{
    if (scratch)
        release(scratch);
    g_free(scratch);
}

size_t cvis_scratch_bytes(const CvisScratch *scratch)
{
    return scratch ? scratch->bytes : 0;
}

CvisStatus cvis_scratch_planes(CvisScratch *scratch, CvisMemory memory, int row_bytes, int rows,
                               int count, CvisPlanes *planes)
{
    const size_t pitch = cvis_round_up(row_bytes, 32);
    const size_t bytes = pitch * rows * count;
    if (scratch->bytes < bytes || scratch->memory != memory) {
        release(scratch);
        CVIS_TRY(cvis_alloc(memory, bytes, "scratch memory", &scratch->data));
        scratch->memory = memory;
        scratch->bytes = bytes;
    }
    *planes = (CvisPlanes){{scratch->data, pitch}, (ptrdiff_t)(pitch * rows)};
    return CVIS_OK;
}
