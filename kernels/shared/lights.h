// Lights are grouped into BIN_COUNT clusters: regions of the environment map first, then groups of emitters. Next-event
// estimation samples a cluster with learned probabilities, and a light within it with fixed ones.
#ifndef CLVIEW_SHARED_LIGHTS_H
#define CLVIEW_SHARED_LIGHTS_H

#include "shared/distribution.h"

#define ENVIRONMENT_CLUSTERS 32
#define EMITTER_CLUSTERS (BIN_COUNT - ENVIRONMENT_CLUSTERS)

// A rectangle of the environment map. Its edges pass through texel centers, so u + width may exceed 1.
typedef struct ALIGNED EnvironmentPatch {
    float u;
    float width;
    float versine;  // 1 - y of the direction at its top
    float height;   // in y
    // Along each axis, the solid angle pdf varies linearly from 1 - slope to 1 + slope times its mean. A patch between
    // four texels thus follows the filtered map; a larger one has zero slopes.
    float slopes[2];
    float unused[2];
} EnvironmentPatch;
CHECK_SIZE(EnvironmentPatch, 32);

typedef struct EnvironmentTables {
    Distribution patch_distributions[ENVIRONMENT_CLUSTERS];
    EnvironmentPatch patches[ENVIRONMENT_CLUSTERS * BIN_COUNT];
} EnvironmentTables;

typedef struct EnvironmentView {
    i32 size[2];
    i32 grid_size[2];            // of the direction-to-patch map, whose first and last rows have half the height
    float strength;              // 0 where there is no environment light
    float rotation;              // about Y, in turns from 0 to 1
    float backdrop[3];           // radiance for camera rays that miss; negative to use the environment
    u32 backdrop_through_glass;  // also applies to paths with only transmission events
} EnvironmentView;
CHECK_SIZE(EnvironmentView, 40);

#define NO_EMITTER 0xffffffffu
enum { EMITTER_TRIANGLE, EMITTER_POINT, EMITTER_DIRECTIONAL };

typedef struct ALIGNED Emitter {
    float position[3];  // a triangle's first vertex
    u32 kind;
    float edge1[3];  // a punctual light's direction
    u32 triangle;
    float edge2[3];  // point light: the spot falloff is saturate(cos * [0] + [1]) squared, and [2] is 1 / range
    u32 material;
    float color[3];  // of a punctual light
    u32 cluster;
    float cdf_begin;  // its interval of the cluster's CDF
    float cdf_end;
    u32 unused[2];
} Emitter;
CHECK_SIZE(Emitter, 80);

#endif
