#pragma once

#include <glm/vec3.hpp>

namespace clview::detail {

struct Camera {
    glm::dvec3 eye{0, 0, 3};
    glm::dvec3 target{0};
    glm::dvec3 up{0, 1, 0};
    float fov_y_degrees = 40;
    bool orthographic = false;  // the view volume matches the perspective one at the target
    float aperture = 0;         // the lens radius, as a fraction of the focus distance
    double focus_distance = 0;  // along the view direction; 0 focuses on the target
    double near_distance = 0;   // of the near clipping plane, along the view direction

    bool operator==(const Camera&) const = default;
};

}  // namespace clview::detail
