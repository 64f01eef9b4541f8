#include "ui/input/camera_navigation.h"

#include <algorithm>
#include <numbers>

#include <glm/gtc/quaternion.hpp>

namespace clview::detail {
namespace {

constexpr double pole_margin_radians = 1e-3;

struct CameraBasis {
    glm::dvec3 right, up, forward;
};

CameraBasis compute_camera_basis(const Camera& camera) {
    const glm::dvec3 forward = glm::normalize(camera.target - camera.eye);
    glm::dvec3 right = glm::cross(forward, glm::normalize(camera.up));
    if (glm::length(right) < 1e-9) right = glm::cross(forward, {forward.y, forward.z, -forward.x});
    right = glm::normalize(right);
    return {right, glm::cross(right, forward), forward};
}

double compute_half_height(const Camera& camera) { return std::tan(glm::radians(camera.fov_y_degrees / 2.0)); }

// Returns target - eye, rotated right by radians.x and down by radians.y.
glm::dvec3 rotate_view_vector(const Camera& camera, glm::dvec2 radians) {
    const CameraBasis basis = compute_camera_basis(camera);
    const glm::dvec3 pole = glm::normalize(camera.up);
    const double polar_angle = std::acos(std::clamp(glm::dot(basis.forward, pole), -1.0, 1.0));
    const double new_polar_angle =
        std::clamp(polar_angle + radians.y, pole_margin_radians, std::numbers::pi - pole_margin_radians);
    return glm::angleAxis(-radians.x, pole) * glm::angleAxis(polar_angle - new_polar_angle, basis.right) *
           (camera.target - camera.eye);
}

}  // namespace

Camera orbit_camera(Camera camera, glm::dvec2 radians) {
    camera.eye = camera.target - rotate_view_vector(camera, radians);
    return camera;
}

Camera turn_camera(Camera camera, glm::dvec2 radians) {
    camera.target = camera.eye + rotate_view_vector(camera, radians);
    return camera;
}

Camera pan_camera(Camera camera, glm::dvec2 motion) {
    const double height = 2 * compute_half_height(camera) * glm::distance(camera.eye, camera.target);
    return translate_camera(camera, height * glm::dvec3{-motion.x, motion.y, 0});
}

Camera zoom_camera(Camera camera, double steps) {
    const glm::dvec3 offset = (camera.eye - camera.target) * std::pow(0.87, steps);
    const double distance = glm::length(offset);
    if (distance > 1e-9 * std::max(glm::length(camera.target), 1e-9) && distance < 1e15)
        camera.eye = camera.target + offset;
    return camera;
}

Camera translate_camera(Camera camera, glm::dvec3 offset) {
    const CameraBasis basis = compute_camera_basis(camera);
    const glm::dvec3 step = offset.x * basis.right + offset.y * basis.up + offset.z * basis.forward;
    camera.eye += step;
    camera.target += step;
    return camera;
}

Camera align_camera(Camera camera, glm::dvec3 direction) {
    // A vertical view direction is parallel to `up`. A small tilt towards +Z puts -Z at the top of the image.
    camera.up = {0, 1, 0};
    if (direction.x == 0 && direction.z == 0) direction.z = pole_margin_radians;
    camera.eye = camera.target + glm::normalize(direction) * glm::distance(camera.eye, camera.target);
    return camera;
}

Camera move_about_pivot(const Camera& camera, double pivot_offset, const std::function<Camera(const Camera&)>& move) {
    const auto translate_right = [](const Camera& from, double offset) {
        return translate_camera(from, {offset * glm::distance(from.eye, from.target), 0, 0});
    };
    return translate_right(move(translate_right(camera, pivot_offset)), -pivot_offset);
}

}  // namespace clview::detail
