#pragma once

#include <span>

#include "accel/bvh.h"
#include "scene/scene.h"

namespace clview::detail {

inline constexpr u64 max_triangles = 250'000'000;

// All instances flattened into one world-space mesh.
struct PackedMesh {
    glm::dvec3 origin{0};  // subtracted from positions, so that a scene far from (0, 0, 0) keeps its precision
    float radius = 0;
    bool subdivided = false;  // see subdivide_around_detail
    std::vector<MeshTriangle> triangles;
    std::vector<MeshVertex> vertices;
    std::vector<glm::vec2> uvs;            // empty if the scene has no images
    std::vector<MeshVertexExtras> extras;  // empty if no mesh has any
    std::vector<u32> first_triangles;      // of each instance, followed by the triangle count

    [[nodiscard]] size_t find_instance(u32 triangle) const;
};

PackedMesh pack_mesh(const Scene& scene);

}  // namespace clview::detail
