// Camera navigation. Screen motion is in units of the window height, with +x right and +y down.
#pragma once

#include <functional>

#include <glm/vec2.hpp>

#include "scene/camera.h"

namespace clview::detail {

// Rotates the eye about the target. The polar angle is clamped just short of the poles.
Camera orbit_camera(Camera camera, glm::dvec2 radians);

// Rotates the target about the eye.
Camera turn_camera(Camera camera, glm::dvec2 radians);

// Translates the camera so that points at the target's distance follow `motion` exactly.
Camera pan_camera(Camera camera, glm::dvec2 motion);

// Scales the distance from eye to target by a constant factor per step.
Camera zoom_camera(Camera camera, double steps);

// Translates eye and target by `offset`, given as (right, up, forward).
Camera translate_camera(Camera camera, glm::dvec3 offset);

// Places the eye in `direction` from the target, at the same distance.
Camera align_camera(Camera camera, glm::dvec3 direction);

// Applies `move` about the point that lies `pivot_offset` times the target's distance to the right of the target.
// That point keeps its position in the image.
Camera move_about_pivot(const Camera& camera, double pivot_offset, const std::function<Camera(const Camera&)>& move);

}  // namespace clview::detail
