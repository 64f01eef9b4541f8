#ifndef CLVIEW_LIB_SRGB_H
#define CLVIEW_LIB_SRGB_H

#include "lib/math.h"

// On PoCL, powr takes 15 times as long as exp2 and log2.
INLINE float3 linear_from_srgb(float3 c) {
    return c <= 0.04045f ? c / 12.92f : exp2(2.4f * log2((c + 0.055f) / 1.055f));
}

INLINE float3 srgb_from_linear(float3 c) {
    return c <= 0.0031308f ? c * 12.92f : 1.055f * exp2(log2(c) * (1 / 2.4f)) - 0.055f;
}

#endif
