// Averages the base color texture over a pixel's footprint. A point sample of a fine texture would alias in motion.
#ifndef CLVIEW_DENOISE_PIXEL_COLOR_H
#define CLVIEW_DENOISE_PIXEL_COLOR_H

#include "geometry/surface.h"
#include "shading/texture.h"

#define PIXEL_COLOR_TAPS 4

// The UV differential on the triangle's plane for a ray along `direction` that is translated by `shift`.
INLINE float2 compute_uv_differential(const SceneView* scene, const Surface* surface, float3 direction, float3 shift,
                                      bool second_set) {
    const uint4 indices = surface->indices;
    const float3 origin = load_vertex(scene, indices.x).xyz;
    const float3 edge1 = load_vertex(scene, indices.y).xyz - origin, edge2 = load_vertex(scene, indices.z).xyz - origin;
    const float3 cross1 = cross(direction, edge1), cross2 = cross(edge2, direction);
    const float2 uv = load_vertex_uv(scene, indices.x, second_set);
    return ((load_vertex_uv(scene, indices.y, second_set) - uv) * dot(shift, cross2) +
            (load_vertex_uv(scene, indices.z, second_set) - uv) * dot(shift, cross1)) *
           native_recip(dot(edge1, cross2));
}

// Base color texels on a ring around the hit. texels[0] is null if the point sample suffices.
typedef struct PixelTaps {
    global const u32* texels[PIXEL_COLOR_TAPS];
} PixelTaps;

// Returns no taps if `pixel_angle` is 0.
INLINE PixelTaps fetch_pixel_taps(const SceneView* scene, const Surface* surface, float3 direction, float distance,
                                  float pixel_angle) {
    PixelTaps taps = {{0}};
    const bool grazing =
        dot(direction, surface->face_normal) > -0.03f;  // the footprint would extend far beyond the triangle
    if (pixel_angle == 0 || grazing || !has_map(surface->material, MAP_BASE_COLOR) || scene->frame->clay >= 0)
        return taps;
    global const TextureMap* map = surface->material->maps + MAP_BASE_COLOR;
    const bool second_set = map->flags & MAP_SECOND_UV;
    const CameraView* camera = &scene->frame->camera;
    const float pixel_size =
        pixel_angle * (camera->orthographic_distance > 0 ? camera->orthographic_distance
                                                         : compute_view_depth(camera, direction, distance));
    const float2 right =
        compute_uv_differential(scene, surface, direction, pixel_size * load3(camera->right), second_set);
    const float2 up = compute_uv_differential(scene, surface, direction, pixel_size * load3(camera->up), second_set);
    const float texels_spanned =
        dot(fabs(right) + fabs(up), fabs(vload2(0, map->texel_from_uv[0])) + fabs(vload2(0, map->texel_from_uv[1])));
    if (!(texels_spanned > 4 && texels_spanned < 1e6f)) return taps;

#pragma unroll
    for (int tap = 0; tap < PIXEL_COLOR_TAPS; ++tap) {
        const float2 offset =
            (tap / 2 ? -1.0f : 1.0f) * (tap % 2 ? 0.42f * right + 0.17f * up : 0.42f * up - 0.17f * right);
        const Attributes tap_attributes = {surface->attributes.uv + offset, surface->attributes.second_uv + offset};
        const Footprint footprint = compute_footprint(scene, map, &tap_attributes);
        taps.texels[tap] = footprint.upper + footprint.columns.x;
        prefetch_line(taps.texels[tap]);
    }
    return taps;
}

// `center` is the base color at the hit.
INLINE float3 filter_base_color(const SceneView* scene, const Surface* surface, const PixelTaps* taps, float3 center) {
    if (!taps->texels[0]) return center;
    float3 sum = 0;
#pragma unroll
    for (int tap = 0; tap < PIXEL_COLOR_TAPS; ++tap) sum += decode_texel(scene, *taps->texels[tap], true).xyz;
    return (center + load3(surface->material->base_color) * surface->attributes.color.xyz * sum) *
           (1.0f / (PIXEL_COLOR_TAPS + 1));
}

#endif
