#include "stereo/gpu/sweep.cuh"

CvisStatus stereo_sweep_columns_cuda(const StereoJob *job, CvisStream stream)
{
    return sweep<STEREO_COLUMNS>(*job, stream);
}
