// MikkTSpace tangents (Mikkelsen 2008, "Simulation of Wrinkled Surfaces Revisited"), with its default settings.
#pragma once

#include "scene/rig.h"

namespace clview::detail {

// Sets the tangents of `mesh`, which must have normals and that UV set, and the tangent offsets of its morph targets.
// A vertex that needs several tangents, as on the seam of mirrored UVs, is duplicated in all three arguments.
void generate_tangents(Mesh& mesh, int uv_set, std::vector<MorphTarget>& targets, std::vector<JointSet>& joint_sets);

}  // namespace clview::detail
