/* Each CUDA call in turn fails, once or for good. */
#include "faults/cuda-calls.h"
#include "faults/subjects.h"

static Trial *short_trial(const Subject *subject, Place place)
{
    return trial_new_moving(subject, place, g_test_thorough() ? "num-buffers=5" : "num-buffers=2",
                            "format=NV12,width=64,height=48", "identity");
}

/* Returns whether the pipeline came as far as that call. */
static bool fail_call(const Subject *subject, Place place, int number, bool lasting,
                      const char *expected)
{
    g_autoptr(Trial) trial = short_trial(subject, place);
    cuda_fail_call(number, lasting);
    g_autofree char *checksum = trial_finish(trial);
    const char *call = cuda_failed_call();
    cuda_fail_call(0, false);
    const int errors = trial_assert_clear_errors(trial);
    /* The output can do without some calls, and a sink reports a frame that it cannot map. */
    if (checksum ? !g_str_equal(checksum, expected) : !lasting && errors + trial->unreadable != 1)
        g_error("after %s, call %d, failed: %d errors, checksum %s", call, number, errors,
                checksum);
    return call != NULL;
}

static char *run_unharmed(const Subject *subject, Place place)
{
    g_autoptr(Trial) trial = short_trial(subject, place);
    char *checksum = trial_finish(trial);
    trial_assert_no_error(trial);
    return checksum;
}

static void test_each_call_fails(const Subject *subject, Place place)
{
    const int alive = cuda_objects_alive();
    g_autofree char *expected = run_unharmed(subject, place);
    int number = 1;
    for (; fail_call(subject, place, number, false, expected); number++) {
        fail_call(subject, place, number, true, expected);
        g_assert_cmpint(cuda_objects_alive(), ==, alive);
    }
    g_test_message("%d calls failed in turn", number - 1);
    g_assert_cmpint(number > 1, ==, place != PLACE_CPU);
    g_autofree char *afterwards = run_unharmed(subject, place);
    g_assert_cmpstr(afterwards, ==, expected);
}

void add_cuda_failure_tests(void)
{
    add_fault_test("/cuda-failures", test_each_call_fails);
}
