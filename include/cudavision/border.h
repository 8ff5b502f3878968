/* What a filter finds outside an image. */
#pragma once

/* The comments show a row "abcd" with what lies to either side of it. */
typedef enum {
    CVIS_BORDER_CONSTANT,    /* a colour */
    CVIS_BORDER_EXTEND,      /* aaa|abcd|ddd */
    CVIS_BORDER_REFLECT,     /* cba|abcd|dcb */
    CVIS_BORDER_REFLECT_101, /* dcb|abcd|cba */
    CVIS_BORDER_WRAP,        /* bcd|abcd|abc */
    CVIS_BORDER_WRAP_X,      /* for 360 degree video: wraps across, extends up and down */
    CVIS_BORDER_IGNORE,      /* outside pixels take no part, and weights are renormalised */
} CvisBorder;

/* Each part is from 0 to 1, and is scaled and converted to the image's format: grey takes the
 * luma. Float images take any finite value as it is. */
typedef struct {
    float red, green, blue, alpha;
} CvisColor;
