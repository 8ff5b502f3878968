#pragma once

#include "stereo/support.h"

/* Uses the thread's workspace. */
void stereo_average_line(const StereoJob *job, StereoAveraging how, int mean_bits, StereoLine line);
