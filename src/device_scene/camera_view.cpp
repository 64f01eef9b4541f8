#include "device_scene/camera_view.h"

#include <cmath>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace clview::detail {

CameraView make_camera_view(const Camera& camera, Size image_size, glm::dvec3 origin) {
    const double distance = glm::distance(camera.eye, camera.target);
    const glm::dvec3 forward = distance > 0 ? (camera.target - camera.eye) / distance : glm::dvec3{0, 0, -1};
    glm::dvec3 unnormalized_right = glm::cross(forward, camera.up);
    if (!(glm::length(unnormalized_right) > 1e-9 * glm::length(camera.up)))  // `forward` is parallel to `up`
        unnormalized_right =
            glm::cross(forward, std::abs(forward.y) > 0.5 ? glm::dvec3{0, 0, forward.y} : glm::dvec3{0, 1, 0});
    const glm::vec3 right = glm::normalize(unnormalized_right), up = glm::cross(right, glm::vec3{forward});
    const glm::vec3 eye = camera.eye - origin, view_direction = forward;
    const float half_height = std::tan(glm::radians(camera.fov_y_degrees) / 2);
    const auto focus = static_cast<float>(camera.focus_distance > 0 ? camera.focus_distance : distance);
    return {{eye.x, eye.y, eye.z},
            half_height * static_cast<float>(image_size.width) / static_cast<float>(image_size.height),
            {right.x, right.y, right.z},
            half_height,
            {up.x, up.y, up.z},
            camera.aperture * focus,
            {view_direction.x, view_direction.y, view_direction.z},
            focus,
            camera.orthographic ? static_cast<float>(distance) : 0,
            static_cast<float>(camera.near_distance)};
}

}  // namespace clview::detail
