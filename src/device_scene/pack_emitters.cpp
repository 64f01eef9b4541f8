#include "device_scene/pack_emitters.h"

#include <numbers>
#include <numeric>

#include "accel/box.h"
#include "core/color.h"
#include "device_scene/greedy_split.h"
#include "scene/texture_lookup.h"

namespace clview::detail {
namespace {

struct EmitterCandidate {
    Emitter emitter;
    glm::vec3 center;
    double power = 0;  // the flux over pi
};

// Averages a few texels of the emission map inside a triangle. The result is a sampling weight, so it is never 0.
float estimate_mean_emission_texel(const Scene& scene, const TextureRef& map, const PackedMesh& mesh,
                                   const MeshTriangle& triangle) {
    if (!map || map.uv_set != 0) return 1;
    const glm::vec2 a = mesh.uvs[triangle.vertex_indices[0]], b = mesh.uvs[triangle.vertex_indices[1]],
                    c = mesh.uvs[triangle.vertex_indices[2]];
    constexpr int count = 16;
    float sum = 0;
    for (int i = 0; i < count; ++i) {
        const float radial = std::sqrt((static_cast<float>(i) + 0.5F) / count),
                    lateral = glm::fract(static_cast<float>(i) * 0.618F + 0.3F);
        const glm::vec4 texel = sample_nearest_texel(scene, map, glm::mix(a, glm::mix(b, c, lateral), radial));
        sum += linear_from_srgb(luminance(glm::vec3{texel}));
    }
    return std::max(sum / count, 1e-4F);
}

void add_triangles(const Scene& scene, const PackedMesh& mesh, size_t instance,
                   std::vector<EmitterCandidate>& candidates) {
    const Material& material = scene.materials[scene.instances[instance].material];
    const double radiance = luminance(glm::max(material.emission, 0.0F)) * (material.double_sided ? 2.0 : 1.0);
    for (u32 i = mesh.first_triangles[instance]; i < mesh.first_triangles[instance + 1]; ++i) {
        const MeshTriangle& triangle = mesh.triangles[i];
        const auto get_vertex = [&](int index) {
            return glm::make_vec3(mesh.vertices[triangle.vertex_indices[index]].position);
        };
        const glm::vec3 p = get_vertex(0), e1 = get_vertex(1) - p, e2 = get_vertex(2) - p;
        const double power = 0.5 * glm::length(glm::cross(e1, e2)) * radiance *
                             estimate_mean_emission_texel(scene, material.emission_map, mesh, triangle);
        candidates.push_back(
            {{{p.x, p.y, p.z}, EMITTER_TRIANGLE, {e1.x, e1.y, e1.z}, i, {e2.x, e2.y, e2.z}, triangle.material},
             p + (e1 + e2) / 3.0F,
             power});
    }
}

EmitterCandidate make_punctual_candidate(const PunctualLight& light, const PackedMesh& mesh) {
    const glm::vec3 axis = glm::normalize(light.direction), color = light.intensity;
    const bool directional = light.kind == PunctualLight::Kind::directional;
    const glm::vec3 p = directional ? -100 * mesh.radius * axis : glm::vec3{light.position - mesh.origin};
    float scale = 0, offset = 1;
    double power_scale = directional ? static_cast<double>(mesh.radius) * mesh.radius : 4;
    if (light.kind == PunctualLight::Kind::spot) {
        const float outer = std::cos(light.outer_cone_radians);
        scale = 1 / std::max(std::cos(light.inner_cone_radians) - outer, 1e-3F);
        offset = -outer * scale;
        power_scale = 2 * (1 - outer);
    }
    return {{{p.x, p.y, p.z},
             static_cast<u32>(directional ? EMITTER_DIRECTIONAL : EMITTER_POINT),
             {axis.x, axis.y, axis.z},
             0,
             {scale, offset, light.range > 0 ? 1 / light.range : 0},
             0,
             {color.r, color.g, color.b}},
            p,
            luminance(color) * power_scale};
}

struct EmitterCluster {
    std::span<EmitterCandidate> members;
    Box box;
    double power = 0;
    double gain = -1;

    explicit EmitterCluster(std::span<EmitterCandidate> candidates) : members{candidates} {
        for (const EmitterCandidate& member : members) {
            box.grow(member.center);
            power += member.power;
        }
        if (box.low != box.high && !members.empty()) gain = std::sqrt(power) * glm::distance(box.low, box.high);
    }
};

std::pair<EmitterCluster, EmitterCluster> split_cluster(const EmitterCluster& cluster) {
    const glm::vec3 extent = cluster.box.high - cluster.box.low;
    const int axis = extent.x >= std::max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
    const double middle = std::midpoint<double>(cluster.box.low[axis], cluster.box.high[axis]);
    const auto upper =
        std::stable_partition(cluster.members.begin(), cluster.members.end(),
                              [&](const EmitterCandidate& member) { return member.center[axis] < middle; });
    return {EmitterCluster{{cluster.members.begin(), upper}}, EmitterCluster{{upper, cluster.members.end()}}};
}

}  // namespace

PackedEmitters pack_emitters(const Scene& scene, const PackedMesh& mesh) {
    PackedEmitters packed;
    std::vector<EmitterCandidate> candidates;
    for (size_t i = 0; i < scene.instances.size(); ++i)
        if (luminance(glm::max(scene.materials[scene.instances[i].material].emission, 0.0F)) > 0)
            add_triangles(scene, mesh, i, candidates);
    if (!candidates.empty()) packed.emitter_of_triangle.assign(mesh.triangles.size(), NO_EMITTER);
    for (const PunctualLight& light : scene.lights) candidates.push_back(make_punctual_candidate(light, mesh));
    std::erase_if(candidates, [](const EmitterCandidate& candidate) {
        return !(candidate.power > 0) || !std::isfinite(candidate.power + glm::length(candidate.center));
    });

    u32 index = 0;
    for (const EmitterCluster& cluster : split_greedily(EmitterCluster{candidates}, EMITTER_CLUSTERS, split_cluster)) {
        double cumulative_power = 0;
        for (const EmitterCandidate& member : cluster.members) {
            Emitter& emitter = packed.emitters.emplace_back(member.emitter);
            packed.powers.push_back(member.power);
            emitter.cluster = ENVIRONMENT_CLUSTERS + index;
            // Rounded to the 2^-24 resolution of the random numbers, so that CDF differences are exact probabilities.
            const auto compute_cdf = [&] {
                return static_cast<float>(std::round(cumulative_power / cluster.power * 0x1p24) * 0x1p-24);
            };
            emitter.cdf_begin = compute_cdf();
            cumulative_power += member.power;
            emitter.cdf_end = compute_cdf();
            if (emitter.kind == EMITTER_TRIANGLE)
                packed.emitter_of_triangle[emitter.triangle] = static_cast<u32>(packed.emitters.size() - 1);
        }
        if (mesh.radius > 0)
            packed.brightness[index] =
                static_cast<float>(cluster.power / (4 * std::numbers::pi * mesh.radius * mesh.radius));
        packed.starts[++index] = static_cast<u32>(packed.emitters.size());
    }
    std::fill(packed.starts.begin() + index, packed.starts.end(), packed.emitters.size());
    return packed;
}

}  // namespace clview::detail
