#pragma once

#include <optional>
#include <vector>

#include <glm/vec3.hpp>

#include "params/param.h"
#include "shared/film_layout.h"

namespace clview::detail {

enum class PixelFilter { box, preview, gaussian };
enum class ToneMap { none = TONE_MAP_NONE, neutral = TONE_MAP_NEUTRAL, filmic = TONE_MAP_FILMIC };

inline constexpr double max_exposure = 30;

struct FilmSettings {
    PixelFilter filter = PixelFilter::gaussian;
    float filter_radius = 1.5F;
    float exposure = 0;
    ToneMap tone_map = ToneMap::neutral;
    float gamma = 0;
    bool opaque = false;
    std::optional<glm::vec3> backdrop;  // not a setting: the linear color that the tone-mapped image is composited over
};

// The defaults for a user kernel, whose output is displayed unmodified.
inline constexpr FilmSettings passthrough_film_settings{.filter = PixelFilter::box, .tone_map = ToneMap::none};

std::vector<Param> describe_params(FilmSettings& film);

}  // namespace clview::detail
