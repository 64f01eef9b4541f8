#include "scene/detail_region.h"

#include <algorithm>
#include <map>

#include <glm/geometric.hpp>
#include <glm/gtc/matrix_transform.hpp>

#include "core/quantile.h"

namespace clview::detail {
namespace {

// A detail region is at least this much smaller than the scene. Ray offsets are 2^-20 of a coordinate.
constexpr double min_scale_ratio = 2048;

// A triangle's vertices may be this many times as far from the region's centre as its nearest point, or as the radius.
constexpr double max_distance_ratio = 32;

constexpr u64 detail_sample_count = 4096;

class Subdivider {
public:
    Subdivider(const Mesh& mesh, const glm::dmat4& world_from_object, const DetailRegion& detail)
        : source_{mesh}, linear_{world_from_object}, detail_radius_{detail.radius} {
        // A plane may have a scale of zero along its normal.
        glm::dmat3 invertible = linear_;
        for (int axis = 0; axis < 3; ++axis)
            if (linear_[axis] == glm::dvec3{0})
                invertible[axis] = glm::cross(linear_[(axis + 1) % 3], linear_[(axis + 2) % 3]);
        center_ = glm::inverse(invertible) * (detail.center - glm::dvec3{world_from_object[3]});
    }

    [[nodiscard]] bool has_large_triangles() const {
        return std::ranges::any_of(source_.triangles, [this](glm::uvec3 triangle) {
            const auto get_vertex_offset = [this](u32 vertex) {
                return linear_ * (glm::dvec3{source_.positions[vertex]} - center_);
            };
            const Triangle points{get_vertex_offset(triangle.x), get_vertex_offset(triangle.y),
                                  get_vertex_offset(triangle.z)};
            return find_interior_split(points) || is_long_edge(points[0], points[1]) ||
                   is_long_edge(points[1], points[2]) || is_long_edge(points[2], points[0]);
        });
    }

    // In object space, the origin of the subdivided mesh.
    [[nodiscard]] glm::dvec3 get_center() const { return center_; }

    Mesh subdivide_mesh() && {
        mesh_ = source_;
        mesh_.triangles.clear();
        for (glm::vec3& position : mesh_.positions) position = glm::dvec3{position} - center_;
        for (const glm::uvec3 triangle : source_.triangles) {
            const std::optional<glm::dvec3> weights =
                find_interior_split({get_offset(triangle.x), get_offset(triangle.y), get_offset(triangle.z)});
            if (!weights) {
                split_edges(triangle);
                continue;
            }
            const u32 nearest = add_vertex(triangle, *weights);
            for (int i = 0; i < 3; ++i) split_edges({triangle[i], triangle[(i + 1) % 3], nearest});
        }
        return std::move(mesh_);
    }

private:
    using Triangle = std::array<glm::dvec3, 3>;  // world-space offsets from the region's centre

    [[nodiscard]] glm::dvec3 get_offset(u32 vertex) const { return linear_ * glm::dvec3{mesh_.positions[vertex]}; }

    [[nodiscard]] bool is_too_far(double farthest, double nearest) const {
        return std::isfinite(farthest) && farthest > max_distance_ratio * std::max(nearest, detail_radius_);
    }

    [[nodiscard]] bool is_long_edge(glm::dvec3 a, glm::dvec3 b) const {
        const glm::dvec3 edge = b - a;
        const double along = std::clamp(-glm::dot(a, edge) / glm::dot(edge, edge), 0.0, 1.0);
        return is_too_far(std::max(glm::length(a), glm::length(b)), glm::length(a + along * edge));
    }

    // The barycentric coordinates of the point nearest to the centre, if it is inside and the triangle is too large.
    [[nodiscard]] std::optional<glm::dvec3> find_interior_split(const Triangle& points) const {
        const auto& [a, b, c] = points;
        const glm::dvec3 normal = glm::cross(b - a, c - a);
        const glm::dvec3 weights = glm::dvec3{glm::dot(glm::cross(b, c), normal), glm::dot(glm::cross(c, a), normal),
                                              glm::dot(glm::cross(a, b), normal)} /
                                   glm::dot(normal, normal);
        // A point near an edge would make a sliver, and there the edge is split anyway.
        constexpr double min_weight = 0.1 / max_distance_ratio;
        if (!(weights.x > min_weight && weights.y > min_weight && weights.z > min_weight)) return std::nullopt;
        const double farthest = std::max({glm::length(a), glm::length(b), glm::length(c)});
        if (!is_too_far(farthest, glm::length(weights.x * a + weights.y * b + weights.z * c))) return std::nullopt;
        return weights;
    }

