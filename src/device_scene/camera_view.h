#pragma once

#include "core/types.h"
#include "scene/camera.h"
#include "shared/camera_view.h"

namespace clview::detail {

// Converts `camera` to its device representation. `origin` is subtracted from the eye position.
CameraView make_camera_view(const Camera& camera, Size image_size, glm::dvec3 origin = glm::dvec3{0});

}  // namespace clview::detail
