/* Pipelines that run at once give the bytes that each gives alone. */
#include "faults/subjects.h"

enum {
    PIPELINES = 16,
    SIZES = 2, /* so that one kernel runs in two shapes at once */
};

static Trial *member(const Subject *subject, Place place, int index, const char *after)
{
    /* The GPU needs large frames to fall behind the threads that feed it. */
    const int scale = place == PLACE_CPU ? 1 : 8;
    g_autofree char *caps = g_strdup_printf("format=NV12,width=%d,height=%d",
                                            scale * (index % SIZES ? 52 : 80), scale * 44);
    return trial_new_moving(subject, place, g_test_thorough() ? "num-buffers=60" : "num-buffers=8",
                            caps, after);
}

static void test_crowd(const Subject *subject, Place place)
{
    char *alone[SIZES];
    for (int index = 0; index < SIZES; index++) {
        g_autoptr(Trial) trial = member(subject, place, index, "identity");
        alone[index] = trial_finish(trial);
        trial_assert_no_error(trial);
    }
    /* The side branch would edit its frames in place, if they were its own. That it prefers
     * CUDA memory must not change what the other branch gets. */
    const char *branches =
        "tee name=branches ! queue ! cudanormalize output-max=0.5 ! fakesink async=false "
        "branches. ! queue max-size-buffers=3 ! identity sleep-time=1000";
    Trial *trials[PIPELINES];
    for (int index = 0; index < PIPELINES; index++)
        trials[index] = member(subject, place, index, branches);
    for (int index = 0; index < PIPELINES; index++)
        trial_set_state(trials[index], GST_STATE_PLAYING);
    for (int index = 0; index < PIPELINES; index++) {
        g_autoptr(Trial) trial = trials[index];
        g_autofree char *checksum = trial_finish(trial);
        trial_assert_no_error(trial);
        g_assert_cmpstr(checksum, ==, alone[index % SIZES]);
    }
    for (int index = 0; index < SIZES; index++)
        g_free(alone[index]);
}

void add_crowd_tests(void)
{
    add_fault_test("/crowd", test_crowd);
}
