// Evaluates a material's parameters and textures at a surface point.
#ifndef CLVIEW_SHADING_MATERIAL_H
#define CLVIEW_SHADING_MATERIAL_H

#include "geometry/surface.h"
#include "shading/bsdf.h"
#include "shading/texture.h"

INLINE bool emits_towards(global const PackedMaterial* material, bool front) {
    return (material->flags & MATERIAL_EMITS) && (front || (material->flags & MATERIAL_DOUBLE_SIDED));
}

INLINE float3 evaluate_emission(const SceneView* scene, global const PackedMaterial* material,
                                const Attributes* attributes) {
    const float3 radiance =
        load3(material->emission) * evaluate_map(scene, material, MAP_EMISSION, attributes, true).xyz;
    if (!(material->flags & MATERIAL_UNLIT)) return radiance;
    return scene->frame->clay < 0 ? radiance * attributes->color.xyz : (float3)(0);
}

// Computes the tangent frame of `map` around the interpolated normal, from the mesh's tangents or else from the map's
// UVs. Returns false if they are degenerate.
INLINE bool compute_tangent_basis(const SceneView* scene, const Surface* surface, global const TextureMap* map,
                                  Basis* basis) {
    const uint4 indices = surface->indices;
    float3 tangent, bitangent;
    if (has_extras(scene) && scene->extras[indices.x].tangent != NO_DIRECTION) {
#define TANGENT(vertex) unpack_direction(scene->extras[vertex].tangent)
        tangent = INTERPOLATE(TANGENT(indices.x), TANGENT(indices.y), TANGENT(indices.z), surface->barycentrics);
#undef TANGENT
        const bool flipped = (scene->extras[indices.x].tangent & 1) == surface->front;
        bitangent = (flipped ? -1.0f : 1.0f) * cross(surface->normal, tangent);
    } else {
        // Together with the branch above, this one slows GPU shading by a quarter even if it is never taken.
        if (!HAS_TEXTURES || !HAS_UV_TANGENTS) return false;
        const bool second_set = map->flags & MAP_SECOND_UV;
        const float3 origin = load_vertex(scene, indices.x).xyz;
        const float3 edge1 = load_vertex(scene, indices.y).xyz - origin,
                     edge2 = load_vertex(scene, indices.z).xyz - origin;
        const float2 uv = load_vertex_uv(scene, indices.x, second_set);
        const float2 uv1 = load_vertex_uv(scene, indices.y, second_set) - uv,
                     uv2 = load_vertex_uv(scene, indices.z, second_set) - uv;
        const float side = uv1.x * uv2.y < uv1.y * uv2.x ? -1.0f : 1.0f;
        tangent = side * (uv2.y * edge1 - uv1.y * edge2);
        bitangent = side * (uv2.x * edge1 - uv1.x * edge2);  // towards smaller v
    }
    basis->z = surface->normal;
    tangent -= dot(tangent, basis->z) * basis->z;
    if (!(dot(tangent, tangent) > 1e-36f)) return false;
    // The whole frame is negated on a back face, so that a bump appears as a dent from behind.
    basis->x = to_unit_vector(surface->front ? tangent : -tangent);
    basis->y = cross(basis->z, basis->x);
    if ((dot(basis->y, bitangent) < 0) == surface->front) basis->y = -basis->y;
    return true;
}

// Applies normal map `map` to the interpolated normal, then bends the result just enough that `to_viewer` is in its
// upper hemisphere.
INLINE float3 apply_normal_map(const SceneView* scene, const Surface* surface, int map, float scale, float3 to_viewer) {
    global const PackedMaterial* material = surface->material;
    float3 normal = surface->normal;
    Basis basis;
    if (HAS_NORMAL_MAPS && has_map(material, map) && scene->frame->clay < 0 &&
        compute_tangent_basis(scene, surface, material->maps + map, &basis)) {
        const float3 mapped = 2 * read_map(scene, material->maps + map, &surface->attributes, false).xyz - 1;
        normal = to_unit_vector(to_world(&basis, (float3)(scale * mapped.xy, most(mapped.z, 1e-3f))));
    }
    const float cosine_deficit = MIN_VIEW_COSINE - dot(normal, to_viewer);
    return cosine_deficit > 0 ? to_unit_vector(normal + cosine_deficit * to_viewer) : normal;
}

INLINE float3 compute_shading_normal(const SceneView* scene, const Surface* surface, float3 to_viewer) {
    return apply_normal_map(scene, surface, MAP_NORMAL, surface->material->normal_scale, to_viewer);
}

// Rarely used maps share one non-inlined copy of the texture code, which reduces compile time.
static __attribute__((noinline)) float4 read_map_outlined(global const u32* texels, global const ShadingTables* tables,
                                                          global const TextureMap* map, float4 uvs, int srgb) {
    const SceneView scene = {.texels = texels, .tables = tables};
    const Attributes attributes = {uvs.xy, uvs.zw};
    return read_map(&scene, map, &attributes, srgb);
}

INLINE float4 evaluate_map_outlined(const SceneView* scene, const Surface* surface, int map, bool srgb) {
    if (!has_map(surface->material, map)) return 1;
    return read_map_outlined(scene->texels, scene->tables, surface->material->maps + map,
                             (float4)(surface->attributes.uv, surface->attributes.second_uv), srgb);
}

