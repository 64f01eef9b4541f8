// The surface interaction at a hit, and the spawning of rays from it.
#ifndef CLVIEW_GEOMETRY_SURFACE_H
#define CLVIEW_GEOMETRY_SURFACE_H

#include "accel/ray_query.h"
#include "geometry/attributes.h"

// Ray origins are offset from the triangle's plane by this fraction of its largest coordinate, which exceeds the
// rounding error of the position and of the triangle test at any scale.
#define RAY_OFFSET_SCALE 0x1p-20f

typedef struct Surface {
    float3 position;
    float3 face_normal;  // both normals face the incident ray
    float3 normal;       // interpolated
    bool front;
    float area;
    float ray_offset;
    float terminator_offset;  // height of the smooth surface implied by the vertex normals
    uint4 indices;
    float2 barycentrics;
    global const PackedMaterial* material;
    Attributes attributes;
} Surface;

INLINE float4 load_vertex(const SceneView* scene, u32 vertex) {
    return ((global const float4*)scene->vertices)[vertex];
}

INLINE Surface compute_surface(const SceneView* scene, Hit hit, float3 direction) {
    Surface surface;
    surface.indices = load_triangle(scene, hit.triangle);
    surface.barycentrics = hit.barycentrics;
    surface.material = scene->materials + surface.indices.w;
    const float4 a = load_vertex(scene, surface.indices.x), b = load_vertex(scene, surface.indices.y),
                 c = load_vertex(scene, surface.indices.z);
    const float3 p = surface.position = INTERPOLATE(a.xyz, b.xyz, c.xyz, hit.barycentrics);
    surface.ray_offset = RAY_OFFSET_SCALE * max_component(most(fabs(a.xyz), most(fabs(b.xyz), fabs(c.xyz))));

    const float3 scaled_normal = cross(b.xyz - a.xyz, c.xyz - a.xyz);
    const float doubled_area = root(dot(scaled_normal, scaled_normal));
    surface.area = 0.5f * doubled_area;
    surface.front = dot(scaled_normal, direction) < 0;
    surface.face_normal =
        doubled_area > 0 ? scaled_normal * native_divide(surface.front ? 1.0f : -1.0f, doubled_area) : -direction;
    surface.normal = surface.face_normal;
    surface.terminator_offset = 0;

    if (as_uint(a.w) != NO_DIRECTION && as_uint(b.w) != NO_DIRECTION && as_uint(c.w) != NO_DIRECTION) {
        const float3 na = unpack_direction(as_uint(a.w)), nb = unpack_direction(as_uint(b.w)),
                     nc = unpack_direction(as_uint(c.w));
        const float3 normal = INTERPOLATE(na, nb, nc, hit.barycentrics);
        const float normal_cosine = dot(normal, surface.face_normal);
        if (fabs(normal_cosine) > 0.01f) {
            const float side = normal_cosine < 0 ? -1.0f : 1.0f;
            surface.normal = side * to_unit_vector(normal);
            // The mean distance below the vertices' tangent planes (Hanika 2021, "Hacking the Shadow Terminator").
            surface.terminator_offset = most(
                side * INTERPOLATE(dot(a.xyz - p, na), dot(b.xyz - p, nb), dot(c.xyz - p, nc), hit.barycentrics), 0.0f);
        }
    }
    surface.attributes = interpolate_attributes(scene, surface.indices, hit.barycentrics);
    return surface;
}

// A grazing ray is raised by terminator_offset, which avoids the shadow terminator artifact on coarse meshes.
INLINE Ray spawn_ray(const Surface* surface, float3 direction, bool transmitted) {
    const float grazing = saturated(1 - 8 * dot(direction, surface->face_normal));
    const float height =
        transmitted ? -surface->ray_offset : surface->ray_offset + grazing * surface->terminator_offset;
    const Ray ray = {surface->position + height * surface->face_normal, direction};
    return ray;
}

#endif
