#include "scene/normals.h"

#include <cmath>

namespace clview::detail {
namespace {

bool normalize_in_place(glm::vec3& vector) {
    const double length = glm::length(glm::dvec3{vector});
    const bool is_valid = length > 0 && std::isfinite(length);
    vector = is_valid ? glm::vec3{glm::dvec3{vector} * (1 / length)} : glm::vec3{0};
    return is_valid;
}

}  // namespace

void repair_normals(Mesh& mesh) {
    std::vector<bool> is_invalid;
    for (size_t i = 0; i < mesh.normals.size(); ++i) {
        if (normalize_in_place(mesh.normals[i])) continue;
        is_invalid.resize(mesh.normals.size());
        is_invalid[i] = true;
    }
    if (is_invalid.empty()) return;
    for (const glm::uvec3 vertex_indices : mesh.triangles) {
        const glm::vec3 origin = mesh.positions[vertex_indices.x];
        const glm::vec3 area =
            glm::cross(mesh.positions[vertex_indices.y] - origin, mesh.positions[vertex_indices.z] - origin);
        for (const u32 vertex : {vertex_indices.x, vertex_indices.y, vertex_indices.z})
            if (is_invalid[vertex]) mesh.normals[vertex] += area;
    }
    for (size_t i = 0; i < is_invalid.size(); ++i)
        if (is_invalid[i] && !normalize_in_place(mesh.normals[i])) mesh.normals[i] = {0, 1, 0};
}

}  // namespace clview::detail
