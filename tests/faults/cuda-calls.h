/* The plugin's calls to CUDA, which the linker's --wrap sends through cuda-calls.c. */
#pragma once

#include <stdbool.h>

/* Makes the call with this number fail, counting from 1, and if `lasting` all later ones too, as on
 * a GPU that is lost. 0 makes none fail. */
void cuda_fail_call(int number, bool lasting);

/* The name of the first call that has been made to fail since, or NULL. */
const char *cuda_failed_call(void);

/* Device allocations, pinned allocations and events that have not been freed. */
int cuda_objects_alive(void);
