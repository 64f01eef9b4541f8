#pragma once

#include <array>

namespace clview {

// A point or direction in world space, which is right-handed with Y up.
using Vector3 = std::array<double, 3>;

// A thin-lens or orthographic camera. Each field is one of the `camera.*` settings.
struct Camera {
    Vector3 eye{0, 0, 3};
    Vector3 target{0, 0, 0};
    Vector3 up{0, 1, 0};
    float fov_y_degrees = 40;
    bool orthographic = false;  // covers what the perspective projection covers at the target's distance
    float aperture = 0;         // depth of field: the lens radius divided by the focus distance
    double focus_distance = 0;  // along the view direction; 0 focuses on the target
    double near_distance = 0;   // of the near clipping plane, along the view direction

    bool operator==(const Camera&) const = default;
};

}  // namespace clview
