#pragma once

#include "scene/scene.h"

namespace clview::detail {

// Vertex normals for a triangle soup, in which each three `positions` are one triangle. Edges with a dihedral angle
// below `max_angle_degrees` are smooth. The result is empty if it would equal flat shading.
std::vector<glm::vec3> compute_smooth_normals(const std::vector<glm::vec3>& positions, float max_angle_degrees);

}  // namespace clview::detail
