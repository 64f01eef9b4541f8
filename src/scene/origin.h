// A float has a resolution of 0.5 at a UTM northing. Positions far from the world's origin are therefore stored
// relative to a local origin, which goes into the instance's double-precision transform.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <glm/vec3.hpp>

namespace clview::detail {

// Coordinates below this magnitude never get a local origin. Their rounding error is at most 2^-15.
inline constexpr float min_far_coordinate = 1024;

// From this magnitude, rounding to float moves a coordinate by up to 0.004 or more.
inline constexpr float min_survey_coordinate = 65536;

inline bool has_far_coordinate(glm::vec3 position) {
    return std::abs(position.x) >= min_far_coordinate || std::abs(position.y) >= min_far_coordinate ||
           std::abs(position.z) >= min_far_coordinate;
}

// The rounding error of each float position. Ends after the last far position that is inexact.
using PositionResiduals = std::vector<glm::vec3>;

// `rounded` is `exact` as floats; `index` must be above that of earlier calls.
inline void record_residual(PositionResiduals& residuals, size_t index, glm::dvec3 exact, glm::vec3 rounded) {
    if (!has_far_coordinate(rounded) || exact == glm::dvec3{rounded}) return;
    residuals.resize(index);
    residuals.emplace_back(exact - glm::dvec3{rounded});
}

// The rounded median of `positions` if it is far from the world's origin compared with their spread, and else zero.
glm::dvec3 choose_local_origin(std::span<const glm::vec3> positions);

// Returns choose_local_origin(positions). If it is not zero, adds `residuals` to `positions` and subtracts it.
glm::dvec3 recenter_positions(std::span<glm::vec3> positions, std::span<const glm::vec3> residuals = {});

}  // namespace clview::detail
