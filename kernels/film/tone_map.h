#ifndef CLVIEW_FILM_TONE_MAP_H
#define CLVIEW_FILM_TONE_MAP_H

#include "lib/math.h"
#include "shared/film_layout.h"

// The Khronos PBR Neutral tone mapper: base colors are preserved under unit white light, and highlights roll off to
// white.
INLINE float3 tone_map_neutral(float3 color) {
    const float knee = 0.76f, desaturation = 0.15f;
    const float low = least(least(color.x, color.y), color.z);
    color -= low < 0.08f ? low - 6.25f * low * low : 0.04f;
    const float peak = max_component(color);
    if (peak < knee) return color;
    const float new_peak = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
    const float saturation = 1 / (desaturation * (peak - new_peak) + 1);
    return color * (saturation * new_peak / peak) + (1 - saturation) * new_peak;
}

// Narkowicz's fit to the ACES filmic curve (2016).
INLINE float3 tone_map_filmic(float3 color) {
    const float3 x = color * 0.6f;
    return x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f);
}

// Uses comparisons instead of clamp(), so that NaN becomes `low`.
INLINE float4 clamp_nan_to_low(float4 value, float low, float high) {
    value = value > low ? value : (float4)low;
    return value < high ? value : (float4)high;
}

// Applies exposure, tone map, backdrop and gamma table. Alpha stays linear.
INLINE uchar4 apply_display_transform(float4 linear, DisplayParams params, global const u32* gamma_table) {
    float4 color = clamp_nan_to_low(linear * (float4)((float3)params.gain, 1), 0, 1e9f);
    if (params.tone_map == TONE_MAP_NEUTRAL) color.xyz = tone_map_neutral(color.xyz);
    if (params.tone_map == TONE_MAP_FILMIC) color.xyz = tone_map_filmic(color.xyz);
    if (params.backdrop[0] >= 0)
        color = (float4)(mix(load3(params.backdrop), clamp_nan_to_low(color, 0, 1).xyz, color.w), 1);
    color = clamp_nan_to_low(color, as_float(GAMMA_TABLE_FIRST_BITS), 1);
    const uint4 bits = as_uint4(color) - GAMMA_TABLE_FIRST_BITS;
    const uint4 cells = (uint4)(gamma_table[bits.x >> 16], gamma_table[bits.y >> 16], gamma_table[bits.z >> 16], 0);
    uint4 bytes = (cells + (bits & 0xffffU)) >> 16;
    bytes.w = params.opaque ? 255 : (uint)(color.w * 255 + 0.5f);
    return convert_uchar4(bytes);
}

#endif