INLINE bool is_coated(const SceneView* scene, global const PackedMaterial* material) {
    return HAS_COAT && material->coat > 0 && scene->frame->clay < 0;
}

// The fraction of a surface's emission that its clear coat transmits. A call to read_map_outlined() here would slow GPU
// shading by a third.
INLINE float compute_coat_transmittance(const SceneView* scene, const Surface* surface, float3 to_viewer) {
    if (!is_coated(scene, surface->material)) return 1;
    const float coat =
        surface->material->coat * evaluate_map(scene, surface->material, MAP_COAT, &surface->attributes, false).x;
    return 1 - coat * compute_coat_reflectance(fabs(dot(surface->normal, to_viewer)));
}

INLINE void read_anisotropy(const SceneView* scene, const Surface* surface, const Basis* frame,
                            MaterialParameters* parameters) {
    global const PackedMaterial* material = surface->material;
    const bool mapped = has_map(material, MAP_ANISOTROPY);
    const float3 texel =
        mapped ? evaluate_map_outlined(scene, surface, MAP_ANISOTROPY, false).xyz : (float3)(1, 0.5f, 1);
    const float2 axis = rotate_2d(2 * texel.xy - 1, vload2(0, material->anisotropy_axis));
    Basis tangents;
    if (!compute_tangent_basis(scene, surface, material->maps + (mapped ? MAP_ANISOTROPY : MAP_NORMAL), &tangents))
        return;
    const float2 in_frame = to_local(frame, to_world(&tangents, (float3)(axis, 0))).xy;
    if (!(dot(in_frame, in_frame) > 1e-12f)) return;
    parameters->anisotropy = material->anisotropy * texel.z;
    parameters->axis = in_frame * native_recip(root(dot(in_frame, in_frame)));
}

// `frame` is the shading frame.
INLINE MaterialParameters evaluate_material(const SceneView* scene, const Surface* surface, const Basis* frame,
                                            float3 to_viewer) {
    MaterialParameters parameters = {
        .base_color = (float3)(scene->frame->clay), .roughness = 1, .eta = 1.5f, .specular_color = (float3)(1)};
    if (scene->frame->clay >= 0) return parameters;
    global const PackedMaterial* material = surface->material;
    const Attributes* attributes = &surface->attributes;
    parameters.base_color = load3(material->base_color) * attributes->color.xyz *
                            evaluate_map(scene, material, MAP_BASE_COLOR, attributes, true).xyz;
    if (!HAS_SPECULAR) return parameters;
    const float4 mapped = evaluate_map(scene, material, MAP_METALLIC_ROUGHNESS, attributes, false);
    parameters.metallic = material->metallic * mapped.z;
    parameters.roughness = material->roughness * mapped.y;
    parameters.specular = material->specular;
    parameters.eta = material->ior;
    if (HAS_TRANSMISSION && material->transmission > 0) {
        parameters.transmission =
            material->transmission * evaluate_map_outlined(scene, surface, MAP_TRANSMISSION, false).x;
        parameters.solid = material->flags & MATERIAL_SOLID;
        parameters.is_thin_glass = material->flags & MATERIAL_THIN_GLASS;
        if (parameters.solid && !surface->front) parameters.eta = native_recip(parameters.eta);
    }
    if (HAS_SPECULAR_TINT) {
        parameters.specular *= evaluate_map_outlined(scene, surface, MAP_SPECULAR, false).w;
        parameters.specular_color =
            load3(material->specular_color) * evaluate_map_outlined(scene, surface, MAP_SPECULAR_COLOR, true).xyz;
    }
    if (HAS_THIN_FILM && material->thin_film > 0) {
        parameters.thin_film = material->thin_film * evaluate_map_outlined(scene, surface, MAP_THIN_FILM, false).x;
        parameters.thin_film_ior = material->thin_film_ior;
        parameters.thin_film_nanometres = mix(material->thin_film_nanometres[0], material->thin_film_nanometres[1],
                                              evaluate_map_outlined(scene, surface, MAP_THIN_FILM_THICKNESS, false).y);
    }
    if (HAS_ANISOTROPY && material->anisotropy > 0) read_anisotropy(scene, surface, frame, &parameters);
    if (parameters.solid && !surface->front) return parameters;  // sheen and coat apply only to the outside
    if (HAS_SHEEN) {
        parameters.sheen_color =
            load3(material->sheen_color) * evaluate_map_outlined(scene, surface, MAP_SHEEN_COLOR, true).xyz;
        parameters.sheen_roughness =
            material->sheen_roughness * evaluate_map_outlined(scene, surface, MAP_SHEEN_ROUGHNESS, false).w;
    }
    if (is_coated(scene, material)) {
        parameters.coat = material->coat * evaluate_map_outlined(scene, surface, MAP_COAT, false).x;
        parameters.coat_roughness =
            material->coat_roughness * evaluate_map_outlined(scene, surface, MAP_COAT_ROUGHNESS, false).y;
        parameters.coat_normal =
            to_local(frame, apply_normal_map(scene, surface, MAP_COAT_NORMAL, material->coat_normal_scale, to_viewer));
    }
    return parameters;
}

#endif
