#include "settings/view_migration.h"

#include <algorithm>

#include <glm/geometric.hpp>

#include "core/color.h"
#include "scene/framing.h"

namespace clview::detail {
namespace {

// The unshadowed irradiance from the punctual lights at a typical distance within the scene.
double estimate_punctual_irradiance(const Scene& scene) {
    if (scene.lights.empty()) return 0;
    const Bounds bounds = compute_world_bounds(scene);
    double irradiance = 0;
    for (const PunctualLight& light : scene.lights) {
        const double distance = std::max(glm::distance(light.position, bounds.get_center()), 0.5 * bounds.get_radius());
        irradiance +=
            luminance(light.intensity) / (light.kind == PunctualLight::Kind::directional ? 1 : distance * distance);
    }
    return irradiance;
}

}  // namespace

Values get_view_1_defaults() {
    return {{"camera.near", "0"},
            {"env.backdrop_traced", "true"},
            {lighting_method_key, "view-1"},
            {"scene.cull_back_faces", "false"},
            {"scene.smooth_angle", "0"},
            {"scene.up_axis", "y"}};
}

LightingSettings choose_view_1_lighting(const Scene& scene) {
    constexpr float lumens_per_watt = 683;
    const double irradiance = estimate_punctual_irradiance(scene);
    const float light_scale = irradiance < 100 ? 1 : 1 / lumens_per_watt;
    const bool has_own_light = irradiance * light_scale > 0.9 || has_sufficient_emitters(scene);
    return {.environment = has_own_light ? DefaultEnvironment::none : DefaultEnvironment::studio,
            .light_scale = light_scale,
            .open_hulls = false};
}

}  // namespace clview::detail
