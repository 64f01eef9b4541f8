#include "device_scene/pack_geometry.h"

#include <algorithm>

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <glm/packing.hpp>

#include "core/error.h"
#include "scene/detail_region.h"

namespace clview::detail {
namespace {

u32 pack_direction(glm::dvec3 direction) {
    const double length = std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z);
    if (length == 0 || !std::isfinite(length)) return NO_DIRECTION;
    glm::vec2 p{direction / length};
    if (direction.z < 0) p = {std::copysign(1 - std::abs(p.y), p.x), std::copysign(1 - std::abs(p.x), p.y)};
    return glm::packSnorm2x16(p);
}

bool has_vertex_extras(const Mesh& mesh) {
    return !mesh.uvs[1].empty() || !mesh.tangents.empty() || !mesh.colors.empty();
}

MeshVertexExtras pack_vertex_extras(const Mesh& mesh, size_t vertex, const glm::dmat3& linear, bool mirrored) {
    const glm::vec2 uv = mesh.uvs[1].empty() ? glm::vec2{0} : mesh.uvs[1][vertex];
    const glm::vec4 color = mesh.colors.empty() ? glm::vec4{1} : mesh.colors[vertex];
    u32 tangent = mesh.tangents.empty() ? NO_DIRECTION : pack_direction(linear * glm::dvec3{mesh.tangents[vertex]});
    if (tangent != NO_DIRECTION) tangent = (tangent & ~1U) | ((mesh.tangents[vertex].w < 0) != mirrored ? 1 : 0);
    return {{uv.x, uv.y}, tangent, {glm::packHalf2x16({color.r, color.g}), glm::packHalf2x16({color.b, color.a})}};
}

void transform_instance(const Mesh& mesh, const Instance& instance, u32 first_vertex, u32 first_triangle,
                        PackedMesh& packed) {
    const glm::dmat3 linear{instance.world_from_object};
    const glm::dvec3 translation = glm::dvec3{instance.world_from_object[3]} - packed.origin;
    const bool mirrored = glm::determinant(linear) < 0;
    const glm::dmat3 normal_matrix = glm::transpose(glm::inverse(linear));
    const tbb::blocked_range<size_t> vertices{0, mesh.positions.size(), 4096};
    tbb::parallel_for(vertices, [&](const auto& range) {
        for (size_t i = range.begin(); i < range.end(); ++i) {
            const glm::vec3 p = linear * glm::dvec3{mesh.positions[i]} + translation;
            const u32 normal =
                mesh.normals.empty() ? NO_DIRECTION : pack_direction(normal_matrix * glm::dvec3{mesh.normals[i]});
            packed.vertices[first_vertex + i] = {{p.x, p.y, p.z}, normal};
            if (!packed.uvs.empty() && !mesh.uvs[0].empty()) packed.uvs[first_vertex + i] = mesh.uvs[0][i];
            if (!packed.extras.empty()) packed.extras[first_vertex + i] = pack_vertex_extras(mesh, i, linear, mirrored);
        }
    });
    for (glm::uvec3 indices : mesh.triangles) {
        if (mirrored) std::swap(indices.y, indices.z);
        indices += first_vertex;
        packed.triangles[first_triangle++] = {{indices.x, indices.y, indices.z}, instance.material};
    }
}

PackedMesh flatten_scene(const Scene& scene, glm::dvec3 origin, double radius) {
    PackedMesh packed{.origin = origin, .radius = static_cast<float>(radius), .first_triangles = {0}};
    std::vector<u64> first_vertices{0};
    bool has_extras = false;
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = *scene.meshes[instance.mesh];
        first_vertices.push_back(first_vertices.back() + mesh.positions.size());
        packed.first_triangles.push_back(packed.first_triangles.back() + static_cast<u32>(mesh.triangles.size()));
        has_extras = has_extras || has_vertex_extras(mesh);
    }
    if (count_triangles(scene) > max_triangles || first_vertices.back() > 3 * max_triangles)
        throw Error{fmt::format(
            "The scene has {} triangles and {} vertices after flattening instances; the limits are {} and {}.",
            count_triangles(scene), first_vertices.back(), max_triangles, 3 * max_triangles)};

    packed.triangles.resize(packed.first_triangles.back());
    packed.vertices.resize(first_vertices.back());
    // User kernels can read UVs that no texture uses.
    const auto has_uvs = [](const auto& mesh) { return !mesh->uvs[0].empty(); };
    if (std::ranges::any_of(scene.materials, uses_uvs) || std::ranges::any_of(scene.meshes, has_uvs))
        packed.uvs.resize(packed.vertices.size());
    if (has_extras) packed.extras.resize(packed.vertices.size());
    tbb::parallel_for(size_t{0}, scene.instances.size(), [&](size_t i) {
        const Instance& instance = scene.instances[i];
        transform_instance(*scene.meshes[instance.mesh], instance, static_cast<u32>(first_vertices[i]),
                           packed.first_triangles[i], packed);
    });
    return packed;
}

}  // namespace

size_t PackedMesh::find_instance(u32 triangle) const {
    return static_cast<size_t>(std::ranges::upper_bound(first_triangles, triangle) - first_triangles.begin()) - 1;
}

PackedMesh pack_mesh(const Scene& scene) {
    const Bounds bounds = compute_world_bounds(scene);
    if (const std::optional<DetailRegion> detail = find_detail_region(scene, bounds.get_radius())) {
        PackedMesh packed = flatten_scene(subdivide_around_detail(scene, *detail), detail->center, bounds.get_radius());
        packed.subdivided = packed.triangles.size() > count_triangles(scene);
        return packed;
    }
    const bool far_from_origin = glm::length(bounds.get_center()) > 2 * bounds.get_radius();
    return flatten_scene(scene, far_from_origin ? bounds.get_center() : glm::dvec3{0}, bounds.get_radius());
}

}  // namespace clview::detail
