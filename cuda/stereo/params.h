/* The settings that a preset chooses, for checking them and for the element's properties. */
#pragma once

#include <cudavision/stereo.h>

#include "core/portable.h"

typedef struct {
    const char *name; /* of the field */
    size_t offset;
    int low, high;
    const char *meaning;
} StereoSetting;

/* Ends with an entry that has no name. */
extern const StereoSetting stereo_settings[];

static inline int *stereo_setting(CvisStereoParams *params, const StereoSetting *setting)
{
    return (int *)((char *)params + setting->offset);
}

CvisStatus stereo_check_params(CvisStereoParams params);
