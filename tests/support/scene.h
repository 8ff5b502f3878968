/* Rectified stereo pairs with their truth: drawn from flat surfaces, or read from a data set. */
#pragma once

#include "support/images.h"

/* Host images. */
typedef struct {
    CvisImage left, right; /* RGBA */
    CvisImage truth;       /* float grey: the left view's disparity in pixels; NaN if unknown */
    CvisImage visible;     /* GRAY8: 255 where the truth is known and both eyes see the point */
    int disparities;       /* a range from 0 that holds the truth */
} Scene;

/* Positions are the left view's. */
typedef struct {
    float x, y, width, height; /* with no width, the surface has no end */
    float disparity;           /* at (x, y) */
    float slope_x, slope_y;    /* of the disparity, for each pixel */
    uint8_t colour[3];
    bool round;
    float contrast; /* of its texture, in levels; 0 is blank */
    float period;   /* of upright stripes in place of the texture, in pixels */
} Surface;

/* `noise` is each sensor's standard deviation, in levels. One surface must have no end. */
Scene scene_draw(int width, int height, const Surface *surfaces, int count, float noise);

/* A floor, walls and things before them, which use most of `disparities`. */
Scene scene_room(int width, int height, int disparities);

/* Reads left.png, right.png, truth.png (disparity * 256), nonocc.png and scene.json. */
Scene scene_read(const char *folder);

void scene_free(Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_free)
