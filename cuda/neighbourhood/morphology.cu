/* Runs a plan (see plan.h). A block has one tile in shared memory, and a warp a stretch of it, of
 * which each thread keeps every 32nd word in registers from stage to stage. So a tap costs one read
 * of shared memory a word, or two where it falls between words, with no bank conflicts. Small
 * windows are bound by device memory, large ones by those reads. */
#include <cstring>

#include "neighbourhood/lanes.cuh"
#include "neighbourhood/pass.cuh"
#include "neighbourhood/plan.h"

/* Offsets in shared memory are 32-bit on purpose.
 * NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result) */

namespace
{

/* A warp that is partly in a stage's range reads up to its own length outside the tile. */
template <int WORDS>
constexpr int WARP_BYTES = 32 * 4 * WORDS;
template <int WORDS>
constexpr int SLACK_BYTES = WARP_BYTES<WORDS> + CHUNK_BYTES;

/* Large parameters slow a launch down. */
template <bool GATHERS>
struct Taps {
    int16_t offsets[GATHERS ? CVIS_MAX_MASK_TAPS : CVIS_MAX_RECTANGLE_TAPS];
};

template <bool DILATE, typename Sample, int WORDS>
__device__ __forceinline__ void absorb(Lanes<Sample> (&values)[WORDS], const uint32_t *own,
                                       const int16_t *taps, int first_tap, int end_tap)
{
    const auto pick = [&](int index, uint32_t a, uint32_t b) {
        values[index] = values[index]
                            .template pick<DILATE>(Lanes<Sample>::from(a))
                            .template pick<DILATE>(Lanes<Sample>::from(b));
    };
#pragma unroll 1
    for (int tap = first_tap; tap < end_tap; tap += 2) {
        const int a = taps[tap];
        const int b = taps[tap + 1];
        if (sizeof(Sample) == 4 || (a | b) % 4 == 0) {
#pragma unroll
            for (int index = 0; index < WORDS; index++)
                pick(index, own[32 * index + (a >> 2)], own[32 * index + (b >> 2)]);
        } else {
#pragma unroll
            for (int index = 0; index < WORDS; index++)
                pick(index, word_at(own + 32 * index, a), word_at(own + 32 * index, b));
        }
    }
}

/* Waits until no one reads the tile any more. */
template <typename Sample, int WORDS>
__device__ __forceinline__ void publish(const Lanes<Sample> (&values)[WORDS], uint32_t *own)
{
    __syncthreads();
#pragma unroll
    for (int index = 0; index < WORDS; index++)
        own[32 * index] = values[index].word();
}

template <typename Sample, bool DILATE, bool GATHERS, int WORDS>
__global__ void __launch_bounds__(CVIS_MAX_TILE_BYTES / 4 / WORDS, GATHERS ? 1 : 2)
    run_plan(const __grid_constant__ CvisPass pass, const __grid_constant__ CvisPlan plan,
             const __grid_constant__ Taps<GATHERS> taps)
{
    extern __shared__ uint4 shared[];
    constexpr int SIZE = sizeof(Sample);
    char *tile = reinterpret_cast<char *>(shared) + SLACK_BYTES<WORDS>;
    const int warp_start = int(threadIdx.x / WARP) * WARP_BYTES<WORDS>;
    uint32_t *own = reinterpret_cast<uint32_t *>(tile + warp_start) + threadIdx.x % WARP;
    const CvisTileArea output = block_area(pass, plan.output_bytes / SIZE, plan.output_rows);

    load_source(pass, pass.image,
                {output.x - plan.left / SIZE, pass.first_row + output.y - plan.up,
                 output.columns + (plan.left + plan.right) / SIZE,
                 output.rows + plan.up + plan.down},
                reinterpret_cast<Sample *>(tile), plan.pitch / SIZE);

    Lanes<Sample> grown[WORDS];
    Lanes<Sample> gathered[WORDS];
    constexpr uint32_t NEVER_WINS = DILATE && SIZE < 4 ? 0 : ~0U;
#pragma unroll
    for (int index = 0; index < WORDS; index++) {
        grown[index] = Lanes<Sample>::from(own[32 * index]);
        gathered[index] = Lanes<Sample>::from(NEVER_WINS);
    }
    int tap = 0;
#pragma unroll 1
    for (int index = 0; index < plan.stage_count; index++) {
        const CvisStage &stage = plan.stages[index];
        const bool needed = warp_start < stage.end && warp_start + WARP_BYTES<WORDS> > stage.first;
        if (GATHERS && stage.gathers) {
            if (needed)
                absorb<DILATE>(gathered, own, taps.offsets, tap, stage.end_tap);
        } else {
            if (needed)
                absorb<DILATE>(grown, own, taps.offsets, tap, stage.end_tap);
            publish(grown, own);
            if (index + 1 < plan.stage_count)
                __syncthreads();
        }
        tap = stage.end_tap;
    }
    if (GATHERS)
        publish(gathered, own);
    store_tile<Sample, uint4>(pass, output, tile + plan.output_start, plan.pitch);
}

template <typename Sample, bool DILATE, bool GATHERS>
CvisStatus launch_plan(const CvisPass &pass, const CvisPlan &plan, const int16_t *offsets,
                       CvisStream stream)
{
    constexpr int WORDS = GATHERS ? 8 : 16;
    Taps<GATHERS> taps;
    memcpy(&taps, offsets, sizeof taps);
    return launch_overlapped<run_plan<Sample, DILATE, GATHERS, WORDS>>(
        {grid_over(pass, plan.output_bytes / pass.sample_bytes, plan.output_rows),
         dim3(plan.bytes / 4 / WORDS), size_t(plan.bytes + 2 * SLACK_BYTES<WORDS>)},
        stream, pass, plan, taps);
}

template <typename Sample>
auto launcher(bool dilate, bool gathers)
{
    if (gathers)
        return dilate ? launch_plan<Sample, true, true> : launch_plan<Sample, false, true>;
    return dilate ? launch_plan<Sample, true, false> : launch_plan<Sample, false, false>;
}

} // namespace

/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */

CvisStatus cvis_run_plan_cuda(const CvisPass *pass, const CvisPlan *plan, const int16_t *taps,
                              bool dilate, CvisStream stream)
{
    const decltype(&launcher<uint8_t>) by_size[] = {launcher<uint8_t>, launcher<uint16_t>,
                                                    launcher<uint32_t>};
    return by_size[pass->sample_bytes / 2](dilate, plan->gathers)(*pass, *plan, taps, stream);
}
