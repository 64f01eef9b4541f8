// A scene's default lighting and exposure. They are chosen once on opening, and stored in saved views.
#pragma once

#include "params/values.h"
#include "scene/scene.h"

namespace clview::detail {

enum class LightingMethod { probe, fixed, view_1 };
enum class DefaultEnvironment { studio, none };

struct LightingSettings {
    LightingMethod method = LightingMethod::probe;
    DefaultEnvironment environment = DefaultEnvironment::studio;
    float studio_strength = 1;
    float exposure = 0;
    float light_scale = 1;
    float unlit_scale = 1;
    bool open_hulls = true;
    bool open_enclosure = false;
    float fill_intensity = 0;
    glm::dvec3 fill_position{0};

    bool operator==(const LightingSettings&) const = default;
};

std::vector<Param> describe_params(LightingSettings& lighting);

inline constexpr const char* lighting_method_key = "lighting.method";

inline bool is_lighting_key(std::string_view key) { return key.starts_with("lighting."); }

// Erases the lighting stored by a saved view, so that it is chosen again for another model. A user-set film.exposure
// stays.
void erase_stored_lighting(Values& values);

}  // namespace clview::detail
