#include <algorithm>

#include "stereo/gpu/sweep.cuh"

CvisStatus stereo_sweep_rows_cuda(const StereoJob *job, CvisStream stream)
{
    return sweep<STEREO_ROWS>(*job, stream);
}

size_t stereo_workspace_bytes_cuda(const StereoJob *job)
{
    const auto bytes = [&](StereoAxis axis) {
        const Checkpoints saved = checkpoints_of(*job, axis);
        return sizeof(uint2) * words_for(job->depth) * saved.lanes * saved.chunks * 2 *
               stereo_line_count(job, axis);
    };
    return std::max(bytes(STEREO_ROWS), bytes(STEREO_COLUMNS));
}
