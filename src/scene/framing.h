// Default camera framing and emitter detection, for models without a camera or lights.
#pragma once

#include "scene/scene.h"

namespace clview::detail {

// The bounds that a default camera frames: compute_world_bounds without distant outlier triangles and without a sky
// dome.
Bounds compute_framing_bounds(const Scene& scene);

// Translates `camera`, keeping its orientation, so that `bounds` fills an image with the ratio `aspect` (width /
// height).
Camera fit_camera_to_bounds(const Bounds& bounds, Camera camera, double aspect);

// The scene's first camera, or else a front view of its framing bounds with `fov_y_degrees`.
Camera make_default_camera(const Scene& scene, double aspect, float fov_y_degrees = 40);

// Whether the emissive surfaces have enough power, relative to the total area, to light the scene.
bool has_sufficient_emitters(const Scene& scene);

}  // namespace clview::detail