    u32 add_vertex(glm::uvec3 vertices, glm::dvec3 weights) {
        const auto interpolate = [&]<int length>(std::vector<glm::vec<length, float>>& values) {
            if (values.empty()) return;
            glm::vec<length, double> sum{0};
            for (int i = 0; i < 3; ++i) sum += weights[i] * glm::vec<length, double>{values[vertices[i]]};
            values.emplace_back(sum);
        };
        interpolate(mesh_.positions);
        interpolate(mesh_.normals);
        for (std::vector<glm::vec2>& uvs : mesh_.uvs) interpolate(uvs);
        interpolate(mesh_.tangents);
        interpolate(mesh_.colors);
        return static_cast<u32>(mesh_.positions.size() - 1);
    }

    // Bisects the longest of the edges that are too long, until none is. Whether an edge is bisected depends on its
    // end points alone.
    void split_edges(glm::uvec3 triangle) {
        int longest = -1;
        double longest_length = 0;
        for (int i = 0; i < 3; ++i) {
            const glm::dvec3 a = get_offset(triangle[i]), b = get_offset(triangle[(i + 1) % 3]);
            if (glm::distance(a, b) <= longest_length || !is_long_edge(a, b)) continue;
            longest = i;
            longest_length = glm::distance(a, b);
        }
        if (longest < 0) return mesh_.triangles.push_back(triangle);
        const u32 a = triangle[longest], b = triangle[(longest + 1) % 3], c = triangle[(longest + 2) % 3];
        const auto [midpoint, is_new] = midpoints_.try_emplace(std::minmax(a, b));
        if (is_new) midpoint->second = add_vertex({a, b, c}, {0.5, 0.5, 0});
        split_edges({a, midpoint->second, c});
        split_edges({midpoint->second, b, c});
    }

    const Mesh& source_;
    glm::dmat3 linear_;
    double detail_radius_;
    glm::dvec3 center_{0};
    Mesh mesh_;
    std::map<std::pair<u32, u32>, u32> midpoints_;
};

}  // namespace

std::optional<DetailRegion> find_detail_region(const Scene& scene, double scene_radius) {
    const double max_radius = scene_radius / min_scale_ratio;
    const u64 stride = count_triangles(scene) / detail_sample_count + 1;
    std::array<std::vector<double>, 3> coordinates;
    std::vector<double> sizes;
    u64 next = 0, sample_count = 0;
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = *scene.meshes[instance.mesh];
        for (; next < mesh.triangles.size(); next += stride, ++sample_count) {
            const auto get_world_position = [&](int vertex) -> glm::dvec3 {
                return instance.world_from_object * glm::dvec4{mesh.positions[mesh.triangles[next][vertex]], 1};
            };
            const glm::dvec3 a = get_world_position(0), b = get_world_position(1), c = get_world_position(2);
            const double size = std::max({glm::distance(a, b), glm::distance(b, c), glm::distance(c, a)});
            if (!(size < max_radius && glm::length(glm::cross(b - a, c - a)) > 0)) continue;
            sizes.push_back(size);
            for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back(a[axis]);
        }
        next -= mesh.triangles.size();
    }
    if (sizes.size() <= std::max<u64>(sample_count / 256, 1)) return std::nullopt;

    const glm::dvec3 center{quantile(coordinates[0], 0.5), quantile(coordinates[1], 0.5),
                            quantile(coordinates[2], 0.5)};
    std::vector<double> distances;
    distances.reserve(sizes.size());
    for (size_t i = 0; i < sizes.size(); ++i)
        distances.push_back(sizes[i] +
                            glm::distance(center, {coordinates[0][i], coordinates[1][i], coordinates[2][i]}));
    const double radius = quantile(distances, 0.5);
    return radius < max_radius ? std::optional{DetailRegion{center, radius}} : std::nullopt;
}

Scene subdivide_around_detail(Scene scene, const DetailRegion& detail) {
    for (Instance& instance : scene.instances) {
        const std::shared_ptr<const Mesh> mesh = scene.meshes[instance.mesh];
        Subdivider subdivider{*mesh, instance.world_from_object, detail};
        if (!subdivider.has_large_triangles()) continue;
        instance.world_from_object = glm::translate(instance.world_from_object, subdivider.get_center());
        instance.mesh = static_cast<u32>(scene.meshes.size());
        scene.meshes.push_back(std::make_shared<const Mesh>(std::move(subdivider).subdivide_mesh()));
    }
    return scene;
}

}  // namespace clview::detail
