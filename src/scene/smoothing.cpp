#include "scene/smoothing.h"

#include <cmath>
#include <numeric>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "scene/adjacency.h"

namespace clview::detail {
namespace {

struct Facet {
    glm::vec3 normal{0};  // zero for a degenerate triangle
    float area = 0;
};

// The connected coplanar triangles around a triangle.
struct PlanarRegion {
    float area = 0;
    u32 triangle_count = 0;
};

// Rounds to 20 bits of the largest coordinate, so that both ends of a revolved surface weld: sin(2 pi) is not 0.
std::array<u32, 3> get_weld_key(glm::vec3 position) {
    constexpr u32 exponent_mask = 0x7F800000;
    const float largest = std::max({std::abs(position.x), std::abs(position.y), std::abs(position.z)});
    const float bias = 12 * std::bit_cast<float>(std::bit_cast<u32>(1.1f * largest) & exponent_mask);
    const glm::vec3 rounded = (position + bias) - bias;
    return {get_float_key(rounded.x), get_float_key(rounded.y), get_float_key(rounded.z)};
}

std::vector<Facet> compute_facets(const std::vector<glm::vec3>& positions) {
    std::vector<Facet> facets(positions.size() / 3);
    tbb::parallel_for(size_t{0}, facets.size(), [&](size_t i) {
        const glm::dvec3 first{positions[3 * i]};
        const glm::dvec3 normal =
            glm::cross(glm::dvec3{positions[3 * i + 1]} - first, glm::dvec3{positions[3 * i + 2]} - first);
        const double length = glm::length(normal);
        if (length > 0 && std::isfinite(length)) facets[i] = {normal / length, static_cast<float>(0.5 * length)};
    });
    return facets;
}

bool are_normals_equal(glm::vec3 a, glm::vec3 b) {
    constexpr float tolerance_radians = 1e-3f;
    return glm::dot(a - b, a - b) < tolerance_radians * tolerance_radians;
}

// One entry for each triangle, by union-find. A parent's index is never above its child's.
std::vector<PlanarRegion> find_planar_regions(const std::vector<Facet>& facets, const std::vector<u32>& twins) {
    std::vector<u32> parents(facets.size());
    std::ranges::iota(parents, 0U);
    const auto find_root = [&](u32 triangle) {
        while (parents[triangle] != triangle) {
            parents[triangle] = parents[parents[triangle]];
            triangle = parents[triangle];
        }
        return triangle;
    };
    for (u32 edge = 0; edge < twins.size(); ++edge) {
        if (twins[edge] > edge || !are_normals_equal(facets[edge / 3].normal, facets[twins[edge] / 3].normal)) continue;
        const u32 root = find_root(edge / 3);
        const u32 twin_root = find_root(twins[edge] / 3);
        parents[std::max(root, twin_root)] = std::min(root, twin_root);
    }
    std::vector<PlanarRegion> regions(facets.size());
    for (u32 triangle = 0; triangle < facets.size(); ++triangle) {
        parents[triangle] = parents[parents[triangle]];
        regions[parents[triangle]].area += facets[triangle].area;
        ++regions[parents[triangle]].triangle_count;
    }
    for (u32 triangle = 0; triangle < facets.size(); ++triangle) regions[triangle] = regions[parents[triangle]];
    return regions;
}

// At a vertex of `region`, regions below this area have no weight, so that a fillet does not bend the normals of the
// flat face that it is tangent to. Single triangles also occur in scans, whose areas vary widely.
float get_negligible_area(const PlanarRegion& region) {
    return region.area / (region.triangle_count > 1 ? 4.0f : 32.0f);
}

float compute_vertex_angle(const std::vector<glm::vec3>& positions, u32 edge) {
    const glm::dvec3 to_next{positions[get_next_half_edge(edge)] - positions[edge]};
    const glm::dvec3 to_previous{positions[get_previous_half_edge(edge)] - positions[edge]};
    const double cosine =
        glm::dot(to_next, to_previous) / std::sqrt(glm::dot(to_next, to_next) * glm::dot(to_previous, to_previous));
    return std::acos(std::clamp(static_cast<float>(cosine), -1.0f, 1.0f));
}

}  // namespace

std::vector<glm::vec3> compute_smooth_normals(const std::vector<glm::vec3>& positions, float max_angle_degrees) {
    // Edges at exactly max_angle_degrees, such as those of a 30 degree chamfer, are all hard in spite of rounding.
    constexpr float margin_degrees = 0.1f;
    if (max_angle_degrees <= margin_degrees) return {};
    const float min_cosine = std::cos(glm::radians(max_angle_degrees - margin_degrees));

    std::vector<u32> twins = find_twin_half_edges(
        find_first_duplicates(positions.size(), [&](u32 vertex) { return get_weld_key(positions[vertex]); }));
    const std::vector<Facet> facets = compute_facets(positions);
    cut_seams(twins, [&](u32 edge, u32 twin) {
        const Facet& a = facets[edge / 3];
        const Facet& b = facets[twin / 3];
        return a.area == 0 || b.area == 0 || glm::dot(a.normal, b.normal) <= min_cosine;
    });
    const std::vector<PlanarRegion> regions = find_planar_regions(facets, twins);

    std::vector<glm::vec3> normals(positions.size());
    std::atomic<bool> is_flat = true;
    visit_fans(twins, [&](std::span<const u32> fan) {
        float negligible_area = 0;
        for (const u32 edge : fan) negligible_area = std::max(negligible_area, get_negligible_area(regions[edge / 3]));
        glm::vec3 sum{0};
        for (const u32 edge : fan)
            if (regions[edge / 3].area >= negligible_area)
                sum += compute_vertex_angle(positions, edge) * facets[edge / 3].normal;
        const float length = glm::length(sum);
        for (const u32 edge : fan) {
            const glm::vec3 flat_normal = facets[edge / 3].normal;
            normals[edge] = length > 0 ? sum / length : flat_normal;
            if (is_flat && !are_normals_equal(normals[edge], flat_normal)) is_flat = false;
            if (normals[edge] == glm::vec3{0}) normals[edge] = {0, 1, 0};
        }
    });
    if (is_flat) return {};
    return normals;
}

}  // namespace clview::detail
