// The built-in procedural environments. Each gives a white diffuse surface a radiance of about 1.
#pragma once

#include <functional>

#include <glm/vec3.hpp>

#include "scene/environment.h"

namespace clview::detail {

struct SunPosition {
    float azimuth_degrees = 50;  // from +Z towards +X
    float elevation_degrees = 40;

    bool operator==(const SunPosition&) const = default;
};

Environment make_uniform_environment(glm::vec3 radiance);

// Three soft boxes over a grey gradient.
Environment make_studio_environment();

Environment make_sky_environment(SunPosition sun = {});

// Calls `radiance` with the direction of each texel's centre, from several threads.
Environment tabulate_environment(int height, const std::function<glm::vec3(glm::vec3)>& radiance);

}  // namespace clview::detail
