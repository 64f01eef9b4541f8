#include "scene/polygon.h"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

namespace clview::detail {
namespace {

// Twice the signed area: positive if a, b, c are counter-clockwise.
double compute_signed_area(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Projects the polygon along the dominant axis of its normal, with counter-clockwise winding.
std::vector<glm::dvec2> project_polygon(std::span<const glm::vec3> positions, std::span<const u32> vertex_indices) {
    const glm::dvec3 origin = positions[vertex_indices[0]];
    glm::dvec3 normal{0};
    for (size_t i = 2; i < vertex_indices.size(); ++i)
        normal += glm::cross(glm::dvec3{positions[vertex_indices[i - 1]]} - origin,
                             glm::dvec3{positions[vertex_indices[i]]} - origin);
    const glm::dvec3 size = glm::abs(normal);
    const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    std::vector<glm::dvec2> points;
    points.reserve(vertex_indices.size());
    for (const u32 vertex : vertex_indices)
        points.emplace_back(positions[vertex][(axis + 1) % 3],
                            positions[vertex][(axis + 2) % 3] * (normal[axis] < 0 ? -1.0 : 1.0));
    return points;
}

// Ear clipping (Meisters). Only a reflex vertex can lie inside an ear, so a convex polygon takes linear time. Reflex
// vertices are sorted by x, and an ear tests only those in its x range.
void clip_ears(const std::vector<glm::dvec2>& points, std::span<const u32> vertex_indices,
               std::vector<glm::uvec3>& triangles) {
    const size_t count = points.size();
    std::vector<size_t> next(count);
    std::vector<size_t> previous(count);
    std::vector<size_t> reflex;
    for (size_t i = 0; i < count; ++i) {
        next[i] = (i + 1) % count;
        previous[i] = (i + count - 1) % count;
        if (compute_signed_area(points[previous[i]], points[i], points[next[i]]) <= 0) reflex.push_back(i);
    }
    const auto get_x = [&](size_t vertex) { return points[vertex].x; };
    std::ranges::sort(reflex, {}, get_x);
    const auto is_ear = [&](size_t tip) {
        const glm::dvec2 a = points[previous[tip]];
        const glm::dvec2 b = points[tip];
        const glm::dvec2 c = points[next[tip]];
        if (!(compute_signed_area(a, b, c) > 0)) return false;
        const auto first = std::ranges::lower_bound(reflex, std::min({a.x, b.x, c.x}), {}, get_x);
        const auto end = std::ranges::upper_bound(first, reflex.end(), std::max({a.x, b.x, c.x}), {}, get_x);
        return std::none_of(first, end, [&](size_t other) {
            const glm::dvec2 p = points[other];
            const bool is_remaining = next[previous[other]] == other;
            return is_remaining && compute_signed_area(a, b, p) >= 0 && compute_signed_area(b, c, p) >= 0 &&
                   compute_signed_area(c, a, p) >= 0 && p != a && p != b && p != c;
        });
    };
    bool is_degenerate = false;  // a self-intersecting or zero-area polygon may have no ears
    for (size_t tip = 1, remaining_count = count, miss_count = 0; remaining_count >= 3; tip = next[tip]) {
        is_degenerate = is_degenerate || miss_count > remaining_count;
        if (remaining_count > 3 && !is_degenerate && !is_ear(tip)) {
            ++miss_count;
            continue;
        }
        triangles.emplace_back(vertex_indices[previous[tip]], vertex_indices[tip], vertex_indices[next[tip]]);
        next[previous[tip]] = next[tip];
        previous[next[tip]] = previous[tip];
        --remaining_count;
        miss_count = 0;
    }
}

}  // namespace

void triangulate_polygon(std::span<const glm::vec3> positions, std::span<const u32> vertex_indices,
                         std::vector<glm::uvec3>& triangles) {
    if (vertex_indices.size() == 3) {
        triangles.emplace_back(vertex_indices[0], vertex_indices[1], vertex_indices[2]);
    } else if (vertex_indices.size() == 4) {
        const glm::vec3 origin = positions[vertex_indices[0]];
        const glm::vec3 diagonal = positions[vertex_indices[2]] - origin;
        const bool is_folded = glm::dot(glm::cross(positions[vertex_indices[1]] - origin, diagonal),
                                        glm::cross(diagonal, positions[vertex_indices[3]] - origin)) < 0;
        const size_t first = is_folded ? 1 : 0;
        triangles.emplace_back(vertex_indices[first], vertex_indices[first + 1], vertex_indices[first + 2]);
        triangles.emplace_back(vertex_indices[first], vertex_indices[first + 2], vertex_indices[(first + 3) % 4]);
    } else if (vertex_indices.size() > 4) {
        clip_ears(project_polygon(positions, vertex_indices), vertex_indices, triangles);
    }
}

}  // namespace clview::detail
