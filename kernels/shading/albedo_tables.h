// Lookup tables of each lobe's single-scattering directional albedo, filled by tables.cl. The first axis of each table
// is the square root of the cosine, since albedo varies fastest at grazing angles.
#ifndef CLVIEW_SHADING_ALBEDO_TABLES_H
#define CLVIEW_SHADING_ALBEDO_TABLES_H

#include "lib/math.h"
#include "shared/material.h"

#define MIN_SHEEN_ROUGHNESS 0.12f

// Bilinear lookup. Entries are `stride` floats apart, and both coordinates range from 0 to 1.
INLINE float lookup_table_2d(global const float* table, int size, int stride, float2 coordinates) {
    const float2 p = coordinates * (size - 1.001f);
    const int x = (int)p.x, y = (int)p.y;
    global const float* upper = table + (y * size + x) * stride;
    global const float* lower = upper + size * stride;
    const float top = upper[0] + (p.x - x) * (upper[stride] - upper[0]);
    const float bottom = lower[0] + (p.x - x) * (lower[stride] - lower[0]);
    return top + (p.y - y) * (bottom - top);
}

INLINE float lookup_table_3d(global const float* table, float3 coordinates) {
    const int slice = COARSE_TABLE_SIZE * COARSE_TABLE_SIZE;
    const float depth = coordinates.z * (COARSE_TABLE_SIZE - 1.001f);
    table += (int)depth * slice;
    const float front = lookup_table_2d(table, COARSE_TABLE_SIZE, 1, coordinates.xy);
    return front +
           (depth - (int)depth) * (lookup_table_2d(table + slice, COARSE_TABLE_SIZE, 1, coordinates.xy) - front);
}

INLINE float cosine_to_axis(float cosine) { return root(saturated(cosine)); }

// With Schlick's Fresnel term, the GGX lobe reflects f0 * x + f90 * y.
INLINE float2 ggx_albedo(global const ShadingTables* tables, float cosine, float roughness) {
    const float2 coordinates = (float2)(cosine_to_axis(cosine), roughness);
    return (float2)(lookup_table_2d(tables->ggx_albedo[0][0], ALBEDO_TABLE_SIZE, 2, coordinates),
                    lookup_table_2d(tables->ggx_albedo[0][0] + 1, ALBEDO_TABLE_SIZE, 2, coordinates));
}

// The albedo of a perfect reflector that is rougher along x than y. Slices are spaced by the square root of the
// azimuth's cosine.
INLINE float anisotropic_albedo(global const ShadingTables* tables, float3 wo, float2 roughness) {
    const float azimuth =
        root(root(saturated(native_divide(wo.x * wo.x, most(dot(wo.xy, wo.xy), 1e-20f))))) * (AZIMUTH_SLICES - 1.001f);
    const int azimuth_index = (int)azimuth;
    const float3 coordinates = (float3)(cosine_to_axis(wo.z), roughness);
    return mix(lookup_table_3d(tables->anisotropic_albedo[azimuth_index], coordinates),
               lookup_table_3d(tables->anisotropic_albedo[azimuth_index + 1], coordinates), azimuth - azimuth_index);
}

// The last axis of the glass table covers eta from 1/3 to 3, most densely near 1.
INLINE float eta_from_axis(float axis) {
    const float contrast = 0.5f * (2 * axis - 1) * fabs(2 * axis - 1);
    return (1 + contrast) / (1 - contrast);
}

// The sum of reflection and refraction.
INLINE float glass_albedo(global const ShadingTables* tables, float cosine, float roughness, float eta) {
    const float axis_offset = 0.5f * root(least(native_divide(2 * fabs(eta - 1), eta + 1), 1.0f));
    return lookup_table_3d(tables->glass_albedo, (float3)(cosine_to_axis(cosine), roughness,
                                                          eta < 1 ? 0.5f - axis_offset : 0.5f + axis_offset));
}

INLINE float sheen_albedo(global const ShadingTables* tables, float cosine, float roughness) {
    return lookup_table_2d(tables->sheen_albedo, ALBEDO_TABLE_SIZE, 1, (float2)(cosine_to_axis(cosine), roughness));
}

#endif
