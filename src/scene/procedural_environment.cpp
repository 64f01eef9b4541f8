#include "scene/procedural_environment.h"

#include <array>
#include <cmath>
#include <numbers>

#include <tbb/parallel_for.h>
#include <glm/glm.hpp>

namespace clview::detail {
namespace {

glm::vec3 compute_direction(float azimuth_degrees, float elevation_degrees) {
    const float azimuth = glm::radians(azimuth_degrees);
    const float elevation = glm::radians(elevation_degrees);
    return {std::cos(elevation) * std::sin(azimuth), std::sin(elevation), std::cos(elevation) * std::cos(azimuth)};
}

class SoftBox {
public:
    SoftBox(glm::vec3 direction, glm::vec2 half_size, glm::vec3 evaluate_radiance)
        : direction_{direction},
          right_{glm::normalize(glm::cross(direction, glm::vec3{0, 1, 0}))},
          up_{glm::cross(right_, direction)},
          half_size_{half_size},
          radiance_{evaluate_radiance} {}

    [[nodiscard]] glm::vec3 evaluate_radiance(glm::vec3 ray_direction) const {
        const float depth = glm::dot(ray_direction, direction_);
        if (depth <= 0) return glm::vec3{0};
        const glm::vec2 coordinates =
            glm::abs(glm::vec2{glm::dot(ray_direction, right_), glm::dot(ray_direction, up_)}) / (depth * half_size_);
        const glm::vec2 falloff = 1.0f - glm::smoothstep(0.8f, 1.0f, coordinates);
        return radiance_ * falloff.x * falloff.y;
    }

private:
    glm::vec3 direction_, right_, up_;
    glm::vec2 half_size_;
    glm::vec3 radiance_;
};

}  // namespace

Environment make_uniform_environment(glm::vec3 radiance) { return {FloatImage{{1, 1}, glm::vec4{radiance, 1}}}; }

Environment tabulate_environment(int height, const std::function<glm::vec3(glm::vec3)>& radiance) {
    const float step = std::numbers::pi_v<float> / static_cast<float>(height);
    FloatImage map{{2 * height, height}};
    std::vector<glm::vec2> azimuth_directions;
    for (int x = 0; x < map.size.width; ++x) {
        const float angle = (static_cast<float>(x - height) + 0.5f) * step;
        azimuth_directions.emplace_back(std::cos(angle), std::sin(angle));
    }
    tbb::parallel_for(0, height, [&](int y) {
        const float polar = (static_cast<float>(y) + 0.5f) * step;
        const float sin_polar = std::sin(polar);
        const float up = std::cos(polar);
        for (int x = 0; x < map.size.width; ++x)
            map.at(x, y) = {radiance({sin_polar * azimuth_directions[x].x, up, sin_polar * azimuth_directions[x].y}),
                            1};
    });
    return {std::move(map)};
}

Environment make_studio_environment() {
    // All are high or behind the default camera, so none is visible in the background.
    const std::array boxes{SoftBox{compute_direction(-25, 42), {0.42f, 0.32f}, {5.6f, 5.35f, 5.0f}},
                           SoftBox{compute_direction(95, 22), {0.2f, 0.42f}, {2.5f, 2.7f, 3.0f}},
                           SoftBox{compute_direction(-165, 58), {0.55f, 0.16f}, {4.0f, 4.0f, 4.0f}}};
    return tabulate_environment(128, [&](glm::vec3 ray_direction) {
        glm::vec3 radiance =
            glm::vec3{0.96f, 0.99f, 1.06f} * glm::mix(0.1f, 0.3f, glm::smoothstep(-0.75f, 0.6f, ray_direction.y));
        for (const SoftBox& box : boxes) radiance += box.evaluate_radiance(ray_direction);
        return radiance;
    });
}

// Single scattering in a homogeneous Rayleigh and Mie layer, whose air mass increases towards the horizon.
Environment make_sky_environment(SunPosition sun) {
    constexpr int height = 256;
    constexpr float sun_radius = 0.02f;                   // radians; enlarged to cover several texels
    const glm::vec3 rayleigh_depth{0.05f, 0.11f, 0.26f};  // optical depths at the zenith
    constexpr float mie_depth = 0.025f;
    const auto compute_air_mass = [](float up) { return 1 / (std::max(up, 0.0f) + 0.08f); };

    const glm::vec3 to_sun = compute_direction(sun.azimuth_degrees, sun.elevation_degrees);
    const float daylight = 3.2f * glm::smoothstep(-0.15f, 0.02f, to_sun.y);
    const glm::vec3 sunlight = daylight * glm::exp(-0.6f * (rayleigh_depth + mie_depth) * compute_air_mass(to_sun.y));
    const glm::vec3 high_sunlight =
        daylight * glm::exp(-0.15f * (rayleigh_depth + mie_depth) * compute_air_mass(to_sun.y));
    const glm::vec3 ground =
        glm::vec3{0.075f, 0.07f, 0.062f} * (sunlight * std::max(to_sun.y, 0.0f) + 0.2f * high_sunlight);
    const float disc_solid_angle = std::numbers::pi_v<float> * sun_radius * sun_radius;

    return tabulate_environment(height, [&](glm::vec3 ray_direction) {
        const float cosine = glm::dot(ray_direction, to_sun);
        const float phase_denominator = 1.49f - 1.4f * cosine;             // Henyey-Greenstein phase function, g = 0.7
        const float rayleigh_phase = 0.2f * (1 + 0.5f * cosine * cosine);  // raised to approximate multiple scattering
        const float mie_phase = 0.08f + 0.04f / (phase_denominator * std::sqrt(phase_denominator));
        const glm::vec3 scattered =
            (1.0f - glm::exp(-(rayleigh_depth + mie_depth) * compute_air_mass(ray_direction.y))) /
            (rayleigh_depth + mie_depth);
        const glm::vec3 light = glm::mix(sunlight, high_sunlight, glm::smoothstep(-0.1f, 0.4f, ray_direction.y));
        const float disc =
            1 - glm::smoothstep(0.6f * sun_radius, 1.4f * sun_radius, glm::distance(ray_direction, to_sun));
        const glm::vec3 sky = scattered * (rayleigh_depth * rayleigh_phase * light + mie_depth * mie_phase * sunlight) +
                              sunlight * disc / disc_solid_angle;
        return glm::mix(ground, sky, glm::smoothstep(-0.04f, 0.0f, ray_direction.y));
    });
}

}  // namespace clview::detail
