#pragma once

#include "scene/scene.h"

namespace clview::detail {

// Normalizes the vertex normals. A zero or non-finite one is replaced by the area-weighted normal of the adjacent
// triangles.
void repair_normals(Mesh& mesh);

}  // namespace clview::detail
