// Implements compute_framing_bounds.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#include <glm/common.hpp>

#include "scene/framing.h"

namespace clview::detail {
namespace {

constexpr double min_dome_size_ratio = 4;       // of a dome's radius to that of its contents
constexpr double max_outlier_share = 0.02;      // of the surface area, and of the triangle count
constexpr double negligible_area_share = 1e-6;  // outliers below it may have any triangle count
constexpr double min_outlier_distance = 3;      // in radii of the core
constexpr double min_outlier_gap_ratio = 1.25;  // of an outlier's distance to the extent of what is framed

const Bounds empty_bounds{glm::dvec3{HUGE_VAL}, glm::dvec3{-HUGE_VAL}};

Bounds merge_bounds(const Bounds& a, const Bounds& b) { return {glm::min(a.low, b.low), glm::max(a.high, b.high)}; }

double get_max_component(glm::dvec3 vector) { return std::max({vector.x, vector.y, vector.z}); }

// Both distances use the maximum norm.
double compute_near_distance(const Bounds& bounds, glm::dvec3 point) {
    return std::max(get_max_component(glm::max(bounds.low - point, point - bounds.high)), 0.0);
}

double compute_far_distance(const Bounds& bounds, glm::dvec3 point) {
    return get_max_component(glm::max(bounds.high - point, point - bounds.low));
}

struct FramedInstance {
    const Mesh* mesh = nullptr;
    const Instance* instance = nullptr;
    Bounds bounds;
};

struct WorldTriangle {
    glm::dvec3 a, b, c;

    [[nodiscard]] Bounds compute_bounds() const { return {glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))}; }
    [[nodiscard]] double compute_area() const { return 0.5 * glm::length(glm::cross(b - a, c - a)); }
};

// The triangles of some instances, numbered consecutively.
class WorldTriangles {
public:
    explicit WorldTriangles(std::span<const FramedInstance> instances) : instances_{instances} {
        for (const FramedInstance& entry : instances)
            offsets_.push_back(offsets_.back() + entry.mesh->triangles.size());
    }

    [[nodiscard]] size_t size() const { return offsets_.back(); }

    // Calls visit_triangle(WorldTriangle, area) for the finite triangles from `begin` to `end`.
    void visit_range(size_t begin, size_t end, const auto& visit_triangle) const {
        size_t entry = std::ranges::upper_bound(offsets_, begin) - offsets_.begin() - 1;
        for (size_t index = begin; index < end; ++index) {
            while (index >= offsets_[entry + 1]) ++entry;
            const Mesh& mesh = *instances_[entry].mesh;
            const glm::dmat4& matrix = instances_[entry].instance->world_from_object;
            const auto transform_vertex = [&](u32 vertex) {
                return glm::dvec3{matrix * glm::dvec4{mesh.positions[vertex], 1}};
            };
            const glm::uvec3 vertices = mesh.triangles[index - offsets_[entry]];
            const WorldTriangle triangle{transform_vertex(vertices.x), transform_vertex(vertices.y),
                                         transform_vertex(vertices.z)};
            if (const double area = triangle.compute_area(); std::isfinite(area)) visit_triangle(triangle, area);
        }
    }

private:
    std::span<const FramedInstance> instances_;
    std::vector<size_t> offsets_{0};
};

Bounds merge_instance_bounds(std::span<const FramedInstance> instances) {
    Bounds bounds = empty_bounds;
    for (const FramedInstance& entry : instances) bounds = merge_bounds(bounds, entry.bounds);
    return bounds;
}

// 1 inside a closed surface that faces inward (Van Oosterom and Strackee 1983 for the solid angle).
double compute_inward_winding_number(std::span<const FramedInstance> instances, glm::dvec3 point) {
    double solid_angle = 0;
    for (const FramedInstance& entry : instances) {
        const double sign = glm::determinant(entry.instance->world_from_object) < 0 ? 1 : -1;
        const WorldTriangles triangles{{&entry, 1}};
        triangles.visit_range(0, triangles.size(), [&](const WorldTriangle& triangle, double /*area*/) {
            const glm::dvec3 a = glm::normalize(triangle.a - point);
            const glm::dvec3 b = glm::normalize(triangle.b - point);
            const glm::dvec3 c = glm::normalize(triangle.c - point);
            solid_angle +=
                sign * 2 *
                std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
        });
    }
    return solid_angle / (4 * std::numbers::pi);
}

// A dome may consist of several instances, such as the six faces of a skybox. A hemisphere covers half of the
// directions, and a ground plane, which covers nearly as many, lies below the model.
std::vector<FramedInstance> remove_sky_dome(const Scene& scene, std::vector<FramedInstance> instances) {
    const double max_content_radius = merge_instance_bounds(instances).get_radius() / min_dome_size_ratio;
    std::vector<FramedInstance> dome;
    std::vector<FramedInstance> contents;
    for (const FramedInstance& entry : instances) {
        const bool is_large = entry.bounds.get_radius() > max_content_radius;
        if (is_large && !scene.materials[entry.instance->material].cull_back_faces) return instances;
        (is_large ? dome : contents).push_back(entry);
    }
    if (dome.empty() || contents.empty()) return instances;
    const Bounds bounds = merge_instance_bounds(contents);
    const bool is_overhead = merge_instance_bounds(dome).high.y > bounds.high.y + max_content_radius;
    if (is_overhead && bounds.get_radius() <= max_content_radius &&
        compute_inward_winding_number(dome, bounds.get_center()) > 0.45)
        return contents;
    return instances;
}

