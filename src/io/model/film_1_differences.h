// Fills Model::film_1_differences.
#pragma once

#include "io/model/model.h"
#include "scene/rig.h"

namespace clview::detail {

// Ignores a `feature` that is already listed.
void add_film_1_difference(Model& model, std::string_view feature);

// Records the differences that `rig` and the `traits` of its rest pose cause.
void add_rig_differences(Model& model, const Rig& rig, PoseTraits traits);

// Translates all instances by the result of recenter_positions, and lists the difference if that gained precision.
void apply_local_origin(Model& model, glm::dvec3 origin, bool had_residuals);

inline constexpr std::string_view recentred_coordinates = "recentred coordinates";

}  // namespace clview::detail
