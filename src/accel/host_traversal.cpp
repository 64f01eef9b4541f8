#include "accel/host_traversal.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

namespace clview::detail {
namespace {

// `plane` indexes low x, high x, low y, and so on.
double get_child_plane(const SimdNode& node, size_t child, int plane) { return node.bounds[plane][child]; }

double get_child_plane(const CompactNode& node, size_t child, int plane) {
    const double grid_line = node.bounds[plane] >> 8 * child & 0xffU;
    return node.origin[plane / 2] + node.scale[plane / 2] * (1 + grid_line / BVH_QUANTIZATION_SCALE);
}

void visit_triangles(const SimdLeaf* leaf, const auto& visit) {
    for (size_t lane = 0; lane < SIMD_LEAF_SIZE && !std::isnan(leaf->positions[0][0][lane]); ++lane)
        visit(leaf->triangles[lane]);
}

void visit_triangles(const CompactLeaf* leaf, const auto& visit) {
    for (; leaf->has_next != 0; ++leaf) visit(leaf->triangle);
    visit(leaf->triangle);
}

// Moeller and Trumbore 1997.
std::optional<HostHit> intersect_triangle(const BvhInput& mesh, const HostRay& ray, u32 tagged_triangle) {
    HostHit hit{.triangle = tagged_triangle & BVH_TRIANGLE_MASK, .tags = tagged_triangle & ~BVH_TRIANGLE_MASK};
    const glm::dvec3 a = mesh.get_vertex(hit.triangle, 0);
    const glm::dvec3 edge1 = glm::dvec3{mesh.get_vertex(hit.triangle, 1)} - a;
    const glm::dvec3 edge2 = glm::dvec3{mesh.get_vertex(hit.triangle, 2)} - a;
    const glm::dvec3 p = glm::cross(ray.direction, edge2), q = glm::cross(ray.origin - a, edge1);
    const double determinant = glm::dot(edge1, p);
    hit.barycentrics = glm::dvec2{glm::dot(ray.origin - a, p), glm::dot(ray.direction, q)} / determinant;
    hit.is_back_face = determinant < 0;
    hit.distance = glm::dot(edge2, q) / determinant * (hit.is_back_face ? BACK_FACE_BIAS : 1);
    const bool inside =
        hit.barycentrics.x >= 0 && hit.barycentrics.y >= 0 && hit.barycentrics.x + hit.barycentrics.y <= 1;
    return inside && hit.distance > 0 && hit.distance <= ray.t_max ? std::optional{hit} : std::nullopt;
}

}  // namespace

std::optional<HostHit> intersect_on_host(const Bvh& bvh, const BvhInput& mesh, HostRay ray,
                                         const std::function<bool(const HostHit&)>& accept) {
    std::optional<HostHit> closest;
    const auto test_triangle = [&](u32 tagged_triangle) {
        const std::optional<HostHit> hit = intersect_triangle(mesh, ray, tagged_triangle);
        if (!hit || (closest && hit->distance == closest->distance && hit->triangle >= closest->triangle)) return;
        if (!accept(*hit)) return;
        closest = hit;
        ray.t_max = hit->distance;
    };
    const double origin[3]{ray.origin.x, ray.origin.y, ray.origin.z};
    const double inverse_direction[3]{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    const auto traverse = [&](const auto& arrays) {
        std::array<std::pair<double, u32>, BVH_STACK_SIZE> stack;  // the entry distance and the child reference
        for (size_t depth = 1; depth > 0;) {
            const auto [entry_distance, reference] = stack[--depth];
            if (entry_distance > ray.t_max) continue;
            if ((reference & BVH_LEAF) != 0) {
                visit_triangles(&arrays.leaves[reference & ~BVH_LEAF], test_triangle);
                continue;
            }
            const auto& node = arrays.nodes[reference];
            const size_t first_pushed = depth;
            for (size_t child = 0; child < std::size(node.children) && node.children[child] != BVH_LEAF; ++child) {
                double t_min = 0, t_max = ray.t_max;
                for (int axis = 0; axis < 3; ++axis) {
                    const int near = 2 * axis + (inverse_direction[axis] < 0 ? 1 : 0);
                    t_min =
                        std::max(t_min, (get_child_plane(node, child, near) - origin[axis]) * inverse_direction[axis]);
                    t_max = std::min(t_max,
                                     (get_child_plane(node, child, near ^ 1) - origin[axis]) * inverse_direction[axis]);
                }
                if (t_min <= t_max) stack[depth++] = {t_min, node.children[child]};
            }
            std::ranges::sort(std::span{stack}.subspan(first_pushed, depth - first_pushed), std::greater{});
        }
    };
    std::visit(traverse, bvh);
    return closest;
}

}  // namespace clview::detail
