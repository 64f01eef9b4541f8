#include "render/default_lighting.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include <glm/geometric.hpp>

#include "device_scene/light_probe.h"
#include "film/film_settings.h"
#include "scene/framing.h"

namespace clview::detail {
namespace {

// The studio is used if it would light more than this fraction of the visible surface that is otherwise dark.
constexpr double max_dark_fraction = 0.15;

// Levels are as in LightProbe. Exposure maps a scene's level into [min_level, max_level]. The range narrows to
// `key_level` as the scene's lights dominate the environment, whose brightness already suits the display.
constexpr double key_level = 0.45;
constexpr double min_level = 0.2;
constexpr double max_level = 1.2;

// Below this level, the environment contributes too little to set the exposure by.
constexpr double min_environment_level = 0.005;

// Rounds to a multiple of 1 / `steps`, so that values are readable and independent of libm's rounding.
float round_to_steps(double value, double steps) { return static_cast<float>(std::round(value * steps) / steps + 0.0); }

float round_to_three_digits(double value) {
    return round_to_steps(value, std::pow(10.0, 2 - std::floor(std::log10(value))));
}

bool is_mostly_dark(const LightProbe& probe) { return probe.dark_fraction > 0.5; }

bool is_well_lit(const LightProbe& probe) {
    return !is_mostly_dark(probe) && probe.dark_exposed_fraction <= max_dark_fraction;
}

// Probes with the shells of `lighting` open. If no camera ray hits, probes again from a camera that frames the scene.
LightProbe probe_scene(const Scene& scene, const PackedScene& packed, const Shells& shells,
                       const LightingSettings& lighting, const LightingRequest& request) {
    ProbeTracer tracer{scene, packed};
    if (lighting.open_hulls) tracer.set_camera_only(shells.hulls);
    if (lighting.open_enclosure) tracer.set_camera_only(shells.enclosure);
    const LightProbe probe = probe_lighting(tracer, request.camera, request.aspect);
    if (probe.point_count > 0) return probe;
    const Camera overview =
        fit_camera_to_bounds(compute_framing_bounds(scene), {.eye = {0.55, 0.35, 1}}, request.aspect);
    return probe_lighting(tracer, overview, request.aspect);
}

// `scene_light_level` is from the scene's lights, and `environment_level` from an environment of nominal brightness.
float choose_exposure(double scene_light_level, double environment_level, bool may_brighten_environment) {
    const double level = scene_light_level + environment_level;
    if (!(level > 0)) return 0;
    const double dominance = glm::smoothstep(0.8, 1.0, scene_light_level / level);
    const double low =
        std::lerp(may_brighten_environment ? min_level : std::min(level, min_level), key_level, dominance);
    const double gain = std::clamp(level, low, std::lerp(max_level, key_level, dominance)) / level;
    return round_to_steps(std::clamp(std::log2(gain), -max_exposure, max_exposure), 100);
}

}  // namespace

std::string get_environment_source(DefaultEnvironment environment) {
    return environment == DefaultEnvironment::studio ? "studio" : "none";
}

bool changes_scene(const LightingSettings& lighting, const Shells& shells) {
    return lighting.light_scale != 1 || lighting.unlit_scale != 1 || lighting.fill_intensity > 0 ||
           (lighting.open_hulls && !shells.hulls.empty()) || (lighting.open_enclosure && !shells.enclosure.empty());
}

void apply_lighting(Scene& scene, const LightingSettings& lighting, const Shells& shells) {
    for (PunctualLight& light : scene.lights) light.intensity *= lighting.light_scale;
    for (Material& material : scene.materials)
        if (material.unlit) material.base_color *= lighting.unlit_scale;
    if (lighting.fill_intensity > 0)
        scene.lights.push_back({.position = lighting.fill_position, .intensity = glm::vec3{lighting.fill_intensity}});
    if (lighting.open_hulls) make_shells_camera_only(scene, shells.hulls);
    if (lighting.open_enclosure) make_shells_camera_only(scene, shells.enclosure);
}

LightingSettings choose_lighting(const Scene& scene, const PackedScene& packed, const Shells& shells,
                                 const LightingRequest& request) {
    const bool has_lights = !packed.emitters.emitters.empty(), is_automatic = request.environment.empty();
    LightingSettings lighting{.open_enclosure = !shells.enclosure.empty() && !has_lights};
    if (!has_lights && !is_automatic) return lighting;

    LightProbe probe = probe_scene(scene, packed, shells, lighting, request);
    // Lights that do not reach the view, such as a sun outside a dome, are treated as absent.
    if (is_automatic && has_lights && !shells.enclosure.empty() && probe.high_level == 0) {
        lighting.open_enclosure = true;
        probe = probe_scene(scene, packed, shells, lighting, request);
    }
    if (probe.point_count == 0) return lighting;
    double scene_light_level = std::midpoint(probe.median_level, probe.high_level);
    if (!is_automatic) {
        lighting.exposure =
            choose_exposure(scene_light_level, request.environment == "none" ? 0 : probe.environment_level, false);
        // Do not raise the exposure for the faint light around an emissive part.
        if (!is_well_lit(probe)) lighting.exposure = std::min(lighting.exposure, 0.0F);
        return lighting;
    }

    const auto is_opposite_side_lit = [&] {
        LightingRequest opposite = request;
        const glm::dvec3 offset = request.camera.eye - request.camera.target;
        opposite.camera.eye = request.camera.target + offset * glm::dvec3{-1, 1, -1};
        return is_well_lit(probe_scene(scene, packed, shells, lighting, opposite));
    };
    if (is_mostly_dark(probe) && probe.environment_level < min_environment_level) {
        const double fill_level = std::max(scene_light_level, key_level);
        const Camera& camera = request.camera;
        lighting.fill_position = camera.eye + camera.near_distance * glm::normalize(camera.target - camera.eye);
        lighting.fill_intensity =
            round_to_three_digits(fill_level * std::numbers::pi * probe.near_distance * probe.near_distance);
        scene_light_level += fill_level;
    } else if (is_well_lit(probe) && (!request.turntable || is_opposite_side_lit())) {
        lighting.environment = DefaultEnvironment::none;
        lighting.exposure = choose_exposure(scene_light_level, 0, true);
        return lighting;
    }
    lighting.studio_strength = round_to_three_digits(std::max(scene_light_level, 1.0));
    // Through windows, an interior receives light from the studio's dim walls rather than its soft boxes.
    const double studio_level = probe.environment_level * std::min(0.3 + 1.4 * probe.environment_level, 1.0);
    lighting.exposure = choose_exposure(scene_light_level, lighting.studio_strength * studio_level, true);
    return lighting;
}

float choose_unlit_scale(const Scene& scene, float exposure) {
    return std::ranges::any_of(scene.materials, &Material::unlit) ? round_to_three_digits(std::exp2(-exposure)) : 1;
}

DefaultEnvironment choose_default_environment(const Scene& scene) {
    const auto emits = [](const Material& material) { return material.emission != glm::vec3{0}; };
    if (scene.lights.empty() && std::ranges::none_of(scene.materials, emits)) return DefaultEnvironment::studio;
    constexpr double aspect = 16.0 / 9;
    const PackedScene packed = pack_scene(scene, {.quality = BvhQuality::quick});
    const Shells shells = find_shells(scene, ProbeTracer{scene, packed});
    return choose_lighting(scene, packed, shells, {make_default_camera(scene, aspect), aspect}).environment;
}

}  // namespace clview::detail
