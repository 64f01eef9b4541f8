#include "session/viewport_framing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "render/engine.h"
#include "scene/framing.h"

namespace clview::detail {

FramedCamera frame_in_viewport(const Bounds& bounds, const Camera& camera, const FramingViewport& viewport) {
    const double width = viewport.size.width;
    const double height = viewport.size.height;
    Camera framed = fit_camera_to_bounds(bounds, camera, width / height);
    const double free_width = width - viewport.covered_width;
    if (viewport.covered_width == 0 || free_width < 0.1 * width) return {framed};
    const glm::dvec3 back = glm::normalize(framed.eye - framed.target);
    const glm::dvec3 right = glm::normalize(glm::cross(framed.up, back));
    if (!std::isfinite(right.x)) return {framed};  // `up` is parallel to the view axis

    // The uncovered part is an asymmetric frustum, whose sides have these slopes of x over depth.
    constexpr double margin = 1.08;
    const double slope_per_pixel = 2 * std::tan(glm::radians(0.5 * camera.fov_y_degrees)) / height;
    const double left_slope = 0.5 * slope_per_pixel * (viewport.covered_width - free_width / margin);
    const double right_slope = 0.5 * slope_per_pixel * (viewport.covered_width + free_width / margin);

    // With the centre at `offset` right of the view axis and at depth `distance`, all corners are inside if
    // left_slope * distance + left_extent <= offset <= right_slope * distance - right_extent.
    double left_extent = std::numeric_limits<double>::lowest();
    double right_extent = left_extent;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::dvec3 position =
            glm::mix(bounds.low, bounds.high, glm::bvec3(corner & 1, corner & 2, corner & 4)) - bounds.get_center();
        const double x = glm::dot(position, right);
        const double z = camera.orthographic ? 0 : glm::dot(position, back);
        left_extent = std::max(left_extent, -x - left_slope * z);
        right_extent = std::max(right_extent, x + right_slope * z);
    }
    const double distance =
        std::max(glm::distance(framed.eye, framed.target), (left_extent + right_extent) / (right_slope - left_slope));
    const double offset = 0.5 * ((left_slope + right_slope) * distance + left_extent - right_extent);
    framed.target -= offset * right;
    framed.eye = framed.target + distance * back;
    return {framed, offset / distance};
}

bool DefaultFraming::update_camera(Engine& engine, const FramingViewport& viewport, u32 epoch) {
    if (viewport.size.get_area() == 0) return false;
    const HostScene& host_scene = engine.get_host_scene();
    const bool has_eye = engine.get_values().contains("camera.eye");
    const bool has_target = engine.get_values().contains("camera.target");
    SceneIdentity scene{epoch, host_scene.request.inputs.files, host_scene.camera};
    if (scene == framed_scene_ && (has_eye || has_target || viewport.size == framed_size_)) return false;
    framed_scene_ = std::move(scene);
    framed_size_ = viewport.size;

    std::optional<Camera> camera;
    pivot_offset_ = 0;
    // A file's camera is not reframed. If only the eye or only the target is set, the other comes from the scene's
    // camera.
    if (host_scene.edited && host_scene.edited->scene.cameras.empty() && has_eye == has_target) {
        Camera current = engine.get_settings().camera;
        current.eye = host_scene.camera.eye;
        current.target = host_scene.camera.target;
        const FramedCamera framed = frame_in_viewport(host_scene.framing_bounds, current, viewport);
        camera = host_scene.camera;
        camera->eye = framed.camera.eye;
        camera->target = framed.camera.target;
        pivot_offset_ = framed.pivot_offset;
    }
    if (std::exchange(camera_, camera) == camera) return false;
    engine.override_default_camera(camera);
    return true;
}

}  // namespace clview::detail
