/* Finding the vertical error. A block has a probe, and a thread a column of the right eye with all
 * its drops, compared four pixels an instruction. One warp then fits the plane. Bound by latency.
 */
#include "stereo/gpu/launch.cuh"

namespace
{

constexpr int PATCH_WORDS = STEREO_PATCH_WIDTH / 4;
constexpr uint32_t EACH_BYTE = 0x01010101U;

struct PatchRow {
    uint32_t words[PATCH_WORDS];
    int sum = 0;

    PatchRow() = default;

    __device__ explicit PatchRow(const uint8_t *pixels)
    {
        const auto skew = uint32_t(reinterpret_cast<uintptr_t>(pixels) % 4);
        const auto *aligned = reinterpret_cast<const uint32_t *>(pixels - skew);
#pragma unroll
        for (int word = 0; word < PATCH_WORDS; word++) {
            words[word] = __funnelshift_r(aligned[word], aligned[word + 1], 8 * skew);
            sum = int(__dp4a(words[word], EACH_BYTE, uint32_t(sum)));
        }
    }
};

__device__ __forceinline__ uint32_t best_in_column(const StereoJob &job, StereoPatch patch,
                                                   const PatchRow *left, int column)
{
    constexpr int ROWS = STEREO_PATCH_HEIGHT + 2 * STEREO_MOST_DROP;
    PatchRow right[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        right[row] = PatchRow(stereo_candidate_patch(&job, patch, column, 0) +
                              stereo_index(&job, 0, row - STEREO_MOST_DROP));

    uint32_t best = STEREO_NO_CANDIDATE;
#pragma unroll
    for (int order = 0; order < STEREO_DROPS; order++) {
        int sum = 0;
        uint32_t squares = 0;
#pragma unroll
        for (int row = 0; row < STEREO_PATCH_HEIGHT; row++) {
            const PatchRow &other = right[STEREO_MOST_DROP + stereo_candidate_drop(order) + row];
            sum += left[row].sum - other.sum;
#pragma unroll
            for (int word = 0; word < PATCH_WORDS; word++) {
                const uint32_t differences = __vabsdiffu4(left[row].words[word], other.words[word]);
                squares = __dp4a(differences, differences, squares);
            }
        }
        best = min(best, stereo_rank_candidate(column, order, sum, int(squares)));
    }
    return best;
}

__device__ __forceinline__ StereoMoments warp_total(StereoMoments moments)
{
#pragma unroll
    for (int &sum : moments.sums)
        sum = warp_sum(sum);
    moments.spare = warp_sum(moments.spare);
    return moments;
}

constexpr int PROBE_THREADS = 128;

__global__ void __launch_bounds__(PROBE_THREADS) seek_patches(STEREO_JOB job)
{
    __shared__ uint32_t best;
    follow_previous_kernel();
    const int thread = int(threadIdx.x);
    const StereoPatch patch = stereo_patch(&job, int(blockIdx.x));
    PatchRow left[STEREO_PATCH_HEIGHT];
#pragma unroll
    for (int row = 0; row < STEREO_PATCH_HEIGHT; row++)
        left[row] = PatchRow(job.luma[STEREO_LEFT] + stereo_index(&job, patch.x, patch.y + row));
    if (thread == 0)
        best = STEREO_NO_CANDIDATE;
    __syncthreads();
    for (int column = thread; column < patch.columns; column += PROBE_THREADS)
        atomicMin(&best, best_in_column(job, patch, left, column));
    __syncthreads();

    if (thread >= WARP)
        return;
    StereoMoments moments = {};
    if (best != STEREO_NO_CANDIDATE)
#pragma unroll
        for (int first = 0; first < STEREO_PATCH_PIXELS; first += WARP)
            stereo_add_patch_pixel(&job, patch, best, first + thread, &moments);
    moments = warp_total(moments);
    if (thread == 0)
        job.probes[blockIdx.x] = stereo_probe(&job, patch, best, &moments);
}

__global__ void fit_probes(STEREO_JOB job)
{
    follow_previous_kernel();
    StereoProbe probes[STEREO_PROBES / WARP];
#pragma unroll
    for (int index = 0; index < STEREO_PROBES / WARP; index++)
        probes[index] = job.probes[index * WARP + threadIdx.x];
    StereoFit plane = {};
#pragma unroll 1
    for (int round = 0; round < STEREO_DROP_ROUNDS; round++) {
        StereoMoments moments = {};
#pragma unroll
        for (const StereoProbe probe : probes)
            stereo_add_drop(&moments, probe, plane, round);
        plane = stereo_fit_probes(warp_total(moments));
    }
    StereoMoments exposure = {};
#pragma unroll
    for (const StereoProbe probe : probes)
        stereo_add_dimness(&exposure, probe, plane);
    const StereoFit dimness = stereo_fit_probes(warp_total(exposure));
    if (threadIdx.x == 0)
        stereo_set_alignment(&job, plane, dimness);
}

} // namespace

CvisStatus stereo_find_alignment_cuda(const StereoJob *job, CvisStream stream)
{
    CVIS_TRY(
        launch_overlapped<seek_patches>({dim3(STEREO_PROBES), dim3(PROBE_THREADS)}, stream, *job));
    return launch_overlapped<fit_probes>({dim3(1), dim3(WARP)}, stream, *job);
}
