#include "device_scene/probe_tracer.h"

#include <algorithm>

#include <glm/geometric.hpp>

#include "core/color.h"
#include "scene/texture_lookup.h"

namespace clview::detail {
namespace {

// The finaliser of MurmurHash3. A linear congruential generator's streams correlate for consecutive seeds.
u32 mix_bits(u32 bits) {
    bits = (bits ^ bits >> 16U) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13U) * 0xc2b2ae35U;
    return bits ^ bits >> 16U;
}

}  // namespace

ProbeSampler::ProbeSampler(u32 seed) : engine_{mix_bits(seed + 1)} {}

glm::dvec3 ProbeSampler::sample_sphere() {
    for (;;) {
        const glm::dvec3 point = 2.0 * glm::dvec3{sample_unit(), sample_unit(), sample_unit()} - 1.0;
        if (const double length = glm::length(point); length > 0.01 && length < 1) return point / length;
    }
}

glm::dvec3 ProbeSampler::sample_cosine_hemisphere(glm::dvec3 normal) {
    return glm::normalize(1.0001 * normal + sample_sphere());
}

ProbeTracer::ProbeTracer(const Scene& scene, const PackedScene& packed)
    : scene_{scene}, packed_{packed}, mesh_{packed.geometry->mesh.vertices, packed.geometry->mesh.triangles} {}

void ProbeTracer::set_camera_only(std::span<const u32> instances) { camera_only_instances_.insert_range(instances); }

const Material& ProbeTracer::get_material(u32 triangle) const {
    return scene_.materials[mesh_.triangles[triangle].material];
}

glm::vec4 ProbeTracer::read_map(const TextureRef& map, const HostHit& hit) const {
    if (!map || map.uv_set != 0) return glm::vec4{1};
    const auto uv = [&](int vertex) {
        return glm::dvec2{packed_.geometry->mesh.uvs[mesh_.triangles[hit.triangle].vertex_indices[vertex]]};
    };
    return sample_nearest_texel(scene_, map,
                                uv(0) + hit.barycentrics.x * (uv(1) - uv(0)) + hit.barycentrics.y * (uv(2) - uv(0)));
}

double ProbeTracer::compute_opacity(const HostHit& hit, ProbeRay kind) const {
    if (kind == ProbeRay::geometry) return 1;
    if (kind == ProbeRay::back_faces) return hit.is_back_face ? 1 : 0;
    if (kind == ProbeRay::camera ? hit.is_back_face && (hit.tags & BVH_SINGLE_SIDED) != 0
                                 : camera_only_instances_.contains(packed_.geometry->mesh.find_instance(hit.triangle)))
        return 0;
    const Material& material = get_material(hit.triangle);
    double opacity = 1;
    if (material.alpha_mode != AlphaMode::opaque) opacity = material.alpha * read_map(material.base_color_map, hit).a;
    if (material.alpha_mode == AlphaMode::mask) opacity = opacity >= material.alpha_cutoff ? 1 : 0;
    const u32 flags = packed_.materials.materials[mesh_.triangles[hit.triangle].material].flags;
    if (material.transmission == 0 || (kind == ProbeRay::punctual && (flags & MATERIAL_THIN_GLASS) == 0))
        return opacity;
    const float metallic = material.metallic * read_map(material.metallic_roughness_map, hit).b;
    return opacity * (1 - (1 - metallic) * material.transmission * read_map(material.transmission_map, hit).r);
}

ProbePoint ProbeTracer::make_point(const HostHit& hit) const {
    const glm::dvec3 a = mesh_.get_vertex(hit.triangle, 0), b = mesh_.get_vertex(hit.triangle, 1),
                     c = mesh_.get_vertex(hit.triangle, 2);
    const glm::dvec3 normal = glm::normalize(glm::cross(b - a, c - a)) * (hit.is_back_face ? -1.0 : 1.0);
    const double offset = 0x1p-20 * std::max({glm::length(a), glm::length(b), glm::length(c)});
    const Material& material = get_material(hit.triangle);
    const float texel = luminance(glm::vec3{read_map(material.base_color_map, hit)});
    const float color = std::min(luminance(material.base_color) * texel * texel, 1.0F);
    const glm::vec4 metallic_roughness = read_map(material.metallic_roughness_map, hit);
    return {.position = a + hit.barycentrics.x * (b - a) + hit.barycentrics.y * (c - a) + offset * normal,
            .normal = normal,
            .distance = hit.distance,
            .triangle = hit.triangle,
            .tags = hit.tags,
            .is_back_face = hit.is_back_face,
            .albedo = material.unlit ? 0 : color,
            .unlit_luminance = material.unlit ? color : 0,
            .is_mirror =
                material.metallic * metallic_roughness.b > 0.5F && material.roughness * metallic_roughness.g < 0.5F};
}

std::optional<ProbePoint> ProbeTracer::trace(const HostRay& ray, ProbeRay kind, ProbeSampler& sampler) const {
    // A hash of the triangle, so that the result does not depend on the order of traversal.
    const auto seed = static_cast<u32>(sampler.sample_unit() * UINT32_MAX);
    const std::optional<HostHit> hit =
        intersect_on_host(packed_.geometry->bvh, mesh_, ray, [&](const HostHit& candidate) {
            return compute_opacity(candidate, kind) > mix_bits(seed + candidate.triangle) * 0x1p-32;
        });
    return hit.transform([this](const HostHit& closest) { return make_point(closest); });
}

}  // namespace clview::detail
