// Emissive triangles and punctual lights.
#ifndef CLVIEW_LIGHTS_EMITTERS_H
#define CLVIEW_LIGHTS_EMITTERS_H

#include "lib/random.h"
#include "lights/light_sample.h"
#include "shading/material.h"
#include "shading/opacity.h"

INLINE float get_emitter_pmf(global const Emitter* emitter) { return emitter->cdf_end - emitter->cdf_begin; }

// The solid angle pdf, conditional on the cluster. `projected_area` is the triangle's area times the cosine at the
// emitter.
INLINE float compute_triangle_pdf(global const Emitter* emitter, float distance, float projected_area) {
    return native_divide(get_emitter_pmf(emitter) * distance * distance, projected_area);
}

// Heitz 2019, "A Low-Distortion Map Between Triangle and Square".
INLINE float2 sample_barycentrics(float2 u) {
    return u.y > u.x ? (float2)(0.5f * u.x, u.y - 0.5f * u.x) : (float2)(u.x - 0.5f * u.y, 0.5f * u.y);
}

INLINE LightSample sample_triangle(const SceneView* scene, global const Emitter* emitter, float3 origin, float2 u) {
    const float2 barycentrics = sample_barycentrics(u);
    const float3 vertex = load3(emitter->position), edge1 = load3(emitter->edge1), edge2 = load3(emitter->edge2);
    const float3 offset = vertex + barycentrics.x * edge1 + barycentrics.y * edge2 - origin,
                 scaled_normal = cross(edge1, edge2);
    LightSample sample;
    sample.punctual = false;
    sample.environment_uv = -1;
    sample.distance = root(dot(offset, offset));
    sample.direction = offset * native_recip(sample.distance);
    const float facing = -dot(scaled_normal, sample.direction);
    sample.pdf = compute_triangle_pdf(emitter, sample.distance, 0.5f * fabs(facing));
    // Shortens the shadow ray by more than the rounding error at both ends, so that it cannot hit the emitter.
    const float extent = max_component(fabs(vertex) + fabs(edge1) + fabs(edge2) + fabs(origin));
    sample.distance -=
        native_divide(2 * RAY_OFFSET_SCALE * extent * root(dot(scaled_normal, scaled_normal)), fabs(facing));

    global const PackedMaterial* material = scene->materials + emitter->material;
    sample.radiance =
        emits_towards(material, facing > 0) && sample.distance > 0 ? load3(material->emission) : (float3)(0);
    if (has_map(material, MAP_EMISSION)) {
        const Attributes attributes =
            interpolate_attributes(scene, load_triangle(scene, emitter->triangle), barycentrics);
        sample.radiance *= read_map(scene, material->maps + MAP_EMISSION, &attributes, true).xyz;
    }
    if (is_coated(scene, material) && max_component(sample.radiance) > 0) {
        const Surface surface = compute_surface(scene, (Hit){0, barycentrics, emitter->triangle}, sample.direction);
        sample.radiance *= compute_coat_transmittance(scene, &surface, -sample.direction);
    }
    if (HAS_ALPHA && (material->flags & (MATERIAL_MASK | MATERIAL_BLEND)))
        sample.radiance *= evaluate_opacity(scene, emitter->triangle, barycentrics);
    return sample;
}

INLINE LightSample sample_punctual(global const Emitter* emitter, float3 origin) {
    const float3 axis = load3(emitter->edge1);
    LightSample sample = {-axis, RAY_T_MAX, load3(emitter->color), get_emitter_pmf(emitter), (float2)(-1), true};
    if (emitter->kind == EMITTER_DIRECTIONAL) return sample;
    const float3 offset = load3(emitter->position) - origin;
    sample.distance = root(dot(offset, offset));
    sample.direction = offset * native_recip(sample.distance);
    const float cone = saturated(emitter->edge2[1] - dot(axis, sample.direction) * emitter->edge2[0]);
    const float in_range = saturated(1 - squared(squared(sample.distance * emitter->edge2[2])));
    sample.radiance *= in_range * squared(native_divide(cone, sample.distance));
    sample.distance *= 0.9999f;  // a light may lie exactly on a surface
    return sample;
}

INLINE LightSample sample_emitter(const SceneView* scene, u32 cluster, float3 origin, float2 u) {
    global const u32* starts = scene->emitter_starts + (cluster - ENVIRONMENT_CLUSTERS);
    const u32 count = starts[1] - starts[0];
    // With many emitters, remapping u.x would leave too few bits to sample the position.
    const float u_rehashed = to_unit_float(hash_pair(as_uint(u.x), as_uint(u.y))),
                u_emitter = count > 64 ? u_rehashed : u.x;
    global const Emitter* emitter = scene->emitters + starts[0];
    for (u32 remaining = count; remaining > 1; remaining -= remaining / 2)
        if (emitter[remaining / 2].cdf_begin <= u_emitter) emitter += remaining / 2;
    if (count <= 64) u.x = native_divide(u.x - emitter->cdf_begin, get_emitter_pmf(emitter));
    return emitter->kind == EMITTER_TRIANGLE ? sample_triangle(scene, emitter, origin, u)
                                             : sample_punctual(emitter, origin);
}

#endif