// A cube that holds all but max_outlier_share of the surface area.
struct CoreCube {
    glm::dvec3 center{0};
    double radius = 0;
};

CoreCube estimate_core(const WorldTriangles& triangles) {
    struct Sample {
        Bounds bounds;
        double area = 0;
    };
    constexpr size_t max_sample_count = 4096;
    std::vector<Sample> samples;
    double total_area = 0;
    const size_t sample_count = std::min(triangles.size(), max_sample_count);
    for (size_t i = 0; i < sample_count; ++i) {
        const size_t index = i * triangles.size() / sample_count;
        triangles.visit_range(index, index + 1, [&](const WorldTriangle& triangle, double area) {
            samples.push_back({triangle.compute_bounds(), area});
            total_area += area;
        });
    }
    const auto find_quantile = [&](double share, const auto& get_value) {
        std::ranges::sort(samples, {}, get_value);
        double area = 0;
        for (const Sample& sample : samples) {
            area += sample.area;
            if (area >= share * total_area) return get_value(sample);
        }
        return 0.0;
    };
    CoreCube core;
    for (int axis = 0; axis < 3; ++axis)
        core.center[axis] = find_quantile(0.5, [&](const Sample& sample) { return sample.bounds.get_center()[axis]; });
    core.radius = find_quantile(1 - max_outlier_share,
                                [&](const Sample& sample) { return compute_far_distance(sample.bounds, core.center); });
    return core;
}

// The triangles within a range of distances from the core's centre.
struct DistanceBin {
    Bounds bounds = empty_bounds;
    double near_distance = HUGE_VAL;
    double area = 0;
    double triangle_count = 0;

    void merge(const DistanceBin& other) {
        bounds = merge_bounds(bounds, other.bounds);
        near_distance = std::min(near_distance, other.near_distance);
        area += other.area;
        triangle_count += other.triangle_count;
    }
};

// Bin 0 ends at min_outlier_distance, and the others are a quarter of an octave wide.
std::vector<DistanceBin> bin_by_distance(const WorldTriangles& triangles, const CoreCube& core) {
    constexpr size_t bin_count = 128;
    return tbb::parallel_deterministic_reduce(
        tbb::blocked_range<size_t>{0, triangles.size(), 1U << 16U}, std::vector<DistanceBin>(bin_count),
        [&](const auto& range, std::vector<DistanceBin> bins) {
            triangles.visit_range(range.begin(), range.end(), [&](const WorldTriangle& triangle, double area) {
                const Bounds bounds = triangle.compute_bounds();
                const double distance = compute_near_distance(bounds, core.center);
                const double ratio = distance / (min_outlier_distance * core.radius);
                const double bin = ratio > 1 ? std::min(1 + 4 * std::log2(ratio), bin_count - 1.0) : 0;
                bins[static_cast<size_t>(bin)].merge({bounds, distance, area, 1});
            });
            return bins;
        },
        [](std::vector<DistanceBin> bins, const std::vector<DistanceBin>& other) {
            for (size_t i = 0; i < bins.size(); ++i) bins[i].merge(other[i]);
            return bins;
        });
}

// Outliers are few, small, distant and separated from the rest by a gap. An antenna or a ground plane has no gap.
Bounds compute_bounds_without_outliers(std::span<const FramedInstance> instances) {
    const Bounds bounds = merge_instance_bounds(instances);
    const WorldTriangles triangles{instances};
    const CoreCube core = estimate_core(triangles);
    if (core.radius == 0 || compute_far_distance(bounds, core.center) <= min_outlier_distance * core.radius)
        return bounds;

    const std::vector<DistanceBin> bins = bin_by_distance(triangles, core);
    std::vector<DistanceBin> tails = bins;  // each with all later bins
    for (size_t i = tails.size() - 1; i-- > 0;) tails[i].merge(tails[i + 1]);
    const DistanceBin& total = tails.front();
    Bounds framed = bins.front().bounds;
    for (size_t i = 1; i < bins.size() && tails[i].triangle_count > 0; ++i) {
        const DistanceBin& tail = tails[i];
        const bool is_minor = tail.area < negligible_area_share * total.area ||
                              (tail.area < max_outlier_share * total.area &&
                               tail.triangle_count < max_outlier_share * total.triangle_count);
        if (is_minor && tail.near_distance > min_outlier_gap_ratio * compute_far_distance(framed, core.center))
            return framed;
        framed = merge_bounds(framed, bins[i].bounds);
    }
    return bounds;
}

}  // namespace

Bounds compute_framing_bounds(const Scene& scene) {
    std::vector<FramedInstance> instances;
    Scene single{.meshes = {nullptr}, .instances = {Instance{}}};
    for (const Instance& instance : scene.instances) {
        if (scene.meshes[instance.mesh]->triangles.empty()) continue;
        single.meshes[0] = scene.meshes[instance.mesh];
        single.instances[0].world_from_object = instance.world_from_object;
        // compute_world_bounds gives a point for an instance that has no finite vertex.
        if (const Bounds bounds = compute_world_bounds(single); bounds.get_radius() > 0)
            instances.push_back({single.meshes[0].get(), &instance, bounds});
    }
    if (instances.empty()) return compute_world_bounds(scene);
    return compute_bounds_without_outliers(remove_sky_dome(scene, std::move(instances)));
}

}  // namespace clview::detail
