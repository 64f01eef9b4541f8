#ifndef CLVIEW_SHARED_BAKE_H
#define CLVIEW_SHARED_BAKE_H

#include "shared/layout.h"

enum { BAKE_OFF, BAKE_OCCLUSION, BAKE_IRRADIANCE, BAKE_LIGHTMAP, BAKE_FULL };

#define EMPTY_TEXEL 0xffffffffu

// In device memory this header is followed by each texel's triangle index, row by row from the top.
typedef struct BakeSetup {
    i32 width;
    i32 height;
    u32 mode;
    u32 uv_set;
    float occlusion_distance;  // t_max of ambient occlusion rays
} BakeSetup;
CHECK_SIZE(BakeSetup, 20);

#endif
