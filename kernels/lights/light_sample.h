#ifndef CLVIEW_LIGHTS_LIGHT_SAMPLE_H
#define CLVIEW_LIGHTS_LIGHT_SAMPLE_H

#include "accel/ray_query.h"

typedef struct LightSample {
    float3 direction;
    float distance;         // RAY_T_MAX for the environment and directional lights
    float3 radiance;        // irradiance, for a punctual light
    float pdf;              // by solid angle, conditional on the cluster; a pmf for a punctual light
    float2 environment_uv;  // if not negative, `radiance` must still be multiplied by evaluate_environment() here
    bool punctual;          // a delta light, which BSDF sampling cannot hit
} LightSample;

#endif
