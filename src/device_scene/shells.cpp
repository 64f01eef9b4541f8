#include "device_scene/shells.h"

#include <algorithm>
#include <map>

#include <tbb/parallel_for.h>
#include <glm/geometric.hpp>

#include "device_scene/probe_tracer.h"

namespace clview::detail {
namespace {

constexpr int hull_sample_count = 64;
constexpr double max_hull_gap = 0.15;  // relative to the instance's radius
constexpr int enclosure_ray_count = 512;
constexpr size_t escape_ray_count = 4096;
constexpr double min_floor_normal_y = 0.7;

bool is_single_sided(u32 tags) { return (tags & BVH_SINGLE_SIDED) != 0; }

std::array<glm::dvec3, 3> get_triangle_vertices(const PackedMesh& mesh, u32 triangle) {
    const auto vertex = [&](int i) {
        return glm::make_vec3(mesh.vertices[mesh.triangles[triangle].vertex_indices[i]].position);
    };
    return {vertex(0), vertex(1), vertex(2)};
}

struct SurfaceMeasures {
    double area = 0;
    double volume = 0;  // about the centroid; negative if the surface faces inward
    double radius = 0;  // the root mean square distance from the centroid
    glm::dvec3 mean_normal{0};
};

SurfaceMeasures measure_instance(const PackedMesh& mesh, size_t instance) {
    SurfaceMeasures measures;
    glm::dvec3 centroid{0}, normal_sum{0};
    double squared_sum = 0;
    for (u32 triangle = mesh.first_triangles[instance]; triangle < mesh.first_triangles[instance + 1]; ++triangle) {
        const auto [a, b, c] = get_triangle_vertices(mesh, triangle);
        const glm::dvec3 normal = 0.5 * glm::cross(b - a, c - a), center = (a + b + c) / 3.0;
        const double area = glm::length(normal);
        if (!std::isfinite(area)) continue;
        measures.area += area;
        measures.volume += glm::dot(center, normal) / 3;
        centroid += area * center;
        normal_sum += normal;
        squared_sum += area * glm::dot(center, center);
    }
    if (measures.area == 0) return measures;
    centroid /= measures.area;
    measures.volume -= glm::dot(centroid, normal_sum) / 3;
    measures.radius = std::sqrt(std::max(squared_sum / measures.area - glm::dot(centroid, centroid), 0.0));
    measures.mean_normal = normal_sum / measures.area;
    return measures;
}

// A hull's back faces are unoccluded, and its front faces see another instance across a narrow gap.
bool is_hull(const ProbeTracer& tracer, size_t instance, const SurfaceMeasures& measures) {
    if (!(measures.volume < -1e-3 * measures.area * measures.radius)) return false;
    const PackedMesh& mesh = tracer.get_packed_scene().geometry->mesh;
    ProbeSampler sampler{static_cast<u32>(instance)};
    int sample_count = 0, exposed_count = 0, covering_count = 0;
    double area = 0;
    for (u32 triangle = mesh.first_triangles[instance]; triangle < mesh.first_triangles[instance + 1]; ++triangle) {
        const auto [a, b, c] = get_triangle_vertices(mesh, triangle);
        if (const double triangle_area = 0.5 * glm::length(glm::cross(b - a, c - a)); std::isfinite(triangle_area))
            area += triangle_area;
        for (; (sample_count + 0.5) / hull_sample_count * measures.area < area; ++sample_count) {
            glm::dvec2 barycentrics{sampler.sample_unit(), sampler.sample_unit()};
            if (barycentrics.x + barycentrics.y > 1) barycentrics = 1.0 - barycentrics;
            const ProbePoint outside =
                tracer.make_point({.barycentrics = barycentrics, .triangle = triangle, .is_back_face = true});
            if (tracer.trace({outside.position, outside.normal}, ProbeRay::geometry, sampler)) continue;
            ++exposed_count;
            const ProbePoint inside = tracer.make_point({.barycentrics = barycentrics, .triangle = triangle});
            const std::optional<ProbePoint> covered = tracer.trace(
                {inside.position, inside.normal, max_hull_gap * measures.radius}, ProbeRay::geometry, sampler);
            if (covered && !covered->is_back_face && mesh.find_instance(covered->triangle) != instance)
                ++covering_count;
        }
    }
    return exposed_count > hull_sample_count / 32 && covering_count > 0.7 * exposed_count;
}

// Returns the instances whose back faces are hit from outside, provided that no ray from their front faces escapes
// above the horizon. A room with a window is therefore not an enclosure, and a dome without a floor is.
std::vector<u32> find_enclosure(const Scene& scene, const ProbeTracer& tracer) {
    const PackedMesh& mesh = tracer.get_packed_scene().geometry->mesh;
    const Bounds bounds = compute_world_bounds(scene);
    ProbeSampler sampler{0};
    std::map<u32, int> back_hits;  // per instance, minus its front-face hits
    std::vector<ProbePoint> inner_points;
    for (int i = 0; i < enclosure_ray_count; ++i) {
        const glm::dvec3 direction = sampler.sample_sphere();
        const glm::dvec3 position_in_bounds{sampler.sample_unit(), sampler.sample_unit(), sampler.sample_unit()};
        const glm::dvec3 target = glm::mix(bounds.low, bounds.high, position_in_bounds) - mesh.origin;
        const HostRay ray{target - 2 * bounds.get_radius() * direction, direction};
        const std::optional<ProbePoint> hit = tracer.trace(ray, ProbeRay::geometry, sampler);
        if (!hit || !is_single_sided(hit->tags)) continue;
        back_hits[static_cast<u32>(mesh.find_instance(hit->triangle))] += hit->is_back_face ? 1 : -1;
        // A ground plane may extend beyond the dome above it.
        if (!hit->is_back_face || -hit->normal.y > min_floor_normal_y) continue;
        const glm::dvec3 inside = hit->position - 0x1p-15 * bounds.get_radius() * hit->normal;
        inner_points.push_back({.position = inside, .normal = -hit->normal});
    }
    if (inner_points.size() < enclosure_ray_count / 32) return {};

    int escape_count = 0;
    for (const ProbePoint& point : inner_points) {
        for (size_t i = 0; i < escape_ray_count / inner_points.size(); ++i) {
            const glm::dvec3 direction = sampler.sample_cosine_hemisphere(point.normal);
            if (direction.y > 0.05 && !tracer.trace({point.position, direction}, ProbeRay::transport, sampler))
                ++escape_count;
        }
        if (escape_count > 1) return {};
    }
    std::vector<u32> enclosure;
    for (const auto& [instance, count] : back_hits) {
        const bool is_floor = measure_instance(mesh, instance).mean_normal.y > min_floor_normal_y;
        if (count > 0 && !is_floor) enclosure.push_back(instance);
    }
    return enclosure;
}

}  // namespace

Shells find_shells(const Scene& scene, const ProbeTracer& tracer) {
    const PackedScene& packed = tracer.get_packed_scene();
    if (std::ranges::none_of(packed.materials.bvh_tags, is_single_sided)) return {};
    std::vector<u8> is_hull_instance(scene.instances.size());
    tbb::parallel_for(size_t{0}, scene.instances.size(), [&](size_t i) {
        if (is_single_sided(packed.materials.bvh_tags[scene.instances[i].material]))
            is_hull_instance[i] = is_hull(tracer, i, measure_instance(packed.geometry->mesh, i)) ? 1 : 0;
    });
    Shells shells{.enclosure = find_enclosure(scene, tracer)};
    for (u32 i = 0; i < is_hull_instance.size(); ++i)
        if (is_hull_instance[i] != 0) shells.hulls.push_back(i);
    std::erase_if(shells.enclosure, [&](u32 instance) { return is_hull_instance[instance] != 0; });
    return shells;
}

Shells renumber_shells(const Shells& shells, const std::function<std::optional<u32>(u32)>& renumber) {
    Shells renumbered;
    for (const auto kind : {&Shells::hulls, &Shells::enclosure})
        for (const u32 instance : shells.*kind)
            if (const std::optional<u32> index = renumber(instance)) (renumbered.*kind).push_back(*index);
    return renumbered;
}

void make_shells_camera_only(Scene& scene, std::span<const u32> instances) {
    for (const u32 index : instances) {
        Material material = scene.materials[scene.instances[index].material];
        material.camera_only = true;
        scene.instances[index].material = add_material(scene, std::move(material));
    }
}

}  // namespace clview::detail
