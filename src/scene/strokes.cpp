#include "scene/strokes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <glm/common.hpp>

namespace clview::detail {
namespace {

// The diagonal of the box from the 1st to the 99th percentile on each axis, which excludes the outliers of scans.
float estimate_extent(const std::vector<glm::vec3>& positions) {
    glm::vec3 size{0};
    const size_t step = positions.size() / 4096 + 1;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<float> values;
        for (size_t i = 0; i < positions.size(); i += step)
            if (std::isfinite(positions[i][axis])) values.push_back(positions[i][axis]);
        if (values.empty()) continue;
        std::ranges::sort(values);
        const size_t outlier_count = values.size() / 100;
        size[axis] = values[values.size() - 1 - outlier_count] - values[outlier_count];
    }
    return glm::length(size) > 0 ? glm::length(size) : 1;
}

void add_offset_vertex(Mesh& proxy_mesh, const Mesh& vertices, u32 source, glm::vec3 offset) {
    proxy_mesh.positions.push_back(vertices.positions[source] + offset);
    if (!vertices.colors.empty()) proxy_mesh.colors.push_back(vertices.colors[source]);
    for (size_t set = 0; set < proxy_mesh.uvs.size(); ++set)
        if (!vertices.uvs[set].empty()) proxy_mesh.uvs[set].push_back(vertices.uvs[set][source]);
}

}  // namespace

Mesh make_point_mesh(const Mesh& vertices, std::span<const u32> points) {
    struct Polyhedron {
        std::vector<glm::vec3> positions;
        std::vector<glm::uvec3> faces;
    };
    const Polyhedron octahedron{
        {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
        {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
    const Polyhedron tetrahedron{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}},
                                 {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}}};
    const Polyhedron& polyhedron = points.size() > 100'000 ? tetrahedron : octahedron;
    // With this radius, points that sample a surface nearly touch.
    const float radius =
        estimate_extent(vertices.positions) * std::min(0.02f, 0.6f / std::sqrt(static_cast<float>(points.size())));

    Mesh proxy_mesh{.point_count = points.size()};
    proxy_mesh.positions.reserve(points.size() * polyhedron.positions.size());
    proxy_mesh.triangles.reserve(points.size() * polyhedron.faces.size());
    for (const u32 point : points) {
        for (const glm::uvec3 face : polyhedron.faces)
            proxy_mesh.triangles.push_back(face + static_cast<u32>(proxy_mesh.positions.size()));
        for (const glm::vec3 offset : polyhedron.positions)
            add_offset_vertex(proxy_mesh, vertices, point, radius * offset);
    }
    return proxy_mesh;
}

Mesh make_line_mesh(const Mesh& vertices, std::span<const u32> endpoints) {
    Mesh proxy_mesh{.line_count = endpoints.size() / 2};
    const float radius = estimate_extent(vertices.positions) *
                         std::clamp(0.05f / std::sqrt(static_cast<float>(proxy_mesh.line_count)), 0.0004f, 0.006f);
    for (size_t i = 0; i + 1 < endpoints.size(); i += 2) {
        const glm::vec3 direction =
            glm::normalize(vertices.positions[endpoints[i + 1]] - vertices.positions[endpoints[i]]);
        if (!std::isfinite(direction.x + direction.y + direction.z)) continue;
        const glm::vec3 side = glm::normalize(
            glm::cross(direction, std::abs(direction.y) < 0.9f ? glm::vec3{0, 1, 0} : glm::vec3{1, 0, 0}));
        const glm::vec3 up = glm::cross(direction, side);
        const auto first = static_cast<u32>(proxy_mesh.positions.size());
        for (const glm::vec3 outward : {side, up, -side, -up}) {
            add_offset_vertex(proxy_mesh, vertices, endpoints[i], radius * outward);
            add_offset_vertex(proxy_mesh, vertices, endpoints[i + 1], radius * outward);
        }
        for (u32 edge = 0; edge < 8; edge += 2) {
            const u32 next = (edge + 2) % 8;
            proxy_mesh.triangles.push_back(first + glm::uvec3{edge, next, next + 1});
            proxy_mesh.triangles.push_back(first + glm::uvec3{edge, next + 1, edge + 1});
        }
    }
    return proxy_mesh;
}

std::vector<u32> make_sequential_indices(size_t count) {
    std::vector<u32> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

}  // namespace clview::detail
