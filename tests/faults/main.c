/* What every element must survive. `-m thorough` runs the long form, and `--seed` repeats a run.
 * The plugin is linked in, so that cuda-calls.c stands between it and CUDA. */
#include "faults/subjects.h"

GST_PLUGIN_STATIC_DECLARE(cudavision);

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    GST_PLUGIN_STATIC_REGISTER(cudavision);
    if (gpu_present())
        GST_OBJECT_FLAG_SET(shared_cuda_context(), GST_OBJECT_FLAG_MAY_BE_LEAKED);
    add_soak_tests();
    add_crowd_tests();
    add_upheaval_tests();
    add_cuda_failure_tests();
    add_bad_input_tests();
    const int result = g_test_run();
    /* Here GST_TRACERS=leaks warns of what is left, and a warning ends the test. */
    gst_deinit();
    return result;
}
