// Proxy triangle geometry for points and lines, which rays cannot intersect. The radius depends on the extent of
// `vertices`, whose colours and UVs are kept. All indices must be valid.
#pragma once

#include <span>

#include "scene/scene.h"

namespace clview::detail {

Mesh make_point_mesh(const Mesh& vertices, std::span<const u32> points);

// Each consecutive pair of `endpoints` is one segment.
Mesh make_line_mesh(const Mesh& vertices, std::span<const u32> endpoints);

inline bool is_stroke_mesh(const Mesh& mesh) { return mesh.point_count + mesh.line_count > 0; }

// 0, 1, ..., count - 1
std::vector<u32> make_sequential_indices(size_t count);

}  // namespace clview::detail
