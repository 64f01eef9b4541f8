#include "job/orbit.h"

#include <cmath>

#include "job/engine_factory.h"
#include "scene/framing.h"

namespace clview::detail {

void apply_orbit(Engine& engine, glm::dvec2 degrees, const LogCallback& log) {
    const glm::dvec2 angles = glm::radians(degrees);
    const glm::dvec3 horizontal{std::sin(angles.x), 0, std::cos(angles.x)};
    Camera camera = engine.get_settings().camera;
    camera.target = glm::dvec3{0};
    camera.eye = std::cos(angles.y) * horizontal + glm::dvec3{0, std::sin(angles.y), 0};
    camera.up = std::abs(degrees.y) < 90 ? glm::dvec3{0, 1, 0} : -std::sin(angles.y) * horizontal;
    const glm::dvec2 size = engine.get_settings().render.size;
    camera = fit_camera_to_bounds(engine.get_host_scene().framing_bounds, camera, size.x / size.y);

    Values values = engine.get_values();
    const Values camera_values = get_values(describe_params(camera));
    for (const char* key : {"camera.eye", "camera.target", "camera.up", "camera.focus_distance", "camera.near"})
        values.insert(*camera_values.find(key));
    engine.set_values(std::move(values));

    // Automatic lighting was chosen for the previous camera. Without emitters or cameras, it does not depend on the
    // view direction.
    const HostScene& host_scene = engine.get_host_scene();
    if (!host_scene.packed ||
        (host_scene.packed->emitters.emitters.empty() && host_scene.edited->scene.cameras.empty()))
        return;
    engine.open_inputs(host_scene.request.inputs, std::nullopt);
    wait_for_engine(engine, log);
}

}  // namespace clview::detail
