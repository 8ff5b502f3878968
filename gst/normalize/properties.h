/* The properties of cudanormalize. */
#pragma once

#include <cudavision/normalize.h>

#include "common/settings.h"

typedef struct {
    CvisNormalizeParams params; /* but for what depends on the caps, and the pad colour */
    unsigned pad_color;
    int bgr;
} NormalizeSettings;

/* These two are text, which the element keeps. */
enum {
    NORMALIZE_PROP_MEAN = 100,
    NORMALIZE_PROP_STD,
};

void normalize_install_properties(GObjectClass *klass);

/* Reads "imagenet", "frame", or numbers such as "0.5" or "<0.4, 0.5, 0.6>". NULL and "" are none.
 * Messages call the property `name`. */
CvisStatus normalize_parse_values(const char *name, const char *text, CvisChannelValues *values);
