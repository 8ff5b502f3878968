#include "depth/measure.h"

void measurement_clear(Measurement *measurement)
{
    cvis_image_free(&measurement->disparity);
    cvis_image_free(&measurement->confidence);
    cvis_image_free(&measurement->depth);
    cvis_image_free(&measurement->points);
}

Measurement measure_next(CvisDepth *depth, CvisMemory memory, bool metric, const CvisImage *left,
                         const CvisImage *right)
{
    Measurement result = {0};
    CvisImage *images[] = {&result.disparity, &result.confidence, &result.depth, &result.points};
    const CvisFormat formats[] = {CVIS_FORMAT_GRAY16, CVIS_FORMAT_GRAY8, CVIS_FORMAT_GRAY16,
                                  CVIS_FORMAT_RGB_F32};
    const int count = metric ? 4 : 2;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int index = 0; index < count; index++) {
        g_auto(CvisImage) rubbish = image_random(formats[index], left->width, left->height, random);
        *images[index] = image_copy_with_odd_pitch(&rubbish, memory, random);
    }
    g_auto(CvisImage) left_there = image_copy_with_odd_pitch(left, memory, random);
    g_auto(CvisImage) right_there = image_copy_with_odd_pitch(right, memory, random);
    const CvisDepthOutputs outputs = {.disparity = &result.disparity,
                                      .depth = metric ? &result.depth : NULL,
                                      .points = metric ? &result.points : NULL,
                                      .confidence = &result.confidence,
                                      .inspection = true};
    assert_ok(cvis_depth_compute(depth, &left_there, &right_there, &outputs, NULL));
    assert_ok(cvis_depth_report(depth, &result.report));
    for (int index = 0; index < count; index++) {
        g_auto(CvisImage) there = *images[index];
        *images[index] = image_copy_to(&there, CVIS_MEMORY_HOST);
    }
    return result;
}

Measurement measure(const CvisDepthParams *params, const CvisImage *left, const CvisImage *right)
{
    g_autoptr(CvisDepth) depth = NULL;
    assert_ok(cvis_depth_new(params, left->width, left->height, CVIS_MEMORY_HOST, &depth));
    return measure_next(depth, CVIS_MEMORY_HOST,
                        params->rectification && params->rectification->baseline > 0, left, right);
}

void assert_fault(const CvisDepthReport *report, CvisFault fault)
{
    for (CvisFault other = 0; other < CVIS_FAULT_COUNT; other++)
        if (report->faults[other] != (other == fault))
            g_error("fault %d is %s", other, other == fault ? "missed" : "a false alarm");
}
