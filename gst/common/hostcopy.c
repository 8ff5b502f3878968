/* One core copies at a fifth of the speed of the bus, so others help. They are not OpenMP's, which
 * spin for milliseconds after each frame. The caller takes slices too, and so never waits for a
 * helper to wake. */
#include "common/hostcopy.h"

#include <glib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/image.h"

enum {
    MOST_HELPERS = 6,
    BYTES_FOR_A_HELPER = 768 << 10,
    SLICE_BYTES = 64 << 10,
    LEAST_BAND_BYTES = 2 << 20,
    MOST_BANDS = 8,
    CACHE_LINE = 64,
};

/* Counted, since a helper may come when all is done. */
typedef struct {
    CvisPlane from, to;
    size_t row_bytes;
    int rows, slice_rows, band_rows;
    bool streams;
    int taken, copied[MOST_BANDS]; /* rows; atomic */
} Copy;

/* Past the cache, from which the GPU would read more slowly. Only whole lines can go that way. */
static void stream_row(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    done = MIN(bytes, -(uintptr_t)to % CACHE_LINE);
    memcpy(to, from, done);
    for (const size_t end = bytes - (bytes - done) % CACHE_LINE; done < end;
         done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
#endif
    memcpy(to + done, from + done, bytes - done);
}

/* Returns false if none was left. */
static bool take_slice(Copy *copy)
{
    if (g_atomic_int_get(&copy->taken) >= copy->rows)
        return false;
    const int top = g_atomic_int_add(&copy->taken, copy->slice_rows);
    const int end = MIN(top + copy->slice_rows, copy->rows);
    for (int y = top; y < end; y++) {
        if (copy->streams)
            stream_row(cvis_row(copy->to, y), cvis_row(copy->from, y), copy->row_bytes);
        else
            memcpy(cvis_row(copy->to, y), cvis_row(copy->from, y), copy->row_bytes);
    }
#ifdef __SSE2__
    _mm_sfence();
#endif
    if (top < end)
        g_atomic_int_add(&copy->copied[top / copy->band_rows], end - top);
    return top < end;
}

static void help(gpointer copy, gpointer unused)
{
    while (take_slice(copy))
        continue;
    g_atomic_rc_box_release(copy);
}

static gpointer new_pool(gpointer unused)
{
    return g_thread_pool_new(help, NULL, (int)g_get_num_processors(), FALSE, NULL);
}

CvisStatus gst_cvis_copy_on_host(CvisPlane from, CvisPlane to, size_t row_bytes, int rows,
                                 GstCvisBandCopied copied, void *data)
{
    static GOnce pool = G_ONCE_INIT;
    const int helpers = (int)MIN(row_bytes * rows / BYTES_FOR_A_HELPER, MOST_HELPERS);
    const int slice_rows = (int)(SLICE_BYTES / row_bytes) + 1;
    const int band_rows = (int)cvis_round_up(
        MAX(LEAST_BAND_BYTES / row_bytes, (size_t)cvis_div_up(rows, MOST_BANDS)), slice_rows);
    Copy *copy = g_atomic_rc_box_new(Copy);
    *copy = (Copy){from, to, row_bytes, rows, slice_rows, band_rows, .streams = helpers > 0};
    for (int helper = 0; helper < helpers; helper++)
        g_thread_pool_push(g_once(&pool, new_pool, NULL), g_atomic_rc_box_acquire(copy), NULL);

    CvisStatus status = CVIS_OK;
    for (int top = 0; top < rows; top += band_rows) {
        const int count = MIN(band_rows, rows - top);
        while (g_atomic_int_get(&copy->copied[top / band_rows]) < count)
            if (!take_slice(copy))
                g_thread_yield();
        if (copied && status == CVIS_OK)
            status = copied(data, top, count);
    }
    g_atomic_rc_box_release(copy);
    return status;
}
