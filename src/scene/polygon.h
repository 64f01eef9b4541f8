#pragma once

#include <span>
#include <vector>

#include <glm/vec3.hpp>

#include "core/types.h"

namespace clview::detail {

// Appends n - 2 triangles that cover the polygon and keep its winding. The polygon may be concave, and may have holes
// connected by bridge edges. `vertex_indices` index `positions`.
void triangulate_polygon(std::span<const glm::vec3> positions, std::span<const u32> vertex_indices,
                         std::vector<glm::uvec3>& triangles);

}  // namespace clview::detail
