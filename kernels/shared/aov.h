#ifndef CLVIEW_SHARED_AOV_H
#define CLVIEW_SHARED_AOV_H

#include "shared/layout.h"

// The contents of the AOV pass's first layer.
enum { AOV_SHADOW_CATCHER, AOV_ALBEDO, AOV_NORMAL, AOV_DEPTH, AOV_UV, AOV_WIREFRAME, AOV_COST };

#define SHADOW_FILTER_PASSES 3  // with steps of 1, 2 and 4 pixels

// Parameters for compositing the shadow catcher and the backdrop.
typedef struct CompositeParams {
    float backdrop[3];     // the color visible through glass; white for a transparent backdrop
    float gain;            // of the following display transform; 0 for a linear image
    u32 backdrop_in_film;  // the film already holds the backdrop, so only the shadow is applied
    u32 transparent;
    u32 denoised;  // the image has its coverage in w
    // The shadow fades towards the left, top, right and bottom border: width in pixels, and strength from 0 to 1.
    float fade_widths[4];
    float fade_strengths[4];
    i32 image_size[2];
    i32 crop_origin[2];
    i32 crop_size[2];
} CompositeParams;
CHECK_SIZE(CompositeParams, 84);

typedef struct PickedPoint {
    float position[3];
    u32 triangle;  // 0xffffffff for a miss
} PickedPoint;
CHECK_SIZE(PickedPoint, 16);

#endif
