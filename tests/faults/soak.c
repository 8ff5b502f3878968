/* Memory stays flat over many frames, and over many starts and stops. */
#include <malloc.h>

#include "faults/cuda-calls.h"
#include "faults/subjects.h"

#define TINY "format=GRAY8,width=24,height=8"

/* Each thread's cache of freed blocks counts as used, unless glibc.malloc.tcache_count is 0. One
 * lost block a frame is over 3 MB in the long form. */
#define HEAP_SLACK (g_getenv("GLIBC_TUNABLES") ? 64 * 1024 : 1024 * 1024)

static gint64 heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (gint64)(heap.uordblks + heap.hblkhd);
}

/* A frame under way holds buffers in each of its threads, so this waits for the pipeline to stop at
 * the sink. */
static gint64 heap_between_frames(Trial *trial)
{
    trial_set_state(trial, GST_STATE_PAUSED);
    gint64 before = -1;
    gint64 heap = heap_bytes();
    for (; heap != before; heap = heap_bytes()) {
        before = heap;
        g_usleep(20000);
    }
    return heap;
}

static void assert_flat(gint64 growth)
{
    g_test_message("the heap grew by %" G_GINT64_FORMAT " bytes", growth);
    g_assert_cmpint(growth, <, HEAP_SLACK);
}

static void test_frames(const Subject *subject, Place place)
{
    /* A pool grows until it covers the frames under way. */
    enum {
        POOL_SLACK = 24
    };
    g_autoptr(Trial) trial = trial_new_moving(subject, place, "", TINY, "identity");
    trial_play(trial, 500);
    const gint64 heap = heap_between_frames(trial);
    const int objects = cuda_objects_alive();
    trial_play(trial, g_test_thorough() ? 100000 : 2000);
    trial_assert_no_error(trial);
    assert_flat(heap_between_frames(trial) - heap);
    g_test_message("CUDA objects: %d, then %d", objects, cuda_objects_alive());
    g_assert_cmpint(cuda_objects_alive(), <=, objects + POOL_SLACK);
}

static void test_starts(const Subject *subject, Place place)
{
    enum {
        WARM_UP = 5
    };
    g_autoptr(Trial) trial = trial_new_moving(subject, place, "", TINY, "identity");
    const int objects = cuda_objects_alive();
    gint64 heap = 0;
    for (int start = -WARM_UP; start < (g_test_thorough() ? 1000 : 20); start++) {
        if (start == 0)
            heap = heap_bytes();
        trial_play(trial, 2);
        trial_set_state(trial, start % 2 ? GST_STATE_NULL : GST_STATE_READY);
        trial_assert_no_error(trial);
        g_assert_cmpint(cuda_objects_alive(), ==, objects);
    }
    assert_flat(heap_bytes() - heap);
}

void add_soak_tests(void)
{
    add_fault_test("/soak/frames", test_frames);
    add_fault_test("/soak/starts", test_starts);
}
