#include "device_scene/light_probe.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include <tbb/parallel_for.h>
#include <glm/geometric.hpp>

#include "core/color.h"
#include "core/quantile.h"
#include "device_scene/camera_view.h"

namespace clview::detail {
namespace {

constexpr int probe_grid_side = 24;
constexpr int probe_bounces = 2;
constexpr int light_candidate_count = 8;

// A point is dark below this fraction of the 75th percentile level.
constexpr double dark_ratio = 1.0 / 64;

// Returns a jittered ray through one cell of a square grid over the image.
HostRay make_probe_ray(const CameraView& view, int cell, int grid_side, ProbeSampler& sampler) {
    const glm::dvec2 jitter{sampler.sample_unit(), sampler.sample_unit()};
    const glm::dvec2 screen = (glm::dvec2{cell % grid_side, cell / grid_side} + jitter) * (2.0 / grid_side) - 1.0;
    const glm::dvec3 offset = screen.x * view.half_width * glm::dvec3{glm::make_vec3(view.right)} +
                              screen.y * view.half_height * glm::dvec3{glm::make_vec3(view.up)};
    glm::dvec3 origin = glm::make_vec3(view.eye), direction = glm::make_vec3(view.forward);
    if (view.orthographic_distance > 0)
        origin += static_cast<double>(view.orthographic_distance) * offset;
    else
        direction += offset;
    return {origin + static_cast<double>(view.near_distance) * direction, glm::normalize(direction)};
}

CameraView make_probe_view(const ProbeTracer& tracer, const Camera& camera, double aspect) {
    CameraView view = make_camera_view(camera, {1, 1}, tracer.get_packed_scene().geometry->mesh.origin);
    view.half_width *= static_cast<float>(aspect);
    return view;
}

struct ProbedPoint {
    double level = 0;
    double environment_level = 0;
    double distance = 0;
    bool reflects_environment = false;
};

class LightEstimator {
public:
    explicit LightEstimator(const ProbeTracer& tracer) : tracer_{tracer}, packed_{tracer.get_packed_scene()} {
        std::partial_sum(packed_.emitters.powers.begin(), packed_.emitters.powers.end(),
                         std::back_inserter(cumulative_powers_));
    }

    std::optional<ProbedPoint> probe_point(const HostRay& camera_ray, int paths_per_point,
                                           ProbeSampler& sampler) const {
        const std::optional<ProbePoint> first = tracer_.trace(camera_ray, ProbeRay::camera, sampler);
        if (!first || first->albedo == 0) return std::nullopt;
        ProbedPoint result{.distance = first->distance};
        result.reflects_environment =
            first->is_mirror && !tracer_.trace({first->position, glm::reflect(camera_ray.direction, first->normal)},
                                               ProbeRay::transport, sampler);
        for (int path = 0; path < paths_per_point; ++path) {
            std::optional<ProbePoint> point = first;
            double throughput = 1.0 / paths_per_point;
            for (int bounce = 0; point && throughput > 0; ++bounce) {
                result.level += throughput * sample_direct_light(*point, sampler);
                if (bounce == probe_bounces) break;
                point = tracer_.trace({point->position, sampler.sample_cosine_hemisphere(point->normal)},
                                      ProbeRay::transport, sampler);
                result.environment_level += throughput * (point ? point->unlit_luminance : 1);
                throughput *= point ? point->albedo : 0;
            }
        }
        return result;
    }

private:
    struct Connection {
        HostRay ray;
        double irradiance = 0;  // unshadowed
        bool punctual = true;
    };

    Connection connect_to_emitter(const ProbePoint& point, size_t index, ProbeSampler& sampler) const {
        const Emitter& emitter = packed_.emitters.emitters[index];
        const glm::dvec3 edge1 = glm::make_vec3(emitter.edge1), edge2 = glm::make_vec3(emitter.edge2);
        const double intensity = luminance(glm::make_vec3(emitter.color));
        if (emitter.kind == EMITTER_DIRECTIONAL)
            return {{point.position, -edge1}, intensity * std::max(-glm::dot(edge1, point.normal), 0.0)};

        glm::dvec2 barycentrics{0};
        if (emitter.kind == EMITTER_TRIANGLE) barycentrics = {sampler.sample_unit(), sampler.sample_unit()};
        if (barycentrics.x + barycentrics.y > 1) barycentrics = 1.0 - barycentrics;
        const glm::dvec3 offset = glm::dvec3{glm::make_vec3(emitter.position)} + barycentrics.x * edge1 +
                                  barycentrics.y * edge2 - point.position;
        const double distance = glm::length(offset);
        const HostRay ray{point.position, offset / distance, 0.999 * distance};
        const double falloff = std::max(glm::dot(ray.direction, point.normal), 0.0) / (distance * distance);
        if (emitter.kind == EMITTER_POINT) {
            const double cone = std::clamp(edge2.y - glm::dot(edge1, ray.direction) * edge2.x, 0.0, 1.0);
            return {ray, distance * edge2.z < 1 ? intensity * cone * cone * falloff : 0};
        }
        const double cosine = -glm::dot(glm::normalize(glm::cross(edge1, edge2)), ray.direction);
        const bool double_sided = (packed_.materials.materials[emitter.material].flags & MATERIAL_DOUBLE_SIDED) != 0;
        const double projected_fraction = double_sided ? 0.5 * std::abs(cosine) : std::max(cosine, 0.0);
        return {ray, packed_.emitters.powers[index] * projected_fraction * falloff, false};
    }

