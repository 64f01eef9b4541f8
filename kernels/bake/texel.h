// Primary hits for texture baking: a path starts at the surface point that its UV coordinate maps to.
#ifndef CLVIEW_BAKE_TEXEL_H
#define CLVIEW_BAKE_TEXEL_H

#include "geometry/surface.h"

INLINE float2 get_bake_uv(const SceneView* scene, u32 vertex) {
    return scene->bake->uv_set == 1 ? vload2(0, scene->extras[vertex].second_uv) : scene->uvs[vertex];
}

INLINE float cross_2d(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

// `ray` comes from generate_camera_ray() and is replaced by a ray that hits the surface at normal incidence.
INLINE Hit get_texel_hit(const SceneView* scene, Ray* ray) {
    global const BakeSetup* map = scene->bake;
    float2 uv = ray->origin.xy;
    const int x = clamp((int)(uv.x * map->width), 0, map->width - 1);
    const int y = clamp((int)(uv.y * map->height), 0, map->height - 1);
    Hit hit = {0, (float2)(0), ((global const u32*)(map + 1))[y * map->width + x]};
    if (hit.triangle == EMPTY_TEXEL) return hit;

    const uint4 indices = load_triangle(scene, hit.triangle);
    const float2 a = get_bake_uv(scene, indices.x), b = get_bake_uv(scene, indices.y),
                 c = get_bake_uv(scene, indices.z);
    const float2 wrap_offset = 0.5f * (least(a, least(b, c)) + most(a, most(b, c))) - uv + 0.5f;
    uv += (float2)(round_down(wrap_offset.x), round_down(wrap_offset.y));  // UVs wrap around
    // A point outside the triangle is mirrored inside. If it were clamped to the edge, half of its rays could start
    // inside adjacent geometry.
    const float3 areas = fabs((float3)(cross_2d(b - uv, c - uv), cross_2d(c - uv, a - uv), cross_2d(a - uv, b - uv)));
    hit.barycentrics = areas.yz / most(areas.x + areas.y + areas.z, 1e-30f);

    const float3 origin = load_vertex(scene, indices.x).xyz;
    const float3 inward_normal =
        cross(load_vertex(scene, indices.z).xyz - origin, load_vertex(scene, indices.y).xyz - origin);
    const Surface surface = compute_surface(scene, hit, inward_normal);
    ray->origin = surface.position;
    ray->direction = -surface.normal;
    return hit;
}

#endif
