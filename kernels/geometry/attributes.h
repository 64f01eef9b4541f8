// Interpolation of vertex attributes.
#ifndef CLVIEW_GEOMETRY_ATTRIBUTES_H
#define CLVIEW_GEOMETRY_ATTRIBUTES_H

#include "geometry/scene.h"

#define INTERPOLATE(a, b, c, barycentrics) ((a) + (barycentrics).x * ((b) - (a)) + (barycentrics).y * ((c) - (a)))

// Returns the three vertex indices in xyz and the material index in w.
INLINE uint4 load_triangle(const SceneView* scene, u32 triangle) {
    return ((global const uint4*)scene->triangles)[triangle];
}

INLINE bool has_extras(const SceneView* scene) { return HAS_VERTEX_EXTRAS && scene->frame->has_extras; }

INLINE float3 unpack_direction(u32 bits) {
    const float2 p = (float2)((int)(bits << 16) >> 16, (int)bits >> 16) * (1.0f / 32767);
    const float z = 1 - fabs(p.x) - fabs(p.y), fold = most(-z, 0.0f);
    return to_unit_vector((float3)(p.x + (p.x < 0 ? fold : -fold), p.y + (p.y < 0 ? fold : -fold), z));
}

INLINE float2 load_vertex_uv(const SceneView* scene, u32 vertex, bool second_set) {
    return HAS_VERTEX_EXTRAS && second_set ? vload2(0, scene->extras[vertex].second_uv) : scene->uvs[vertex];
}

// The interpolated attributes that material evaluation reads.
typedef struct Attributes {
    float2 uv, second_uv;
    float4 color;
} Attributes;

INLINE Attributes interpolate_attributes(const SceneView* scene, uint4 indices, float2 barycentrics) {
    Attributes attributes = {(float2)(0), (float2)(0), (float4)(1)};
    if (HAS_TEXTURES && scene->materials[indices.w].used_maps != 0)
        attributes.uv = INTERPOLATE(scene->uvs[indices.x], scene->uvs[indices.y], scene->uvs[indices.z], barycentrics);
    if (has_extras(scene)) {
        attributes.second_uv =
            INTERPOLATE(load_vertex_uv(scene, indices.x, true), load_vertex_uv(scene, indices.y, true),
                        load_vertex_uv(scene, indices.z, true), barycentrics);
#define COLOR(vertex) vload_half4(0, (global const half*)scene->extras[vertex].color)
        attributes.color = INTERPOLATE(COLOR(indices.x), COLOR(indices.y), COLOR(indices.z), barycentrics);
#undef COLOR
    }
    return attributes;
}

#endif