    // Resampled importance sampling (Talbot et al. 2005): one shadow ray for several candidates.
    double sample_direct_light(const ProbePoint& point, ProbeSampler& sampler) const {
        if (cumulative_powers_.empty()) return 0;
        Connection selected;
        double weight_sum = 0;
        for (int i = 0; i < light_candidate_count; ++i) {
            const double u = (i + sampler.sample_unit()) / light_candidate_count * cumulative_powers_.back();
            const auto index =
                static_cast<size_t>(std::ranges::lower_bound(cumulative_powers_, u) - cumulative_powers_.begin());
            const Connection candidate = connect_to_emitter(point, index, sampler);
            const double weight = candidate.irradiance * cumulative_powers_.back() / packed_.emitters.powers[index];
            if (!(weight > 0 && std::isfinite(weight))) continue;
            weight_sum += weight;
            if (sampler.sample_unit() * weight_sum < weight) selected = candidate;
        }
        if (weight_sum == 0 ||
            tracer_.trace(selected.ray, selected.punctual ? ProbeRay::punctual : ProbeRay::transport, sampler))
            return 0;
        return weight_sum / light_candidate_count * std::numbers::inv_pi;
    }

    const ProbeTracer& tracer_;
    const PackedScene& packed_;
    std::vector<double> cumulative_powers_;
};

LightProbe probe_view(const ProbeTracer& tracer, const CameraView& view, int paths_per_point) {
    const LightEstimator estimator{tracer};
    std::vector<std::optional<ProbedPoint>> points(size_t{probe_grid_side} * probe_grid_side);
    tbb::parallel_for(0, probe_grid_side * probe_grid_side, [&](int cell) {
        ProbeSampler sampler{static_cast<u32>(cell)};
        points[cell] =
            estimator.probe_point(make_probe_ray(view, cell, probe_grid_side, sampler), paths_per_point, sampler);
    });
    std::erase(points, std::nullopt);
    if (points.empty()) return {};

    std::vector<double> levels, distances;
    for (const std::optional<ProbedPoint>& point : points) {
        levels.push_back(point->level);
        distances.push_back(point->distance);
    }
    LightProbe probe{.point_count = static_cast<int>(points.size()),
                     .median_level = quantile(levels, 0.5),
                     .high_level = quantile(levels, 0.9),
                     .near_distance = quantile(distances, 0.1)};
    const double dark_level = dark_ratio * quantile(levels, 0.75), weight = 1.0 / probe.point_count;
    for (const std::optional<ProbedPoint>& point : points) {
        const bool dark = point->level <= dark_level || point->reflects_environment;
        probe.environment_level += weight * point->environment_level;
        probe.dark_fraction += dark ? weight : 0;
        probe.dark_exposed_fraction += dark && point->environment_level > 0 ? weight : 0;
    }
    return probe;
}

}  // namespace

LightProbe probe_lighting(const ProbeTracer& tracer, const Camera& camera, double aspect) {
    const CameraView view = make_probe_view(tracer, camera, aspect);
    const LightProbe coarse = probe_view(tracer, view, 6);
    // With so few paths, an indirectly lit point can be misclassified as dark.
    const bool ambiguous = coarse.dark_fraction > 0.1 && coarse.dark_fraction < 0.65;
    return ambiguous ? probe_view(tracer, view, 32) : coarse;
}

CameraHits probe_camera_hits(const ProbeTracer& tracer, const Camera& camera, double aspect) {
    constexpr int grid_side = 64;
    CameraView view = make_probe_view(tracer, camera, aspect);
    view.near_distance = 0;
    const glm::dvec3 forward = glm::make_vec3(view.forward);
    const std::vector<MeshTriangle>& triangles = tracer.get_packed_scene().geometry->mesh.triangles;
    ProbeSampler sampler{0};
    CameraHits hits;
    for (int cell = 0; cell < grid_side * grid_side; ++cell) {
        HostRay ray = make_probe_ray(view, cell, grid_side, sampler);
        const std::optional<ProbePoint> hit = tracer.trace(ray, ProbeRay::geometry, sampler);
        if (!hit) continue;
        hits.clipped = hits.clipped || hit->distance * glm::dot(ray.direction, forward) < camera.near_distance;
        hits.culled = hits.culled || (hit->is_back_face && (hit->tags & BVH_SINGLE_SIDED) != 0);
        ray.t_max = hit->distance * BACK_FACE_BIAS * BACK_FACE_BIAS;
        const std::optional<ProbePoint> back = tracer.trace(ray, ProbeRay::back_faces, sampler);
        hits.coincident =
            hits.coincident || (back && triangles[back->triangle].material != triangles[hit->triangle].material);
    }
    return hits;
}

}  // namespace clview::detail
