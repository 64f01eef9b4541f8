#ifndef CLVIEW_SHADING_OPACITY_H
#define CLVIEW_SHADING_OPACITY_H

#include "geometry/surface.h"
#include "shading/lobes.h"
#include "shading/texture.h"

// The opacity of a point on an alpha-masked or alpha-blended triangle.
INLINE float evaluate_opacity(const SceneView* scene, u32 triangle, float2 barycentrics) {
    const uint4 indices = load_triangle(scene, triangle);
    global const PackedMaterial* material = scene->materials + indices.w;
    const Attributes attributes = interpolate_attributes(scene, indices, barycentrics);
    const float alpha =
        material->alpha * attributes.color.w * evaluate_map(scene, material, MAP_BASE_COLOR, &attributes, false).w;
    return material->flags & MATERIAL_MASK ? (alpha >= material->alpha_cutoff ? 1.0f : 0.0f) : alpha;
}

INLINE bool is_non_transmissive_blend(global const PackedMaterial* material) {
    return (material->flags & MATERIAL_BLEND) && material->transmission == 0;
}

// The probability that a ray stops at a triangle tagged BVH_ALPHA_TESTED, which includes thin glass.
INLINE float compute_hit_probability(const SceneView* scene, u32 triangle, float2 barycentrics, float3 direction,
                                     u32 ray_flags) {
    global const PackedMaterial* material = scene->materials + load_triangle(scene, triangle).w;
    const float opacity =
        material->flags & (MATERIAL_MASK | MATERIAL_BLEND) ? evaluate_opacity(scene, triangle, barycentrics) : 1;
    if ((ray_flags & RAY_HITS_BLENDED) && is_non_transmissive_blend(material)) return opacity > 0 ? 1 : 0;
    if (!HAS_THIN_GLASS || !(material->flags & MATERIAL_THIN_GLASS) || scene->frame->clay >= 0 ||
        (ray_flags & RAY_HITS_THIN_GLASS))
        return opacity;
    const Surface surface = compute_surface(scene, (Hit){0, barycentrics, triangle}, direction);
    const float reflectance =
        material->specular * fresnel_dielectric(most(-dot(surface.normal, direction), MIN_VIEW_COSINE), material->ior);
    const float transparency = get_thin_glass_transparency(load3(material->base_color) * surface.attributes.color.xyz);
    return opacity * (1 - (1 - material->metallic) * material->transmission * (1 - reflectance) * transparency);
}

#endif
